"""The forms that BIDS gives to names, tables and sidecars."""

import hashlib
import io
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from isal import isal_zlib
from numpy.typing import NDArray
from pyarrow import csv

from highlighter.aliases import Floats
from highlighter.tables.formulas import escape_formula

MISSING = "n/a"

JsonObject = dict[str, Any]  # A sidecar, or a part of one, on its way to the file.
Columns = dict[str, NDArray[Any]]  # A table. On short ones, pandas takes ten times as long.

_DECIMALS = 6  # A microsecond, in seconds.
_ROWS_AT_ONCE = 20_000
_GZIP_WBITS = 31  # With a gzip header that has no name or time, of which the validator warns.
_BREAKS = re.compile(r"[\x00-\x1f\x85\u2028\u2029]+")


class LabelMaker:
    """Gives each name a label of ASCII letters and digits that no other has, in any letter case.

    A name that must change gets a mark made from itself, so a later export labels it the same.
    """

    def __init__(self, also_allowed: str = "") -> None:
        self._forbidden = re.compile(f"[^A-Za-z0-9{re.escape(also_allowed)}]")
        self._taken: set[str] = set()

    def make_label(self, name: str) -> str:
        label = self._forbidden.sub("", unicodedata.normalize("NFKD", name))
        mark = "x" + hashlib.sha256(name.encode()).hexdigest()[:4]
        if label != name:
            label = label[:40] + mark
        while label.lower() in self._taken:
            label += mark
        self._taken.add(label.lower())
        return label


def describe_column(
    description: str, units: str = "", levels: Mapping[str, str] | None = None
) -> JsonObject:
    return drop_unknown({"Description": description, "Units": units, "Levels": levels})


def drop_unknown(fields: Mapping[str, Any]) -> JsonObject:
    """Leave out what is not known, as JSON has no NaN and BIDS no empty value."""
    return {
        name: value for name, value in fields.items() if value not in (None, "") and value == value
    }


def write_json(fields: Mapping[str, Any], path: Path) -> None:
    text = json.dumps(drop_unknown(fields), indent=2, ensure_ascii=False, allow_nan=False)
    path.write_bytes(f"{text}\n".encode())


def split_columns(table: pd.DataFrame) -> Columns:
    return {str(name): column.to_numpy() for name, column in table.items()}


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    write_rows(format_rows(split_columns(table), list(table.columns)), list(table.columns), path)


def format_rows(table: Columns, columns: Sequence[str], exact: str = "") -> list[str]:
    """Return a line for each row of a table with text in it. It may lack some of the columns.

    The column `exact` is not rounded, so that it reads as the samples' timestamps do.
    """
    absent = [MISSING] * max(map(len, table.values()))
    cells = [
        _format_cells(table[name], is_exact=name == exact) if name in table else absent
        for name in columns
    ]
    return list(map("\t".join, zip(*cells, strict=True)))


def write_rows(lines: list[str], columns: Sequence[str], path: Path) -> None:
    """Write the lines from `format_rows`. A compressed table has no header row."""
    if path.suffix == ".gz":
        path.write_bytes(isal_zlib.compress("\n".join([*lines, ""]).encode(), 1, _GZIP_WBITS))
    else:
        path.write_bytes("\n".join(["\t".join(columns), *lines, ""]).encode())


def _format_cells(values: NDArray[Any], *, is_exact: bool) -> list[str]:
    """Format each different value once. That is several times as fast as pandas' `to_csv`."""
    places, found = pd.factorize(values)
    if values.dtype.kind == "f":
        texts = format_numbers(found, is_exact=is_exact).to_numpy(zero_copy_only=False).tolist()
    else:
        clean = _clean_cell if values.dtype.kind == "O" else str
        texts = [clean(str(value)) for value in found.tolist()]
    cells: list[str] = np.array([*texts, MISSING], object)[places].tolist()  # A missing one is -1.
    return cells


def format_numbers(values: Floats, *, is_exact: bool = False) -> "pa.Array":
    """Return a column for `write_numbers`. One that several files share is formatted once."""
    values = np.where(np.isfinite(values), values, np.nan)
    if not is_exact:
        # Rounding scales up first, which would spoil a device's clock of 16 digits.
        values = np.where(np.abs(values) < 1e9, values.round(_DECIMALS), values)
    return pa.array(values, from_pandas=True).cast(pa.string()).fill_null(MISSING)


def write_numbers(columns: Mapping[str, "pa.Array"], path: Path) -> None:
    """Write a long table of numbers as a compressed TSV."""
    table = pa.table(columns)
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    packer = isal_zlib.compressobj(1, wbits=_GZIP_WBITS)  # Five times as fast as zlib.
    with path.open("wb") as file:
        for batch in table.to_batches(_ROWS_AT_ONCE):
            text = io.BytesIO()
            csv.write_csv(batch, text, options)
            file.write(packer.compress(text.getbuffer()))
        file.write(packer.flush())


def _clean_cell(text: str) -> str:
    """Replace tabs and line breaks by spaces, since many readers split at them even in quotes."""
    cell = escape_formula(_BREAKS.sub(" ", text).strip()) or MISSING
    return '"{}"'.format(cell.replace('"', '""')) if '"' in cell else cell
