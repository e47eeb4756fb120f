"""Bytes to text, for every file that a user types or saves."""

from pathlib import Path

from charset_normalizer import from_bytes

from highlighter.errors import InputError


def encoding_of(data: bytes) -> str | None:
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    return None if best is None else best.encoding


def read_text(path: Path) -> str:
    data = path.read_bytes()
    if (encoding := encoding_of(data)) is None:
        raise InputError(f"{path} cannot be read as text. Save it as UTF-8.")
    return data.decode(encoding).removeprefix("\ufeff")
