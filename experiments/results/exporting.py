"""The sessions that count, as a BIDS dataset."""

import os
import re
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from experiments.results.anonymising import Anonymiser
from experiments.results.cohort import map_included_sessions
from experiments.results.corrections import Correction, find_correction, note_corrections
from experiments.results.omissions import WORDS, Omission
from experiments.results.recorded_session import RecordedSession
from experiments.results.shared_tables import Extract, SharedTables, describe_tables
from experiments.results.subject_files import SubjectJob, SubjectWriter, make_workers
from experiments.study.folder import Study
from experiments.study.history import name_history_file, record_change
from highlighter.aliases import Progress
from highlighter.bids.dataset import (
    ParticipantRow,
    Subject,
    write_description,
)
from highlighter.bids.terms import DESCRIPTION, TABLES
from highlighter.errors import itemise
from highlighter.expertise.reference import RECORDED, describe_origin
from highlighter.expertise.threads import use_one_thread
from highlighter.files.writing import draft_folder
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.notes import notes_for
from highlighter.recording.model import REAL
from highlighter.sources import MARKS, PREDICTED, SIMULATED
from highlighter.tables import write_table
from highlighter.workers import Workers
from stimuli.saving import mark_synthetic

add_note = notes_for(__name__)

_SHORTEST_SOUGHT = 3  # A shorter name would be found in any text.


class WrittenDataset(NamedTuple):
    participants: list[ParticipantRow]  # The rows of participants.tsv.
    caveats: list[str]
    key: Path | None  # The study's table of what each random name stands for.


def export_sessions(
    study: Study,
    folder: Path,
    filter_name: str = DEFAULT_FILTER,
    progress: Progress = iter,
    omitted: Collection[Omission] = (),
) -> WrittenDataset:
    """Write the dataset into `folder`. If anything fails, nothing is written."""
    anonymiser = Anonymiser(omitted, study.stimuli["stimulus"])
    with draft_folder(folder, last=DESCRIPTION) as draft:
        with make_workers(study, draft, filter_name, omitted) as workers:
            rows, caveats = _write_dataset(study, draft, filter_name, progress, anonymiser, workers)
        _note_names_in_texts(study, anonymiser)
        now_ns = time.time_ns()
        for path in draft.rglob("*"):  # Or their times would give the order of the real codes.
            os.utime(path, ns=(now_ns, now_ns))
        key = _save_key(study, anonymiser)
    left_out = f" It leaves out {_join_words(omitted)}." if omitted else ""
    try:
        record_change(study, "export", f"Exported {len(rows)} participants.{left_out}")
    except OSError:
        add_note(
            "This export is not listed in the study's history, because the study's folder cannot "
            "be written to."
        )
    return WrittenDataset(rows, caveats, key)


@use_one_thread  # The workers fill the other cores.
def _write_dataset(
    study: Study,
    folder: Path,
    filter_name: str,
    progress: Progress,
    anonymiser: Anonymiser,
    workers: Workers[SubjectJob],
) -> tuple[list[ParticipantRow], list[str]]:
    writer = SubjectWriter(study, folder, filter_name, anonymiser)
    dataset, tables = writer.dataset, SharedTables(study, filter_name, anonymiser)

    def add(session: RecordedSession) -> tuple[Subject, Correction | None, Extract]:
        # Every name is given here, in order, and the workers only use them.
        subject = dataset.enrol(anonymiser.clean(session.recording))
        code, label = session.participant, subject.row.participant_id
        # First, as in `score`: the last digits depend on which fixations are found together.
        extract = tables.extract(session)
        # A journal may grow before it is read again, and then disagree with the tables.
        if workers.count and session.path == study.recording_path(code):
            workers.submit(SubjectJob(code, label, anonymiser.aliases))
        else:
            writer.write(session, label)
        return subject, find_correction(session, study), extract

    added, corrections, extracts = zip(*map_included_sessions(study, add, progress), strict=True)
    note_corrections(corrections)
    subjects = sorted(added, key=lambda subject: subject.row.code)
    tables.write(extracts, folder / TABLES)
    written = workers.finish(lambda job: writer.load_and_write(job.participant, job.subject))
    for _ in zip(progress([*range(workers.unfinished)]), written, strict=True):
        pass

    rows = [subject.row for subject in subjects]
    name = f"Eye tracking in a highlighter {writer.task} study, protocol {study.protocol.name}"
    if kinds := _name_rehearsals(rows):
        name = f"{' AND '.join(kinds)}: {name}"
    caveats = list(_list_caveats(study, rows))
    if anonymiser.omitted:
        caveats.append(f"This dataset leaves out {_join_words(anonymiser.omitted)}.")
    dataset.finish(subjects, name, caveats, describe_tables(study, folder / TABLES))
    write_description(folder / TABLES, name, "derivative")
    if study.manifest.synthetic_images and dataset.images.exists():
        mark_synthetic(dataset.images)
    return rows, caveats


def _join_words(omitted: Collection[Omission]) -> str:
    return "; ".join(words for omission, words in WORDS.items() if omission in omitted)


def _save_key(study: Study, anonymiser: Anonymiser) -> Path | None:
    if anonymiser.key.empty:
        return None
    path = name_history_file(study, "-export-key.csv")
    write_table(anonymiser.key, path)
    return path


def _note_names_in_texts(study: Study, anonymiser: Anonymiser) -> None:
    """The lab's own words are exported as they are, and only the lab can reword them."""
    regions = {each.name for each in study.regions.all} if study.regions else set()
    text = f"{anonymiser.clean_protocol(study.protocol_text)} {regions} {study.clusters.values()}"
    words = f" {_space_words(text)} "
    names = [name for name in anonymiser.key["name"] if len(name) >= _SHORTEST_SOUGHT]
    if found := [
        each for each in names if not each.isdigit() and f" {_space_words(each)} " in words
    ]:
        add_note(
            f"The export still has {itemise(found)} in a text of the protocol, or in the name of a "
            "region or cluster. Search the export's files for these words before you share it."
        )


def _space_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.replace("\\n", " ").casefold()))


def _name_rehearsals(rows: list[ParticipantRow]) -> list[str]:
    sources = {row.source for row in rows} - {REAL}
    return sorted({"SIMULATED" if each == SIMULATED else "REHEARSED" for each in sources})


def _list_caveats(study: Study, rows: list[ParticipantRow]) -> Iterator[str]:
    """Say what in the dataset is not real or was not measured."""
    if kinds := _name_rehearsals(rows):
        yield f"These sessions are {' and '.join(kinds)}. None is a real participant's."
    if stand_ins := sorted({row.reference for row in rows} - {"", RECORDED, MARKS, PREDICTED}):
        kinds = list(dict.fromkeys(map(describe_origin, stand_ins)))
        yield f"The cues did not come from real observers, but from {' and '.join(kinds)}."
    if MARKS in {row.reference for row in rows}:
        yield (
            "Where participants.tsv gives the reference as marks, the cues were places that an "
            "expert clicked with no eye tracker. Marks are not gaze."
        )
    if study.protocol.has_predicted_cues:
        yield (
            "A model predicted the scanpaths on images that no expert viewed, and participants.tsv "
            "says who had them. They are in predicted.csv, and are nobody's gaze."
        )
    if study.manifest.synthetic_images:
        yield "The images are synthetic."
    if not study.manifest.screen_measured:
        yield "The screen's size and distance are assumed, and were not measured."
