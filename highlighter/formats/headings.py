"""The parts that several formats' descriptions share."""

MICROSECOND_MS = 0.001
# Older Tobii programs rate each eye from 0 (certain) to 4 (lost).
CERTAINTY = {"0": True, "1": True, "2": False, "3": False, "4": False}
WORDS = {"valid": True, "invalid": False}
FLAG = {"1": True, "true": True, "0": False, "false": False, **WORDS}
# Titta, and people's own scripts, save the fields of Tobii's SDK under the SDK's names.
TOBII_SDK_VALIDITY = "{eye}_gaze_point_validity|{eye}_gaze_point_valid"
TOBII_SDK_TICKS_MS = {"device_time_stamp": MICROSECOND_MS, "system_time_stamp": MICROSECOND_MS}
TOBII_SDK_OWN_CLOCKS = "timestamp_computer|timestamp|time"  # What people add to those fields.
# Scripts for Tobii's trackers copy Studio's headings for the time and the gaze, but not these.
TOBII_STUDIO_ONLY = (
    "CamXLeft|CamXRight|DateTimeStampStartOffset|MicroSecondTimestamp|"
    "AbsoluteMicroSecondTimestamp|StimuliName|StimuliID|MediaPosX|MappedGazeDataPointX|"
    "MappedFixationPointX|AoiIds|WebGroupImage"
)
# Most of Pro Lab's headings are Studio's with spaces. These are not.
TOBII_PRO_LAB_ONLY = (
    "PresentedStimulusName|PresentedMediaName|EyeMovementType|EyeMovementTypeIndex|"
    "RecordingResolutionWidth|GazePointX(DACSpx)|GazePointLeftX(DACSpx)|GazePointRightX(DACSpx)|"
    "GazePointX(MCSnorm)|FixationPointX(DACSpx)|FixationPointX(MCSnorm)"
)


def expand_point(headings: str, eye: str = "") -> dict[str, str]:
    """Return the columns of one point, with {axis} and {eye} filled in."""
    return {f"{eye}_{axis}".lstrip("_"): headings.format(axis=axis, eye=eye) for axis in "xy"}


def expand_eyes(headings: str, validity: str = "") -> dict[str, str]:
    """Fill in {eye} and {axis} for both eyes. {eye[0]} is the eye's first letter."""
    columns: dict[str, str] = {}
    for eye in ("left", "right"):
        columns |= expand_point(headings, eye) | {f"{eye}_validity": validity.format(eye=eye)}
    return columns
