"""Matching a table's headings to the columns that we want."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from highlighter.errors import InputError, itemise, suggest
from highlighter.notes import notes_for
from highlighter.tables.schema import KNOWN_COLUMNS, Schema

add_note = notes_for(__name__)

MAX_HEADER_ROW = 200


def fold_heading(heading: str) -> str:
    """Make 'Duration (ms)' and 'duration_ms' alike."""
    return re.sub(r"[\s_.()\[\]\ufeff-]", "", heading).casefold()


class HeaderSearch(Protocol):
    """What a reader asks, to find the header among a file's top rows."""

    @property
    def source(self) -> str: ...

    def find_missing(self, headings: Sequence[str]) -> list[str]: ...

    def find_header_row(self, rows: Iterable[Sequence[str]]) -> int: ...


@dataclass(frozen=True)
class SchemaSearch:
    """The search for a schema's columns in one table. `theirs` is the --column mapping."""

    schema: Schema
    source: str
    theirs: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A command passes one --column mapping to all its tables. Each takes its own columns.
        for ours in self.theirs:
            if ours not in self.schema.kinds and ours not in KNOWN_COLUMNS:
                raise InputError(
                    f"--column takes OURS=THEIRS, and '{ours}' is not one of our columns for "
                    f"{self.source}. {suggest(ours, self.schema.kinds)}"
                )

    def find_missing(self, headings: Sequence[str]) -> list[str]:
        """Return the required columns that these headings lack."""
        keys = {fold_heading(heading) for heading in headings}
        return [
            ours
            for ours in self.schema.required
            if keys.isdisjoint(
                {
                    fold_heading(self._choose_heading(ours, keys)),
                    fold_heading(self.theirs.get(ours, ours)),
                }
            )
        ]

    def _choose_heading(self, ours: str, keys: Container[str]) -> str:
        """Return the heading to look for where the user names none."""
        alias = self.schema.aliases.get(ours, ours)
        return alias if fold_heading(alias) in keys and fold_heading(ours) not in keys else ours

    def find_header_row(self, rows: Iterable[Sequence[str]]) -> int:
        """Return the index of the first row that has every required column."""
        filled = []
        for index, row in enumerate(rows):
            if not self.find_missing(row):
                return index
            if any(map(str.strip, row)):
                filled.append(row)
        if not filled:
            raise InputError(
                f"{self.source} has no header. It needs a row with the columns "
                f"{itemise(self.schema.required, 20)}, and the data below it."
            )
        nearest = min(filled, key=lambda row: len(self.find_missing(row)))
        missing = self.find_missing(nearest)
        found = [repr(heading[:40]) for heading in nearest if heading]
        raise InputError(
            f"{self.source} has no column {itemise(self.theirs.get(m, m) for m in missing)}. "
            f"Its columns seem to be {itemise(found, 20)}. Add or rename the column, "
            f"or give its name with --column {missing[0]}=NAME."
        )

    def name_columns(self, headings: Sequence[str]) -> list[str]:
        """Return a distinct name for each heading: ours if we want it, else its own."""
        self.find_header_row([headings])
        keys = [fold_heading(heading) for heading in headings]
        ours_at: dict[int, str] = {}
        # Mapped columns choose first, as their heading may be one of our other names.
        for ours in sorted(self.schema.kinds, key=lambda name: name not in self.theirs):
            heading = self.theirs.get(ours, self._choose_heading(ours, keys))
            if ours in self.theirs and fold_heading(heading) not in keys:
                add_note(f"{self.source} has no column '{heading}', so looking for '{ours}'.")
                heading = self._choose_heading(ours, keys)
            places = [
                i for i, key in enumerate(keys) if key == fold_heading(heading) and i not in ours_at
            ]
            if (
                len(exact := [i for i in places if headings[i].strip() == heading]) == 1
                and ours in self.theirs
            ):
                places = exact  # The user has said which of TRIAL_INDEX and Trial_Index_ is meant.
            if len(places) > 1:
                raise InputError(
                    f"{self.source} has {len(places)} columns called '{heading}' (columns "
                    f"{itemise(place + 1 for place in places)}). Rename or delete all but one."
                )
            if places:
                ours_at[places[0]] = ours
            elif ours in self.schema.required:
                raise InputError(
                    f"{self.source} has no column left for {ours}, as --column gives '{heading}' "
                    f"to another. Name one with --column {ours}=NAME."
                )
        names, taken = [], set(self.schema.kinds)
        for index, heading in enumerate(headings):
            name = heading.strip() or "unnamed"
            while name in taken:
                name += f"_{index + 1}"
            taken.add(name)
            names.append(ours_at.get(index, name))
        return names
