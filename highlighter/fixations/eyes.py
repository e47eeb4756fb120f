"""Keeping gaze steady when one eye is lost."""

import numpy as np

from highlighter.fixations.batch import Batch, Gaze


def steady_gaze_px(batch: Batch) -> Gaze:
    """Return the gaze with each one-eyed sample moved to where the mean of both would be.

    The eyes rarely agree, so their plain mean jumps when one drops out, just as in a saccade.
    Their distance is interpolated between the trial's samples that have both.
    """
    if batch.eyes_px is None:
        return batch.gaze_px
    left, right = batch.eyes_px
    has_left, has_right = np.isfinite(left), np.isfinite(right)
    single, both = np.flatnonzero(has_left != has_right), np.flatnonzero(has_left & has_right)
    trial = batch.trial_of(single)
    limits = np.searchsorted(both, batch.bounds)
    first, last = limits[trial], limits[trial + 1] - 1
    single, first, last = (values[first <= last] for values in (single, first, last))

    following = np.searchsorted(both, single)
    before, after = (both[np.clip(place, first, last)] for place in (following - 1, following))
    share = np.clip((single - before) / np.maximum(after - before, 1), 0, 1)
    apart_px = (1 - share) * (right[before] - left[before]) + share * (right[after] - left[after])
    gaze_px = batch.gaze_px.copy()
    gaze_px[single] += np.where(has_left[single], 0.5, -0.5) * apart_px
    return gaze_px
