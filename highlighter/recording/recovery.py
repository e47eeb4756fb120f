"""From a journal to a recording. A finished session and a crashed one go the same way."""

import logging
from collections import defaultdict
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


def read_journal(folder: Path) -> tuple[Recording, int]:
    """Return all that a journal holds, and the number of bytes that could not be read."""
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    streams: dict[str, list[pd.DataFrame]] = defaultdict(list)
    unread_bytes = 0
    for launch, path in enumerate(segments(folder), start=1):
        segment = SegmentReader(path)
        _read_segment(segment, launch, rows, streams, folder)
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
    flips = pd.concat(streams["flips"], ignore_index=True)
    recording = Recording(
        session={name: value for name, value in session.items() if name != "launch"},
        launches=pd.DataFrame(rows["launches"]),
        trials=_latest(pd.DataFrame(rows["trials"])),
        flips=flips.astype({"samples_seen": int, "lit_cue": int}),
        samples=pd.concat(streams["samples"], ignore_index=True),
        **tables,
    )
    return recording, unread_bytes


def _read_segment(
    segment: SegmentReader,
    launch: int,
    rows: dict[str, list[dict[str, Any]]],
    streams: dict[str, list[pd.DataFrame]],
    folder: Path,
) -> None:
    columns: dict[str, tuple[str, ...]] = {}
    blocks: dict[str, list[Any]] = {"samples": [], "flips": []}
    for batch in segment:
        numbers: dict[str, list[Any]] = {"samples": [], "flips": []}
        for table, row in batch:
            if table in numbers:
                numbers[table].append(row)
            elif table == "opening":
                require_known_format(row["format_version"], folder)
                columns = {"samples": row["sample_columns"], "flips": _FLIP_COLUMNS}
                for name, opening_rows in row["tables"].items():
                    rows[name] += [{"launch": launch} | each for each in opening_rows]
            else:
                rows[table].append({"launch": launch} | row)
        for table, values in numbers.items():
            if values:  # As arrays at once: Python floats would take four times the memory.
                blocks[table].append(np.array(values, dtype=np.float64))
    for table, names in columns.items():
        joined = np.concatenate(blocks.pop(table) or [np.empty((0, len(names)))])
        frame = pd.DataFrame(joined, columns=list(names), copy=False)
        frame.insert(0, "launch", launch)
        streams[table].append(frame)


def _latest(trials: pd.DataFrame) -> pd.DataFrame:
    """A trial is journalled when planned, begun and completed; keep each attempt's last word."""
    trials = trials.drop_duplicates(["trial", "attempt"], keep="last")
    superseded = (trials["status"] == NOT_RUN) & trials["trial"].duplicated(keep=False)
    return trials[~superseded].sort_values(["trial", "attempt"], ignore_index=True)
