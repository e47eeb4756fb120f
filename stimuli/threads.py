"""Working on several images at once."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

from highlighter.workers import count_cores

T = TypeVar("T")
R = TypeVar("R")

_MAX_THREADS = 4  # Each may hold dozens of full-size images at once.


def map_in_threads(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map in batches, so that nothing piles up or runs on when the caller is slow or stops."""
    threads, waiting = min(count_cores(), _MAX_THREADS), iter(items)
    with ThreadPoolExecutor(threads) as pool:
        while batch := list(islice(waiting, threads)):
            # In the caller's context, so that the work's notes reach the caller's result.
            futures = [pool.submit(copy_context().run, work, item) for item in batch]
            yield from (future.result() for future in futures)
