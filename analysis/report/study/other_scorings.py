"""The main comparison under other ways of scoring, and on the study's other measures."""

import pandas as pd

from analysis.report.blocks import Block, Section, Table
from analysis.report.intervals import describe_effects
from analysis.report.study.facts import StudyFacts
from analysis.report.training.sections import EFFECT_HEADINGS
from analysis.stats.design import CELL, Contrast, Design
from analysis.stats.effects import tabulate_main_effect
from highlighter.expertise.measures import choose_measure
from highlighter.expertise.paper.coarse_fine import add_coarse_fine_llr
from highlighter.expertise.reference import EXPERT
from highlighter.outcomes import OUTCOMES

_WITHOUT_TRAINER = "Without the observer who gave the cues"
_OTHER_MEASURES = {
    "divergence": "Divergence from the experts",
    "distance_deg": "Distance to the experts",
}


def report_other_scorings(facts: StudyFacts) -> list[Section]:
    if facts.scores_without_trainer is None:
        return []
    design = facts.primary.design
    scorings = {
        "As above": (facts.scores, facts.primary.measure),
        _WITHOUT_TRAINER: (facts.scores_without_trainer, facts.primary.measure),
    }
    if any(each.is_predicted for each in facts.protocol.conditions if each.name == design.first):
        del scorings[_WITHOUT_TRAINER]  # A predicted trainer is not in the reference.
    if (papers := facts.papers_scores) is not None:
        scorings["The paper's filter and model"] = papers, choose_measure(papers)
    parts = [
        tabulate_main_effect(scores, measure, design).assign(scoring=name)
        for name, (scores, measure) in scorings.items()
    ]
    for measure, name in _OTHER_MEASURES.items():
        if measure != facts.primary.measure and facts.scores[measure].notna().any():
            parts.append(tabulate_main_effect(facts.scores, measure, design).assign(scoring=name))
    table = pd.concat(parts, ignore_index=True)
    table["meaning"] = [OUTCOMES[name].axis for name in table["measure"]]
    if not table["n"].iloc[0]:
        return []

    condition, control = table[["condition", "control"]].iloc[0]
    less = f", minus that in “{control}”," if control else ""
    caption = f"The change in “{condition}”{less} when gaze is scored in other ways. "
    if _WITHOUT_TRAINER in scorings:
        caption += (
            "Each participant's cues came from one observer. Scoring without that observer shows "
            "whether gaze moved toward experts in general, or only toward that one person. "
        )
    caption += (
        "Gaze that is more like the experts' is higher in expertise, and lower in the other "
        "measures. The paper is Roads, Mozer and Busey (2016), whose measures also reward gaze "
        f"that only narrows. {describe_effects(table)}"
    )
    shown = {"scoring": "Scoring", "meaning": "Measure"} | EFFECT_HEADINGS
    shown = {name: text for name, text in shown.items() if name not in ("condition", "control")}
    blocks: list[Block] = [Table("other_scorings", table, caption, shown)]
    if len(fine := _compare_coarse_with_fine(facts)):
        caption = (
            "The log likelihood ratio of the paper's coarse and fine models. A negative change "
            "means that gaze moved toward where experts looked on that very image, and away from "
            f"where they look on images in general. {describe_effects(fine)}"
        )
        blocks.append(Table("coarse_fine", fine, caption, EFFECT_HEADINGS, is_folded=True))
    return [Section("Other ways to score", blocks)]


def report_other_measures(facts: StudyFacts) -> list[Section]:
    """Describe the measures that neither the primary test nor `report_other_scorings` shows."""
    scores, main = facts.scores, facts.primary.measure
    names = [
        name for name, outcome in OUTCOMES.items() if name in scores and not outcome.is_of_model
    ]
    if "llr" in scores and not OUTCOMES[main].is_of_model:
        names.insert(0, choose_measure(scores))
    elif names == ["accuracy"]:  # It has a section of its own.
        return []
    parts = [
        tabulate_main_effect(scores, name, facts.primary.design).assign(meaning=OUTCOMES[name].axis)
        for name in names
        if name != main
    ]
    if not (parts := [part for part in parts if part["n"].iloc[0]]):
        return []
    table = pd.concat(parts, ignore_index=True)
    less = ", minus that in the control condition" if table["control"].any() else ""
    caption = (
        f"The change from {' to '.join(facts.primary.design.phases)} in each other measure{less}. "
        f"{describe_effects(table)} These rows only describe the data. They do not allow for "
        "other causes of a gain, and they are not corrected for multiple comparisons."
    )
    shown = {"meaning": "Measure"} | EFFECT_HEADINGS
    return [Section("Other measures", [Table("other_measures", table, caption, shown)])]


def _compare_coarse_with_fine(facts: StudyFacts) -> pd.DataFrame:
    """Test the coarse-against-fine LLR in the conditions trained by experts, as the paper does."""
    conditions = facts.conditions[facts.conditions["trainers"] == EXPERT]
    fixations = facts.fixations[facts.fixations["condition"].isin(conditions["condition"])]
    if fixations.empty:
        return pd.DataFrame()
    measured = add_coarse_fine_llr(fixations, facts.reference, facts.images.stimuli)
    trials = measured.groupby([*CELL, "trial"])["coarse_fine_llr"].mean()
    scores = trials.groupby(CELL).mean().reset_index(name="llr")
    design = Design.from_conditions(
        conditions, scores, Contrast(phases=facts.primary.design.phases)
    )
    return tabulate_main_effect(scores, "llr", design).assign(measure="coarse_fine_llr")
