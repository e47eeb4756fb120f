"""A table's cells as they were found, and where they were found."""

from __future__ import annotations

import datetime
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from highlighter.errors import InputError

# What comes along, unseen, with text copied from a web page or a Windows dialog.
_UNSEEN = str.maketrans("\u00a0", " ", "\ufeff\u200b\u200e\u200f\u202a\u202c")


class BadRow(InputError):
    """A row that does not fit its table."""


@dataclass(frozen=True)
class Cells:
    """A table that is not yet checked. The frame's index is each row's number in the source."""

    frame: pd.DataFrame
    source: str
    row_word: str = "row"
    separator: str = ","  # Where it is not a comma, 1.234 may be a thousand and more.

    def refuse(self, column: str, bad: ArrayLike, problem: str) -> None:
        """Raise for the first bad cell of the column, if there is one."""
        rows = np.flatnonzero(bad)
        if rows.size:
            value = as_text(self.frame[column].iloc[rows[0]]).strip()
            shown = repr(value[:60]) if value else "empty"
            others = f" ({rows.size} such cells in this column)" if rows.size > 1 else ""
            raise BadRow(
                f"{self.source}, {self.row_word} {self.frame.index[int(rows[0])]}: "
                f"{column} is {shown}{others}. {problem}"
            )


def as_text(value: Any) -> str:
    """Return a value as a spreadsheet shows it: the number 7.0 as '7'."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).removesuffix(".0")


def tidy_name(text: str) -> str:
    """Trim a name, and spell alike what looks alike: macOS writes é as two characters."""
    return unicodedata.normalize("NFC", text.translate(_UNSEEN).strip())
