"""How accurate a session's gaze was: at its validations, and at the cross before each trial."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from highlighter.aliases import Flags
from highlighter.recording.calibrations import ACCEPTED, OVERRULED, UNDECIDED, read_validated_phase
from highlighter.recording.model import COMPLETED, Recording, Row, list_rows

ATTEMPT = ["launch", "trial", "attempt"]  # The columns that name one attempt at a trial.

_OF_VALIDATIONS = ("launch", "t_ms", "before_trial", "reason", "decision", "accuracy_deg")


class Validations(NamedTuple):
    """The validations that describe a session's trials."""

    table: pd.DataFrame  # Their rows of the recording's `calibrations`.
    accuracy_after_deg: dict[str, float]  # By the name of each phase that one followed.


def select_validations(recording: Recording) -> Validations:
    """Select the last accepted validation before each trial, and those that followed trials."""
    rows = dict(enumerate(list_rows(recording.calibrations, *_OF_VALIDATIONS)))
    rows = {place: row for place, row in rows.items() if row["decision"] != UNDECIDED}
    phases = {
        place: phase
        for place, row in rows.items()
        if (phase := read_validated_phase(row["reason"]))
    }
    last_before = {(rows[place]["launch"], rows[place]["before_trial"]): place for place in phases}
    places = sorted({*last_before.values(), *_find_preceding(recording, rows)})
    accuracy_after_deg = {
        phases[place].name: rows[place]["accuracy_deg"]
        for place in places
        if place in phases and phases[place].is_over
    }
    return Validations(recording.calibrations.iloc[places], accuracy_after_deg)


def _find_preceding(recording: Recording, rows: Mapping[int, Row]) -> Iterator[int]:
    """Yield the place of the last accepted validation before each step of a completed trial."""
    accepted = [place for place, row in rows.items() if row["decision"] in (ACCEPTED, OVERRULED)]
    accepted.sort(key=lambda place: rows[place]["t_ms"])
    steps, is_counted = recording.steps, is_of_completed_trial(recording, recording.steps)
    for launch in {rows[place]["launch"] for place in accepted}:
        own = [place for place in accepted if rows[place]["launch"] == launch]
        onsets_ms = steps["onset_ms"].to_numpy()[
            is_counted & (steps["launch"].to_numpy() == launch)
        ]
        counts = np.searchsorted([rows[place]["t_ms"] for place in own], onsets_ms, side="right")
        yield from (own[count - 1] for count in set(counts.tolist()) if count)


def measure_drift_deg(recording: Recording) -> dict[tuple[int, int], float]:
    """Return the error at the first cross, by trial and attempt."""
    drift = recording.drift
    errors_deg = np.hypot(drift["x_deg"].to_numpy(), drift["y_deg"].to_numpy()).tolist()
    attempts = zip(drift["trial"].tolist(), drift["attempt"].tolist(), strict=True)
    return dict(reversed([*zip(attempts, errors_deg, strict=True)]))


def select_completed_trials(recording: Recording) -> pd.DataFrame:
    """Return the completed trials, without the practice and the instructions."""
    return recording.trials[_is_completed(recording.trials)]


def is_of_completed_trial(recording: Recording, table: pd.DataFrame) -> Flags:
    """Say which rows of one of the recording's tables belong to those trials."""
    trials = recording.trials
    return np.isin(_number_attempts(table), _number_attempts(trials)[_is_completed(trials)])


def _is_completed(trials: pd.DataFrame) -> Flags:
    rows = zip(trials["status"].tolist(), trials["kind"].tolist(), strict=True)
    return np.array([row == (COMPLETED, "stimulus") for row in rows], bool)


def _number_attempts(table: pd.DataFrame) -> NDArray[np.int64]:
    """Give each attempt at a trial one number, which is far quicker to match than three."""
    launch, trial, attempt = (table[name].to_numpy(np.int64) for name in ATTEMPT)
    return (launch << 48) + (trial << 16) + attempt
