"""The findings on answers as a section of a report."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from analysis.judgements.changes import IMAGES, PARTICIPANTS
from analysis.judgements.conclusion import InClusters
from analysis.judgements.tables import measure_answers, tabulate_confusions
from analysis.judgements.task import OF_TWO_CLASSES, Task
from analysis.report.blocks import Block, Chart, Section, Table, Text
from analysis.report.intervals import (
    AGAINST_HEADINGS,
    INTERVAL_HEADINGS,
    describe_bars,
    describe_tests,
)
from analysis.report.judgements import figures
from analysis.report.judgements.facts import ResponseFacts
from analysis.report.judgements.findings import JudgementFindings
from analysis.report.judgements.method import describe_answer_tests
from analysis.report.judgements.over_tests import PERSON, show_contrasts, show_means
from analysis.report.judgements.wording import name_measures
from analysis.report.phrases import join_quoted

_GAIN = {"gain": "Change"} | INTERVAL_HEADINGS | {"p": "p"}
_ODDS = {"odds_ratio": "Odds ratio"} | INTERVAL_HEADINGS
_COUNTED = {IMAGES: "pairs of answers", PARTICIPANTS: "participants"}


def make_answers_section(
    findings: JudgementFindings,
    opening: Sequence[Block] = (),
    tests: Sequence[Block] = (),
    *,
    is_headline: bool,
) -> Section:
    """Return the section. It leaves out an answer that `is_headline`, and so tops the page."""
    blocks = list(opening)
    if not is_headline:
        blocks += [Text(findings.answer), *(Text(each, "caution") for each in findings.cautions)]
    if len(findings.pairs):
        blocks += _show_changes(findings)
    blocks += tests
    if not findings.task.is_two_way and findings.answers["correct"].notna().any():
        blocks += _show_confusions(findings)
    headings = {
        "observer": "Participant",
        "condition": "Condition",
        "phase": "Phase",
        "set": "Image set",
    }
    headings |= {"answers": "Answers", "unanswered": "Timed out"} | name_measures(findings.task)
    caption = "Each participant's measures, from all their answers."
    blocks += [
        Table("judgements", findings.participants, caption, headings, is_folded=True),
        Text("How answers were tested", "heading"),
        *map(Text, describe_answer_tests(findings)),
    ]
    return Section("Accuracy of answers", blocks)


def show_every_test(facts: ResponseFacts) -> list[Block]:
    """Return the tables that cover a study with more tests than the two that are compared."""
    if set(facts.judged["phase"]) <= set(facts.design.phases):
        return []
    measure, names = partial(measure_answers, task=facts.task), name_measures(facts.task)
    caption = "Means over participants, from all their answers in each test."
    compared = {name: text for name, text in names.items() if name not in OF_TWO_CLASSES}
    later = [phase for phase in facts.later_tests if phase not in facts.design.phases]
    return [
        Text("Answers in every test", "heading"),
        show_means("answers_by_test", measure(facts.judged, PERSON), names, facts, caption),
        *show_contrasts("answers_later", facts.judged, measure, compared, facts, later),
    ]


def _show_changes(findings: JudgementFindings) -> list[Block]:
    within = findings.within.assign(n_counts=findings.within["unit"].map(_COUNTED))
    labels = {"condition": "Condition"} if len(findings.design.conditions) > 1 else {}
    first, second = (name[0].upper() + name[1:] for name in findings.design.phases)
    figures_shown = {"pre": first, "post": second, "n": "n", "n_counts": "n counts"} | _GAIN
    is_accuracy = within["measure"] == "accuracy"
    pairs = ""
    if IMAGES in set(within["unit"]):
        pairs = " A pair of answers is one participant's two answers to the same image."
    blocks: list[Block] = [
        Chart(
            "accuracy",
            partial(figures.draw_accuracy, findings),
            "Accuracy before and after training (above), and its change in percentage points "
            f"(below). {describe_bars(figures.select_accuracies(findings)['low'])} Thin lines are "
            "participants, if there are several. Guessing gives the dotted line.",
            (max(8, 1.2 * len(figures.select_accuracies(findings))), 4.6),
        ),
        Table(
            "accuracy",
            within[is_accuracy],
            "The share of right answers, from 0 to 1, on the images that were answered in both "
            f"tests. Merely repeating the test can raise it.{pairs} "
            f"{describe_tests(within[is_accuracy])}",
            labels | {"set": "Image set"} | figures_shown,
        ),
    ]
    if findings.excess:
        headings = _ODDS | {"p_exact": "Exact p"}
        if pd.notna(findings.excess["p_participants"]):
            headings |= {"p_participants": "p over participants"}
        caption = (
            "Did the weak clusters gain more than the control clusters? Of the answers that "
            "changed, some became right and some became wrong. The table compares these odds in "
            "the two image sets, among images with the same true answer. A ratio above 1 favours "
            "the weak clusters. Repeating the test, or a shift of criterion, gives a ratio near 1."
        )
        blocks.append(
            Table("weak_against_control", pd.DataFrame([findings.excess]), caption, headings)
        )
    if isinstance(findings.conclusion, InClusters) and (skill := findings.conclusion.skill):
        row = {"odds_ratio": skill.odds.ratio, "low": skill.odds.low, "high": skill.odds.high}
        caption = (
            "Are the two classes told apart better in the weak clusters? Of the answers that "
            "changed, some became positive and some became negative. The table compares these odds "
            "on positive and on negative images. More skill gives a ratio above 1, and a shift of "
            "criterion gives a ratio near 1."
        )
        headings = _ODDS | {"p": "p"}
        blocks.append(Table("skill", pd.DataFrame([row | {"p": skill.p}]), caption, headings))
    if len(findings.between):
        headings = {"set": "Image set", "measure": "Measure"} | AGAINST_HEADINGS | _GAIN
        caption = (
            f"How much more “{findings.design.first}” changed than each other condition. "
            f"{describe_tests(findings.between)}"
        )
        blocks.append(
            Table(
                "answers_between",
                _name_measures(findings.between, findings.task),
                caption,
                headings,
            )
        )

    others = within[~is_accuracy]
    blocks.append(
        Table(
            "signal_detection",
            _name_measures(others, findings.task),
            f"{_explain_other_measures(findings.task)} {describe_tests(others)}",
            labels | {"set": "Image set", "measure": "Measure"} | figures_shown,
            is_folded=len(others) > 12,
        )
    )
    lacking = others.loc[(others["measure"] == "d_prime") & (others["n"] == 0), "set"].unique()
    if len(lacking):
        why = (
            f"There is no d' or criterion for {join_quoted(lacking)}, where a participant's images "
            "are all of one true class. These measures need both positive and negative images."
        )
        blocks.append(Text(why, "caution"))
    return blocks


def _explain_other_measures(task: Task) -> str:
    if not task.is_two_way:
        return "The other measures of the same answers, within each condition."
    return (
        f"Sensitivity, specificity, d' and criterion. The positive answer is “{task.positive}”. A "
        "lower criterion means a greater readiness to give that answer."
    )


def _show_confusions(findings: JudgementFindings) -> list[Block]:
    task = findings.task
    why = (
        "Decisive accuracy is the accuracy with each true answer given the same weight. So a "
        "participant cannot raise it by giving the commonest answer more often."
    )
    if never := " or ".join(f"“{answer}”" for answer in task.never_right):
        why = (
            f"The answer {never} is never right, so accuracy may rise merely because it is given "
            "less often. Decisive accuracy is the accuracy without those trials. It also gives "
            "each true answer the same weight."
        )
    headings = {"condition": "Condition", "phase": "Phase", "truth": "True answer"}
    headings |= {f"said_{answer}": f"“{answer}”" for answer in task.answers}
    counts = tabulate_confusions(findings.answers, task).add_prefix("said_").reset_index()
    caption = "How often each answer was given to each kind of image, over all participants."
    return [
        Text("Which answers were given", "heading"),
        Text(why),
        Table("confusions", counts, caption, headings, is_folded=len(counts) > 24),
    ]


def _name_measures(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    return table.assign(measure=table["measure"].map(name_measures(task)))
