"""From a launch's samples to the fixations of one viewing, and from those to a table."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from highlighter.fixations import roads2016
from highlighter.fixations.cleaning import CleanGaze, clean
from highlighter.geometry import Point, Size

FILTER_NAME = "roads2016"


def trial_fixations(
    samples: NDArray[np.float64],
    window_ms: tuple[float, float],
    origin_px: Point,
    image_px: Size,
    px_per_deg: float,
    rate_hz: float,
) -> tuple[CleanGaze, NDArray[np.float64]]:
    """Clean and filter the samples, sorted by time, that were captured within the window.

    Fixations are in the image's pixels, and their onsets count from the window's start.
    """
    onset_ms, offset_ms = window_ms
    first, stop = np.searchsorted(samples[:, 0], window_ms)
    expected = int((offset_ms - onset_ms) * rate_hz / 1000)
    gaze = clean(samples[first:stop], origin_px, image_px, expected)
    return gaze, roads2016.detect(gaze.t_ms - onset_ms, gaze.gaze_px, px_per_deg, 1000 / rate_hz)


def fixation_table(
    trials: Sequence[tuple[Mapping[str, object], NDArray[np.float64]]],
) -> pd.DataFrame:
    """Return one row a fixation, with its trial's labels in front."""
    labels = pd.DataFrame([labels for labels, _ in trials])
    table = labels.loc[labels.index.repeat([len(found) for _, found in trials])]
    values = np.concatenate([found for _, found in trials])
    return table.reset_index(drop=True).assign(
        **dict(zip(roads2016.COLUMNS, values.T, strict=True))
    )
