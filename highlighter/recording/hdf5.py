"""The HDF5 file: a group for each table, and in it a plain one-dimensional dataset a column."""

import math
from collections.abc import Collection, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import pandas as pd

from highlighter.errors import InputError
from highlighter.limits import require_small_arrays
from highlighter.recording import old_formats, seal
from highlighter.recording.journal import FORMAT_VERSION
from highlighter.recording.model import (
    STREAMS,
    EmptyRecordingError,
    Recording,
    make_table,
    require_known_format,
)

Needed = Mapping[str, Collection[str]]  # Columns, by their table.

_FORMAT = "highlighter recording"
_LONG_ROWS = 1000  # Shorter columns are not worth a chunk index.


def write_hdf5(recording: Recording, path: Path) -> None:
    image = BytesIO()  # A write that fails inside HDF5, as on a full disk, crashes the process.
    with h5py.File(image, "w", track_order=True, userblock_size=seal.SEAL_BYTES) as file:
        file.attrs["format"] = _FORMAT
        file.attrs["format_version"] = FORMAT_VERSION
        session = file.create_group("session", track_order=True)
        for name, value in recording.session.items():
            session[name] = value
        for name, table in recording.tables.items():
            group = file.create_group(name, track_order=True)
            for column in table.columns:
                _write_column(group, column, table[column])
    seal.add_seal(image.getbuffer())
    path.write_bytes(image.getbuffer())


def holds_streams(path: Path, recording: Recording) -> bool:
    """Say whether the file has these samples and flips. To save memory, it reads by column."""
    with h5py.File(path, "r") as file:
        return all(
            np.array_equal(file[name][column][()], values, equal_nan=True)
            for name in STREAMS
            for column, values in recording.tables[name].items()
        )


def _write_column(group: Any, name: str, column: "pd.Series[Any]") -> None:
    if not pd.api.types.is_numeric_dtype(column):
        texts = column.fillna("").to_numpy(dtype=object)
        group.create_dataset(name, data=texts, dtype=h5py.string_dtype())
    elif len(column) < _LONG_ROWS:
        group[name] = column.to_numpy()
    else:
        filters = {"compression": "gzip", "compression_opts": 1, "shuffle": True}
        group.create_dataset(name, data=column.to_numpy(), fletcher32=True, **filters)


def is_recording(path: Path) -> bool:
    """Say whether an `.h5` file is ours. A damaged one counts, so `read_hdf5` names the fault."""
    try:
        if not seal.is_bare_hdf5(path):
            return True
        with h5py.File(path, "r") as file:
            return "format_version" in file.attrs
    except (OSError, KeyError, RuntimeError):
        return True


def read_hdf5(path: Path, *, with_streams: bool = True, needed: Needed | None = None) -> Recording:
    """Open a recording. Without its streams it opens quickly, with no samples and no flips.

    The tables in `needed` may lack their other columns. The seal still shows damage to those.
    """
    try:
        if not path.stat().st_size:
            raise EmptyRecordingError(  # It can become a note in the report, so no folders.
                f"{path.name} is empty. Restore it from a backup, or delete it if no session "
                "belongs to it."
            )
        if seal.is_bare_hdf5(path):
            return _read_unsealed(path, with_streams=with_streams)
        if not seal.matches_seal(path):
            raise _make_damage_error(
                path, "its checksum does not match, so it was damaged or changed"
            )
        return _parse(path, needed or {}, with_streams=with_streams, is_sealed=True)
    except InputError:
        raise
    except (OSError, KeyError, RuntimeError, ValueError, TypeError, AttributeError) as error:
        raise _make_damage_error(path, getattr(error, "strerror", None) or error) from None


def _make_damage_error(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path} cannot be read as a recording ({cause}). Restore it from a backup, or move it "
        "out of the study."
    )


def _read_unsealed(path: Path, *, with_streams: bool) -> Recording:
    old_formats.require_sound_heaps(path)
    recording = _parse(path, {}, with_streams=with_streams, is_sealed=False)
    if with_streams:
        old_formats.require_consistent(recording)
    return old_formats.drop_launches_before_restart(recording, path.name)


def _parse(path: Path, needed: Needed, *, with_streams: bool, is_sealed: bool) -> Recording:
    with h5py.File(path, "r", rdcc_nbytes=0) as file:  # No chunk is read twice, so none is kept.
        if file.attrs.get("format") != _FORMAT:
            raise InputError(f"{path} is not a highlighter recording. Move it elsewhere.")
        version = file.attrs["format_version"]
        require_known_format(version, path)
        if not is_sealed:
            old_formats.require_unsealed_format(version)
        absent = old_formats.list_absent_tables(version)
        needed = {**needed, **dict.fromkeys(() if with_streams else STREAMS, ())}
        names = [name for name in Recording.__dataclass_fields__ if name not in absent]
        wanted = {name: needed.get(name) for name in names}
        groups = _read_groups(file, wanted, path, is_sealed=is_sealed)
    session = groups.pop("session")
    tables = {name: pd.DataFrame(group, copy=False) for name, group in groups.items()}
    tables["responses"] = old_formats.complete_responses(tables["responses"])
    return Recording(session, **tables, **{name: make_table(name, []) for name in absent})


class _Column(NamedTuple):
    """A dataset, as h5py's low-level object. On short columns, its usual one is far slower."""

    id: Any
    shape: tuple[int, ...]
    dtype: "np.dtype[Any]"

    @classmethod
    def open(cls, group: Any, name: bytes) -> "_Column":
        dataset = h5py.h5d.open(group, name)
        return cls(dataset, dataset.shape, dataset.dtype)

    def read(self) -> Any:
        values = np.empty(self.shape, self.dtype)
        if values.size:
            self.id.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
        if text := h5py.check_string_dtype(self.dtype):
            texts = [each.decode(text.encoding) for each in values.flat]
            values = np.array(texts, object).reshape(self.shape)
        return values if self.shape else values.item()


def _read_groups(
    file: Any, wanted: Mapping[str, Collection[str] | None], path: Path, *, is_sealed: bool
) -> dict[str, dict[str, Any]]:
    stored: dict[str, dict[str, _Column]] = {name: {} for name in wanted}
    for name, only in wanted.items():
        if only is None or len(only):
            group = h5py.h5g.open(file.id, name.encode())
            for key in map(bytes.decode, group):
                if only is None or key in only:
                    stored[name][key] = _Column.open(group, key.encode())
    columns = [column for group in stored.values() for column in group.values()]
    require_small_arrays((math.prod(each.shape) * each.dtype.itemsize for each in columns), path)
    if not is_sealed:
        old_formats.require_sound_lengths([each.id for each in columns], path)
    return {name: {key: each.read() for key, each in own.items()} for name, own in stored.items()}
