"""Changes to a text table's lines before they are split into cells. Each line keeps its number."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from highlighter.tables.cells import BadRow
from highlighter.tables.conditions import Condition
from highlighter.tables.layout import SPACED_CELL, TextLayout


def replace_spaces(text: bytes) -> bytes:
    """Put one tab between the cells of a table that is parted by spaces."""
    return b"".join(b"\t".join(_split_at_spaces(line)) + b"\n" for line in text.splitlines())


def _split_at_spaces(line: bytes) -> list[bytes]:
    return re.findall(SPACED_CELL.encode(), line) if b'"' in line else line.split()


def refuse_short_lines(text: bytes, layout: TextLayout) -> None:
    """Between spaces an empty cell leaves no trace, so the later cells would change columns."""
    for number, line in enumerate(text.splitlines(), start=layout.first_line):
        if line and (width := line.count(b"\t") + 1) < len(layout.headings):
            raise BadRow(
                f"{layout.source}, line {number} has {width} of {len(layout.headings)} cells, "
                "and spaces do not show which is missing. Write NaN for a missing value."
            )


def blank_other_lines(
    text: bytes, separator: str, conditions: list[tuple[int, Condition]]
) -> tuple[bytes, int]:
    """Empty the lines that fail a column's condition, whatever their shape, and count them."""
    lines = pa.array(text.splitlines(), pa.binary()).cast(pa.string())
    cell = rf' *"(?:[^"]|"")*"|[^{separator}]*'
    is_kept = np.ones(len(lines), bool)
    for place, condition in conditions:
        pattern = rf"^{f'(?:{cell}){separator}' * place}(?P<cell>{cell})"
        cells: Any = pc.utf8_trim(pc.struct_field(pc.extract_regex(lines, pattern), 0), ' "')
        is_kept &= condition.test(pd.Series(pd.arrays.ArrowExtensionArray(cells)))
    is_filled = np.asarray(pc.match_substring_regex(lines, rf"[^\s{separator}]"))
    kept = pc.if_else(is_kept, lines, "").cast(pa.binary()).to_pylist()
    return b"\n".join([*kept, b""]), int((is_filled & ~is_kept).sum())
