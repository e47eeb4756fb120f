"""Measuring a monitor's refresh, and whether flips wait for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from highlighter.clock import Clock

_SETTLE_MS = 300  # A new full-screen window's first flips are uneven.
_HALF_MS, _HALF_FLIPS = 500, 40  # Each half of the measurement takes at least both.
_MOST_FLIPS = 400
_HOLD_FRAMES = 0.4
_MONITORS_HZ = (20, 650)
_LEAST_COHERENCE = 0.7  # What is left by a jitter of 0.13 frames, or by 30% of stray flips.


@dataclass(frozen=True)
class Refresh:
    frame_ms: float
    is_synced: bool


def time_flips(flip: Callable[[], None], clock: Clock) -> list[float]:
    """Return the times of a run of flips, whose second half are each held back a little.

    A flip that waits for the refresh hides the delay. Without it, a computer that merely takes
    the same time over each flip would pass for a monitor.
    """
    settled_ms = clock() + _SETTLE_MS
    while clock() < settled_ms:
        flip()
    flips_ms: list[float] = []
    while len(flips_ms) < _HALF_FLIPS or (
        flips_ms[-1] - flips_ms[0] < _HALF_MS and len(flips_ms) < _MOST_FLIPS
    ):
        flip()
        flips_ms.append(clock())
    hold_ms = _HOLD_FRAMES * float(np.median(np.diff(flips_ms)))
    for _ in range(len(flips_ms)):
        while clock() < flips_ms[-1] + hold_ms:  # Sleeping is too coarse on Windows.
            pass
        flip()
        flips_ms.append(clock())
    return flips_ms


def fit_refresh(flips_ms: Sequence[float]) -> Refresh:
    """Find the steady beat that the flips fall on, allowing for missed beats and late stamps."""
    times_ms = np.asarray(flips_ms) - flips_ms[0]
    frame_ms = float(np.median(np.diff(times_ms)))
    if not _MONITORS_HZ[0] * frame_ms <= 1000 <= _MONITORS_HZ[1] * frame_ms:
        return Refresh(frame_ms, is_synced=False)

    # At the true period all flips have one phase, so their unit vectors add up to nearly 1.
    periods_ms = frame_ms * np.linspace(0.85, 1.15, 3 * len(times_ms))
    sums = np.array([np.exp(2j * np.pi * times_ms / period).mean() for period in periods_ms])
    best = np.abs(sums).argmax()
    if abs(sums[best]) < _LEAST_COHERENCE:
        return Refresh(frame_ms, is_synced=False)

    beats = times_ms / periods_ms[best] - np.angle(sums[best]) / (2 * np.pi)
    frames = np.rint(beats)
    on_beat = np.abs(beats - frames) < 0.25
    frame_ms = float(np.polyfit(frames[on_beat], times_ms[on_beat], 1)[0])
    return Refresh(frame_ms, is_synced=True)
