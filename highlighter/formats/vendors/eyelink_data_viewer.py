"""The fixation and sample reports of SR Research's EyeLink Data Viewer."""

from highlighter.formats.headings import expand_eyes, expand_point
from highlighter.formats.model import Format
from highlighter.formats.options import Units

_RUNS = {
    "observer": "RECORDING_SESSION_LABEL|DATA_FILE",
    "trial": "TRIAL_INDEX|TRIAL_LABEL",
}
FIXATIONS = Format(
    "EyeLink Data Viewer fixation report",
    "fixations",
    Units.SCREEN_PX,
    _RUNS
    | expand_point("CURRENT_FIX_{axis}")
    | {"onset_ms": "CURRENT_FIX_START", "duration_ms": "CURRENT_FIX_DURATION"},
    {"CURRENT_FIX_START": 1},
    onsets_restart=True,
)
SAMPLES = Format(
    "EyeLink Data Viewer sample report",
    "samples",
    Units.SCREEN_PX,
    _RUNS
    | {"t_ms": "TIMESTAMP"}
    | expand_eyes("{eye}_GAZE_{axis}", "{eye}_IN_BLINK")
    | expand_point("AVERAGE_GAZE_{axis}"),
    {"TIMESTAMP": 1},
    {"0": True, "1": False},
    marks=(
        "RECORDING_SESSION_LABEL|LEFT_IN_BLINK|RIGHT_IN_BLINK|LEFT_IN_SACCADE|RIGHT_IN_SACCADE|"
        "LEFT_FIX_INDEX|RIGHT_FIX_INDEX|SAMPLE_MESSAGE|SAMPLE_BUTTON|IP_LABEL|=TRIAL_INDEX|"
        "=TRIAL_LABEL|=DATA_FILE|=AVERAGE_GAZE_X|=LEFT_PUPIL_SIZE|=RIGHT_PUPIL_SIZE",
    ),
)

FORMATS = FIXATIONS, SAMPLES
