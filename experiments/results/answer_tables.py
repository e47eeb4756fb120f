"""The responses of all of a study's participants, and their tables in `results`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analysis.judgements.clicks import measure_clicks
from analysis.judgements.roc import measure_aucs
from analysis.judgements.tables import add_all_sets, order_cells, tabulate_participants
from analysis.judgements.task import Task
from analysis.stats.design import CELL
from experiments.protocol.settings import Protocol
from experiments.results.corrections import Correction, find_correction, note_corrections
from experiments.results.ratings_and_clicks import find_suspicion, judge_clicks
from experiments.results.recorded_answers import has_responses, tabulate_responses
from experiments.results.recorded_session import RecordedSession
from experiments.study.folder import Study
from experiments.study.truths import look_up_cases
from highlighter.tables import write_table


@dataclass(frozen=True, eq=False)
class Answers:
    """The trials that can be scored, by today's true answers. A trial may be in each table."""

    task: Task
    table: pd.DataFrame  # Those that asked for a judgement.
    rated: pd.DataFrame  # Those that have a `suspicion`, each with `is_positive`.
    clicked: pd.DataFrame  # Those of the phases that ask for clicks, if the study has regions.

    @cached_property
    def judgements(self) -> pd.DataFrame:
        """Each participant's accuracy and other measures, by phase and set."""
        parts = [tabulate_participants(self.table, self.task)] if len(self.table) else []
        for trials, measure in ((self.rated, measure_aucs), (self.clicked, measure_clicks)):
            if len(trials):
                parts.append(measure(add_all_sets(trials), CELL).reset_index())
        every = pd.concat([self.table, self.rated, self.clicked]).sort_index()
        table = reduce(lambda left, right: left.merge(right, how="outer", on=CELL), parts)
        table = order_cells(table, list(every["phase"].unique()))
        return table.merge(every[["observer", "source"]].drop_duplicates())


class Responses(NamedTuple):
    table: pd.DataFrame  # Every trial that has a response, or asked for one.
    answers: Answers | None  # None if no response can be right or wrong.

    @property
    def files(self) -> dict[str, pd.DataFrame]:
        judged = {"judgements.csv": self.answers.judgements} if self.answers else {}
        return {"answers.csv": self.table} | judged if len(self.table) else {}

    def write(self, folder: Path) -> None:
        for name, table in self.files.items():
            write_table(table, folder / name)


class SessionAnswers(NamedTuple):
    table: pd.DataFrame  # From `tabulate_responses`, judged by today's true answers.
    correction: Correction | None  # None if its protocol has no true answers.
    protocol: Protocol
    started_utc: str


def read_answers(session: RecordedSession, study: Study) -> SessionAnswers | None:
    """Return a session's responses, judged by today's true answers, or None if it has none."""
    recording = session.recording
    if not has_responses(recording) or (table := tabulate_responses(recording)).empty:
        return None
    if correction := find_correction(session, study):
        table = correction.apply_to_answers(table)
    return SessionAnswers(table, correction, session.protocol, session.started_utc)


def gather_responses(study: Study, sessions: Iterable[SessionAnswers | None]) -> Responses:
    """Join the sessions' responses, and note any corrections."""
    if not (answered := [each for each in sessions if each]):
        return Responses(pd.DataFrame(), None)
    oldest_first = sorted(answered, key=lambda each: each.started_utc)
    note_corrections(each.correction for each in oldest_first)
    task = _join_tasks([each.correction.task for each in oldest_first if each.correction])
    table = pd.concat([_mark_questions(each, task) for each in answered], ignore_index=True)
    if not study.protocol.is_training_study:
        table = add_match(table, study)
    if "lesion" in study.stimuli:
        table["lesion"] = look_up_cases(table["stimulus"], study.stimuli)
    is_judged, is_clicked = table.pop("is_judged"), table.pop("is_clicked")
    clicked = judge_clicks(table[is_clicked], study, task)
    if len(clicked):
        table["localised"] = clicked["localised"]
    rated = table.dropna(subset="suspicion") if "suspicion" in table else table[:0]
    rated = rated.assign(is_positive=rated["truth"] == task.positive)
    if not (is_judged.any() or len(rated) or len(clicked)):
        return Responses(table, None)
    return Responses(table, Answers(task, table[is_judged], rated, clicked))


def add_match(answers: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Add the column `match`, if the study's stimuli are pairs that have one."""
    if "match" not in study.stimuli:
        return answers
    return answers.merge(study.stimuli[["stimulus", "match"]], how="left")


def _join_tasks(tasks: Sequence[Task]) -> Task:
    """Return all answers that any session offered, in the order of the first."""
    true = dict.fromkeys(answer for task in tasks for answer in task.true_answers)
    never = dict.fromkeys(answer for task in tasks for answer in task.never_right)
    return Task(tuple(true), tuple(answer for answer in never if answer not in true))


def _mark_questions(session: SessionAnswers, task: Task) -> pd.DataFrame:
    """Add what each trial asked for, by the protocol of the day, and what its rating says."""
    table, protocol = session.table, session.protocol
    phases = table["phase"].map(protocol.phases.__getitem__)
    if protocol.rating and session.correction and task.positive:
        suspicion = find_suspicion(table, protocol.rating, session.correction.task, task)
        table = table.assign(suspicion=suspicion.where(phases.map(attrgetter("is_rated"))))
    return table.assign(
        is_judged=phases.map(attrgetter("is_judged")),
        is_clicked=phases.map(attrgetter("is_clicked")),
    )
