"""When a file's heading is the one that a format names."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from highlighter.formats.clocks import strip_unit

# A clock's heading may hold the moment at which it started, as in TIME(2000/01/31 09:30:00.000).
_DATE = re.compile(r"[\W_]\d{4}[\W_]\d\d[\W_]\d\d[\W\d_]{0,20}$")


@lru_cache(4096)
def normalise_heading(heading: str, *, keep_unit: bool = False) -> str:
    """Make 'Gaze point X [DACS px]' and 'gaze_point_x_(DACSpx)' alike."""
    name = heading if keep_unit else _DATE.sub("date", strip_unit(heading))
    return re.sub(r"[\W_]", "", name).casefold()


def list_keys(headings: Iterable[str]) -> set[str]:
    """Return the spellings by which a format's columns and marks find these headings."""
    spellings = normalise_heading, _keep_spaces, "={}".format
    return {spell(heading.strip()) for heading in headings for spell in spellings}


@lru_cache(256)
def spell_marks(marks: str) -> frozenset[str]:
    return frozenset(
        mark if mark[0] == "=" else _keep_spaces(mark) for mark in marks.split("|") if mark
    )


def find_headings(
    names: Iterable[str], headings: Sequence[str], *, keep_unit: bool = False
) -> list[int]:
    """Return the places of the headings closest to the first name that any matches."""
    keys = [normalise_heading(heading, keep_unit=keep_unit) for heading in headings]
    for name in filter(None, names):
        wanted = normalise_heading(name, keep_unit=keep_unit)
        if found := [place for place, key in enumerate(keys) if key == wanted]:
            closeness = {place: _rate_closeness(headings[place].strip(), name) for place in found}
            best = max(closeness.values())
            return [place for place in found if closeness[place] == best]
    return []


def _rate_closeness(heading: str, name: str) -> tuple[bool, ...]:
    """Rank TRIAL_INDEX above trial_index, and that above Trial_Index_."""
    return heading == name, strip_unit(heading) == name, heading.casefold() == name.casefold()


def _keep_spaces(heading: str) -> str:
    """Normalise a heading but for its spaces, which R saves as dots."""
    return " ".join(filter(None, map(normalise_heading, re.split(r"[\s.]", strip_unit(heading)))))
