"""`replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import experiments
from experiments.cli import options
from experiments.cli.output import print_result, select_fields


def replay(
    recording: Annotated[
        Path,
        Argument(
            metavar="RECORDING",
            help="This is an .h5 file or a .journal folder, from the study's folder `sessions`.",
        ),
    ],
    trial: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Give the number of the trial. Without this, you get the first trial with "
            "cues, or else the first with an image.",
        ),
    ] = None,
    attempt: Annotated[
        int | None,
        Option(
            metavar="N",
            help="If the trial was repeated, give the number of the attempt. Without this, you "
            "get the last one.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Name a new .mp4 or .gif file for the movie.",
        ),
    ] = None,
    images: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Give the study's folder `images`, if the recording has been moved out of its "
            "study.",
        ),
    ] = None,
    width_px: Annotated[
        int | None,
        Option(
            metavar="N",
            min=400,
            max=3840,
            help="Give the movie's width in pixels, from 400 to 3840. The default is 1280, or "
            "800 for a GIF.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Make a movie of one trial, with its cues and the gaze.

    The command writes an MP4 file in the study's folder `results`, unless you name another file
    with -o.

    Example: highlighter replay my-study/sessions/P01.h5 -o trial.mp4
    """
    made = experiments.replay_trial(
        recording, trial=trial, attempt=attempt, output=output, images=images, width_px=width_px
    )
    fields = select_fields(made, "movie", "participant", "source", "trial", "attempt", "phase")
    fields |= select_fields(made, "status", "duration_ms", "width_px", "height_px")
    text = (
        f"Saved {made.movie}: trial {made.trial}, attempt {made.attempt} ({made.status}) of a "
        f"{made.source} session, {made.duration_ms / 1000:.1f} s long."
    )
    print_result(as_json, fields, text)
