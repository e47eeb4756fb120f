"""What commands print. Results go to standard output; notes, progress and errors do not."""

import json
import logging
import math
import sys
from collections.abc import Iterator, Mapping, Sized
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

from highlighter.progress import announce

if TYPE_CHECKING:
    import pandas as pd


MOST_ROWS = 40  # Of a table that may be long.


class _NoteHandler(logging.Handler):
    """Prints each step that is announced, and each note once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            say(record.getMessage())
        elif (note := record.getMessage()) not in self._said:
            self._said.add(note)
            say(f"Note: {note}")


@contextmanager
def print_notes() -> Iterator[None]:
    """Print notes as they arise, so that those before an error are seen too."""
    handler = _NoteHandler()
    loggers = list(map(logging.getLogger, ("highlighter", "experiments", "stimuli", "analysis")))
    logging.getLogger(announce.__module__).setLevel(logging.INFO)
    for logger in loggers:
        logger.addHandler(handler)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)


def format_count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def format_groups(observers: Mapping[str, int]) -> str:
    """Return words such as "3 experts and 1 novice"."""
    return " and ".join(format_count(count, group) for group, count in observers.items())


def describe_removal(files: Sized) -> str:
    count = format_count(len(files), "outdated file")
    return f"Removed {count} of results. To make new ones, run `score` or `report` again."


def say(text: str) -> None:
    print(text, file=sys.stderr)


def fail(message: str) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(1)


def select_fields(result: object, *names: str) -> dict[str, object]:
    """Return these attributes of a result, for --json."""
    return {name: getattr(result, name) for name in names}


def print_result(as_json: bool, result: Mapping[str, object], text: str) -> None:
    print(json.dumps(result, default=str, allow_nan=False) if as_json else text)


def list_rows(table: "pd.DataFrame") -> list[dict[Any, Any]]:
    """Return rows for JSON, which has no NaN."""
    return table.replace({math.nan: None}).to_dict("records")


def format_table(table: "pd.DataFrame", most_rows: int | None = None) -> str:
    shown = table.head(most_rows or len(table))
    text = shown.to_string(index=False, na_rep="", float_format="{:.2f}".format)
    return f"{text}\n... and {len(table) - len(shown)} more" if len(shown) < len(table) else text
