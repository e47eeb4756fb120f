"""`expertise score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import MOST_ROWS, as_text, records, report
from experiments.cli.overwriting import require_marked_output

if TYPE_CHECKING:
    from highlighter.expertise.scorer import Scale


def score_table(
    fixations: Annotated[Path, Argument(metavar="FIXATIONS", help="The fixations to score.")],
    reference: Annotated[Path, Option(metavar="TABLE", help="Experts' and novices' fixations.")],
    stimuli: Annotated[Path, Option(metavar="TABLE", help="Each image's size and px_per_deg.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="CSV", help="Where to write the scores.")
    ],
    model: options.Model = "default",
    sigma_deg: Annotated[
        float | None, Option(help="The kernels' standard deviation, if not the model's.")
    ] = None,
    uniform: Annotated[
        float | None, Option(help="The weight of the uniform density, if not the model's.")
    ] = None,
    expert: options.Expert = "expert",
    novice: options.Novice = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score anyone's fixations against experts and novices.

    Example: highlighter expertise score mine.csv --reference reference.csv --stimuli stimuli.csv
    -o scores.csv
    """
    from highlighter.expertise.reference import SIMULATED, origin, prepare_reference
    from highlighter.expertise.reference_files import filter_of, filtered_alike
    from highlighter.expertise.scoring import score_fixations
    from highlighter.fixations.filters import FILTERS
    from highlighter.tables import FIXATIONS, REFERENCE, STIMULI, read_table, write_table

    require_marked_output(output, ".csv", ",llr,expertise,trials,")
    names = options.column_names(column)
    scored, known, images = (
        read_table(path, schema, columns=names, encoding=encoding)
        for path, schema in ((fixations, FIXATIONS), (reference, REFERENCE), (stimuli, STIMULI))
    )
    known = prepare_reference(known, expert, novice)
    if (filter_name := filter_of(scored)) in FILTERS:
        known = filtered_alike(known, reference, images, filter_name)
    scores, scale = score_fixations(
        scored, known, images, model=model, sigma_deg=sigma_deg, uniform=uniform, seed=seed
    )
    write_table(scores, output)

    shown = scores.loc[:, :"resembles"].drop(columns=["llr_low", "llr_high"])
    origins = {"fixations": origin(scored), "reference": origin(known)}
    lines = [
        f"The table of {name} is {SIMULATED}." for name in origins if origins[name] == SIMULATED
    ]
    lines += [*scale_text(scale), as_text(shown, MOST_ROWS)]
    result = {"output": output, "scale": scale and scale._asdict(), "scores": records(scores)}
    report(as_json, result, "\n".join([*lines, f"Saved {output}."]))


def scale_text(scale: "Scale | None") -> list[str]:
    if scale is None:
        return []
    return [
        f"Expertise is 0 at the held-out novices' mean LLR ({scale.novice_llr:.2f}) "
        f"and 1 at the experts' ({scale.expert_llr:.2f})."
    ]
