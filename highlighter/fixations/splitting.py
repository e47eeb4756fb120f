"""From a table of samples to its trials."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from highlighter.aliases import Flags, Floats, Indices
from highlighter.errors import InputError, itemise
from highlighter.fixations.batch import Batch, Columns, join_ranges, measure_steps_ms
from highlighter.fixations.filtering import COLUMNS
from highlighter.fixations.lost_marks import blank_lost_marks
from highlighter.fixations.timing import estimate_capture_times
from highlighter.notes import notes_for
from highlighter.tables import SAMPLES, STIMULI, conform
from highlighter.tables.cells import as_text
from highlighter.tables.formulas import unescape_formula
from highlighter.tables.labels import LABELS, list_label_columns
from highlighter.tables.marks import get_zoom
from highlighter.tables.names import respell_names
from highlighter.tables.repeats import find_pasted_samples

add_note = notes_for(__name__)

IMAGE_SIZE = ("image_width_px", "image_height_px")  # Samples with these need no table of stimuli.

_EYES = ("left_x", "left_y", "right_x", "right_y")
_NO_LABELS = (*SAMPLES.kinds, *COLUMNS, *IMAGE_SIZE, "filter")
_MIN_PAUSE_MS = 200.0
_MAX_JITTER_MS = 10.0  # Time that falls by more is another clock, or rows out of order.


class Trials(NamedTuple):
    """A table of samples, split into its trials."""

    labels: pd.DataFrame  # A row a trial: what names it, and other columns constant within each.
    batch: Batch  # Its px_per_deg is NaN where nothing gives one.
    image_px: Columns | None
    away_ms: Floats  # Spent on other trials, between two stretches of this one's rows.

    @property
    def on_image(self) -> Batch:
        return self.batch if self.image_px is None else self.batch.keep_gaze_on_image(self.image_px)


def name_trial(labels: "pd.Series[str]") -> str:
    given = ((name, value) for name, value in labels.items() if str(value))
    named = (f"{name} {value}" for name, value in given if str(name).lower() in LABELS)
    return ", ".join(named) or "the recording"


def split_trials(
    samples: pd.DataFrame, px_per_deg: float | None = None, stimuli: pd.DataFrame | None = None
) -> Trials:
    """Gather the rows that share their labels, keeping their order."""
    if missing := [name for name in SAMPLES.required if name not in samples]:
        raise InputError(f"The samples have no column {itemise(missing)}. Add or rename it.")
    if samples.empty:
        raise InputError("The table of samples has no rows. Check that it was saved with its data.")
    samples, bounds, seams = _sort_by_trial(samples)
    if (is_pasted := _find_pasted(samples, bounds)).any():
        add_note(f"Left out {is_pasted.sum():,} samples that were pasted twice.")
        samples, bounds, seams = _sort_by_trial(samples[~is_pasted])
    others = [name for name in samples.columns if name not in _NO_LABELS]
    names = list_label_columns(samples)
    names += [name for name in others if name not in names and _is_constant(samples[name], bounds)]
    heads = samples.take(bounds[:-1]).reset_index(drop=True)
    labels = heads[names]
    t_ms = _read_times(samples, bounds, labels)

    images = None if stimuli is None else _look_up_images(labels, stimuli)
    scale: Floats
    if px_per_deg is not None:
        scale = float(px_per_deg) * get_zoom(heads)
    elif "px_per_deg" in samples:
        scale = _read_numbers(samples, "px_per_deg")[bounds[:-1]]
    else:
        scale = np.full(len(labels), np.nan)
    if ((scale <= 0) | np.isinf(scale)).any() or (px_per_deg is not None and np.isnan(px_per_deg)):
        raise InputError("px_per_deg must be a number above 0. On most screens it is 30 to 60.")
    if images is not None:
        scale = np.where(np.isnan(scale), images["px_per_deg"], scale)

    with ThreadPoolExecutor(1) as pool:  # Each of the two goes through all samples several times.
        captured = pool.submit(estimate_capture_times, t_ms, bounds)
        gaze_px, eyes_px = _read_positions(samples)
    t_ms, sample_ms = captured.result()
    batch = Batch(t_ms, gaze_px, bounds, scale, sample_ms, eyes_px)
    image_px = _find_image_px(heads) if images is None else _read_columns(images, "width", "height")
    apart_ms, paused = t_ms[seams + 1] - t_ms[seams], batch.find_trials(seams)
    pauses_ms = np.where(apart_ms > _MIN_PAUSE_MS, apart_ms - sample_ms[paused], 0)
    away_ms = np.bincount(paused, pauses_ms, len(labels))
    return Trials(labels, batch, image_px, away_ms.astype(np.float64))


def _sort_by_trial(samples: pd.DataFrame) -> tuple[pd.DataFrame, Indices, Indices]:
    """Return the rows trial by trial, the trials' bounds, and the rows that others had followed.

    Only the first row of each run is grouped, which is far quicker than grouping all.
    """
    seams = np.empty(0, np.intp)
    if not (names := list_label_columns(samples)):
        return samples, np.array([0, len(samples)]), seams
    changes = np.logical_or.reduce([_find_changes(samples[name]) for name in names])
    starts = np.append(0, np.flatnonzero(changes) + 1)
    counts = np.diff(starts, append=len(samples))
    runs = samples.take(starts).groupby(names, sort=False, dropna=False, observed=True)
    trial = pd.factorize(runs.ngroup().to_numpy())[0]
    if (np.diff(trial) < 0).any():
        order = np.argsort(trial, kind="stable")
        samples = samples.iloc[join_ranges(starts[order], counts[order])]
        seams = counts[order].cumsum()[:-1][np.diff(trial[order]) == 0] - 1
    return samples, np.append(0, np.bincount(trial, counts).astype(np.intp).cumsum()), seams


def _find_pasted(samples: pd.DataFrame, bounds: Indices) -> Flags:
    t_ms, *_ = _read_columns(samples, "t_ms", "x", "y")
    stalls = t_ms[1:] <= t_ms[:-1]
    stalls[bounds[1:-1] - 1] = False
    if not stalls.any():
        return np.zeros(1, bool)
    return find_pasted_samples(samples, np.arange(len(bounds) - 1).repeat(np.diff(bounds)))


def _read_positions(samples: pd.DataFrame) -> tuple[Columns, Columns]:
    """Return the gaze and, if known, each eye's, with NaN for any mark of lost gaze."""
    names = ["x", "y", *(_EYES if all(name in samples for name in _EYES) else ())]
    points = pd.DataFrame({name: _read_numbers(samples, name) for name in names}, copy=False)
    axes = _read_columns(blank_lost_marks(points, "The samples"), *names)
    return axes[:2], axes[2:]


