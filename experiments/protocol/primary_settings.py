"""The test on which a study's conclusion rests."""

from collections.abc import Mapping, Sequence

from pydantic import field_validator

from experiments.protocol.phase_settings import Phase
from experiments.protocol.response_settings import Name
from highlighter.errors import suggest
from highlighter.outcomes import OUTCOMES, Need
from highlighter.settings import AnyCase, Settings

USUAL_PHASES = ("pre", "post")


class Primary(Settings):
    """What is left out is chosen by the rules in docs/reference/protocol.md."""

    treatment: Name | None = None
    control: Name | None = None
    phases: tuple[Name, ...] | None = None  # Use `Protocol.primary_phases`.
    measure: AnyCase[str] | None = None

    @field_validator("phases")
    @classmethod
    def _require_two(cls, phases: tuple[str, ...]) -> tuple[str, ...]:
        if len(phases) != 2 or phases[0] == phases[1]:
            raise ValueError(
                'name two phases, as in ["pre", "post"]. Later tests are scored without being '
                "named here."
            )
        return phases

    @field_validator("measure")
    @classmethod
    def _require_known(cls, measure: str) -> str:
        if measure not in OUTCOMES:
            raise ValueError(f"'{measure}' is not a measure. Use one of: {', '.join(OUTCOMES)}.")
        return measure


def choose_phases(primary: Primary, phases: Mapping[str, Phase]) -> tuple[str, str]:
    """Return the phases that are named, or pre and post, or the first tests around the training."""
    if primary.phases:
        return primary.phases[0], primary.phases[1]
    names = list(phases)
    places = [place for place, name in enumerate(names) if phases[name].is_training]
    sides = (names[: places[0]], names[places[-1] + 1 :]) if places else ([], [])
    before, after = (
        usual if usual in phases else next((name for name in side if phases[name].is_test), usual)
        for usual, side in zip(USUAL_PHASES, sides, strict=True)
    )
    return before, after


def find_missing_step(measure: str, primary: Primary, phases: Mapping[str, Phase]) -> str:
    """Return what the two compared phases lack for the measure, or "" if they lack nothing."""
    for name in choose_phases(primary, phases):
        if name not in phases:
            return f"a test called {name}, or two others in primary.phases"
        phase = phases[name]
        has = {
            Need.ANSWERS: phase.is_judged,
            Need.RATINGS: phase.is_rated,
            Need.CLICKS: phase.is_clicked,
        }
        for need in OUTCOMES[measure].needs:
            if not has.get(need, True):
                return f"{need.value} in phases.{name}"
    return ""


def check_conditions(primary: Primary, conditions: Sequence[str]) -> None:
    """Raise ValueError unless the treatment and the control are two of the conditions."""
    for key, name in (("treatment", primary.treatment), ("control", primary.control)):
        if name is not None and name not in conditions:
            raise ValueError(
                f"primary.{key} is '{name}', which is not among the conditions. "
                + suggest(name, conditions)
            )
    if primary.control is not None and (
        primary.control == primary.treatment or len(conditions) < 2
    ):
        raise ValueError(
            f"'{primary.control}' cannot be both the treatment and the control. In [primary], "
            "name two different conditions."
        )


def check_phases(primary: Primary, phases: Mapping[str, Phase]) -> None:
    """Raise ValueError unless the two phases can be compared."""
    for name in primary.phases or ():
        if name not in phases:
            raise ValueError(
                f"primary.phases names '{name}', but there is no such phase. "
                + suggest(name, phases)
            )
    for name in choose_phases(primary, phases):
        if name in phases and not phases[name].is_test:
            raise ValueError(
                f"phases.{name} is compared in the primary test, so it must show images. It cannot "
                "be cued, be practice, give feedback or have scored = false. Rename it, or name "
                "two other phases in [primary]."
            )
    if primary.measure and (lack := find_missing_step(primary.measure, primary, phases)):
        raise ValueError(
            f"primary.measure is '{primary.measure}', which needs {lack}. Add that, or name "
            "another measure."
        )
    if not primary.phases:
        return
    before, after = primary.phases
    if list(phases).index(before) > list(phases).index(after):
        raise ValueError(
            f"primary.phases has '{before}' first, but it comes after '{after}'. Write "
            f'["{after}", "{before}"].'
        )
    if not set(phases[before].sets) & set(phases[after].sets):
        raise ValueError(
            f"phases.{before} and phases.{after} share no set, so [primary] cannot compare them. "
            "Show one of the sets in both."
        )
