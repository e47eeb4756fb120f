"""How each phase of practice to mastery went, by the answers in a recording."""

from dataclasses import dataclass
from typing import Literal

from experiments.results.recorded_answers import tabulate_answers
from experiments.results.recorded_session import RecordedSession
from experiments.trials.practice import Practice, Showing
from highlighter.recording.model import SKIPPED

Outcome = Literal["mastered", "limit reached", "stopped", "unfinished"]


@dataclass(frozen=True)
class PracticeResult:
    """Answers count as the feedback judged them on the day, since that is what ended practice."""

    phase: str
    outcome: Outcome
    new_cases: int
    new_right: int
    returns: int
    returns_right: int

    def describe(self) -> str:
        return (
            f"{self.outcome} ({self.phase}): {self.new_right} of {self.new_cases} new cases and "
            f"{self.returns_right} of {self.returns} repeats were right"
        )


def read_practice(session: RecordedSession) -> list[PracticeResult]:
    """Return a result for each such phase, whether or not it has begun."""
    protocol, recording = session.protocol, session.recording
    rules = {name: phase.mastery for name, phase in protocol.phases.items() if phase.mastery}
    if not rules:
        return []
    answers, results = tabulate_answers(recording), []
    for phase, mastery in rules.items():
        own = answers[answers["phase"] == phase]
        course = Practice(mastery, protocol.true_answers)
        for row in own.to_dict("records"):
            course.count(Showing(row["stimulus"], row["block"]), row["truth"], row["response"])
        trials = recording.trials[recording.trials["phase"] == phase]
        outcome: Outcome = "limit reached"
        if course.is_mastered:
            outcome = "mastered"
        elif SKIPPED in set(trials["status"]):
            outcome = "stopped"
        elif recording.unfinished_trials.intersection(trials["trial"]):
            outcome = "unfinished"
        is_new, is_right = own["block"] == 1, own["correct"] == 1
        counts = is_new, is_new & is_right, ~is_new, ~is_new & is_right
        results.append(PracticeResult(phase, outcome, *(int(each.sum()) for each in counts)))
    return results
