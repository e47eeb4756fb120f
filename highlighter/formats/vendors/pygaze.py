"""The logs that PyGaze, and so OpenSesame, writes for Tobii's trackers and the EyeTribe."""

from dataclasses import replace

from highlighter.formats.headings import (
    CERTAINTY,
    FLAG,
    TOBII_STUDIO_ONLY,
    expand_eyes,
    expand_point,
)
from highlighter.formats.log_lines import Lines, SortedLines
from highlighter.formats.logs import LogFormat, read_log, sort_tobii_lines
from highlighter.formats.model import RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.tables.sheets import Sheet

_RESOLUTION = "(?:display|recording) resolution"
_RECORDING = "start_recording", "stop_recording"  # The EyeTribe's log always has these.
# Bits of the EyeTribe's state. Its bit for gaze is also unset while only one eye is tracked.
_FAILED, _LOST = 8, 16


def _read_tobii(sheet: Sheet, form: LogFormat, options: ImportOptions) -> RawGaze:
    log = read_log(sheet, form, options, _sort_tobii_lines).state_screen(_RESOLUTION)
    return log.label_trials(log.find_spans(options), options)


def _sort_tobii_lines(lines: Lines) -> SortedLines:
    found = sort_tobii_lines(lines)
    # A message with tabs in it reaches into the columns of the gaze.
    return replace(found, is_gaze=found.is_gaze & ~found.is_message)


def _read_eyetribe(sheet: Sheet, form: LogFormat, options: ImportOptions) -> RawGaze:
    log = read_log(sheet, form, options, _sort_eyetribe_lines).state_screen(_RESOLUTION)
    spans = log.find_spans(replace(options, trial_end=None))
    return log.label_trials(log.find_spans(options, () if spans else [_RECORDING]), options)


def _sort_eyetribe_lines(lines: Lines) -> SortedLines:
    is_message = lines.is_word("message_type", "MSG")
    is_gaze = (lines.has_number("t_ms") | lines.has_number("x")) & ~is_message
    times, texts = lines.get_texts("message_time"), lines.get_texts("validity")
    return SortedLines(is_gaze, is_message, times, texts)


_TOBII = LogFormat(
    "PyGaze Tobii log",
    "samples",
    Units.SCREEN_PX,
    # Not the mean point: the legacy log has it in other units than the eyes.
    {"t_ms": "TimeStamp", "event": "Event"} | expand_eyes("GazePoint{axis}{eye}", "Validity{eye}"),
    {"TimeStamp": 1},
    FLAG,
    lost_at=-1,
    needs=("event", "left_validity", "right_validity"),
    marks=("PupilValidityLeft", "PupilSizeLeft"),
    names_scenes=True,
    priority=1,
    read=_read_tobii,
    top=r"pygaze initiation|TimeStamp\tEvent",
)
_LEGACY = replace(
    _TOBII,
    name="PyGaze legacy Tobii log",
    validity=CERTAINTY,
    marks=(),
    foreign=f"PupilLeft|PupilSizeLeft|{TOBII_STUDIO_ONLY}",
    priority=-1,
    top=r'pygaze initiation|Recording resolution[\s,;"]+\d',  # Tobii Studio puts a colon there.
)
_EYETRIBE = LogFormat(
    "PyGaze EyeTribe log",
    "samples",
    Units.SCREEN_PX,
    {"t_ms": "time", "validity": "state", "message_type": "timestamp", "message_time": "fix"}
    | expand_point("raw{axis}"),  # Not `avgx` and `avgy`, which are smoothed.
    {"time": 1},
    {str(state): not state & (_FAILED | _LOST) for state in range(32)},
    lost_at=0,
    marks=("timestamp", "fix", "state", "psize"),
    names_scenes=True,
    priority=1,
    read=_read_eyetribe,
)
FORMATS = _TOBII, _LEGACY, _EYETRIBE
