"""Measuring fixations and trials against a reference, before any scale is put on them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from highlighter.aliases import Floats
from highlighter.expertise.arrays import ReferenceArrays
from highlighter.expertise.coverage import Coverage
from highlighter.expertise.cross import is_left_from_cross
from highlighter.expertise.distance import measure_distances_deg
from highlighter.expertise.identity import find_members
from highlighter.expertise.measures import CREDIT_PARTS
from highlighter.expertise.model import Model
from highlighter.expertise.reference import EXPERT, NOVICE, list_trial_keys, require_stimuli
from highlighter.expertise.scales import StareRule
from highlighter.expertise.stares import measure_run_lengths
from highlighter.tables.clicked_places import refuse_marks
from highlighter.tables.names import respell_names
from highlighter.tables.predicted import refuse_predicted


class MeasuredGaze(NamedTuple):
    fixations: pd.DataFrame  # With `llr` and `distance_deg`.
    trials: pd.DataFrame  # With the `PARTS` of the measures.


class TrialMeasurer:
    """Measures gaze against one prepared reference, with one model.

    Attributes
    ----------
    whole_reference, stimuli : DataFrame
        The two tables, as they were given.
    reference : DataFrame
        The reference's fixations that the model uses.
    scorable : set of str
        The stimuli that every group of the reference saw.
    """

    def __init__(self, model: Model, reference: pd.DataFrame, stimuli: pd.DataFrame) -> None:
        refuse_marks(reference, "the reference")
        refuse_predicted(reference, "the reference")
        require_stimuli(reference, stimuli)
        self.model, self.whole_reference, self.stimuli = model, reference, stimuli
        self.reference = self.select_scored(reference)
        self.has_novices = bool((reference["group"] == NOVICE).any())
        groups = self.reference.groupby("stimulus")["group"].nunique()
        self.scorable = set(map(str, groups.index[groups == (2 if self.has_novices else 1)]))

    @cached_property
    def arrays(self) -> ReferenceArrays:
        return ReferenceArrays(self.reference, self.stimuli)

    @cached_property
    def members(self) -> pd.DataFrame:
        """The reference's observers, each without their own data: `group`, `llr` and more."""
        trials = self._add_earned_llr(self._member_parts, self._member_fixations)
        parts = ["llr", "earned_llr", *CREDIT_PARTS]
        return trials.groupby(["group", "observer"])[parts].mean().reset_index("group")

    def select_scored(self, fixations: pd.DataFrame) -> pd.DataFrame:
        """Return the fixations that the model scores."""
        return fixations[self._is_scored(fixations)]

    def measure(
        self, fixations: pd.DataFrame, keys: Sequence[str] = (), without: str | None = None
    ) -> MeasuredGaze:
        """Measure each fixation and each trial, leaving out whom the column `without` names.

        `keys` are further columns that tell trials apart.
        """
        left_out = {}
        if self.model.rules.leaves_out_own_gaze:
            members = find_members(fixations, self.whole_reference)
            left_out["own_name"] = fixations["observer"].map(lambda name: members.get(name, ""))
        if without:
            left_out["other_name"] = respell_names(fixations[without], self.reference["observer"])
        table, columns = fixations.assign(**left_out), list(left_out)
        # Fig 6 of the paper has every fixation.
        experts = self.whole_reference[self.whole_reference["group"] == EXPERT]
        table["distance_deg"] = measure_distances_deg(table, experts, self.stimuli, columns)

        is_scored, trial_keys = self._is_scored(table).to_numpy(), list_trial_keys(table, keys)
        viewings = table.groupby(trial_keys, sort=False, dropna=False).ngroup().to_numpy()
        scored, llrs = table.assign(viewing=viewings)[is_scored], np.full(len(table), np.nan)
        llrs[is_scored] = self._score(scored, columns)
        table["llr"] = llrs

        grouped = table.groupby(trial_keys, sort=False, dropna=False)
        trials = grouped[["llr", "distance_deg"]].mean().reset_index()
        trials = trials.join(self._coverage.measure(scored, columns))
        trials = self._add_earned_llr(self._add_parts(trials), scored.assign(llr=llrs[is_scored]))
        return MeasuredGaze(table.drop(columns=columns), trials)

    def _is_scored(self, fixations: pd.DataFrame) -> "pd.Series[bool]":
        if self.model.rules.drops_cross_fixation:
            return ~is_left_from_cross(fixations)
        return pd.Series(True, fixations.index)

    def _score(self, fixations: pd.DataFrame, without: Sequence[str]) -> Floats:
        if not self.has_novices:
            return np.full(len(fixations), np.nan)
        return self.model.score_fixations(fixations, self.arrays, without)

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self.reference, self.stimuli)

    @cached_property
    def _member_fixations(self) -> pd.DataFrame:
        """The reference's own fixations, each scored without its observer."""
        keys = list_trial_keys(self.reference, ["group"])
        viewings = self.reference.groupby(keys, dropna=False).ngroup().to_numpy()
        table = self.reference.assign(viewing=viewings)
        return table.assign(llr=self._score(table, ["observer"]))

    @cached_property
    def _member_trials(self) -> pd.DataFrame:
        table, keys = self._member_fixations, list_trial_keys(self.reference, ["group"])
        trials = table.groupby(keys, dropna=False)["llr"].mean().reset_index()
        return trials.join(self._coverage.measure(table, ["observer"]))

    @cached_property
    def _usual(self) -> pd.DataFrame:
        """The figures of the reference's mean trial on each stimulus."""
        usual_trials = self._member_trials.groupby("stimulus")
        usual = usual_trials[["spread_deg", "density", "log_fixations"]].mean()
        return usual.where(usual > 0)

    @cached_property
    def _member_parts(self) -> pd.DataFrame:
        return self._add_parts(self._member_trials)

    @cached_property
    def _stare_rule(self) -> StareRule:
        lengths = measure_run_lengths(self._member_fixations, self.stimuli)
        return StareRule.fit(self._member_parts, pd.Series(lengths))

    def _add_earned_llr(self, trials: pd.DataFrame, fixations: pd.DataFrame) -> pd.DataFrame:
        """Add the LLR from which `expertise` is made."""
        if not (self.model.rules.uses_credit and self.has_novices):
            return trials.assign(earned_llr=trials["llr"])
        fixations = fixations.assign(run_length=measure_run_lengths(fixations, self.stimuli))
        return trials.assign(earned_llr=self._stare_rule.discount_trials(trials, fixations))

    def _add_parts(self, trials: pd.DataFrame) -> pd.DataFrame:
        usual = self._usual.reindex(trials["stimulus"]).set_axis(trials.index)
        is_scorable = trials["stimulus"].isin(self.scorable)
        return trials.drop(columns=["density", "overlap", "log_fixations"]).assign(
            relative_spread=(trials["spread_deg"] / usual["spread_deg"]).where(is_scorable),
            relative_density=(trials["density"] / usual["density"]).where(is_scorable),
            log_relative_fixations=(trials["log_fixations"] - usual["log_fixations"]).where(
                is_scorable
            ),
            # Squared, so that a stare is not much further below a novice than an expert is above.
            likeness=trials["overlap"] ** 2,
        )
