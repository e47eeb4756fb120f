"""The samples of any one file: a recording of ours, a plain table or another program's export."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.formats.options import BOTTOM_LEFT, ImportOptions
from highlighter.formats.reading import FileSummary, read_export
from highlighter.formats.unfollowed import require_followed
from highlighter.tables import STIMULI


class SessionSummary(NamedTuple):
    """What was read from a recording."""

    source: str  # Such as "real" or "simulated".
    samples: int  # Those on images.


class GazeFile(NamedTuple):
    samples: pd.DataFrame
    stimuli: pd.DataFrame | None
    summary: FileSummary | SessionSummary
    suspect: str = ""  # Why its gaze should not be believed, if there is a reason.


def read_gaze(path: Path, options: ImportOptions, stimuli: pd.DataFrame | None) -> GazeFile:
    """Read the file's samples. A scale that the options give goes into them."""
    if _is_recording(path):
        _refuse_import_options(path, options, has_stimuli=stimuli is not None)
        return _read_recording(path, options.px_per_deg, stimuli)
    export = read_export(path, options)
    require_followed([export.unfollowed], STIMULI.kinds if stimuli is not None else ())
    if export.kind != "samples":
        raise InputError(
            f"{path} already holds fixations, and has no samples of gaze. Read it with "
            "`highlighter import`, or export the samples instead."
        )
    if stimuli is not None and export.pixels != "image":
        raise InputError(
            f"The gaze in {path} is in the screen's pixels, but --stimuli needs the image's "
            "pixels. Say where the images were with --image-at, or give --px-per-deg instead of "
            "--stimuli."
        )
    return GazeFile(export.table, stimuli, export.summarise(), export.suspect)


def _refuse_import_options(path: Path, options: ImportOptions, *, has_stimuli: bool) -> None:
    given = {
        "--all": options.keep_all,
        "--images": options.images and not has_stimuli,
        "--image-at": options.image_at,
        "--stimulus": options.stimulus,
        "--units": options.units,
        "--lost-at": options.lost_at,
        "--valid": options.valid,
        "--rows": options.rows,
        "--time-unit": options.time_unit,
        "--origin": options.origin == BOTTOM_LEFT,
        "--trial-start": options.trial_start,
        "--trial-end": options.trial_end,
        "--column": set(options.columns or ()) - set(STIMULI.kinds if has_stimuli else ()),
    }
    if names := [name for name, value in given.items() if value]:
        raise InputError(
            f"{path} is a highlighter recording, which states its own trials, images and units. "
            f"Leave out {itemise(names, len(names))}."
        )


def _is_recording(path: Path) -> bool:
    if path.suffix.lower() != ".h5":
        return path.suffix.lower() == ".journal"
    from highlighter.recording.hdf5 import is_recording

    return is_recording(path)


def _read_recording(path: Path, px_per_deg: float | None, stimuli: pd.DataFrame | None) -> GazeFile:
    from experiments.results.viewings import tabulate_samples
    from experiments.study.amendments import amend
    from highlighter.recording.store import load_recording

    recording = amend(load_recording(path), path)
    samples = tabulate_samples(recording)
    if samples.empty:
        raise InputError(f"{path} has no gaze on a completed trial. Choose another recording.")
    if stimuli is None:
        images = recording.images[["stimulus", "width", "height"]]
        stimuli = images.assign(px_per_deg=samples["px_per_deg"].iloc[0])
    if px_per_deg is not None:
        samples["px_per_deg"] = px_per_deg
    return GazeFile(samples, stimuli, SessionSummary(recording.session["source"], len(samples)))
