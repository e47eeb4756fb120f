"""`export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import experiments
from experiments.cli import options
from experiments.cli.help import list_choices
from experiments.cli.output import format_count, list_rows, print_result, select_fields
from experiments.results.omissions import OMISSIONS, WORDS
from highlighter.errors import itemise
from highlighter.fixations.filters import DEFAULT_FILTER


def export(
    study: options.StudyFolder,
    dataset: Annotated[
        Path, Argument(metavar="DIR", help="Name a new or empty folder for the dataset.")
    ],
    filter: options.Filter = DEFAULT_FILTER,
    leave_out: Annotated[
        list[str] | None,
        Option(
            metavar="WHAT",
            help=f"Leave out what could identify someone: {list_choices(OMISSIONS)}. Put commas "
            "between several, as in --leave-out codes,dates.",
        ),
    ] = None,
    anonymous: Annotated[
        bool, Option("--anonymous", help="Leave out everything that --leave-out can leave out.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Export a study in the BIDS format, to share its data.

    The command writes the sessions, the reference and the scores in a new folder. Consider
    --anonymous before you publish that folder.

    Example: highlighter export my-study my-study-bids
    """
    words = [word.strip().lower() for typed in leave_out or () for word in typed.split(",")]
    made = experiments.export_study(
        study, dataset, filter=filter, leave_out=words, anonymous=anonymous
    )
    people = format_count(len(made.participants), "participant")
    lines = [f"Saved {made.dataset}, with {people}. The fixation filter is '{made.filter}'."]
    if made.unfinished:
        lines.append(
            "These sessions are unfinished, and are exported as far as they got: "
            f"{itemise(made.unfinished)}."
        )
    lines += made.caveats
    if kept := [WORDS[each] for each in OMISSIONS if each not in made.left_out]:
        lines.append(
            f"The dataset holds {'; '.join(kept)}. To leave these out, export it again with "
            "--anonymous."
        )
    if made.key:
        lines.append(f"{made.key} says what each random name stands for. Never share it.")
    lines.append("Before you share it, add Authors and License to dataset_description.json.")
    fields = select_fields(made, "dataset", "filter", "left_out", "key")
    fields |= {"participants": list_rows(made.participants), "caveats": made.caveats}
    print_result(as_json, fields, "\n".join(lines))
