"""A table whose columns are named in its sidecar."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from highlighter.bids.files import MISSING, JsonObject
from highlighter.bids.terms import X
from highlighter.errors import InputError, itemise
from highlighter.formats import clocks
from highlighter.formats.model import NothingToImport
from highlighter.formats.values import CellBlock
from highlighter.tables.cells import Cells
from highlighter.tables.layout import TextLayout
from highlighter.tables.sheets import TextSheet
from highlighter.tables.text_blocks import read_text_blocks


def open_columns(path: Path, sidecar: JsonObject, encoding: str | None) -> TextSheet:
    """Open a table whose sidecar names its columns. The drafts had a header row instead."""
    encoding = encoding or "utf-8"
    with closing(read_text_blocks(path, encoding, 2**16)) as blocks:
        lines = next(blocks, b"").splitlines(keepends=True)
    if not any(line.strip() for line in lines):
        raise NothingToImport(f"{path} is empty. Download or copy it again.")
    top = next(index for index, line in enumerate(lines) if line.strip())
    cells, columns = lines[top].decode().rstrip("\r\n").split("\t"), sidecar.get("Columns")
    if cells == columns or {*cells} & {"onset", X, f"eye1_{X}"}:
        size = len(b"".join(lines[: top + 1]))
        return TextSheet(path, encoding, TextLayout(str(path), "", cells, "\t", size, top + 2))
    if not isinstance(columns, list):
        raise InputError(
            f"The JSON sidecar of {path} is missing, or has no list of Columns. Copy it from the "
            "dataset again, with the JSON files in the folders above it."
        )
    if len(cells) < len(columns) or any(cell.strip() for cell in cells[len(columns) :]):
        raise InputError(
            f"The first row of {path} has {len(cells)} cells between tabs, but its sidecar lists "
            f"{len(columns)} Columns. Correct the sidecar, or copy both files again."
        )
    return TextSheet(path, encoding, TextLayout(str(path), "", [*map(str, columns)], "\t", 0, 1))


def read_blocks(sheet: TextSheet, headings: dict[str, str]) -> Iterator[CellBlock]:
    """Yield the columns that `headings` names for each role."""
    if missing := [name for name in headings.values() if sheet.headings.count(name) != 1]:
        raise InputError(
            f"{sheet.source} needs one column called {missing[0]}, and its columns are "
            f"{itemise(sheet.headings, 20)}. Correct that name."
        )
    for cells in sheet.read_blocks(sorted({*map(sheet.headings.index, headings.values())})):
        yield CellBlock(blank_missing(cells), headings, {"."})


def blank_missing(cells: Cells) -> Cells:
    """Empty the cells that say n/a. Numbers without them are read many times faster."""
    columns = {}
    for name, column in cells.frame.items():
        text = pa.array(column)
        columns[name] = pd.arrays.ArrowExtensionArray(
            pc.if_else(pc.equal(text, MISSING), None, text)
        )
    return replace(cells, frame=pd.DataFrame(columns, cells.frame.index))


def read_number(sidecar: JsonObject, field: str, path: Path) -> float:
    value = sidecar.get(field)
    if not isinstance(value, int | float) or not abs(value) < clocks.MAX_TICKS:
        raise InputError(f"The sidecar of {path} gives no number for {field}. Add it there.")
    return float(value)
