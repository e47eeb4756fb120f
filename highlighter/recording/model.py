"""A recording in memory. docs/reference/recording.md describes each table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from highlighter.aliases import Floats, Indices
from highlighter.errors import InputError
from highlighter.recording.journal import FORMAT_VERSION

REAL = "real"  # A session's source. The others are in `highlighter.sources`.

COMPLETED = "completed"
INTERRUPTED = "interrupted"
NOT_RUN = "not run"
SKIPPED = "skipped"  # The participant chose to stop before it.
NOT_NEEDED = "not needed"  # In practice: its case was not missed, or the practice was over.

FOCUS_LOST, FOCUS_BACK = "focus_lost", "focus_back"  # In the log, of the participant's window.
DECLINED = "declined"  # In the log: the participant refused consent in a form.

# What the step of a response `asked` for. A plain key only ends a step.
PLAIN_KEY, ANSWER, RATING, CLICK = "key", "answer", "rating", "click"

STEP_KEY = {"launch": int, "trial": int, "attempt": int, "step": int}
_QUALITY = dict.fromkeys(("accuracy_deg", "rms_s2s_deg", "std_deg", "data_loss"), float)
# The tables whose columns are the same in every recording.
COLUMNS: dict[str, dict[str, type]] = {
    "images": {"stimulus": str, "width": int, "height": int, "sha256": str},
    "steps": STEP_KEY
    | {"shows": str, "stimulus": str, "onset_ms": float, "offset_ms": float, "ended_by": str}
    | {"image_left_px": float, "image_top_px": float, "tracker_rate_hz": float},
    "events": STEP_KEY | {"t_ms": float, "event": str, "cue": int, "x": float, "y": float},
    "responses": STEP_KEY
    | {"t_ms": float, "key": str, "rt_ms": float, "answer": str}
    | {"asked": str, "rating": float, "click_x": float, "click_y": float},
    # What a participant typed freely is in `typed_text`, and nowhere else in a recording.
    "forms": STEP_KEY
    | {"t_ms": float, "field": str, "rt_ms": float}
    | {"choice": str, "number": float, "typed_text": str},
    "drift": STEP_KEY | {"t_ms": float, "x_deg": float, "y_deg": float},
    "calibrations": {"launch": int, "calibration": int, "kind": str, "reason": str}
    | {"before_trial": int, "t_ms": float, "background_grey": float, "distance_cm": float}
    | _QUALITY
    | {"fault": str, "decision": str, "device_data": str},
    "targets": {"launch": int, "calibration": int, "kind": str, "target": int, "eye": str}
    | {"x": float, "y": float, "onset_ms": float, "offset_ms": float, "samples_used": float}
    | _QUALITY,
    "checks": {"launch": int, "check": str, "status": str, "detail": str},
    "log": {"launch": int, "t_ms": float, "event": str, "detail": str},
}
STREAMS = ("flips", "samples")  # The long tables, which hold only numbers.

Row = dict[str, Any]  # Of a table, as the journal stores it.


class EmptyRecordingError(InputError):
    """An `.h5` file with nothing in it, such as a syncing folder leaves."""


def make_table(name: str, rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS[name])).astype(COLUMNS[name])


def list_rows(table: pd.DataFrame, *columns: str) -> list[Row]:
    """Return the rows, with these columns or all. pandas' `to_dict` is slow on text."""
    names = columns or tuple(table.columns)
    cells = zip(*(table[name].tolist() for name in names), strict=True)
    return list(map(dict, map(zip, repeat(names), cells)))


@dataclass(frozen=True, eq=False)
class Recording:
    """A session: its single values in `session`, and a DataFrame for each table."""

    session: dict[str, Any]
    images: pd.DataFrame
    launches: pd.DataFrame
    trials: pd.DataFrame
    steps: pd.DataFrame
    events: pd.DataFrame
    responses: pd.DataFrame
    forms: pd.DataFrame
    drift: pd.DataFrame
    calibrations: pd.DataFrame
    targets: pd.DataFrame
    checks: pd.DataFrame
    log: pd.DataFrame
    flips: pd.DataFrame
    samples: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for name, table in vars(self).items() if name != "session"}

    @property
    def settled_trials(self) -> set[int]:
        settled = COMPLETED, SKIPPED, NOT_NEEDED
        rows = list_rows(self.trials, "trial", "status")
        return {row["trial"] for row in rows if row["status"] in settled}

    @property
    def first_answers(self) -> dict[int, str]:
        """Each trial's first answer, even if the trial broke off after it."""
        given = self.responses[self.responses["asked"] == ANSWER].drop_duplicates("trial")
        return dict(zip(given["trial"], given["answer"], strict=True))

    @property
    def unfinished_trials(self) -> set[int]:
        """The trials with a stimulus or of a form that are still to be run. No message counts."""
        rows = list_rows(self.trials, "trial", "kind")
        return {row["trial"] for row in rows if row["kind"] != "message"} - self.settled_trials

    def select_samples(
        self, launch: int, columns: Sequence[str], within_ms: Sequence[float] = (-np.inf, np.inf)
    ) -> Floats:
        """Return these columns of a launch's samples, in order of time. The limits are included."""
        t_ms, (first_ms, last_ms) = self.samples["t_ms"].to_numpy(), within_ms
        is_own = self.samples["launch"].to_numpy() == launch
        rows = np.flatnonzero(is_own & (t_ms >= first_ms) & (t_ms <= last_ms))
        own: Indices | slice = rows
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            own = slice(rows[0], rows[-1] + 1)  # As they nearly always are, and quicker to copy.
        if (t_ms[own][1:] < t_ms[own][:-1]).any():
            own = rows[np.argsort(t_ms[rows], kind="stable")]
        return np.array([self.samples[name].to_numpy()[own] for name in columns], np.float64).T

    def select_launches(self, numbers: Collection[int]) -> "Recording":
        """Return the recording with only these launches' rows."""
        if set(self.launches["launch"]) <= set(numbers):
            return self
        tables: dict[str, Any] = {
            name: table[table["launch"].isin(numbers)]
            for name, table in self.tables.items()
            if "launch" in table
        }
        return replace(self, **tables)


def require_known_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this highlighter reads up to "
            f"{FORMAT_VERSION}. Upgrade highlighter."
        )
