"""Everything that is special about recordings of formats 1 to 4.

Format 2 added five tables, the session's `group` and `reference_sha256`, and a launch's `chin_rest`
and `lighting`. Format 3 added a response's `answer` and a trial's `truth`. Format 4 added the seal,
so an older file is checked here as far as it can be without one. A check that fails raises
ValueError with its cause. Format 5 added the table `forms`, and a response's `asked`, `rating`,
`click_x` and `click_y`.
"""

import json
import math
import mmap
import struct
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from highlighter.geometry import Size, find_centred_origin_px
from highlighter.notes import notes_for
from highlighter.recording.model import ANSWER, COMPLETED, PLAIN_KEY, Recording, Row

add_note = notes_for(__name__)

_FIRST_SEALED_FORMAT = 4
_FIRST_FORMAT_WITH = {
    "drift": 2,
    "calibrations": 2,
    "targets": 2,
    "checks": 2,
    "log": 2,
    "forms": 5,
}
_DAMAGED_TEXTS = "its texts are damaged"

# HDF5's file format specification, "Global Heap". Texts are kept there.
_HEAP_START = b"GCOL\x01\0\0\0"
_HEAP_HEADER = struct.Struct("<8xQ")  # The size of the heap.
_TEXT_HEADER = struct.Struct("<H6xQ")  # The text's number, or 0 for free space, and its size.
_TEXT_POINTER = struct.Struct("<I12x")  # What a dataset holds: the length, and where the text is.


def list_absent_tables(version: int) -> tuple[str, ...]:
    return tuple(name for name, first in _FIRST_FORMAT_WITH.items() if version < first)


def complete_responses(responses: pd.DataFrame) -> pd.DataFrame:
    if "asked" in responses:
        return responses
    responses = _fill_texts(responses, "answer")
    asked = responses["answer"].map(_name_asked).astype(str)
    return responses.assign(asked=asked, rating=np.nan, click_x=np.nan, click_y=np.nan)


def complete_response_rows(rows: list[Row]) -> list[Row]:
    """Do the same for a journal's rows, of which only a later launch's may have answers."""
    return [{"answer": "", "asked": _name_asked(row.get("answer", ""))} | row for row in rows]


def _name_asked(answer: str) -> str:
    return ANSWER if answer else PLAIN_KEY


def complete_launches(launches: pd.DataFrame) -> pd.DataFrame:
    launches = _fill_numbers(launches, "tracker_stated_rate_hz", launches["tracker_rate_hz"])
    return _fill_visits(_fill_texts(launches, "chin_rest", "lighting"))


def complete_steps(recording: Recording) -> pd.DataFrame:
    """Return the steps, each with the tracker's rate. Once, only the launch had a rate."""
    if _is_filled(steps := recording.steps, "tracker_rate_hz"):
        return steps
    launch_hz = recording.launches.set_index("launch")["tracker_rate_hz"]
    return _fill_numbers(steps, "tracker_rate_hz", steps["launch"].map(launch_hz))


def complete_trials(trials: pd.DataFrame) -> pd.DataFrame:
    return _fill_visits(_fill_texts(trials, "truth"))


def read_group(recording: Recording) -> str:
    """Return the observer's group, which is empty except in a study that records a reference."""
    return str(recording.session.get("group", ""))


def list_predicted(recording: Recording) -> list[str]:
    """Return the stimuli whose scanpath was a model's. Up to format 4, none was."""
    return list(json.loads(recording.session["assignment"]).get("predicted", ()))


def list_stand_ins(recording: Recording) -> list[str]:
    """Return those whose scanpaths replaced the trainer's. Before format 3 there were none."""
    return list(json.loads(recording.session["assignment"]).get("stand_ins", {}).values())


def _is_filled(table: pd.DataFrame, column: str) -> bool:
    return column in table and not pd.isna(table[column].array).any()


def _fill_numbers(table: pd.DataFrame, column: str, otherwise: pd.Series) -> pd.DataFrame:
    if _is_filled(table, column):
        return table
    return table.assign(**{column: table.get(column, otherwise).fillna(otherwise)})


def _fill_visits(table: pd.DataFrame) -> pd.DataFrame:
    """Before format 5, every session was one visit."""
    if "visit" not in table:
        return table.assign(visit=1)
    visits = table["visit"]
    return table if visits.dtype.kind == "i" else table.assign(visit=visits.fillna(1).astype(int))


