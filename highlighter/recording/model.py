"""A recording in memory. docs/recording.md describes each table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from highlighter.errors import InputError
from highlighter.recording.journal import FORMAT_VERSION

COMPLETED = "completed"
INTERRUPTED = "interrupted"
NOT_RUN = "not run"


@dataclass(frozen=True, eq=False)
class Recording:
    session: dict[str, Any]
    images: pd.DataFrame
    launches: pd.DataFrame
    trials: pd.DataFrame
    steps: pd.DataFrame
    events: pd.DataFrame
    responses: pd.DataFrame
    flips: pd.DataFrame
    samples: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for name, table in vars(self).items() if name != "session"}

    @property
    def unfinished_trials(self) -> set[int]:
        trials = self.trials
        return set(trials["trial"]) - set(trials["trial"][trials["status"] == COMPLETED])


def require_known_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this highlighter reads up to "
            f"{FORMAT_VERSION}. Upgrade highlighter."
        )
