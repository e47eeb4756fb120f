"""A session with its verdict, and the lines in which the operator is told of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from experiments.results.practice import PracticeResult, read_practice
from experiments.results.recorded_answers import has_responses, tabulate_answers
from experiments.results.recorded_session import RecordedSession
from experiments.results.verdict import Verdict
from experiments.results.visit_lines import describe_next_visit, describe_visit
from experiments.study.visits import RecordedVisit, find_open_visit
from highlighter.recording.model import DECLINED, Recording
from highlighter.recording.old_formats import read_group
from highlighter.sources import MARKS, PREDICTED


@dataclass(frozen=True)
class JudgedSession:
    """Who took a session, and whether its data are fit to use.

    Attributes
    ----------
    participant, condition : str
    group : str
        "expert" or "novice" in a study that records a reference, and otherwise empty.
    source : str
        "real", or else how the session was rehearsed or simulated.
    reference : str
        What their cues were made from, such as "recorded", "marks" or "predicted". It is empty
        with no trainer.
    path : Path
        Its recording, or its journal if it is unfinished.
    verdict : Verdict
        `verdict.usable` says whether the visits that have begun are finished and have no fault.
    visits : list of RecordedVisit
        Each visit of the protocol, with its times. `next_visit` is the first that is not over.
    visit_verdicts : dict of int to Verdict
        For each visit that has begun, by its number.
    answers : int
        How many judged trials it has. They count even if its gaze does not.
    practice : list of PracticeResult
        How each phase of practice to mastery went.
    withdrawn : bool
    declined : bool
        Whether they are withdrawn because they refused consent in a form.
    """

    participant: str
    condition: str
    group: str
    source: str
    reference: str
    path: Path
    verdict: Verdict
    visits: list[RecordedVisit]
    visit_verdicts: dict[int, Verdict]
    answers: int
    practice: list[PracticeResult]
    withdrawn: bool
    declined: bool

    @property
    def next_visit(self) -> RecordedVisit | None:
        return find_open_visit(self.visits)


def judge_session(recording: Recording, path: Path, *, withdrawn: bool = False) -> JudgedSession:
    session, recorded = recording.session, RecordedSession(recording)
    return JudgedSession(
        participant=session["participant"],
        condition=session["condition"],
        group=read_group(recording),
        source=session["source"],
        reference=session["reference"] if session["trainer"] else "",
        path=path,
        verdict=recorded.verdict,
        visits=recorded.visits,
        visit_verdicts=recorded.visit_verdicts,
        answers=len(tabulate_answers(recording)) if has_responses(recording) else 0,
        practice=read_practice(recorded),
        withdrawn=withdrawn,
        declined=withdrawn and _has_declined(recording),
    )


def _has_declined(recording: Recording) -> bool:
    log = recording.log
    return DECLINED in set(log["event"][log["launch"] == recording.launches["launch"].max()])


def describe_session(session: JudgedSession) -> str:
    return _describe(session, list(session.visit_verdicts))


def describe_last_visit(session: JudgedSession) -> str:
    return _describe(session, [max(session.visit_verdicts)])


def _describe(session: JudgedSession, visits: list[int]) -> str:
    verdict, has_visits = session.verdict, len(session.visits) > 1
    who = f"{session.participant} ({session.group})" if session.group else session.participant
    if session.declined:
        return f"{who} refused consent. Their place goes to the next participant."
    lines = [
        f"{who}: a {session.source} session with {verdict.trials} trials and "
        f"{verdict.samples:,} samples, in {session.path}"
    ]
    if session.reference == MARKS:
        lines.append("  Reference       marks that an expert clicked, and not gaze")
    if session.reference == PREDICTED:
        lines.append("  Scanpaths       predicted by a model, on images that no expert viewed")
    lines += (f"  Practice        {each.describe()}" for each in session.practice)
    for number in visits:
        if has_visits:
            lines.append(describe_visit(session.visits[number - 1], len(session.visits)))
        own = session.visit_verdicts[number]
        lines += [*_list_figures(own), _describe_outcome(session, own)]
    if has_visits and not session.withdrawn:
        lines.append(f"{describe_next_visit(session.visits)}.")
    return "\n".join(lines)


def _list_figures(verdict: Verdict) -> list[str]:
    accuracy = [
        f"{'unknown' if error_deg is None else f'{error_deg:.2f} deg'} ({reason})"
        for reason, error_deg in verdict.accuracy_deg
    ]
    valid = "none yet" if verdict.share_valid is None else f"{verdict.share_valid:.1%}"
    return [
        f"  Valid samples   {valid}",
        f"  Accuracy        {', '.join(accuracy) or 'not validated'}",
        *_describe_cues(verdict),
        f"  Dropped frames  {verdict.dropped_frames} of {verdict.frames:,}",
        *(f"  {remark}" for remark in verdict.remarks),
    ]


def _describe_cues(verdict: Verdict) -> Iterator[str]:
    following = verdict.following
    if verdict.cues or not following.replayed:
        yield f"  Timeouts        {verdict.timeouts} of {verdict.cues} cues"
    if following.replayed:
        lag = f", about {following.lag_ms:.0f} ms behind" if following.lag_ms else ""
        yield f"  Followed        {following.followed} of {following.replayed} replayed cues{lag}"


def _describe_outcome(session: JudgedSession, verdict: Verdict) -> str:
    if verdict.usable:
        return "Usable."
    left = f"at most {verdict.trials_left}" if session.practice else verdict.trials_left
    unfinished = [f"{left} trials are still to do"] if verdict.trials_left else []
    faults = "; ".join([*unfinished, *verdict.faults])
    if session.withdrawn or not session.answers:
        return f"NOT USABLE: {faults}."
    outcome = f"Its {session.answers} answers count, but {faults}."
    if len(session.visits) > 1:
        outcome = f"The session's {session.answers} answers count, but in this visit {faults}."
    gaze = "This visit's" if len(session.visits) > 1 else "Its"
    return f"{outcome} {gaze} gaze is NOT USABLE." if verdict.faults else outcome
