"""Readers' gaze, and the reference to score it against, from a study or from tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analysis.readers.findings import Unanswerable
from analysis.readers.gaze.findings import ReaderGaze
from experiments.readers.diagnoses import DiagnosisSources, LoadedDiagnoses, load_diagnoses
from experiments.readers.same_images import (
    keep_listed_stimuli,
    require_same_pictures,
    rescale_reference,
)
from experiments.results.observers import (
    build_reference,
    find_all_viewings,
    load_recorded_reference,
    require_reference_study,
)
from experiments.results.recorded_answers import tabulate_answers
from experiments.results.recorded_session import RecordedSession
from experiments.results.viewings import MARKS, NO_GAZE, Viewing, find_viewings, tabulate_fixations
from experiments.study.folder import Study
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import (
    EXPERT,
    RECORDED,
    find_origin,
    keep_whole_image_period,
    match_stimuli,
    prepare_reference,
)
from highlighter.expertise.reference_files import find_filter_name, refilter_reference
from highlighter.fixations.filtering import list_filters
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.progress import make_progress_bar
from highlighter.tables import FIXATIONS, REFERENCE, STIMULI, Schema, read_table
from highlighter.tables.labels import fold_into_trial
from highlighter.tables.marks import require_image_pixels

_LABELS = ("observer", "group", "source", "stimulus", "trial", *MARKS)


@dataclass(frozen=True)
class GazeSources:
    """Where the gaze and its reference are. The fields are options of `readers analyse`."""

    fixations: Path | None = None
    reference: Path | None = None
    stimuli: Path | None = None
    expert: str = EXPERT
    novice: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None

    @property
    def tables(self) -> list[tuple[Path, Schema]]:
        given = (self.fixations, FIXATIONS), (self.reference, REFERENCE), (self.stimuli, STIMULI)
        return [(path, schema) for path, schema in given if path and not path.is_dir()]

    def check(self, *, is_study: bool) -> None:
        """Raise InputError if the options do not go together."""
        if is_study and self.fixations:
            raise InputError("A study has its own gaze. Leave --fixations out.")
        if not is_study and bool(self.fixations) != bool(self.reference):
            raise InputError(
                "With a table of diagnoses, gaze needs both --fixations and --reference. The "
                "first is the readers' gaze, and the second is that of experts and novices. You "
                "can give the same table twice, if it has a column group."
            )
        if self.stimuli and not self.reference:
            raise InputError(
                "--stimuli describes a reference's images. Give that with --reference."
            )
        if self.reference and not self.reference.is_dir() and not self.stimuli:
            raise InputError(
                f"{self.reference} is no study folder. With a table, give --stimuli TABLE, which "
                "lists the size and px_per_deg of each image."
            )

    def read(self, path: Path, schema: Schema) -> pd.DataFrame:
        return read_table(path, schema, columns=self.columns, encoding=self.encoding)


class SessionViewings(NamedTuple):
    answered: list[Viewing]  # The uncued viewings that led to an answer.
    as_reference: list[Viewing] | None  # Only if this study was also given as the reference.


def load_diagnoses_with_gaze(
    answers: DiagnosisSources,
    sources: GazeSources,
    other_tables: Sequence[tuple[Path, Schema]] = (),
) -> LoadedDiagnoses[SessionViewings]:
    """Read the diagnoses, and with them all that `load_gaze` needs of a study's recordings."""
    is_own_reference = answers.is_study_at(sources.reference)

    def extract(session: RecordedSession) -> SessionViewings:
        recording = session.recording
        trials = recording.trials.merge(tabulate_answers(recording)[["trial", "attempt"]])
        # Gaze that follows cues is not the reader's own.
        answered = find_viewings(session.finder, trials[trials["scanpath_of"] == ""])
        return SessionViewings(answered, find_all_viewings(session) if is_own_reference else None)

    return load_diagnoses(answers, extract, [*sources.tables, *other_tables], needs_clusters=False)


