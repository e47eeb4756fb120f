"""The log likelihood ratio (equations A4 and A5 of Roads et al., 2016), and its scale."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from highlighter.errors import InputError, listing
from highlighter.expertise.density import Floats, Kernels, ModelSettings, log_densities
from highlighter.expertise.distance import distances_deg
from highlighter.expertise.reference import EXPERT, NOVICE

log = logging.getLogger(__name__)

MEASURES = ["llr", "distance_deg"]

_GEOMETRY = ["width", "height", "px_per_deg"]
_MAX_QUIET_SHIFT = 0.25  # Of the distance from novices to experts.


class Scale(NamedTuple):
    """The mean LLR of held-out observers."""

    novice_llr: float
    expert_llr: float


class Group:
    """One group of the reference, ready to give densities."""

    def __init__(self, fixations: pd.DataFrame, stimuli: pd.DataFrame) -> None:
        owners, self.observers = pd.factorize(fixations["observer"], sort=True)
        points_px = fixations[["x", "y"]].to_numpy()
        geometry = stimuli.set_index("stimulus")
        self.kernels: dict[str, Kernels] = {}
        for stimulus, rows in _rows_by_stimulus(fixations).items():
            if stimulus in geometry.index:
                rows = rows[np.argsort(owners[rows], kind="stable")]
                width, height, px_per_deg = geometry.loc[[stimulus], _GEOMETRY].to_numpy()[0]
                self.kernels[stimulus] = Kernels(
                    points_px[rows], owners[rows], len(self.observers), width * height, px_per_deg
                )


class Scorer:
    """Scores fixations against a prepared reference. A positive LLR is novice-like."""

    def __init__(
        self, reference: pd.DataFrame, stimuli: pd.DataFrame, settings: ModelSettings
    ) -> None:
        if unknown := sorted(set(reference["stimulus"].unique()) - set(stimuli["stimulus"])):
            raise InputError(
                f"The stimuli table lacks {listing(unknown)}, which the reference has. "
                "Add a row for each, spelled as in the reference."
            )
        self._has_novices = bool((reference["group"] == NOVICE).any())
        if not self._has_novices:
            log.warning("The LLR needs novices in the reference, so there is only `distance_deg`.")
        self._stimuli = stimuli
        self.settings = settings
        self._reference = reference
        self._groups = {
            name: Group(reference[reference["group"] == name], stimuli) for name in (NOVICE, EXPERT)
        }
        self.stimuli = set(self._groups[EXPERT].kernels)
        if self._has_novices:
            self.stimuli &= set(self._groups[NOVICE].kernels)

    def measured(self, fixations: pd.DataFrame, leave_out_own: bool) -> pd.DataFrame:
        """Add the `MEASURES` to each fixation."""
        experts = self._reference[self._reference["group"] == EXPERT]
        return fixations.assign(
            llr=self.fixation_llrs(fixations, leave_out_own) if self._has_novices else np.nan,
            distance_deg=distances_deg(fixations, experts, self._stimuli, leave_out_own),
        )

    def fixation_llrs(self, fixations: pd.DataFrame, leave_out_own: bool) -> Floats:
        """Return each fixation's LLR; NaN where either group has no data on its stimulus."""
        points_px = fixations[["x", "y"]].to_numpy()
        by_stimulus = _rows_by_stimulus(fixations)
        densities: dict[str, Floats] = {}
        for name, group in self._groups.items():
            # -1 is both "not in this group" and the column that leaves nobody out.
            left_out = np.full(len(fixations), -1)
            if leave_out_own:
                left_out = group.observers.get_indexer(pd.Index(fixations["observer"]))
            densities[name] = np.full(len(fixations), np.nan)
            for stimulus in self.stimuli & by_stimulus.keys():
                rows = by_stimulus[stimulus]
                each = log_densities(points_px[rows], group.kernels[stimulus], self.settings)
                densities[name][rows] = each[np.arange(len(rows)), left_out[rows]]
        return densities[NOVICE] - densities[EXPERT]

    @cached_property
    def scale(self) -> Scale | None:
        """The means over every split that holds out one expert and one novice, if usable."""
        if not self._has_novices:
            return None
        novices, experts = (
            self._held_out_means(NOVICE, EXPERT),
            -self._held_out_means(EXPERT, NOVICE),
        )
        scale = Scale(float(novices[0]), float(experts[0]))
        if np.isnan(scale).any():
            log.warning(
                "`expertise` is left empty: holding observers out needs at least two experts and "
                "two novices who saw the same stimulus."
            )
            return None
        if scale.novice_llr <= scale.expert_llr:
            log.warning(
                "`expertise` is left empty: the reference does not separate its groups. Held-out "
                "novices (mean LLR %.3g) are no more novice-like than held-out experts (%.3g).",
                *scale,
            )
            return None
        shift = max(np.ptp(novices), np.ptp(experts)) / (scale.novice_llr - scale.expert_llr)
        if shift > _MAX_QUIET_SHIFT:
            log.warning(
                "Read `expertise` as an order only: the reference's groups are so alike that one "
                "observer more or fewer in it moves the scale by %.2f.",
                shift,
            )
        return scale

    def expertise(self, llr: "pd.Series[float]") -> "pd.Series[float]":
        """Rescale so that the mean held-out novice is 0 and the mean held-out expert is 1."""
        novice_llr, expert_llr = self.scale or (np.nan, np.nan)
        return (novice_llr - llr) / (novice_llr - expert_llr)

    def _held_out_means(self, own_name: str, other_name: str) -> Floats:
        """Return how much likelier a held-out observer is under their own group, on average.

        First with one of the other group held out too, and then with that group whole.
        """
        own, other = self._groups[own_name], self._groups[other_name]
        fixations = self._reference[self._reference["group"] == own_name]
        points_px = fixations[["x", "y"]].to_numpy()
        owners = own.observers.get_indexer(pd.Index(fixations["observer"]))
        trials = fixations.groupby(trial_keys(fixations), dropna=False).ngroup().to_numpy()
        by_stimulus = _rows_by_stimulus(fixations)

        # One cell a split: the sum of its held-out observer's trials, and their number.
        total = np.zeros((len(own.observers), len(other.observers) + 1))
        count = np.zeros_like(total)
        for stimulus in sorted(self.stimuli):
            rows = by_stimulus[stimulus]
            rows = rows[np.argsort(trials[rows], kind="stable")]
            in_own = log_densities(points_px[rows], own.kernels[stimulus], self.settings)
            in_other = log_densities(points_px[rows], other.kernels[stimulus], self.settings)
            ratios = in_own[np.arange(len(rows)), owners[rows], None] - in_other
            _, starts, sizes = np.unique(trials[rows], return_index=True, return_counts=True)
            means = np.add.reduceat(ratios, starts) / sizes[:, None]
            np.add.at(total, owners[rows][starts], np.nan_to_num(means))
            np.add.at(count, owners[rows][starts], np.isfinite(means))
        by_split = pd.DataFrame(total) / pd.DataFrame(count)  # NaN where a split has no trial.
        parts = by_split.iloc[:, :-1], by_split.iloc[:, -1:]
        return np.array([part.mean(axis=None) for part in parts])

    def scores(self, trials: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
        """Average the trials' `llr` for each value of `keys`, every trial counting the same."""
        grouped = trials.groupby(list(keys), sort=False, dropna=False)
        scores = grouped.agg(
            llr=("llr", "mean"),
            trials=(self.main_measure, "count"),
            distance_deg=("distance_deg", "mean"),
        ).reset_index()
        scores.insert(len(keys) + 1, "expertise", self.expertise(scores["llr"]))
        return scores

    @property
    def main_measure(self) -> str:
        return "llr" if self._has_novices else "distance_deg"


def trial_keys(fixations: pd.DataFrame) -> list[str]:
    return [key for key in ("observer", "stimulus", "trial") if key in fixations]


def _rows_by_stimulus(fixations: pd.DataFrame) -> dict[str, NDArray[np.intp]]:
    return {
        str(name): np.asarray(rows) for name, rows in fixations.groupby("stimulus").indices.items()
    }
