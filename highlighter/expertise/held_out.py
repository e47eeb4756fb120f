"""The scale, the credit and the cut of any model, set by the reference's held-out observers."""

from functools import cached_property

import numpy as np
import pandas as pd

from highlighter.expertise.reference import EXPERT, NOVICE
from highlighter.expertise.scales import BoundedScale, Scale, find_full_credit_level, give_credit
from highlighter.expertise.separation import Separation, assess_separation
from highlighter.expertise.trial_measures import TrialMeasurer


class HeldOutScale:
    """Says what an LLR means, from how the reference's observers score without their own data."""

    def __init__(self, measurer: TrialMeasurer, seed: int) -> None:
        self._measurer, self._model, self._seed = measurer, measurer.model, seed

    @cached_property
    def separation(self) -> Separation:
        return assess_separation(self._model, self._measurer.arrays, self._seed)

    @cached_property
    def group_means(self) -> Scale:
        return self._average_groups(self._measurer.members)

    @cached_property
    def anchors(self) -> Scale:
        """The LLRs at which `expertise` is 0 and 1, if there is no `fault`."""
        return self._model.find_anchors(self._measurer.arrays, self.group_means)

    @cached_property
    def bounded(self) -> BoundedScale:
        members = self._measurer.members
        return BoundedScale.fit(members.assign(credit=self.give_credit(members)))

    @cached_property
    def fault(self) -> str:
        """Why the LLR cannot be presented as expertise, or "" if it can."""
        if not self._measurer.has_novices:
            return "the reference has no novices."
        if np.isnan(self.anchors).any():
            return (
                "the reference needs at least two experts and two novices who saw the same "
                "stimulus."
            )
        if self.anchors.novice_llr <= self.anchors.expert_llr:
            return (
                "the reference does not separate its groups in the right direction. When each "
                "observer is scored against the others, the novices (mean LLR {:.3g}) are no more "
                "novice-like than the experts ({:.3g})."
            ).format(*self.anchors)
        rules = self._model.rules
        if rules.requires_separation and self.separation.is_too_small:
            return (
                "the reference is too small to show that its groups differ. It needs at least "
                "four experts and four novices who saw the same stimuli. If your command takes "
                "--model, the model roads2016 gives scores without this test."
            )
        if rules.requires_separation and not self.separation.separates:
            return (
                "the reference does not separate its groups better than shuffled labels do "
                f"(p = {self.separation.p:.3f})."
            )
        if rules.uses_credit and self.bounded.expert_level <= self.bounded.novice_level:
            return (
                "the reference's experts differ from its novices only by looking at less of each "
                "image."
            )
        return ""

    def convert_to_expertise(
        self, llr: "pd.Series[float]", credit: "pd.Series[float]"
    ) -> "pd.Series[float]":
        """Put LLRs on the scale, which must have no `fault`."""
        if self._model.rules.uses_credit:
            return self.bounded.convert_to_expertise(llr, credit)
        return self.anchors.convert_to_expertise(llr)

    def give_credit(self, parts: pd.DataFrame) -> "pd.Series[float]":
        """Return 1 for gaze as wide and as much on viewed places as the reference's, down to 0."""
        spread = self.give_credit_for(parts, "relative_spread")
        if not self._measurer.has_novices:  # Novices may well look where no expert does.
            return spread
        credit = spread.clip(upper=self.give_credit_for(parts, "relative_density"))
        if not self._model.rules.uses_manner:
            return credit
        # A model of manner counts fixations in logarithms, so a few short trials weigh much.
        members = self._measurer.members
        theirs, ours = (table["log_relative_fixations"].map(np.exp) for table in (members, parts))
        return credit.clip(
            upper=give_credit(ours, find_full_credit_level(theirs, members["group"]))
        )

    def give_credit_for(self, parts: pd.DataFrame, column: str) -> "pd.Series[float]":
        members = self._measurer.members
        return give_credit(parts[column], find_full_credit_level(members[column], members["group"]))

    def find_cut_llr(self, without: str | None = None) -> float:
        """Return the LLR above which a score is classed as a novice's, or NaN if it is unknown.

        `without` names an observer of the reference who has no say in it.
        """
        if not self._model.rules.calibrates_cut:
            return 0.0
        members = self._measurer.members
        return sum(self._average_groups(members[members.index != without])) / 2

    @staticmethod
    def _average_groups(members: pd.DataFrame) -> Scale:
        means = members.groupby("group")["llr"].mean().reindex([NOVICE, EXPERT])
        return Scale(*map(float, means))
