"""Titta's files: a TSV with its messages beside it, or one HDF5 file that pandas wrote."""

import pickletools
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from highlighter.formats import hdf5
from highlighter.formats.containers import Container
from highlighter.formats.headings import (
    FLAG,
    TOBII_SDK_OWN_CLOCKS,
    TOBII_SDK_TICKS_MS,
    TOBII_SDK_VALIDITY,
    expand_eyes,
)
from highlighter.formats.messages import find_spans, label_spans
from highlighter.formats.model import Format, Message, MessageFile, RawGaze
from highlighter.formats.names import strip_gzip_suffix
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.rows import read_frame
from highlighter.formats.trial_variables import name_stimuli, refuse_other_columns
from highlighter.notes import notes_for
from highlighter.tables import Kind, Schema, read_table
from highlighter.tables.file_bytes import read_bytes
from highlighter.tables.sheets import Sheet

add_note = notes_for(__name__)

_MESSAGES = Schema({"system_time_stamp": Kind.NUMBER, "msg": Kind.NAME}, optional=("msg",))
_VALUES = ("UNICODE", "STRING", "INT", "FLOAT", "LONG1", "NONE", "NEWTRUE", "NEWFALSE")


def _find_messages_path(path: Path) -> Path:
    """Return where Titta keeps the messages that go with a TSV file."""
    stem = strip_gzip_suffix(path).stem
    return path.with_name(f"{stem}_msg{path.name.removeprefix(stem)}")


def _read_messages_beside(path: Path, encoding: str | None) -> list[Message]:
    beside = _find_messages_path(path)
    if not beside.is_file():
        add_note(f"Titta keeps the trials of {path} in {beside.name}, which is not beside it.")
        return []
    # With no message Titta writes the header alone.
    if len(read_bytes(beside).split()) <= len(_MESSAGES.kinds):
        return []
    return _list_messages(read_table(beside, _MESSAGES, encoding=encoding))


def _tell_by_name(sheet: Sheet) -> Format:
    """Tell Titta's table from a script's, which has the same headings from Tobii's SDK."""
    path = Path(sheet.source)
    if strip_gzip_suffix(path).suffix.lower() == ".tsv" or _find_messages_path(path).is_file():
        return _TSV
    return replace(_TSV, name="table of tobii_research's gaze", message_file=None)


def _read_hdf5(path: Path, options: ImportOptions) -> RawGaze | None:
    with hdf5.open_hdf5(path) as file:
        if "gaze/axis0" not in file:
            return None
        refuse_other_columns(options, str(path), "Titta")
        gaze = read_frame(_read_blocks(file["gaze"]), replace(_TSV, name="Titta HDF5"), str(path))
        messages = _list_messages(_read_blocks(file["msg"])) if "msg" in file else []
        spans = find_spans(messages, options, str(path))
        # It has no variables, so this refuses --column stimulus.
        return label_spans(gaze, name_stimuli(spans, pd.DataFrame(), options, str(path)))


_TSV = Format(
    "Titta TSV",
    "samples",
    Units.SCREEN_FRACTION,
    # The system's clock comes first, because the messages are on it.
    {"t_ms": f"system_time_stamp|device_time_stamp|{TOBII_SDK_OWN_CLOCKS}"}
    | expand_eyes("{eye}_gaze_point_on_display_area_{axis}", TOBII_SDK_VALIDITY),
    TOBII_SDK_TICKS_MS,
    FLAG,
    message_file=MessageFile(_find_messages_path, _read_messages_beside),
    settle=_tell_by_name,
)
FORMATS = _TSV, Container("Titta", hdf5.SIGNATURE, _read_hdf5, hdf5.SUFFIXES)


def _list_messages(table: pd.DataFrame) -> list[Message]:
    if not set(_MESSAGES.kinds) <= set(table):
        return []
    stamps_us, texts = table["system_time_stamp"], table["msg"]
    return [(float(us) * 0.001, str(text)) for us, text in zip(stamps_us, texts, strict=True)]


def _read_blocks(group: Any) -> pd.DataFrame:
    """Read pandas' fixed layout: a block of columns for each type."""
    from h5py.h5s import ALL

    columns: dict[str, Any] = {}
    if group["axis1"].dtype.kind == "f":  # How it writes a frame with no rows.
        return pd.DataFrame()
    for items in (name for name in group if name.endswith("_items")):
        names = [name.decode() for name in group[items]]
        block = group[items.replace("_items", "_values")]
        if block.dtype.kind != "O":
            values = np.empty(block.shape, block.dtype)
            # Booleans are bit fields, which HDF5 will only hand over as they are.
            block.id.read(ALL, ALL, values, mtype=block.id.get_type())
            columns |= zip(names, values.T, strict=True)
        elif len(names) == 1:
            columns[names[0]] = list_pickled_texts(block[0].tobytes())
    return pd.DataFrame(columns)


def list_pickled_texts(pickled: bytes) -> list[str]:
    """List the items of a pickled array of strings. Its instructions are read, and never run."""
    memo: dict[object, str] = {}
    items: list[str] | None = None
    last = ""
    for code, argument, _ in pickletools.genops(pickled):
        if code.name == "MEMOIZE" or code.name.endswith("PUT"):
            memo[len(memo) if argument is None else argument] = last
        elif code.name == "EMPTY_LIST" and items is None:
            items = []
        elif code.name.endswith("GET") or any(word in code.name for word in _VALUES):
            last = memo[argument] if code.name.endswith("GET") else str(argument)
            if items is not None:
                items.append(last)
    return items or []
