"""Tables of scores: trials' measures, put on the scale and averaged (A5 of Roads et al., 2016)."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from highlighter.expertise.held_out import HeldOutScale
from highlighter.expertise.measures import INTERVALS, MEASURES, PARTS
from highlighter.expertise.model import load_model
from highlighter.expertise.models import DEFAULT_MODEL
from highlighter.expertise.reference import EXPERT, NOVICE, find_origin
from highlighter.expertise.reference_files import find_filter_name
from highlighter.expertise.scales import Scale
from highlighter.expertise.trial_measures import TrialMeasurer
from highlighter.notes import notes_for

add_note = notes_for(__name__)

NEITHER = "neither"

_MAX_QUIET_SHIFT = 0.25  # Of the distance from novices to experts.


class Scorer:
    """Scores gaze against a prepared reference, with the model of a given name.

    `measurer.measure` turns fixations into trials, and `average_trials` those into scores.
    """

    def __init__(
        self,
        reference: pd.DataFrame,
        stimuli: pd.DataFrame,
        model: str = DEFAULT_MODEL,
        *,
        parameters: Mapping[str, float] | None = None,
        seed: int = 0,
    ) -> None:
        self.model_name, self.model = model, load_model(model, parameters)
        self.measurer = TrialMeasurer(self.model, reference, stimuli)
        self.held_out = HeldOutScale(self.measurer, seed)
        if not self.measurer.has_novices:
            add_note(
                "The LLR and `expertise` need novices in the reference, so the measure is "
                f"`{'divergence' if self.model.rules.uses_credit else 'distance_deg'}`."
            )

    @property
    def base_measure(self) -> str:
        """The column that a trial has filled if it could be scored."""
        return "llr" if self.measurer.has_novices else "distance_deg"

    @cached_property
    def scale(self) -> Scale | None:
        """The anchors of `expertise`, or None if it cannot be given. A note then says why."""
        if not self.measurer.has_novices or not self.measurer.scorable:
            return None
        if fault := self.held_out.fault:
            add_note(f"`expertise` is left empty: {fault}")
            return None
        anchors = self.held_out.anchors
        shift_llr = np.abs(np.subtract(anchors, self.held_out.group_means)).max()
        if (shift := shift_llr / (anchors.novice_llr - anchors.expert_llr)) > _MAX_QUIET_SHIFT:
            add_note(
                "Use `expertise` as an order only, to rank people, or give --model default. The "
                "reference's groups are so alike that adding one observer would move the scale by "
                f"{shift:.2f}."
            )
        return anchors

    def add_measures(self, table: pd.DataFrame) -> pd.DataFrame:
        """Turn the `PARTS` of trials or scores into their `MEASURES`."""
        held_out, uses_credit = self.held_out, self.model.rules.uses_credit
        credit = held_out.give_credit(table).where(table[self.base_measure].notna())
        divergence = 1 - held_out.give_credit_for(table, "relative_spread") * table["likeness"]
        return table.assign(
            expertise=self._convert_to_expertise(table["earned_llr"], credit),
            divergence=divergence if uses_credit else np.nan,
            credit=credit if uses_credit else np.nan,
        ).drop(columns=[part for part in PARTS if part not in MEASURES])

    def average_trials(self, trials: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
        """Return a score for each value of `keys`, with a 95% t interval over its trials."""
        grouped = trials.groupby(list(keys), sort=False, dropna=False)
        scores = self.add_measures(grouped[PARTS].mean()).assign(
            trials=grouped[self.base_measure].count(),
            separates=self.measurer.has_novices and self.held_out.separation.separates,
        )
        llrs = grouped[["llr", "earned_llr"]]
        margins = llrs.sem().mul(stdtrit(scores["trials"] - 1, 0.975), axis="index")
        low, high = llrs.mean() - margins, llrs.mean() + margins
        scaled = (
            self._convert_to_expertise(e["earned_llr"], scores["credit"]) for e in (high, low)
        )
        ends = low["llr"], high["llr"], *scaled
        scores = scores.assign(**dict(zip(INTERVALS, ends, strict=True)))
        return scores[
            [*MEASURES[:2], "trials", *MEASURES[2:], *INTERVALS, "separates"]
        ].reset_index()

    def classify(self, scores: pd.DataFrame, members: Mapping[str, str]) -> list[str]:
        """Name the group on whose side of the cut each score lies, if there is a scale.

        `members` gives the reference's name for those who are in it.
        """
        if self.scale is None:
            return [""] * len(scores)
        cuts = {name: self.held_out.find_cut_llr(member) for name, member in members.items()}
        over = scores["llr"] - scores["observer"].map(cuts).fillna(self.held_out.find_cut_llr())
        looked_less = scores["credit"] < 1
        return list(np.select([looked_less, over > 0, over <= 0], [NEITHER, NOVICE, EXPERT], ""))

    def add_provenance(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add columns that name the model, its parameters, and where the reference came from."""
        reference = self.measurer.whole_reference
        return table.assign(
            model=self.model_name,
            **self.model.model_dump(),
            reference=find_origin(reference),
            reference_filter=find_filter_name(reference),
        )

    def _convert_to_expertise(
        self, llr: "pd.Series[float]", credit: "pd.Series[float]"
    ) -> "pd.Series[float] | float":
        return self.held_out.convert_to_expertise(llr, credit) if self.scale else np.nan
