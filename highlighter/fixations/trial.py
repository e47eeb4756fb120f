"""From a launch's samples to the fixations of each viewing, and from those to a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from highlighter.aliases import Floats
from highlighter.eyes import select_eye_px
from highlighter.fixations.batch import Batch
from highlighter.fixations.cleaning import CleanGaze, clean
from highlighter.fixations.filtering import COLUMNS, load_filter, run_filter
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.fixations.quality import measure_rms_s2s_deg
from highlighter.fixations.timing import estimate_capture_times
from highlighter.geometry import Point, Size

_NONE = np.empty((0, len(COLUMNS)))


class ShownImage(NamedTuple):
    """One showing of an image: when and where it was on the screen, and the tracker's samples."""

    samples: Floats  # The whole launch's, in order of time.
    window_ms: tuple[float, float]
    origin_px: Point
    image_px: Size
    px_per_deg: float
    rate_hz: float

    @property
    def duration_ms(self) -> float:
        return self.window_ms[1] - self.window_ms[0]

    def select_samples(self) -> Floats:
        """Return the samples captured within the window, from its start and the image's corner."""
        first, stop = np.searchsorted(self.samples[:, 0], self.window_ms)
        moved: Floats = self.samples[first:stop] - (self.window_ms[0], *self.origin_px * 2)
        return moved

    def clean_samples(self, samples: Floats) -> CleanGaze:
        """Clean what `select_samples` gave."""
        return clean(samples, self.image_px, int(self.duration_ms * self.rate_hz / 1000))


def find_trial_fixations(
    showings: Sequence[ShownImage], filter_name: str = DEFAULT_FILTER
) -> list[tuple[CleanGaze, Floats]]:
    """Return each showing's clean gaze and fixations, in the image's pixels and from its onset."""
    samples = [shown.select_samples() for shown in showings]
    found: list[tuple[CleanGaze, Floats]] = [
        (shown.clean_samples(rows), _NONE) for shown, rows in zip(showings, samples, strict=True)
    ]
    if not (sampled := [index for index, rows in enumerate(samples) if len(rows)]):
        return found

    # All at once, since on one trial the calls to NumPy cost more than its work.
    rows = np.asfortranarray(np.concatenate(samples))
    bounds = np.cumsum([0, *(len(samples[index]) for index in sampled)])
    scales, rates_hz = np.array([(showings[i].px_per_deg, showings[i].rate_hz) for i in sampled]).T
    t_ms, sample_ms = estimate_capture_times(rows[:, 0], bounds)
    both, eyes = tuple(select_eye_px(rows, "both").T), tuple(rows[:, 1:].T)
    batch = Batch(t_ms, both, bounds, scales, sample_ms, eyes)
    noise_deg, valid = measure_rms_s2s_deg(batch).tolist(), batch.sum_by_trial(batch.valid).tolist()
    if load_filter(filter_name).uses_nominal_rate:
        batch = replace(batch, sample_ms=1000 / rates_hz)
    cleaned = tuple(np.concatenate([gaze.gaze_px for gaze, _ in found]).T)
    trials, fixations = run_filter(filter_name, replace(batch, gaze_px=cleaned))
    parts = np.split(fixations, np.searchsorted(trials, np.arange(1, len(batch))))
    for index, noise, count, part in zip(sampled, noise_deg, valid, parts, strict=True):
        rate_hz = 1000 * count / showings[index].duration_ms
        found[index] = replace(found[index][0], rms_s2s_deg=noise, effective_rate_hz=rate_hz), part
    return found


def stack_fixations(
    trials: Sequence[tuple[Mapping[Any, object], Floats]],
) -> pd.DataFrame:
    """Return one row a fixation, with its trial's labels in front."""
    labels = pd.DataFrame([labels for labels, _ in trials])
    table = labels.loc[labels.index.repeat([len(found) for _, found in trials])]
    values = np.concatenate([found for _, found in trials])
    return table.reset_index(drop=True).assign(**dict(zip(COLUMNS, values.T, strict=True)))
