"""Practice to mastery: where a missed case returns, and which of the planned trials are needed.

The plan holds every trial that could be needed, in order. Whether one is needed follows from the
answers before it alone, so a resumed session goes on exactly as it would have.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from experiments.protocol.mastery_settings import Mastery
from experiments.trials.model import Trial
from highlighter.errors import InputError


class Showing(NamedTuple):
    stimulus: str
    number: int  # 1 for a new case, 2 for its first return, and so on.


def lay_out_showings(order: Sequence[str], mastery: Mastery) -> Iterator[Showing]:
    """Yield the new cases in their order, and between them a place for each possible return."""
    for place, stimulus in enumerate(order):
        for returns in range(1, mastery.returns + 1):
            if (first := place - 1 - mastery.return_after * (2**returns - 1)) >= 0:
                yield Showing(order[first], 1 + returns)
        yield Showing(stimulus, 1)


def require_masterable(
    phase: str, mastery: Mastery, truths: Sequence[str], true_answers: Sequence[str]
) -> None:
    """Refuse practice on cases with these `truths`, if not even a perfect reader could pass."""
    counts, least = Counter(truths), mastery.count_least_cases(len(true_answers))
    if len(truths) < mastery.window or any(counts[answer] < least for answer in true_answers):
        found = " and ".join(f"{counts[answer]} {answer}" for answer in true_answers)
        raise InputError(
            f"Mastery of phases.{phase} needs {mastery.window} cases, with at least {least} of "
            f"each true answer, but the phase has {found}. Add images, or lower mastery.window."
        )


class Practice:
    """One participant's course through one phase of practice."""

    def __init__(self, mastery: Mastery, true_answers: Sequence[str]) -> None:
        self.trials = self.new_cases = 0
        self.is_mastered = False
        self._mastery, self._true_answers = mastery, true_answers
        self._window: list[tuple[str, bool]] = []  # Each new case's truth, and if it was right.
        self._missed: set[Showing] = set()

    def needs(self, showing: Showing) -> bool:
        if self.is_mastered or self.trials >= self._mastery.most_trials:
            return False
        return showing.number == 1 or showing._replace(number=showing.number - 1) in self._missed

    def count(self, showing: Showing, truth: str, answer: str) -> None:
        """Take the answer to a trial. It is "" if time ran out."""
        self.trials += 1
        if answer != truth:
            self._missed.add(showing)
        if showing.number == 1:  # A case that returns may be answered from memory.
            self.new_cases += 1
            self._window = [*self._window, (truth, answer == truth)][-self._mastery.window :]
            self.is_mastered = self._has_reached_level()

    def _has_reached_level(self) -> bool:
        """Ask it of each true answer, or always giving the commonest would pass."""
        mastery = self._mastery
        shown = Counter(truth for truth, _ in self._window)
        right = Counter(truth for truth, is_right in self._window if is_right)
        least = mastery.count_least_cases(len(self._true_answers))
        return len(self._window) == mastery.window and all(
            shown[answer] >= least and right[answer] / shown[answer] >= mastery.level
            for answer in self._true_answers
        )


def select_needed(
    trials: Iterable[Trial], answers: Mapping[int, str], true_answers: Sequence[str]
) -> Iterator[tuple[Trial, bool]]:
    """Yield each trial, and whether it is needed.

    `answers` has each trial's first answer by its number. It is read only when the next trial is
    asked for, so it may be filled in as the trials run.
    """
    courses: dict[str, Practice] = {}
    for trial in trials:
        if trial.mastery is None:
            yield trial, True
            continue
        labels = trial.labels
        course = courses.setdefault(labels.phase, Practice(trial.mastery, true_answers))
        showing = Showing(labels.stimulus, labels.block)
        is_needed = course.needs(showing)
        yield trial, is_needed
        if is_needed:
            course.count(showing, labels.truth or "", answers.get(trial.number, ""))
