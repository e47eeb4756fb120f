"""Random halves of each reader's reads in each cluster, as fingerprints of accuracy."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from analysis.readers.arrays import Floats, Ints, shuffled_by, sums
from analysis.readers.scoring import Reads
from analysis.readers.thesis.preprocessing import home_cells, units

BATCH = 20
Halves = Iterator[tuple[Floats, Floats]]  # Each of the two is (iterations, readers, clusters).


def halves(reads: Reads, iterations: int, rng: np.random.Generator) -> Halves:
    """Yield batches, over the readers and clusters that have reads. Each needs two in each."""
    every = home_cells(reads, np.arange(len(reads.reader)))
    is_used = np.bincount(every) > 0
    cell = (is_used.cumsum() - 1)[every]
    count, correct = np.bincount(cell), np.bincount(cell[reads.correct], minlength=is_used.sum())
    shape = (
        -1,
        np.count_nonzero(np.bincount(reads.reader)),
        is_used.sum() // np.count_nonzero(np.bincount(reads.reader)),
    )
    if reads.shares_lesions:
        batches = _by_lesion(reads, cell, iterations, rng)
    else:
        drawn = _correct_in_half(count, correct, iterations, rng)
        starts = range(0, iterations, BATCH)
        batches = ((count // 2, np.ascontiguousarray(drawn[:, i : i + BATCH].T)) for i in starts)
    for size, right in batches:
        yield (right / size).reshape(shape), ((correct - right) / (count - size)).reshape(shape)


def _correct_in_half(count: Ints, correct: Ints, iterations: int, rng: np.random.Generator) -> Ints:
    """Return hypergeometric draws, (cells, iterations).

    Drawing how often each value occurs, and then their order, is exact and several times quicker.
    """
    half, wrong = count // 2, count - correct
    least, most = np.maximum(half - wrong, 0)[:, None], np.minimum(half, correct)[:, None]
    unlimited = least + np.arange((most - least).max() + 1)
    values = np.minimum(unlimited, most)
    log_factorial = gammaln(np.arange(count.max() + 1) + 1)
    rest = half[:, None] - values
    log_ways = -sum(
        log_factorial[n] for n in (values, correct[:, None] - values, rest, wrong[:, None] - rest)
    )
    ways = np.exp(log_ways - np.max(log_ways, axis=1, keepdims=True)) * (unlimited <= most)
    times = rng.multinomial(iterations, ways / ways.sum(axis=1, keepdims=True))
    drawn = values.astype(np.int32).repeat(times.ravel()).reshape(-1, iterations)
    return rng.permuted(drawn, axis=1, out=drawn)


def _by_lesion(
    reads: Reads, cell: Ints, iterations: int, rng: np.random.Generator
) -> Iterator[tuple[Ints, Ints]]:
    """Pair off the lesions of each cell at random, and toss a coin for each pair and iteration."""
    unit, first = units(reads)
    home, cells = cell[first], cell.max() + 1
    counts = np.bincount(home)
    padded = counts + counts % 2
    seats = np.arange(len(home)) + ((padded - counts).cumsum() - (padded - counts)).repeat(counts)
    pairs, seat = padded.sum() // 2, np.empty(len(home), np.intp)
    for start in range(0, iterations, BATCH):
        seat[shuffled_by(home, rng)] = seats
        pair, is_second = np.divmod(seat[unit], 2)
        heads = rng.integers(2, size=(pairs, min(BATCH, iterations - start)), dtype=np.int8)
        # The half holds each pair's second lesion, except that heads swaps it for the first.
        size, right = (
            sums(cell, values * is_second, cells).astype(np.intp)
            + (csr_array((values * (1 - 2 * is_second), (cell, pair)), (cells, pairs)) @ heads).T
            for values in (np.ones(len(cell), np.intp), reads.correct)
        )
        yield size, right
