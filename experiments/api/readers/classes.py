"""`readers analyse`, where more than two answers can be true."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from analysis.readers.classes.analyse import analyse_classes
from analysis.readers.classes.findings import ClassFindings
from analysis.readers.classes.routing import list_classes
from analysis.readers.classes.tallies import tally_answers
from analysis.report.blocks import SYNTHETIC
from analysis.report.readers.classes import build_class_report
from analysis.report.readers.inputs import Inputs
from analysis.report.writing import write_report
from experiments.readers.diagnoses import LoadedDiagnoses
from highlighter.errors import InputError, itemise
from highlighter.notes import Result


@dataclass(frozen=True, eq=False)
class ClassesReport(Result):
    """What `report_readers` found and wrote, where there are more than two classes.

    Attributes
    ----------
    report : Path
        The page. Its tables and figures are in folders beside it.
    label : str
        What marks the report, such as "Simulated readers". It is empty if all data are real.
    answer : str
        The verdict on blind spots, in words.
    cautions : list of str
        What the answer must be read with.
    findings : ClassFindings
        Its `verdict` and `p`, and the tables `own_confusions`, `confusions`, `weak_clusters`,
        `profiles` and `tests`.
    """

    report: Path
    label: str
    answer: str
    cautions: list[str]
    findings: ClassFindings


def refuse_options(given: LoadedDiagnoses[Any], **options: object) -> None:
    """Raise InputError if any of these options, which need two classes, has a value."""
    if named := [f"--{name}" for name, value in options.items() if value]:
        classes = list_classes(given.answers)
        raise InputError(
            f"These diagnoses have {len(classes)} classes ({itemise(classes)}), and only those "
            f"with two can use {itemise(named)}. Leave that out, or write response and truth as "
            "two classes, such as one class and all the rest."
        )


def report_classes(
    given: LoadedDiagnoses[Any],
    inputs: Inputs,
    folder: Path,
    command: str,
    seed: int,
    why_no_ratings: str,
) -> ClassesReport:
    folder.mkdir(parents=True, exist_ok=True)  # If it cannot be made, say so before the long work.
    findings = analyse_classes(given.answers, given.clusters, seed)
    page = build_class_report(
        findings, tally_answers(given.answers, given.clusters), why_no_ratings, inputs
    )
    if not page.label and given.study and given.study.manifest.synthetic_images:
        page = replace(page, label=SYNTHETIC)
    return ClassesReport(
        report=write_report(page, folder, command),
        label=page.label,
        answer=page.answer,
        cautions=list(page.cautions),
        findings=findings,
        notes=list(findings.notes),
    )
