"""The exceptions that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user can fix. The message gives the cause and the fix."""


class StoppedError(InputError):
    """The user stopped the work on purpose, so the command does not call it an error."""


def itemise(names: Iterable[object], most: int = 6) -> str:
    """Join names for a message, cutting a long list short."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def suggest(typed: str, allowed: Iterable[str]) -> str:
    """Return a sentence with the likely meaning of a mistyped name, or else the choices."""
    choices = list(allowed)
    close = get_close_matches(typed.casefold(), choices, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {itemise(choices, 20)}."
