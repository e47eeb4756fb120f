"""The tables of SMI's BeGaze: its raw data, and its event statistics with a row for each event."""

from dataclasses import replace

import numpy as np

from highlighter.formats.headings import expand_eyes, expand_point
from highlighter.formats.model import Format, RawGaze
from highlighter.formats.one_eye import keep_one_eye
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.values import find_changes

_LABELS = {"observer": "Participant", "trial": "Trial", "stimulus": "Stimulus"}


def _count_once(gaze: RawGaze, _options: ImportOptions, _preamble: str) -> RawGaze:
    """A fixation has a row for each eye, and may have one for each area of interest."""
    if "eye" in gaze.runs:
        gaze = keep_one_eye(gaze, gaze.runs["eye"])
    viewing = np.cumsum(find_changes(gaze.runs.filter(list(_LABELS))))[gaze.rows["run"]]
    is_first = find_changes(gaze.rows.drop(columns="run").assign(viewing=viewing))
    return gaze.leave_out(~is_first, "further rows of the same fixation")


_RAW_LABELS = _LABELS | {"t_ms": "RecordingTime [ms]", "row_type": "Category Group"}
_RAW = Format(
    "SMI BeGaze raw data",
    "samples",
    Units.SCREEN_PX,
    _RAW_LABELS | expand_eyes("Point of Regard {eye} {axis} [px]"),
    lost_at=0,
    gaze_row="eye",
    names_scenes=True,
    priority=1,
)
_BINOCULAR_RAW = replace(
    _RAW, columns=_RAW_LABELS | expand_point("Point of Regard Binocular {axis} [px]")
)
_EVENTS = Format(
    "SMI BeGaze event statistics",
    "fixations",
    Units.SCREEN_PX,
    _LABELS
    | {"onset_ms": "Event Start Trial Time [ms]", "duration_ms": "Event Duration [ms]"}
    | {"row_type": "Category", "eye": "Eye L/R"}
    | expand_point("Fixation Position {axis} [px]"),
    gaze_row="fixation",
    onsets_restart=True,
    names_scenes=True,
    finish=_count_once,
    own_texts=("eye",),
    priority=1,
)
FORMATS = _BINOCULAR_RAW, _RAW, _EVENTS
