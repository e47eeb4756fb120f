"""The conclusion about answers as a sentence, and what it must be read with."""

from collections.abc import Iterator

import pandas as pd

from analysis.judgements.changes import IMAGES, Change
from analysis.judgements.conclusion import (
    BetweenConditions,
    InClusters,
    select_comparable_control,
)
from analysis.judgements.statistics import JudgementStatistics
from analysis.judgements.task import DECISIVE, Task
from analysis.report.numbers import format_count, format_p
from analysis.stats.inference import FEW, Estimate

_FEW_CHANGED = 4  # With fewer in the control set, hardly any result is significant.
_NAMES = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "d_prime": "d'",
    "criterion": "Criterion",
    DECISIVE: "Decisive accuracy",
}


def name_measures(task: Task) -> dict[str, str]:
    names = _NAMES | {name: f"Share “{answer}”" for name, answer in task.shares.items()}
    return {measure: names[measure] for measure in task.measures}


def name_skill(task: Task) -> str:
    return _NAMES[task.skill].lower()


def state_conclusion(statistics: JudgementStatistics, whose: str) -> str:
    conclusion = statistics.conclusion
    if conclusion.verdict == "none":
        return (
            "There is no result on accuracy yet: no image has an answer both before and after "
            "training."
        )
    if isinstance(conclusion, InClusters):
        return _state_for_clusters(conclusion, whose)
    if isinstance(conclusion, BetweenConditions):
        return _state_for_conditions(conclusion, statistics)
    return (
        f"Accuracy in the condition “{conclusion.condition}” went {_state_course(conclusion.own)}. "
        "That is no evidence of training without a control condition, because answers can also "
        "change from merely repeating the test."
    )


def _state_for_clusters(found: InClusters, whose: str) -> str:
    lead, course = f"{whose} accuracy in the weak clusters", _state_course(found.weak)
    if found.verdict == "no gain":
        return f"{lead} showed no clear gain: it went {course}."
    if found.verdict == "loss":
        return f"{lead} fell, {course}."
    if not found.control.estimate.n:
        return (
            f"{lead} rose {course}. The cause is unknown, because there is no control image of the "
            "same true class."
        )
    control = (
        f"on control images of the same true class ({found.control.pre:.0%} to "
        f"{found.control.post:.0%}; for the difference, {format_p(found.excess.p)})"
    )
    if found.excess.is_clear:
        rose = f"{lead} rose {course}, and by more than {control}"
        if found.skill is None:
            return f"{rose}."
        p = format_p(found.skill.p)
        if found.skill.is_clear:
            return (
                f"{rose}. In the weak clusters, the two classes were also told apart better than "
                f"before ({p})."
            )
        return (
            f"{rose}. But in the weak clusters the two classes were not clearly told apart better "
            f"than before ({p}). So the rise may only be a greater readiness to give one answer "
            "there (a shift of criterion)."
        )
    return (
        f"{lead} rose {course}, but not clearly more than {control}. So the rise may come from "
        "repeating the test, or from a greater readiness to give one answer (a shift of "
        "criterion)."
    )


def _state_for_conditions(found: BetweenConditions, statistics: JudgementStatistics) -> str:
    task, design = statistics.task, statistics.design
    treatment = "Expert cues" if design.is_of_expert_cues else f"Training in “{found.condition}”"
    count = f"n = {found.accuracy.n} and {found.accuracy.n_control}"
    stated = (
        f"{' to '.join(design.phases)}, accuracy changed in the condition “{found.condition}” "
        f"relative to “{found.control}” by {_state_points(found.accuracy, count)}"
    )
    if not statistics.may_claim:
        return (
            f"From {stated}. That is only a description, because the conclusion rests on the "
            "primary test."
        )
    if found.verdict == "change":
        return f"From {stated}. That is no test of expert cues against a control condition."
    if found.verdict == "unspecific gain":
        cause = "a greater readiness to give one answer (a shift of criterion)"
        if task.never_right:
            cause += f", or only fewer answers of “{'” or “'.join(task.never_right)}”"
        return (
            f"From {stated}. But {name_skill(task)} did not clearly improve, so the cause may be "
            f"{cause}."
        )
    if found.verdict == "gain":
        has_gained = found.own.estimate.sign > 0  # Or did the control decline?
        lead = (
            "improved answers"
            if has_gained
            else ("did better than the control, though with no clear gain from before to after")
        )
        return (
            f"{treatment} {lead}: from {stated}. The same comparison was significant for "
            f"{name_skill(task)}."
        )
    leads = {
        "no gain": f"{treatment} gave no clear gain in answers",
        "loss": f"{treatment} did worse than the control",
        "untested": "The effect on answers cannot be tested yet",
    }
    return f"{leads[found.verdict]}: from {stated}."


def _state_course(found: Change) -> str:
    count = format_count(found.estimate.n, "participant")
    if found.unit == IMAGES:
        count = f"{format_count(found.estimate.n, 'pair')} of answers"
    points = _state_points(found.estimate, count)
    return f"from {found.pre:.0%} to {found.post:.0%}, by {points}"


def _state_points(estimate: Estimate, count: str) -> str:
    def format_points(share: float) -> str:
        return str(round(100 * share)).replace("-", "−")

    tested = f"{count}; no confidence interval"
    if estimate.is_tested:
        ends = f"{format_points(estimate.low)} to {format_points(estimate.high)}"
        tested = f"95% CI {ends}; {count}; {format_p(estimate.p)}"
    return f"{format_points(estimate.change)} percentage points ({tested})"


def list_cautions(statistics: JudgementStatistics) -> Iterator[str]:
    conclusion, answers, pairs = statistics.conclusion, statistics.answers, statistics.pairs
    phases = statistics.design.phases
    if conclusion.verdict == "no gain":
        yield (
            "This does not show that there was no gain: the true change could be anywhere in the "
            "confidence interval."
        )
    if isinstance(conclusion, InClusters) and conclusion.verdict == "unspecific gain":
        yield from () if conclusion.excess.is_clear else _warn_of_poor_control(pairs)
    if isinstance(conclusion, InClusters) and conclusion.verdict == "gain":
        yield (
            "The control clusters were not trained as the weak clusters were. So the gain may come "
            "from merely seeing more such images, and not from the cues or the feedback."
        )
        if conclusion.lacks_class:
            yield (
                "Nearly all test images of the weak clusters have the same true answer. So the "
                "reader may only have learnt to give that answer more readily to such images, "
                "without telling the two classes apart any better."
            )
    if isinstance(conclusion, BetweenConditions):
        found = conclusion.accuracy
        if found.is_tested and min(found.n, found.n_control or 0) < FEW:
            yield (
                f"A condition has fewer than {FEW} participants, so the test of accuracy is only "
                "approximate."
            )
    tests = answers[answers["phase"].isin(phases)]
    if (unpaired := len(tests) - 2 * len(pairs)) and len(pairs):
        yield (
            f"{unpaired} of {len(tests)} {' and '.join(phases)} trials are left out of the changes "
            "in accuracy. A trial is left out if time ran out before the answer "
            f"({tests['correct'].isna().sum()} of them), or if the same image has no answer in the "
            "other phase."
        )


def _warn_of_poor_control(pairs: pd.DataFrame) -> Iterator[str]:
    comparable = select_comparable_control(pairs)
    if len(comparable) and (changed := (comparable["change"] != 0).sum()) < _FEW_CHANGED:
        yield (
            f"Only {changed} of the {len(comparable)} comparable answers in the control clusters "
            "changed. That is too few to show what repeating the test does by itself. Next time, "
            "use more control images, or harder ones."
        )
