"""Matching image names between tables, with or without their extension."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from analysis.readers.arrays import Ints

# Only a picture's extension goes: the dot in "case.12" is part of the name.
EXTENSION = re.compile(r"\.(jpe?g|png|tiff?|bmp|webp|gif|dcm)$", re.IGNORECASE)


def places(names: Iterable[str], known: Sequence[str]) -> Ints:
    """Return each name's index in `known`, or -1 where it matches none or several."""
    exact = _once(known)
    stems = [_stem(name) for name in known]
    by_stem = _once(stems)
    by_file = _once([stem.rpartition("/")[2] for stem in stems])
    return np.array(
        [exact.get(n, by_stem.get(_stem(n), by_file.get(_stem(n), -1))) for n in names], np.intp
    )


def _stem(name: str) -> str:
    return EXTENSION.sub("", name).replace("\\", "/")


def _once(keys: Sequence[str]) -> dict[str, int]:
    counts = Counter(keys)
    return {key: index if counts[key] == 1 else -1 for index, key in enumerate(keys)}
