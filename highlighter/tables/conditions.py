"""A test of one column's cells, typed as `confidence>=0.6` or `Type=SMP`."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from highlighter.aliases import Flags, Floats
from highlighter.errors import InputError
from highlighter.tables.cells import as_text
from highlighter.tables.header import fold_heading
from highlighter.tables.missing import NO_NUMBER

_ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_TYPED = re.compile(r"([^<>=!]+)(>=|<=|!=|==?|>|<)(?![<>=])(.*)", re.DOTALL)
_SAME = {"true": "1", "false": "0", **dict.fromkeys(NO_NUMBER, "")}


@dataclass(frozen=True)
class Condition:
    """`heading` may also be a column's number. With = and !=, `value` may be several: "0|1"."""

    heading: str
    sign: str
    value: str
    eye: str = ""  # "left" or "right", if it rates only one.

    def __str__(self) -> str:
        return f"{self.heading}{self.sign}{self.value}"

    def find_column(self, headings: Sequence[str]) -> int | None:
        keys = [fold_heading(heading) for heading in headings]
        if (key := fold_heading(self.heading)) in keys:
            return keys.index(key)
        numbers = [str(place + 1) for place in range(len(headings))]
        return numbers.index(key) if key in numbers else None

    def test(self, column: "pd.Series[Any]") -> Flags:
        """Say which cells meet it. Letter case does not matter, and 1,0 is 1.0 is True."""
        codes, distinct = column.factorize()
        # The code of a missing value is -1, which picks the last word.
        words, numbers = _read([*map(as_text, distinct.tolist()), ""])
        wanted_words, wanted_numbers = _read(self.value.split("|"))
        if self.sign in _ORDERS:
            return np.asarray(_ORDERS[self.sign](numbers, wanted_numbers[0])[codes])
        is_equal = words.isin(wanted_words).to_numpy() | np.isin(numbers, wanted_numbers)
        return np.asarray((is_equal == (self.sign == "="))[codes])


def parse_condition(typed: str, option: str, example: str) -> Condition:
    if not (parts := _TYPED.fullmatch(typed.strip())):
        raise InputError(
            f"{option} {typed} is no condition. Write a column, one of = != < <= > >=, and a "
            f'value, all in quotes, as in {option} "{example}".'
        )
    condition = Condition(parts[1].strip(), parts[2].replace("==", "="), parts[3].strip())
    if condition.sign in _ORDERS and np.isnan(_read([condition.value])[1][0]):
        raise InputError(f"{option} {typed} needs a number after {condition.sign}.")
    return condition


def _read(texts: list[str]) -> tuple["pd.Series[str]", Floats]:
    """Return the texts in one spelling, and as numbers with NaN for those that are none."""
    folded = (text.strip().casefold() for text in texts)
    words = [_SAME.get(word, word) for word in folded]
    numbers = pd.to_numeric([word.replace(",", ".") for word in words], errors="coerce")
    return pd.Series(words), np.asarray(numbers, float)
