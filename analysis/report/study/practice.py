"""Practice to mastery: how far each participant came, and its sentences in Methods."""

import pandas as pd

from analysis.report.blocks import Section, Table, Text
from analysis.report.numbers import format_count
from analysis.report.phrases import count_among
from analysis.report.study.facts import StudyFacts
from analysis.report.study.protocol_facts import MasteryFacts

_HEADINGS = {
    "observer": "Participant",
    "condition": "Condition",
    "phase": "Phase",
    "outcome": "Outcome",
    "new_cases": "New cases",
    "new_right": "New cases right",
    "returns": "Repeats",
    "returns_right": "Repeats right",
}


def report_practice(facts: StudyFacts) -> list[Section]:
    if facts.practice.empty:
        return []
    counts = [
        f"In the phase “{phase}” of the condition “{condition}”, {_count_masters(rows)} reached "
        "mastery."
        for (phase, condition), rows in facts.practice.groupby(["phase", "condition"], sort=False)
    ]
    caution = (
        "Mastery means that a participant was accurate enough for the practice to end, which can "
        "also happen by luck. Only the tests before and after show what was learnt. They include "
        "the participants who did not reach mastery."
    )
    caption = (
        "Each participant's practice. A repeat is a case that was shown again after a wrong "
        "answer. An answer counts as right if the feedback said so at the time."
    )
    table = Table("practice", facts.practice, caption, _HEADINGS)
    return [Section("Practice", [Text(" ".join(counts)), Text(caution), table])]


def describe_mastery(mastery: MasteryFacts, results: pd.DataFrame) -> str:
    """Return the rule of one phase, and the numbers of trials in its rows of `results`."""
    sentences = []
    if mastery.returns:
        again = (
            ". Each time that it was answered wrongly again, it was repeated after twice as many, "
            f"up to {mastery.returns} repeats in all"
        )
        sentences.append(
            "A case that was answered wrongly was repeated after "
            f"{format_count(mastery.return_after, 'new case')}, if the phase lasted so "
            f"long{again if mastery.returns > 1 else ''}."
        )
    sentences.append(
        f"The phase ended at mastery, after {mastery.most_trials} trials, or when no new case was "
        f"left. Mastery required at least {100 * mastery.level:g}% right answers in each true "
        f"class among the last {mastery.window} new cases, with at least "
        f"{format_count(mastery.least_cases, 'case')} of each class. Repeated cases did not count "
        "toward it."
    )
    if left := int((is_cut := results["outcome"].isin(["stopped", "unfinished"])).sum()):
        sentences.append(f"The phase was not finished by {format_count(left, 'participant')}.")
    if len(results := results[~is_cut]):
        trials = results["new_cases"] + results["returns"]
        done = format_count(trials.max(), "trial")
        if trials.nunique() > 1:
            done = f"{trials.min()} to {done} (median {trials.median():g})"
        sentences.append(f"The phase took {done}, and {_count_masters(results)} reached mastery.")
    return " ".join(sentences)


def _count_masters(results: pd.DataFrame) -> str:
    return count_among((results["outcome"] == "mastered").sum(), len(results), "participant")
