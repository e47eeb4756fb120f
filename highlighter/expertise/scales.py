"""From an LLR to `expertise`, and the credit that keeps gaze which looks less from earning it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from highlighter.expertise.reference import EXPERT, NOVICE

# As shares of the lower group's mean. Between them, the reference's lowest observer decides.
LEAST_FOR_FULL_CREDIT, MOST_FOR_FULL_CREDIT = 0.4, 0.8
# A run of fixations in one place is usual if this share of the reference's are in no longer one.
USUAL_RUNS = 0.9


class Scale(NamedTuple):
    """The mean LLR of held-out observers."""

    novice_llr: float
    expert_llr: float

    def convert_to_expertise(self, llr: "pd.Series[float]") -> "pd.Series[float]":
        """Rescale so that the mean held-out novice is 0 and the mean held-out expert is 1."""
        return (self.novice_llr - llr) / (self.novice_llr - self.expert_llr)


class BoundedScale(NamedTuple):
    """A logistic curve of the LLR, times the credit, with held-out novices at 0 and experts 1."""

    middle_llr: float
    sd_llr: float
    novice_level: float = 0.0
    expert_level: float = 1.0

    @classmethod
    def fit(cls, members: pd.DataFrame) -> "BoundedScale":
        """Fit to the `group`, `earned_llr` and `credit` of each observer of the reference."""
        groups, llr = members["group"], members["earned_llr"]
        # Each group counts the same, whatever its size.
        middle_llr = float(llr.groupby(groups).mean().mean())
        variance = ((llr - middle_llr) ** 2).groupby(groups).mean().mean()
        curve = cls(middle_llr, float(np.sqrt(variance)))
        levels = curve.convert_to_expertise(llr, members["credit"]).groupby(groups).mean()
        return curve._replace(novice_level=levels[NOVICE], expert_level=levels[EXPERT])

    def convert_to_expertise(
        self, llr: "pd.Series[float]", credit: "pd.Series[float]"
    ) -> "pd.Series[float]":
        level = credit * expit((self.middle_llr - llr) / self.sd_llr)
        scaled: pd.Series[float] = (level - self.novice_level) / (
            self.expert_level - self.novice_level
        )
        return scaled

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most `expertise` that anyone can get."""
        span = self.expert_level - self.novice_level
        return -self.novice_level / span, (1 - self.novice_level) / span


def find_full_credit_level(values: "pd.Series[float]", groups: "pd.Series[str]") -> float:
    """Return the least spread or density that earns full credit, from the reference's observers."""
    usual = values.groupby(groups).mean().min()
    return float(np.clip(values.min(), LEAST_FOR_FULL_CREDIT * usual, MOST_FOR_FULL_CREDIT * usual))


class StareRule(NamedTuple):
    """Takes from an LLR the lead over the mean novice that it owes to a stare.

    The credit goes by a person's mean spread, which a few stares hardly lower.
    """

    novice_llr: float
    usual_run_length: float
    full_spread: float

    @classmethod
    def fit(cls, trials: pd.DataFrame, run_lengths: "pd.Series[int]") -> "StareRule":
        """Fit to the reference's own trials, and to the runs that its fixations are in."""
        observers = trials.groupby(["group", "observer"])[["llr", "relative_spread"]].mean()
        groups = observers.groupby("group").mean().reindex([NOVICE, EXPERT])
        full_spread = LEAST_FOR_FULL_CREDIT * groups["relative_spread"].min()
        return cls(groups["llr"][NOVICE], float(run_lengths.quantile(USUAL_RUNS)), full_spread)

    def discount_trials(self, trials: pd.DataFrame, fixations: pd.DataFrame) -> "pd.Series[float]":
        """Return each trial's LLR without the stares in it, and less if it is all a stare.

        `trials` is indexed by the fixations' `viewing`.
        """
        for_runs = give_credit(self.usual_run_length / fixations["run_length"], 1)
        llrs = self._discount(fixations["llr"], for_runs).groupby(fixations["viewing"]).mean()
        for_spread = give_credit(trials["relative_spread"], self.full_spread)
        return self._discount(llrs.reindex(trials.index), for_spread)

    def _discount(self, llr: "pd.Series[float]", credit: "pd.Series[float]") -> "pd.Series[float]":
        lead = (self.novice_llr - llr).clip(lower=0).fillna(0)
        return llr + (1 - credit) * lead


def give_credit(values: "pd.Series[float]", full_level: float) -> "pd.Series[float]":
    """Return 1 from `full_level` up, and the cube of the share below it; 1 where it is unknown.

    The cube leaves a stare nearly nothing, and gaze that is 40% too narrow a fifth.
    """
    return ((values / full_level) ** 3).clip(upper=1).fillna(1)
