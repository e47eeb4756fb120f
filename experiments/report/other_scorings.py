"""The scores that a report shows for comparison. In a large study, a worker makes them."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from experiments.results.cohort import map_included_sessions
from experiments.results.pre_post import PrePostViewing
from experiments.results.recorded_session import RecordedSession
from experiments.results.study_scores import Scoring
from experiments.study.folder import Study
from highlighter.errors import InputError
from highlighter.notes import mute_notes, notes_for
from highlighter.outcomes import OUTCOMES
from highlighter.workers import Workers, count_workers, serve

add_note = notes_for(__name__)

_PAPER = "roads2016"  # The name of the paper's filter, and of its model.
_SESSIONS_PER_PROCESS = 6

Choice = tuple[str, str, int]  # The main scores' model, filter and seed.


class OtherScores(NamedTuple):
    without_trainer: pd.DataFrame | None
    papers: pd.DataFrame | None


class OtherViewings(NamedTuple):
    """A session's viewings, by the main filter and by the paper's."""

    participant: str
    main: list[PrePostViewing]
    papers: list[PrePostViewing]


class OtherScorings:
    """Scores in this process, from the sessions that it is shown."""

    def __init__(self, study: Study, scoring: Scoring, model: str) -> None:
        named = study.protocol.primary.measure
        self._scoring = scoring
        self._is_of_model = scoring.scorer is not None and (
            not named or OUTCOMES[named].is_of_model
        )
        needs_paper = self._is_of_model and not model == scoring.filter_name == _PAPER
        self._paper = _prepare_papers_scoring(study) if needs_paper else None

    def extract(self, session: RecordedSession) -> OtherViewings:
        papers = self._paper.find_viewings(session) if self._paper else []
        return OtherViewings(session.participant, self._scoring.find_viewings(session), papers)

    def score(self, sessions: Sequence[OtherViewings]) -> OtherScores:
        main = [viewing for each in sessions for viewing in each.main]
        papers = [viewing for each in sessions for viewing in each.papers]
        score = partial(self._scoring.score_for_comparison, without_trainer=True)
        with mute_notes():  # They would seem to be about the main scores.
            return OtherScores(
                score(main) if self._is_of_model else None,
                self._paper.score_for_comparison(papers) if self._paper else None,
            )


class DelegatedScorings:
    """Leaves it to a worker, which reads the recordings for itself."""

    def __init__(self, study: Study, workers: Workers[Choice]) -> None:
        self._study, self._workers = study, workers

    def extract(self, session: RecordedSession) -> OtherViewings:
        return OtherViewings(session.participant, [], [])

    def score(self, sessions: Sequence[OtherViewings]) -> OtherScores:
        ((participants, tables),) = self._workers.finish(partial(_read_and_score, self._study))
        if set(participants) != {session.participant for session in sessions}:
            raise InputError(
                "A session was added or withdrawn while the report was being made. Try again."
            )
        return OtherScores(*(_decode(text) if text else None for text in tables))


@contextmanager
def begin_other_scorings(
    study: Study, scoring: Scoring, model: str, seed: int
) -> Iterator[OtherScorings | DelegatedScorings]:
    paths = study.list_recordings()
    is_settled = all(path.is_file() for path in paths)  # A journal may grow between two readings.
    if not (is_settled and count_workers(len(paths), _SESSIONS_PER_PROCESS)):
        yield OtherScorings(study, scoring, model)
        return
    with Workers[Choice](1, __name__, study.folder) as workers:
        workers.submit((model, scoring.filter_name, seed))
        yield DelegatedScorings(study, workers)


def _prepare_papers_scoring(study: Study) -> Scoring | None:
    try:
        with mute_notes():
            return Scoring(study, _PAPER, _PAPER)
    except InputError:
        add_note(
            "The result with the paper's filter is not shown, because that filter finds no "
            "fixations in the reference."
        )
        return None


def _read_and_score(study: Study, choice: Choice) -> tuple[list[str], list[str]]:
    """Return whose sessions were read, and the tables of `OtherScores`."""
    model, filter_name, seed = choice
    with mute_notes():  # The main scores have given them.
        scoring = Scoring(study, model, filter_name, seed)
    others = OtherScorings(study, scoring, model)
    with mute_notes():
        sessions = map_included_sessions(study, others.extract)
    tables = ["" if table is None else _encode(table) for table in others.score(sessions)]
    return [session.participant for session in sessions], tables


def _encode(table: pd.DataFrame) -> str:
    """Parquet keeps every digit, and the type of each column."""
    return base64.b64encode(table.to_parquet()).decode()


def _decode(text: str) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(base64.b64decode(text)))


def run_worker(folder: str) -> None:
    serve(partial(_read_and_score, Study.open(Path(folder))))
