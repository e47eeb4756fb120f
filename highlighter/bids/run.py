"""One launch of a session, which BIDS calls a run: it has its own clock, and its own rig."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from highlighter.aliases import Floats
from highlighter.recording.launches import RecordedLaunch
from highlighter.recording.model import Recording
from highlighter.tracking.base import GAZE_COLUMNS


@dataclass(frozen=True, eq=False)
class Run:
    recording: Recording  # Only this launch's rows, with the samples in order of time.
    launch: RecordedLaunch
    validations: pd.DataFrame  # The rows of `calibrations` that describe its trials.
    task: str
    folder: Path  # The participant's, named sub-LABEL.
    session: str  # Such as ses-2, for a visit. It is empty in a study with only one.
    is_dated: bool = True  # Otherwise nothing may tie its clock to a date.

    @classmethod
    def cut_from(
        cls,
        recording: Recording,
        launch: RecordedLaunch,
        validations: pd.DataFrame,
        task: str,
        folder: Path,
        session: str,
        *,
        is_dated: bool = True,
    ) -> "Run":
        own = recording.select_launches([launch.number])
        if not own.samples["t_ms"].is_monotonic_increasing:
            own = replace(own, samples=own.samples.sort_values("t_ms", kind="stable"))
        own_validations = validations[validations["launch"] == launch.number]
        return cls(own, launch, own_validations, task, folder, session, is_dated)

    @cached_property
    def gaze(self) -> Floats:
        return np.asfortranarray(self.recording.samples[list(GAZE_COLUMNS)], np.float64)

    @cached_property
    def plan(self) -> list[Any]:
        return list(json.loads(self.recording.session["plan"]))

    @cached_property
    def origin_ms(self) -> float:
        """Time 0 in all of its files: the first sample, if there is one."""
        return float(self.gaze[0, 0] if len(self.gaze) else self.launch.started_ms)

    @property
    def origin_utc(self) -> str:
        delay = pd.Timedelta(milliseconds=self.origin_ms - self.launch.started_ms)
        return f"{pd.Timestamp(self.launch.started_utc) + delay:%Y-%m-%dT%H:%M:%S.%f}Z"

    def to_seconds(self, t_ms: Any) -> Any:
        return (t_ms - self.origin_ms) / 1000

    @property
    def scans_path(self) -> Path:
        """The table that lists this run, and the others of its visit."""
        return self.folder / self.session / f"{self._prefix}_scans.tsv"

    def make_path(self, ending: str) -> Path:
        name = f"{self._prefix}_task-{self.task}_run-{self.launch.number}_{ending}"
        return self.folder / self.session / "beh" / name

    @property
    def _prefix(self) -> str:
        return "_".join(filter(None, [self.folder.name, self.session]))
