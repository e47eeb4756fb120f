"""The effect in a pilot study, from which the size of the main study is planned."""

from dataclasses import dataclass
from typing import NamedTuple

from analysis.stats.design import pair_scores
from analysis.stats.effects import estimate_effect
from analysis.stats.inference import Estimate
from experiments.results.study_scores import score_sessions
from experiments.study.folder import Study
from highlighter.errors import InputError
from highlighter.outcomes import OUTCOMES
from highlighter.progress import make_progress_bar
from highlighter.recording.model import REAL


class PilotEffect(NamedTuple):
    """Cohen's d and its 95% interval. Positive is a gain."""

    d: float
    low: float
    high: float


@dataclass(frozen=True)
class Pilot:
    """What a pilot found by its primary test.

    Attributes
    ----------
    sources : list of str
        Whether its sessions are real, rehearsed or simulated.
    provenance : str
        A sentence on the sessions, the reference and the filter.
    measure : str
        The column of scores.csv whose change is the effect.
    condition, n : str, int
        The trained condition, and its participants with scores before and after.
    control, n_control : str, int, or None
        The same of the control, if there is one that can be tested.
    between, within : PilotEffect
        The gain over the control's, and the gain alone. With no control they are the same.
    has_answers : bool
        Whether the measure is of gaze, though the study also asks for answers.
    """

    sources: list[str]
    provenance: str
    measure: str
    condition: str
    n: int
    control: str | None
    n_control: int | None
    between: PilotEffect
    within: PilotEffect
    has_answers: bool

    @property
    def is_real(self) -> bool:
        return REAL in self.sources


def measure_pilot(study: Study) -> Pilot:
    if not study.protocol.is_training_study:
        raise InputError(
            f"{study.folder} records a reference, so it has no effect of training to plan for. "
            "Give a training study, or --effect-size."
        )
    scored = score_sessions(study, progress=make_progress_bar("Scoring"))
    scores, measure, design = scored.scores, scored.measure, scored.design
    pairs = pair_scores(scores, measure, design.phases)
    within = estimate_effect(pairs, design.first, None)
    if not within.is_tested:
        raise InputError(
            f"A pilot needs two participants in '{design.first}' who have scores before and after "
            "training, and who did not change by exactly the same amount. This pilot has "
            f"{within.n} with both scores. Run more participants, or give only --effect-size."
        )
    between = estimate_effect(pairs, design.first, design.control)
    has_control = between.is_tested and design.tests_training
    return Pilot(
        sources=sorted(scores["source"].unique()),
        provenance=scored.provenance,
        measure=measure,
        condition=design.first,
        n=within.n,
        control=design.control if has_control else None,
        n_control=between.n_control if has_control else None,
        between=_orient(between if has_control else within, measure),
        within=_orient(within, measure),
        has_answers=study.protocol.judgement is not None and not OUTCOMES[measure].is_of_answers,
    )


def _orient(estimate: Estimate, measure: str) -> PilotEffect:
    sign = OUTCOMES[measure].sign
    low, high = sorted([sign * estimate.d_low, sign * estimate.d_high])
    return PilotEffect(sign * estimate.d, low, high)
