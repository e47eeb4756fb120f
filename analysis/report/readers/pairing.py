"""The section on second readers."""

import numpy as np
import pandas as pd

from analysis.readers.findings import Pairing, ReaderFindings
from analysis.readers.pairing.judging import FOLDS, LEAST_LESIONS
from analysis.report.blocks import Block, Table, Text

_RULES = {
    "complementary": "Complementary",
    "random": "Random",
    "most_accurate": "Most accurate",
    "least_correlated": "Least correlated errors, at equal workload",
}
_INTERVAL = "{:.1f} ({:.1f}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{:.1f})"
_SUMMARY = {"second_reader": "Second reader", "errors": "Errors judged"}
_SUMMARY |= {
    "caught_text": "Errors caught (%)",
    "gain_text": "Gain over random (percentage points)",
}
_SUMMARY |= {
    "overturned_text": "Right answers contradicted (%)",
    "busiest_text": "Largest workload",
}
_PAIRS = {"rule": "Rule", "reader": "First reader", "second_reader": "Second reader"}
_PAIRS |= {"times_chosen": "Times chosen", "errors": "Errors", "caught": "Caught"}
_PAIRS |= {"right_answers": "Right answers", "overturned": "Contradicted"}


def present_pairing(findings: ReaderFindings) -> list[Block]:
    pairing = findings.pairing
    if not pairing:
        return [Text(f"No rule for choosing a second reader is judged. {findings.why_no_pairing}")]
    averaged = (
        (f" All values are means over {pairing.deals} random divisions of the lesions.")
        if pairing.deals > 1
        else ""
    )
    return [
        Text(
            "The thesis proposes to pair readers whose biases differ, so that one catches the "
            f"other's errors. To test this, the lesions are divided at random into {FOLDS} parts. "
            f"For each part, each of {pairing.readers:,} readers gets a second reader, who is "
            "chosen from the answers in the other parts. The pair is then judged on the images of "
            "this part that both have read. A complementary second reader is the one whose strong "
            "and weak clusters are most nearly the opposite. At equal workload, each reader is the "
            "second reader of exactly one other. The row “Random” is the average over all readers "
            "of the image."
        ),
        Text(
            "This table promises no benefit. The readers answered alone, and did not discuss. A "
            "second reader catches an error by disagreeing, but also disagrees with right answers, "
            "and somebody must then decide who is right. A gain here does not show blind spots: "
            "readers who differ only in how readily they give one answer complement each other "
            "too.",
            "caution",
        ),
        Table(
            "pairing",
            _word_rules(pairing.rules),
            "Each rule for choosing a second reader. In brackets are 95% intervals, for these "
            "readers on other lesions. Each rule is judged on the errors that both readers of its "
            "pairs saw, so compare the rules by their gain over a random reader on those same "
            "errors. The largest workload is the greatest number of first readers that one second "
            f"reader has.{averaged}",
            _SUMMARY,
        ),
        Text(
            "The row of the most accurate reader rests on very few people. It can change a lot "
            "with the random seed, and its intervals are somewhat too narrow."
        ),
        *map(Text, _list_gaps(pairing)),
        Table(
            "pairs",
            pairing.pairs,
            f"The pairs that were chosen. Each rule chose a second reader {FOLDS * pairing.deals} "
            "times for each reader, and the counts are summed over those times. A single pair has "
            "too few reads to be judged alone.",
            _PAIRS,
            is_folded=True,
        ),
    ]


def _word_rules(rules: pd.DataFrame) -> pd.DataFrame:
    rules = pd.DataFrame({"rule": _RULES.keys(), "second_reader": _RULES.values()}).merge(rules)
    for name in ("caught", "gain", "overturned"):
        percents = 100 * rules[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        rules[f"{name}_text"] = [
            "" if np.isnan(each[0]) else _INTERVAL.format(*each).replace("-", "−")
            for each in percents
        ]
    return rules.assign(
        busiest_text=["" if np.isnan(n) else f"{n:,.0f}" for n in rules["busiest_serves"]]
    )


def _list_gaps(pairing: Pairing) -> list[str]:
    gaps = []
    if pairing.rules[["caught", "overturned"]].isna().any(axis=None):
        gaps.append(
            f"A share is left empty if it rests on fewer than {LEAST_LESIONS} lesions. To judge "
            "those rules, have the readers read more of the same images."
        )
    if "complementary" not in set(pairing.rules["rule"]):
        gaps.append("There are too few clusters to choose complementary readers.")
    if pairing.readers_left_out:
        gaps.append(
            f"Only the {pairing.readers:,} readers with most images are paired, which leaves out "
            f"{pairing.readers_left_out:,}."
        )
    return gaps
