"""The files of psychopy_tobii_controller, and of psychopy_tobii_infant, which grew out of it."""

from dataclasses import replace

from highlighter.errors import InputError
from highlighter.formats.headings import FLAG, TOBII_STUDIO_ONLY, expand_eyes
from highlighter.formats.log_lines import Lines, SortedLines, SortLines
from highlighter.formats.logs import Log, LogFormat, read_log, sort_tobii_lines
from highlighter.formats.model import RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.notes import notes_for
from highlighter.tables.sheets import Sheet

add_note = notes_for(__name__)

_UNITS = {units.value: units for units in (Units.PIX, Units.HEIGHT, Units.NORM, Units.DEG)}
_BEYOND_OTHER_UNITS = 100  # No screen reaches so many degrees or centimetres from its centre.
_GIVE_UNITS = (
    "Give --units pix, height, norm or deg, as the experiment's window had. For cm, give "
    "--units deg, and the pixels in 1 cm as --px-per-deg."
)


def _read(sheet: Sheet, form: LogFormat, options: ImportOptions, sort: SortLines) -> RawGaze:
    log = read_log(sheet, form, options, sort).state_screen("recording resolution")
    gaze = log.label_trials(log.find_spans(options), options)
    return replace(gaze, units=_find_units(log, options))


def _read_controller(sheet: Sheet, form: LogFormat, options: ImportOptions) -> RawGaze:
    return _read(sheet, form, options, _sort_controller_lines)


def _sort_controller_lines(lines: Lines) -> SortedLines:
    found = sort_tobii_lines(lines)
    # An embedded event has a line of its own, whose gaze is interpolated and was never measured.
    return replace(found, is_gaze=found.is_gaze & ~found.is_message)


def _read_infant(sheet: Sheet, form: LogFormat, options: ImportOptions) -> RawGaze:
    return _read(sheet, form, options, sort_tobii_lines)


def _find_units(log: Log, options: ImportOptions) -> Units:
    """Return the window's units, which only the later files of psychopy_tobii_infant state."""
    source = log.gaze.source
    stated = set(log.find_stated(r"PsychoPy units\W+(\w+)")[0].dropna().str.lower())
    if len(stated) > 1:
        raise InputError(f"{source} joins recordings in different units. Import each by itself.")
    name = next(iter(stated), "")
    if name in _UNITS:
        if options.units not in (None, name):
            raise InputError(f"{source} says that its units are {name}. Leave out --units.")
        return _UNITS[name]
    if options.units in _UNITS:
        return _UNITS[options.units]
    if options.units:
        raise InputError(f"{source} has gaze from the window's centre, with y up. {_GIVE_UNITS}")
    if name:
        raise InputError(f"{source} has gaze in '{name}'. {_GIVE_UNITS}")
    away = log.gaze.rows[["x", "y"]].dropna().abs().max(axis=1)
    if not (away > _BEYOND_OTHER_UNITS).mean() > 0.1:
        raise InputError(f"{source} does not say its window's units. {_GIVE_UNITS}")
    add_note(
        f"{source} does not say its window's units. They are taken to be pix, since the "
        "positions are too large for any other."
    )
    return Units.PIX


_CONTROLLER = LogFormat(
    "psychopy_tobii_controller",
    "samples",
    Units.PIX,
    {"t_ms": "TimeStamp", "event": "Event"} | expand_eyes("GazePoint{axis}{eye}", "Validity{eye}"),
    {"TimeStamp": 1},
    FLAG,
    needs=("left_validity", "right_validity"),
    marks=("PupilLeft", "PupilRight"),
    foreign=TOBII_STUDIO_ONLY,
    names_scenes=True,
    read=_read_controller,
    top="Session Start|Event recording mode|PsychoPy units",
)
_INFANT = replace(
    _CONTROLLER,
    name="psychopy_tobii_infant",
    marks=("PupilValidityLeft", "PupilSizeLeft"),
    read=_read_infant,
)
FORMATS = _CONTROLLER, _INFANT
