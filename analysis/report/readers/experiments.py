"""The three experiments as sections: the calibrated form, and the thesis's beside it."""

from dataclasses import asdict
from functools import partial

import pandas as pd

from analysis.readers.findings import Contention, ReaderFindings, Replication
from analysis.report.blocks import Block, Chart, Table, Text
from analysis.report.intervals import INTERVAL_HEADINGS
from analysis.report.numbers import format_interval, format_number, format_p
from analysis.report.readers import figures
from analysis.report.readers.circumstances import describe_modelling
from analysis.report.readers.verdict import describe_control

_WARNING = (
    "The replication follows Vignoud (2023), and supports no conclusion. Its test is often "
    "significant even when no reader has a bias. This happens when "
    "readers differ only in how readily they give one answer or in how "
    "many images they read, or when they repeat their own earlier "
    "answers."
)
_BARS = (
    "Right: the replication (the thesis's Fig {}). Each reader's reads are split into two halves "
    "many times. The bars show how accuracy over the clusters correlates "
    "between halves, of the same reader (within) and of different "
    "readers (between). Vertical lines cover 95% of the splits, and "
    "horizontal lines mark the upper limit for shuffled data."
)
_DISAGREEMENT = {"cluster": "Cluster", "readers": "Readers", "reads": "Reads"}
_DISAGREEMENT |= {"accuracy": "Accuracy", "reader_sd": "SD of readers' accuracy"}
_DISAGREEMENT |= {"outcome_sd": "SD of single outcomes"}
_PAIR = {"first": "Group", "second": "Minus group", "difference": "Difference"}
_TAU2 = {"group": "Group", "clusters": "Clusters", "readers": "Readers", "accuracy": "Accuracy"}
_TAU2 |= {
    "tau2": "τ²",
    "tau2_low": "95% CI from",
    "tau2_high": "to",
    "sd_points": "SD (percentage points)",
}
_SPLIT_HALF = {"group": "Group", "readers": "Readers", "clusters": "Clusters"}
_SPLIT_HALF |= {"within_r": "Within r", "between_r": "Between r", "magnitude": "Difference"}
_SPLIT_HALF |= {"p": "p from shuffles", "p_boot": "p from splits"}
_RELIABILITY = {"group": "Group", "readers": "Readers", "accuracy": "Accuracy"}
_RELIABILITY |= {"split_half_r": "Split-half r", "cronbach_alpha": "Cronbach's alpha"}
_RELIABILITY |= {"retest_r": "Retest r", "retest_pairs": "Repeated reads", "retest_p": "Retest p"}
_RELIABILITY |= {"mean_rt_ms": "Mean time (ms)", "rt_p": "p of the times"}


def present_idiosyncrasy(findings: ReaderFindings) -> list[Block]:
    test, replication = findings.idiosyncrasy, findings.replication
    blocks: list[Block] = [
        Text(
            "The calibrated test asks whether readers make more errors on some kinds of image than "
            "expected from their ability, their criterion and the images' "
            "difficulty. Such a bias counts only if it shows in two separate "
            "halves of the images. τ² is the variance of these biases, in "
            "squared log odds. Its estimate can be negative by chance. "
            + (
                f"Here it is {format_interval(test.tau2, test.tau2_low, test.tau2_high)}, "
                f"{format_p(test.p)}, one-sided. {describe_control(test)} "
                f"{describe_modelling(findings.circumstances)}"
                if test
                else findings.why_untested
            )
        ),
        Text(_WARNING, "caution")
        if replication
        else Text(f"The thesis's analysis cannot be replicated. {findings.why_no_replication}"),
    ]
    if test or replication:
        caption = _caption_halves(test, "τ²", replication, "3.4")
        blocks.append(Chart("experiment_1", partial(figures.draw_everyone, findings), caption))
    if test:
        headings = {n: text for n, text in _TAU2.items() if hasattr(test, n)} | {"p": "p"}
        headings |= {"detectable_sd_points": "Smallest SD it could find"}
        frame = pd.DataFrame([asdict(test)])
        blocks.append(Table("calibrated_test", frame, "The calibrated test.", headings))
    if replication:
        caption = (
            "Replication: the mean correlations within and between readers, over "
            f"{replication.iterations:,} random splits of each reader's reads "
            "into halves."
        )
        checks = "Replication: the thesis's checks of reliability."
        blocks += [
            Table("replication_split_half", replication.split_half, caption, _SPLIT_HALF),
            Table(
                "replication_reliability",
                replication.reliability,
                checks,
                _RELIABILITY,
                is_folded=True,
            ),
        ]
    return blocks


def _caption_halves(calibrated: object, what: str, replication: object, figure: str) -> str:
    """Describe a figure's two panels. Either is empty if its result is missing."""
    left = "The calibrated test could not be run."
    if calibrated:
        left = f"Left: the calibrated test's {what}, with its 95% confidence interval."
    return f"{left} {_BARS.format(figure) if replication else 'The replication could not be run.'}"


