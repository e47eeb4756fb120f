"""Tables that the user's options describe, and formats that supply such options themselves."""

from dataclasses import dataclass, replace
from pathlib import Path

from highlighter.errors import InputError, itemise
from highlighter.formats import clocks
from highlighter.formats.matching import normalise_heading
from highlighter.formats.model import Format, RawGaze
from highlighter.formats.options import TOP_LEFT, ImportOptions
from highlighter.formats.recognition import Recogniser
from highlighter.formats.rows import read_rows
from highlighter.formats.selection import (
    blank_invalid,
    find_tested_columns,
    select_rows,
    sort_by_time,
)
from highlighter.notes import notes_for
from highlighter.tables.conditions import Condition
from highlighter.tables.numbered import is_column_number, open_numbered_sheet
from highlighter.tables.schema import POINTS
from highlighter.tables.sheets import LoadedSheet, Sheet, open_sheet

add_note = notes_for(__name__)

_TIMES = ("t_ms", "onset_ms", "duration_ms")
_NUMBERS = (*_TIMES, *(axis for point in POINTS for axis in point))


@dataclass(frozen=True)
class DescribedFormat(Format):
    """A format with its own defaults for --origin and --valid. A note tells of each."""

    origin: str = TOP_LEFT
    valid: tuple[Condition, ...] = ()  # Those whose column a file lacks are passed over.
    is_interleaved: bool = False  # Whether neighbouring rows may be out of order in time.
    caution: str = ""  # What a note says of every such file.


def open_table(path: Path, options: ImportOptions) -> tuple[Sheet, ImportOptions]:
    """Find the header. The options that come back have a heading for each column's number."""
    columns = dict(options.columns or {})
    numbers = {ours: int(name) for ours, name in columns.items() if is_column_number(name)}
    if not (of_numbers := {number for ours, number in numbers.items() if ours in _NUMBERS}):
        sheet = open_sheet(path, Recogniser(str(path), columns), options.encoding)
    else:
        sheet = open_numbered_sheet(path, of_numbers, options.encoding)
    for ours, number in numbers.items():
        if columns[ours] not in sheet.headings and 0 < number <= len(sheet.headings):
            columns[ours] = sheet.headings[number - 1]
    return sheet, replace(options, columns=columns)


def refuse_table_options(gaze: RawGaze, options: ImportOptions) -> None:
    """Refuse them for a file that its program's own reader has read."""
    if names := _list_table_options(options):
        raise InputError(
            f"{gaze.source} is {gaze.format.name}, whose rows, times and lost gaze are known. "
            f"Leave out {itemise(names)}."
        )


def _list_table_options(options: ImportOptions) -> list[str]:
    """Return the given options that only a table can follow."""
    given = {"--valid": options.valid, "--rows": options.rows, "--time-unit": options.time_unit}
    return [name for name, value in given.items() if value]


def is_described_in_full(options: ImportOptions) -> bool:
    """Say whether the options ask for a file to be read as a table, whoever wrote it."""
    named = set(options.columns or ())
    has_point = any(named >= set(point) for point in POINTS)
    return has_point and not named.isdisjoint(_TIMES) and bool(_list_table_options(options))


def read_known_table(
    sheet: Sheet, form: Format, places: dict[str, int], options: ImportOptions
) -> RawGaze:
    """Read a program's table, and follow --rows, --valid and --time-unit."""
    headings = {role: sheet.headings[place] for role, place in places.items()}
    form, duration_tick_ms = _apply_time_unit(form, headings, options, sheet.source)
    valid, left_out = options.valid, dict[str, int]()
    if isinstance(form, DescribedFormat):
        valid = valid or _take_own_conditions(form, sheet)
        if form.caution:
            add_note(f"{sheet.source}: {form.caution}")
    is_interleaved = isinstance(form, DescribedFormat) and form.is_interleaved
    if valid or options.rows or is_interleaved:
        tests = find_tested_columns(sheet, valid, "--valid")
        kept = sorted({*places.values(), *(place for place, _ in tests)})
        cells, left_out = select_rows(sheet, options.rows, kept)
        places = {role: kept.index(place) for role, place in places.items()}
        tests = [(kept.index(place), each) for place, each in tests]
        cells = blank_invalid(cells, places, tests)
        sheet = LoadedSheet(sort_by_time(cells, places["t_ms"]) if is_interleaved else cells)
    gaze = read_rows(sheet, form, places)
    if duration_tick_ms != 1:
        gaze = gaze.assign(duration_ms=gaze.rows["duration_ms"] * duration_tick_ms)
    return replace(gaze, left_out={**left_out, **gaze.left_out})


def _take_own_conditions(form: DescribedFormat, sheet: Sheet) -> tuple[Condition, ...]:
    valid = tuple(each for each in form.valid if each.find_column(sheet.headings) is not None)
    if valid:
        typed = " ".join(f'--valid "{each}"' for each in valid)
        add_note(
            f"{sheet.source}: poor gaze counts as lost, as with {typed}. "
            "Give your own --valid to change that."
        )
    return valid


def _apply_time_unit(
    form: Format, headings: dict[str, str], options: ImportOptions, source: str
) -> tuple[Format, float]:
    """Return the format with the clocks' units, and the factor that durations still need."""
    own = {normalise_heading(name): ms for name, ms in form.ticks_ms.items()}
    ticks_ms, duration_tick_ms = dict(form.ticks_ms), 1.0
    for role, wanted_ms in options.find_ticks_ms().items():
        if (heading := headings.get(role)) is None:
            continue
        known_ms = clocks.parse_tick_ms(heading) or own.get(normalise_heading(heading))
        if role == "duration_ms" and role not in (options.columns or {}):
            known_ms = known_ms or 1
        if known_ms and known_ms != wanted_ms:
            raise InputError(
                f"In {source} ({form.name}), a unit of '{heading}' is {known_ms:g} ms. "
                "Leave out --time-unit."
            )
        if not known_ms and role == "duration_ms":
            duration_tick_ms = wanted_ms
        elif not known_ms:
            ticks_ms[heading] = wanted_ms
    return replace(form, ticks_ms=ticks_ms), duration_tick_ms
