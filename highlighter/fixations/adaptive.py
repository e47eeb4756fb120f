"""The default filter: an I-VT whose threshold follows the noise. docs/fixations.md states it."""

from dataclasses import dataclass

import numpy as np

from highlighter.fixations.batch import Batch, Floats, Indices, row_medians, spans, steps_ms
from highlighter.fixations.eyes import steady_gaze_px


@dataclass(frozen=True)
class Settings:
    window_ms: float = 15.0
    noise_ms: float = 3000.0
    noise_factor: float = 3.0
    min_deg_per_s: float = 12.0
    max_gap_ms: float = 75.0
    merge_deg: float = 0.5
    min_duration_ms: float = 50.0


def detect(batch: Batch, settings: Settings = Settings()) -> tuple[Indices, Floats]:
    widths = np.maximum(np.rint(settings.window_ms / batch.sample_ms), 1).astype(np.intp)
    trials, fixations = [], []
    for width in np.unique(widths):
        alike = np.flatnonzero(widths == width)
        trial, found = _detect(batch.only(alike), int(width), settings)
        trials.append(alike[trial])
        fixations.append(found)
    order = np.argsort(np.concatenate(trials), kind="stable")
    return np.concatenate(trials)[order], np.concatenate(fixations)[order]


def _detect(batch: Batch, width: int, settings: Settings) -> tuple[Indices, Floats]:
    rows = np.flatnonzero(batch.valid)
    if len(rows) <= 2 * width:
        return rows[:0], np.empty((0, 4))
    t_ms, gaze = batch.t_ms[rows], steady_gaze_px(batch)[rows]
    bounds = np.searchsorted(rows, batch.bounds)
    trial = batch.trial_of(rows)
    running = np.append(0, gaze.cumsum())
    sums = running[width:] - running[:-width]
    shift = np.full(len(rows), np.inf)
    shift[width - 1 : -width] = np.abs(sums[width:] - sums[:-width]) / width
    breaks = np.flatnonzero(steps_ms(t_ms, bounds) > settings.max_gap_ms + batch.sample_ms[trial])
    shift[np.clip(breaks[:, None] + np.arange(1 - width, width), 0, len(rows) - 1)] = np.inf
    noise = np.array(
        [row_medians(np.append(each, np.inf)[None])[0] for each in np.split(shift, bounds[1:-1])]
    )
    floor = settings.min_deg_per_s * width * batch.sample_ms / 1000 * batch.px_per_deg
    slow = shift < np.maximum(settings.noise_factor * noise, floor)[trial]
    edges = np.flatnonzero(np.diff(slow, prepend=False))
    first, last = edges[::2] + 1, edges[1::2]
    duration = t_ms[last] - t_ms[first] + batch.sample_ms[trial[first]]
    at = (running[last + 1] - running[first]) / (last + 1 - first)
    kept = duration >= settings.min_duration_ms
    return trial[first][kept], np.column_stack([t_ms[first], duration, at.real, at.imag])[kept]
