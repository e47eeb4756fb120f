"""Notes: what a user should know about a result, such as which rows were left out.

A note goes to the result of the public function that is running, and is also logged as a warning.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import ParamSpec, TypeVar


# Without eq=False, results that hold tables would inherit a comparison of their notes alone.
@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """What a public function returns. `notes` lists what it left out, assumed or doubted."""

    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Listeners:
    collections: tuple[tuple[str, list[str]], ...] = ()  # Each with the package that it is for.
    is_logged: bool = True


P = ParamSpec("P")
R = TypeVar("R", bound=Result)

_LOG_ONLY = _Listeners()
_listeners = ContextVar("listeners", default=_LOG_ONLY)


def notes_for(module: str) -> Callable[[str], None]:
    """Return the function by which a module adds a note."""
    logger = logging.getLogger(module)

    def add_note(note: str) -> None:
        listeners = _listeners.get()
        for package, notes in listeners.collections:
            if module.startswith(package) and note not in notes:
                notes.append(note)
        if listeners.is_logged:
            logger.warning(note)

    return add_note


def carries_notes(function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a public function, so that its result has every note that was added while it ran."""

    @wraps(function)
    def run(*arguments: P.args, **keywords: P.kwargs) -> R:
        with collect_notes() as notes:
            result = function(*arguments, **keywords)
        return replace(result, notes=list(dict.fromkeys([*notes, *result.notes])))

    return run


@contextmanager
def collect_notes(package: str = "") -> Iterator[list[str]]:
    """Yield a list that receives each note of this thread once, or only those of `package`."""
    notes: list[str] = []
    outer = _listeners.get()
    with _use_listeners(replace(outer, collections=(*outer.collections, (package, notes)))):
        yield notes


@contextmanager
def mute_notes() -> Iterator[None]:
    """Drop this thread's notes, as for a second scoring that would seem to be about the first."""
    with _use_listeners(_Listeners(is_logged=False)):
        yield


@contextmanager
def _use_listeners(listeners: _Listeners) -> Iterator[None]:
    token = _listeners.set(listeners)
    try:
        yield
    finally:
        _listeners.reset(token)
