"""What worker processes simulate, judge and export is what one process does."""

import shutil
from concurrent.futures import wait
from contextlib import contextmanager
from random import Random
from types import SimpleNamespace

import pandas as pd
import pytest

import experiments
from experiments.report import other_scorings
from experiments.report.gathering import gather_study_facts
from experiments.study.folder import Study
from highlighter import InputError, load_recording, workers
from tests.support.judged_studies import JUDGED, study_of
from tests.support.tiny_studies import read_files


@contextmanager
def leave_all_to_a_worker():
    """So few jobs would start none, and this process would be done before it had started."""
    begin, finish = workers.Workers.__init__, workers.Workers.finish

    def finish_late(self, _work):
        wait(self._submitted, timeout=120)
        return finish(self, pytest.fail)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers.Workers, "__init__", lambda self, _, *rest: begin(self, 1, *rest))
        patch.setattr(workers.Workers, "finish", finish_late)
        yield


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    alone = study_of(tmp_path_factory.mktemp("alone"), JUDGED, ("same", "different")).folder
    shared = shutil.copytree(alone, tmp_path_factory.mktemp("shared") / "study")
    experiments.simulate(alone, participants=2, seed=3)
    with leave_all_to_a_worker():
        experiments.simulate(shared, participants=2, seed=3)
    return alone, shared


def test_simulated_sessions(studies):
    alone, shared = (load_recording(each / "sessions/sim002.h5") for each in studies)
    assert alone.session == shared.session
    for name in alone.tables.keys() - {"launches"}:  # That has the time of day.
        pd.testing.assert_frame_equal(alone.tables[name], shared.tables[name])


def test_verdicts(studies, tmp_path):
    study = shutil.copytree(studies[0], tmp_path / "étude")
    (study / "sessions/broken.h5").write_bytes(b"not a recording")
    with leave_all_to_a_worker():
        shared = experiments.judge_sessions(study).sessions
    assert shared == experiments.judge_sessions(study).sessions
    assert "cannot be read" in shared[0].error
    assert shared[1].answers


def test_a_reports_other_scorings(studies, monkeypatch):
    def gather():
        return gather_study_facts(Study.open(studies[0]), "default", "default", 0, iter)[1]

    alone = gather()
    monkeypatch.setattr(other_scorings, "count_workers", lambda *_: 1)
    with leave_all_to_a_worker():
        shared = gather()
    for name in ("papers_scores", "scores_without_trainer"):
        pd.testing.assert_frame_equal(getattr(alone, name), getattr(shared, name), check_exact=True)


def test_a_report_stops_if_its_worker_read_other_sessions(studies):
    other = SimpleNamespace(finish=lambda _work: [(["sim001"], ["", ""])])
    scorings = other_scorings.DelegatedScorings(Study.open(studies[0]), other)
    sessions = [scorings.extract(SimpleNamespace(participant=f"sim00{n}")) for n in (1, 2)]
    assert scorings.score(sessions[:1]) == (None, None)
    with pytest.raises(InputError, match="added or withdrawn"):
        scorings.score(sessions)


def test_an_anonymous_export(studies, tmp_path, monkeypatch):
    def export(name):
        """A worker draws from the real source, so a name that it made up would differ."""
        monkeypatch.setattr("secrets.choice", Random(0).choice)
        experiments.export_study(studies[0], tmp_path / name, anonymous=True)
        return read_files(tmp_path / name)

    with leave_all_to_a_worker():
        shared = export("shared")
    assert shared == export("alone")
    assert any(str(path).endswith("physio.tsv.gz") for path in shared)
