"""Diagnoses and their clusters, from tables or from a study whose protocol asks for answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

import pandas as pd

from analysis.readers.classes.routing import has_several_classes, keep_two_answers
from analysis.readers.reads import read_diagnoses
from experiments.protocol.response_settings import Judgement
from experiments.readers.kinds_of_image import (
    CLUSTER_COLUMN,
    put_in_one_cluster,
    read_cluster_column,
)
from experiments.readers.ratings import ARM_AND_TEST, add_suspicion, name_arms_and_tests
from experiments.results.cohort import map_included_sessions
from experiments.results.corrections import Correction, find_correction, note_corrections
from experiments.results.recorded_answers import tabulate_answers
from experiments.results.recorded_session import RecordedSession
from experiments.study.folder import Study
from experiments.study.truths import look_up_cases
from highlighter.errors import InputError, itemise
from highlighter.progress import make_progress_bar
from highlighter.tables import CLUSTERS, DIAGNOSES, TRUTH, Schema, read_clusters
from highlighter.tables.column_option import require_columns
from highlighter.tables.names import match_names

T = TypeVar("T")


@dataclass(frozen=True)
class DiagnosisSources:
    """Where the diagnoses and their clusters are. The fields are the commands' options."""

    diagnoses: Path  # A study's folder, or a table.
    clusters: Path | None = None
    positive: str | None = None
    truth: Path | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    never_right: Sequence[str] = ()

    def is_study_at(self, folder: Path | None) -> bool:
        """Return whether the diagnoses are those of a study in this folder."""
        return (
            folder is not None and folder.is_dir() and folder.resolve() == self.diagnoses.resolve()
        )


@dataclass(frozen=True, eq=False)
class LoadedDiagnoses(Generic[T]):
    answers: pd.DataFrame  # The diagnoses, with all their classes and answers.
    clusters: pd.DataFrame
    clusters_path: Path
    study: Study | None  # None where the diagnoses came as a table.
    sessions: list[T]  # What the caller took from each of the study's sessions.

    @cached_property
    def diagnoses(self) -> pd.DataFrame:
        """The diagnoses with two answers only. It raises InputError if there are more classes."""
        return keep_two_answers(self.answers)


def load_diagnoses(
    sources: DiagnosisSources,
    extract: Callable[[RecordedSession], T],
    other_tables: Sequence[tuple[Path, Schema]] = (),
    *,
    needs_clusters: bool = True,
) -> LoadedDiagnoses[T]:
    """Read the diagnoses and their clusters.

    Each of a study's recordings is loaded once, so `extract` takes all else that the caller needs
    from it. `other_tables` are the command's further tables, which `columns` may be meant for.
    Where there are no clusters and none are needed, all images are put in one.
    """
    source, columns, encoding = sources.diagnoses, sources.columns, sources.encoding
    study = Study.open(source) if source.is_dir() else None
    tables: list[tuple[Path, Schema]] = []
    if study is None:
        tables += [(source, DIAGNOSES), *([(sources.truth, TRUTH)] if sources.truth else [])]
    else:
        _require_judgement(study)
        if sources.positive or sources.truth or sources.never_right:
            raise InputError(
                f"{source} is a study, so its protocol says which answer is positive, and its "
                "images/stimuli.csv gives the true answers. Leave --positive and --truth out, "
                "and --never-right too."
            )
    path = _find_clusters(sources, study, needs_clusters=needs_clusters)
    if path or study is None:
        tables.append((path, CLUSTERS) if path else (source, CLUSTER_COLUMN))
    require_columns(columns, [*tables, *other_tables], encoding)
    clusters = read_clusters(path, columns, encoding) if path else None
    if study is None:
        diagnoses = read_diagnoses(
            source, sources.positive, sources.truth, columns, encoding, sources.never_right
        )
        if clusters is None:
            clusters = read_cluster_column(source, columns, encoding)
        if clusters is None:
            if needs_clusters and not has_several_classes(diagnoses):
                raise InputError(
                    "With a table of diagnoses, give the images' clusters with --clusters, or "
                    "name their column with --column cluster=NAME."
                )
            clusters = put_in_one_cluster(diagnoses)
        return LoadedDiagnoses(diagnoses, clusters, path or source, None, [])

    def read(session: RecordedSession) -> tuple[pd.DataFrame, Correction | None, T]:
        answers = tabulate_answers(session.recording)
        if correction := find_correction(session, study):
            answers = correction.apply_to_answers(answers)
            answers = add_suspicion(answers, session, correction, _require_judgement(study))
        return answers, correction, extract(session)

    sessions = map_included_sessions(study, read, make_progress_bar("Reading"))
    answers, corrections, extracted = map(list, zip(*sessions, strict=True))
    note_corrections(corrections)
    diagnoses = _tabulate_diagnoses(study, answers)
    clusters = put_in_one_cluster(diagnoses) if clusters is None else clusters
    return LoadedDiagnoses(diagnoses, clusters, path or source, study, extracted)


