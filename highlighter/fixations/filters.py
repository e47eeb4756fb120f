"""The filters by name."""

from collections.abc import Callable

import numpy as np

from highlighter.aliases import Floats, Indices
from highlighter.errors import InputError, suggestion
from highlighter.fixations import adaptive, roads2016, tobii
from highlighter.fixations.batch import Batch

FILTERS = ("default", "roads2016", "tobii")
COLUMNS = roads2016.COLUMNS

_AT_A_TIME = 2**18  # Samples. On larger arrays, asking the system for memory takes half the time.
_TRIAL_BY_TRIAL: dict[str, Callable[[Floats, Floats, float, float], Floats]] = {
    "roads2016": roads2016.detect,
    "tobii": tobii.detect,
}


def run_filter(name: str, batch: Batch) -> tuple[Indices, Floats]:
    """Return each fixation's trial, in rising order, and its `COLUMNS`."""
    if name not in FILTERS:
        raise InputError(f"There is no filter '{name}'. {suggestion(name, FILTERS)}")
    timed = np.flatnonzero(np.isfinite(batch.sample_ms))
    if not len(timed):
        return timed, np.empty((0, len(COLUMNS)))
    groups = np.split(timed, np.flatnonzero(np.diff(batch.bounds[timed] // _AT_A_TIME)) + 1)
    found = [_detect(name, batch.only(group)) for group in groups]
    trials = [group[own] for group, (own, _) in zip(groups, found, strict=True)]
    return np.concatenate(trials), np.concatenate([fixations for _, fixations in found])


def _detect(name: str, batch: Batch) -> tuple[Indices, Floats]:
    if name == "default":
        return adaptive.detect(batch)
    found = [
        _TRIAL_BY_TRIAL[name](t_ms, gaze_px, scale, sample_ms)
        for t_ms, gaze_px, scale, sample_ms in zip(
            np.split(batch.t_ms, batch.bounds[1:-1]),
            np.split(np.column_stack(batch.masked(batch.valid).gaze_px), batch.bounds[1:-1]),
            batch.px_per_deg,
            batch.sample_ms,
            strict=True,
        )
    ]
    return np.arange(len(batch)).repeat([len(each) for each in found]), np.concatenate(found)
