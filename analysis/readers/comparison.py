"""Experiments 2 and 3, calibrated: do groups differ in bias, and more so in hard clusters?"""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from analysis.readers.agreement import Agreement, measure_agreement
from analysis.readers.calibrated import (
    LEAST_READERS,
    bootstrap_tau2_interval,
    compute_p,
    convert_to_sd_points,
)
from analysis.readers.findings import GroupComparison, Unanswerable
from analysis.readers.groups import form_groups, has_named_groups
from analysis.readers.panel import ReaderPanel
from analysis.stats.arrays import Floats, Mask, average_by

HELD_OUT_ONE_IN = 4
Jackknifed = tuple[float, Floats]  # A statistic, and its value without each reader in turn.


def compare_groups(
    panel: ReaderPanel, group_of: pd.Index[str], slope_points: float, rng: np.random.Generator
) -> GroupComparison:
    """Compare the groups' tau2, in all clusters and in hard against easy ones.

    Held-out lesions decide which readers are more accurate and which clusters are hard.
    """
    is_held_out = panel.deal(HELD_OUT_ONE_IN, rng)[panel.image] == 0
    held_out, rest = panel.select(is_held_out), panel.select(~is_held_out)
    accuracy = average_by(held_out.reader, held_out.accuracy, panel.readers)
    named = has_named_groups(group_of)
    # What a named group shares, such as its schooling, is no member's own bias.
    peers = group_of.factorize()[0] if named else None
    on_rest = measure_agreement(rest, rng, peers=peers)
    # Named groups owe nothing to the held-out images, so Experiment 2 can use them too.
    overall = (measure_agreement(panel, rng, peers=peers) if named else on_rest).sum_clusters()
    groups = form_groups(group_of, accuracy, overall.informed, LEAST_READERS, rng)
    if len(groups) < 2:
        raise Unanswerable(
            f"A comparison needs two groups, with at least {LEAST_READERS} tested readers in each."
        )

    ease = average_by(held_out.cluster_of[held_out.image], held_out.accuracy, panel.clusters)
    is_hard = ease < np.nanmedian(ease)
    hard, easy = on_rest.sum_clusters(is_hard), on_rest.sum_clusters(~is_hard & ~np.isnan(ease))
    rows = []
    for name, group in groups.items():
        for clusters, totals in {"all": overall, "hard": hard, "easy": easy}.items():
            if (tested := group & totals.informed).sum() >= LEAST_READERS:
                readers = totals.select(tested)
                low, high = bootstrap_tau2_interval(readers, rng)
                rows.append(
                    {
                        "group": name,
                        "clusters": clusters,
                        "readers": int(tested.sum()),
                        "accuracy": pd.Series(accuracy[tested]).mean(),
                        "tau2": readers.tau2,
                        "tau2_low": low,
                        "tau2_high": high,
                        "sd_points": convert_to_sd_points(readers.tau2, slope_points),
                        "p": compute_p(readers),
                    }
                )

    def subtract_easy_from_hard(group: Mask) -> Jackknifed:
        (first, firsts), (second, seconds) = (
            _jackknife_tau2(hard.select(group)),
            _jackknife_tau2(easy.select(group)),
        )
        return first - second, firsts - seconds

    in_both = {
        name: group
        for name, group in groups.items()
        if (group & hard.informed & easy.informed).sum() >= LEAST_READERS
    }
    return GroupComparison(
        by="group" if named else "accuracy",
        groups=pd.DataFrame(rows),
        differences=_compare_pairs(groups, lambda group: _jackknife_tau2(overall.select(group))),
        hard_differences=_compare_pairs(in_both, subtract_easy_from_hard),
    )


def _jackknife_tau2(readers: Agreement) -> Jackknifed:
    product, information = (values.sum() - values for values in readers[:2])
    return readers.tau2, product / information


def _compare_pairs(
    groups: dict[str, Mask], statistic: Callable[[Mask], Jackknifed]
) -> pd.DataFrame:
    rows = []
    for first, second in combinations(groups, 2):
        values, left_outs = zip(*(statistic(groups[name]) for name in (first, second)), strict=True)
        degrees = np.array([len(left_out) - 1 for left_out in left_outs])
        # The jackknife's factor is n - 1. One more allows for each reader being measured against
        # the others, which ties a small group together.
        variances = (degrees + 1) * np.array([left_out.var() for left_out in left_outs])
        if error := np.sqrt(variances.sum()):
            freedom = degrees.min()  # Safe for groups unequal in size and in spread.
            difference, margin = values[0] - values[1], stdtrit(freedom, 0.975) * error
            p = 2 * stdtr(freedom, -abs(difference) / error)
            rows.append((first, second, difference, difference - margin, difference + margin, p))
    table = pd.DataFrame(rows, columns=["first", "second", "difference", "low", "high", "p"])
    ascending = table["p"].astype(float).sort_values()
    holm = (ascending * np.arange(len(table), 0, -1)).cummax().clip(upper=1)
    return table.assign(p=holm)
