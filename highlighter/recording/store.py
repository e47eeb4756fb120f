"""Opening a recording in either of its forms, and turning the one into the other."""

import shutil
from pathlib import Path

from highlighter.errors import InputError
from highlighter.files import written_whole
from highlighter.recording.hdf5 import read_hdf5, write_hdf5
from highlighter.recording.model import Recording
from highlighter.recording.recovery import read_journal


def load_recording(path: str | Path) -> Recording:
    """Open a finished session's `.h5` file, or an unfinished one's `.journal` folder."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"There is no recording at {path}. Look in the study's sessions folder.")
    return read_journal(path)[0] if path.is_dir() else read_hdf5(path)


def load_outline(path: Path) -> Recording:
    """Open a recording for all but its samples and flips, which may be left out for speed."""
    return read_journal(path)[0] if path.is_dir() else read_hdf5(path, with_streams=False)


def finish_recording(journal: Path, path: Path) -> Recording:
    """Build the HDF5 file. The journal goes only if the file reads back with all that it held."""
    if path.exists():
        raise InputError(f"{path} exists, and a recording is never overwritten.")
    recording, unread_bytes = read_journal(journal)
    with written_whole(path) as temporary:
        write_hdf5(recording, temporary)
        stored = read_hdf5(temporary)
    if unread_bytes == 0 and stored.samples.equals(recording.samples):
        shutil.rmtree(journal, ignore_errors=True)  # A virus scanner may hold it; no harm done.
    return stored
