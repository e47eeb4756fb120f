"""The formats that are recognised. The first whose columns a file has is taken."""

from dataclasses import replace

from highlighter.formats import tobii_programs
from highlighter.formats.headings import CERTAINTY, FLAG, MICROSECOND_MS, eyes, point
from highlighter.formats.model import Format, Units

_SDK_VALIDITY = "{eye}_gaze_point_validity|{eye}_gaze_point_valid"
_SDK_TICKS_MS = {"device_time_stamp": MICROSECOND_MS, "system_time_stamp": MICROSECOND_MS}
_OWN_CLOCKS = "timestamp_computer|timestamp|time"  # What people add to the SDK's fields.
TOBII_RESEARCH = Format(
    "tobii_research callback dump",
    "samples",
    Units.SCREEN_FRACTION,
    {"t_ms": f"device_time_stamp|system_time_stamp|{_OWN_CLOCKS}"}
    | {eye: f"{eye}_gaze_point_on_display_area" for eye in ("left", "right")}
    | eyes("", _SDK_VALIDITY),
    _SDK_TICKS_MS,
    FLAG,
)
# Titta's messages are on the system's clock.
TITTA = replace(
    TOBII_RESEARCH,
    name="Titta TSV",
    columns={"t_ms": f"system_time_stamp|device_time_stamp|{_OWN_CLOCKS}"}
    | eyes("{eye}_gaze_point_on_display_area_{axis}", _SDK_VALIDITY),
)
ANALYTICS_SDK = Format(
    "Tobii Analytics SDK dump",
    "samples",
    Units.SCREEN_FRACTION,
    {"t_ms": "Time|Timestamp|RelTimestamp"}
    | eyes("{eye[0]}GazePos2d{axis}|{eye}GazePoint2D{axis}", "{eye[0]}Validity|{eye}Validity"),
    validity=CERTAINTY,
    lost_at=-1,
)

# E-Prime's column Stimulus often names a part of the trial, and no image.
_E_PRIME_RUNS = {"observer": "Subject", "recording": "Session", "trial": "TrialId"}
E_PRIME = Format(
    "E-Prime gazedata",
    "samples",
    Units.SCREEN_FRACTION,
    _E_PRIME_RUNS | {"t_ms": "TETTime|RTTime"} | eyes("{axis}GazePos{eye}Eye", "Validity{eye}Eye"),
    {"RTTime": 1},
    CERTAINTY,
    lost_at=-1,
)
E_PRIME_3 = replace(
    E_PRIME,
    columns=_E_PRIME_RUNS
    | {"t_ms": "RTTimeMicro|RTTime"}
    | eyes("GazePointPositionDisplay{axis}{eye}Eye", "GazePointValidity{eye}Eye"),
    ticks_ms={"RTTime": 1, "RTTimeMicro": MICROSECOND_MS},
    validity=FLAG,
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
    | point("CURRENT_FIX_{axis}")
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
    | eyes("{eye}_GAZE_{axis}", "{eye}_IN_BLINK")
    | point("AVERAGE_GAZE_{axis}"),
    {"TIMESTAMP": 1},
    {"0": True, "1": False},
    needs=("observer",),
)

FORMATS = (
    *tobii_programs.FORMATS,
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
    | eyes("{eye}_gaze_{axis}", "{eye}_status")
    | point("gaze_{axis}"),
    {"time": 1000},
    {str(code): code < 2 for code in range(26)},  # Now 2 for lost; once Tobii's 0 to 4.
)
