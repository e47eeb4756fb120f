"""Finding one's way in a dataset: the names of its files, and the sidecars that they inherit."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from highlighter.bids.files import JsonObject
from highlighter.bids.terms import DESCRIPTION, EYETRACK, X
from highlighter.errors import InputError
from highlighter.limits import require_at_most

MAX_SIDECAR_BYTES = 20_000_000
_NAME = re.compile(r"(?:(.*)_)?([a-z0-9]+)\.(tsv(?:\.gz)?|json)", re.IGNORECASE)
_SUFFIXES = ("physio", EYETRACK)  # The second is that of the specification's drafts.
_OF_A_RUN = (*_SUFFIXES, "physioevents", "events", "stim", "scans", "sessions")
_KEYS = ("sub", "task", "recording")
_NOT_RAW = ("derivatives", "sourcedata")


class Name(NamedTuple):
    """A file's name. A part that is no pair, as converters leave it, is an entity with no value."""

    entities: dict[str, str]
    suffix: str
    extension: str

    @property
    def run(self) -> frozenset[tuple[str, str]]:
        """What the files of all the eyes in one run have in common."""
        return frozenset(each for each in self.entities.items() if each[0] != "recording")


def parse_name(path: Path) -> Name:
    if not (found := _NAME.fullmatch(path.name)):
        return Name({}, "", "")
    pairs = (part.partition("-") for part in (found[1] or "").split("_") if part)
    return Name({key: value for key, _, value in pairs}, found[2].lower(), found[3].lower())


def holds_samples(path: Path) -> bool:
    """Say whether a file is named as one of samples, from any kind of sensor."""
    name = parse_name(path)
    if name.suffix not in _SUFFIXES or name.extension == "json":
        return False
    return belongs_to_run(path) or bool(list_inherited(path, name.suffix, "json"))


def holds_gaze(path: Path) -> bool:
    """Go by the sidecar. Where that is missing or broken go by the name, so that it is reported."""
    if not holds_samples(path):
        return False
    name = parse_name(path)
    try:
        sidecar = read_sidecar(path, name.suffix)
    except InputError:
        sidecar = {}
    if name.suffix == EYETRACK or sidecar.get("PhysioType") == EYETRACK:
        return True
    if isinstance(columns := sidecar.get("Columns"), list):
        return any(str(column).endswith(X) for column in columns)
    return name.entities.get("recording", "").startswith(("eye", "left", "right", "cyclopean"))


def belongs_to_run(path: Path) -> bool:
    name = parse_name(path)
    return name.suffix in _OF_A_RUN and any(name.entities.get(key) for key in _KEYS)


def list_eye_files(path: Path) -> list[Path]:
    """Return the files of gaze that were recorded with this one, itself included."""
    own, path = parse_name(path), path.parent / path.name
    names = {file: parse_name(file) for file in sorted(path.parent.iterdir())}
    # An unpacked copy beside a file is the same eye again.
    by_label = {
        name.entities.get("recording"): file
        for file, name in (*names.items(), (path, own))
        if (name.run, name.suffix) == (own.run, own.suffix) and holds_gaze(file)
    }
    return sorted(by_label.values())


def find_root(path: Path) -> Path | None:
    """Return the folder of the dataset that a file is in."""
    return next((each for each in _list_parents(path) if (each / DESCRIPTION).is_file()), None)


def is_raw(path: Path) -> bool:
    return not any(
        each.name in _NOT_RAW and (each.parent / DESCRIPTION).is_file()
        for each in _list_parents(path)
    )


def list_inherited(path: Path, suffix: str, extension: str) -> list[Path]:
    """Return the files that apply to this one by the inheritance principle, the nearest last."""
    own, found = parse_name(path).entities.items(), []
    for folder in _list_levels(path):
        names = {file: parse_name(file) for file in sorted(folder.glob("*.*"))}
        fitting = [
            file
            for file, name in names.items()
            if name.suffix == suffix and name.extension.startswith(extension)
            if name.entities.items() <= own
        ]
        found += sorted(fitting, key=lambda file: len(parse_name(file).entities))
    return found


def read_sidecar(path: Path, suffix: str) -> JsonObject:
    """Return all that the JSON files with this suffix say of a file."""
    fields: JsonObject = {}
    for file in list_inherited(path, suffix, "json"):
        fields |= read_json(file)
    return fields


def read_json(path: Path) -> JsonObject:
    fix = "Correct it in a text editor, or copy it from the dataset again."
    try:
        require_at_most(MAX_SIDECAR_BYTES, path.stat().st_size, "bytes", path, fix)
        fields = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be opened ({error.strerror}). Copy it again.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). {fix}") from None
    if not isinstance(fields, dict):
        raise InputError(f"{path} does not hold fields between {{ and }}. {fix}")
    return fields


def look_up(fields: Any, *keys: str) -> Any:
    """Return a field that lies within others, or None."""
    for key in keys:
        fields = fields.get(key) if isinstance(fields, dict) else None
    return fields


def _list_parents(path: Path) -> list[Path]:
    # The file itself may be a link into a store, as DataLad makes it.
    folder = path.parent.resolve()
    return [folder, *folder.parents]


def _list_levels(path: Path) -> list[Path]:
    """Return the folders from the dataset's top down to the file's own."""
    parents = _list_parents(path)
    subject = f"sub-{parse_name(path).entities.get('sub')}"
    above_subject = next((each.parent for each in parents[:3] if each.name == subject), parents[0])
    return parents[: parents.index(find_root(path) or above_subject) + 1][::-1]
