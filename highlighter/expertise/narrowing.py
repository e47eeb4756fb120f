"""What someone would have scored in pre and post if their gaze had been equally narrow in both.

Experts often look more narrowly than novices, so gaze that only narrows gains a little on any
measure. Gaze can narrow in several ways, and a gain counts only if it survives each of them.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from highlighter.aliases import Floats
from highlighter.expertise.distance import is_on_right
from highlighter.expertise.measures import PHASES, choose_measure
from highlighter.expertise.reference import EXPERT, list_trial_keys
from highlighter.expertise.scorer import Scorer
from highlighter.expertise.stares import measure_run_lengths
from highlighter.expertise.ways import WAYS, NarrowingWay


def add_narrowed_scores(
    scores: pd.DataFrame,
    fixations: pd.DataFrame,
    scorer: Scorer,
    keys: Sequence[str],
    phases: Sequence[str] = PHASES,
    measure: str | None = None,
) -> pd.DataFrame:
    """Add a column for each of the `WAYS`, if the scores have the two `phases`.

    In it, the wider of an observer's two phases has its score after being narrowed to the spread of
    the other, and the other has its own score. `keys` are the columns that name a score.
    """
    if "phase" not in keys or not set(phases) <= set(fixations["phase"]):
        return scores
    measurer = scorer.measurer
    geometry, fixations = measurer.stimuli.set_index("stimulus"), measurer.select_scored(fixations)
    fixations = fixations[
        fixations["phase"].isin(phases) & fixations["stimulus"].isin(measurer.scorable)
    ]
    order = ["stimulus", "onset_ms"] if "onset_ms" in fixations else ["stimulus"]
    fixations = fixations.sort_values(order, kind="stable", ignore_index=True)
    places_px = _find_places(fixations, measurer.reference, geometry)
    measure = measure or choose_measure(scores)
    trials = {}
    for way in WAYS:
        if not way.place:
            narrowed = _drop_stares(fixations, measurer.stimuli, keys)
        elif way.place in places_px:
            narrowed = _narrow(fixations, places_px[way.place], way, geometry, keys)
        else:
            continue
        trials[way.name_column(measure)] = measurer.measure(narrowed, keys).trials
    # Averaging them all takes hardly longer than averaging one.
    stacked = pd.concat(trials, names=["way"]).reset_index("way").reset_index(drop=True)
    rescored = scorer.average_trials(stacked, ["way", *keys])
    for column in trials:
        own = rescored.loc[rescored["way"] == column, [*keys, measure]]
        found = scores[list(keys)].merge(own, how="left")[measure].set_axis(scores.index)
        scores = scores.assign(**{column: found.fillna(scores[measure])})
    return scores


def _drop_stares(
    fixations: pd.DataFrame, stimuli: pd.DataFrame, keys: Sequence[str]
) -> pd.DataFrame:
    viewings = fixations.groupby(list_trial_keys(fixations, keys), dropna=False).ngroup()
    is_alone = measure_run_lengths(fixations.assign(viewing=viewings), stimuli) == 1
    kept: pd.DataFrame = fixations[is_alone]
    return kept


def _narrow(
    fixations: pd.DataFrame,
    toward_px: Floats,
    way: NarrowingWay,
    geometry: pd.DataFrame,
    keys: Sequence[str],
) -> pd.DataFrame:
    """Return each observer's wider phase, as far on average from `toward_px` as their other one."""
    points_px = fixations[["x", "y"]].to_numpy(float)
    px_per_deg = geometry["px_per_deg"].reindex(fixations["stimulus"]).to_numpy(float)
    table = fixations.assign(away_deg=np.hypot(*(points_px - toward_px).T) / px_per_deg)
    trials = table.groupby(list_trial_keys(table, keys), dropna=False)
    phases = trials["away_deg"].mean().groupby(list(keys), dropna=False).mean()
    narrower = phases.groupby([key for key in keys if key != "phase"], dropna=False).transform(
        "min"
    )
    ratios = (narrower / phases).rename("ratio").reset_index()
    ratio = fixations[list(keys)].merge(ratios, how="left")["ratio"].to_numpy()

    if way.is_stare:  # Evenly spaced fixations give way to the stare.
        number = fixations.groupby(list(keys), dropna=False).cumcount().to_numpy()
        kept = np.round((number + 1) * ratio) - np.round(number * ratio)
    else:
        kept = ratio
    x, y = (toward_px + kept[:, None] * (points_px - toward_px)).T
    return fixations.assign(x=x, y=y)[ratio < 1]


def _find_places(
    fixations: pd.DataFrame, reference: pd.DataFrame, geometry: pd.DataFrame
) -> dict[str, Floats]:
    """Return, for each fixation, the places on its impression that gaze may narrow to."""
    shown = geometry.reindex(index=fixations["stimulus"], columns=["width", "height", "split_x"])
    width, height, split_x = shown.to_numpy(float).T
    on_right = is_on_right(fixations, geometry)
    centre = np.column_stack([width, height]) / 2
    print_x = np.where(on_right, split_x + width, split_x) / 2
    prints = np.column_stack([np.where(np.isnan(split_x), width / 2, print_x), height / 2])

    experts = reference[reference["group"] == EXPERT]
    means = experts.groupby(["stimulus", is_on_right(experts, geometry)])[["x", "y"]].mean()
    middle = means.reindex(pd.MultiIndex.from_arrays([fixations["stimulus"], on_right])).to_numpy()
    places_px = {"centre": centre, "middle": np.where(np.isnan(middle), prints, middle)}
    if not np.isnan(split_x).all():
        places_px["prints"] = prints
    return places_px
