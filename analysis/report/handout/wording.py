"""What a handout says to its reader."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from analysis.readers.findings import MISSES, OVER_CALLS
from analysis.readers.own_results import OwnResults
from analysis.readers.risk.holding import Holding
from analysis.report.numbers import format_count

MOST_WEAK = 3  # So many fit on the page with their pictures.
_LONGEST_NAME = 40  # Characters. With this limit, no name can push the text onto a second page.
_LONGEST_ANSWER = 18


class Answers(NamedTuple):
    negative: str
    positive: str

    def quote(self, *, is_positive: bool) -> str:
        return f"“{shorten(self[is_positive], _LONGEST_ANSWER)}”"


class Finding(NamedTuple):
    heading: str
    text: str
    errors: pd.DataFrame  # The reads that its pictures are taken from.


def shorten(name: str, most: int = _LONGEST_NAME) -> str:
    """Keep both ends of a long name, since either may be what tells it from others."""
    end = most // 3
    return name if len(name) <= most else f"{name[: most - end - 1]}…{name[-end:]}"


def summarise(own: OwnResults, answers: Answers) -> str:
    totals = own.clusters.select_dtypes("number").sum().to_dict()
    right = int(own.reads["correct"].sum())
    return (
        f"Of your {format_count(len(own.reads), 'scored answer')}, {right / len(own.reads):.0%} "
        f"were right. {_count_right(totals, answers)}"
    )


def state_result(own: OwnResults, *, is_doubtful: bool) -> str:
    if not own.is_tested:
        return (
            "There are not enough answers, from you or from the other readers, to say whether any "
            "kind of image is a weak spot of yours."
        )
    if not (weak := int((own.clusters["flag"] == "weak").sum())):
        return (
            "No kind of image stood out as a weak spot of yours. That does not prove that you have "
            "none: a small one shows only after many answers."
        )
    more = f" The {MOST_WEAK} largest are shown." if weak > MOST_WEAK else ""
    doubt = ""
    if is_doubtful:
        doubt = (
            " This is doubtful: in this study, the method also found weak spots in shuffled data."
        )
    return (
        f"On {format_count(weak, 'kind')} of image, you made more mistakes than expected from your "
        f"other answers and from how hard the images are.{more}{doubt}"
    )


def list_findings(own: OwnResults, answers: Answers) -> list[Finding]:
    errors = own.reads[~own.reads["correct"]]
    weak = own.clusters[own.clusters["flag"] == "weak"].head(MOST_WEAK)
    if weak.empty:
        text = "These mistakes do not show a pattern."
        return [Finding("Images to look at again", text, errors)] if len(errors) else []
    findings = []
    for row in weak.to_dict("records"):
        mistake, shown = (
            "you give both answers wrongly too often",
            errors[errors["cluster"] == row["cluster"]],
        )
        if row["kind"] in (MISSES, OVER_CALLS):
            is_missed = row["kind"] == MISSES
            mistake = f"you say {answers.quote(is_positive=not is_missed)} too often"
            shown = shown[shown["is_positive"] == is_missed]
        heading = f"Kind “{shorten(row['cluster'])}”: {mistake}"
        findings.append(Finding(heading, _count_right(row, answers), shown))
    return findings


def describe_error(answers: Answers, *, is_positive: bool) -> str:
    return f"This is {answers.quote(is_positive=is_positive)}."


def list_cautions(holding: Holding) -> list[str]:
    """Return what a weak spot must be read with."""
    chance = "A weak spot is an estimate, and up to about one in ten is only due to chance."
    if holding.early_to_late is None:
        return [chance, "These data cannot show whether such a weak spot lasts."]
    if holding.early_to_late.is_shown:
        return [chance]
    return [
        chance,
        "In this study, early answers did not clearly predict later weak spots, so yours may have "
        "changed already.",
    ]


def _count_right(counts: Mapping[object, int], answers: Answers) -> str:
    parts = [
        f"{counts[f'{name}_right']:,} of {counts[name]:,} times when the true answer was "
        + answers.quote(is_positive=name == "positives")
        for name in ("positives", "negatives")
        if counts[name]
    ]
    return f"You were right {', and '.join(parts)}."