def _fill_texts(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Put an empty text wherever these columns, or their cells, were not stored."""
    for name in columns:
        if not _is_filled(table, name):
            table = table.assign(**{name: table[name].fillna("") if name in table else ""})
    return table


def require_unsealed_format(version: int) -> None:
    if version >= _FIRST_SEALED_FORMAT:
        raise ValueError("another program has saved it without its checksum")


def require_sound_heaps(path: Path) -> None:
    """Refuse a heap whose sizes do not add up, because HDF5 can walk through it for ever."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = 0
        while (start := data.find(_HEAP_START, end)) >= 0:
            if start + _HEAP_HEADER.size > len(data):
                raise ValueError(_DAMAGED_TEXTS)
            end = start + _HEAP_HEADER.unpack_from(data, start)[0]
            if end > len(data) or not _is_sound_heap(data[start:end]):
                raise ValueError(_DAMAGED_TEXTS)


def _is_sound_heap(heap: bytes) -> bool:
    at = _HEAP_HEADER.size
    while at + _TEXT_HEADER.size <= len(heap):
        number, size = _TEXT_HEADER.unpack_from(heap, at)
        if number == 0:  # Free space comes last.
            return bool(at + size == len(heap))
        at += _TEXT_HEADER.size + (size + 7) // 8 * 8
    return at <= len(heap)


def require_sound_lengths(datasets: Iterable[Any], path: Path) -> None:
    """Refuse texts that cannot fit in the file: HDF5 clears up to 4 GB before it reads one."""
    total_bytes = 0
    with path.open("rb") as file:
        for dataset in datasets:
            if dataset.dtype.kind == "O" and (offset := dataset.get_offset()):
                file.seek(offset)
                count = math.prod(dataset.shape)
                pointers = _TEXT_POINTER.iter_unpack(file.read(count * _TEXT_POINTER.size))
                total_bytes += sum(length for (length,) in pointers)
    if total_bytes > path.stat().st_size:
        raise ValueError(_DAMAGED_TEXTS)


def require_consistent(recording: Recording) -> None:
    """Check the JSON texts, and the steps: they decide which samples are scored, and where."""
    if not _has_sound_json(recording):
        raise ValueError(_DAMAGED_TEXTS)
    if not (_has_every_viewing(recording) and _is_on_flips(recording) and _is_centred(recording)):
        raise ValueError("its steps disagree with its other tables, so it is damaged")


def _has_sound_json(recording: Recording) -> bool:
    session, launches = recording.session, recording.launches
    texts = (
        session["plan"],
        session["assignment"],
        *launches["tracker_details"],
        *launches["software"],
    )
    try:
        for text in texts:
            json.loads(text)
    except json.JSONDecodeError:
        return False
    return True


def _has_every_viewing(recording: Recording) -> bool:
    trials, steps, key = recording.trials, recording.steps, ["trial", "attempt", "stimulus"]
    done = trials[(trials["status"] == COMPLETED) & (trials["stimulus"] != "")]
    viewed = steps[steps["shows"] == "image"]
    return set(map(tuple, done[key].to_numpy())) <= set(map(tuple, viewed[key].to_numpy()))


def _is_on_flips(recording: Recording) -> bool:
    steps, flips = recording.steps, recording.flips
    for launch in set(steps["launch"]):
        times_ms = steps.loc[steps["launch"] == launch, ["onset_ms", "offset_ms"]].to_numpy()
        flips_ms = flips["t_ms"].to_numpy()[flips["launch"] == launch]
        if not np.isin(times_ms[~np.isnan(times_ms)], flips_ms).all():
            return False
    return True


def _is_centred(recording: Recording) -> bool:
    images_px = _read_sizes_px(recording.images, ["stimulus", "width", "height"])
    screens_px = _read_sizes_px(
        recording.launches, ["launch", "screen_width_px", "screen_height_px"]
    )
    shown = recording.steps[["launch", "stimulus", "image_left_px", "image_top_px"]].to_numpy()
    return all(
        (left_px, top_px) == find_centred_origin_px(images_px[stimulus], screens_px[launch])
        for launch, stimulus, left_px, top_px in shown
        if stimulus
    )


def _read_sizes_px(table: pd.DataFrame, columns: list[str]) -> dict[object, Size]:
    return {key: (width, height) for key, width, height in table[columns].to_numpy()}


def drop_launches_before_restart(recording: Recording, name: str) -> Recording:
    """Leave out the launches before the one that began the session.

    Before format 4, a journal that had lost its first launch began again beside its other
    launches. Their trials have the same numbers as the new ones, and times on another clock.
    """
    began_in = recording.trials["launch"].iloc[0]
    if not (recording.steps["launch"] < began_in).any():
        return recording
    add_note(
        f"{name} was begun again after its first launch was lost. Only the new run counts, and the "
        "participant had seen some of its trials before."
    )
    kept: dict[str, Any] = {
        title: table[table["launch"] >= began_in].reset_index(drop=True)
        for title, table in recording.tables.items()
        if "launch" in table
    }
    return replace(recording, **kept)
