"""A table whose columns are given by their numbers, as it may have no header."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for
from highlighter.tables.missing import NO_NUMBER
from highlighter.tables.sheets import LoadedSheet, Sheet, TextSheet, open_sheet

add_note = notes_for(__name__)

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def is_column_number(name: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,4}", name))


@dataclass(frozen=True)
class _NumberedSearch:
    """Finds the first row with numbers in these columns, or the header just above it."""

    source: str
    numbers: Collection[int]

    def holds_data(self, row: Sequence[str]) -> bool:
        cells = [row[number - 1] for number in self.numbers if 0 < number <= len(row)]
        filled = [cell for cell in cells if cell.strip().lower() not in NO_NUMBER]
        # A first row with one damaged cell is still a row, and will be refused by its line.
        return len(cells) == len(self.numbers) and 2 * sum(map(is_number, filled)) > len(filled)

    def find_missing(self, headings: Sequence[str]) -> list[str]:
        return [] if self.holds_data(headings) else ["numbers"]

    def find_header_row(self, rows: Iterable[Sequence[str]]) -> int:
        above: list[Sequence[str]] = []
        for index, row in enumerate(rows):
            if self.holds_data(row) or _counts_columns(row):
                headers = [n for n, each in enumerate(above) if _may_head(each, row)]
                return max(headers, default=index)
            above.append(row)
        raise InputError(
            f"No row at the top of {self.source} has numbers in the columns "
            f"{itemise(sorted(self.numbers))}. Check --column: the first column is 1."
        )


def open_numbered_sheet(path: Path, numbers: Collection[int], encoding: str | None) -> Sheet:
    """Open a table that has numbers in these columns. If it has no header, one is made up."""
    search = _NumberedSearch(str(path), numbers)
    sheet = open_sheet(path, search, encoding)
    if _counts_columns(sheet.headings):
        add_note(f"{path}: the row {itemise(sheet.headings)} is taken as the header.")
        return sheet
    if not search.holds_data(sheet.headings):
        return sheet
    if lines := [line for line in sheet.preamble.splitlines() if line.strip()]:
        add_note(f"{path}: left out the lines above the first row of numbers ({len(lines)}).")
    names = [f"column {place + 1}" for place in range(len(sheet.headings))]
    if isinstance(sheet, TextSheet):
        top_bytes, top_lines = (
            len(sheet.preamble.encode()),
            len(sheet.preamble.encode().splitlines()),
        )
        layout = replace(
            sheet.layout, headings=names, header_bytes=top_bytes, first_line=top_lines + 1
        )
        return replace(sheet, layout=layout)
    below = sheet.cells.frame.set_axis(names, axis="columns").astype(object)
    first = [
        float(cell) if is_number(cell) and "," not in cell else cell for cell in sheet.headings
    ]
    top = pd.DataFrame([first], [min(below.index, default=2) - 1], names, object)
    return LoadedSheet(replace(sheet.cells, frame=pd.concat([top, below])))


def _counts_columns(row: Sequence[str]) -> bool:
    """Say whether a row reads 0, 1, 2 and so on, which pandas writes over unnamed columns."""
    cells = [cell for cell in row if cell]
    return len(cells) > 2 and cells == [str(number) for number in range(len(cells))]


def _may_head(row: Sequence[str], first: Sequence[str]) -> bool:
    names = [cell for cell in row if cell.strip().lower() not in NO_NUMBER]
    is_full = len(row) >= len(first) and 2 * len(names) > sum(map(bool, first))
    return is_full and len(set(names)) == len(names) and not any(map(is_number, names))
