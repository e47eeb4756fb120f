"""Whatever the terminal is told while scoring belongs on the page too."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

_PACKAGES = ("highlighter", "experiments")


class _Keeper(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.notes: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.notes.append(record.getMessage())


@contextmanager
def notes_kept() -> Iterator[list[str]]:
    keeper = _Keeper()
    for name in _PACKAGES:
        logging.getLogger(name).addHandler(keeper)
    try:
        yield keeper.notes
    finally:
        for name in _PACKAGES:
            logging.getLogger(name).removeHandler(keeper)


@contextmanager
def notes_muted() -> Iterator[None]:
    """For a second scoring, whose notes would seem to be about the first."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