def present_groups(findings: ReaderFindings) -> list[Block]:
    comparison, replication = findings.comparison, figures.get_grouped_replication(findings)
    if not (comparison or replication):
        return [Text(f"No groups are compared. {findings.why_no_comparison}")]
    rule = f"There is no calibrated comparison. {findings.why_no_comparison}"
    if comparison:
        rule = (
            "Do more accurate readers have larger biases? The readers are divided at their median "
            "accuracy, on images that were set aside for that purpose."
            if comparison.by == "accuracy"
            else "Do the groups differ in the size of their biases? The groups are those of the "
            "column called group."
        )
    caption = _caption_halves(comparison, "τ² in each group", replication, "3.5A")
    blocks: list[Block] = [
        Text(rule),
        Chart("experiment_2", partial(figures.draw_groups, findings), caption),
    ]
    if comparison:
        caption = (
            "Calibrated test: the differences between groups in τ². The p values are "
            "two-sided, with Holm's correction over the pairs of groups."
        )
        headings = _PAIR | INTERVAL_HEADINGS | {"p": "p"}
        blocks += [
            Table("group_differences", comparison.differences, caption, headings),
            Table(
                "groups",
                comparison.groups,
                "Calibrated test: τ² in each group.",
                _TAU2,
                is_folded=True,
            ),
        ]
    return blocks


def present_hard_clusters(findings: ReaderFindings) -> list[Block]:
    comparison, replication = findings.comparison, figures.get_grouped_replication(findings)
    hard = comparison.hard_differences if comparison else pd.DataFrame()
    if hard.empty and not replication:
        return [
            Text(
                "This experiment asks whether groups of readers differ more in hard clusters. "
                "It cannot be run here, because it needs two groups of readers, and "
                "both hard and easy clusters."
            )
        ]
    what = "τ² in each group, in the easier and the harder half of the clusters"
    caption = _caption_halves(len(hard), what, replication, "3.5B")
    if replication:
        caption += " The replication uses the clusters with the largest SD of readers' accuracy."
    blocks: list[Block] = [
        Chart("experiment_3", partial(figures.draw_hard_clusters, findings), caption)
    ]
    if len(hard):
        caption = (
            "Calibrated test: the groups' difference in τ² in hard clusters, minus that in easy "
            "ones."
        )
        blocks.append(
            Table("hard_differences", hard, caption, _PAIR | INTERVAL_HEADINGS | {"p": "p"})
        )
    return blocks + (_present_thresholds(replication) if replication else [])


def _present_thresholds(replication: Replication) -> list[Block]:
    by_readers, by_outcomes = replication.by_reader_sd, replication.by_outcome_sd
    if not (by_readers and by_outcomes):
        return []
    readers, outcomes = _DISAGREEMENT["reader_sd"], _DISAGREEMENT["outcome_sd"]
    pairs = len(by_readers.trends)
    other_pairs = " The tables have the other pairs." if pairs > figures.MOST_PAIRS else ""
    return [
        Text(_describe_disagreement(replication.disagreement)),
        Chart(
            "replication_thresholds",
            partial(figures.draw_thresholds, {readers: by_readers, outcomes: by_outcomes}),
            "The groups' difference as ever fewer clusters are kept, by each measure of "
            "disagreement (the thesis's Fig 3.6C). Vertical lines cover 95% of "
            "the splits. Each subset of clusters lies inside the one before, so "
            "a trend appears by chance in most studies. For that reason it has "
            f"no p value.{other_pairs}",
            (8, 1.3 + 2.6 * min(pairs, figures.MOST_PAIRS)),
        ),
        *_tabulate_thresholds(by_readers, readers, "_reader_sd"),
        *_tabulate_thresholds(by_outcomes, outcomes, ""),
        Table(
            "replication_disagreement",
            replication.disagreement,
            "Replication: both measures in each cluster, on the reads set aside.",
            _DISAGREEMENT,
            is_folded=True,
        ),
    ]


def _describe_disagreement(clusters: pd.DataFrame) -> str:
    text = (
        "The replication keeps the clusters on which readers disagree most, by two measures. "
        "Section 2.8 of the thesis defines disagreement as the SD of "
        "readers' accuracy, and rejects low accuracy in its place. But the "
        "range of values that it reports fits the SD of single right and "
        "wrong answers, which depends only on accuracy."
    )
    ranks = clusters[["accuracy", "reader_sd", "outcome_sd"]].corr("spearman")["accuracy"]
    if ranks.isna().any():
        return text
    return (
        f"{text} Here their rank correlations with accuracy are "
        f"{format_number(ranks['reader_sd'])} and "
        f"{format_number(ranks['outcome_sd'])}. The first rests on "
        f"{clusters['reads'].sum() / clusters['readers'].sum():.1f} reads "
        "for each reader and cluster, on average. With few reads, that SD is "
        "mostly due to chance, and chance varies more in hard clusters."
    )


def _tabulate_thresholds(found: Contention, measure: str, suffix: str) -> list[Block]:
    threshold = {"threshold": "Threshold"}
    return [
        Table(
            f"replication_differences{suffix}",
            found.differences.merge(found.trends.rename(columns={"r": "trend_r"})),
            f"Replication: the groups' difference at each threshold of the {measure}.",
            _PAIR | threshold | {"clusters": "Clusters", "p": "p (Bonferroni)"},
            is_folded=True,
        ),
        Table(
            f"replication_thresholds{suffix}",
            found.thresholds,
            f"Replication: each group at each threshold of the {measure}.",
            threshold | _SPLIT_HALF,
            is_folded=True,
        ),
    ]
