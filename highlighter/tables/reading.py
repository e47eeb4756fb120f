"""Reading a whole table from a file, by its schema."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from highlighter.tables.cells import Cells
from highlighter.tables.checks import check_cells
from highlighter.tables.formulas import unescape_formula
from highlighter.tables.header import SchemaSearch
from highlighter.tables.numbers import infer_column_type
from highlighter.tables.schema import CLUSTERS, Schema
from highlighter.tables.sheets import TextSheet, open_sheet
from highlighter.tables.totals import drop_totals


def read_table(
    path: Path,
    schema: Schema,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Return a file's table, checked and typed as by `conform`.

    `columns` maps our names to the file's, and may also name the columns of other tables.
    """
    wanted = SchemaSearch(schema, str(path), columns or {})
    sheet = open_sheet(Path(path), wanted, encoding)
    return read_cells(sheet.read_whole(), wanted, is_text=isinstance(sheet, TextSheet))


def read_cells(cells: Cells, wanted: SchemaSearch, *, is_text: bool) -> pd.DataFrame:
    """Do the work of `read_table` on cells that have the file's own headings."""
    cells, schema = _name_columns(cells, wanted), wanted.schema
    if is_text:
        # One by one, setting the thousands of columns of an embedding would take minutes.
        columns_read = {
            name: column if name in schema.kinds else infer_column_type(column, cells)
            for name, column in cells.frame.items()
        }
        cells = replace(cells, frame=pd.DataFrame(columns_read, copy=False))
    return check_cells(cells, schema)


def read_clusters(
    path: Path, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Return a table that gives each image its cluster."""
    return read_table(path, CLUSTERS, columns=columns, encoding=encoding)


def _name_columns(cells: Cells, wanted: SchemaSearch) -> Cells:
    """Give the columns our names, leaving out those with neither a heading nor a value."""
    used = {
        index: unescape_formula(str(heading))
        for index, (heading, column) in enumerate(cells.frame.items())
        if str(heading).strip() or column.notna().any()
    }
    names = wanted.name_columns(list(used.values()))
    frame = _drop_repeated_headers(cells.frame.iloc[:, list(used)])
    named = replace(cells, frame=frame.set_axis(names, axis="columns"))
    return named if wanted.schema.allows_twins else drop_totals(named)


def _drop_repeated_headers(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the copies of the header that come of joining files, or pasting them together."""
    repeats = np.ones(len(frame), bool)
    for heading, column in frame.items():
        if heading and repeats.any():
            is_text = column.dtype.kind in "OU"
            repeats &= is_text and (column == heading).to_numpy(bool, na_value=False)
    return frame[~repeats] if repeats.any() else frame
