"""The exports of Tobii Pro Lab and Tobii Studio, whose columns the user chooses."""

from dataclasses import replace

from highlighter.formats.headings import CERTAINTY, MICROSECOND_MS, WORDS, eyes, point
from highlighter.formats.model import Format, Units


def _on_screen(heading: str) -> str:
    """Pro Lab writes a pixel column's unit in one of three ways, by version and by choice."""
    return f"{heading} [DACS px]|{heading} [px]|{heading}"


_PRO_LAB_RUNS = {
    "observer": "Participant name",
    "recording": "Recording name",
    "stimulus": "Presented Stimulus name",
    "media": "Presented Media name",
    "screen_width": _on_screen("Recording resolution width"),
    "screen_height": _on_screen("Recording resolution height"),
    "image_left": _on_screen("Presented Media position X"),
    "image_top": _on_screen("Presented Media position Y"),
    "shown_width": _on_screen("Presented Media width"),
    "shown_height": _on_screen("Presented Media height"),
    "original_width": _on_screen("Original Media width"),
    "original_height": _on_screen("Original Media height"),
}
_PRO_LAB_SAMPLES = _PRO_LAB_RUNS | {
    "t_ms": "Eyetracker timestamp|Recording timestamp|Computer timestamp",
    "row_type": "Sensor",
    "event": "Event",
    "mouse": _on_screen("Mouse position X"),
}
_PRO_LAB_FIXATIONS = _PRO_LAB_RUNS | {
    "onset_ms": "Recording timestamp",
    "duration_ms": "Eye movement event duration|Gaze event duration",
    "row_type": "Eye movement type",
    "event": "Event",
    "mouse": _on_screen("Mouse position X"),
    "index": "Eye movement type index",
}
PRO_LAB = Format(
    "Tobii Pro Lab",
    "samples",
    Units.SCREEN_PX,
    _PRO_LAB_SAMPLES
    | eyes(_on_screen("Gaze point {eye} {axis}"), "Validity {eye}")
    | point(_on_screen("Gaze point {axis}")),
    validity=WORDS | CERTAINTY,
    gaze_row="eye tracker",
)
PRO_LAB_ON_MEDIA = replace(
    PRO_LAB,
    units=Units.IMAGE_FRACTION,
    columns=_PRO_LAB_SAMPLES
    | eyes("Gaze point {eye} {axis} [MCS norm]", "Validity {eye}")
    | point("Gaze point {axis} [MCS norm]"),
)
PRO_LAB_FIXATIONS = Format(
    PRO_LAB.name,
    "fixations",
    Units.SCREEN_PX,
    _PRO_LAB_FIXATIONS | point(_on_screen("Fixation point {axis}")),
    gaze_row="fixation",
)
PRO_LAB_FIXATIONS_ON_MEDIA = replace(
    PRO_LAB_FIXATIONS,
    units=Units.IMAGE_FRACTION,
    columns=_PRO_LAB_FIXATIONS | point("Fixation point {axis} [MCS norm]"),
)

_STUDIO_RUNS = {
    "observer": "ParticipantName",
    "recording": "RecordingName",
    "stimulus": "MediaName|StimuliName",
    "resolution": "RecordingResolution",
    "image_left": "MediaPosX (ADCSpx)|MediaPosX",
    "image_top": "MediaPosY (ADCSpx)|MediaPosY",
    "shown_width": "MediaWidth",
    "shown_height": "MediaHeight",
}
_STUDIO_SAMPLES = _STUDIO_RUNS | {
    "t_ms": "EyeTrackerTimestamp|AbsoluteMicroSecondTimestamp|RecordingTimestamp|Timestamp",
    "event": "StudioEvent|Event",
    "mouse": "MouseEvent",
    "left_validity": "ValidityLeft",
    "right_validity": "ValidityRight",
}
_STUDIO_TICKS_MS = {
    "RecordingTimestamp": 1,
    "Timestamp": 1,
    "AbsoluteMicroSecondTimestamp": MICROSECOND_MS,
}
STUDIO_3 = Format(
    "Tobii Studio 3 export",
    "samples",
    Units.SCREEN_PX,
    _STUDIO_SAMPLES
    | eyes("GazePoint{eye}{axis} (ADCSpx)", "Validity{eye}")
    | point("GazePoint{axis} (ADCSpx)"),
    _STUDIO_TICKS_MS,
    CERTAINTY,
    lost_at=-1,
)
STUDIO_3_ON_MEDIA = replace(
    STUDIO_3, units=Units.IMAGE_PX, columns=_STUDIO_SAMPLES | point("GazePoint{axis} (MCSpx)")
)
STUDIO_3_FIXATIONS = Format(
    STUDIO_3.name,
    "fixations",
    Units.IMAGE_PX,
    _STUDIO_RUNS
    | point("FixationPoint{axis} (MCSpx)")
    | {"onset_ms": "RecordingTimestamp", "duration_ms": "GazeEventDuration"}
    | {"row_type": "GazeEventType", "index": "FixationIndex"},
    _STUDIO_TICKS_MS,
    gaze_row="fixation",
)
# A lost eye reads minus the screen's size, so the eyes are of use only with their validity.
STUDIO_ALL_DATA = replace(
    STUDIO_3,
    name="Tobii Studio All-Data",
    columns=_STUDIO_SAMPLES | eyes("GazePoint{axis}{eye}", "Validity{eye}"),
    needs=("left_validity", "right_validity"),
)
STUDIO_ALL_DATA_AVERAGED = replace(
    STUDIO_ALL_DATA,
    columns=_STUDIO_SAMPLES | point("GazePoint{axis}"),
    needs=("stimulus",),  # Its other headings are too common to tell it by.
    lost_at=0,
)
STUDIO_FIXATION_DATA = Format(
    "Tobii Studio Fixation-Data",
    "fixations",
    Units.IMAGE_PX,
    _STUDIO_RUNS
    | point("MappedFixationPoint{axis}")
    | {"onset_ms": "Timestamp", "duration_ms": "FixationDuration", "index": "FixationIndex"},
    _STUDIO_TICKS_MS,
)

# Samples come before fixations, and the screen's coordinates before the image's.
FORMATS = (
    STUDIO_ALL_DATA,
    STUDIO_ALL_DATA_AVERAGED,
    STUDIO_3,
    STUDIO_3_ON_MEDIA,
    PRO_LAB,
    PRO_LAB_ON_MEDIA,
    PRO_LAB_FIXATIONS,
    PRO_LAB_FIXATIONS_ON_MEDIA,
    STUDIO_3_FIXATIONS,
    STUDIO_FIXATION_DATA,
)
