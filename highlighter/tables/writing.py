"""Writing a table so that Excel, R and our own reader all take it as it is."""

import codecs
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from highlighter.errors import InputError
from highlighter.files.writing import atomic_write
from highlighter.tables.formulas import escape_formula

_PART_ROWS = 50_000


def write_table(frame: pd.DataFrame, path: Path, *, is_long: bool = False) -> None:
    """Write `frame` as CSV without its index, whole or not at all, and at full precision.

    A table that `is_long`, such as one of samples, is written many times faster, with all its text
    in quotes and 2.0 as 2. It becomes Parquet if the name ends that way.
    """
    path = Path(path)
    try:
        with atomic_write(path) as temporary, temporary.open("wb") as file:
            if not is_long:
                _write_short_csv(frame, file)
            elif path.suffix.lower() == ".parquet":
                _write_parquet(frame, file)
            else:
                _write_long_csv(frame, file)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Check that its folder exists, "
            "and close the file if it is open in Excel."
        ) from None


def _write_short_csv(frame: pd.DataFrame, file: BinaryIO) -> None:
    safe = frame.rename(columns=lambda heading: escape_formula(str(heading)))
    for index, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "OU":
            values = column.astype(object)
            texts = (value for value in values.unique() if isinstance(value, str))
            if changes := {text: new for text in texts if (new := escape_formula(text)) != text}:
                safe.isetitem(index, values.mask(values.isin(changes), values.map(changes)).array)
    # With these line ends a lone carriage return in a cell is quoted too.
    text = safe.to_csv(index=False, lineterminator="\r\n")
    _mark_for_excel([text], file)
    file.write(text.encode())


def _write_long_csv(frame: pd.DataFrame, file: BinaryIO) -> None:
    columns = _convert_to_arrow(frame, lambda text: _quote(escape_formula(text)))
    coded = (each for each in columns.values() if isinstance(each, pa.DictionaryArray))
    words = [word for each in coded for word in each.dictionary.to_pylist()]
    _mark_for_excel([*columns, *words], file)
    file.write(f"{','.join(columns)}\n".encode())
    format_part = partial(_format_part, list(columns.values()))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for text in pool.map(format_part, range(0, len(frame), _PART_ROWS)):
            file.write(text)


def _quote(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def _write_parquet(frame: pd.DataFrame, file: BinaryIO) -> None:
    from pyarrow import parquet

    columns = _convert_to_arrow(frame, str)
    # A dictionary would make an embedding, whose values all differ, half as large again.
    repeating = [name for name, values in columns.items() if values.type != pa.float32()]
    parquet.write_table(pa.table(columns), file, store_schema=False, use_dictionary=repeating)


def _mark_for_excel(texts: list[str], file: BinaryIO) -> None:
    """Add a byte-order mark, without which Excel takes UTF-8 for the local code page."""
    if not all(map(str.isascii, texts)):
        file.write(codecs.BOM_UTF8)


def _convert_to_arrow(frame: pd.DataFrame, rewrite: Callable[[str], str]) -> dict[str, pa.Array]:
    """Return the columns by their headings, with `rewrite` applied to all text."""
    columns = {}
    for name, column in frame.items():
        if column.dtype.kind in "OU":
            codes, distinct = column.factorize()
            words = pa.array([rewrite(str(value)) for value in distinct], pa.string())
            indices = pa.array(codes, pa.int32(), mask=codes < 0)
            columns[rewrite(str(name))] = pa.DictionaryArray.from_arrays(indices, words)
        else:
            columns[rewrite(str(name))] = pa.array(column)
    return columns


def _format_part(columns: list[Any], start: int) -> Any:
    """Return the lines of some rows, as one buffer."""
    cells = [_format_cells(values.slice(start, _PART_ROWS)) for values in columns]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "", null_handling="replace")
    lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
    _, offsets, text = lines.buffers()
    return text[: np.frombuffer(offsets, np.int32)[len(lines)]]


def _format_cells(values: Any) -> Any:
    """Positions repeat, and printing a float is slow, so each distinct one is printed once."""
    if pa.types.is_floating(values.type):
        with suppress(pa.ArrowInvalid):  # Whole numbers print alike as integers, but faster.
            return values.cast(pa.int32()).cast(pa.string())
        values = values.dictionary_encode()
    if isinstance(values, pa.DictionaryArray):
        return values.dictionary.cast(pa.string()).take(values.indices)
    return values.cast(pa.string())
