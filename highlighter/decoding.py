"""Bytes to text, for every file that a user types or saves."""

from pathlib import Path

from charset_normalizer import from_bytes

from highlighter.errors import InputError


def encoding_of(data: bytes) -> str | None:
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"])
    # Other text is next to never valid UTF-8, yet in a short file the library can rank it lower.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    return None if best is None else best.encoding


def read_text(path: Path) -> str:
    data = path.read_bytes()
    if (encoding := encoding_of(data)) is None:
        raise InputError(f"{path} cannot be read as text. Save it as UTF-8.")
    return data.decode(encoding).removeprefix("\ufeff")
