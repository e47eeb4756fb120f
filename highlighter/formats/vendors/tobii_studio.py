"""The exports of Tobii Studio: All-Data, Fixation-Data and those of version 3."""

from dataclasses import replace

from highlighter.formats.headings import (
    CERTAINTY,
    MICROSECOND_MS,
    TOBII_PRO_LAB_ONLY,
    TOBII_STUDIO_ONLY,
    expand_eyes,
    expand_point,
)
from highlighter.formats.model import Format
from highlighter.formats.options import Units

_RUNS = {
    "observer": "ParticipantName",
    "recording": "RecordingName",
    "stimulus": "MediaName|StimuliName",
    "resolution": "RecordingResolution",
    "image_left": "MediaPosX (ADCSpx)|MediaPosX",
    "image_top": "MediaPosY (ADCSpx)|MediaPosY",
    "shown_width": "MediaWidth",
    "shown_height": "MediaHeight",
}
_SAMPLE_COLUMNS = _RUNS | {
    "t_ms": "EyeTrackerTimestamp|AbsoluteMicroSecondTimestamp|RecordingTimestamp|Timestamp",
    "event": "StudioEvent|Event",
    "mouse": "MouseEvent",
    "left_validity": "ValidityLeft",
    "right_validity": "ValidityRight",
}
_TICKS_MS = {
    "RecordingTimestamp": 1,
    "Timestamp": 1,
    "AbsoluteMicroSecondTimestamp": MICROSECOND_MS,
}
VERSION_3 = Format(
    "Tobii Studio 3 export",
    "samples",
    Units.SCREEN_PX,
    _SAMPLE_COLUMNS
    | expand_eyes("GazePoint{eye}{axis} (ADCSpx)", "Validity{eye}")
    | expand_point("GazePoint{axis} (ADCSpx)"),
    _TICKS_MS,
    CERTAINTY,
    lost_at=-1,
    foreign=TOBII_PRO_LAB_ONLY,
    priority=3,  # Some of these headings are Pro Lab's too.
)
VERSION_3_ON_MEDIA = replace(
    VERSION_3,
    units=Units.IMAGE_PX,
    columns=_SAMPLE_COLUMNS | expand_point("GazePoint{axis} (MCSpx)"),
)
VERSION_3_FIXATIONS = Format(
    VERSION_3.name,
    "fixations",
    Units.IMAGE_PX,
    _RUNS
    | expand_point("FixationPoint{axis} (MCSpx)")
    | {"onset_ms": "RecordingTimestamp", "duration_ms": "GazeEventDuration"}
    | {"row_type": "GazeEventType", "index": "FixationIndex"},
    _TICKS_MS,
    gaze_row="fixation",
    foreign=TOBII_PRO_LAB_ONLY,
    priority=1,
)
# A lost eye reads minus the screen's size, so the eyes are of use only with their validity.
ALL_DATA = replace(
    VERSION_3,
    name="Tobii Studio All-Data",
    columns=_SAMPLE_COLUMNS | expand_eyes("GazePoint{axis}{eye}", "Validity{eye}"),
    needs=("left_validity", "right_validity"),
    marks=(TOBII_STUDIO_ONLY,),
)
ALL_DATA_AVERAGED = replace(
    ALL_DATA,
    columns=_SAMPLE_COLUMNS | expand_point("GazePoint{axis}"),
    needs=(),
    lost_at=0,
)
FIXATION_DATA = Format(
    "Tobii Studio Fixation-Data",
    "fixations",
    Units.IMAGE_PX,
    _RUNS
    | expand_point("MappedFixationPoint{axis}")
    | {"onset_ms": "Timestamp", "duration_ms": "FixationDuration", "index": "FixationIndex"},
    _TICKS_MS,
    priority=1,
)

# Samples come before fixations, and the screen's coordinates before the image's.
FORMATS = (
    ALL_DATA,
    ALL_DATA_AVERAGED,
    VERSION_3,
    VERSION_3_ON_MEDIA,
    VERSION_3_FIXATIONS,
    FIXATION_DATA,
)
