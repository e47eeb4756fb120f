"""Laying out a table's columns so that none falls off the paper."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import matplotlib
import pandas as pd
from PIL import ImageFont

from analysis.report.blocks import Table
from analysis.report.numbers import format_cell

MOST_ROWS = 400  # On the page. The file has them all.

# These follow the styles for print in page.css, with the widest usual font, DejaVu Sans.
_PAPER_EM = 63.5  # Between the margins of A4, which is narrower than Letter.
_PADDING_EM = 0.8
_PROSE_EM = 11  # The least room for text that wraps.
_LONGEST_NAME_EM = 14  # A longer one wraps.
_ENOUGH_LETTERS = 80  # To be longer than that.
_MOST_KEYS = 4


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    cells: Sequence[str]
    kind: Literal["number", "name", "prose"]  # Only the cells of prose wrap.
    width_em: float  # The least that it can be printed in.


def split_table(table: Table) -> list[list[Column]]:
    """Return its columns in as few parts as fit the paper. Each has those that name the rows."""
    headings = table.headings or {name: name for name in table.frame.columns}
    columns = [_make_column(table.frame[name], name, text) for name, text in headings.items()]
    columns = [each for each in columns if any(each.cells)] or columns  # The file keeps the blank.
    if _add_widths_em(columns) <= _PAPER_EM:
        return [columns]
    keys = _choose_keys(columns)
    rest = [each for each in columns if each not in keys]
    room_em = _PAPER_EM - _add_widths_em(keys)
    parts = _fill_parts(rest, room_em)
    # As evenly as that many parts allow, or the last might hold a single column.
    while room_em > 1 and len(evener := _fill_parts(rest, room_em := room_em - 1)) == len(parts):
        parts = evener
    return [keys + part for part in parts]


def _make_column(values: pd.Series, name: str, heading: str) -> Column:
    cells = [format_cell(value, name) for value in values.head(MOST_ROWS)]
    cells_em = _measure_em((text[:_ENOUGH_LETTERS] for text in cells), "DejaVuSans")
    words_em = _measure_em(re.split(r"\s|(?<=_)", heading), "DejaVuSans-Bold")
    width_em = _PADDING_EM + max(min(cells_em, _PROSE_EM), words_em)
    if words_em > _LONGEST_NAME_EM:
        return Column(heading, cells, "prose", _PADDING_EM + _PROSE_EM)
    if pd.api.types.is_numeric_dtype(values):
        return Column(heading, cells, "number", max(width_em, _PADDING_EM + cells_em))
    if cells_em > _LONGEST_NAME_EM:
        return Column(heading, cells, "prose", width_em)
    return Column(heading, cells, "name", max(width_em, _PADDING_EM + cells_em))


def _choose_keys(columns: list[Column]) -> list[Column]:
    """Return the first few columns, if they tell the rows apart, and else the rows' numbers."""
    rows = len(columns[0].cells)
    for count in range(1, _MOST_KEYS + 1):
        keys = columns[:count]
        if _add_widths_em(keys) > _PAPER_EM / 2:
            break
        if len(set(zip(*(each.cells for each in keys), strict=True))) == rows:
            return keys
        if count < len(columns) and columns[count].kind == "number":
            break  # Measures may differ by chance, and name nothing.
    return [_make_column(pd.Series(range(1, rows + 1)), "row", "Row")]


def _fill_parts(columns: list[Column], room_em: float) -> list[list[Column]]:
    parts: list[list[Column]] = []
    for column in columns:
        if not parts or _add_widths_em([*parts[-1], column]) > room_em:
            parts.append([])
        parts[-1].append(column)
    return parts


def _add_widths_em(columns: list[Column]) -> float:
    return sum(each.width_em for each in columns)


def _measure_em(texts: Iterable[str], font_name: str) -> float:
    """Return the width of the widest. Chinese letters, which the font lacks, are as wide as a W."""
    font = _load_font(font_name)
    widths = (font.getlength(re.sub("[\u2e80-\uffff]", "W", text)) for text in set(texts))
    return max(widths, default=0) / font.size


@cache
def _load_font(name: str) -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")
    return ImageFont.truetype(path, 200, layout_engine=ImageFont.Layout.BASIC)
