"""The cells of a spreadsheet's workbook."""

import io
import re
import sys
import zipfile
import zlib
from typing import IO, Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for
from highlighter.tables.cells import Cells, as_text
from highlighter.tables.formulas import unescape_formula
from highlighter.tables.header import MAX_HEADER_ROW, HeaderSearch
from highlighter.tables.sizes import require_bytes, require_workbook_cells

add_note = notes_for(__name__)

# A cell that is only formatted has a tag that closes itself.
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d{1,12})"[^>]*>(?<!/>)')
_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError


def read_workbook(data: bytes, wanted: HeaderSearch) -> tuple[Cells, str]:
    """Return the cells below the first header that any sheet has, and the text above it."""
    try:
        sheets = _load_sheets(data, wanted.source)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{wanted.source} cannot be read as a workbook ({error}). "
            "Save it again as xlsx with no password, or as CSV."
        ) from None
    tops = [
        (sheet, number, [as_text(cell) for cell in row])
        for sheet in sheets
        for number, row in enumerate(sheet.to_python(False, MAX_HEADER_ROW), start=1)
    ]
    sheet, number, headings = tops[wanted.find_header_row([row for _, _, row in tops])]
    if others := {s.name for s, _, row in tops if s is not sheet and not wanted.find_missing(row)}:
        add_note(
            f"Reading only the sheet '{sheet.name}' of {wanted.source}, "
            f"not {itemise(sorted(others))}."
        )
    rows = [
        [(unescape_formula(cell) or None) if isinstance(cell, str) else cell for cell in row]
        for row in sheet.to_python(False)[number:]
    ]
    # A cell that is merged downwards shows its value in all of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top >= number and left < len(headings):
            for row in rows[top - number : bottom - number + 1]:
                row[left] = rows[top - number][left]
    frame = pd.DataFrame(rows, range(number + 1, number + 1 + len(rows)), headings)
    above = ("\t".join(row) + "\n" for each, at, row in tops if each is sheet and at < number)
    # Numbers stored as text may come from any locale, like those in a semicolon file.
    return Cells(frame, wanted.source, separator=";"), "".join(above)


def _load_sheets(data: bytes, source: str) -> list[Any]:
    """Return the sheets in their order, but the hidden ones last."""
    if data.startswith(b"PK"):
        packed = zipfile.ZipFile(io.BytesIO(data))
        require_bytes(sum(part.file_size for part in packed.infolist()), f"{source}, unpacked,")
        names = (name for name in packed.namelist() if name.startswith("xl/worksheets/"))
        require_workbook_cells(
            sum(_count_spanned_cells(packed.open(name)) for name in names), source
        )
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    # The releases for Python 3.10 always load them. OpenDocument's cannot be loaded.
    merged = {"load_merged_cells": b"opendocument" not in data[:100]}
    options: dict[str, Any] = merged if sys.version_info >= (3, 11) else {}
    listed = sorted(book.sheets_metadata, key=lambda s: s.visible != SheetVisibleEnum.Visible)
    return [book.get_sheet_by_name(sheet.name, **options) for sheet in listed]


def _count_spanned_cells(xml: IO[bytes]) -> int:
    """Count the cells from A1 to the furthest filled one: the library makes room for them all."""
    height, width, tail = 0, 0, b""
    with xml:
        while block := xml.read(2**22):
            if found := _FILLED_CELL.findall(tail + block):
                height = max(height, *map(int, {row for _, row in found}))
                width = max(width, *map(_parse_column_letters, {column for column, _ in found}))
            tail = block[-200:]
    return height * width


def _parse_column_letters(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[:-9:-1]))
