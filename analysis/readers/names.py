"""Matching image names between tables, with or without their extension and folder."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from analysis.readers.arrays import Ints

# Only a picture's extension goes: the dot in "case.12" is part of the name.
EXTENSION = re.compile(r"\.(jpe?g|png|tiff?|bmp|webp|gif|dcm)$", re.IGNORECASE)


def places(names: Iterable[str], known: Sequence[str]) -> Ints:
    """Return each name's index in `known`, or -1 where it matches none or several."""
    names = list(names)
    exact = _once(known)
    found = {name: exact[name] for name in names if name in exact}
    for fold in (str, str.casefold):
        stems = {name: fold(_stem(name)) for name in names}
        matches = _matches(set(stems.values()), [fold(_stem(name)) for name in known])
        found = {name: matches[stem] for name, stem in stems.items() if stem in matches} | found
    return np.array([found.get(name, -1) for name in names], np.intp)


def _matches(stems: set[str], known: Sequence[str]) -> dict[str, int]:
    """Match whole, or else by a unique base name. Folders may be left off, but may not differ."""
    by_stem, by_base = _once(known), _once([_base(stem) for stem in known])
    sharing = Counter(map(_base, stems))
    matches = {}
    for stem in stems:
        if stem in by_stem:
            matches[stem] = by_stem[stem]
        elif (index := by_base.get(_base(stem), -1)) >= 0 and (
            known[index].endswith(f"/{stem}")
            or (stem.endswith(f"/{known[index]}") and sharing[_base(stem)] == 1)
        ):
            matches[stem] = index
    return matches


def _base(stem: str) -> str:
    return stem.rpartition("/")[2]


def _stem(name: str) -> str:
    return EXTENSION.sub("", name).replace("\\", "/")


def _once(keys: Sequence[str]) -> dict[str, int]:
    counts = Counter(keys)
    return {key: index if counts[key] == 1 else -1 for index, key in enumerate(keys)}
