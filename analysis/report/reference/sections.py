"""A validation as tables and a figure."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.report.blocks import COLOURS, Block, Chart, Report, Section, Table, Text
from analysis.report.numbers import format_number
from analysis.report.reference.manner import build_manner_section
from analysis.report.reference.wording import describe_method, list_cautions, write_answer
from highlighter.expertise.paper.comparison import PaperModels
from highlighter.expertise.reference import EXPERT, NOVICE, RECORDED
from highlighter.expertise.validation import CrossValidation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ACCURACY = {
    "rank_accuracy": "Pairs in order",
    "expert_accuracy": "Experts right",
    "novice_accuracy": "Novices right",
    "class_accuracy": "Mean right",
}
_WITH_CALIBRATED = _ACCURACY | {"calibrated_accuracy": "Mean right, fitted threshold"}
_SHARES = (
    "All are shares, from 0 to 1. A held-out pair is in order if its expert scores as more expert "
    "than its novice. An observer is right if they are put in their own group."
)
_PURPOSE = (
    "The reference is the gaze of experts and novices against which other people's gaze is scored. "
    "Such scores show expertise only if the reference can tell its own two groups apart. To check "
    "this, observers are held out: each is scored by a model that was made without them."
)
_SPLITS = {"expert": "Expert", "novice": "Novice", "expert_llr": "Expert's LLR"}
_SPLITS |= {"novice_llr": "Novice's LLR", "threshold_llr": "Threshold"}
_NAMES = {
    "spatial": "Spatial, as published",
    "spatiotemporal": "Spatiotemporal",
    "relative_fixation": "Relative fixation",
    "coarse_fine": "Coarse against fine",
}


def build_report(validation: CrossValidation, reference_name: str) -> Report:
    """Return the report of `expertise validate`."""
    is_recorded = validation.origin == RECORDED
    return Report(
        title=f"Validation of {reference_name}",
        answer=write_answer(validation),
        sections=build_sections(validation, repeats_answer=False),
        label="" if is_recorded else f"{validation.origin.capitalize()} reference",
        cautions=list_cautions(validation),
    )


def build_sections(validation: CrossValidation, *, repeats_answer: bool = True) -> list[Section]:
    summary = pd.DataFrame(
        [
            {
                "model": validation.model_name,
                **validation.accuracy._asdict(),
                "p": validation.separation.p,
            }
        ]
    )
    blocks: list[Block] = [Text(_PURPOSE)]
    if repeats_answer:
        blocks.append(Text(write_answer(validation)))
    blocks += [
        Chart(
            "reference_scores",
            partial(_draw_observers, validation),
            "Each dot is an observer of the reference, scored without their own fixations. The "
            "bars are the means of the groups.",
            (8, 2.6),
        ),
        Table("reference_accuracy", summary, _SHARES, {"model": "Model", **_ACCURACY, "p": "p"}),
        Text(describe_method(validation)),
        Table(
            "reference_observers",
            validation.observers,
            "The reference's observers.",
            {
                "observer": "Observer",
                "group": "Group",
                "llr": "Log likelihood ratio",
                "expertise": "Expertise",
            },
            is_folded=True,
        ),
        Table(
            "reference_splits", validation.splits, "Every held-out pair.", _SPLITS, is_folded=True
        ),
    ]
    found = [Section("The reference", blocks)]
    if validation.comparison:
        found.append(build_manner_section(validation.comparison, _ACCURACY))
    if models := validation.paper_models:
        family = _build_table_a1(models.table_a1) + _build_sketched_models(models)
        found.append(Section("The paper's models", family))
    return found


def _draw_observers(validation: CrossValidation, figure: "Figure") -> None:
    axes, observers = figure.subplots(), validation.observers
    for row, group in enumerate((EXPERT, NOVICE)):
        llrs = np.sort(observers["llr"][observers["group"] == group].dropna())
        heights = row + np.resize([0, 0.14, -0.14], len(llrs))  # Neighbours do not hide each other.
        axes.plot(llrs, heights, "o", color=COLOURS[row], alpha=0.7)
        axes.vlines(llrs.mean(), row - 0.32, row + 0.32, color=COLOURS[row], linewidth=2.5)
    if np.isfinite(validation.threshold_llr):
        axes.axvline(validation.threshold_llr, color="0.4", linestyle="--", label="Threshold")
        axes.legend(loc="upper left")
    axes.set_yticks([0, 1], ["Experts", "Novices"])
    axes.set_xlabel("Log likelihood ratio (higher is more like the novices)")


def _build_table_a1(models: pd.DataFrame) -> list[Block]:
    if not models["fits"].any():
        return [
            Text(
                "Table A1 of Roads, Mozer and Busey (2016) is not given, because it needs three "
                "observers in each group."
            )
        ]
    model = {"weighting": "Weights", "parameters": "Parameters"}
    fits = {
        "expert_sigma_deg": "Experts' σ (°)",
        "novice_sigma_deg": "Novices' σ (°)",
        "expert_uniform": "Experts' c",
        "novice_uniform": "Novices' c",
        "expert_llr": "Experts' LLR",
        "novice_llr": "Novices' LLR",
    }
    return [
        Table(
            "table_a1",
            models[[*model, *_WITH_CALIBRATED]],
            "Table A1 of Roads, Mozer and Busey (2016), computed on this reference. Each model is "
            f"fitted again for every held-out pair. {_SHARES} The threshold is at an LLR of 0, "
            "except in the last column.",
            model | _WITH_CALIBRATED,
        ),
        Table(
            "table_a1_fits",
            models.drop(columns=list(_WITH_CALIBRATED)),
            "The median parameters over the held-out pairs, and the mean LLR of the held-out "
            "observers. σ is the width of the Gaussian on each fixation, and c is the weight of "
            "the uniform part.",
            model | fits,
            is_folded=True,
        ),
    ]


def _build_sketched_models(models: PaperModels) -> list[Block]:
    table = models.sketched_table.replace({"model": _NAMES})
    timed, relative = (
        models.sketched[name].fitted for name in ("spatiotemporal", "relative_fixation")
    )
    findings = (
        f"The kernels' median width in time was {format_number(float(timed['time_sigma']))} "
        f"{timed['time_unit']}. Knowing the last fixation changed the median held-out observer's "
        f"log likelihood by {format_number(float(relative['prediction_gain']))} per fixation. A "
        "value above 0 means that one fixation helps to predict the next."
    )
    return [
        Table(
            "other_models",
            table,
            "The other models that the paper's discussion proposes, on the same held-out pairs. "
            "“Coarse against fine” does not use the novices' gaze, so judge it only by its first "
            "and last shares.",
            {"model": "Model"} | _WITH_CALIBRATED,
        ),
        Text(" ".join([findings, *filter(None, table["note"])])),
    ]
