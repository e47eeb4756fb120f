"""The reference: how well it tells its own groups apart, and its sentence in Methods."""

import pandas as pd

from analysis.report.blocks import Section, Text
from analysis.report.numbers import format_count
from analysis.report.phrases import join_words
from analysis.report.reference.sections import build_sections
from analysis.report.study.facts import StudyFacts
from highlighter.expertise.reference import EXPERT, NOVICE, RECORDED, find_origin
from highlighter.expertise.validation import TooFewObservers
from highlighter.sources import MARKS, SIMULATED


def report_reference(facts: StudyFacts) -> list[Section]:
    if facts.validation is None:
        return []
    if isinstance(facts.validation, TooFewObservers):
        caution = Text(f"The reference cannot be validated. {facts.validation}", "caution")
        return [Section("The reference", [caution])]
    return build_sections(facts.validation)


def describe_reference(reference: pd.DataFrame) -> str:
    if reference.empty:
        return "There was no reference, so no gaze was compared with experts'."
    groups, origin = reference.groupby("group")["observer"].nunique(), find_origin(reference)
    sizes = join_words(
        format_count(groups[name], name) for name in (EXPERT, NOVICE) if name in groups
    )
    if origin == RECORDED:
        return f"The reference was the recorded gaze of {sizes}."
    if origin == MARKS:
        return (
            "The reference consisted of marks, and not of gaze: "
            f"{format_count(groups[EXPERT], EXPERT)} clicked the places to look at on each image, "
            "in order, with no eye tracker. No gaze was scored against these marks."
        )
    if origin == SIMULATED:
        return f"The reference was simulated, and not recorded from people. It had {sizes}."
    return f"The reference came from rehearsals ({origin}), and not real sessions. It had {sizes}."
