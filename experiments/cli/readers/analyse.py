"""`readers analyse`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import progress, report
from highlighter.errors import InputError

if TYPE_CHECKING:
    from analysis.readers.findings import ReaderFindings
    from analysis.report.blocks import Section


def analyse(
    diagnoses: Annotated[
        Path,
        Argument(
            metavar="DIAGNOSES", help="reader, image, response and truth; or a DiagnosUs export."
        ),
    ],
    clusters: Annotated[
        Path, Option(metavar="CSV", help="image and cluster, as from `readers cluster`.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for the report.")
    ],
    positive: Annotated[
        str | None, Option(metavar="ANSWER", help="The positive answer, if it is not obvious.")
    ] = None,
    truth: Annotated[
        Path | None, Option(metavar="CSV", help="image and truth, if the diagnoses lack it.")
    ] = None,
    images: Annotated[
        Path | None,
        Option(metavar="DIR", help="The photographs, if the clusters do not say where they are."),
    ] = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Test whether readers have blind spots of their own, profile each, and write a report.

    Example: highlighter readers analyse diagnoses.csv --clusters clusters.csv -o results
    """
    from analysis.readers.analyse import analyse_readers
    from analysis.readers.reads import (
        CLUSTERS,
        DIAGNOSES,
        TRUTH,
        read_clusters,
        read_diagnoses,
        require_columns,
    )
    from analysis.readers.report.examples import photographs
    from analysis.report.writing import require_replaceable

    require_replaceable(output)
    for path in filter(None, (diagnoses, clusters, truth)):
        if path.resolve().parent == (output / "tables").resolve():
            raise InputError(f"A report in {output} could replace {path}. Choose a new folder.")
    columns = options.column_names(column)
    tables = [(diagnoses, DIAGNOSES), (clusters, CLUSTERS), *([(truth, TRUTH)] if truth else [])]
    require_columns(columns, tables, encoding)
    clustered = read_clusters(clusters, columns, encoding)
    files = photographs(clustered, clusters, images)
    reads = read_diagnoses(diagnoses, positive, truth, columns, encoding)
    output.mkdir(parents=True, exist_ok=True)  # If it cannot be made, say so before the long work.
    findings = analyse_readers(reads, clustered, seed, lambda jobs: progress(jobs, "Analysing"))
    result, text = write_and_describe(findings, files, output)
    report(as_json, result, f"{text}\nThe report is {result['report']}")


def write_and_describe(
    findings: "ReaderFindings", files: dict[str, Path], output: Path, *more: "Section"
) -> tuple[dict[str, Any], str]:
    from dataclasses import replace

    from analysis.readers.report.assembly import reader_report, summary
    from analysis.report.writing import write_report

    page = reader_report(findings, files)
    path = write_report(replace(page, sections=[*more, *page.sections]), output)
    return summary(findings) | {"report": path}, "\n".join([page.answer, *page.cautions])
