"""The sensor data of iMotions: the text dumps of its older versions, and today's CSV exports."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from highlighter.formats.described import DescribedFormat
from highlighter.formats.headings import expand_eyes, expand_point
from highlighter.formats.model import SCREEN, Format, RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.rows import parse_size
from highlighter.formats.values import find_changes
from highlighter.tables import tidy_name

_OTHER_SENSORS = "rows of other sensors and events"
_ON_CAMERA = (
    "it has gaze in 3D, as glasses record it. Their positions are in the picture of the scene "
    "camera, which moves with the head, and not on a screen."
)
_NOTHING_SHOWN = "No media"
_RESPONDENT = r'^"?#Resp(?:ondent)? name"?[:\t,; ]+(?:"([^"\r\n]*)|([^\t,;\r\n]*))'
_RESOLUTION = r"(?:screen|display|monitor) ?resolution\W{1,9}(\d+ *[x×] *\d+)"


def _finish_dump(gaze: RawGaze, _options: ImportOptions, preamble: str) -> RawGaze:
    """Tell the blank slide before each stimulus, which has its name, from the stimulus itself."""
    runs = gaze.runs.copy()
    if {"stimulus", "slide"} <= set(runs):
        runs.loc[runs["slide"].str.contains("interslide", case=False), "stimulus"] = _NOTHING_SHOWN
    return _apply_preamble(replace(gaze, runs=runs), preamble)


def _finish_export(gaze: RawGaze, _options: ImportOptions, preamble: str) -> RawGaze:
    """Follow the slides' events, and then leave out their rows and those of other sensors."""
    gaze = _follow_slides(gaze)
    readings = gaze.rows.filter(["signal", "reading"])
    is_sample = readings.notna().any(axis="columns").to_numpy()
    if "signal" in readings:  # Other sensors' rows may repeat the last sample.
        is_sample = is_sample & find_changes(readings.ffill())
    return _apply_preamble(gaze.leave_out(~is_sample, _OTHER_SENSORS), preamble)


def _follow_slides(gaze: RawGaze) -> RawGaze:
    """Let each trial last from StartMedia to the next event, whichever rows repeat the labels."""
    runs = gaze.runs.copy()
    if not {"stimulus", "slide"} <= set(runs):
        return gaze
    if not (runs["slide"].str.lower() == "startmedia").any():
        return gaze
    latest = runs[["stimulus", "slide"]].apply(_fill_down)
    is_shown = latest["slide"].str.lower() == "startmedia"
    firsts_ms = gaze.rows["t_ms"].groupby(gaze.rows["run"]).min()
    runs["start_ms"] = firsts_ms.groupby(np.cumsum(find_changes(latest))).transform("min")
    runs["stimulus"] = latest["stimulus"].where(is_shown, _NOTHING_SHOWN)
    return replace(gaze, runs=runs)


def _fill_down(texts: "pd.Series[str]") -> "pd.Series[str]":
    filled_at = np.maximum.accumulate(np.where(texts != "", np.arange(len(texts)), 0))
    return texts.iloc[filled_at].set_axis(texts.index)


def _apply_preamble(gaze: RawGaze, preamble: str) -> RawGaze:
    runs, lines = gaze.runs.copy(), preamble.lstrip("\ufeff").replace("\r", "\n")
    if "observer" not in runs and (name := re.search(_RESPONDENT, lines, re.I | re.M)):
        runs["observer"] = tidy_name(name[1] or name[2] or "")
    if (stated := re.search(_RESOLUTION, lines, re.I)) and (size := parse_size(stated[1])):
        runs[SCREEN] = size
    return replace(gaze, runs=runs)


# The codes of validity differ between trackers, but a lost eye always reads -1.
EXPORT = DescribedFormat(
    "iMotions",
    "samples",
    Units.SCREEN_PX,
    {"t_ms": "Timestamp", "stimulus": "SourceStimuliName", "slide": "SlideEvent"}
    | {"signal": "ET_TimeSignal", "reading": "ET_GazeLeftx|ET_GazeRightx"}
    | expand_eyes("ET_Gaze{eye}{axis}"),
    {"Timestamp": 1},
    lost_at=-1,
    foreign="ChannelIdentifier|DisplayName",  # Lines above the header that list the columns too.
    names_scenes=True,
    finish=_finish_export,
    own_texts=("slide",),
    own_numbers=("signal", "reading"),
)
DUMP = Format(
    "iMotions",
    "samples",
    Units.SCREEN_PX,
    # Its Timestamp is often a date, and is that of the row and not of the gaze that it repeats.
    {"t_ms": "TimeSignal", "row_type": "EventSource"}
    | {"observer": "Name", "stimulus": "StimulusName", "slide": "SlideType"}
    | expand_eyes("Gaze{eye}{axis}")
    | expand_point("Gaze{axis}"),
    lost_at=-1,
    gaze_row="et",
    needs=("row_type",),
    marks=("TimeSignal|SlideType",),
    foreign=EXPORT.foreign,
    names_scenes=True,
    finish=_finish_dump,
    own_texts=("slide",),
)

_GLASSES = replace(EXPORT, marks=("ET_Gaze3DX",), caution=_ON_CAMERA)
_WITHOUT_GAZE = Format(
    "an iMotions export",
    "samples",
    Units.SCREEN_PX,
    {},
    marks=("SourceStimuliName|SlideType",),
    refusal="It lacks the eye tracker's own columns. Export the sensor data again, with the time "
    "and each eye's gaze, such as ET_GazeLeftx.",
)

FORMATS = _GLASSES, EXPORT, DUMP, _WITHOUT_GAZE
