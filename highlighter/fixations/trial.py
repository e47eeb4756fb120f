"""From a launch's samples to the fixations of one viewing, and from those to a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from highlighter.fixations.batch import Batch, sample_periods_ms
from highlighter.fixations.cleaning import CleanGaze, clean
from highlighter.fixations.filters import COLUMNS, run_filter
from highlighter.fixations.quality import rms_s2s_deg
from highlighter.geometry import Point, Size
from highlighter.quality import eye_px


def trial_fixations(
    samples: NDArray[np.float64],
    window_ms: tuple[float, float],
    origin_px: Point,
    image_px: Size,
    px_per_deg: float,
    rate_hz: float,
    filter_name: str = "default",
) -> tuple[CleanGaze, NDArray[np.float64]]:
    """Clean and filter the samples, sorted by time, that were captured within the window.

    Fixations are in the image's pixels, and their onsets count from the window's start.
    """
    onset_ms, offset_ms = window_ms
    first, stop = np.searchsorted(samples[:, 0], window_ms)
    expected = int((offset_ms - onset_ms) * rate_hz / 1000)
    gaze = clean(samples[first:stop], origin_px, image_px, expected)
    if first == stop:
        return gaze, np.empty((0, len(COLUMNS)))

    t_ms, bounds = gaze.t_ms - onset_ms, np.array([0, stop - first])
    both = tuple((eye_px(samples[first:stop], "both") - origin_px).T)
    eyes = tuple((samples[first:stop, 1:5] - np.tile(origin_px, 2)).T)
    sample_ms = sample_periods_ms(t_ms, bounds)
    batch = Batch(t_ms, both, bounds, np.array([px_per_deg]), sample_ms, eyes)
    gaze = replace(
        gaze,
        rms_s2s_deg=float(rms_s2s_deg(batch)[0]),
        effective_rate_hz=1000 * int(batch.valid.sum()) / (offset_ms - onset_ms),
    )
    if filter_name == "roads2016":  # Published scores rest on the tracker's nominal period.
        batch = replace(batch, sample_ms=np.array([1000 / rate_hz]))
    return gaze, run_filter(filter_name, replace(batch, gaze_px=tuple(gaze.gaze_px.T)))[1]


def fixation_table(
    trials: Sequence[tuple[Mapping[str, object], NDArray[np.float64]]],
) -> pd.DataFrame:
    """Return one row a fixation, with its trial's labels in front."""
    labels = pd.DataFrame([labels for labels, _ in trials])
    table = labels.loc[labels.index.repeat([len(found) for _, found in trials])]
    values = np.concatenate([found for _, found in trials])
    return table.reset_index(drop=True).assign(**dict(zip(COLUMNS, values.T, strict=True)))
