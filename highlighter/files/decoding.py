"""The encoding of every text file that a user types or saves: UTF-8, UTF-16 or Windows-1252."""

import io
import re
from pathlib import Path

from highlighter.errors import InputError
from highlighter.limits import require_at_most
from highlighter.notes import notes_for

add_note = notes_for(__name__)

MAX_TEXT_BYTES = 200_000
UTF_8, WINDOWS_1252 = "utf-8", "cp1252"
_ANY_BYTES = "latin-1"  # It never fails, so the library goes no further and does not guess.
_OTHER_ALPHABET = re.compile("[À-ÿ]{4}")  # How Cyrillic or Greek looks in Windows-1252.


def choose_encoding(data: bytes) -> str | None:
    """Return the encoding that a byte-order mark names, or else the first that fits, or None."""
    if data.isascii():  # As most files are, and the library takes long to load.
        return UTF_8
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=[UTF_8, WINDOWS_1252, _ANY_BYTES])
    encoding = found.detector.sniffed_encoding or found.original_encoding or UTF_8
    is_garbled = encoding == WINDOWS_1252 and _OTHER_ALPHABET.search(found.unicode_markup or "")
    return None if is_garbled or encoding == _ANY_BYTES else encoding


def describe_encoding(data: bytes, encoding: str, source: object) -> str:
    """Say how a file is read. For Windows-1252, quote a word that shows whether that is right."""
    if encoding != WINDOWS_1252 or not (accent := re.search(rb"[\x80-\xff]", data)):
        return f"Reading {source} as {encoding}."
    nearby = data[max(accent.start() - 20, 0) : accent.end() + 20].decode(encoding)
    word = next(word for word in re.split(r'[ ,;"\t\r\n]', nearby) if not word.isascii())
    return f"Reading {source} as {encoding}, which gives {word!r}."


def read_text(path: Path) -> str:
    """Return a small file, such as one of settings, with every line ending in a newline alone."""
    fix = "Check that it is the right file."
    require_at_most(MAX_TEXT_BYTES, path.stat().st_size, "bytes", path, fix)
    data = path.read_bytes()
    encoding = choose_encoding(data) or UTF_8  # If none fits, decoding fails below.
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError:
        raise InputError(
            f"{path} cannot be read as text. Save it as plain text in UTF-8."
        ) from None
    if encoding == WINDOWS_1252:
        add_note(f"{describe_encoding(data, encoding, path)} If that is wrong, save it as UTF-8.")
    return text.removeprefix("\ufeff")
