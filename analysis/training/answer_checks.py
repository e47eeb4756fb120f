"""Measures of answers, taken again so that a mere change in the way of answering is no gain."""

import math

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from analysis.stats.design import CELL
from analysis.training.checks import EQUALLY_READY, UNBIASED, UNBIASED_TOGETHER, UNTIED, list_checks

_GROUP = [name for name in CELL if name != "observer"]
# The usual half trial understates a biased reader's d', so that losing the bias seems a gain.
_INSET_TRIALS = 0.25


def check_answers(trials: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return a column for each check, from the trials of two phases that gave the measure."""
    ways = {
        UNBIASED: _remove_bias,
        UNBIASED_TOGETHER: _remove_bias_together,
        UNTIED: _leave_out_ties,
        EQUALLY_READY: _equate_clicking,
    }
    return pd.DataFrame({c.name_column(measure): ways[c](trials) for c in list_checks(measure)})


def _remove_bias(trials: pd.DataFrame) -> "pd.Series[float]":
    """Return the accuracy at a neutral criterion, which for two classes is Φ(d'/2).

    An answer such as "inconclusive" is left out. Giving fewer of those raises plain accuracy, but
    lowers this one, since the cases that are then decided are the hardest.
    """
    decided = trials[~trials["is_never_right"]]
    z = _convert_to_z(decided, "accuracy", [*CELL, "truth"], _INSET_TRIALS).groupby(CELL)
    return z.mean().where(z.size() > 1).map(ndtr)


def _remove_bias_together(trials: pd.DataFrame) -> "pd.Series[float]":
    """Return each participant's part in their condition's accuracy at a neutral criterion.

    Whoever is right on every case of one class has a d' that is too low, so that losing a bias
    seems a gain. A whole condition is seldom at that ceiling. Each participant gets its value, plus
    how far their own rates move it (the delta method), so the usual t test gives its error.
    """
    decided = trials[~trials["is_never_right"]]
    own = decided.groupby([*CELL, "truth"])["accuracy"].agg(rate="mean", cases="size").reset_index()
    classes = own.groupby([*_GROUP, "truth"])
    least = _INSET_TRIALS / classes["cases"].transform("sum")
    shared_rate = classes["rate"].transform("mean")
    own["z"] = ndtri(shared_rate.clip(least, 1 - least))
    own["z_moved"] = (own["rate"] - shared_rate) / _measure_density(own["z"])
    own["is_at_ceiling"] = shared_rate == 1
    people = own.groupby(CELL)
    mean_z = people["z"].mean()
    parts = ndtr(mean_z) + _measure_density(mean_z) * people["z_moved"].mean()

    # A d' that is only known to be "at least this" can show a gain, but none can be taken from it.
    accuracy = trials.groupby(CELL)["accuracy"].mean().groupby(_GROUP).transform("mean")
    is_worse_phase = accuracy < accuracy.groupby(["condition", "set"]).transform("max")
    is_unknown = people["is_at_ceiling"].any() & is_worse_phase.reindex(parts.index)
    known: pd.Series[float] = parts.where((people.size() > 1) & ~is_unknown)
    return known


def _measure_density(z: "pd.Series[float]") -> "pd.Series[float]":
    return (-(z**2) / 2).map(math.exp) / math.sqrt(2 * math.pi)


def _leave_out_ties(trials: pd.DataFrame) -> "pd.Series[float]":
    """Return the AUC among the pairs of a positive and a negative case whose ratings differ.

    A tie counts as half right in the AUC, so a finer use of the scale raises it. That lowers this
    one, since the pairs that are then told apart are the closest.
    """

    def measure(reads: pd.DataFrame) -> float:
        suspicion, is_positive = reads["suspicion"].to_numpy(), reads["is_positive"].to_numpy(bool)
        leads = np.subtract.outer(suspicion[is_positive], suspicion[~is_positive])
        if not leads.size:
            return math.nan
        return float(np.mean(leads[leads != 0] > 0)) if leads.any() else 0.5

    grouped = trials.groupby(CELL)
    return pd.Series([measure(reads) for _, reads in grouped], grouped.size().index, float)


def _equate_clicking(trials: pd.DataFrame) -> "pd.Series[float]":
    """Return the localisation if negative cases had been clicked as often in both phases.

    A shift of criterion moves the z of both rates alike. Without negative cases, it is the share of
    the clicks that hit, which more daring clicks do not raise.
    """
    trials = trials.assign(is_clicked=trials["click_x"].notna())
    z_false = _convert_to_z(trials[~trials["has_finding"]], "is_clicked", CELL)
    shift = z_false - z_false.groupby(["observer", "set"]).transform("mean")
    z_hits = _convert_to_z(trials.dropna(subset="localisation"), "localisation", CELL)
    equated = (z_hits - shift.reindex(z_hits.index)).map(ndtr)
    return equated.fillna(trials[trials["is_clicked"]].groupby(CELL)["localisation"].mean())


def _convert_to_z(
    trials: pd.DataFrame, column: str, keys: list[str], inset_trials: float = 0.5
) -> "pd.Series[float]":
    """Return the z of each group's rate. A rate of 0 or 1 moves in by `inset_trials`."""
    grouped = trials.groupby(keys)[column]
    least = inset_trials / grouped.count()
    return grouped.mean().clip(least, 1 - least).map(ndtri)
