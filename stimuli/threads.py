"""Working on several images at once."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from joblib import cpu_count

T = TypeVar("T")
R = TypeVar("R")

_MAX_THREADS = 4  # Each may hold dozens of full-size images at once.


def in_threads(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map in batches, so that nothing piles up or runs on when the caller is slow or stops."""
    threads, waiting = min(cpu_count(), _MAX_THREADS), iter(items)
    with ThreadPoolExecutor(threads) as pool:
        while batch := list(islice(waiting, threads)):
            yield from pool.map(work, batch)
