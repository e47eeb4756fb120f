"""`demo`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import experiments
from experiments.cli import options
from experiments.cli.output import print_result
from experiments.cli.participants import list_session_fields
from experiments.cli.reports import describe_report, list_report_fields


def demo(
    folder: Annotated[
        Path, Argument(metavar="[DIR]", help="Name a new folder for the study.")
    ] = Path("highlighter-demo"),
    window: Annotated[bool, Option(help="The window is shown unless you give --no-window.")] = True,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Watch a simulated study, from a session to its report.

    A window first shows a simulated participant for about two minutes. The command then writes a
    whole simulated study, with its report, in a new folder. You need no tracker.

    Example: highlighter demo my-demo
    """
    with redirect_stdout(sys.stderr):  # PsychoPy prints its own messages.
        made = experiments.run_demo(folder, window=window, seed=seed)
    session = made.window_session and list_session_fields(made.window_session)
    fields = list_report_fields(made.report) | {"window_session": session}
    caveat = (
        "All of this is simulated. It shows the program at work, and says nothing about people."
    )
    print_result(as_json, fields, f"\n{describe_report(made.report)}\n{caveat}")
