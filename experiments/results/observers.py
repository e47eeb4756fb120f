"""What the experts and novices of a study that records a reference looked at, and answered."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from experiments.protocol.phase_settings import HALVES
from experiments.results.answer_tables import (
    Responses,
    SessionAnswers,
    add_match,
    gather_responses,
    read_answers,
)
from experiments.results.cohort import map_included_sessions
from experiments.results.form_answers import (
    FormRow,
    read_forms,
    tabulate_participants,
    write_participants,
)
from experiments.results.misses import class_wrong_answers, gather_misses
from experiments.results.recorded_answers import tabulate_answers
from experiments.results.recorded_session import RecordedSession
from experiments.results.region_tables import RegionTables, tabulate_study_regions
from experiments.results.validations import select_completed_trials
from experiments.results.viewings import (
    MARKS,
    NO_GAZE,
    Viewing,
    find_viewings,
    tabulate_fixations,
    tabulate_samples,
)
from experiments.study.folder import Study
from highlighter.aliases import Progress
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import EXPERT, WHOLE_IMAGE_PERIOD, prepare_reference
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.notes import mute_notes, notes_for
from highlighter.recording.model import Recording
from highlighter.recording.old_formats import read_group
from highlighter.tables import write_table

add_note = notes_for(__name__)

_LABELS = ("observer", "group", "source", "stimulus", "trial", "period", *MARKS)


class NoExpertError(InputError):
    """The study has no expert's gaze."""


class ObserverTables(NamedTuple):
    fixations: pd.DataFrame  # Of the viewings with usable gaze, in every period.
    answers: pd.DataFrame  # The judged answers, or the keys pressed if there is no true answer.
    judged: Responses | None
    regions: RegionTables
    participants: pd.DataFrame | None  # Their entries in forms.

    @property
    def files(self) -> dict[str, pd.DataFrame]:
        """The tables that can be shared. The participants' table has what people typed."""
        answers = self.judged.files if self.judged else {"answers.csv": self.answers}
        return {"fixations.csv": self.fixations} | answers

    def write(self, folder: Path) -> None:
        for name, table in self.files.items():
            write_table(table, folder / name)
        self.regions.write(folder)  # An export has its own regions.csv, of the shapes.
        write_participants(self.participants, folder)


class ObserverSession(NamedTuple):
    """All that the tables need of one recording."""

    viewings: list[Viewing]
    recorded: pd.DataFrame  # The answers or keys, as they were recorded.
    answers: SessionAnswers | None
    wrong_answers: pd.DataFrame | None  # Each with its kind of error, if there are regions.
    forms: FormRow


def tabulate_observers(
    study: Study, filter_name: str = DEFAULT_FILTER, progress: Progress = iter
) -> ObserverTables:
    """Return the fixations and the answers of everyone who counts."""
    sessions = map_included_sessions(
        study, lambda session: read_observer(session, study, filter_name), progress
    )
    return join_observers(study, sessions, filter_name)


def read_observer(session: RecordedSession, study: Study, filter_name: str) -> ObserverSession:
    viewings, recording = find_all_viewings(session, filter_name), session.recording
    forms = read_forms(session)
    if study.protocol.judgement is None and study.protocol.click is None:
        return ObserverSession(viewings, _tabulate_keys(recording), None, None, forms)
    answers = read_answers(session, study)
    wrong = class_wrong_answers(session, answers, study, filter_name)
    return ObserverSession(viewings, tabulate_answers(recording), answers, wrong, forms)


def join_observers(
    study: Study, sessions: Iterable[ObserverSession], filter_name: str
) -> ObserverTables:
    viewings, recorded, answers, wrong, forms = zip(*sessions, strict=True)
    fixations = _tabulate_usable_gaze(viewings, filter_name)
    participants = tabulate_participants(forms)
    judged = gather_responses(study, answers)
    whole = fixations[fixations["period"] == WHOLE_IMAGE_PERIOD]
    regions = tabulate_study_regions(study, whole, gather_misses(wrong, judged.answers))
    if len(judged.table):
        return ObserverTables(fixations, judged.table, judged, regions, participants)
    keys = add_match(pd.concat(recorded, ignore_index=True), study)
    return ObserverTables(fixations, keys, None, regions, participants)


def require_reference_study(study: Study) -> None:
    if study.protocol.is_training_study:
        raise InputError(
            f"{study.folder} is a training study, so it cannot be a reference. Give a study made "
            "with --protocol reference or diagnosis, or a table of fixations."
        )


def load_recorded_reference(study: Study, progress: Progress = iter) -> pd.DataFrame:
    """Return the prepared reference that this study recorded."""
    require_reference_study(study)
    return build_reference(study, map_included_sessions(study, find_all_viewings, progress))


def build_reference(study: Study, sessions: Iterable[list[Viewing]]) -> pd.DataFrame:
    """Return the prepared reference, from what `find_all_viewings` found in each session."""
    fixations = _tabulate_usable_gaze(sessions)
    fixations = fixations[fixations["period"] == WHOLE_IMAGE_PERIOD]
    if EXPERT not in set(fixations["group"]):
        raise NoExpertError(
            f"{study.folder} has no expert with usable gaze yet. Run one with --group expert."
        )
    return prepare_reference(fixations)


def load_reference_samples(study: Study, stimuli: set[str]) -> pd.DataFrame:
    """Return the reference's samples on these stimuli alone, since all may be gigabytes."""

    def extract(session: RecordedSession) -> pd.DataFrame:
        recording = session.recording
        trials = recording.trials[recording.trials["stimulus"].isin(stimuli)]
        return tabulate_samples(replace(recording, trials=trials))

    with mute_notes():  # Loading the reference has given the same notes.
        return join_reference_samples(map_included_sessions(study, extract))


def join_reference_samples(sessions: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Return the sessions' tables of samples as one, with the columns that a reference keeps."""
    return pd.concat(sessions, ignore_index=True).drop(columns=["condition", "phase", "set"])


def find_all_viewings(session: RecordedSession, filter_name: str = DEFAULT_FILTER) -> list[Viewing]:
    """Return the viewings of each completed trial: of each half alone, and of the whole image."""
    completed = select_completed_trials(session.recording)
    viewings = []
    for shows in (*HALVES, "image"):
        viewings += find_viewings(session.finder, completed, filter_name, shows)
    return sorted(viewings, key=lambda viewing: viewing.labels.trial)


def _tabulate_usable_gaze(
    sessions: Iterable[list[Viewing]], filter_name: str = DEFAULT_FILTER
) -> pd.DataFrame:
    viewings = [viewing for session in sessions for viewing in session]
    poor = [
        f"{each.labels.observer} on {each.labels.stimulus} ({each.reason})"
        for each in viewings
        if each.reason not in ("", NO_GAZE) and each.labels.period == WHOLE_IMAGE_PERIOD
    ]
    if poor:
        add_note(f"These viewings are left out, because their gaze is poor: {itemise(poor)}.")
    usable = [each for each in viewings if not each.reason]
    return tabulate_fixations(usable, _LABELS).assign(filter=filter_name)


def _tabulate_keys(recording: Recording) -> pd.DataFrame:
    session, counted = recording.session, select_completed_trials(recording)
    answers = counted.merge(recording.responses[recording.responses["step"] > 0])
    person = {"observer": session["participant"], "source": session["source"]}
    answers = answers.assign(**person, group=read_group(recording))
    labels = ["observer", "group", "source", "stimulus", "trial"]
    return answers[[*labels, "key", "rt_ms", "rating", "click_x", "click_y"]]
