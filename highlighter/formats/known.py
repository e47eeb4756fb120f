"""The formats that are recognised. The first whose columns a file has is taken."""

from dataclasses import replace

from highlighter.formats.model import Format, Units

_US = 0.001
# Older Tobii programs rate each eye from 0 (certain) to 4 (lost).
_CERTAINTY = {"0": True, "1": True, "2": False, "3": False, "4": False}
_WORDS = {"valid": True, "invalid": False}
_FLAG = {"1": True, "true": True, "0": False, "false": False, **_WORDS}


def _point(headings: str, eye: str = "") -> dict[str, str]:
    return {f"{eye}_{axis}".lstrip("_"): headings.format(axis=axis, eye=eye) for axis in "xy"}


def _eyes(headings: str, validity: str = "") -> dict[str, str]:
    """Fill in {eye} and {axis} for both eyes. {eye[0]} is the eye's first letter."""
    columns: dict[str, str] = {}
    for eye in ("left", "right"):
        columns |= _point(headings, eye) | {f"{eye}_validity": validity.format(eye=eye)}
    return columns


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
    | _eyes(_on_screen("Gaze point {eye} {axis}"), "Validity {eye}")
    | _point(_on_screen("Gaze point {axis}")),
    validity=_WORDS | _CERTAINTY,
    gaze_row="eye tracker",
)
PRO_LAB_ON_MEDIA = replace(
    PRO_LAB,
    units=Units.IMAGE_FRACTION,
    columns=_PRO_LAB_SAMPLES
    | _eyes("Gaze point {eye} {axis} [MCS norm]", "Validity {eye}")
    | _point("Gaze point {axis} [MCS norm]"),
)
PRO_LAB_FIXATIONS = Format(
    PRO_LAB.name,
    "fixations",
    Units.SCREEN_PX,
    _PRO_LAB_FIXATIONS | _point(_on_screen("Fixation point {axis}")),
    gaze_row="fixation",
)
PRO_LAB_FIXATIONS_ON_MEDIA = replace(
    PRO_LAB_FIXATIONS,
    units=Units.IMAGE_FRACTION,
    columns=_PRO_LAB_FIXATIONS | _point("Fixation point {axis} [MCS norm]"),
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
_STUDIO_TICKS_MS = {"RecordingTimestamp": 1, "Timestamp": 1, "AbsoluteMicroSecondTimestamp": _US}
STUDIO_3 = Format(
    "Tobii Studio 3 export",
    "samples",
    Units.SCREEN_PX,
    _STUDIO_SAMPLES
    | _eyes("GazePoint{eye}{axis} (ADCSpx)", "Validity{eye}")
    | _point("GazePoint{axis} (ADCSpx)"),
    _STUDIO_TICKS_MS,
    _CERTAINTY,
    lost_at=-1,
)
STUDIO_3_ON_MEDIA = replace(
    STUDIO_3, units=Units.IMAGE_PX, columns=_STUDIO_SAMPLES | _point("GazePoint{axis} (MCSpx)")
)
STUDIO_3_FIXATIONS = Format(
    STUDIO_3.name,
    "fixations",
    Units.IMAGE_PX,
    _STUDIO_RUNS
    | _point("FixationPoint{axis} (MCSpx)")
    | {"onset_ms": "RecordingTimestamp", "duration_ms": "GazeEventDuration"}
    | {"row_type": "GazeEventType", "index": "FixationIndex"},
    _STUDIO_TICKS_MS,
    gaze_row="fixation",
)
# A lost eye reads minus the screen's size, so the eyes are of use only with their validity.
STUDIO_ALL_DATA = replace(
    STUDIO_3,
    name="Tobii Studio All-Data",
    columns=_STUDIO_SAMPLES | _eyes("GazePoint{axis}{eye}", "Validity{eye}"),
    needs=("left_validity", "right_validity"),
)
STUDIO_ALL_DATA_AVERAGED = replace(
    STUDIO_ALL_DATA,
    columns=_STUDIO_SAMPLES | _point("GazePoint{axis}"),
    needs=("stimulus",),  # Its other headings are too common to tell it by.
    lost_at=0,
)
STUDIO_FIXATION_DATA = Format(
    "Tobii Studio Fixation-Data",
    "fixations",
    Units.IMAGE_PX,
    _STUDIO_RUNS
    | _point("MappedFixationPoint{axis}")
    | {"onset_ms": "Timestamp", "duration_ms": "FixationDuration", "index": "FixationIndex"},
    _STUDIO_TICKS_MS,
)

_SDK_VALIDITY = "{eye}_gaze_point_validity|{eye}_gaze_point_valid"
_SDK_TICKS_MS = {"device_time_stamp": _US, "system_time_stamp": _US}
_OWN_CLOCKS = "timestamp_computer|timestamp|time"  # What people add to the SDK's fields.
TOBII_RESEARCH = Format(
    "tobii_research callback dump",
    "samples",
    Units.SCREEN_FRACTION,
    {"t_ms": f"device_time_stamp|system_time_stamp|{_OWN_CLOCKS}"}
    | {eye: f"{eye}_gaze_point_on_display_area" for eye in ("left", "right")}
    | _eyes("", _SDK_VALIDITY),
    _SDK_TICKS_MS,
    _FLAG,
)
# Titta's messages are on the system's clock.
TITTA = replace(
    TOBII_RESEARCH,
    name="Titta TSV",
    columns={"t_ms": f"system_time_stamp|device_time_stamp|{_OWN_CLOCKS}"}
    | _eyes("{eye}_gaze_point_on_display_area_{axis}", _SDK_VALIDITY),
)
ANALYTICS_SDK = Format(
    "Tobii Analytics SDK dump",
    "samples",
    Units.SCREEN_FRACTION,
    {"t_ms": "Time|Timestamp|RelTimestamp"}
    | _eyes("{eye[0]}GazePos2d{axis}|{eye}GazePoint2D{axis}", "{eye[0]}Validity|{eye}Validity"),
    validity=_CERTAINTY,
    lost_at=-1,
)

# E-Prime's column Stimulus often names a part of the trial, and no image.
_E_PRIME_RUNS = {"observer": "Subject", "recording": "Session", "trial": "TrialId"}
E_PRIME = Format(
    "E-Prime gazedata",
    "samples",
    Units.SCREEN_FRACTION,
    _E_PRIME_RUNS | {"t_ms": "TETTime|RTTime"} | _eyes("{axis}GazePos{eye}Eye", "Validity{eye}Eye"),
    {"RTTime": 1},
    _CERTAINTY,
    lost_at=-1,
)
E_PRIME_3 = replace(
    E_PRIME,
    columns=_E_PRIME_RUNS
    | {"t_ms": "RTTimeMicro|RTTime"}
    | _eyes("GazePointPositionDisplay{axis}{eye}Eye", "GazePointValidity{eye}Eye"),
    ticks_ms={"RTTime": 1, "RTTimeMicro": _US},
    validity=_FLAG,
)

_DATA_VIEWER_RUNS = {
    "observer": "RECORDING_SESSION_LABEL|DATA_FILE",
    "trial": "TRIAL_INDEX|TRIAL_LABEL",
}
DATA_VIEWER_FIXATIONS = Format(
    "EyeLink Data Viewer fixation report",
    "fixations",
    Units.SCREEN_PX,
    _DATA_VIEWER_RUNS
    | _point("CURRENT_FIX_{axis}")
    | {"onset_ms": "CURRENT_FIX_START", "duration_ms": "CURRENT_FIX_DURATION"},
    {"CURRENT_FIX_START": 1},
    onsets_restart=True,
)
DATA_VIEWER_SAMPLES = Format(
    "EyeLink Data Viewer sample report",
    "samples",
    Units.SCREEN_PX,
    _DATA_VIEWER_RUNS
    | {"t_ms": "TIMESTAMP"}
    | _eyes("{eye}_GAZE_{axis}", "{eye}_IN_BLINK")
    | _point("AVERAGE_GAZE_{axis}"),
    {"TIMESTAMP": 1},
    {"0": True, "1": False},
    needs=("observer",),
)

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
    TOBII_RESEARCH,
    TITTA,
    ANALYTICS_SDK,
    E_PRIME,
    E_PRIME_3,
    DATA_VIEWER_FIXATIONS,
    DATA_VIEWER_SAMPLES,
)

# These come as HDF5, and so are not among those that a header is tried against.
TITTA_HDF5 = replace(TITTA, name="Titta HDF5")
IOHUB = Format(
    "PsychoPy ioHub HDF5",
    "samples",
    Units.PIX,
    {"t_ms": "time", "recording": "session_id"}
    | _eyes("{eye}_gaze_{axis}", "{eye}_status")
    | _point("gaze_{axis}"),
    {"time": 1000},
    {str(code): code < 2 for code in range(26)},  # Now 2 for lost; once Tobii's 0 to 4.
)
