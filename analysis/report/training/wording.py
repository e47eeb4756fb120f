"""The conclusion of the primary test as a sentence, and the cautions that it must be read with."""

from collections.abc import Iterator

import pandas as pd

from analysis.report.numbers import format_interval, format_number, format_on_scale, format_p
from analysis.report.training.edits import describe_edits
from analysis.report.training.method import PACED_BY_CUES, is_of_manner
from analysis.stats.design import list_sets
from analysis.stats.effects import estimate_effect
from analysis.stats.inference import ALPHA, FEW, Estimate
from analysis.training.lasting import Lasting
from analysis.training.rivals import Rival
from analysis.training.statistics import TrainingStatistics
from highlighter.expertise.measures import choose_measure
from highlighter.outcomes import OUTCOMES

_FEW_TRAINERS = 3
_LEADS = {
    "untested": "The effect of training cannot be tested yet",
    "opposite": "{treatment} did worse than the control",
    "inconclusive": "The effect of training is inconclusive",
}


def state_conclusion(statistics: TrainingStatistics) -> str:
    """Return a sentence on the primary test, and one on each later test that was run."""
    tested = (each for each in statistics.other_tests if each.verdict != "described")
    return " ".join([_state_primary(statistics), *(_state_later(statistics, t) for t in tested)])


def _state_primary(statistics: TrainingStatistics) -> str:
    conclusion, words = statistics.conclusion, OUTCOMES[statistics.measure]
    design, (first, second) = statistics.design, statistics.design.phases
    treatment = "Expert cues" if design.is_of_expert_cues else f"The training in “{design.first}”"
    if conclusion.verdict == "none":
        return "There is no result yet, since nobody has a score both before and after training."
    where = f"in the condition “{conclusion.condition}”"
    if conclusion.control is not None:
        where += f" relative to “{conclusion.control}”"
    size = _state_on_scale(conclusion.main, statistics)
    change = f"{first} to {second}, {words.noun} changed {where} by {size}"

    if conclusion.verdict == "change":
        return (
            f"From {change}. That is no evidence of training {_say_what_is_lacking(statistics)}, "
            f"because {'answers' if words.is_of_answers else 'gaze'} can also change from merely "
            "seeing the images."
        )
    if conclusion.verdict == "no treatment":
        return (
            f"From {change}. That is no test of training, because the study does not compare cues "
            "from experts with a control condition."
        )
    if conclusion.rival and not conclusion.rival.check.is_of_narrowing:
        return (
            f"The gain may be from {conclusion.rival.check.cause}, so no effect of training is "
            f"claimed: from {change}. {_state_what_is_left(conclusion.rival)}."
        )
    if rival := conclusion.rival:
        is_most = rival.left.change / conclusion.main.change < 0.5
        lead = "Gaze only narrowed" if is_most else "The gain may be from gaze that only narrowed"
        return (
            f"{lead}, so no effect of training is claimed: from {change}. The change is only "
            f"{_state_estimate(rival.left)} when gaze in {first} and {second} is made equally "
            f"narrow, by {rival.check.description}."
        )
    if conclusion.verdict == "effect":
        # The control may have declined.
        lead = "did better than the control, though with no clear gain from before to after"
        if _estimate_own_change(statistics).sign == words.sign:
            lead = words.success
        return f"{treatment} {lead}: from {change}. {_state_transfer(statistics)}."
    return f"{_LEADS[conclusion.verdict].format(treatment=treatment)}: from {change}."


def _state_what_is_left(rival: Rival) -> str:
    if not rival.left.is_tested:
        return (
            "This cannot be ruled out, because too few participants have the data for "
            f"{rival.check.description}"
        )
    return f"The change is only {_state_estimate(rival.left)} after {rival.check.description}"


def _state_later(statistics: TrainingStatistics, later: Lasting) -> str:
    first, second = statistics.design.phases
    where = f"at “{later.phase}”"
    if later.verdict == "untested":
        return f"Whether the gain lasted cannot be tested yet {where}."
    gain = (
        f"on the same scale, the conditions differed in their change since {first} by "
        f"{_state_estimate(later.gain)}"
    )
    if later.rival:
        return f"The gain {where} may be from {later.rival.check.cause}: {gain}."
    loss = later.since_second
    has_faded = loss is not None and loss.sign == -OUTCOMES[statistics.measure].sign
    leads = {
        "lasted": f"A gain was still there {where}",
        "opposite": f"The control was ahead {where}",
        "inconclusive": f"Whether any gain was left {where} is inconclusive",
    }
    faded = (
        f", and it had shrunk since {second}" if has_faded and later.verdict != "opposite" else ""
    )
    return f"{leads[later.verdict]}{faded}: {gain}."