def _find_changes(column: "pd.Series[str]") -> Flags:
    """Return whether each cell may differ from the next. Empty ones always may."""
    differs = pd.Series(column.array[1:] != column.array[:-1], dtype="boolean")
    return differs.to_numpy(np.bool_, na_value=True)


def _is_constant(column: "pd.Series[str]", bounds: Indices) -> bool:
    changes = _find_changes(column)
    return bool(np.count_nonzero(changes) == np.count_nonzero(changes[bounds[1:-1] - 1]))


def _read_times(samples: pd.DataFrame, bounds: Indices, labels: pd.DataFrame) -> Floats:
    """Return the times, which never fall within a trial."""
    t_ms = _read_numbers(samples, "t_ms")
    if not np.isfinite(t_ms).all():
        raise InputError("Some samples have no t_ms. Fill it in, or delete those rows.")
    falls = t_ms[1:] < t_ms[:-1]
    falls[bounds[1:-1] - 1] = False
    if not falls.any():
        return t_ms
    steps = measure_steps_ms(t_ms, bounds)
    trial = np.arange(len(labels)).repeat(np.diff(bounds))
    held_ms = np.asarray(pd.Series(t_ms).groupby(trial).cummax(), np.float64)
    behind_ms = held_ms - t_ms
    # In seconds, a clock that starts again falls by little.
    most_ms = min(_MAX_JITTER_MS, 5 * float(np.median(steps[steps > 0])))
    if (restarts := np.flatnonzero(behind_ms > most_ms)).size:
        row = restarts[0]
        raise InputError(
            f"Time runs backwards in {name_trial(labels.iloc[trial[row]])}, from "
            f"{held_ms[row]:.10g} to {t_ms[row]:.10g} ms. If these are several recordings, give "
            "--column trial=NAME with the column that numbers them. If not, sort the rows by "
            "time."
        )
    add_note(
        f"{np.count_nonzero(behind_ms)} timestamps are up to {behind_ms.max():.2g} ms earlier than "
        "the row before. That is small enough to be the clock's jitter, so the rows keep their "
        "order."
    )
    return held_ms


def _find_image_px(heads: pd.DataFrame) -> Columns | None:
    """Return the sizes that the samples state. A trial with none has no edge at its far sides."""
    if not set(IMAGE_SIZE) <= set(heads):
        return None
    return tuple(np.nan_to_num(size, nan=np.inf) for size in _read_columns(heads, *IMAGE_SIZE))


def _look_up_images(labels: pd.DataFrame, stimuli: pd.DataFrame) -> pd.DataFrame:
    if "stimulus" not in labels:
        raise InputError(
            "The samples have no column stimulus, so the table of stimuli cannot be used. "
            "Add one, or give the scale with --px-per-deg instead."
        )
    # A stored study may have the images 1 and 01. Each then matches only its own spelling.
    schema = replace(STIMULI, allows_twins=True)
    known = conform(stimuli, schema, "The table of stimuli").set_index("stimulus")
    typed = labels["stimulus"].astype(object).map(lambda name: unescape_formula(as_text(name)))
    shown = pd.Index(respell_names(typed, known.index))
    if len(unknown := shown.difference(known.index)):
        raise InputError(f"The table of stimuli lacks {itemise(unknown)}. Add a row for each.")
    return known.reindex(shown)


def _read_columns(table: pd.DataFrame, *names: str) -> Columns:
    return tuple(_read_numbers(table, name) for name in names)


def _read_numbers(table: pd.DataFrame, name: str) -> Floats:
    try:
        if table[name].dtype.kind in "mM":
            raise TypeError
        return table[name].to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(
            f"The samples' {name} is not plain numbers. Convert it, leaving lost values empty."
        ) from None
