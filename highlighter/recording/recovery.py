"""From a journal to a recording. A finished session and a crashed one go the same way."""

import logging
from array import array
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from highlighter.errors import InputError
from highlighter.recording.journal import SegmentReader, segments
from highlighter.recording.model import (
    COLUMNS,
    NOT_RUN,
    STEP_KEY,
    STREAMS,
    Recording,
    require_known_format,
    typed_table,
)

log = logging.getLogger(__name__)

# These are journalled when they begin, and again when they end.
_KEYS = {"steps": list(STEP_KEY), "calibrations": ["launch", "calibration"]}
_FLIP_COLUMNS = ("t_ms", "samples_seen", "lit_cue")


class EmptyJournalError(InputError):
    """The session ended before its first batch reached the disk."""


def read_journal(folder: Path, with_streams: bool = True) -> tuple[Recording, int]:
    """Return all that a journal holds, and the number of bytes that could not be read."""
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    streams = {name: _Stream() for name in STREAMS}
    unread_bytes = 0
    for launch, path in enumerate(segments(folder), start=1):
        segment = SegmentReader(path)
        _read_segment(segment, launch, rows, streams, folder, with_streams)
        unread_bytes += segment.unread_bytes
        if segment.is_damaged and not rows["session"]:
            raise InputError(
                f"{path} is damaged at its start. Restore it from a backup, or move {folder.name} "
                "out of the study to begin this session again."
            )
        if segment.unread_bytes:
            log.warning(
                "The last %d bytes of %s are %s. What they held counts as not recorded.",
                *(segment.unread_bytes, path, "damaged" if segment.is_damaged else "cut short"),
            )
    if not rows["session"]:
        raise EmptyJournalError(f"{folder} holds no recorded data. Run the session again.")

    session = rows["session"][0]
    tables = {name: typed_table(name, rows[name]) for name in COLUMNS}
    for name, key in _KEYS.items():
        tables[name] = tables[name].drop_duplicates(key, keep="last", ignore_index=True)
    recording = Recording(
        session={name: value for name, value in session.items() if name != "launch"},
        launches=pd.DataFrame(rows["launches"]),
        trials=_latest(pd.DataFrame(rows["trials"])),
        flips=streams["flips"].table().astype({"samples_seen": int, "lit_cue": int}),
        samples=streams["samples"].table(),
        **tables,
    )
    return recording, unread_bytes


class _Stream:
    """Rows of numbers, kept by column so that they become a table with no second copy."""

    def __init__(self) -> None:
        self._launches = array("q")
        self._columns: dict[str, array[float]] = {}
        self._names: Sequence[str] = ()

    def begin_launch(self, names: Sequence[str]) -> None:
        """Another tracker or SDK may send other columns. Those that a launch lacks are NaN."""
        self._names = names
        for name in names:
            self._columns.setdefault(name, array("d"))
        self._pad()

    def extend(self, launch: int, rows: list[Any]) -> None:
        self._launches += array("q", [launch]) * len(rows)
        for name, values in zip(self._names, np.array(rows, np.float64).T, strict=True):
            self._columns[name].frombytes(values.tobytes())

    def table(self) -> pd.DataFrame:
        self._pad()
        columns = {name: np.frombuffer(values) for name, values in self._columns.items()}
        launches = np.frombuffer(self._launches, np.int64)
        return pd.DataFrame({"launch": launches} | columns, copy=False)

    def _pad(self) -> None:
        for values in self._columns.values():
            values += array("d", [np.nan]) * (len(self._launches) - len(values))


def _read_segment(
    segment: SegmentReader,
    launch: int,
    rows: dict[str, list[dict[str, Any]]],
    streams: dict[str, _Stream],
    folder: Path,
    with_streams: bool,
) -> None:
    for batch in segment:
        numbers: dict[str, list[Any]] = {name: [] for name in STREAMS}
        for table, row in batch:
            if table in numbers:
                numbers[table].append(row)
            elif table == "opening":
                require_known_format(row["format_version"], folder)
                streams["samples"].begin_launch(row["sample_columns"])
                streams["flips"].begin_launch(_FLIP_COLUMNS)
                for name, opening_rows in row["tables"].items():
                    rows[name] += [{"launch": launch} | each for each in opening_rows]
            else:
                rows[table].append({"launch": launch} | row)
        for table, values in numbers.items():
            if values and with_streams:
                streams[table].extend(launch, values)


def _latest(trials: pd.DataFrame) -> pd.DataFrame:
    """A trial is journalled when planned, begun and completed; keep each attempt's last word."""
    trials = trials.drop_duplicates(["trial", "attempt"], keep="last")
    superseded = (trials["status"] == NOT_RUN) & trials["trial"].duplicated(keep=False)
    return trials[~superseded].sort_values(["trial", "attempt"], ignore_index=True)