def match_reader(typed: str, diagnoses: pd.DataFrame) -> str:
    readers = list(diagnoses["reader"].unique())
    if (reader := match_names([typed], readers).get(typed, typed)) not in readers:
        raise InputError(
            f"There are no diagnoses by '{reader}', apart from any practice trials. Name one of: "
            f"{itemise(sorted(readers), 40)}."
        )
    return reader


def _tabulate_diagnoses(study: Study, sessions: list[pd.DataFrame]) -> pd.DataFrame:
    judgement = _require_judgement(study)
    if not (sessions := [answers for answers in sessions if len(answers)]):
        raise InputError(f"Nobody in {study.folder} has got past the practice. Run a session.")
    given = pd.concat(sessions, ignore_index=True)
    classes = list(judgement.true_answers)
    never = sorted(set(given["response"]) - {"", *classes})
    labels = {"reader": given["observer"], "image": given["stimulus"], "source": given["source"]}
    labels["trial"] = given["trial"].astype(str)
    if "lesion" in study.stimuli:
        labels["lesion"] = look_up_cases(given["stimulus"], study.stimuli)
    labels |= {name: given[name] for name in ("group", "condition") if given[name].nunique() > 1}
    table = pd.DataFrame(labels).astype("category").assign(rt_ms=given["rt_ms"])
    for name, words in {"response": [*classes, *never], "truth": classes}.items():
        kind = pd.CategoricalDtype(words, ordered=True)
        table[name] = given[name].where(given[name].isin(words)).astype(kind)
    if "suspicion" in given:
        table["rating"], table[ARM_AND_TEST] = given["suspicion"], name_arms_and_tests(given)
    return table[[name for name in (*DIAGNOSES.kinds, ARM_AND_TEST) if name in table]]


def _require_judgement(study: Study) -> Judgement:
    judgement = study.protocol.judgement
    if judgement is None or not any(step.judged for step in study.protocol.steps):
        raise InputError(
            f"The protocol of {study.folder} asks for no answers, so it holds no diagnoses. "
            "Give a study made with --protocol diagnosis, or a table."
        )
    return judgement


def _find_clusters(
    sources: DiagnosisSources, study: Study | None, *, needs_clusters: bool
) -> Path | None:
    """Return the table of clusters, if there is one apart from the diagnoses."""
    if sources.clusters:
        is_same = study is None and sources.clusters.resolve() == sources.diagnoses.resolve()
        return None if is_same else sources.clusters
    if study is None:
        return None
    if not study.clusters_path.is_file():
        # Confusions and ratings can be reported without clusters.
        if not _require_judgement(study).is_binary or (
            study.protocol.rating and not needs_clusters
        ):
            return None
        raise InputError(
            f"{study.folder} has no {study.clusters_path.name}. Give a table of image and cluster "
            "with --clusters, or make one:\n"
            f'  highlighter readers embed "{study.images}" -o embeddings.parquet\n'
            f'  highlighter readers cluster embeddings.parquet -o "{study.clusters_path}"'
        )
    return study.clusters_path
