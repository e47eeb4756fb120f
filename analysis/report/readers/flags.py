"""What the profiles flag, in words, or why they flag nobody."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from analysis.readers.findings import BOTH, MISSES, OVER_CALLS, ReaderFindings
from analysis.readers.shrinkage import FALSE_SHARE
from analysis.report.blocks import Block, Table, Text
from analysis.report.numbers import format_count
from analysis.report.phrases import join_words

ENOUGH_IMAGES = 40  # With as many in a cluster, about half of the losses of 25 points are found.
_WORDS = {MISSES: "misses", OVER_CALLS: "over-calls", BOTH: "misses and over-calls", "": "strong"}
_RATES = "sensitivity", "specificity"
_HEADINGS = {"reader": "Reader", "cluster": "Cluster", "kind": "Kind", "images": "Images"}
_HEADINGS |= {"sensitivity": "Sensitivity", "expected_sensitivity": "Expected sensitivity"}
_HEADINGS |= {"specificity": "Specificity", "expected_specificity": "Expected specificity"}
_HEADINGS |= {"weak_probability": "Chance that it is real"}


def present_flags(findings: ReaderFindings) -> list[Block]:
    if not findings.readers["tested"].any():
        return [Text(f"No reader's biases can be estimated. {findings.why_untested}")]
    negative, positive = findings.answers
    meaning = Text(
        "A bias is how much better or worse a reader does in a cluster than expected from their "
        "other clusters and from the other readers, in percentage points. The less certain it is, "
        "the more it is shrunk toward zero. A reader's profile is their bias in every cluster. A "
        f"miss is a wrong answer of “{negative}”, and an over-call is a wrong answer of "
        f"“{positive}”. Too many of either is a weakness even if accuracy hardly falls, because "
        "the reader may gain on the images of the other class."
    )
    if not findings.weak_flags:
        return [Text(explain_no_flags(findings)), meaning]
    weak = findings.profiles[findings.profiles["flag"] == "weak"]
    counts = weak["kind"].value_counts()
    kinds = join_words(f"{counts[kind]:,} for {_WORDS[kind]}" for kind in _WORDS if kind in counts)
    strong = "no cluster as strong"
    if findings.strong_flags:
        strong = format_count(findings.strong_flags, "strong cluster")
    found = Text(
        f"The profiles flag {format_count(len(weak), 'weak cluster')}, in "
        f"{weak['reader'].nunique():,} of the {findings.readers['tested'].sum():,} tested readers: "
        f"{kinds}. They flag {strong}. Up to one flag in ten may be false, so the interval of a "
        "flagged bias can include zero. A reader who is not flagged may still have a weakness. "
        f"{_describe_shortage(findings)}".strip()
    )
    table = Table(
        "weak_clusters",
        weak.sort_values("weak_probability", ascending=False)[list(_HEADINGS)],
        "Every weak cluster, with the most certain first.",
        _HEADINGS,
        is_folded=len(weak) > 10,
    )
    return [found, meaning, table]


def explain_no_flags(findings: ReaderFindings) -> str:
    likeliest = findings.profiles["weak_probability"].max()
    chance = f"a chance of {likeliest:.0%}" if likeliest >= 0.01 else "a chance of under 1%"
    verdict = ""
    if findings.verdict == "idiosyncratic":
        verdict = (
            " The test pools all readers, so it can find that biases exist without finding whose "
            "they are."
        )
    cause = _describe_shortage(findings) or (
        "The typical reader saw enough images of each cluster to show a large weakness, so any "
        "that there are must be small or rare, or hard to tell from a change over time."
    )
    return (
        f"No reader is flagged as weak in any cluster. The most likely weakness has {chance} of "
        f"being real, and at least {1 - FALSE_SHARE:.1%} is needed to flag it.{verdict} {cause}"
    )


def _describe_shortage(findings: ReaderFindings) -> str:
    images = findings.profiles["images"][findings.profiles["bias_points"].notna()].median()
    if images >= ENOUGH_IMAGES:
        return ""
    return (
        f"The typical reader saw only {format_count(round(images), 'image')} of a cluster, and "
        f"about {ENOUGH_IMAGES} are needed to find half of the large weaknesses. Have each reader "
        "judge more images, or plan the next study with fewer clusters."
    )


def describe_flags(profiles: pd.DataFrame) -> pd.DataFrame:
    """Return a `word` and a `sentence` for each flagged row."""
    flagged = profiles[profiles["flag"] != ""]
    sentences = list(map(_describe_rates, flagged.to_dict("records")))
    return flagged.assign(word=flagged["kind"].map(_WORDS), sentence=sentences)[
        ["word", "sentence"]
    ]


def _describe_rates(row: dict[Hashable, Any]) -> str:
    def show(name: str) -> str:
        return f"{round(row[name]):d}".replace("-", "−")

    return " ".join(
        f"{rate.capitalize()} is {row[rate]:.0%} where {row[f'expected_{rate}']:.0%} was expected, "
        f"and the bias is estimated at {show(f'{rate}_points')} percentage points (95% interval "
        f"{show(f'{rate}_low_points')} to {show(f'{rate}_high_points')})."
        for rate in (_RATES[::-1] if row["kind"] == OVER_CALLS else _RATES)
        if pd.notna(row[rate])
    )
