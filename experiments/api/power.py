"""`estimate_power`."""

from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import NamedTuple

from analysis.training.power import PlannedTest
from experiments.results.pilot import Pilot, PilotEffect, measure_pilot
from experiments.study.folder import Study
from highlighter.arguments import as_path, make_argument_error
from highlighter.errors import InputError
from highlighter.notes import Result, carries_notes

_PAPER_N = 12  # In each condition of Roads et al. (2016).


class NeededAtLimit(NamedTuple):
    """The participants that a condition needs if the effect is at one end of its interval."""

    effect_size: float
    needed: int | None


@dataclass(frozen=True)
class SampleSize:
    """How many participants one test needs.

    Attributes
    ----------
    effect_size : float
        The effect planned for, in SDs of the participants' changes.
    needed : int or None
        Participants in each condition. It is None if the effect is no gain, or needs over 100,000.
    power_with_12, detectable_with_12 : float
        With the paper's 12 in each condition: the power, and the smallest effect that is found.
    low, high : NeededAtLimit or None
        The same at each end of the 95% interval, if the effect is a pilot's.
    """

    effect_size: float
    needed: int | None
    power_with_12: float
    detectable_with_12: float
    low: NeededAtLimit | None = None
    high: NeededAtLimit | None = None


@dataclass(frozen=True)
class PowerEstimate(Result):
    """What `estimate_power` found.

    Attributes
    ----------
    power, alpha : float
        As given.
    pilot : Pilot or None
        The pilot's effects, if a study was given.
    between : SampleSize
        For the treatment against its control, which is what a report concludes from.
    within : SampleSize
        For a change within one condition, which mere exposure can also cause.
    participants_per_condition : int or None
        The same as `between.needed`.
    """

    power: float
    alpha: float
    pilot: Pilot | None
    between: SampleSize
    within: SampleSize

    @property
    def participants_per_condition(self) -> int | None:
        return self.between.needed


@carries_notes
def estimate_power(
    study: str | Path | None = None,
    *,
    effect_size: float | None = None,
    power: float = 0.8,
    alpha: float = 0.05,
) -> PowerEstimate:
    """Say how many participants a condition needs, as `highlighter power` does.

    Parameters
    ----------
    study : str or Path, optional
        A study with pilot sessions. Its effect is planned for, unless `effect_size` is given.
    effect_size : float, optional
        The effect to find, in SDs of the participants' changes.
    power : float
        The chance of finding it.
    alpha : float
        The two-sided level. Reports use 0.05.

    Returns
    -------
    PowerEstimate
    """
    _require_ranges(effect_size, power, alpha)
    pilot = None if study is None else measure_pilot(Study.open(as_path("study", study)))
    of_two, of_one = PlannedTest(2, alpha, power), PlannedTest(1, alpha, power)
    if effect_size is not None:
        between, within = _plan(of_two, effect_size), _plan(of_one, effect_size)
    elif pilot:
        between = _plan_from_pilot(of_two, pilot.between)
        within = _plan_from_pilot(of_one, pilot.within)
    else:
        raise InputError(
            "Give a study with pilot sessions or an effect size, such as --effect-size 0.8."
        )
    return PowerEstimate(power, alpha, pilot, between, within)


def _require_ranges(effect_size: float | None, power: float, alpha: float) -> None:
    for name, value in (("effect_size", effect_size or 0), ("power", power), ("alpha", alpha)):
        if not isinstance(value, Real):
            raise make_argument_error(name, value, "Give a number.")
    if effect_size is not None and not 0 < effect_size <= 20:
        raise InputError(
            f"--effect-size {effect_size:g} cannot be planned for. Give Cohen's d, over 0 and up "
            "to 20. For example, 0.5 is medium and 0.8 is large."
        )
    if not 1e-6 <= alpha <= 0.5:
        raise InputError(f"--alpha {alpha:g} is not from 0.000001 to 0.5. For 5%, write 0.05.")
    if not alpha < power <= 0.9999:
        raise InputError(f"--power {power:g} is not between alpha and 0.9999. For 80%, write 0.8.")


def _plan(test: PlannedTest, d: float) -> SampleSize:
    return SampleSize(
        d, test.count_needed(d), test.compute_power(d, _PAPER_N), test.find_detectable(_PAPER_N)
    )


def _plan_from_pilot(test: PlannedTest, effect: PilotEffect) -> SampleSize:
    low, high = (NeededAtLimit(d, test.count_needed(d)) for d in (effect.low, effect.high))
    return replace(_plan(test, effect.d), low=low, high=high)
