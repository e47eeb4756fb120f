"""Writing files safely: whole or not at all, and never into a folder that is in use."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from highlighter.errors import InputError

# Names that Windows keeps for devices, with or without an extension.
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)", re.IGNORECASE)


def require_new_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and nothing is ever overwritten. Choose a new name.")


@contextmanager
def drafted_folder(folder: Path, last: str) -> Iterator[Path]:
    """Yield a draft, which becomes the new `folder` if all goes well. `last` marks it as whole."""
    require_new_folder(folder)
    draft = folder.resolve().parent / f".new-{uuid.uuid4().hex[:8]}"
    try:
        yield draft
        require_new_folder(folder)
        folder.mkdir(exist_ok=True)  # Into it and not over it: the user may be standing in it.
        for path in sorted(draft.iterdir(), key=lambda path: path.name == last):
            shutil.move(path, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def written_whole(path: Path, is_sole_writer: bool = False) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` once it is safely on disk.

    A sole writer always gets the same one, and so writes over what a killed one left.
    """
    temporary = path.with_name(f".{path.name if is_sole_writer else uuid.uuid4().hex[:8]}.tmp")
    try:
        yield temporary
        with temporary.open("rb+") as file:  # Windows syncs only what is open for writing.
            os.fsync(file.fileno())
        temporary.replace(path)
        sync_folder(path.parent)
    finally:
        temporary.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Make a new name in `folder` survive a power cut. Windows cannot open a folder to do so."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
