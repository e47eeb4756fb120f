"""Sorting the lines of a log into gaze, timed messages and reports, a block at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from highlighter.aliases import Flags
from highlighter.tables.cells import Cells, as_text
from highlighter.tables.numbers import find_decimal_marks, parse_numbers
from highlighter.tables.sheets import LoadedSheet, Sheet

_LEADING_CELLS = 5  # A message or a line of a report is never further to the right.
_NUMBER_START = r"^\s*[-+−]?[.,]?\d"
_RECORDING = "(recording)"


@dataclass(frozen=True)
class Lines:
    """A block of a log. Its cells are found by the role of their column, or by its index."""

    frame: pd.DataFrame  # Its columns are named by their indices.
    places: dict[str, int]

    def get_texts(self, column: str | int) -> Any:
        """Return Arrow text, with null for the empty cells and for a column that is not there."""
        place = self.places.get(column) if isinstance(column, str) else column
        if place is None or place not in self.frame:
            return pa.nulls(len(self.frame), pa.string())
        cells = self.frame[place]
        if cells.dtype == pd.ArrowDtype(pa.string()):
            return pa.array(cells)
        return pa.array([as_text(cell) or None for cell in cells], pa.string())

    def match(self, column: str | int, pattern: str) -> Flags:
        found = pc.match_substring_regex(self.get_texts(column), pattern, ignore_case=True)
        return np.asarray(found.fill_null(False), bool)

    def is_word(self, column: str | int, word: str) -> Flags:
        texts = pc.ascii_lower(pc.ascii_trim_whitespace(self.get_texts(column)))
        return np.asarray(pc.equal(texts, word.lower()).fill_null(False), bool)

    def is_filled(self, column: str | int) -> Flags:
        return np.asarray(pc.invert(pc.utf8_is_space(self.get_texts(column))).fill_null(False))

    def has_number(self, column: str | int) -> Flags:
        return self.match(column, _NUMBER_START)


@dataclass(frozen=True)
class SortedLines:
    """Which lines of a block are what. One line may be both gaze and a message."""

    is_gaze: Flags
    is_message: Flags
    times: Any  # Arrow text for each line: its time and its words, if it is a message.
    texts: Any


SortLines = Callable[[Lines], SortedLines]


@dataclass
class OtherLines:
    """What a log holds besides gaze. Each repeat of the header starts a new recording."""

    reports: list[str]  # The untimed lines above each header, and last those below the last.
    # Each block's messages: `recording`, `ticks`, `text`, and `rows`, the gaze rows above each.
    messages: list[pd.DataFrame] = field(default_factory=list)
    unknown: int = 0  # How many lines have a time, but are neither gaze nor a message.


@dataclass(frozen=True)
class GazeLines(LoadedSheet):
    """A log as a table of its gaze alone, whose last column numbers the recordings from 0.

    Reading it fills `others`.
    """

    log: Sheet = field(kw_only=True)
    places: dict[str, int] = field(kw_only=True)
    time: str = field(kw_only=True)  # The role of the clock's column.
    sort: SortLines = field(kw_only=True)
    others: OtherLines = field(kw_only=True)

    @classmethod
    def take_from(
        cls, log: Sheet, places: dict[str, int], time: str, sort: SortLines
    ) -> "GazeLines":
        header = Cells(pd.DataFrame(columns=[*log.headings, _RECORDING]), log.source)
        others = OtherLines([log.preamble, ""])
        return cls(header, log=log, places=places, time=time, sort=sort, others=others)

    def read_blocks(self, kept: Sequence[int]) -> Iterator[Cells]:
        width, rows_above = len(self.log.headings), 0
        read = sorted({*range(_LEADING_CELLS), *kept, *self.places.values()} & {*range(width)})
        for cells in self.log.read_blocks(read):
            lines = Lines(cells.frame.set_axis(read, axis="columns"), self.places)
            found = self.sort(lines)
            recording = self._keep_reports(lines, ~found.is_gaze & ~found.is_message)
            rows = rows_above + np.cumsum(found.is_gaze) - found.is_gaze
            rows_above += int(found.is_gaze.sum())
            chosen = found.is_message
            messages = _read_messages(cells, found)
            self.others.messages.append(
                messages.assign(recording=recording[chosen], rows=rows[chosen])
            )
            columns = {place: lines.frame[place].array[found.is_gaze] for place in kept[:-1]}
            frame = pd.DataFrame(columns, lines.frame.index[found.is_gaze], copy=False)
            frame[width] = recording[found.is_gaze]
            headings = [self.headings[place] for place in kept]
            yield replace(cells, frame=frame.set_axis(headings, axis="columns"))

    def _keep_reports(self, lines: Lines, is_other: Flags) -> Any:
        """Keep the lines that state something, and return the recording of each line."""
        reports, first = self.others.reports, len(self.others.reports) - 2
        others = Lines(lines.frame[is_other], {})
        is_header = np.zeros(len(is_other), bool)
        is_header[is_other] = np.logical_and.reduce(
            [others.is_word(place, self.headings[place].strip()) for place in self.places.values()]
        )
        self.others.unknown += int(others.has_number(self.places[self.time]).sum())
        is_stated = others.match(0, ":")
        recording = first + np.cumsum(is_header)
        reports += [""] * int(is_header.sum())
        cells = [others.get_texts(place).filter(is_stated) for place in range(3)]
        texts = pc.binary_join_element_wise(*cells, "\t", null_handling="replace").to_pandas()
        for above, stated in texts.groupby(recording[is_other][is_stated] + 1):
            reports[above] += "\n".join(["", *stated])
        return recording


def _read_messages(cells: Cells, found: SortedLines) -> pd.DataFrame:
    chosen = found.is_message
    times = pd.arrays.ArrowExtensionArray(found.times.filter(chosen))
    timed = replace(cells, frame=pd.DataFrame({"time": times}, cells.frame.index[chosen]))
    # A few messages may not show which mark is the decimal one, so the gaze's times are asked too.
    every = pd.DataFrame({"time": pd.arrays.ArrowExtensionArray(found.times)})
    marks = find_decimal_marks(replace(cells, frame=every[found.is_gaze | chosen]), ["time"])
    texts = found.texts.filter(chosen).fill_null("").to_pylist()
    return pd.DataFrame({"ticks": parse_numbers(timed, "time", marks), "text": texts})
