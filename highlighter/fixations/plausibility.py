"""Checks that gaze is in the right units. Wrong ones would silently give wrong fixations."""

import numpy as np

from highlighter.errors import InputError
from highlighter.fixations.batch import Batch, Columns, find_row_medians, is_position
from highlighter.fixations.splitting import Trials, name_trial
from highlighter.tables.marks import get_zoom
from highlighter.tables.positions import SHARE_REACH

_PROBES = 16  # Samples enough to tell one trial's units by.
_LOOKED_AT = 1000  # Samples enough to tell units by.
_FEWEST_TIMED = 50  # Fewer samples may be one burst, or strays in a lost trial.
_RATES_HZ = 10, 5000
_MOST_PX_PER_DEG = 200  # A 5K screen at a metre has 150.


def list_implausibilities(trials: Trials, fixation_count: int) -> list[str]:
    """Return a message for each thing that is suspect, with its likely cause and fix."""
    causes = [
        cause
        for cause in (_describe_odd_times(trials.batch), _describe_odd_positions(trials))
        if cause
    ]
    if fixation_count:
        return causes
    return [f"No fixations were found. {' '.join(causes) or _explain_no_fixations(trials)}"]


def refuse_mixed_units(trials: Trials) -> None:
    _refuse_mixed_clocks(trials)
    _refuse_mixed_positions(trials)


def _refuse_mixed_clocks(trials: Trials) -> None:
    """Refuse trials in another unit among those in ms. They would only seem to lack fixations."""
    batch = trials.batch
    rates_hz = np.where(np.diff(batch.bounds) >= _FEWEST_TIMED, 1000 / batch.sample_ms, np.nan)
    is_odd = (rates_hz > 2 * _RATES_HZ[1]) | (rates_hz < _RATES_HZ[0] / 5)
    if is_odd.any() and ((rates_hz >= _RATES_HZ[0]) & (rates_hz <= _RATES_HZ[1])).any():
        first = int(is_odd.argmax())
        raise InputError(
            f"t_ms is not in milliseconds in {is_odd.sum()} of {len(batch)} trials. In "
            f"{name_trial(trials.labels.iloc[first])}, it goes up by {batch.sample_ms[first]:.4g} "
            "from one sample to the next. Multiply seconds by 1000, and divide microseconds by "
            "1000."
        )


def _refuse_mixed_positions(trials: Trials) -> None:
    """Refuse trials in shares of the screen among those in pixels. Each would be one fixation."""
    batch = trials.batch
    starts, counts = batch.bounds[:-1, None], np.diff(batch.bounds)[:, None]
    probed = starts + np.arange(_PROBES) * counts // _PROBES
    x, y = (axis[probed] for axis in batch.gaze_px)
    reaches = np.where(is_position((x, y)), np.maximum(np.abs(x), np.abs(y)), np.inf)
    is_seen = (np.isfinite(reaches) & (reaches > 0)).sum(axis=1) >= _PROBES / 4
    reach = find_row_medians(reaches)
    is_share = is_seen & (reach <= SHARE_REACH) & (batch.px_per_deg >= 10) & (counts[:, 0] > 5)
    if is_share.any() and (reach > 50).any():
        raise InputError(
            f"x and y stay near 0 to 1 in {is_share.sum()} of {len(batch)} trials, such as "
            f"{name_trial(trials.labels.iloc[int(is_share.argmax())])}, while others are in "
            "pixels. Convert those to pixels too: multiply by the width and the height."
        )


def _describe_odd_times(batch: Batch) -> str:
    periods_ms = batch.sample_ms[np.isfinite(batch.sample_ms)]
    if not len(periods_ms):
        return (
            "Time stands still in every trial. Check that t_ms goes up from row to row, and that "
            "each trial has many rows."
        )
    step = float(np.median(periods_ms))
    if 1000 / step > _RATES_HZ[1]:
        return (
            f"t_ms goes up by {step:.2g} from one sample to the next, so it may be in seconds. If "
            "so, multiply it by 1000."
        )
    if 1000 / step < _RATES_HZ[0]:
        return (
            f"t_ms goes up by {step:,.0f} from one sample to the next, so it may be in "
            "microseconds. If so, divide it by 1000."
        )
    return ""


def _pick_some_positions(point: Columns) -> Columns:
    x, y = (axis[:: len(axis) // _LOOKED_AT + 1] for axis in point)
    return x[is_position((x, y))], y[is_position((x, y))]


def _describe_odd_positions(trials: Trials) -> str:
    batch = trials.batch
    x, y = _pick_some_positions(batch.gaze_px)
    if not len(x):
        return ""
    reach = np.sort(np.maximum(np.abs(x), np.abs(y)))[len(x) * 95 // 100]
    px_per_deg = batch.px_per_deg.max()
    if reach <= SHARE_REACH and px_per_deg > 1:
        return (
            "x and y stay near 0 to 1, so they may be shares of the screen. If so, give --units "
            "fraction and the screen's size, such as --screen 1920x1080."
        )
    if reach <= 50 and px_per_deg >= 10:
        return (
            f"x and y stay within about {reach:.0f} of 0, so they may be degrees. If so, give a "
            "scale of 1 (--px-per-deg 1)."
        )
    if (spread_deg := max(x.std(), y.std()) / px_per_deg) > 45:
        return (
            f"With {px_per_deg:g} pixels per degree, the gaze has an SD of {spread_deg:,.0f} "
            "degrees, which is too wide. Check the scale, which is 30 to 60 on most screens. Also "
            "check that lost samples have empty cells."
        )
    if spread_deg < 1 and (batch.px_per_deg / get_zoom(trials.labels)).min() > _MOST_PX_PER_DEG:
        return (
            f"With {px_per_deg:g} pixels per degree, the gaze has an SD of only {spread_deg:.2g} "
            "degrees. Check the scale, which is 30 to 60 on most screens."
        )
    return describe_lost_mark(batch.gaze_px)


def describe_lost_mark(point: Columns) -> str:
    """Return a warning if lost gaze seems to be stored as a position, or else ""."""
    x, y = _pick_some_positions(point)
    if len(np.unique(x)) <= 10:  # Made-up gaze may well rest anywhere.
        return ""
    for mark in (0, -1):
        if (share := np.mean((x == mark) & (y == mark))) > 0.01:
            return (
                f"About {share:.0%} of the gaze is at exactly ({mark}, {mark}). If that marks lost "
                f"gaze, give --lost-at {mark},{mark} or empty those cells. Otherwise blinks will "
                "count as fixations."
            )
    return ""


def _explain_no_fixations(trials: Trials) -> str:
    batch, valid = trials.batch, trials.batch.valid.sum()
    if valid < len(batch.t_ms) / 2:
        return f"Only {valid:,} of {len(batch.t_ms):,} samples have a position. Check the tracking."
    if trials.on_image.valid.sum() < valid / 2:
        return "Most gaze is off the images. x and y must be pixels from each image's top left."
    if np.nanmax(np.diff(batch.bounds) * batch.sample_ms) < 100:
        return (
            "No trial lasts 100 ms. Check that columns such as trial and stimulus keep the same "
            "value for a whole trial."
        )
    return (
        "The gaze never rests. Check that the scale is in pixels per degree, and use --plot to "
        "see the noise. The filter roads2016 needs very steady gaze at about 60 Hz."
    )
