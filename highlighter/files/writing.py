"""Writing files safely: whole or not at all, and never into a folder that is in use."""

import errno
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from highlighter.errors import InputError

IS_WINDOWS = os.name == "nt"

# Names that Windows keeps for devices, with or without an extension.
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)", re.IGNORECASE)
_WINDOWS_FORBIDS = re.compile(r'[<>:"|?*\x00-\x1f]|[ .]$')
_LONG_PATH = 248  # Unless long paths are enabled, a folder's ends here, and a file's at 260.
_WAITS_S = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)


def require_possible_name(path: Path) -> None:
    """Refuse a name that Windows forbids.

    Windows would not refuse them all: it drops a last dot, and hides data behind a colon.
    """
    if not IS_WINDOWS:
        return
    for name in (part for part in path.parts if part not in (path.anchor, "..")):
        if WINDOWS_DEVICE.match(name) or _WINDOWS_FORBIDS.search(name):
            raise InputError(
                f"Windows allows no file or folder called '{name}'. Choose a name without < > : \" "
                "| ? * in it, and with no dot or space at its end. Windows also forbids a few "
                "names, such as CON and AUX."
            )


def describe_os_error(error: OSError) -> str:
    path = error.filename2 or error.filename or "A file"
    return f"{path} cannot be used ({error.strerror or error}). {suggest_fix(error)}."


def suggest_fix(error: OSError) -> str:
    """Say what to do about an error. Windows reports too long a path as one that is missing."""
    paths = [each for each in (error.filename, error.filename2) if isinstance(each, str | Path)]
    longest = max((len(str(Path(each).absolute())) for each in paths), default=0)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "Free some disk space"
    if isinstance(error, PermissionError):
        return "Close any program that has it open, such as Excel, or use a folder of your own"
    if IS_WINDOWS and longest >= _LONG_PATH:
        return f"A path of {longest} characters is too long for Windows, so use a shorter folder"
    return "Check that it exists, that no other program has it open, and that the disk has room"


def retry_if_locked(change: Callable[[], object]) -> None:
    """Make a change to a file, trying again for three seconds on Windows if it is locked.

    A virus scanner, the indexer or OneDrive holds each new file for a moment. Meanwhile neither
    it nor its folder can be renamed.
    """
    for wait_s in _WAITS_S if IS_WINDOWS else ():
        with suppress(PermissionError):
            change()
            return
        time.sleep(wait_s)
    change()


def require_no_file_above(path: Path) -> None:
    """Refuse a path that goes through a file as if that were a folder."""
    for parent in path.parents:
        if parent.is_file():
            raise InputError(f"{parent} is a file, so it cannot hold {path}. Choose a folder.")


def require_new_folder(folder: Path) -> None:
    require_possible_name(folder)
    require_no_file_above(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and nothing is ever overwritten. Choose a new name.")


@contextmanager
def draft_folder(folder: Path, last: str) -> Iterator[Path]:
    """Yield a draft, which becomes the new `folder` if all goes well.

    The file named `last` is moved in last, so a folder that has it is complete.
    """
    require_new_folder(folder)
    draft = folder.resolve().parent / f".new-{uuid.uuid4().hex[:8]}"
    try:
        yield draft
        require_new_folder(folder)
        folder.mkdir(exist_ok=True)  # Into it and not over it: the user may be standing in it.
        for path in sorted(draft.iterdir(), key=lambda path: path.name == last):
            try:
                retry_if_locked(partial(path.rename, folder / path.name))
            except OSError:  # Still held, or `folder` is a disk of its own.
                shutil.move(path, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def atomic_write(path: Path, *, is_sole_writer: bool = False) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` once it is safely on disk.

    A sole writer always gets the same one, and so writes over what a killed one left.
    """
    temporary = path.with_name(f".{path.name if is_sole_writer else uuid.uuid4().hex[:8]}.tmp")
    try:
        yield temporary
        retry_if_locked(partial(_sync, temporary))
        retry_if_locked(partial(temporary.replace, path))
        sync_folder(path.parent)
    finally:
        with suppress(OSError):  # If it is held, that must not hide the first error.
            temporary.unlink()


def _sync(path: Path) -> None:
    with path.open("rb+") as file:  # Windows syncs only what is open for writing.
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make a new name in `folder` survive a power cut. Windows cannot open a folder to do so."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
