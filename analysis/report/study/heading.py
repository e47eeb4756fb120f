"""The top of the page: whether gaze or answers lead, and what the data came from."""

from typing import NamedTuple

from analysis.report.blocks import SYNTHETIC
from analysis.report.numbers import format_number, format_on_scale
from analysis.report.study.facts import StudyFacts
from analysis.report.study.predicted_cues import list_prediction_cautions
from analysis.report.training.edits import describe_edits
from analysis.report.training.findings import TrainingFindings
from highlighter.errors import itemise
from highlighter.expertise.reference import RECORDED, find_origin
from highlighter.outcomes import OUTCOMES
from highlighter.recording.model import REAL
from highlighter.sources import MARKS, SIMULATED


class Heading(NamedTuple):
    title: str
    answer: str
    cautions: list[str]


def make_heading(facts: StudyFacts) -> Heading:
    heading = _state_result(facts)
    return heading._replace(cautions=[*list_prediction_cautions(facts), *heading.cautions])


def _state_result(facts: StudyFacts) -> Heading:
    primary, answers, plan = facts.primary, facts.answers, facts.plan
    if answers is None or not facts.roster.is_about_answers:
        aim = "improve answers" if OUTCOMES[primary.measure].is_of_answers else "change gaze"
        return Heading(f"{facts.name}: did training {aim}?", primary.answer, primary.cautions)

    question = "did training improve answers?"
    cautions = answers.cautions + ([describe_edits(primary.edits)] if primary.edits else [])
    if plan:
        question = f"did accuracy rise in the clusters planned for {plan.reader}?"
        takers = [
            each.observer
            for each in facts.roster.sessions
            if each.source == REAL and each.observer in facts.roster.in_answers
        ]
        if takers not in ([], [plan.reader]):
            mismatch = (
                f"These are the answers of {itemise(takers)}, but the plan was made for "
                f"{plan.reader}."
            )
            cautions = [mismatch, *cautions]
    answer = answers.answer
    if len(facts.reference) and not _has_gaze_section(facts):
        answer += f" {_explain_no_gaze(primary)}"
    return Heading(f"{facts.name}: {question}", answer, cautions)


def _has_gaze_section(facts: StudyFacts) -> bool:
    return bool(len(facts.primary.pairs)) and not OUTCOMES[facts.primary.measure].is_of_answers


def list_cautions_on_gaze(facts: StudyFacts) -> list[str]:
    """Return those that are kept from under the headline, because that is about answers."""
    if not (facts.roster.is_about_answers or OUTCOMES[facts.primary.measure].is_of_answers):
        return []
    above = make_heading(facts).cautions
    own = facts.primary.cautions if _has_gaze_section(facts) else []
    notes = (note for note in facts.notes if note in facts.notes_on_gaze)
    return [each for each in (*own, *notes) if each not in above]


def list_remarks(facts: StudyFacts) -> list[str]:
    """Return what a terminal shows below the answer: its cautions, and any secondary result."""
    cautions = make_heading(facts).cautions
    if facts.answers and facts.answers.may_claim and not facts.roster.is_about_answers:
        return [*cautions, facts.answers.answer]
    return cautions


def _explain_no_gaze(gaze: TrainingFindings) -> str:
    if OUTCOMES[gaze.measure].is_of_answers:
        return "Gaze was not scored, because the reference is an expert's clicks and not gaze."
    return (
        "There is no result on gaze, because no image has usable gaze in both tests. The section "
        "Exclusions gives the reasons."
    )


def describe_secondary_gaze(gaze: TrainingFindings) -> str:
    outcome = OUTCOMES[gaze.measure]
    own = gaze.pairs[gaze.pairs["condition"] == gaze.conclusion.condition]
    changes = own.groupby("set")["change"].mean()
    first, *others = changes
    sizes = [format_on_scale(first, outcome), *map(format_number, others)]
    found = (
        f"In the image set “{name}”, {outcome.noun} changed by {size}."
        for name, size in zip(changes.index, sizes, strict=True)
    )
    return " ".join(["Gaze is secondary to the answers in this study.", *found])


def choose_label(facts: StudyFacts) -> str:
    """Return the mark for the page and its figures and tables, or "" if everything is real."""
    sources = facts.roster.sources
    if REAL not in sources:
        if SIMULATED not in sources:
            return "Rehearsals, not real sessions"
        text = "Simulated participants"
        if len(learning := sorted({each.learning for each in facts.roster.sessions} - {""})) > 1:
            text += f" with mixed --learning ({itemise(learning)})"
        return f"{text} and other rehearsals" if len(sources) > 1 else text
    if find_origin(facts.reference) not in (RECORDED, MARKS):
        return "Reference not from real observers"
    return SYNTHETIC if facts.images.are_synthetic else ""
