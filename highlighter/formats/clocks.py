"""A clock's unit, from its heading or from its steps."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from highlighter.errors import InputError
from highlighter.fixations.timing import estimate_rate_hz

_UNITS_MS = {
    "s|sec|seconds": 1000.0,
    "ms|msec|milliseconds": 1.0,
    r"(?:u|\?|[^\x00-\x7f]{1,2})s|microseconds": 0.001,  # Saving again often garbles the μ.
    "ns|nanoseconds": 1e-6,
}
_OPENING = r"[\s_.\[(]"
# It starts only at the first of several such signs, or a long run of them would take minutes.
_UNIT = re.compile(rf"(?<!{_OPENING}){_OPENING}+({'|'.join(_UNITS_MS)})[\s.\])]*$", re.IGNORECASE)
MAX_TICKS = 1e20  # The nanoseconds since 1970 are a fiftieth of this.
_RATES_HZ = 1000 / 300, 1000 / 0.3  # Only one of the units can give such a rate.
_ROUNDED_STEP_MS = 100  # Stamps that repeat for less long are those of one burst.
_MOST_REPEATED = 0.6  # At 2,000 Hz, half of all stamps in whole milliseconds are repeats.


ROUNDED = (
    "These times seem rounded, as a spreadsheet leaves them. Use the original export, or another "
    "clock: --column t_ms=NAME."
)


def is_rounded(stamps: Iterable[str]) -> bool:
    """Say whether stamps such as 1.56466617033e+15 have lost more than their last three digits."""
    forms = (re.fullmatch(r"\d[.,]?(\d*)e\+(\d{1,3})", stamp.lower()) for stamp in stamps)
    return min((int(form[2]) - len(form[1]) if form else 0 for form in forms), default=0) > 3


def strip_unit(heading: str) -> str:
    return _UNIT.sub("", heading)


def parse_tick_ms(heading: str) -> float | None:
    """Return the milliseconds in the unit that a heading such as 'Time [s]' names."""
    if found := _UNIT.search(heading):
        return next(ms for unit, ms in _UNITS_MS.items() if re.fullmatch(unit, found[1], re.I))
    return None


def find_tick_ms(
    ticks: NDArray[np.float64], heading: str, known_ms: float | None, source: str
) -> float:
    """Return the milliseconds in one unit of a clock that stamps every sample."""
    steps = np.diff(ticks)
    if len(steps) > 10 and np.mean(steps < 0) > 0.25:
        raise InputError(
            f"{source}: the times in '{heading}' keep running backwards, as when the rows have "
            "been sorted by something else. Use the original export, or sort it by time."
        )
    unit_ms = parse_tick_ms(heading) or known_ms or _infer_tick_ms(ticks)
    moves = steps[steps > 0]
    repeats_mostly = len(steps) > 10 and np.mean(steps == 0) > _MOST_REPEATED
    if repeats_mostly and not (
        unit_ms and len(moves) and np.median(moves) * unit_ms < _ROUNDED_STEP_MS
    ):
        raise InputError(f"{source}: most times in '{heading}' repeat the one before. {ROUNDED}")
    if unit_ms:
        return unit_ms
    if not len(moves):
        raise InputError(
            f"{source} has too few times to tell the unit of '{heading}'. "
            f"Add it to the heading, as in '{heading} [ms]'."
        )
    raise InputError(
        f"{source}: '{heading}' steps by {np.median(moves):g}, which is no sampling rate in any "
        "unit. Name the samples' clock with --column t_ms=NAME."
    )


def _infer_tick_ms(ticks: NDArray[np.float64]) -> float | None:
    """Return the unit that gives a plausible sampling rate, if any does."""
    # Finer units go first: in too coarse a one, a burst's own steps would pass for a rate.
    for unit_ms in sorted(_UNITS_MS.values()):
        if _RATES_HZ[0] < (estimate_rate_hz(ticks * unit_ms) or 0) <= _RATES_HZ[1]:
            return unit_ms
    return None
