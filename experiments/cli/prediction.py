"""`expertise predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import MOST_ROWS, format_table, list_rows, print_result
from highlighter.arguments import as_column_names

if TYPE_CHECKING:
    from analysis.prediction.quality import PredictionQuality


def predict(
    reference: Annotated[
        Path,
        Argument(metavar="REFERENCE", help="This is a study, or a table of experts' fixations."),
    ],
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="CSV", help="Name the table of predicted fixations to write."
        ),
    ],
    stimuli: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help=f"{options.STIMULI_HELP} It must list the new images, and also the seen ones "
            "unless the reference is a study.",
        ),
    ] = None,
    images: Annotated[
        Path | None, Option(metavar="DIR", help="Give the folder of the images in that table.")
    ] = None,
    maps: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Also write a map of the predicted gaze on each new image in this folder, as "
            "a NumPy file.",
        ),
    ] = None,
    report: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Name the report's folder. Without this, predicted.csv gets the folder "
            "predicted-report.",
        ),
    ] = None,
    pairs: options.Pairs = None,
    window: options.Window = None,
    score: Annotated[
        Path | None,
        Option(
            metavar="FIXATIONS",
            help="Give a table of people's fixations on the new images, to score them. Scores "
            "are given only if they pass a test on your reference.",
        ),
    ] = None,
    expert: options.Expert = "expert",
    novice: options.Novice = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Predict where experts would look in images that they have not seen.

    The command learns from the experts' gaze on other images. It writes a table of predicted
    fixations, and a report on how good the prediction is.

    Example: highlighter expertise predict reference.csv --stimuli stimuli.csv --images images -o
    predicted.csv
    """
    from analysis.report.prediction.wording import describe_separation
    from experiments import predict_gaze

    made = predict_gaze(
        reference,
        output=output,
        stimuli=stimuli,
        images=images,
        maps=maps,
        report=report,
        pairs=pairs,
        window=window,
        score=score,
        expert=expert,
        novice=novice,
        column=as_column_names(column),
        encoding=encoding,
        seed=seed,
    )
    lines = [made.answer, *made.cautions]
    result = {"answer": made.answer, **_format_json(made.quality), "predicted": len(made.maps)}
    if made.scores and made.scores.table is not None:
        lines.append(describe_separation(made.scores.separation))
        lines.append(format_table(made.scores.table, MOST_ROWS))
        result["scores"] = list_rows(made.scores.table)
    lines.append(f"Saved predicted scanpaths for {len(made.maps)} of the stimuli in {output}.")
    paths = {"output": output, "maps": maps, "report": made.report}
    print_result(as_json, result | paths, "\n".join([*lines, f"Report: {made.report}"]))


def _format_json(quality: "PredictionQuality") -> dict[str, object]:
    from analysis.report.numbers import blank_unknown

    gain = quality.over_centre
    figures = {"held_out": gain.n, "explained": quality.explained, "gain_bits": gain.change}
    figures |= {"gain_low_bits": gain.low, "gain_high_bits": gain.high}
    return blank_unknown({**figures, **quality.images.filter(like="_bits").mean().to_dict()})
