"""A prediction in sentences."""

import math

from analysis.prediction.quality import PredictionQuality
from analysis.prediction.scores import GroupSeparation
from analysis.report.numbers import format_interval, format_p
from analysis.report.prediction.facts import PredictionFacts
from analysis.stats.inference import Estimate
from highlighter.expertise.reference import RECORDED, describe_origin

_CENTRE = "a centre map (the average over the other images)"


def write_label(origin: str) -> str:
    return "Predicted gaze" if origin == RECORDED else f"Predicted from {describe_origin(origin)}"


def format_estimate(estimate: Estimate) -> str:
    return format_interval(estimate.change, estimate.low, estimate.high)


def write_answer(quality: PredictionQuality) -> str:
    gain = quality.over_centre
    opening = f"On {gain.n} images that the model had not learnt from, its maps of gaze"
    if not quality.beats_centre:
        rival = "the maps predicted for other images" if gain.low > 0 else _CENTRE
        return f"{opening} are not clearly better than {rival}, so no cues were made."
    answer = (
        f"{opening} are better than {_CENTRE} by {format_estimate(gain)} bits per fixation. One "
        "bit means that the experts' fixations were twice as likely under the map."
    )
    if math.isnan(quality.explained):
        return answer
    return (
        f"{answer} The gain is {quality.explained:.0%} of what is reached by predicting each "
        "expert from the others."
    )


def explain_share(quality: PredictionQuality) -> str:
    if quality.images["experts_bits"].isna().all():
        return "No share explained is given, since that needs two experts on the same image."
    if math.isnan(quality.explained):
        return (
            "No share explained is given, since the experts predict each other no better than the "
            "centre map does."
        )
    return (
        f"The share explained is {quality.explained:.0%}, on a scale where the centre map is 0% "
        "and the experts' agreement is 100%. If there are only a few experts, they predict each "
        "other poorly. The share is then too high, and can exceed 100%."
    )


def describe_separation(separation: GroupSeparation) -> str:
    figures = (
        f"Of the pairs among {separation.experts} held-out experts and {separation.novices} "
        f"held-out novices, they rank {separation.rank_accuracy:.0%} correctly on held-out images, "
        f"where chance is 50% (one-sided {format_p(separation.p)}). Over "
        f"{separation.over_images.n} images, the novices' log likelihood ratio minus the experts' "
        f"is {format_estimate(separation.over_images)}."
    )
    if separation.separates:
        return f"The two groups' predicted maps separate the groups. {figures}"
    return (
        "No scores are given, since the two groups' predicted maps do not clearly separate the "
        f"groups. {figures} To score these images, record experts and novices on them."
    )


def list_cautions(facts: PredictionFacts) -> list[str]:
    found = ["Predicted gaze is a model's guess. No expert has looked at the new images."]
    if facts.origin != RECORDED:
        found.append(
            f"The reference is {describe_origin(facts.origin)}, and says nothing of people."
        )
    return found
