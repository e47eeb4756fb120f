"""Opening a recording in either of its forms, and turning the one into the other."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from highlighter.arguments import as_path
from highlighter.errors import InputError
from highlighter.files.writing import atomic_write
from highlighter.recording.hdf5 import Needed, holds_streams, read_hdf5, write_hdf5
from highlighter.recording.journal import make_write_error
from highlighter.recording.model import Recording
from highlighter.recording.recovery import read_journal


def load_recording(path: str | Path) -> Recording:
    """Open a finished session's `.h5` file, or an unfinished one's `.journal` folder."""
    path = as_path("path", path)
    if not path.exists():
        if path.suffix == ".h5" and (journal := path.with_suffix(".journal")).exists():
            raise InputError(
                f"That session is unfinished, so it has no {path.name}. Give {journal}."
            )
        raise InputError(f"There is no recording at {path}. Look in the study's sessions folder.")
    return read_journal(path)[0] if path.is_dir() else read_hdf5(path)


def load_columns(path: Path, needed: Needed) -> Recording:
    """Open a recording, in which these tables need no other columns. A tracker can send dozens."""
    return read_hdf5(path, needed=needed) if path.is_file() else load_recording(path)


def load_outline(path: Path) -> Recording:
    """Open a recording for all but its samples and flips, which may be left out for speed."""
    if path.is_dir():
        return read_journal(path, with_streams=False)[0]
    return read_hdf5(path, with_streams=False)


def load_openings(path: Path) -> Recording:
    """Open a recording for its session, images and launches. That is quick even for a journal."""
    return read_journal(path, only_openings=True)[0] if path.is_dir() else load_outline(path)


def finish_recording(journal: Path, path: Path) -> Recording:
    """Build the HDF5 file. The journal goes only if the file reads back with all that it held."""
    if path.exists():
        raise InputError(f"{path} exists, and a recording is never overwritten.")
    recording, unread_bytes = read_journal(journal)
    try:
        # Ctrl-C goes to the main thread. Inside h5py's clean-up it would be printed and lost.
        with (
            atomic_write(path, is_sole_writer=True) as temporary,
            ThreadPoolExecutor(1) as builder,
        ):
            stored, is_whole = builder.submit(_build, recording, temporary).result()
    except OSError as error:
        raise make_write_error(path, error) from error
    if unread_bytes == 0 and is_whole:
        shutil.rmtree(journal, ignore_errors=True)  # A virus scanner may hold it; no harm done.
    return stored


def _build(recording: Recording, path: Path) -> tuple[Recording, bool]:
    write_hdf5(recording, path)
    outline = read_hdf5(path, with_streams=False)
    stored = replace(outline, flips=recording.flips, samples=recording.samples)
    return stored, holds_streams(path, recording)
