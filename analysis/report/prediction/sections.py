"""The sections of the report on a prediction."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.prediction.features import NETWORK
from analysis.prediction.learning import FOLDS
from analysis.prediction.manner import measure_manner
from analysis.prediction.quality import PredictionQuality
from analysis.prediction.scores import PredictedScores
from analysis.prediction.viewings import SAME_PLACE_DEG, list_viewings
from analysis.report.blocks import COLOURS, GREY, Block, Chart, Report, Section, Table, Text
from analysis.report.numbers import format_count
from analysis.report.prediction import wording
from analysis.report.prediction.facts import PredictionFacts
from analysis.report.prediction.pictures import show_held_out, show_new
from highlighter.expertise.reference import summarise_reference

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAPS = {
    "centre_bits": "Centre map",
    "other_images_bits": "Predicted for other images",
    "model_bits": "Predicted map",
    "experts_bits": "Experts' agreement",
}
_MANNER = {
    "fixations": "Fixations in a scanpath",
    "duration_ms": "Duration of a fixation (ms)",
    "saccade_deg": "Length of a saccade (°)",
    "returns_percent": f"Saccades that return within {SAME_PLACE_DEG:g}° of an earlier place (%)",
    "switches_percent": "Saccades to the other half of a pair (%)",
}


def build_report(facts: PredictionFacts) -> Report:
    quality = facts.predicted.quality
    sections = [_judge(quality), Section("Real beside predicted", [show_held_out(facts)])]
    if facts.scanpaths is not None:
        sections.append(_describe_new(facts, facts.scanpaths))
    if facts.scores:
        sections.append(_list_scores(facts.scores))
    return Report(
        f"Gaze predicted from {facts.name}",
        wording.write_answer(quality),
        [*sections, _describe_method(facts)],
        wording.write_label(facts.origin),
        wording.list_cautions(facts),
    )


def _judge(quality: PredictionQuality) -> Section:
    means = quality.images[list(_MAPS)].mean().dropna().rename(_MAPS)
    blocks: list[Block] = [
        Text(
            "Each of the reference's images was held out: its map was predicted by a model that "
            "had not learnt from it, and then compared with where the experts really looked. The "
            "score is the information gain: a map earns one bit for each doubling of the "
            "probability that it gave to their fixations, compared with a uniform map. The centre "
            "map shows where the experts looked in the other images, so it knows nothing about "
            "this one. The experts' agreement is how well each expert is predicted by the others "
            "on the same image."
        ),
        Table(
            "quality",
            means.rename_axis("map").reset_index(name="bits"),
            "The information gain in bits per fixation, as the mean over held-out images. Higher "
            "is better.",
            {"map": "Map", "bits": "Bits"},
        ),
        Text(wording.explain_share(quality)),
        Text(
            f"The predicted maps gain {wording.format_estimate(quality.over_centre)} bits over the "
            f"centre map, and {wording.format_estimate(quality.over_other_images)} over the maps "
            "predicted for other images. Cues are made only if both intervals lie above 0."
        ),
        Chart(
            "gains",
            partial(_draw_gains, quality),
            "Each held-out image's gain over the centre map, from the best predicted to the worst.",
            (8, 3),
        ),
        Table(
            "images",
            quality.images,
            "Bits per fixation on each held-out image.",
            {"stimulus": "Image", "fixations": "Fixations", **_MAPS},
            is_folded=True,
        ),
    ]
    return Section("How good it is on your images", blocks)


def _draw_gains(quality: PredictionQuality, figure: "Figure") -> None:
    images = quality.images
    gains = images[["model_bits", "experts_bits"]].sub(images["centre_bits"], axis="index")
    gains = gains.sort_values("model_bits", ascending=False).dropna(axis="columns", how="all")
    axes = figure.subplots()
    axes.axhline(0, color=GREY, label=_MAPS["centre_bits"])
    for name, marker, colour in zip(gains.columns, "o_", COLOURS, strict=False):
        axes.plot(np.arange(len(gains)), gains[name], marker, color=colour, label=_MAPS[name])
    axes.set(xlabel="Held-out images", ylabel="Gain (bits per fixation)", xticks=[])
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _describe_new(facts: PredictionFacts, scanpaths: pd.DataFrame) -> Section:
    manner = pd.DataFrame(
        {
            name: measure_manner(list_viewings(table, facts.stimuli))
            for name, table in {"experts": facts.experts, "predicted": scanpaths}.items()
        }
    )
    images = format_count(len(facts.predicted.maps), "new image")
    blocks: list[Block] = [
        Text(
            f"Scanpaths were predicted for {images}, one in the style of each expert. The scores "
            "above hold for these images only if they are like the reference's images."
        ),
        show_new(facts, scanpaths),
        Table(
            "manner",
            manner.rename(_MANNER).rename_axis("measure").reset_index(),
            "How the experts moved their eyes on their images, and how the predicted scanpaths "
            "move on the new ones. Each value is a mean.",
            {"measure": "Measure", "experts": "Experts", "predicted": "Predicted"},
        ),
    ]
    return Section("The new images", blocks)


def _list_scores(scores: PredictedScores) -> Section:
    verdict = wording.describe_separation(scores.separation)
    blocks: list[Block] = [Text(verdict, "caution" if scores.table is None else "plain")]
    if scores.table is not None:
        caption = (
            "The log-likelihood ratio (LLR) of a fixation under the experts' and the novices' "
            "predicted maps. Lower is more like the experts. Zero is not the border between the "
            "groups, so compare only people who saw the same images."
        )
        headings = {"observer": "Observer", "images": "Images", "predicted_llr": "Predicted LLR"}
        blocks.append(Table("scores", scores.table, caption, headings))
    return Section("Scores from predicted maps", blocks)


def _describe_method(facts: PredictionFacts) -> Section:
    settings, count = facts.predicted.settings, len(facts.predicted.held_out)
    chosen = ", ".join(f"{name} = {value:g}" for name, value in settings._asdict().items())
    text = (
        f"Maps were learnt from the {summarise_reference(facts.experts)} on {count} images, using "
        f"the features of the frozen pretrained network {NETWORK}. Each trial's first fixation was "
        f"left out. The settings ({chosen}) were the penalty on the model's weights, the power to "
        "which each map was raised, and the SD of its smoothing as a share of the image's mean "
        f"side. They were chosen, and the maps tested, by {FOLDS}-fold cross-validation over "
        "images. Confidence intervals were based on the t distribution, over images. The positions "
        f"in each predicted scanpath were drawn from the map (random seed {facts.seed}). The "
        "scanpath's start, durations and pattern of saccades were taken from one expert's trial "
        "with another image."
    )
    return Section("Method", [Text(text)])
