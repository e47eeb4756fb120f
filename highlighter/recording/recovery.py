"""From a journal to a recording. A finished session and a crashed one go the same way."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for
from highlighter.recording import old_formats
from highlighter.recording.journal import Entry, SegmentReader, list_segments
from highlighter.recording.model import (
    COLUMNS,
    NOT_RUN,
    STEP_KEY,
    STREAMS,
    Recording,
    Row,
    make_table,
    require_known_format,
)

add_note = notes_for(__name__)

# These are journalled when they begin, and again when they end.
_KEYS = {"steps": list(STEP_KEY), "calibrations": ["launch", "calibration"]}
_FLIP_COLUMNS = ("t_ms", "samples_seen", "lit_cue")


class EmptyJournalError(InputError):
    """The session ended before its first batch reached the disk."""


def read_journal(
    folder: Path, *, with_streams: bool = True, only_openings: bool = False
) -> tuple[Recording, int]:
    """Return all that a journal holds, and the number of bytes that could not be read.

    With `only_openings`, it is as if each launch had ended before its first frame.
    """
    rows: dict[str, list[Row]] = defaultdict(list)
    streams = {name: _Stream() for name in STREAMS}
    unread_bytes = 0
    for launch, path in enumerate(list_segments(folder), start=1):
        segment = SegmentReader(path)
        batches = islice(segment, 1 if only_openings else None)
        _read_batches(batches, launch, rows, streams, folder, with_streams=with_streams)
        if not rows["session"] and (segment.is_damaged or segment.has_batches_left()):
            raise InputError(
                f"{path} is damaged at its start. Restore it from a backup, or move {folder.name} "
                "out of the study to begin this session again."
            )
        _require_one_beginning(rows, path)
        if segment.unread_bytes and not only_openings:
            unread_bytes += segment.unread_bytes
            # Notes reach the report, which is passed around, so they leave out the folders.
            add_note(
                f"The last {segment.unread_bytes} bytes of {folder.name}/{path.name} are "
                f"{'damaged' if segment.is_damaged else 'cut short'}. What they held counts as not "
                "recorded."
            )
    if not rows["session"]:
        raise EmptyJournalError(f"{folder} holds no recorded data. Run the session again.")

    session = rows["session"][0]
    rows["responses"] = old_formats.complete_response_rows(rows["responses"])
    tables = {name: make_table(name, rows[name]) for name in COLUMNS}
    for name, key in _KEYS.items():
        tables[name] = tables[name].drop_duplicates(key, keep="last", ignore_index=True)
    recording = Recording(
        session={name: value for name, value in session.items() if name != "launch"},
        launches=_correct_rates(pd.DataFrame(rows["launches"]), tables["steps"]),
        trials=_keep_latest_rows(pd.DataFrame(rows["trials"])),
        flips=streams["flips"].to_table().astype({"samples_seen": int, "lit_cue": int}),
        samples=streams["samples"].to_table(),
        **tables,
    )
    _require_one_history(recording.steps, folder)
    if lost := _find_lost_trials(recording):
        add_note(f"{folder.name} has lost trials {itemise(lost)}. They count as not run.")
    return recording, unread_bytes


def require_resumable(folder: Path, recording: Recording) -> None:
    """Refuse to show trials again whose data were lost: the participant has moved on since."""
    if _find_lost_trials(recording):
        fault = f"A launch in {folder} is missing or damaged"
    elif _is_damaged_midway(last := list_segments(folder)[-1]):
        fault = f"{last} is damaged in the middle"
    else:
        return
    raise InputError(
        f"{fault}, so resuming would repeat trials that the participant has done. Restore the "
        "journal from a backup, or wait until the folder has synced. If that cannot be done, the "
        "session has to stay unfinished."
    )


def _is_damaged_midway(path: Path) -> bool:
    segment = SegmentReader(path)
    for _ in segment:
        pass
    return segment.has_batches_left()


def _find_lost_trials(recording: Recording) -> list[int]:
    """Return the unfinished trials before the last that began. Trials run in order, so they ran."""
    reached = max(recording.trials["trial"][recording.trials["attempt"] > 0], default=0)
    return sorted(trial for trial in recording.unfinished_trials if trial < reached)


def _require_one_beginning(rows: dict[str, list[Row]], path: Path) -> None:
    """Refuse a journal with no first launch or with two. Only the first holds the plan."""
    if rows["launches"] and not rows["session"]:
        raise InputError(
            f"{path.parent} has lost its first launch, which is the start of the session. The "
            f"file before {path.name} is missing or empty. Restore it from a backup, or wait "
            "until the folder has synced. If it is gone, withdraw this participant."
        )
    if len(rows["session"]) > 1:
        raise InputError(
            f"{path} begins the session for a second time. Decide which of the two starts counts. "
            "Then move the other one's files out of the study: either all files before this one, "
            "or this file and all after it."
        )


def _require_one_history(steps: pd.DataFrame, folder: Path) -> None:
    """Refuse launches with the same attempts, as when one was missing at a resume and is back."""
    attempts = steps[["launch", "trial", "attempt"]].drop_duplicates()
    if len(twice := attempts[attempts.duplicated(["trial", "attempt"], keep=False)]):
        names = [list_segments(folder)[launch - 1].name for launch in twice["launch"].unique()]
        raise InputError(
            f"In {folder}, {itemise(names)} hold the same trials, since one of them was missing "
            "when the session was resumed. Move the one that should not count out of the study."
        )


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

    def to_table(self) -> pd.DataFrame:
        self._pad()
        columns = {name: np.frombuffer(values) for name, values in self._columns.items()}
        launches = np.frombuffer(self._launches, np.int64)
        return pd.DataFrame({"launch": launches} | columns, copy=False)

    def _pad(self) -> None:
        for values in self._columns.values():
            values += array("d", [np.nan]) * (len(self._launches) - len(values))


def _read_batches(
    batches: Iterable[Sequence[Entry]],
    launch: int,
    rows: dict[str, list[Row]],
    streams: dict[str, _Stream],
    folder: Path,
    *,
    with_streams: bool,
) -> None:
    for batch in batches:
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


def _correct_rates(launches: pd.DataFrame, steps: pd.DataFrame) -> pd.DataFrame:
    """Give each launch the rate of its first step, since calibrating can have changed it."""
    first_hz = launches["launch"].map(steps.groupby("launch")["tracker_rate_hz"].first())
    return launches.assign(tracker_rate_hz=first_hz.fillna(launches["tracker_rate_hz"]))


def _keep_latest_rows(trials: pd.DataFrame) -> pd.DataFrame:
    """Keep each attempt's last row. A trial gets a row when it is planned, begun and completed."""
    trials = trials.drop_duplicates(["trial", "attempt"], keep="last")
    superseded = (trials["status"] == NOT_RUN) & trials["trial"].duplicated(keep=False)
    return trials[~superseded].sort_values(["trial", "attempt"], ignore_index=True)
