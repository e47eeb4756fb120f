"""From a table of samples to its trials."""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd

from highlighter.errors import InputError, listing
from highlighter.fixations.batch import (
    Batch,
    Flags,
    Floats,
    Gaze,
    Indices,
    as_gaze,
    sample_periods_ms,
    spans,
    steps_ms,
)
from highlighter.fixations.filters import COLUMNS
from highlighter.tables import SAMPLES, STIMULI, conform

log = logging.getLogger(__name__)

LABELS = (
    *(name for name, kind in SAMPLES.kinds.items() if not kind.is_number),
    *("participant", "subject", "session", "recording", "run", "block", "attempt"),
)
_EYES = ("left_x", "left_y", "right_x", "right_y")
_MAX_JITTER_MS = 10.0  # Time that falls by more is another clock, or rows out of order.


class Trials(NamedTuple):
    labels: pd.DataFrame  # A row a trial: what names it, and other columns constant within each.
    batch: Batch  # Its px_per_deg is NaN where nothing gives one.
    image_px: Gaze | None

    @property
    def on_image(self) -> Batch:
        return self.batch if self.image_px is None else self.batch.on_image(self.image_px)


def label_names(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if str(name).lower() in LABELS]


def trial_name(labels: "pd.Series[str]") -> str:
    named = (f"{name} {value}" for name, value in labels.items() if str(name).lower() in LABELS)
    return ", ".join(named) or "the recording"


def split_trials(
    samples: pd.DataFrame, px_per_deg: float | None = None, stimuli: pd.DataFrame | None = None
) -> Trials:
    """Gather the rows that share their labels, keeping their order."""
    if missing := [name for name in SAMPLES.required if name not in samples]:
        raise InputError(f"The samples have no column {listing(missing)}. Add or rename it.")
    if samples.empty:
        raise InputError("The table of samples has no rows. Check that it was saved with its data.")
    samples, bounds = _gathered(samples)
    others = samples.columns.difference([*SAMPLES.kinds, *COLUMNS, "filter"], sort=False)
    names = label_names(samples)
    names += [name for name in others if name not in names and _is_constant(samples[name], bounds)]
    labels = samples[names].iloc[bounds[:-1]].reset_index(drop=True)
    t_ms, steps = _clock(samples, bounds, labels)

    images = None if stimuli is None else _images(labels, stimuli)
    if px_per_deg is not None:
        scale = np.full(len(labels), float(px_per_deg))
    elif "px_per_deg" in samples:
        scale = _numbers(samples, "px_per_deg")[bounds[:-1]]
    else:
        scale = np.full(len(labels), np.nan)
    if ((scale <= 0) | np.isinf(scale)).any() or (px_per_deg is not None and np.isnan(px_per_deg)):
        raise InputError("px_per_deg must be a number above 0. On most screens it is 30 to 60.")
    if images is not None:
        scale = np.where(np.isnan(scale), images["px_per_deg"], scale)

    eyes_px = None
    if all(name in samples for name in _EYES):
        eyes_px = _points(samples, *_EYES[:2]), _points(samples, *_EYES[2:])
    gaze_px, sample_ms = _points(samples, "x", "y"), sample_periods_ms(steps, bounds)
    batch = Batch(t_ms, gaze_px, bounds, scale, sample_ms, eyes_px)
    return Trials(labels, batch, None if images is None else _points(images, "width", "height"))


def _gathered(samples: pd.DataFrame) -> tuple[pd.DataFrame, Indices]:
    """Only the first row of each run is grouped, which is far quicker than grouping all."""
    if not (names := label_names(samples)):
        return samples, np.array([0, len(samples)])
    changes = np.logical_or.reduce([_changes(samples[name]) for name in names])
    starts = np.append(0, np.flatnonzero(changes) + 1)
    counts = np.diff(starts, append=len(samples))
    runs = samples[names].iloc[starts].groupby(names, sort=False, dropna=False, observed=True)
    trial = pd.factorize(runs.ngroup().to_numpy())[0]
    if (np.diff(trial) < 0).any():
        order = np.argsort(trial, kind="stable")
        samples = samples.iloc[spans(starts[order], counts[order])]
    return samples, np.append(0, np.bincount(trial, counts).astype(np.intp).cumsum())


def _changes(column: "pd.Series[str]") -> Flags:
    """Return whether each cell may differ from the next. Empty ones always may."""
    differs = pd.array(column.array[1:] != column.array[:-1], dtype="boolean")
    return differs.to_numpy(bool, na_value=True)


def _is_constant(column: "pd.Series[str]", bounds: Indices) -> bool:
    changes = _changes(column)
    return np.count_nonzero(changes) == np.count_nonzero(changes[bounds[1:-1] - 1])


def _clock(samples: pd.DataFrame, bounds: Indices, labels: pd.DataFrame) -> tuple[Floats, Floats]:
    """Return the times and the steps between them."""
    t_ms = _numbers(samples, "t_ms")
    if not np.isfinite(t_ms).all():
        raise InputError("Some samples have no t_ms. Fill it in, or delete those rows.")
    steps = steps_ms(t_ms, bounds)
    if steps.min() >= 0:
        return t_ms, steps
    trial = np.arange(len(labels)).repeat(np.diff(bounds))
    held_ms = pd.Series(t_ms).groupby(trial).cummax().to_numpy()
    behind_ms = held_ms - t_ms
    # In seconds or in a short trial, a clock that starts again falls by little.
    most_ms = np.minimum(_MAX_JITTER_MS, 5 * sample_periods_ms(np.abs(steps), bounds))[trial]
    if (restarts := np.flatnonzero(behind_ms > most_ms)).size:
        row = restarts[0]
        raise InputError(
            f"Time runs backwards in {trial_name(labels.iloc[trial[row]])}, from "
            f"{held_ms[row]:.10g} to {t_ms[row]:.10g} ms. If these are several recordings, name "
            "the column that tells them apart `trial` (--column trial=NAME). If not, sort the rows "
            "by time."
        )
    log.warning(
        f"{np.count_nonzero(behind_ms)} timestamps are up to {behind_ms.max():.2g} ms before an "
        "earlier row's. Taking that for jitter, and keeping the order of the rows."
    )
    return held_ms, steps_ms(held_ms, bounds)


def _images(labels: pd.DataFrame, stimuli: pd.DataFrame) -> pd.DataFrame:
    if "stimulus" not in labels:
        raise InputError(
            "The samples have no column stimulus, so the table of stimuli cannot be used. "
            "Add one, or give the scale with --px-per-deg instead."
        )
    known = conform(stimuli, STIMULI, "The table of stimuli").set_index("stimulus")
    shown = pd.Index(labels["stimulus"].astype(object).map(str))
    if len(unknown := shown.difference(known.index)):
        raise InputError(f"The table of stimuli lacks {listing(unknown)}. Add a row for each.")
    return known.loc[shown]


def _points(table: pd.DataFrame, x: str, y: str) -> Gaze:
    return as_gaze(_numbers(table, x), _numbers(table, y))


def _numbers(table: pd.DataFrame, name: str) -> Floats:
    try:
        if table[name].dtype.kind in "mM":
            raise TypeError
        return table[name].to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(
            f"The samples' {name} is not plain numbers. Convert it, leaving lost values empty."
        ) from None
