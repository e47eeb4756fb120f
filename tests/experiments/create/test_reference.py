"""Recording a reference, and training with it."""

import json

import pandas as pd
import pytest

from experiments.session.launch import run_session
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from highlighter import InputError, load_recording
from highlighter.recording.model import REAL
from tests.support.studies import make_study, run_with


@pytest.fixture
def recorder(tmp_path):
    return make_study(tmp_path / "observers", protocol="reference", size_px=(840, 525))


def observe(study, code, group, source=REAL):
    return run_with(study, lambda devices: devices, code, source, group=group)


def test_each_stimulus_is_shown_left_right_and_whole_and_then_judged(recorder, cli):
    assert cli("simulate", recorder.folder, "--participants", 4).status == 0
    recording = load_recording(recorder.recording_path("sim001"))
    assert sorted(recording.trials.query("kind == 'stimulus'")["stimulus"]) == sorted(
        recorder.stimuli["stimulus"]
    )
    steps = recording.steps.query("trial == 2").eval("ms = offset_ms - onset_ms")
    assert steps["shows"].tolist() == ["cross", "left", "right", "image", "text"]
    assert steps["ms"].tolist()[:4] == pytest.approx([1000, 5000, 5000, 10_000])

    assert cli("score", recorder.folder).status == 0
    fixations = pd.read_csv(recorder.results / "fixations.csv")
    assert fixations.groupby("group")["observer"].nunique().to_dict() == {"expert": 2, "novice": 2}
    on_left = (fixations["x"] < 420).groupby(fixations["period"]).mean()
    assert on_left["right"] < 0.25 < on_left["both"] < 0.75 < on_left["left"]
    assert len(pd.read_csv(recorder.results / "answers.csv")) == 16


def test_that_study_is_a_training_studys_reference_with_no_step_between(recorder, cli, tmp_path):
    for code, group in (("E1", "expert"), ("E2", "expert"), ("N1", "novice"), ("N2", "novice")):
        observe(recorder, code, group)
    observe(recorder, "test", "expert", "mouse")
    observe(recorder, "gone", "expert")
    cli("withdraw", recorder.folder, "gone")

    made = cli(
        "new", tmp_path / "t", "--protocol", "quick", "--reference", recorder.folder, "--json"
    )
    assert json.loads(made.out)["reference"] == "recorded"
    study = Study.open(tmp_path / "t")
    assert set(study.reference["observer"]) == {"E1", "E2", "N1", "N2"}
    assert set(study.reference["period"]) == {"both"}
    assert study.stimuli.equals(recorder.stimuli)
    recording = simulate_session(study, "p")
    cue = recording.events.merge(recording.trials).iloc[0]
    first = study.reference[study.reference["observer"] == recording.session["trainer"]]
    first = first[first["stimulus"] == cue["stimulus"]].iloc[0]
    assert (cue["x"], cue["y"]) == pytest.approx((first["x"], first["y"]), abs=0.5)
    assert cli("score", study.folder).status == 0


@pytest.mark.parametrize("source", ["simulated", "mouse", "rehearsal"])
def test_rehearsed_observers_never_train_a_real_participant(recorder, cli, tmp_path, source):
    observe(recorder, "E1", "expert", source)
    made = cli("new", tmp_path / "t", "--protocol", "quick", "--reference", recorder.folder)
    assert f"a {source} reference" in made.out
    assert "made-up scanpaths" in cli("run", tmp_path / "t", "P01").err


def test_the_group_is_required_there_and_nowhere_else(recorder, study_with):
    with pytest.raises(InputError, match="Add --group expert"):
        run_session(recorder, "p", REAL, pytest.fail)
    with pytest.raises(InputError, match="Leave it out"):
        run_session(study_with(), "p", REAL, pytest.fail, "expert")


def test_what_cannot_be_a_reference_is_explained(recorder, study_with, cli, tmp_path):
    def refusal(*arguments):
        result = cli("new", tmp_path / "t", *arguments)
        assert result.status == 1
        assert not (tmp_path / "t").exists()
        return result.err

    assert "no sessions yet" in refusal("--reference", recorder.folder)
    observe(recorder, "N1", "novice")
    assert "no expert with usable gaze" in refusal("--reference", recorder.folder)
    assert "is a training study" in refusal("--reference", study_with().folder)
    (recorder.images / "stimuli.csv").unlink()
    assert "not pairs" in refusal("--protocol", "reference", "--images", recorder.images)
