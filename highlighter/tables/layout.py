"""Finding the header and the separator of a CSV, TSV or TXT file."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from highlighter.errors import InputError
from highlighter.tables.header import MAX_HEADER_ROW, HeaderSearch

SPACED_CELL = r'"[^"]*"|[^ \t\r\n]+'
_FIGURES = re.compile(r"[-+]?[.,]?\d[-+\d.,eE]*")
_SEPARATORS = "\t;,"
_MAX_HEADER_LINES = 20  # A quoted heading may have line breaks.


@dataclass(frozen=True)
class TextLayout:
    """How a file's text is laid out, and where its rows start."""

    source: str
    preamble: str  # The lines above the header.
    headings: list[str]
    separator: str
    header_bytes: int  # The length in UTF-8 of the preamble and the header.
    first_line: int


class _Header(NamedTuple):
    headings: list[str]
    separator: str
    line_count: int


def find_layout(text: bytes, search: HeaderSearch) -> TextLayout:
    """Return the layout of a file that starts with `text`, in UTF-8."""
    lines = [line.decode() for line in text.splitlines(keepends=True)[:MAX_HEADER_ROW]]
    failures = {}
    # The later ones only find a header that has spaces, or more commas than separators.
    for given in (None, *(each for each in "\t; " if each.encode() in text)):
        rows = (_split_header(lines[top:], given).headings for top in range(len(lines)))
        try:
            start = search.find_header_row(rows)
        except InputError as error:
            failures[given] = error
            continue
        headings, separator, line_count = _split_header(lines[start:], given)
        end = start + line_count
        header_bytes = len("".join(lines[:end]).encode())
        preamble = "".join(lines[:start])
        return TextLayout(search.source, preamble, headings, separator, header_bytes, end + 1)
    has_separators = any(each in line for line in lines[-5:] for each in _SEPARATORS)
    raise failures[" " if " " in failures and not has_separators else None]


def _split_header(lines: Sequence[str], separator: str | None) -> _Header:
    """Split the row that starts `lines`, by default at the separator that it has most often.

    Only its first line counts, since a title above it or decimal commas below it would mislead.
    """
    if separator == " ":
        return _Header(_split_spaced_header(lines), separator, 1)
    if separator is None:
        separator = max(_SEPARATORS, key=lines[0].count)
        separator = separator if separator in lines[0] else ","
    reader = csv.reader(lines[:_MAX_HEADER_LINES], delimiter=separator, skipinitialspace=True)
    try:
        return _Header(next(reader), separator, reader.line_num)
    except csv.Error:
        return _Header([], separator, 1)


def _split_spaced_header(lines: Sequence[str]) -> list[str]:
    """Return its words, if a line below has as many and a number. Else it is only a sentence."""
    cells = re.findall(SPACED_CELL, lines[0].lstrip("#% "))  # numpy and MATLAB mark a header so.
    below = (re.findall(SPACED_CELL, line) for line in lines[1:_MAX_HEADER_LINES])
    has_row = any(len(row) == len(cells) and any(map(_FIGURES.fullmatch, row)) for row in below)
    return [cell.strip('"') for cell in cells] if has_row else []
