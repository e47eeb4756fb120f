"""The numbers in lines of samples.

A line has the time, then x, y and pupil of each eye, the left first. Velocity, resolution, input,
flags and the target of remote mode all come after those, so they need not be understood.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from highlighter.aliases import Floats
from highlighter.formats.vendors.eyelink_asc.lines import Lines

MISSING_FROM = 1e8  # What SR Research's library gives for a lost position.
_NUMBER = r"-?\d{1,12}(\.\d*)?(e[-+]?\d\d?)?"
_VALUE = rf"\s+({_NUMBER}|\.|(?i:nan?))"
# One flag for interpolation, and two for each eye's corneal reflection.
_FLAGS = r"\s[.I]([.A-Z]{2}){1,2}(\s|$)"


def count_eyes(lines: Lines) -> int | None:
    """Return how many eyes the first line has flags for, if it has flags."""
    first = lines[:1].view(pa.binary())[0].as_py().decode("latin-1")
    flags = re.search(_FLAGS, first)
    if not flags:
        return None
    return 2 if len(flags[0].strip()) == 5 and len(first[: flags.start()].split()) > 6 else 1


def keep_flagged(lines: Lines) -> Lines:
    """Keep the lines that have flags, unlike the numbers of a calibration."""
    return lines.filter(pc.match_substring_regex(lines, _FLAGS))


def parse_samples(lines: Lines, eyes: int) -> list[Floats]:
    """Return the times, and x and y of each eye. Lines that are no whole sample are left out."""
    try:
        return _parse_whole_lines(lines, eyes)
    except pa.ArrowInvalid:
        lines = pc.replace_substring(lines, ",", ".")
        is_sample = pc.match_substring_regex(lines, rf"^{_NUMBER}({_VALUE}){{{3 * eyes}}}(\s|$)")
        lines = pc.replace_substring_regex(lines.filter(is_sample), r"(?i)\bnan?\b", ".")
        return _parse_whole_lines(lines, eyes)


def _parse_whole_lines(lines: Lines, eyes: int) -> list[Floats]:
    split = pc.ascii_split_whitespace(lines, max_splits=3 * eyes + 1)
    offsets, cells = split.offsets.to_numpy(), split.values
    starts = offsets[:-1][np.diff(offsets) > 3 * eyes]
    # The last y is whole only if the pupil has begun.
    starts = starts[pc.binary_length(cells).to_numpy()[starts + 3 * eyes] > 0]
    columns = [_parse_numbers(cells.take(starts))]
    for first in range(1, 3 * eyes, 3):
        x, y = (_parse_numbers(cells.take(starts + place)) for place in (first, first + 1))
        is_lost = ~((abs(x) < MISSING_FROM) & (abs(y) < MISSING_FROM))
        # edf2asc -miss writes a number of the user's choice for both.
        alike = np.flatnonzero(x == y)
        pupil = _parse_numbers(cells.take(starts[alike] + first + 2))
        is_lost[alike] |= (pupil == 0) | (pupil == x[alike]) & (pupil < 0)
        columns += [np.where(is_lost, np.nan, axis) for axis in (x, y)]
    if not (columns[0] < 1e12).all():
        return [column[columns[0] < 1e12] for column in columns]
    return columns


def _parse_numbers(cells: Lines) -> Floats:
    is_dot = pc.equal(cells, ".")
    if is_dot.true_count:
        cells = pc.if_else(is_dot, pa.scalar(None, pa.string()), cells)
    numbers: Floats = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return numbers


def spread_repeats(t_ms: Floats) -> Floats:
    """Give back the half milliseconds that edf2asc drops from the times of 2,000 Hz."""
    is_second = np.diff(t_ms, prepend=np.nan) == 0
    if is_second.sum() < 0.3 * len(t_ms) or (t_ms % 1).any():
        return t_ms
    is_second[0] = len(t_ms) > 1 and t_ms[1] == t_ms[0] + 1
    return np.where(is_second, t_ms + 0.5, t_ms)
