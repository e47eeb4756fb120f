"""The paragraphs of Methods on how the answers were tested."""

import pandas as pd

from analysis.judgements.changes import IMAGES, PARTICIPANTS
from analysis.judgements.conclusion import BetweenConditions, InClusters
from analysis.report.judgements.findings import JudgementFindings
from analysis.report.judgements.wording import name_skill
from analysis.report.numbers import format_count
from analysis.stats.inference import FEW


def describe_answer_tests(findings: JudgementFindings) -> list[str]:
    return [_state_rule(findings), *([_describe_units(findings)] if len(findings.pairs) else [])]


def _state_rule(findings: JudgementFindings) -> str:
    """Describe the test that was run, and say so if none was."""
    design, found = findings.design, findings.conclusion
    rest = "The other p values were not corrected for multiple comparisons."
    if found.verdict == "none":
        return "No test of the change in accuracy was run: no image had an answer in both tests."
    if isinstance(found, InClusters):
        across = ""
        if pd.notna(found.excess.p_participants):
            across = ", and by a t test over participants"
        if not found.control.estimate.n:
            return (
                "The change in accuracy in the weak clusters was tested two-sided at the 5% level. "
                "A claim also required a larger rise than in the control clusters. That test was "
                "not run, because no control image of the same true class had an answer in both "
                "tests."
            )
        parts = "two"
        if found.skill:
            parts = "three"
            rest = (
                "Third, within the weak clusters, changed answers had to become positive more "
                "often on positive images than on negative ones, by the same test. A mere shift of "
                f"criterion would affect both alike. {rest}"
            )
        return (
            f"The tests of the answers were fixed beforehand. A claim required {parts} results, "
            "each significant two-sided at the 5% level. First, accuracy had to rise on untrained "
            "images of the weak clusters. Second, it had to rise more than in the control "
            "clusters. This was tested on the answers that changed, by the exact Mantel-Haenszel "
            f"test, stratified by participant and true class{across}. {rest}"
        )
    if not findings.may_claim:
        return (
            "The answers were secondary to the primary test, and their p values were not corrected "
            "for multiple comparisons."
        )
    if not design.tests_training:
        return (
            "The design had no test of training against a control condition, so no effect of "
            "training on answers is claimed. The p values were not corrected for multiple "
            "comparisons."
        )
    if not (isinstance(found, BetweenConditions) and found.accuracy.is_tested):
        return (
            f"The test of “{design.first}” against “{design.control}” was not run, because there "
            "were too few participants or their changes did not vary. So no effect of training on "
            "answers is claimed. Any p values were not corrected for multiple comparisons."
        )
    return (
        "The tests of the answers were fixed beforehand. Over all image sets, participants in "
        f"“{design.first}” had to gain more than those in “{design.control}”, both in accuracy and "
        f"in {name_skill(findings.task)}. Each comparison used Student's t test, two-sided at the "
        "5% level. These tests were separate from the test of gaze, and were not corrected for it. "
        f"{rest}"
    )


def _describe_units(findings: JudgementFindings) -> str:
    people = format_count(findings.pairs["observer"].nunique(), "participant")
    units = set(findings.within.dropna(subset="p")["unit"])
    sentences = [f"The answers of {people} were analysed, whatever the quality of the gaze data."]
    if PARTICIPANTS in units:
        sentences.append(
            "Changes over the participants of one condition were tested by paired t tests."
        )
    if IMAGES in units:
        sentences.append(
            f"Where a condition had fewer than {FEW} participants, or their changes did not vary, "
            "the unit of analysis for shares of right answers was one participant's pair of "
            "answers to an image. These pairs were tested by McNemar's exact test, with the "
            "confidence interval of Fay and Lumbard, so the result holds only for the people who "
            "were tested."
        )
    if findings.task.is_two_way:
        sentences.append(
            f"For d' and criterion, “{findings.task.positive}” was the signal, and a hit or false "
            "alarm rate of 0 or 1 was corrected by half a trial."
        )
    else:
        sentences.append(
            "We did not compute d' or criterion, because they need exactly two possible answers."
        )
    return " ".join(sentences)
