"""The one way from a file to its cells, for delimited text, workbooks and Parquet.

A table is read whole. A tracker's export is read a few columns and a block of rows at a time, so
that its size does not matter.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from highlighter.notes import notes_for
from highlighter.tables.cells import Cells
from highlighter.tables.delimited import count_lines, parse_rows
from highlighter.tables.file_bytes import OLD_EXCEL, PARQUET, ZIP, join_blocks, read_bytes
from highlighter.tables.header import HeaderSearch
from highlighter.tables.layout import TextLayout, find_layout
from highlighter.tables.lines import refuse_short_lines, replace_spaces
from highlighter.tables.quotes import escape_lone_quotes
from highlighter.tables.sizes import require_shape
from highlighter.tables.text_blocks import SAMPLE_BYTES, read_text_blocks, settle_encoding

add_note = notes_for(__name__)

BLOCK_BYTES = 24 * 2**20


@dataclass(frozen=True)
class LoadedSheet:
    """Cells that are all in memory, such as a workbook's."""

    cells: Cells
    preamble: str = ""  # The rows above the header, with tabs between their cells.
    encoding = None

    @property
    def source(self) -> str:
        return self.cells.source

    @property
    def headings(self) -> list[str]:
        return [str(heading) for heading in self.cells.frame.columns]

    def read_whole(self) -> Cells:
        return self.cells

    def read_blocks(self, kept: Sequence[int]) -> Iterator[Cells]:
        """Yield the columns at the indices `kept`, as one block."""
        yield replace(self.cells, frame=self.cells.frame.iloc[:, list(kept)])


@dataclass(frozen=True)
class TextSheet:
    """A text file whose header has been found, and whose rows are yet to be read."""

    path: Path
    encoding: str
    layout: TextLayout
    # Empties the lines that are not wanted. Where spaces part the cells, it is given tabs.
    choose_lines: Callable[[bytes], bytes] | None = None

    @property
    def source(self) -> str:
        return self.layout.source

    @property
    def headings(self) -> list[str]:
        return self.layout.headings

    @property
    def preamble(self) -> str:
        return self.layout.preamble

    def read_whole(self) -> Cells:
        text = join_blocks(map(self._edit_lines, self._read_below_header()), self.path)
        require_shape(count_lines(text), len(self.headings), self.source)
        return self._parse_rows(text, self.layout, range(len(self.headings)))

    def read_blocks(self, kept: Sequence[int]) -> Iterator[Cells]:
        """Yield the columns at the indices `kept`. The next block is parsed in the meantime."""
        blocks = self._parse_blocks(kept)
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(next, blocks, None)
            while (cells := coming.result()) is not None:
                coming = pool.submit(next, blocks, None)
                yield cells

    def _parse_blocks(self, kept: Sequence[int]) -> Iterator[Cells]:
        layout = self.layout
        for text in self._read_below_header():
            text = self._edit_lines(self._drop_broken_line(text))
            if layout.separator == "\t":
                text = escape_lone_quotes(text)
            cells = self._parse_rows(text, layout, kept)
            yield cells
            has_row_per_line = isinstance(cells.frame.index, pd.RangeIndex)
            line_count = len(cells.frame) if has_row_per_line else len(text.splitlines())
            layout = replace(layout, first_line=layout.first_line + line_count)

    def _edit_lines(self, text: bytes) -> bytes:
        text = replace_spaces(text) if self.layout.separator == " " else text
        return self.choose_lines(text) if self.choose_lines else text

    @staticmethod
    def _parse_rows(text: bytes, layout: TextLayout, kept: Sequence[int]) -> Cells:
        if layout.separator == " ":
            refuse_short_lines(text, layout)
            layout = replace(layout, separator="\t")
        return parse_rows(text, layout, kept)

    def _read_below_header(self) -> Iterator[bytes]:
        skipped_bytes = self.layout.header_bytes
        for block in read_text_blocks(self.path, self.encoding, BLOCK_BYTES):
            if text := block[skipped_bytes:]:
                yield text
            skipped_bytes = max(skipped_bytes - len(block), 0)

    def _drop_broken_line(self, text: bytes) -> bytes:
        """Drop a short last line with no line end, which a recording that crashed leaves."""
        if text.endswith((b"\n", b"\r")):
            return text
        separator = self.layout.separator.encode()
        *_, before, last = [b"", *text[-SAMPLE_BYTES:].split(b"\n")]
        if last.count(separator) >= before.count(separator):
            return text
        add_note(f"{self.source}: left out the last line, which breaks off midway.")
        return text[: -len(last)]


Sheet = LoadedSheet | TextSheet


def open_sheet(path: Path, search: HeaderSearch, encoding: str | None = None) -> Sheet:
    """Tell a file's format from its content, and find its header."""
    sample = read_bytes(path, SAMPLE_BYTES)
    if sample.startswith(PARQUET):
        from highlighter.tables.parquet import read_parquet

        return LoadedSheet(read_parquet(read_bytes(path), search.source))
    if sample.startswith((ZIP, OLD_EXCEL)):
        from highlighter.tables.workbooks import read_workbook

        return LoadedSheet(*read_workbook(read_bytes(path), search))
    encoding = settle_encoding(sample, encoding, search.source)
    with closing(read_text_blocks(path, encoding, SAMPLE_BYTES)) as blocks:
        return TextSheet(path, encoding, find_layout(next(blocks, b""), search))
