"""Replacing a study's reference, before its sessions and among them."""

import json
import shutil

import pandas as pd
import pytest

import experiments
from experiments.lab.readiness.changes import Changes
from experiments.lab.readiness.materials import check_reference
from experiments.results.trainers import require_same_groups
from experiments.study.cue_sources import choose_cue_source
from experiments.study.folder import Study
from experiments.study.history import read_history
from experiments.study.participants import Entry
from highlighter import InputError, load_recording
from highlighter.files import replacing
from highlighter.recording.model import REAL
from tests.support.marked_studies import make_gaze, turn_into_marks
from tests.support.studies import make_study, run_with

TWO_CONDITIONS = """
based_on = "quick"
[[conditions]]
name = "expert"
trainers = "expert"
scanpaths = "own"
[[conditions]]
name = "novice"
trainers = "novice"
scanpaths = "own"
"""
SIZE_PX = (600, 400)


def run_real(study, code):
    recording = run_with(Study.open(study.folder), lambda devices: devices, code, REAL)
    return json.loads(recording.session["assignment"]) | dict(recording.session)


def check_design(study):
    changes = Changes(Study.open(study.folder), "", is_rehearsal=False, is_accepted=False)
    return [check.status for check in changes.check_study()]


def read_files(study):
    paths = (path for path in study.folder.rglob("*") if ".locks" not in path.parts)
    return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    """A study with one real session, which is half of its first slot."""
    folder = tmp_path_factory.mktemp("begun")
    (folder / "own.toml").write_text(TWO_CONDITIONS)
    options = {"size_px": SIZE_PX, "reference": make_gaze(["e1", "e2"])}
    study = make_study(folder / "study", protocol=str(folder / "own.toml"), **options)
    return study, run_real(study, "P1")


@pytest.fixture
def study(begun, tmp_path):
    return Study.open(shutil.copytree(begun[0].folder, tmp_path / "study"))


@pytest.fixture
def replace(study, tmp_path):
    def run(table, **options):
        table.to_csv(tmp_path / "new.csv", index=False)
        return experiments.replace_reference(study.folder, tmp_path / "new.csv", **options)

    return run


def test_a_begun_slot_keeps_its_cues_and_everyone_is_scored_anew(begun, study, replace):
    study.results.mkdir()
    (study.results / "scores.csv").write_text("observer,source\n")
    old_table = study.reference_path.read_bytes()
    done = replace(make_gaze(["late1", "late2", "late3"], novices=["m1", "m2"]))
    assert done.kept.read_bytes() == old_table
    assert not (study.results / "scores.csv").exists()
    (change,) = read_history(study)
    assert "2 experts and 2 novices, was replaced by recorded gaze of 3 experts" in change.detail
    assert check_design(study) == ["ok"]

    first, second, third = begun[1], run_real(study, "P2"), run_real(study, "P3")
    assert second["condition"] != first["condition"]
    assert second["sets"] == first["sets"]
    assert second["trainer"] in ("e1", "e2", "n1", "n2")
    assert second["reference_sha256"] == first["reference_sha256"] != third["reference_sha256"]
    assert third["trainer"].startswith(("late", "m"))
    scored = experiments.score_study(study.folder)
    assert set(scored.scores.dropna(subset="llr")["observer"]) == {"P1", "P2", "P3"}


def test_a_slot_whose_participants_are_withdrawn_takes_the_new_reference(study, replace):
    replace(make_gaze(["late"], novices=["m1"]))
    experiments.withdraw_participant(study.folder, "P1")
    heir = Entry(participant="P2", source=REAL, arrival=0)
    assert choose_cue_source(Study.open(study.folder), heir).manifest.observers == ("late", "m1")


def test_a_trainers_name_in_another_group_stops_no_score(study, replace):
    done = replace(make_gaze(["n1", "n2", "n3"], novices=["e1", "e2"]))
    assert any("in another group" in note for note in done.notes)
    require_same_groups(Study.open(study.folder), load_recording(study.recording_path("P1")))


def test_an_edit_by_hand_after_a_replacement_is_still_noticed(study, replace):
    replace(make_gaze(["late"]))
    pd.read_csv(study.reference_path).iloc[1:].to_csv(study.reference_path, index=False)
    assert check_design(study) == ["FAILED"]


def test_gaze_can_score_a_study_that_goes_on_cueing_marks(tmp_path):
    options = {"size_px": SIZE_PX, "reference": make_gaze(["e1"], novices=[])}
    study = turn_into_marks(make_study(tmp_path / "marked", protocol="quick", **options))
    make_gaze(["g1", "g2"]).to_csv(tmp_path / "gaze.csv", index=False)
    experiments.replace_reference(study.folder, tmp_path / "gaze.csv", scoring_only=True)
    later = run_real(study, "P1")
    assert (later["trainer"], later["reference"]) == ("e1", "marks")
    (check,) = check_reference(Study.open(study.folder), is_waived=False)
    assert (check.status, "experts clicked" in check.detail) == ("ok", True)
    page = experiments.report_study(study.folder).path.read_text(encoding="utf-8")
    assert "earlier reference 1 (experts&#39; clicked marks) for 1 participant" in page
    assert "expert&#39;s marks from the same image" in page
    scores = pd.read_csv(study.results / "scores.csv")
    assert set(scores["reference"]) == {"recorded"}
    assert scores["llr"].notna().all()

    experiments.replace_reference(study.folder, tmp_path / "gaze.csv")
    assert Study.open(study.folder).planner.assigner.assign(2).trainer in ("g1", "g2")


REFUSED = {
    "needs one novice": make_gaze(["late"], novices=[]),
    "is simulated gaze": make_gaze(["late"]).assign(source="simulated"),
    "is marks": make_gaze(["late"]).assign(source="marks", order=1),
    "not among the images": make_gaze(["late"], stimuli=["other"]),
    "None of their test images was viewed": pd.concat(
        [make_gaze(["late"], [], ["pair_01"]), make_gaze([], ["n1"], ["pair_02"])]
    ),
    "already": make_gaze(["e1", "e2"]),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_reference_that_cannot_serve_changes_nothing(study, replace, words):
    before = read_files(study)
    with pytest.raises(InputError, match=words):
        replace(REFUSED[words])
    assert read_files(study) == before


def test_a_locked_file_changes_nothing(study, replace, monkeypatch):
    def refuse(paths):
        raise InputError("locked")

    before = read_files(study)
    monkeypatch.setattr(replacing, "_require_unlocked", refuse)
    with pytest.raises(InputError, match="locked"):
        replace(make_gaze(["late"]))
    assert read_files(study) == before


def test_positions_are_moved_onto_resampled_images_and_never_guessed(begun, tmp_path):
    options = {"size_px": (3840, 2560), "fit_to_screen": True, "count": 3}
    gaze = make_gaze(["e1"], stimuli=["pair_01", "pair_02", "pair_03"])
    study = make_study(tmp_path / "large", protocol="quick", reference=gaze, **options)
    late = gaze.replace("e1", "late")
    late.to_csv(tmp_path / "late.csv", index=False)
    with pytest.raises(InputError, match="--images"):
        experiments.replace_reference(study.folder, tmp_path / "late.csv")
    experiments.replace_reference(study.folder, tmp_path / "late.csv", images=begun[0].images)
    assert Study.open(study.folder).reference["x"].tolist() == (late["x"] * 3).tolist()
