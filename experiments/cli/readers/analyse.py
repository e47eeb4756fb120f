"""`readers analyse`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import print_result
from experiments.cli.readers.classes import describe_classes, list_class_fields
from experiments.cli.readers.summary import describe_report, list_report_fields
from highlighter.arguments import as_column_names


def analyse(
    diagnoses: Annotated[
        Path,
        Argument(
            metavar="DIAGNOSES",
            help="This is a study, a DiagnosUs export, or a table with the columns `reader`, "
            "`image`, `response` and `truth`.",
        ),
    ],
    clusters: options.StudyClusters = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            help="Name the report's folder. For a study, the default is its folder `results`.",
        ),
    ] = None,
    positive: options.Positive = None,
    never_right: options.NeverRight = None,
    rating_of: Annotated[
        Literal["positive", "answer"] | None,
        Option(
            metavar="WHAT",
            help="Say what a higher rating means, if highlighter cannot tell. Give positive "
            'for "surer that the case is positive", or answer for "surer of my answer".',
        ),
    ] = None,
    truth: options.Truth = None,
    images: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Give the folder of images, to show examples of each cluster. You do not need "
            "this if the study or the table of clusters says where they are.",
        ),
    ] = None,
    embeddings: options.Embeddings = None,
    predict: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="Give a table with the columns `reader`, `image` and `truth`. The chance of "
            "an error in each row is written to tables/predicted.csv.",
        ),
    ] = None,
    fixations: Annotated[
        Path | None,
        Option(
            metavar="TABLE", help="Give a table of the readers' fixations. A study has its own."
        ),
    ] = None,
    reference: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="Give a study or a table with the experts' gaze, to score the readers' gaze "
            "against. Without this, the study's own experts are used.",
        ),
    ] = None,
    stimuli: Annotated[
        Path | None,
        Option(
            metavar="TABLE", help=f"{options.STIMULI_HELP} You need it if the reference is a table."
        ),
    ] = None,
    expert: options.Expert = "expert",
    novice: options.Novice = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Find the kinds of image on which each reader makes most errors.

    The command writes a report with tables and figures. If you have the readers' gaze, it also
    tests whether their gaze is related to their errors.

    Example: highlighter readers analyse diagnoses.csv --clusters clusters.csv -o results

    Example: highlighter readers analyse my-readers
    """
    from experiments import report_readers
    from experiments.api.readers.classes import ClassesReport

    result = report_readers(
        diagnoses,
        clusters=clusters,
        output=output,
        positive=positive,
        never_right=never_right or (),
        rating_of=rating_of,
        truth=truth,
        images=images,
        embeddings=embeddings,
        predict=predict,
        fixations=fixations,
        reference=reference,
        stimuli=stimuli,
        expert=expert,
        novice=novice,
        column=as_column_names(column),
        encoding=encoding,
        seed=seed,
    )
    if isinstance(result, ClassesReport):
        print_result(as_json, list_class_fields(result), describe_classes(result))
    else:
        print_result(as_json, list_report_fields(result), describe_report(result))
