"""`check`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from typer import Option

import experiments
from experiments.cli import options
from experiments.cli.output import print_result
from highlighter.arguments import parse_screen_size


def check(
    study: options.StudyFolder,
    screen: Annotated[
        str | None,
        Option(metavar="WxH", help="Give the monitor's full resolution, such as 1920x1080."),
    ] = None,
    screen_width_cm: options.ScreenWidth = None,
    distance_cm: options.Distance = None,
    chin_rest: Annotated[
        bool | None,
        Option(
            "--chin-rest/--no-chin-rest",
            help="Say whether the participant's head is on a chin rest.",
        ),
    ] = None,
    lighting: Annotated[
        str | None,
        Option(metavar="TEXT", help='Describe the light in the room, such as "dim, no daylight".'),
    ] = None,
    ask: Annotated[
        bool,
        Option(
            "--ask",
            help="Ask all the questions again, for example after you have moved the screen.",
        ),
    ] = False,
    monitor: options.Monitor = None,
    photodiode: Annotated[
        str | None,
        Option(
            metavar="CORNER",
            help="Flash a square for a photodiode in this corner, such as top-left. Give none "
            "to switch the square off.",
        ),
    ] = None,
    tracker: options.Tracker = None,
    serial: options.Serial = None,
    licence: options.Licence = None,
    rate_hz: options.Rate = None,
    iohub_config: options.IohubConfig = None,
    rehearsal: options.Rehearsal = False,
    as_json: options.Json = False,
) -> None:
    """Check that the screen and the tracker are ready for a session.

    The first time, the command asks about your screen and your room, and saves the answers in the
    study. You can also give the answers as options. It then tests the equipment, and prints one
    line for each check.

    Example: highlighter check my-study
    """
    from experiments.cli.rig_questions import ask_for_rig
    from experiments.lab.stated_rig import RigFacts

    given = RigFacts(
        monitor=monitor,
        screen=None if screen is None else parse_screen_size(screen),
        screen_width_cm=screen_width_cm,
        distance_cm=distance_cm,
        chin_rest=chin_rest,
        lighting=lighting,
    )
    with redirect_stdout(sys.stderr):  # PsychoPy prints its own messages.
        found = experiments.check_study(
            study,
            photodiode=photodiode,
            tracker=tracker,
            serial=serial,
            licence=licence,
            rate_hz=rate_hz,
            iohub_config=iohub_config,
            rehearsal=rehearsal,
            **vars(ask_for_rig(study, given, ask_again=ask)),
        )
    kind = "a real session" if found.is_real else "a rehearsal"
    lines = [f"{each.status:<8}{each.check:<17}{each.detail}" for each in found.checks]
    lines.append(
        f"Ready for {kind}." if found.ready else f"Not ready: see {', '.join(found.failed)}."
    )
    fields = {"ready": found.ready, "checks": [each._asdict() for each in found.checks]}
    print_result(as_json, fields, "\n".join(lines))
    sys.exit(0 if found.ready else 1)
