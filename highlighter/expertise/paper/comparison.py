"""How well each of the paper's further models tells a reference's groups apart."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from highlighter.expertise.arrays import ReferenceArrays
from highlighter.expertise.kernel_model import KernelModel
from highlighter.expertise.paper.coarse_fine import score_coarse_fine
from highlighter.expertise.paper.fitting import PARAMETER_COUNTS, WEIGHTINGS, KernelFit, ModelFamily
from highlighter.expertise.paper.sequence import (
    SplitScores,
    score_relative_fixation,
    score_spatiotemporal,
)
from highlighter.expertise.scales import Scale
from highlighter.expertise.splits import measure_accuracy, tabulate_splits
from highlighter.expertise.threads import use_one_thread
from highlighter.notes import notes_for
from highlighter.progress import show_progress

add_note = notes_for(__name__)


class SketchedModel(NamedTuple):
    """The result of a model that the paper's discussion sketches."""

    accuracies: Mapping[str, float | None]  # The fields of `Accuracy`, and `calibrated_accuracy`.
    fitted: Mapping[str, float | str]  # What it chose within the splits, as medians.
    note: str  # What this reference lacks for it, or "".

    @property
    def columns(self) -> dict[str, float | str | None]:
        return {**self.accuracies, **self.fitted, "note": self.note}


class PaperModels(NamedTuple):
    table_a1: pd.DataFrame
    sketched: dict[str, SketchedModel]

    @property
    def sketched_table(self) -> pd.DataFrame:
        rows = ({"model": name, **model.columns} for name, model in self.sketched.items())
        return pd.DataFrame(rows)


def compare_paper_models(reference: ReferenceArrays) -> PaperModels:
    return PaperModels(fit_table_a1(reference), _score_sketched_models(reference))


@use_one_thread
def fit_table_a1(reference: ReferenceArrays) -> pd.DataFrame:
    """Return a row a model: its accuracy, the medians of its fits, and its held-out means."""
    rows = []
    for weighting, count in show_progress(list(product(WEIGHTINGS, PARAMETER_COUNTS)), "Fitting"):
        if count == PARAMETER_COUNTS[0]:
            family = ModelFamily(reference, weighting)
        splits = family.fit_splits(count)
        rows.append(
            {"weighting": weighting, "parameters": count}
            | _measure_accuracies(splits)
            | {name: splits[name].dropna().median() for name in KernelFit._fields[:4]}
            | {name: splits[name].mean() for name in Scale._fields}
            | {"fits": splits["objective"].count(), "evaluations": int(splits["evaluations"].sum())}
        )
    table = pd.DataFrame(rows)
    if not table["fits"].any():
        add_note("Table A1 is empty, because its fits need at least three observers in each group.")
    return table


def _score_sketched_models(reference: ReferenceArrays) -> dict[str, SketchedModel]:
    geometry = reference.stimuli.set_index("stimulus").reindex(columns=["split_x"])
    split_px = reference.table["stimulus"].map(geometry["split_x"]).to_numpy(float)
    models = {
        "spatial": SplitScores(KernelModel().score_splits(reference), {}),
        "spatiotemporal": score_spatiotemporal(reference),
        "relative_fixation": score_relative_fixation(reference, split_px),
        "coarse_fine": SplitScores(score_coarse_fine(reference), {}),
    }
    notes = dict.fromkeys(models, "")
    if not reference.has_onsets:
        notes["spatiotemporal"] = (
            "Onsets are missing, so the order of the fixations is used in place of time."
        )
    if np.isnan(split_px).all():
        notes["relative_fixation"] = (
            "No stimulus is a pair, so jumps between two prints are not modelled."
        )
    if len(reference.images) < 2:
        notes["coarse_fine"] = (
            "There is only one stimulus, so the coarse and the fine map are the same."
        )
    return {
        name: SketchedModel(
            _measure_accuracies(tabulate_splits(reference, llrs)), fitted, notes[name]
        )
        for name, (llrs, fitted) in models.items()
    }


def _measure_accuracies(splits: pd.DataFrame) -> dict[str, float | None]:
    """Return the accuracy with the paper's cut at 0, and the class accuracy when calibrated."""
    calibrated = None
    if splits["threshold_llr"].notna().any():
        calibrated = measure_accuracy(splits, is_calibrated=True).class_accuracy
    at_zero = measure_accuracy(splits, is_calibrated=False)
    return {**at_zero._asdict(), "calibrated_accuracy": calibrated}
