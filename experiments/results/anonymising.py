"""Taking out of recordings and tables what an export is to leave out."""

import json
import re
import secrets
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import tomlkit

from experiments.results.omissions import CODES, DATES, IMAGE_NAMES, IMAGES, SERIALS, Omission
from highlighter.recording.model import Recording
from highlighter.tables.names import match_names
from highlighter.tracking.base import GAZE_COLUMNS

PERSON, OBSERVER, IMAGE, CASE, PICTURE = "person", "observer", "image", "case", "picture"

Aliases = Sequence[tuple[str, str, str]]  # Each name's kind, the name, and what stands for it.

_OMITTED_WITH = {PERSON: CODES, OBSERVER: CODES} | dict.fromkeys(
    (IMAGE, CASE, PICTURE), IMAGE_NAMES
)
_NAME_COLUMNS = {"trainer": OBSERVER, "lesion": CASE}
_NAME_COLUMNS |= dict.fromkeys(("stimulus", "scanpath_of", "image"), IMAGE)
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # No vowels, so that they spell no word.
_CLOCK = re.compile(r"time|clock|date|stamp|utc", re.IGNORECASE)
_LEAST_DATE = 1e9  # In seconds since 1970, or in any finer unit, today is more than this.


class Anonymiser:
    """Gives each name a random one, which says nothing of the name or of its place in any order."""

    def __init__(
        self, omitted: Collection[Omission], stimuli: Iterable[str], given: Aliases = ()
    ) -> None:
        self.omitted, self._stimuli = frozenset(omitted), list(stimuli)
        self.hides_text = bool(self.omitted - {IMAGES})  # Free text can hold any of the others.
        self._aliases: dict[tuple[str, str], str] = {
            (kind, name): alias for kind, name, alias in given
        }
        self._drawn = {alias.removeprefix(kind) for kind, _, alias in given}

    @property
    def aliases(self) -> Aliases:
        return [(*named, alias) for named, alias in sorted(self._aliases.items())]

    @property
    def key(self) -> pd.DataFrame:
        """What each alias stands for. It stays in the study."""
        return pd.DataFrame(self.aliases, columns=["kind", "name", "exported_as"])

    def rename(self, kind: str, name: str) -> str:
        if not name or _OMITTED_WITH[kind] not in self.omitted:
            return name
        while (kind, name) not in self._aliases:
            letters = "".join(secrets.choice(_LETTERS) for _ in range(6))
            if letters not in self._drawn:
                self._drawn.add(letters)
                self._aliases[kind, name] = kind + letters
        return self._aliases[kind, name]

    def rename_columns(self, table: pd.DataFrame, people: str = PERSON) -> pd.DataFrame:
        """Rename all names in a table. `people` says who is in its column `observer`."""
        renamed = table.copy(deep=False)
        for column, kind in (_NAME_COLUMNS | {"observer": people}).items():
            if column in table and _OMITTED_WITH[kind] in self.omitted:
                aliases = {
                    name: self.rename(kind, name) for name in table[column].dropna().unique()
                }
                renamed[column] = table[column].map(aliases)
        return renamed

    def hide_clock(self, fixations: pd.DataFrame, viewing: list[str]) -> pd.DataFrame:
        """Count from each viewing's start those onsets that another program gave as dates."""
        if DATES not in self.omitted or "onset_ms" not in fixations:
            return fixations
        first_ms = fixations.groupby(viewing, dropna=False)["onset_ms"].transform("min")
        return fixations.assign(
            onset_ms=fixations["onset_ms"] - first_ms.where(first_ms > _LEAST_DATE, 0)
        )

    def clean(self, recording: Recording) -> Recording:
        """Return a recording for `highlighter.bids`, which exports only some of its fields."""
        if not self.hides_text:
            return recording
        session, launches = recording.session, recording.launches
        tables: dict[str, Any] = {n: self.rename_columns(t) for n, t in recording.tables.items()}
        tables["log"] = recording.log.assign(detail="")
        tables["calibrations"] = recording.calibrations.assign(fault="")
        details = launches["tracker_details"].map(self._clean_details)
        tables["launches"] = launches.assign(lighting="", tracker_details=details)
        if DATES in self.omitted:
            tables["samples"] = _drop_clocks(recording.samples)
        names = {
            "participant": self.rename(PERSON, session["participant"]),
            "trainer": self.rename(OBSERVER, session["trainer"]),
            "protocol": tomlkit.dumps(self.clean_protocol(session["protocol"])),
        }
        return replace(recording, session=session | names, **tables)

    def clean_protocol(self, text: str) -> dict[str, Any]:
        """Return a protocol's settings, with its images renamed and without its comments."""
        settings = tomlkit.parse(text).unwrap()
        if IMAGE_NAMES in self.omitted:
            for typed in settings.get("fixed_sets", {}).values():
                spelled = match_names(typed, self._stimuli)
                typed[:] = sorted(self.rename(IMAGE, spelled.get(name, name)) for name in typed)
            self._rename_pictures(settings)
        return settings

    def _rename_pictures(self, setting: object) -> None:
        if isinstance(setting, dict):
            if isinstance(picture := setting.get("picture"), str):
                setting["picture"] = self.rename(PICTURE, picture)
            setting = list(setting.values())
        for each in setting if isinstance(setting, list) else ():
            self._rename_pictures(each)

    def _clean_details(self, text: str) -> str:
        details = json.loads(text)
        if SERIALS in self.omitted and (serial := details.pop("serial_number", None)):
            details = {name: each for name, each in details.items() if str(serial) not in str(each)}
        return json.dumps(details)


def _drop_clocks(samples: pd.DataFrame) -> pd.DataFrame:
    """Drop the tracker's own times, which count from a date or from when it was switched on."""
    clocks = [
        name
        for name in samples.columns.drop(list(GAZE_COLUMNS), errors="ignore")
        if _CLOCK.search(name) or samples[name].median() > _LEAST_DATE
    ]
    return samples.drop(columns=clocks)
