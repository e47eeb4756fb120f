"""The section on whether profiles hold, and the caution that training needs if they do not."""

import pandas as pd

from analysis.readers.calibrated import LEAST_IMAGES
from analysis.readers.risk.holding import FEWEST_READERS, Gain, Holding
from analysis.report.blocks import Block, Table, Text

_HEADINGS = {
    "split": "Split of the reads",
    "readers": "Readers",
    "reads": "Reads predicted",
    "gain_percent": "Gain (%)",
    "low_percent": "95% CI from",
    "high_percent": "to",
    "is_shown": "Clear gain",
}
_RETEST = (
    "Before you train a reader, test them again on new images of their weak clusters, and compare "
    "the training with practice on other clusters."
)


def present_holding(holding: Holding) -> list[Block]:
    gains = {"At random": holding.at_random, "Early to late": holding.early_to_late}
    rows = [_tabulate(split, gain) for split, gain in gains.items() if gain]
    if not rows:
        return [Text(describe_holding(holding))]
    caution = caution_training(holding)
    return [
        Text(
            "A profile is useful only if it predicts reads that it was not made from. So the model "
            "of risk was fitted to half of each reader's reads, once with profiles and once "
            "without, and both versions predicted the other half. Both versions know each image's "
            "difficulty, and each reader's ability, criterion and change over time. The gain is "
            "how much smaller the error of the predictions (their log loss) is with profiles. "
            "Single reads are mostly chance, so a gain of 1% already matters. Each fit has only "
            "half of the reads, so the test or a flag can be right even if no gain is clear."
        ),
        Text(describe_holding(holding)),
        *([Text(caution, "caution")] if caution else []),
        Table(
            "holding",
            pd.DataFrame(rows),
            "Only a reader's first read of each lesion counts, and the intervals are over readers. "
            "A gain is clear if its interval is above zero and it is at least 0.1%. A negative "
            "gain means that the profiles added more noise than information.",
            _HEADINGS,
        ),
    ]


def describe_holding(holding: Holding) -> str:
    """Return the two gains in words."""
    at_random, late = holding.at_random, holding.early_to_late
    if at_random is None:
        return (
            "These data cannot show whether profiles predict other reads. That needs "
            f"{FEWEST_READERS} readers with {LEAST_IMAGES} different lesions each."
        )
    first = _describe_gain(at_random, "a random half of each reader's reads", "the other half")
    if late is None:
        return (
            f"{first} Early and late reads cannot be compared, because their order is not known. "
            "Add a column trial or time."
        )
    return f"{first} {_describe_gain(late, 'early reads', 'late ones')}"


def caution_training(holding: Holding) -> str:
    """Return what a plan of training must be read with, or "" if profiles were shown to last."""
    at_random, late = holding.at_random, holding.early_to_late
    if at_random is None or late is None:
        return f"Training assumes that a weakness lasts, which these data cannot show. {_RETEST}"
    if late.is_shown:
        return ""
    cause = (
        "Profiles may change as readers go on, or the reads may be too few to tell"
        if at_random.is_shown
        else "The profiles may be mostly noise, or rest on too few reads"
    )
    return (
        "Training assumes that a weakness lasts, but here profiles from early reads did not "
        f"clearly predict late ones. {cause}. So training may aim at a weakness that is no "
        f"longer there. {_RETEST}"
    )


def _describe_gain(gain: Gain, source: str, target: str) -> str:
    share, low, high = (f"{x:.2%}".replace("-", "−") for x in (gain.share, gain.low, gain.high))
    outcome = "help" if gain.is_shown else "do not clearly help"
    return (
        f"Profiles from {source} {outcome} to predict {target}: they reduce the error of the "
        f"predictions by {share} (95% CI {low} to {high})."
    )


def _tabulate(split: str, gain: Gain) -> dict[str, object]:
    return {
        "split": split,
        "readers": gain.readers,
        "reads": gain.reads,
        "log_loss_without": gain.loss_without,
        "log_loss_with": gain.loss_with,
        "gain_percent": 100 * gain.share,
        "low_percent": 100 * gain.low,
        "high_percent": 100 * gain.high,
        "is_shown": gain.is_shown,
    }
