"""BIDS wants one row for each period, but some trackers send nothing while the eyes are lost."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from highlighter.aliases import Floats
from highlighter.fixations.timing import estimate_capture_times

MAX_BLANK_ROWS = 5_000_000  # In a run: over an hour at 1200 Hz.
_CATCH_UP_SAMPLES = 8  # A late stamp is no gap if one of this many is back on time.


@dataclass(frozen=True, eq=False)
class RegularRows:
    """A run's rows: the samples as they were stamped, and a blank one for each that was omitted."""

    t_ms: Floats
    of_samples: NDArray[np.int64]
    rate_hz: float  # Of the rows. A tracker that is 0.1% off its nominal rate slips 2 s a session.
    open_gaps: int  # Those too long to fill, as when a clock has jumped.

    @classmethod
    def from_times(cls, t_ms: Floats, nominal_hz: float) -> "RegularRows":
        """Lay out the rows for one or more times, which must be sorted."""
        # The wait for a burst of samples is no gap.
        captured_ms, _ = estimate_capture_times(t_ms, np.array([0, len(t_ms)]))
        omitted = _count_omitted_before(captured_ms, 1000 / nominal_hz)
        steps_ms = np.diff(captured_ms)[omitted[1:] == 0]
        if steps_ms.any():  # The true period counts a long gap better than the nominal one.
            omitted = np.where(omitted, _count_omitted_before(captured_ms, steps_ms.mean()), 0)
        shortest_first = np.argsort(omitted, kind="stable")
        left_open = shortest_first[np.cumsum(omitted[shortest_first]) > MAX_BLANK_ROWS]
        omitted[left_open] = 0
        rows = np.arange(len(t_ms)) + np.cumsum(omitted)
        span_ms = float(np.delete(np.diff(captured_ms), left_open - 1).sum())
        rate_hz = (int(rows[-1]) - len(left_open)) * 1000 / span_ms if span_ms else nominal_hz
        return cls(np.interp(np.arange(rows[-1] + 1), rows, t_ms), rows, rate_hz, len(left_open))

    @property
    def slip_ms(self) -> float:
        """The most by which a row's time differs from what its number and `rate_hz` imply."""
        steady_ms = self.t_ms[0] + np.arange(len(self.t_ms)) * 1000 / self.rate_hz
        return float(np.abs(self.t_ms - steady_ms).max())

    def spread(self, values: Floats) -> Floats:
        """Put a value for each sample in its row."""
        column = np.full(len(self.t_ms), np.nan)
        column[self.of_samples] = values
        return column


def _count_omitted_before(t_ms: Floats, period_ms: float) -> NDArray[np.int64]:
    behind = t_ms / period_ms - np.arange(len(t_ms))
    ahead = np.pad(behind, (0, _CATCH_UP_SAMPLES - 1), mode="edge")
    for_good = sliding_window_view(ahead, len(behind)).min(axis=0)
    periods: Floats = np.diff(for_good, prepend=for_good[0]).clip(0, MAX_BLANK_ROWS + 1)
    return periods.round().astype(np.int64)
