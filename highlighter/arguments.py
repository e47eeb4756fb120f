"""Checks of the arguments of public functions, which a user's own script may get wrong."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path

from highlighter.errors import InputError

MAX_SEED = 2**63 - 1
_SHORTEST_CM, _LONGEST_CM = 10, 250  # Beyond these, it was typed in metres or millimetres.


def make_argument_error(name: str, value: object, fix: str) -> InputError:
    is_short = value is None or isinstance(value, str | Real | os.PathLike)
    shown = repr(value) if is_short else f"a {type(value).__name__}"
    return InputError(f"`{name}` is {shown}. {fix}")


def require_tables(**tables: object) -> None:
    import pandas as pd

    for name, table in tables.items():
        if not isinstance(table, pd.DataFrame):
            raise make_argument_error(
                name, table, "Give a pandas DataFrame, such as pandas.read_csv returns."
            )


def require_texts(**texts: object) -> None:
    for name, text in texts.items():
        if not isinstance(text, str):
            raise make_argument_error(name, text, "Give text, in quotes.")


def require_optional_texts(**texts: object) -> None:
    require_texts(**{name: text for name, text in texts.items() if text is not None})


def as_words(name: str, value: object) -> tuple[str, ...]:
    words = [value] if isinstance(value, str) else value
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise make_argument_error(name, value, "Give a word in quotes, or a list of words.")
    return tuple(words)


def require_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise make_argument_error("seed", seed, "Give a whole number from 0 up.")


def as_seed(seed: int) -> int:
    """Return a seed that every file can store. NumPy's integers become Python's."""
    require_whole_number("seed", seed, 0, MAX_SEED)
    return int(seed)


def as_positive_number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise make_argument_error(name, value, "Give a number above 0.")
    return float(value)


def as_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise make_argument_error(name, value, "Give a path, as text or a pathlib.Path.")
    return Path(value)


def as_optional_path(name: str, value: object) -> Path | None:
    return None if value is None else as_path(name, value)


def as_column_names(column: object) -> dict[str, str]:
    """Return a dictionary from our names to the user's, given one or texts such as "x=GazeX"."""
    if column is None or isinstance(column, str | list | tuple):
        typed = [column] if isinstance(column, str) else column or ()
        column = dict(_split_column_option(str(text)) for text in typed)
    if not isinstance(column, Mapping) or not all(
        isinstance(name, str) for pair in column.items() for name in pair
    ):
        fix = 'Give a dictionary from our names to yours, such as {"x": "GazeX"}.'
        raise make_argument_error("column", column, fix)
    return {ours.lower(): theirs for ours, theirs in column.items()}


def _split_column_option(text: str) -> tuple[str, str]:
    ours, _, theirs = (part.strip() for part in text.partition("="))
    if not theirs:
        raise InputError(
            f"--column {text} lacks a name. Give highlighter's name and then yours, as in "
            "--column x=GazeX."
        )
    return ours, theirs


def require_flags(**flags: object) -> None:
    for name, flag in flags.items():
        if flag not in (True, False):  # A dialog's "no" would count as true.
            raise make_argument_error(name, flag, "Give True or False.")


def require_whole_number(name: str, value: object, least: int, most: int) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise make_argument_error(name, value, f"Give a whole number from {least} to {most}.")


def parse_screen_size(screen: str | Sequence[int]) -> tuple[int, int]:
    """Return the width and height of a screen given as "1920x1080" or as (1920, 1080)."""
    typed = "x".join(map(str, screen)) if isinstance(screen, tuple | list) else str(screen)
    if not (found := re.fullmatch(r"\s*(\d{1,6})\s*[xX×*]\s*(\d{1,6})\s*", typed)):
        raise InputError(
            f"--screen {typed} is not a size in pixels. Write it as --screen 1920x1080."
        )
    return int(found[1]), int(found[2])


def parse_length_cm(typed: str) -> float:
    """Return a screen's width or distance, given as "52.7" or "52,7 cm"."""
    found = re.fullmatch(r"(\d+(?:[.,]\d+)?)\s*(cm)?", typed, re.IGNORECASE)
    if found and _SHORTEST_CM <= (length_cm := float(found[1].replace(",", "."))) <= _LONGEST_CM:
        return length_cm
    raise InputError(
        f"'{typed}' is not a length from {_SHORTEST_CM} to {_LONGEST_CM} cm. Type a number such "
        "as 52.7."
    )
