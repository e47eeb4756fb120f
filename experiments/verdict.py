"""Whether a session's data are fit to use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from experiments.participants import REAL
from experiments.session.calibration import ACCEPTED, OVERRULED
from experiments.session.seating import is_at_distance
from experiments.viewings import viewings_of
from highlighter.recording.model import COMPLETED, Recording

MIN_SHARE_VALID = 0.75
MAX_ERROR_DEG = 1.5  # Here most cues time out, and the error is three times the model's kernel.
MAX_SHARE_TIMEOUTS = 0.25
MAX_SHARE_DROPPED = 0.01


@dataclass(frozen=True)
class Verdict:
    samples: int
    trials: int
    trials_left: int
    share_valid: float | None  # While an image was up.
    accuracy_deg: list[tuple[str, float | None]]  # Each validation that bears on the data, and why.
    cues: int
    timeouts: int
    frames: int
    dropped_frames: int
    faults: list[str]  # Why it is not usable.

    @property
    def usable(self) -> bool:
        return not self.faults


def judge(recording: Recording) -> Verdict:
    trials = recording.trials
    done = trials[(trials["status"] == COMPLETED) & (trials["kind"] == "stimulus")]
    shares = [viewing.share_valid for viewing in viewings_of(recording, done)]
    share_valid = float(np.mean(shares)) if shares else None
    events = recording.events.merge(done[["trial", "attempt"]])["event"]
    cues, timeouts = (int((events == name).sum()) for name in ("cue_shown", "cue_timeout"))
    frames, dropped = _frames(recording, done)
    validations = in_force(recording)
    left = len(recording.unfinished_trials)

    faults = [f"{left} trials are still to do"] * (left > 0)
    if share_valid is not None and share_valid < MIN_SHARE_VALID:
        faults.append(f"under {MIN_SHARE_VALID:.0%} of samples are valid")
    if (validations["accuracy_deg"] > MAX_ERROR_DEG).any():
        faults.append(f"the error was over {MAX_ERROR_DEG:g}°")
    if (validations["data_loss"] > 1 - MIN_SHARE_VALID).any():
        faults.append("the eyes were lost in a validation, so the accuracy is not known")
    if timeouts > MAX_SHARE_TIMEOUTS * cues:
        faults.append(f"over {MAX_SHARE_TIMEOUTS:.0%} of cues timed out")
    if recording.session["source"] == REAL:  # A rehearsal waives the rig.
        if dropped > MAX_SHARE_DROPPED * frames:
            faults.append(f"over {MAX_SHARE_DROPPED:.0%} of frames were dropped")
        seated = validations.merge(recording.launches, on="launch").dropna(subset="distance_cm")
        ratio = (seated["distance_cm"] / seated["screen_distance_cm"]).tolist()
        if ratio and not is_at_distance(float(np.median(ratio)), 1):
            faults.append("the eyes were not at the stated distance, so degrees are wrong")

    errors_deg = [None if np.isnan(each) else each for each in validations["accuracy_deg"]]
    accuracy_deg = list(zip(validations["reason"], errors_deg, strict=True))
    counts = len(recording.samples), len(done), left
    return Verdict(*counts, share_valid, accuracy_deg, cues, timeouts, frames, dropped, faults)


def in_force(recording: Recording) -> pd.DataFrame:
    """Return the validations that describe trials: those just before some, or just after."""
    attempts = recording.calibrations
    attempts = attempts.assign(is_after=attempts["reason"].str.startswith("after "))
    decision = attempts["decision"]
    kept = decision.isin([ACCEPTED, OVERRULED]) | (
        attempts["is_after"] & (decision != "interrupted")
    )
    return attempts[kept].drop_duplicates(["launch", "before_trial", "is_after"], keep="last")


def _frames(recording: Recording, trials: pd.DataFrame) -> tuple[int, int]:
    """Count the refreshes in these trials, and those for which no new frame was ready."""
    steps = recording.steps.merge(trials[["trial", "attempt"]])
    steps = steps[steps["shows"] != "text"]
    frames = dropped = 0
    for launch in recording.launches.to_dict("records"):
        t_ms = recording.flips["t_ms"][recording.flips["launch"] == launch["launch"]].to_numpy()
        spans_ms = steps[steps["launch"] == launch["launch"]][["onset_ms", "offset_ms"]].to_numpy()
        for first, last in np.searchsorted(t_ms, spans_ms):
            periods = np.diff(t_ms[first : last + 1]) * launch["refresh_hz"] / 1000
            refreshes = int(np.maximum(np.rint(periods), 1).sum())
            frames, dropped = frames + refreshes, dropped + refreshes - len(periods)
    return frames, dropped
