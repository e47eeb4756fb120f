"""`mark`."""

from typing import Annotated

from typer import Argument

import experiments
from experiments.cli import options
from experiments.cli.output import format_count, print_result, select_fields
from highlighter.sources import MARKS


def mark(
    study: options.StudyFolder,
    expert: Annotated[
        str, Argument(metavar="EXPERT", help="This is the expert's code, such as E1.")
    ],
    as_json: options.Json = False,
) -> None:
    """Let an expert mark the important places with the mouse.

    Use this if you cannot record the expert's gaze. In a window, the expert clicks places and
    outlines regions. The marks are saved in the study, and the same command continues where the
    expert stopped.

    Example: highlighter mark my-study E1
    """
    done = experiments.mark_images(study, expert)
    lines = [
        f"'{done.expert}' has marked {done.marked} of {done.stimuli} images, with "
        f"{format_count(done.places, 'place')} and {format_count(done.outlines, 'outline')}."
    ]
    if not done.finished:
        lines.append(
            "The marks are saved, and the same command continues from there. The study uses the "
            "new marks only when the expert presses Finish."
        )
    elif done.reference == MARKS:
        lines.append("The marks are now the study's reference. Real sessions can use them as cues.")
    fields = select_fields(done, "expert", "finished", "stimuli", "marked", "places", "outlines")
    print_result(as_json, fields | {"reference": done.reference}, "\n".join(lines))
