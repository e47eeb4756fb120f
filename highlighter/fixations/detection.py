"""From a table of samples to a table of fixations."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from highlighter.arguments import as_positive_number, require_tables, require_texts
from highlighter.errors import InputError
from highlighter.fixations.filtering import COLUMNS, run_filter
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.fixations.plausibility import list_implausibilities, refuse_mixed_units
from highlighter.fixations.splitting import Trials, name_trial, split_trials
from highlighter.notes import notes_for
from highlighter.tables.labels import list_label_columns
from highlighter.tables.names import IDENTIFYING, refuse_twins

add_note = notes_for(__name__)


def detect_fixations(
    samples: pd.DataFrame,
    px_per_deg: float | None = None,
    filter: str = DEFAULT_FILTER,
    stimuli: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Find the fixations of every trial.

    Parameters
    ----------
    samples : DataFrame
        `t_ms, x, y` in milliseconds and pixels, with NaN where gaze was lost. A trial is the rows
        that share their labels, such as `observer, stimulus, trial`, in order of time. With
        `left_x, left_y, right_x, right_y`, the default filter makes up for the loss of one eye.
    px_per_deg : float, optional
        The screen's pixels in one degree of visual angle. It is multiplied by the samples' column
        `px_per_screen_px`, if they have it. Without this argument, the scale is the samples' column
        `px_per_deg`, or else that of `stimuli`.
    filter : str
        "default" follows the noise of the gaze, "roads2016" is the paper's, and "tobii" is Tobii
        Pro Lab's I-VT. docs/methods/fixations.md describes them.
    stimuli : DataFrame, optional
        `stimulus, width, height, px_per_deg`, in pixels. Gaze off the image then counts as lost.

    Returns
    -------
    DataFrame
        A row for each fixation: its trial's labels, other columns that are constant in every trial,
        and `onset_ms, duration_ms, x, y, filter`. Onsets are on the samples' clock, and a duration
        includes its last sample's period. `x` and `y` are in the samples' pixels.

    Raises
    ------
    InputError
        If a column or the scale is missing, time runs backwards, or trials differ in their units.

    Notes
    -----
    Whatever only looks wrong, such as time in seconds or no fixations at all, is a warning on the
    `highlighter` logger.
    """
    require_tables(samples=samples, stimuli=samples if stimuli is None else stimuli)
    require_texts(filter=filter)
    if px_per_deg is not None:
        as_positive_number("px_per_deg", px_per_deg)
    trials = split_trials(samples, px_per_deg, stimuli)
    for name in (name for name in list_label_columns(trials.labels) if name in IDENTIFYING):
        refuse_twins(trials.labels[name].dropna().unique(), name, "The table of samples")
    return find_and_check_fixations(trials, filter)


def find_and_check_fixations(trials: Trials, filter_name: str) -> pd.DataFrame:
    """Return the table of fixations, and add a note for whatever looks wrong with the gaze."""
    fixations = find_fixations(trials, filter_name)
    for message in list_implausibilities(trials, len(fixations)):
        add_note(message)
    return fixations.reset_index(drop=True)


def find_fixations(trials: Trials, filter_name: str) -> pd.DataFrame:
    """Return the table of fixations. Its index is the number of each one's trial."""
    if (unscaled := np.flatnonzero(np.isnan(trials.batch.px_per_deg))).size:
        raise InputError(
            f"The filter works in degrees, and {name_trial(trials.labels.iloc[unscaled[0]])} has "
            "no scale. Give --px-per-deg N, or a table of stimuli. To find N, multiply the "
            "screen's pixels per cm by the distance from the eyes in cm, and divide by 57.3."
        )
    refuse_mixed_units(trials)
    trial, fixations = run_filter(filter_name, trials.on_image)
    columns: dict[Hashable, Any] = {
        name: column.array.take(trial) for name, column in trials.labels.items()
    }
    columns |= dict(zip(COLUMNS, fixations.T, strict=True))
    return pd.DataFrame(columns | {"filter": filter_name}, trial, copy=False)
