"""Writing each participant's files of an export, in this process or in a worker."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from experiments.results.anonymising import Aliases, Anonymiser
from experiments.results.corrections import find_correction
from experiments.results.omissions import DATES, IMAGE_NAMES, IMAGES, Omission
from experiments.results.recorded_session import RecordedSession
from experiments.results.step_fixations import FixationFinder
from experiments.study.amendments import amend
from experiments.study.folder import Study
from highlighter.bids.dataset import Dataset
from highlighter.bids.fixations import StepFixations
from highlighter.notes import mute_notes
from highlighter.recording.store import load_columns
from highlighter.workers import Workers, count_workers, serve

_SESSIONS_PER_PROCESS = 4


class SubjectJob(NamedTuple):
    """A finished session that is to be written, with the names that the export has given."""

    participant: str
    subject: str
    aliases: Aliases


class SubjectWriter:
    def __init__(
        self, study: Study, folder: Path, filter_name: str, anonymiser: Anonymiser
    ) -> None:
        self._study, self._filter_name, self._anonymiser = study, filter_name, anonymiser
        self.task = "training" if study.protocol.is_training_study else "reference"
        stimuli, is_dated = _list_stimuli(study, anonymiser), DATES not in anonymiser.omitted
        self.dataset = Dataset(folder, self.task, stimuli, filter_name, is_dated=is_dated)

    def _find_fixations(self, finder: FixationFinder) -> StepFixations:
        steps = [key for key, shown in finder.shown.items() if len(shown.samples)]
        found = zip(steps, finder.find(steps, self._filter_name), strict=True)
        return {key: gaze.fixations for key, gaze in found}

    def write(self, session: RecordedSession, subject: str) -> None:
        recording = session.recording
        if correction := find_correction(session, self._study):
            recording = correction.apply_to_recording(recording)
        fixations = self._find_fixations(session.finder)
        cleaned = self._anonymiser.clean(recording)
        self.dataset.write_subject(subject, cleaned, session.validations.table, fixations)

    def load_and_write(self, participant: str, subject: str) -> None:
        path = self._study.recording_path(participant)
        with mute_notes():  # They were given when the export first read it.
            recording = amend(load_columns(path, {"flips": ()}), path)
        self.write(RecordedSession(recording), subject)


def _list_stimuli(study: Study, anonymiser: Anonymiser) -> pd.DataFrame:
    stimuli = anonymiser.rename_columns(study.stimuli.filter(["stimulus", "match", "split_x"]))
    if IMAGES in anonymiser.omitted:
        return stimuli
    paths = study.stimuli["stimulus"].map(study.image_files.paths)
    is_renamed = IMAGE_NAMES in anonymiser.omitted
    stems = stimuli["stimulus"] if is_renamed else [path.stem for path in paths]
    return stimuli.assign(path=paths, file_stem=stems)


def make_workers(
    study: Study, folder: Path, filter_name: str, omitted: Collection[Omission]
) -> Workers[SubjectJob]:
    count = count_workers(len(study.list_recordings()), _SESSIONS_PER_PROCESS)
    return Workers(count, __name__, study.folder, folder, filter_name, json.dumps(list(omitted)))


def run_worker(study_folder: str, folder: str, filter_name: str, omitted: str) -> None:
    study = Study.open(Path(study_folder))

    def write(job: SubjectJob) -> None:
        participant, subject, aliases = job
        anonymiser = Anonymiser(json.loads(omitted), study.stimuli["stimulus"], aliases)
        writer = SubjectWriter(study, Path(folder), filter_name, anonymiser)
        writer.load_and_write(participant, subject)

    serve(write)
