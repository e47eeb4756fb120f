"""A validation in sentences."""

from analysis.report.numbers import format_count, format_number, format_p
from analysis.report.reference.manner import list_manner_cautions
from highlighter.expertise.reference import RECORDED
from highlighter.expertise.validation import CrossValidation

_LOPSIDED = 0.4  # Between the shares of experts and of novices who are classed correctly.


def write_answer(validation: CrossValidation) -> str:
    separation, accuracy = validation.separation, validation.accuracy
    kind = "" if validation.origin == RECORDED else f"{validation.origin} "
    groups = f"its {validation.experts} experts from its {validation.novices} novices"
    test = f"(permutation {format_p(separation.p)})"
    if separation.is_too_small:
        verdict = f"is too small to show that it separates {groups} by their gaze {test}"
    elif validation.separates:
        verdict = f"separates {groups} by their gaze {test}"
    elif separation.separates:
        verdict = (
            f"has {validation.experts} experts and {validation.novices} novices whose gaze differs "
            f"{test}, but the model “{validation.model_name}” cannot score expertise from that "
            "difference"
        )
    else:
        verdict = f"does not reliably separate {groups} by their gaze {test}"
    return (
        f"The {kind}reference {verdict}. When "
        "one expert and one novice are left out and scored by the others, "
        f"{accuracy.rank_accuracy:.0%} of such pairs are in the right order, and "
        f"{accuracy.class_accuracy:.0%} of the observers are put in the right group. Chance is 50% "
        "for both."
    )


def list_cautions(validation: CrossValidation) -> list[str]:
    found, accuracy = [], validation.accuracy
    if validation.origin != RECORDED:
        found.append(f"The reference is {validation.origin} data, so it says nothing about people.")
    novice_llr, expert_llr = validation.anchors
    if validation.separation.separates and novice_llr <= expert_llr:
        found.append(
            "Scores are not given as expertise, because this model puts the groups in the wrong "
            "order. When each observer is scored against the others, the experts (mean LLR "
            f"{format_number(expert_llr)}) look more like novices than the novices do "
            f"({format_number(novice_llr)}). Try another model with --model."
        )
    elif validation.scale_fault:
        found.append(f"Scores are not given as expertise: {validation.scale_fault}")
    elif not validation.separation.separates:
        found.append("Do not read scores against this reference as expertise.")
    found += validation.limitations
    if validation.comparison and validation.model.rules.uses_manner:
        found += list_manner_cautions(validation.comparison)
    is_lopsided = abs(accuracy.expert_accuracy - accuracy.novice_accuracy) > _LOPSIDED
    if is_lopsided and not validation.model.rules.calibrates_cut:
        found.append(
            "Roads, Mozer and Busey (2016) divide the groups at a log likelihood ratio of 0. Here "
            f"that is right for {accuracy.expert_accuracy:.0%} of experts and "
            f"{accuracy.novice_accuracy:.0%} of novices. The default model fits this threshold to "
            "the data instead."
        )
    return found


def describe_method(validation: CrossValidation) -> str:
    model, anchors = validation.model, validation.anchors
    cut = (
        "midway between the means of the remaining experts and novices, each scored without "
        "their own fixations"
        if model.rules.calibrates_cut and min(validation.experts, validation.novices) > 2
        else "at an LLR of 0"
    )
    scale = (
        ""
        if validation.scale_fault
        else (" The scale of expertise puts the novices' mean at 0 and the experts' mean at 1.")
    )
    return (
        f"The reference had fixations on {format_count(validation.stimuli, 'image')}. The model "
        f"({validation.model_name}) {model.describe_fit()}. An observer's score was the log "
        "likelihood ratio (LLR) of their gaze, which is higher for gaze that is more like the "
        f"novices'. Each of {format_count(len(validation.splits), 'pair')} of an expert and a "
        "novice was held out in turn. Both were scored by a model of the remaining observers, and "
        f"classified by a threshold {cut}. The pairs share observers, so they are not independent. "
        "Significance was therefore assessed by a permutation test, which fitted the model and "
        f"scored everyone again under {validation.separation.labellings:,} assignments of the "
        f"observers to the groups. The mean held-out LLR was {format_number(anchors.novice_llr)} "
        f"for novices and {format_number(anchors.expert_llr)} for experts.{scale}"
    )
