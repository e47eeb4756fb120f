"""Pupil Labs' glasses: Pupil Player's exports of Pupil Core, and Neon's and Invisible's."""

from dataclasses import replace

from highlighter.formats.described import DescribedFormat
from highlighter.formats.headings import expand_point
from highlighter.formats.options import BOTTOM_LEFT, Units
from highlighter.tables.conditions import Condition

_ON_CAMERA = (
    "the positions are in the picture of the camera on the glasses, which moves with the head, "
    "and not on a screen. For gaze on a screen or an image, export it on a surface."
)
_SECONDS = dict.fromkeys(
    ("gaze_timestamp", "world_timestamp", "timestamp", "start_timestamp"), 1000.0
)
_NORM_POS = expand_point("norm_pos_{axis}")
_FIXATION = {"onset_ms": "start_timestamp", "duration_ms": "duration"} | _NORM_POS

_GAZE = DescribedFormat(
    "Pupil Core gaze",
    "samples",
    Units.SCREEN_FRACTION,
    {"t_ms": "gaze_timestamp"} | _NORM_POS,
    _SECONDS,
    origin=BOTTOM_LEFT,
    valid=(Condition("confidence", ">=", "0.6"),),  # Pupil Player's own default.
    is_interleaved=True,  # Each eye has its own camera.
    caution=_ON_CAMERA,
)
_OLDER_GAZE = replace(
    _GAZE,
    columns={"t_ms": "timestamp|world_timestamp"} | _NORM_POS,
    foreign="diameter|eye_id",  # In pupil_positions.csv, norm_pos is the pupil in the eye's camera.
)
_GAZE_ON_SURFACE = replace(
    _GAZE,
    name="Pupil Core gaze on a surface",
    columns={"t_ms": "gaze_timestamp"} | expand_point("{axis}_norm"),
    marks=("on_surf|on_srf|x_scaled|world_index|world_frame_idx",),
    caution="",
)
_FIXATIONS = replace(
    _GAZE,
    name="Pupil Core fixations",
    kind="fixations",
    columns=_FIXATION,
    valid=(),  # They were found in gaze of enough confidence.
    is_interleaved=False,
)
_FIXATIONS_ON_SURFACE = replace(
    _FIXATIONS,
    name="Pupil Core fixations on a surface",
    columns=_FIXATION | {"index": "fixation_id|id"},  # Each has a row for every frame of the video.
    marks=("on_surf|on_srf",),
    caution="",
)
_NEON_GAZE = DescribedFormat(
    "Pupil Labs Neon or Invisible gaze",
    "samples",
    Units.SCREEN_PX,
    {"t_ms": "timestamp [ns]", "recording": "recording id"} | expand_point("gaze {axis} [px]"),
    marks=("worn|blink id|section id",),
    valid=(Condition("worn", "=", "1"), Condition("blink id", "=", "")),
    caution=_ON_CAMERA,
)
_NEON_FIXATIONS = replace(
    _NEON_GAZE,
    name="Pupil Labs Neon or Invisible fixations",
    kind="fixations",
    columns={"onset_ms": "start timestamp [ns]", "duration_ms": "duration [ms]"}
    | {"recording": "recording id"}
    | expand_point("fixation {axis} [px]"),
    marks=("fixation id", "start timestamp [ns]"),
    valid=(),
)
_NEON_FIXATIONS_ON_IMAGE = replace(
    _NEON_FIXATIONS,
    name="Pupil Cloud fixations on a reference image",
    units=Units.IMAGE_PX,
    marks=("fixation detected in reference image",),
    caution="",
)
FORMATS = (
    _FIXATIONS_ON_SURFACE,
    _FIXATIONS,
    _GAZE_ON_SURFACE,
    _GAZE,
    _OLDER_GAZE,
    _NEON_GAZE,
    _NEON_FIXATIONS_ON_IMAGE,
    _NEON_FIXATIONS,
)