def load_gaze(diagnosed: LoadedDiagnoses[SessionViewings], sources: GazeSources) -> ReaderGaze:
    """Return the readers' fixations and the reference, in the same names and pixels.

    Raise `Unanswerable` where there is no gaze, or nothing to score it against.
    """
    viewings = [viewing for session in diagnosed.sessions for viewing in session.answered]
    study, notes = diagnosed.study, _describe_poor_gaze(viewings)
    given = sources.read(sources.stimuli, STIMULI) if sources.stimuli else None
    if sources.fixations:
        source = str(sources.fixations)
        fixations = keep_whole_image_period(sources.read(sources.fixations, FIXATIONS), source)
        require_image_pixels(fixations, source)
        fixations = fold_into_trial(fixations)
    elif kept := [each for each in viewings if not each.reason]:
        fixations = tabulate_fixations(kept, _LABELS).assign(filter=DEFAULT_FILTER)
    else:
        raise Unanswerable(" ".join(["No session has gaze that can be used.", *notes]))

    if sources.reference is None:
        assert study is not None  # `GazeSources.check` requires a reference beside a table.
        reference = _take_own_reference(study, fixations, sources)
        return ReaderGaze(fixations, reference, study.stimuli, notes)
    if sources.reference.is_dir():
        recorded = Study.open(sources.reference)
        reference, theirs = _take_recorded_reference(recorded, diagnosed.sessions), recorded.stimuli
        if study is not None:
            require_same_pictures(study, recorded)
    else:
        assert given is not None  # `GazeSources.check` requires stimuli beside this table.
        table, theirs = sources.read(sources.reference, REFERENCE), given
        reference = prepare_reference(table, sources.expert, sources.novice)
        reference = match_stimuli(
            keep_listed_stimuli(reference, theirs, "the reference"), theirs, "the reference"
        )
        if (name := find_filter_name(fixations)) in list_filters():
            reference = refilter_reference(reference, sources.reference, theirs, name)
    if study and find_origin(fixations) == RECORDED != find_origin(reference):
        raise InputError(
            f"{sources.reference} is no real reference ({find_origin(reference)}), and the "
            f"sessions of {study.folder} are real. Give one recorded from people."
        )
    stimuli = study.stimuli if study else theirs if given is None else given
    fixations = keep_listed_stimuli(fixations, stimuli, "the fixations")
    reference = rescale_reference(
        stimuli, keep_listed_stimuli(reference, theirs, "the reference"), theirs
    )
    fixations = match_stimuli(fixations, stimuli, "the fixations")
    return ReaderGaze(fixations, reference, stimuli, notes)


def _take_recorded_reference(recorded: Study, sessions: list[SessionViewings]) -> pd.DataFrame:
    """Return a study's reference, from the readers' sessions if they are that study's own."""
    if own := [each.as_reference for each in sessions if each.as_reference is not None]:
        require_reference_study(recorded)
        return build_reference(recorded, own)
    return load_recorded_reference(recorded, make_progress_bar("Reading"))


def _describe_poor_gaze(viewings: list[Viewing]) -> tuple[str, ...]:
    tracked = [each for each in viewings if each.reason != NO_GAZE]
    poor = Counter(each.labels.observer for each in tracked if each.reason)
    counts = itemise(f"{count:,} of {name}" for name, count in poor.most_common())
    note = f"Viewings with poor gaze, or broken off, are left out: {poor.total():,} of "
    return (f"{note}{len(tracked):,} ({counts}).",) if poor else ()


def _take_own_reference(
    study: Study, fixations: pd.DataFrame, sources: GazeSources
) -> pd.DataFrame:
    if study.reference_is_marks:
        raise Unanswerable(
            "The study's reference is marks, and no gaze is scored against those. Give experts' "
            "recorded gaze with --reference."
        )
    if not study.protocol.records_reference:
        return refilter_reference(
            study.reference, study.reference_path, study.stimuli, DEFAULT_FILTER
        )
    if sources.expert == EXPERT and EXPERT not in set(fixations["group"]):
        raise Unanswerable(
            "Gaze is scored against experts' gaze on the same images, and the study has none. Run "
            "some experts with a tracker and --group expert, or give theirs with --reference."
        )
    return prepare_reference(fixations, sources.expert, sources.novice)
