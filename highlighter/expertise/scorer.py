"""The log likelihood ratio (equations A4 and A5 of Roads et al., 2016), and its scale."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from highlighter.aliases import Floats
from highlighter.errors import InputError, suggestion
from highlighter.expertise.density import MODELS, ModelSettings
from highlighter.expertise.distance import distances_deg
from highlighter.expertise.group import Group
from highlighter.expertise.panel import Panel
from highlighter.expertise.reference import EXPERT, NOVICE, require_stimuli, trial_keys
from highlighter.expertise.separation import Separation, separation_of

log = logging.getLogger(__name__)

MEASURES = ["llr", "distance_deg"]
INTERVALS = ["llr_low", "llr_high", "expertise_low", "expertise_high"]

_MAX_QUIET_SHIFT = 0.25  # Of the distance from novices to experts.


class Scale(NamedTuple):
    """The mean LLR of held-out observers."""

    novice_llr: float
    expert_llr: float

    def expertise(self, llr: "pd.Series[float]") -> "pd.Series[float]":
        """Rescale so that the mean held-out novice is 0 and the mean held-out expert is 1."""
        return (self.novice_llr - llr) / (self.novice_llr - self.expert_llr)


class Scorer:
    """Scores fixations against a prepared reference. A positive LLR is novice-like.

    `roads2016` scores with the whole reference. The default scores everyone, as the scale's
    anchors must be scored, with one observer fewer in each group.
    """

    def __init__(
        self,
        reference: pd.DataFrame,
        stimuli: pd.DataFrame,
        model: str = "default",
        *,
        sigma_deg: float | None = None,
        uniform: float | None = None,
        seed: int = 0,
    ) -> None:
        if model not in MODELS:
            raise InputError(f"There is no model '{model}'. {suggestion(model, MODELS)}")
        typed = {"sigma_deg": sigma_deg, "uniform": uniform}
        given = {name: value for name, value in typed.items() if value is not None}
        self.settings = ModelSettings.parse(MODELS[model].model_dump() | given, "The model")
        require_stimuli(reference, stimuli)
        self._has_novices = bool((reference["group"] == NOVICE).any())
        if not self._has_novices:
            log.warning("The LLR needs novices in the reference, so there is only `distance_deg`.")
        self.model, self._is_default = model, model == "default"
        self._reference, self._stimuli, self._seed = reference, stimuli, seed
        self._groups = {
            name: Group(reference[reference["group"] == name], stimuli) for name in (NOVICE, EXPERT)
        }
        self.stimuli = set(self._groups[EXPERT].kernels)
        if self._has_novices:
            self.stimuli &= set(self._groups[NOVICE].kernels)

    @property
    def main_measure(self) -> str:
        return "llr" if self._has_novices else "distance_deg"

    def measured(
        self, fixations: pd.DataFrame, leave_out_own: bool, without: str | None = None
    ) -> pd.DataFrame:
        """Add the `MEASURES` to each fixation, leaving out whom its column `without` names."""
        columns = (["observer"] if leave_out_own else []) + ([without] if without else [])
        experts = self._reference[self._reference["group"] == EXPERT]
        return fixations.assign(
            llr=self._llrs(fixations, columns) if self._has_novices else np.nan,
            distance_deg=distances_deg(fixations, experts, self._stimuli, columns),
        )

    def _llrs(self, fixations: pd.DataFrame, without: Sequence[str]) -> Floats:
        novices, experts = (
            group.log_density(fixations, self.settings, without, one_fewer=self._is_default)
            for group in self._groups.values()
        )
        return novices - experts

    @cached_property
    def panel(self) -> Panel:
        return Panel(self._reference, self._stimuli)

    @cached_property
    def separation(self) -> Separation | None:
        return separation_of(self.panel, self.settings, self._seed) if self._has_novices else None

    @cached_property
    def members(self) -> pd.DataFrame:
        """The `group` and `llr` of the reference's observers, each without their own data."""
        table = self._reference.assign(llr=self._llrs(self._reference, ["observer"]))
        trials = table.groupby(["group", *trial_keys(table)], dropna=False)["llr"].mean()
        return trials.groupby(["group", "observer"]).mean().reset_index("group")

    def threshold_llr(self, without: str | None = None) -> float:
        """Above it, a score is classed as a novice's. NaN where it cannot be calibrated."""
        if not self._is_default:
            return 0.0
        others = self.members[self.members.index != without]
        return float(
            others.groupby("group")["llr"].mean().reindex([*self._groups]).mean(skipna=False)
        )

    @cached_property
    def anchors(self) -> Scale:
        """The held-out means, whether or not they make a scale."""
        if self._is_default:
            return self._members_means()
        novices, experts = self._groups.values()
        of_novices, of_experts = (
            self._reference[self._reference["group"] == name] for name in self._groups
        )
        return Scale(
            novices.advantage(of_novices, experts, self.settings),
            -experts.advantage(of_experts, novices, self.settings),
        )

    def _members_means(self) -> Scale:
        means = self.members.groupby("group")["llr"].mean()
        return Scale(float(means[NOVICE]), float(means[EXPERT]))

    @cached_property
    def scale(self) -> Scale | None:
        if not self._has_novices or not self.stimuli:
            return None
        if fault := self.scale_fault:
            log.warning("`expertise` is left empty: %s", fault)
            return None
        if not self._is_default:
            shift = np.abs(np.subtract(self.anchors, self._members_means())).max()
            if (shift := shift / -np.diff(self.anchors).item()) > _MAX_QUIET_SHIFT:
                log.warning(
                    "Read `expertise` as an order only, or use --model default: the groups are so "
                    "alike that one observer more in the reference moves the scale by %.2f.",
                    shift,
                )
        return self.anchors

    @property
    def scale_fault(self) -> str:
        """Say why the LLR cannot be presented as expertise, or nothing if it can."""
        if np.isnan(self.anchors).any():
            return (
                "holding observers out needs at least two experts and two novices who saw the "
                "same stimulus."
            )
        if self.anchors.novice_llr <= self.anchors.expert_llr:
            return (
                "the reference does not separate its groups. Held-out novices (mean LLR {:.3g}) "
                "are no more novice-like than held-out experts ({:.3g})."
            ).format(*self.anchors)
        if not self._is_default or not self.separation or self.separation.separates:
            return ""
        if self.separation.is_too_small:
            return (
                "the reference is too small to show that its groups differ. Four experts and four "
                "novices can. Where there is a --model, roads2016 gives a scale without that test."
            )
        return (
            "the reference does not separate its groups better than shuffled labels do "
            f"(p = {self.separation.p:.3f})."
        )

    def expertise(self, llr: "pd.Series[float]") -> "pd.Series[float]":
        """Return it on the scale, or NaN where there is none."""
        return self.scale.expertise(llr) if self.scale else llr * np.nan

    def scores(self, trials: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
        """Average the trials for each value of `keys`, with a 95% t interval over them."""
        grouped = trials.groupby(list(keys), sort=False, dropna=False)
        scores = grouped.agg(
            llr=("llr", "mean"),
            trials=(self.main_measure, "count"),
            distance_deg=("distance_deg", "mean"),
            error=("llr", "sem"),
        ).reset_index()
        scores.insert(len(keys) + 1, "expertise", self.expertise(scores["llr"]))
        margin = scores.pop("error") * stdtrit(scores["trials"].to_numpy() - 1, 0.975)
        low, high = scores["llr"] - margin, scores["llr"] + margin
        bounds = low, high, self.expertise(high), self.expertise(low)
        return scores.assign(**dict(zip(INTERVALS, bounds, strict=True)))

    def resembles(self, scores: pd.DataFrame) -> list[str]:
        """Name the group on whose side of the threshold each score lies, if there is a scale."""
        if self.scale is None:
            return [""] * len(scores)
        cuts = {name: self.threshold_llr(name) for name in self.members.index}
        over = scores["llr"] - scores["observer"].map(cuts).fillna(self.threshold_llr())
        return [NOVICE if each > 0 else EXPERT if each <= 0 else "" for each in over]
