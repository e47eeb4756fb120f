"""Checking that a protocol's phases agree with its judgement, its rating and its click."""

from collections import Counter
from collections.abc import Mapping

from experiments.protocol.phase_settings import Phase
from experiments.protocol.response_settings import Click, Judgement, Rating
from highlighter.errors import itemise


def check_responses(
    phases: Mapping[str, Phase],
    judgement: Judgement | None,
    rating: Rating | None,
    click: Click | None,
) -> None:
    """Raise ValueError if a step asks for what the protocol lacks, or the reverse."""
    steps = [step for phase in phases.values() for step in phase.steps]
    if not steps:
        raise ValueError("every phase is a form. Add one that shows stimuli.")
    if any(step.rated for step in steps) != (rating is not None):
        raise ValueError(
            "[rating] and a step with rated = true go together. Add the missing one, or remove "
            "the other."
        )
    if any(step.clicked for step in steps) != (click is not None):
        raise ValueError(
            "[click] and a step with clicked = true go together. Add the missing one, or remove "
            "the other."
        )
    is_judged = any(step.judged for step in steps)
    if (is_judged and not judgement) or (judgement and not any(step.asks for step in steps)):
        raise ValueError(
            "[judgement] and a step with judged = true go together. Add the missing one, or "
            "remove the other."
        )
    if is_judged and judgement and not judgement.keys:
        raise ValueError("a judged step needs keys in [judgement]. Give one for each answer.")
    if rating:
        _check_rating(phases, judgement, rating)
    if click and click.after:
        _require_answer_first(phases, "clicked", "[click] has the setting after")
        assert judgement is not None  # A step is judged.
        judgement.select_answers(click.after)
    names = Counter(field.name.casefold() for phase in phases.values() for field in phase.form)
    if twice := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"two questions of the forms are named {itemise(twice)}. Rename one.")


def _check_rating(phases: Mapping[str, Phase], judgement: Judgement | None, rating: Rating) -> None:
    if judgement is None:
        raise ValueError(
            "a rating is scored against the true answers. Add [judgement] with a line such as "
            'answers = ["normal", "abnormal"].'
        )
    if rating.of == "answer":
        _require_answer_first(phases, "rated", '[rating] has of = "answer"')
    elif not judgement.is_binary:
        raise ValueError(
            f"more than two answers can be true ({itemise(judgement.true_answers)}), so none of "
            'them is the positive answer. Write of = "answer" in [rating], or use never_right in '
            "[judgement]."
        )


def _require_answer_first(phases: Mapping[str, Phase], asked: str, cause: str) -> None:
    for name, phase in phases.items():
        for place, step in enumerate(phase.steps):
            if getattr(step, asked) and not any(each.judged for each in phase.steps[:place]):
                raise ValueError(
                    f"{cause}, so the {asked} step of phases.{name} needs an answer. Put a step "
                    "with judged = true before it."
                )
