"""A block of cells, read by the roles of its columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from highlighter.formats.model import EYES, RUN_TEXTS
from highlighter.tables.cells import Cells, as_text, tidy_name
from highlighter.tables.missing import NO_NUMBER
from highlighter.tables.numbers import find_decimal_marks, parse_numbers

_ARROW_TEXT = pd.ArrowDtype(pa.string())
# In every letter case, since folding each of a million cells would take longer than reading it.
_BLANKS = {
    "".join(letters)
    for word in (*NO_NUMBER, " ")
    for letters in product(*({letter, letter.upper()} for letter in word))
}
_NO_NUMBERS = {*RUN_TEXTS, *EYES, "row_type", "event", "mouse"}


class CellBlock:
    """Some rows of a file. `headings` gives the column of each role."""

    def __init__(
        self,
        cells: Cells,
        headings: Mapping[str, str],
        marks: set[str] | None,
        texts: Iterable[str] = (),
    ) -> None:
        """`marks` are an earlier block's decimal marks. `texts` are further roles of no number."""
        self.cells, self.headings = cells, headings
        if marks is None:
            marks = find_decimal_marks(
                cells, {headings[role] for role in headings.keys() - {*_NO_NUMBERS, *texts}}
            )
        self.marks = marks

    def __len__(self) -> int:
        return len(self.cells.frame)

    def __contains__(self, role: str) -> bool:
        return role in self.headings

    def select(self, wanted: NDArray[np.bool_]) -> CellBlock:
        frame = self.cells.frame
        if not wanted.all():  # Arrow filters by a mask several times faster than a frame does.
            arrays = {name: column.array[wanted] for name, column in frame.items()}
            frame = pd.DataFrame(arrays, frame.index[wanted], copy=False)
        return CellBlock(replace(self.cells, frame=frame), self.headings, self.marks)

    def take_run_starts(self, starts: NDArray[np.bool_]) -> pd.DataFrame:
        """Return the cells of the few rows that start a run."""
        return self.cells.frame.take(np.flatnonzero(starts))

    def get_column(self, role: str) -> pd.Series[Any]:
        return self.cells.frame[self.headings[role]]

    def refuse(self, role: str, bad: ArrayLike, problem: str) -> None:
        self.cells.refuse(self.headings[role], bad, problem)

    def read_numbers(self, role: str) -> NDArray[np.float64]:
        return parse_numbers(self.cells, self.headings[role], self.marks)

    def parse_parts(self, role: str, texts: Any) -> NDArray[np.float64]:
        """Read Arrow text, taken from a column's cells, as numbers with decimal points."""
        heading = self.headings[role]
        frame = pd.DataFrame(
            {heading: pd.arrays.ArrowExtensionArray(texts)}, self.cells.frame.index
        )
        return parse_numbers(replace(self.cells, frame=frame), heading, {"."})

    def read_texts(self, role: str) -> NDArray[Any]:
        codes, words = self._factorize(role)
        return np.asarray(np.array(words, object)[codes])

    def look_up(self, role: str, meanings: Mapping[str, int], otherwise: int) -> NDArray[np.int8]:
        """Look each cell up in lower case, and a number such as 1.00 as 1."""
        codes, words = self._factorize(role)
        return np.array([meanings.get(_fold(word), otherwise) for word in words], np.int8)[codes]

    def has_word(self, role: str, wanted: str) -> NDArray[np.bool_]:
        """Say which cells are this word in lower case, or have it in a list such as ET|EEG."""
        codes, words = self._factorize(role)
        return np.array([wanted in _fold(word).split("|") for word in words])[codes]

    def is_filled(self, *roles: str) -> NDArray[np.bool_]:
        filled = np.zeros(len(self), bool)
        for role in self.headings.keys() & roles:
            filled |= self.has_number(role)
        return filled

    def has_number(self, role: str) -> NDArray[np.bool_]:
        """Say which cells are neither empty nor, as in files joined end to end, the heading."""
        column = self.get_column(role)
        filled: NDArray[np.bool_] = column.notna().to_numpy(copy=True)
        if column.dtype.kind in "fiu":
            return filled
        return filled & ~column.isin({*_BLANKS, self.headings[role]}).to_numpy(bool)

    def count_filled_rows(self) -> int:
        filled = np.zeros(len(self), bool)
        for _, column in self.cells.frame.items():
            if not filled.all():
                filled |= column.notna().to_numpy()
        return int(filled.sum())

    def find_changes(self, roles: Iterable[str]) -> NDArray[np.bool_]:
        return find_changes(self.cells.frame[list({self.headings[r] for r in roles if r in self})])

    def read_arrow_text(self, role: str) -> Any:
        column = self.get_column(role)
        is_arrow = column.dtype == _ARROW_TEXT
        return pa.array(
            column if is_arrow else [as_text(cell) or None for cell in column], "string"
        )

    def _factorize(self, role: str) -> tuple[NDArray[np.intp], list[str]]:
        codes, distinct = self.get_column(role).factorize()
        # The code of a missing value is -1, which picks the last word.
        return codes, [*(tidy_name(as_text(value)) for value in distinct.tolist()), ""]


def _fold(word: str) -> str:
    return re.sub(r"[.,]0*$", "", normalize("NFKC", word).lower())


def find_changes(frame: pd.DataFrame) -> NDArray[np.bool_]:
    """Say which rows differ from the one before. The first does."""
    differs = np.zeros(len(frame), bool)
    differs[:1] = True
    for _, column in frame.items():
        if column.dtype == _ARROW_TEXT and isinstance(text := pa.array(column), pa.Array):
            differs[np.asarray(pc.run_end_encode(text).run_ends)[:-1]] = True
        else:
            codes = column.factorize()[0]
            differs[1:] |= codes[1:] != codes[:-1]
    return differs
