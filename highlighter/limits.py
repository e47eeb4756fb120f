"""Refusing an input for its size, before the work starts. See docs/reference/limits.md."""

from collections.abc import Iterable
from typing import Any

from highlighter.errors import InputError

MAX_HDF5_BYTES = 20 * 10**9


def require_at_most(most: int, count: int, things: str, source: object, fix: str) -> None:
    if count > most:
        raise InputError(f"{source} has {count:,} {things}, over the limit of {most:,}. {fix}")


def require_small_hdf5(file: Any, source: object) -> None:
    items: list[Any] = []
    file.visititems(lambda _, item: items.append(item))
    require_small_arrays((int(getattr(item, "nbytes", 0)) for item in items), source)


def require_small_arrays(sizes_bytes: Iterable[int], source: object) -> None:
    """Refuse arrays that are too large. A compressed or damaged file can be far smaller."""
    fix = "If it cannot be so long, it is damaged: restore it from a backup."
    require_at_most(MAX_HDF5_BYTES, sum(sizes_bytes), "bytes once unpacked", source, fix)
