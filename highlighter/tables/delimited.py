"""Splitting the rows of a CSV, TSV or TXT file into cells. Arrow is the one parser."""

import io
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from highlighter.aliases import Flags, Indices
from highlighter.errors import InputError
from highlighter.tables.cells import BadRow, Cells
from highlighter.tables.formulas import unescape_column
from highlighter.tables.layout import TextLayout
from highlighter.tables.quotes import find_row_lines, strip_before_quotes
from highlighter.tables.sizes import require_shape

_MAX_ROW_BYTES = 2**24


def parse_rows(text: bytes, layout: TextLayout, kept: Sequence[int]) -> Cells:
    """Return the `kept` columns of rows in UTF-8, which start on `layout.first_line`."""
    has_quotes = b'"' in text
    if has_quotes:
        text = strip_before_quotes(text, layout.separator)
    # Nearly every file has one full row on each line, and can be parsed on all cores.
    with suppress(pa.ArrowInvalid):
        table = _parse(text, layout.separator, len(layout.headings), kept)
        if not has_quotes or len(table) == count_lines(text):
            lines = range(layout.first_line, layout.first_line + len(table))
            return _make_cells(table, lines, layout, has_apostrophes=b"'" in text)
    try:
        return _parse_uneven_rows(text, layout, kept)
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{layout.source} cannot be read as a table ({str(error)[:100]}). Save it again as CSV."
        ) from None


def count_lines(text: bytes) -> int:
    """Count the lines of a text whose line ends are all alike."""
    return (text.count(b"\n") or text.count(b"\r")) + (not text.endswith((b"\n", b"\r")))


def _parse(
    text: bytes,
    separator: str,
    width: int,
    kept: Sequence[int],
    on_other_width: Callable[[Any], str] | None = None,
) -> Any:
    """Return an Arrow table of text, whose columns are named by their indices.

    Arrow numbers the rows for `on_other_width` only if it reads them in order, on one core.
    """
    names = [str(index) for index in kept]
    types = dict.fromkeys(names, pa.string())
    if not text:
        return pa.schema(types).empty_table()
    in_order = on_other_width is not None
    return pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(
            column_names=[str(index) for index in range(width)],
            use_threads=not in_order,
            block_size=_MAX_ROW_BYTES if in_order else None,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if b'"' in text else False,
            newlines_in_values=in_order,
            ignore_empty_lines=False,
            invalid_row_handler=on_other_width,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            include_columns=names,
            include_missing_columns=True,
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


@dataclass
class _RowsOfOneWidth:
    indices: "array[int]" = field(default_factory=lambda: array("q"))
    text: io.StringIO = field(default_factory=io.StringIO)


def _parse_uneven_rows(text: bytes, layout: TextLayout, kept: Sequence[int]) -> Cells:
    """Parse the rows of each width apart, and put them back in order. Empty rows are left out."""
    separator, width = layout.separator, len(layout.headings)
    lines = find_row_lines(text, layout)
    is_even = np.ones(len(lines), bool)
    by_width: dict[int, _RowsOfOneWidth] = defaultdict(_RowsOfOneWidth)
    blanks = f'{separator}" \t\u00a0'

    def set_apart(row: Any) -> str:
        is_even[row.number - 1] = False
        if row.text.strip(blanks):
            rows = by_width[row.actual_columns]
            rows.indices.append(row.number - 1)
            rows.text.write(f"{row.text}\n")
        return "skip"

    even = _parse(text, separator, width, kept, set_apart)
    is_filled = _find_filled_rows(even.columns)
    tables, row_lines = [even.filter(is_filled)], [lines[is_even][is_filled]]
    # Spare empty cells on only some rows may have been pushed there by a decimal comma.
    allows_spare = separator != "," or len(by_width) + is_filled.any() == 1
    too_wide = []
    for own_width, rows in by_width.items():
        require_shape(0, own_width, layout.source)
        columns = [*kept, *range(width, own_width)]
        table = _parse(rows.text.getvalue().encode(), separator, own_width, columns, set_apart)
        tables.append(table.select(range(len(kept))))
        row_lines.append(lines[np.asarray(rows.indices)])
        if own_width > width:
            is_bad = _find_filled_rows(table.columns[len(kept) :]) | (not allows_spare)
            too_wide += [(int(line), own_width) for line in row_lines[-1][is_bad][:1]]
    if too_wide:
        raise _make_too_wide_error(text, layout, *min(too_wide))
    lines = np.concatenate(row_lines)
    order = lines.argsort(kind="stable")
    table = pa.concat_tables(tables).take(order)
    return _make_cells(table, lines[order], layout, has_apostrophes=b"'" in text)


def _find_filled_rows(columns: Sequence[Any]) -> Flags:
    is_filled = np.zeros(len(columns[0]), bool)
    for column in columns:
        if not is_filled.all():
            is_filled |= np.asarray(pc.invert(pc.utf8_is_space(column)).fill_null(False), bool)
    return is_filled


def _make_too_wide_error(text: bytes, layout: TextLayout, line: int, width: int) -> InputError:
    row = text.splitlines()[line - layout.first_line].decode()
    return BadRow(
        f"{layout.source}, line {line} has {width} cells but the header has "
        f"{len(layout.headings)}: {row[:100]!r}. Give every column a "
        f"heading, and put quotes around any value with {layout.separator!r} in it."
    )


def _make_cells(
    table: Any, lines: range | Indices, layout: TextLayout, *, has_apostrophes: bool
) -> Cells:
    columns = table.combine_chunks().columns  # Every later step pays for each chunk.
    if has_apostrophes:
        columns = [unescape_column(column) for column in columns]
    # The text stays in Arrow's memory: a Python object for each cell would take most of the time.
    arrays = [pd.arrays.ArrowExtensionArray(column) for column in columns]
    frame = pd.DataFrame(dict(enumerate(arrays)), pd.Index(lines))
    headings = [layout.headings[int(name)] for name in table.column_names]
    return Cells(frame.set_axis(headings, axis="columns"), layout.source, "line", layout.separator)
