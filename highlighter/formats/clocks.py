"""A clock's unit, from its heading or from its steps, and the sampling rate."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from highlighter.errors import InputError

_UNITS_MS = {
    "s|sec|seconds": 1000.0,
    "ms|msec|milliseconds": 1.0,
    r"(?:u|\?|[^\x00-\x7f]{1,2})s|microseconds": 0.001,  # Saving again often garbles the μ.
    "ns|nanoseconds": 1e-6,
}
_UNIT = re.compile(rf"[\s_.\[(]+({'|'.join(_UNITS_MS)})[\s.\])]*$", re.IGNORECASE)
MAX_TICKS = 1e20  # The nanoseconds since 1970 are a fiftieth of this.
_STEP_MS = 0.3, 300  # From 3 to 3,000 Hz, which only one of the units can give.
_MOST_STEPS = 200_000  # Enough for a median.
_MOST_REPEATED = 0.6  # At 2,000 Hz, half of all stamps in whole milliseconds are repeats.


ROUNDED = (
    "These times seem rounded, as a spreadsheet leaves them. Use the original export, or another "
    "clock: --column t_ms=NAME."
)


def is_rounded(stamps: Iterable[str]) -> bool:
    """Say whether stamps such as 1.56466617033e+15 have lost more than their last three digits."""
    forms = (re.fullmatch(r"\d[.,]?(\d*)e\+(\d{1,3})", stamp.lower()) for stamp in stamps)
    return min((int(form[2]) - len(form[1]) if form else 0 for form in forms), default=0) > 3


def without_unit(heading: str) -> str:
    return _UNIT.sub("", heading)


def stated_tick_ms(heading: str) -> float | None:
    """Return the milliseconds in the unit that a heading such as 'Time [s]' names."""
    if found := _UNIT.search(heading):
        return next(ms for unit, ms in _UNITS_MS.items() if re.fullmatch(unit, found[1], re.I))
    return None


def tick_ms(ticks: NDArray[np.float64], heading: str, known_ms: float | None, source: str) -> float:
    """Return the milliseconds in one unit of a clock that stamps every sample."""
    steps = np.diff(ticks)
    if len(steps) > 10 and np.mean(steps == 0) > _MOST_REPEATED:
        raise InputError(f"{source}: most times in '{heading}' repeat the one before. {ROUNDED}")
    if len(steps) > 10 and np.mean(steps < 0) > 0.25:
        raise InputError(
            f"{source}: the times in '{heading}' keep running backwards, as when the rows have "
            "been sorted by something else. Use the original export, or sort it by time."
        )
    if known := stated_tick_ms(heading) or known_ms:
        return known
    if not (steps > 0).any():
        raise InputError(
            f"{source} has too few times to tell the unit of '{heading}'. "
            f"Add it to the heading, as in '{heading} [ms]'."
        )
    step = float(np.median(steps[steps > 0][:_MOST_STEPS]))
    for ms in _UNITS_MS.values():
        if _STEP_MS[0] <= step * ms < _STEP_MS[1]:
            return ms
    raise InputError(
        f"{source}: '{heading}' steps by {step:g}, which is no sampling rate in any unit. "
        "Name the samples' clock with --column t_ms=NAME."
    )


def rate_hz(t_ms: NDArray[np.float64]) -> float | None:
    """Return the rate from the usual step, so that gaps and trials' edges do not count."""
    steps = np.diff(t_ms[:_MOST_STEPS])
    steps = steps[steps >= 0]
    if not steps.any():
        return None
    step_ms = float(np.median(steps))
    if np.all(steps == np.round(steps)):  # In whole milliseconds, 300 Hz steps by 3, 3, 4.
        near = steps[abs(steps - step_ms) <= 1]
        step_ms = float(near.mean()) if near.size else step_ms
    return 1000 / step_ms if step_ms else None
