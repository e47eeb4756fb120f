"""When the participant's window was without the keyboard focus, which can delay its frames."""

import math

from experiments.results.validations import ATTEMPT, select_completed_trials
from highlighter.recording.model import FOCUS_BACK, FOCUS_LOST, Recording


def describe_lost_focus(recording: Recording) -> str:
    """Return a remark for the verdict. It is empty if the window kept the focus."""
    log = recording.log
    if FOCUS_LOST not in log["event"].tolist():
        return ""
    losses, returns = (log[log["event"] == event] for event in (FOCUS_LOST, FOCUS_BACK))
    completed = select_completed_trials(recording)
    steps = recording.steps.merge(completed[ATTEMPT])
    affected: set[int] = set()
    for launch, lost_ms in zip(losses["launch"], losses["t_ms"], strict=True):
        later = returns[(returns["launch"] == launch) & (returns["t_ms"] > lost_ms)]
        back_ms = min(later["t_ms"], default=math.inf)
        overlaps = (steps["onset_ms"] < back_ms) & (steps["offset_ms"] > lost_ms)
        affected.update(steps["trial"][overlaps & (steps["launch"] == launch)])

    times = "once" if len(losses) == 1 else f"{len(losses)} times"
    lost = f"The participant's window lost the keyboard focus {times}"
    if not affected:
        return f"{lost}, but no trial that counts was affected."
    return (
        f"{lost}. In {len(affected)} of the {len(completed)} trials, keys may have been missed "
        "and frames shown late."
    )
