"""How the groups of a reference differ in manner, and what else could make such a difference."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from highlighter.expertise.arrays import ReferenceArrays
from highlighter.expertise.effect_size import measure_effect
from highlighter.expertise.manner import MANNER_MEASURES, measure_manner
from highlighter.expertise.reference import list_trial_keys
from highlighter.notes import notes_for

add_note = notes_for(__name__)


class MannerSummary(NamedTuple):
    """How the reference's experts and novices move their eyes.

    `effects` has a row for each `measure`: the means of the `experts` and of the `novices`, and
    Cohen's `d` of novices less experts, with its 95% interval from `d_low` to `d_high`.
    """

    effects: pd.DataFrame
    unmeasured_share: float  # Of the trials. They have too little gaze besides stares.
    viewers: float  # Of the median stimulus.


def summarise_manner(reference: ReferenceArrays) -> MannerSummary:
    trials, is_novice = measure_manner(reference.table, reference.stimuli), reference.is_novice
    observers = pd.DataFrame(reference.average_by_observer(trials.to_numpy()))
    effect = measure_effect(observers.to_numpy().T, ~is_novice, is_novice)
    margin = stdtrit(effect.df, 0.975) * effect.se
    effects = {
        "measure": MANNER_MEASURES,
        "experts": observers[~is_novice].mean(),
        "novices": observers[is_novice].mean(),
        "d": effect.d,
        "d_low": effect.d - margin,
        "d_high": effect.d + margin,
    }
    viewers = reference.table.groupby("stimulus")["observer"].nunique().median()
    unmeasured_share = trials.isna().all(axis="columns").mean()
    return MannerSummary(pd.DataFrame(effects), float(unmeasured_share), float(viewers))


def note_manner(fixations: pd.DataFrame, reference: ReferenceArrays, keys: list[str]) -> None:
    """Say what, other than skill, could set these fixations' manner apart from the reference's."""
    table = fixations[fixations["stimulus"].isin([image.name for image in reference.images])]
    if table.empty:
        return
    viewings = table.groupby(list_trial_keys(table, keys), dropna=False).ngroup()
    table = table.assign(viewing=viewings.to_numpy())
    ours_s, theirs_s = (
        np.median(each.groupby("viewing")["duration_ms"].sum()) / 1000
        for each in (table, reference.table[reference.table["stimulus"].isin(table["stimulus"])])
    )
    add_note(
        "This model also scores how the eye moves, so the gaze must be recorded in the same way "
        "as the reference. Another tracker, fixation filter or time limit could alone produce a "
        f"high or low score. The median trial has {ours_s:.1f} s of fixations here, and "
        f"{theirs_s:.1f} s in the reference."
    )
    is_unmeasured = measure_manner(table, reference.stimuli).isna().all(axis="columns")
    if is_unmeasured.any():
        add_note(
            f"{is_unmeasured.sum()} of {len(is_unmeasured)} trials have too little gaze to show "
            "how the eye moves, once stares are left out. For that part of the score, they get "
            "the average novice's value."
        )
