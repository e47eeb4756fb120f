"""`expertise score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import MOST_ROWS, format_table, list_rows, print_result
from highlighter.arguments import as_column_names
from highlighter.expertise.models import DEFAULT_MODEL

if TYPE_CHECKING:
    from highlighter.expertise.scales import Scale


def score_table(
    fixations: Annotated[
        Path, Argument(metavar="FIXATIONS", help="This is the table of fixations to score.")
    ],
    reference: Annotated[
        Path, Option(metavar="TABLE", help="Give the table of the experts' and novices' fixations.")
    ],
    stimuli: Annotated[Path, Option(metavar="TABLE", help=options.STIMULI_HELP)],
    output: Annotated[
        Path, Option("--output", "-o", metavar="CSV", help="Name the table of scores to write.")
    ],
    model: options.Model = DEFAULT_MODEL,
    sigma_deg: Annotated[
        float | None,
        Option(
            metavar="DEG",
            help="Say how widely the model blurs each fixation, as a standard deviation in "
            "degrees. Without this, the model uses its own value.",
        ),
    ] = None,
    uniform: Annotated[
        float | None,
        Option(
            metavar="X",
            help="Say what share of gaze the model expects to fall anywhere on the image, from "
            "0 to 1. Without this, the model uses its own value.",
        ),
    ] = None,
    expert: options.Expert = "expert",
    novice: options.Novice = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score how much a table of fixations is like experts' gaze.

    The command writes a table with each observer's score. The average novice of the reference has
    an expertise of 0, and the average expert has 1.

    Example: highlighter expertise score fixations.csv --reference reference.csv --stimuli
    stimuli.csv -o scores.csv
    """
    from highlighter import score_fixations
    from highlighter.sources import PREDICTED, SIMULATED

    scores = score_fixations(
        fixations,
        reference,
        stimuli,
        output=output,
        model=model,
        sigma_deg=sigma_deg,
        uniform=uniform,
        expert=expert,
        novice=novice,
        column=as_column_names(column),
        encoding=encoding,
        seed=seed,
    )
    table, scale = scores.table, scores.scale
    shown = table.loc[:, :"resembles"].drop(columns=["llr_low", "llr_high", "credit"])
    origins = {"fixations are": scores.fixations_origin, "reference is": scores.reference_origin}
    lines = [
        f"The {subject} {origin}."
        for subject, origin in origins.items()
        if origin in (SIMULATED, PREDICTED)
    ]
    lines += [*describe_scale(scale), format_table(shown, MOST_ROWS), f"Saved {output}."]
    result = {"output": output, "scale": scale and scale._asdict(), "scores": list_rows(table)}
    print_result(as_json, result, "\n".join(lines))


def describe_scale(scale: "Scale | None") -> list[str]:
    if scale is None:
        return []
    return [
        (
            "On the scale of expertise, the reference's average novice has 0 and its average "
            f"expert has 1. Their log likelihood ratios (llr) are {scale.novice_llr:.2f} and "
            f"{scale.expert_llr:.2f}."
        )
    ]
