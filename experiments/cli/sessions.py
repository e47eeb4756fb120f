"""`run` and `simulate`."""

import math
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import progress, report
from experiments.simulation import DEFAULT_LEARNING
from highlighter.errors import InputError

if TYPE_CHECKING:
    from experiments.study import Study

_PER_CONDITION = 12


def run(
    folder: options.StudyFolder,
    participant: Annotated[str, Argument(metavar="PARTICIPANT", help="A code, such as P01.")],
    tracker: Annotated[
        Literal["tobii", "mouse", "sim"], Option(help="mouse and sim are always rehearsals.")
    ] = "tobii",
    rehearsal: Annotated[
        bool, Option("--rehearsal", help="Keep this session out of the real results.")
    ] = False,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Run one session, or resume an unfinished one. Escape stops it.

    Example: highlighter run my-study test1 --tracker mouse
    """
    from experiments.session.engine import Stopped
    from experiments.study import Study

    try:
        outcome = run_and_describe(Study.open(folder), participant, tracker, rehearsal, seed)
    except (Stopped, KeyboardInterrupt):
        raise InputError(
            "The session was stopped. All that was recorded is kept; the same command resumes it."
        ) from None
    report(as_json, *outcome)


def run_and_describe(
    study: "Study", participant: str, tracker: str, rehearsal: bool, seed: int
) -> tuple[dict[str, Any], str]:
    from experiments.session.lab import run_in_window

    with redirect_stdout(sys.stderr):  # PsychoPy prints its own messages.
        recording = run_in_window(study, participant, tracker, rehearsal, seed)
    session, events = recording.session, recording.events["event"]
    result = {name: session[name] for name in ("participant", "source", "condition")} | {
        "recording": study.recording_path(session["participant"]),
        "samples": len(recording.samples),
        "cues": int((events == "cue_shown").sum()),
        "timeouts": int((events == "cue_timeout").sum()),
    }
    text = (
        "Saved {recording}: a {source} session with {samples} samples. "
        "{timeouts} of {cues} cues timed out."
    )
    return result, text.format_map(result)


def simulate(
    folder: options.StudyFolder,
    participants: Annotated[
        int | None, Option(min=1, max=10_000, help="How many to add. Without it, 12 a condition.")
    ] = None,
    learning: Annotated[
        float, Option(min=0, max=1, help="How much following cues changes them; 0 is not at all.")
    ] = DEFAULT_LEARNING,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Add simulated sessions, with no window and on a virtual clock.

    Example: highlighter simulate my-study --participants 36
    """
    from experiments.study import Study

    if math.isnan(learning):
        raise InputError("--learning must be a number from 0 to 1.")
    study = Study.open(folder)
    codes = add_simulated(study, seed, participants, learning)
    result = {"study": folder, "source": "simulated", "participants": codes, "learning": learning}
    report(as_json, result, f"Added {len(codes)} simulated sessions to {study.sessions}.")


def add_simulated(
    study: "Study", seed: int, count: int | None = None, learning: float = DEFAULT_LEARNING
) -> list[str]:
    from experiments.simulation.sessions import simulate_sessions

    count = count or _PER_CONDITION * len(study.protocol.conditions)
    return list(progress(simulate_sessions(study, count, seed, learning), "Simulating", count))
