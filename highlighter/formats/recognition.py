"""Telling a file's format from its header, and which column plays which role."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from highlighter.errors import InputError, itemise
from highlighter.formats.known import list_table_formats
from highlighter.formats.matching import find_headings, list_keys, normalise_heading, spell_marks
from highlighter.formats.model import EYES, Format, NoExport
from highlighter.formats.options import Units
from highlighter.notes import notes_for
from highlighter.tables.column_option import require_gaze_columns
from highlighter.tables.labels import LABELS
from highlighter.tables.missing import NO_NUMBER
from highlighter.tables.numbered import is_number
from highlighter.tables.schema import GAZE_TABLE_COLUMNS, POINTS

add_note = notes_for(__name__)

_OUR_POINTS = {name: name for point in POINTS for name in point}
PLAIN = (
    Format("plain table", "samples", Units.IMAGE_PX, _OUR_POINTS | {"t_ms": "t_ms"}),
    Format(
        "plain table", "fixations", Units.IMAGE_PX, _OUR_POINTS | {"duration_ms": "duration_ms"}
    ),
)
_LABELS = [name for name in LABELS if name in GAZE_TABLE_COLUMNS]
_MAPPABLE = (*_LABELS, "t_ms", "onset_ms", "duration_ms", *_OUR_POINTS)
# The format's own columns that give way to one that the user names.
_REPLACES = {"x": (*_OUR_POINTS, *EYES), "left_x": EYES, "right_x": EYES, "stimulus": ("media",)}


@dataclass(frozen=True)
class Recogniser:
    """Finds the header of one file, and the format that it has."""

    source: str
    theirs: Mapping[str, str]  # The headings that --column gives.

    def __post_init__(self) -> None:
        require_gaze_columns(self.theirs, _MAPPABLE)

    def find_format(self, headings: Sequence[str]) -> Format | None:
        """Return the best program's format that these headings fit, or else a plain table's."""
        keys = list_keys(headings)
        whole_keys = {normalise_heading(heading, keep_unit=True) for heading in headings}
        mapped = {
            ours
            for ours, heading in self.theirs.items()
            if normalise_heading(heading, keep_unit=True) in whole_keys
        }
        times = mapped & {"t_ms", "duration_ms"}
        fitting: list[Format] = []
        for formats in list_table_formats():
            marked = [form for form in formats if _has_marks(form, keys)]
            if times == {"duration_ms"}:  # The user asks for the fixations of a file that has both.
                marked.sort(key=lambda form: form.kind != "fixations")
            own = (form for form in marked if _is_enough(form, _find_roles(form, keys) | times))
            fitting += islice(own, 1)
        if fitting:
            return max(fitting, key=lambda form: (form.priority, len(_find_roles(form, keys))))
        for form in sorted(PLAIN, key=lambda plain: "duration_ms" in mapped and plain is PLAIN[0]):
            roles = {
                role
                for role in form.columns
                if normalise_heading(role, keep_unit=True) in whole_keys
            }
            if _is_enough(form, mapped | roles):
                return form
        return None

    def find_missing(self, headings: Sequence[str]) -> list[str]:
        return [] if self.find_format(headings) else ["gaze"]

    def find_header_row(self, rows: Iterable[Sequence[str]]) -> int:
        widest: list[str] = []
        first_numbers: list[str] = []
        refused: list[Format] = []
        commented = None
        for index, row in enumerate(rows):
            if self.find_format(row):
                if not row[0].startswith("#"):
                    return index
                commented = index  # A program may list its columns above the header too.
            numbers = [cell.strip() for cell in row if is_number(cell)]
            if len(numbers) > 2 and not first_numbers:
                first_numbers = numbers
            names = [cell.strip()[:40] for cell in row if _is_name(cell)]
            widest = max(widest, names, key=lambda each: len(set(each)))
            refused = refused or _find_refused(list_keys(row))
        if commented is not None:
            return commented
        if refused:
            raise NoExport(f"{self.source} is {refused[0].name}. {refused[0].refusal}")
        if first_numbers and len(widest) < len(first_numbers):
            raise NoExport(
                f"{self.source} has no header: its first numbers are "
                f"{itemise(first_numbers, 12)}. Give the columns by their numbers, counting from "
                "1, as in --column t_ms=1 --column x=2 --column y=3. For fixations, give "
                "duration_ms instead of t_ms."
            )
        keys = {normalise_heading(name, keep_unit=True) for name in widest}
        absent = [
            n for n in self.theirs.values() if normalise_heading(n, keep_unit=True) not in keys
        ]
        lacks = f"It has no column {itemise(map(repr, absent))}. " if absent and widest else ""
        found = f"Its columns seem to be {itemise(map(repr, widest), 20)}" if widest else ""
        raise NoExport(
            f"{self.source} is no export that highlighter knows, or lacks its time or gaze "
            f"columns. {lacks}{found or 'It has no header'}. Export those too, or name them: "
            "--column x=NAME --column y=NAME, with --column t_ms=NAME for samples or "
            "--column duration_ms=NAME for fixations."
        )

    def find_places(self, form: Format, headings: Sequence[str]) -> dict[str, int]:
        """Return the column of each role that the file has."""
        mapped = {ours: name for ours, name in self.theirs.items() if ours in _MAPPABLE}
        if "observer" in mapped and not find_headings(
            [mapped["observer"]], headings, keep_unit=True
        ):
            # It may be meant for the table of groups.
            add_note(f"{self.source} has no column '{mapped.pop('observer')}' for the observer.")
        replaced = {role for ours in mapped for role in _REPLACES.get(ours, ())}
        places = {}
        for role, names in {**form.columns, **mapped}.items():
            if role in mapped:
                found = find_headings([names], headings, keep_unit=True)
                if not found:
                    raise InputError(
                        f"{self.source} has no column '{names}' for --column {role}. "
                        f"Its columns are {itemise(headings, 60)}."
                    )
            else:
                found = [] if role in replaced else find_headings(names.split("|"), headings)
            if len(found) > 1:
                raise InputError(
                    f"{self.source} has {len(found)} columns called '{headings[found[0]]}' "
                    f"(columns {itemise(place + 1 for place in found)}). Delete all but one."
                )
            if found:
                places[role] = found[0]
        for x, y in POINTS:
            if (x in places) != (y in places):
                raise InputError(
                    f"{self.source} has only one of {x} and {y}. Export both, or name both with "
                    f"--column {x}=NAME --column {y}=NAME."
                )
        # Skip the mean point if each eye is there, and event columns if rows state their type.
        spare = [*POINTS[0]] if places.keys() & {*EYES, "left_x", "right_x"} else []
        spare += ["event", "mouse"] if form.kind == "samples" and "row_type" in places else []
        return {role: place for role, place in places.items() if role not in spare}


def _is_name(cell: str) -> bool:
    is_value = is_number(cell) or cell.strip().lower() in NO_NUMBER
    return bool(re.search(r"[^\W\d_]", cell)) and not is_value


def _find_roles(form: Format, keys: set[str]) -> set[str]:
    """Return the format's roles for which one of these normalised headings is a column."""
    return {
        role
        for role, names in form.columns.items()
        if any(name and normalise_heading(name) in keys for name in names.split("|"))
    }


def _has_marks(form: Format, keys: set[str]) -> bool:
    is_foreign = bool(keys & spell_marks(form.foreign))
    return not is_foreign and all(keys & spell_marks(marks) for marks in form.marks)


def _find_refused(keys: set[str]) -> list[Format]:
    """Return the exports without gaze that these headings fit."""
    forms = (form for formats in list_table_formats() for form in formats)
    return [form for form in forms if form.refusal and _has_marks(form, keys)]


def _is_enough(form: Format, roles: set[str]) -> bool:
    """Say whether a file with these roles can be read in this format."""
    has_point = any(roles >= set(point) for point in POINTS) or not roles.isdisjoint(EYES)
    time = "t_ms" if form.kind == "samples" else "duration_ms"
    return has_point and roles >= {time, *form.needs}
