"""A program's file that is more than one table, and how such a file is recognised."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from highlighter.formats.model import RawGaze
from highlighter.formats.options import ImportOptions

START_BYTES = 2**16


@dataclass(frozen=True)
class Container:
    """A program's file that is more than one table, such as HDF5 or a log with messages.

    `signature` is the file's first bytes, or a pattern to search for near the start of its text.
    `read` is given each file that has it, and returns None if the file is another program's.
    `rows.read_frame` turns a table that it has taken out of the file into gaze.
    """

    program: str  # For messages.
    signature: bytes | re.Pattern[str]
    read: Callable[[Path, ImportOptions], RawGaze | None]
    suffixes: tuple[str, ...] = ()  # What a folder is searched for, beyond the usual tables.
    priority: int = 0  # Of those that fit a file, the highest is asked first.
    # Takes all the files found, each with whether the user named it, and returns those to read.
    choose_files: Callable[[dict[Path, bool]], dict[Path, bool]] | None = None

    def fits(self, start: bytes) -> bool:
        """Say whether a file that begins with these bytes has the signature."""
        if isinstance(self.signature, bytes):
            return start.startswith(self.signature)
        # Signatures are in ASCII, which every encoding but UTF-16 spells alike.
        text = start.replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
        return bool(self.signature.search(text))