def list_cautions(statistics: TrainingStatistics) -> Iterator[str]:
    main, verdict = statistics.conclusion.main, statistics.conclusion.verdict
    scores, pairs = statistics.scores, statistics.pairs
    if statistics.edits:
        yield describe_edits(statistics.edits)
    if is_of_manner(statistics.measure, statistics.model):
        yield PACED_BY_CUES
    if statistics.measure == "llr" and main.n and choose_measure(scores) != "expertise":
        yield (
            "The reference has not been shown to tell experts from novices, so a change in the log "
            "likelihood ratio only shows that people looked at other places. It may not be a gain "
            "in skill."
        )
    if verdict == "inconclusive":
        yield (
            "Inconclusive does not mean that there is no effect: the true effect could be anywhere "
            "in the confidence interval. The command `highlighter power` estimates how many "
            "participants you need."
        )
    if main.is_tested and min(main.n, main.n_control or main.n) < FEW:
        yield (
            f"A condition has fewer than {FEW} participants. The confidence interval assumes that "
            "their changes are normally distributed, which cannot be checked with so few."
        )
    if verdict == "effect":
        yield from _list_cautions_on_a_claim(statistics)
    left_out = scores[~scores["observer"].isin(pairs["observer"])]
    if len(pairs) and len(left_out):
        where = _count_by_condition(left_out)
        yield (f"Participants who lack a score before or after training are left out: {where}.")
    for later in statistics.other_tests:
        if later.verdict not in ("described", "untested"):
            yield from _warn_of_dropout(statistics, later)


def _warn_of_dropout(statistics: TrainingStatistics, later: Lasting) -> Iterator[str]:
    conclusion, pairs = statistics.conclusion, statistics.pairs
    compared = pairs[pairs["condition"].isin([conclusion.condition, conclusion.control])]
    absent = compared[~compared["observer"].isin(later.pairs["observer"])]
    if len(absent):
        yield (
            f"Some participants have no score at “{later.phase}”: {_count_by_condition(absent)}. "
            "The result for that phase is only about those who remained, and they may differ from "
            "those who did not."
        )


def _count_by_condition(rows: pd.DataFrame) -> str:
    counts = rows.groupby("condition")["observer"].nunique()
    return ", ".join(f"{count} in “{name}”" for name, count in counts.items())


def _list_cautions_on_a_claim(statistics: TrainingStatistics) -> Iterator[str]:
    conclusion, scores, pairs = statistics.conclusion, statistics.scores, statistics.pairs
    own = _estimate_own_change(statistics)
    if own.sign != OUTCOMES[statistics.measure].sign:
        yield (
            f"On its own, “{conclusion.condition}” changed by "
            f"{_state_on_scale(own, statistics)}. So the difference may "
            f"come from a decline in “{conclusion.control}”."
        )
    if conclusion.main.p_welch >= ALPHA:
        yield (
            "The effect is not significant in a test that allows the conditions to have unequal "
            f"variances (Welch's test, {format_p(conclusion.main.p_welch)})."
        )
    treated = pairs.loc[pairs["condition"] == conclusion.condition, "observer"]
    trainers = set(scores.loc[scores["observer"].isin(treated), "trainer"].dropna()) - {""}
    if 0 < len(trainers) <= _FEW_TRAINERS:
        yield (
            f"The cues came from only {len(trainers)} of the experts, so the effect may not hold "
            "for cues from other experts."
        )


def _estimate_own_change(statistics: TrainingStatistics) -> Estimate:
    return estimate_effect(statistics.pairs, statistics.conclusion.condition, None)


def _state_on_scale(estimate: Estimate, statistics: TrainingStatistics) -> str:
    return format_on_scale(estimate.change, OUTCOMES[statistics.measure], _list_details(estimate))


def _state_estimate(estimate: Estimate) -> str:
    """Leave the scale out, for a number that follows one that had it."""
    return f"{format_number(estimate.change)} ({_list_details(estimate)})"


def _list_details(estimate: Estimate) -> str:
    count = f"n = {estimate.n}"
    if estimate.n_control is not None:
        count += f" and {estimate.n_control}"
    if estimate.is_tested:
        ends = f"95% CI {format_number(estimate.low)} to {format_number(estimate.high)}"
        return f"{ends}; {count}; {format_p(estimate.p)}"
    if estimate.is_few:
        return f"{count}; too few for a confidence interval"
    return f"{count}; no confidence interval, as the changes do not vary"


def _say_what_is_lacking(statistics: TrainingStatistics) -> str:
    design, present = statistics.design, set(statistics.pairs["condition"])
    if design.control is None:
        return "without a control condition"
    missing = (f"“{name}”" for name in (design.first, design.control) if name not in present)
    return f"until {' and '.join(missing)} can be compared"


def _state_transfer(statistics: TrainingStatistics) -> str:
    transfer = statistics.conclusion.transfer
    if transfer is None or not transfer.is_tested:
        return "Transfer to untrained images could not be tested"
    if statistics.untrained_sets == list_sets(statistics.pairs):
        return "This was measured only on untrained images"
    size = format_interval(transfer.change, transfer.low, transfer.high)
    has_gained = transfer.sign == OUTCOMES[statistics.measure].sign
    if has_gained and (rival := statistics.conclusion.transfer_rival):
        return f"The change of {size} on untrained images may be from {rival.check.cause}"
    if has_gained:
        return f"This carried over to untrained images, by {size}"
    if transfer.sign:
        return f"Untrained images went the other way, by {size}"
    return f"Transfer to untrained images is inconclusive: the change there was {size}"
