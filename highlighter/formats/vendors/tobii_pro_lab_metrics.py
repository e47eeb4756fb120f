"""Tobii Pro Lab's metrics exports. Only the event-based one lists fixations."""

from dataclasses import replace

import numpy as np
import pandas as pd

from highlighter.aliases import Flags
from highlighter.errors import InputError
from highlighter.formats.headings import MICROSECOND_MS, expand_point
from highlighter.formats.model import Format, RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.values import find_changes
from highlighter.notes import notes_for

add_note = notes_for(__name__)

_WHOLE = "entire recording"
_LABELS = ["observer", "recording", "stimulus", "toi", "interval", "part"]
_LONGEST_MS = 20_000  # A typical fixation that is longer was exported in microseconds.
_INSTEAD = (
    "In Pro Lab, make a Data export, or a Metrics export in the format 'Event-based TSV file' "
    "with the fixations' start, duration and position."
)


def _finish(gaze: RawGaze, options: ImportOptions, _preamble: str) -> RawGaze:
    gaze = _count_once(gaze, options)
    if not options.screen_px or options.images is not None or options.image_at or options.units:
        return gaze
    add_note(
        f"{gaze.source} gives positions as shares of each medium, and the media are taken to have "
        "filled the screen. If they did not, give the folder of the images with --images DIR."
    )
    return replace(gaze, units=Units.SCREEN_FRACTION)


def _count_once(gaze: RawGaze, options: ImportOptions) -> RawGaze:
    """Keep one row of each fixation, which is listed under every time of interest that it is in."""
    if gaze.rows["duration_ms"].median() > _LONGEST_MS:
        gaze = gaze.assign(**gaze.rows.filter(["onset_ms", "duration_ms"]) * MICROSECOND_MS)
    labels = gaze.runs.reindex(columns=_LABELS, fill_value="")
    if (labels["toi"] == "").any():
        raise InputError(
            f"Some fixations in {gaze.source} have nothing in the column TOI, so their repeats "
            "cannot be found. Use the original export."
        )
    labels["person"] = labels.groupby(["observer", "recording"]).ngroup()
    labels["interval"] = labels.groupby(["person", "toi", "interval"]).ngroup()
    # Onsets count from the interval's start, which is the trial's if it showed one medium.
    has_one_medium = labels.groupby("interval")["stimulus"].transform("nunique") == 1
    runs = gaze.runs.assign(
        recording=labels["interval"].astype(str), start_ms=np.where(has_one_medium, 0, np.nan)
    )
    gaze = replace(gaze, runs=runs)

    # Entire Recording has each fixation once, and the others are the trials.
    is_whole = labels["toi"].str.lower() == _WHOLE
    is_wanted = is_whole if options.keep_all else ~is_whole
    is_spare = ~is_wanted & is_wanted.groupby(labels["person"]).transform("any")
    reason = "rows of other times of interest" if options.keep_all else "rows of 'Entire Recording'"
    gaze = gaze.leave_out(is_spare.to_numpy()[gaze.rows["run"]], reason)
    return gaze.leave_out(_find_repeats(gaze.rows, labels), "further rows of the same fixation")


def _find_repeats(rows: pd.DataFrame, labels: pd.DataFrame) -> Flags:
    """Find a fixation's further rows. Each interval has its own clock, so its place tells it.

    It is kept under its medium's own time of interest, then where it began, then in the longest.
    """
    named = zip(labels["toi"], labels["stimulus"], strict=True)
    known = labels[["person", "interval"]].assign(
        is_custom=[
            not (medium and toi.startswith(medium.rsplit(".", 1)[0])) for toi, medium in named
        ],
        is_cut=labels["part"].str.lower() == "partial",
    )
    table = rows.join(known, on="run")
    table["began_before"] = table["is_cut"] & (table["onset_ms"] <= 0)
    table["shortness"] = -table.groupby("interval")["run"].transform("size")
    table = table.sort_values(["is_custom", "began_before", "shortness", "interval", "onset_ms"])
    is_repeat = ~find_changes(table[["interval", "onset_ms"]])  # It hit several areas of interest.
    place = ["person", "x", "y"]
    alike = table.groupby([*place, "duration_ms"])["interval"].transform("first")
    first = table.groupby(place)["interval"].transform("first")
    is_any_cut = table.groupby(place, dropna=False)["is_cut"].transform("any")
    is_elsewhere = (alike != table["interval"]) | (is_any_cut & (first != table["interval"]))
    return np.asarray(((is_elsewhere & alike.notna()) | is_repeat).sort_index())


EVENTS = Format(
    "Tobii Pro Lab metrics",
    "fixations",
    Units.IMAGE_FRACTION,
    {"observer": "Participant", "recording": "Recording", "stimulus": "Media|Stimulus"}
    | {"toi": "TOI", "interval": "Interval", "part": "Validity", "row_type": "Event_type"}
    | {"onset_ms": "Start", "duration_ms": "Duration"}
    | expand_point("FixationPoint{axis}"),
    {"Start": 1},
    gaze_row="fixation",
    needs=("toi", "onset_ms"),
    names_scenes=True,
    finish=_finish,
    own_texts=("toi", "interval", "part"),
    priority=4,  # The data export has the same headings for a fixation's position.
)
_INTERVALS = Format(
    "an interval-based metrics export of Tobii Pro Lab",
    "fixations",
    Units.IMAGE_FRACTION,
    {},
    marks=("TOI", "Interval|Duration_of_interval|Start_of_interval|Timeline"),
    refusal=f"It has totals, and no single fixations. {_INSTEAD}",
)
_AREAS = replace(
    _INTERVALS,
    name="an AOI-based metrics export of Tobii Pro Lab",
    marks=(*_INTERVALS.marks, "AOI"),
)
_OTHER_EVENTS = replace(
    _INTERVALS,
    name="an event-based metrics export of Tobii Pro Lab",
    marks=("Event_type|EventIndex", "TOI|Hit_proportion"),
    refusal="It lacks one of the columns TOI, Start, Duration, FixationPointX and FixationPointY. "
    "Export it again with all of them.",
)

FORMATS = EVENTS, _OTHER_EVENTS, _AREAS, _INTERVALS
