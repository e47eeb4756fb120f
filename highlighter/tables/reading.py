"""The one reader of tables: delimited text, Excel workbooks and Parquet."""

import gzip
import io
import logging
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from highlighter.errors import InputError, listing
from highlighter.tables.cells import Cells, as_text
from highlighter.tables.checks import checked
from highlighter.tables.delimited import read_delimited
from highlighter.tables.formulas import unescaped
from highlighter.tables.header import MAX_HEADER_ROW, HeaderSearch, Wanted
from highlighter.tables.numbers import numbers_or_text
from highlighter.tables.schema import Schema

log = logging.getLogger(__name__)

MAX_BYTES = 10**9
MAX_PARQUET_ROWS = 20_000_000
ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
BINARY = ZIP, OLD_EXCEL, PARQUET
_GZIP = b"\x1f\x8b"


def read_table(
    path: Path,
    schema: Schema,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Return a file's table, checked and typed as by `conform`.

    `columns` maps our names to the file's. The format is told from the content, because exports
    often carry the wrong extension.
    """
    wanted = Wanted(schema, str(path), columns or {})
    data = contents(Path(path))
    if data.startswith(BINARY):
        cells = _named(read_binary(data, wanted), wanted)
    else:
        cells = _named(read_delimited(data, wanted, encoding), wanted)
        for name in cells.frame.columns.difference(list(schema.kinds)):
            cells.frame[name] = numbers_or_text(cells, name)
    return checked(cells, schema)


def read_binary(data: bytes, search: HeaderSearch) -> Cells:
    if data.startswith(PARQUET):
        return _read_parquet(data, search.source)
    return _read_workbook(data, search)


def _named(cells: Cells, wanted: Wanted) -> Cells:
    """Give the columns our names, leaving out those with neither a heading nor a value."""
    used = {
        index: unescaped(str(heading))
        for index, (heading, column) in enumerate(cells.frame.items())
        if str(heading).strip() or column.notna().any()
    }
    names = wanted.names(list(used.values()))
    return replace(cells, frame=cells.frame.iloc[:, list(used)].set_axis(names, axis="columns"))


def contents(path: Path, first_bytes: int | None = None) -> bytes:
    """Return a whole file, or the start of one of any size."""
    with opened(path) as file:
        if first_bytes or not isinstance(file, gzip.GzipFile):
            _refuse_large(first_bytes or path.stat().st_size, str(path))
            return file.read(first_bytes)
        data = io.BytesIO()
        while data.write(file.read(2**24)):  # Only unpacking it tells its size.
            _refuse_large(data.tell(), f"{path}, even partly unpacked,")
        return data.getvalue()


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """Open a file's bytes, unpacked if they are in gzip."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the table's file.")
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}). Copy it again.") from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be opened ({error.strerror}). "
            "Check the name, and close the file in other programs."
        ) from None


def _refuse_large(size_bytes: int, source: str) -> None:
    if size_bytes > MAX_BYTES:
        raise InputError(
            f"{source} holds {size_bytes / 1e9:.1f} GB, over the limit of {MAX_BYTES / 1e9:g} GB. "
            "Leave out the rows and columns that are not needed."
        )


def _read_parquet(data: bytes, source: str) -> Cells:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        if file.metadata.num_rows > MAX_PARQUET_ROWS:
            raise InputError(
                f"{source} has {file.metadata.num_rows:,} rows, over the limit of "
                f"{MAX_PARQUET_ROWS:,}. Leave out the rows that are not needed."
            )
        # Without pandas' metadata, a column that was saved as the index is a column again.
        table = file.read().replace_schema_metadata()
        table.validate(full=True)
        frame = table.to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{source} is damaged Parquet ({error}). Export it again.") from None
    frame = frame.drop(columns="__index_level_0__", errors="ignore")
    return Cells(frame.set_axis(range(1, len(frame) + 1)), source)


def _read_workbook(data: bytes, wanted: HeaderSearch) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(ZIP):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            _refuse_large(sum(part.file_size for part in parts), wanted.source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile, OSError, NotImplementedError, UnicodeError) as error:
        raise InputError(
            f"{wanted.source} cannot be read as a workbook ({error}). "
            "Save it again as xlsx with no password, or as CSV."
        ) from None
    tops = [
        (sheet, number, [as_text(cell) for cell in row])
        for sheet in sheets
        for number, row in enumerate(sheet.to_python(False, MAX_HEADER_ROW), start=1)
    ]
    sheet, number, headings = tops[wanted.header_row([row for _, _, row in tops])]
    if others := {s.name for s, _, row in tops if s is not sheet and not wanted.missing(row)}:
        log.warning(
            f"Reading only the sheet '{sheet.name}' of {wanted.source}, "
            f"not {listing(sorted(others))}."
        )
    rows = [
        [(unescaped(cell) or None) if isinstance(cell, str) else cell for cell in row]
        for row in sheet.to_python(False)[number:]
    ]
    frame = pd.DataFrame(rows, range(number + 1, number + 1 + len(rows)), headings)
    # Numbers stored as text may come from any locale, like those in a semicolon file.
    return Cells(frame, wanted.source, separator=";")
