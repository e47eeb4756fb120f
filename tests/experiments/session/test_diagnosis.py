"""Judgements, feedback, stopping early, and sessions with no tracker."""

import json
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image

from experiments.protocol.files import parse_protocol
from experiments.results.recorded_answers import tabulate_answers
from experiments.results.verdict import judge
from experiments.session.interruptions import Stopped
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from highlighter import InputError
from highlighter.trackers.none import NoTracker
from tests.support.lesion_studies import diagnosis_study
from tests.support.studies import assisted, run_with

STEPS = "phases.diagnosis.steps = [{{ show = {} }}, {{ show = {} }}]"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return diagnosis_study(tmp_path_factory.mktemp("diagnosis") / "study")


@pytest.fixture
def study(made, tmp_path):
    return Study.open(shutil.copytree(made.folder, tmp_path / "study"))


def without_tracker(devices):
    return replace(devices, tracker=NoTracker())


def at_viewing(me, number, words="B: benign"):
    """Wait until this many lesions have been asked about, practice included."""
    for _ in range(number):
        yield from me.until(lambda: words not in me.text)
        yield from me.sees(words)


def test_ten_practice_trials_come_first_and_count_nowhere(study):
    recording = simulate_session(study, "p")
    trials = recording.trials[recording.trials["stimulus"] != ""]
    assert list(trials["kind"]) == ["practice"] * 10 + ["stimulus"] * 14
    assert trials["stimulus"].is_unique
    assert list(trials["truth"][:10].value_counts()) == [5, 5]
    assert list(tabulate_answers(recording)["stimulus"]) == list(trials["stimulus"][10:])
    assert recording.session["group"] == "novice"
    assert judge(recording).usable


def test_the_feedback_shown_fits_the_answer(study):
    recording = simulate_session(study, "p")
    plan = {trial["number"]: trial["steps"] for trial in json.loads(recording.session["plan"])}
    answers = tabulate_answers(recording)
    assert set(answers["correct"]) == {0, 1}
    for answer in answers.itertuples():
        steps = recording.steps[recording.steps["trial"] == answer.trial].query("step > 0")
        assert list(steps["ended_by"]) == ["time", "key", "time"]
        assert list(steps["onset_ms"][1:]) == list(steps["offset_ms"][:-1])
        text = plan[answer.trial][steps["step"].iloc[-1] - 1]["scene"]["text"]
        assert text.startswith("Correct" if answer.correct else "Not correct")
        assert text.endswith(answer.truth)


def test_labels_are_read_in_place_of_the_answers_which_are_stored(tmp_path):
    study = diagnosis_study(tmp_path / "s", 12, 'judgement.labels = ["gutartig", "bösartig"]')
    recording = simulate_session(study, "p")
    plan = json.loads(recording.session["plan"])
    texts = {step["scene"].get("text") for trial in plan for step in trial["steps"]}
    assert {"Correct: gutartig", "Correct: bösartig", "B: gutartig          M: bösartig"} <= texts
    assert set(recording.responses["answer"]) - {""} == {"benign", "malignant"}


def test_time_that_runs_out_is_no_answer_and_gets_the_true_one(tmp_path):
    steps = STEPS.format(
        '"image", judged = true, duration_ms = 200', '"feedback", duration_ms = 50'
    )
    study = diagnosis_study(tmp_path / "s", 12, steps)
    recording = simulate_session(study, "p")
    answers = tabulate_answers(recording)
    assert list(answers["response"]) == ["", ""]
    assert answers["correct"].isna().all()
    assert set(recording.steps.merge(answers["trial"])["step"]) - {0} == {1, 3}


@pytest.mark.parametrize(("words", "answered"), [("B: benign", 2), ("orrect", 3)])
def test_a_reader_who_stops_has_a_finished_and_validated_session(study, cli, words, answered):
    def script(me):
        yield from at_viewing(me, 13, words)
        yield from me.presses("q")
        yield from me.sees("stop here?")
        yield from me.presses("y")

    recording = run_with(study, assisted(script))
    assert study.recording_path("p").exists()
    assert len(tabulate_answers(recording)) == answered
    assert (recording.trials["status"] == "skipped").sum() == 14 - answered
    assert recording.calibrations["reason"].iloc[-1] == "after diagnosis"
    assert judge(recording).usable
    assert cli("export", study.folder, study.folder.parent / "bids").status == 0


def test_a_slip_on_the_stop_key_loses_nothing(study):
    def script(me):
        yield from at_viewing(me, 12)
        yield from me.presses("q")
        yield from me.sees("stop here?")
        yield from me.presses("space")

    assert len(tabulate_answers(run_with(study, assisted(script)))) == 14


def test_an_answer_given_again_after_its_feedback_does_not_count(study):
    def script(me):
        yield from at_viewing(me, 11, "orrect")
        yield from me.presses("escape", "escape", "y")

    with pytest.raises(Stopped):
        run_with(study, assisted(script))
    recording = simulate_session(study, "p")
    first = tabulate_answers(recording).iloc[0]
    given = recording.responses[recording.responses["trial"] == first["trial"]]
    assert list(given["attempt"][given["answer"] != ""]) == [1, 2]
    assert (first["attempt"], first["rt_ms"]) == (1, given["rt_ms"].iloc[0])
    assert len(tabulate_answers(recording)) == 14


def test_a_session_with_no_tracker_is_usable_and_exports(study, cli):
    recording = run_with(study, without_tracker, source="real")
    assert len(tabulate_answers(recording)) == 14
    assert [len(recording.samples), len(recording.calibrations), len(recording.drift)] == [0] * 3
    assert "Usable." in cli("status", study.folder).out
    assert cli("export", study.folder, study.folder.parent / "bids").status == 0
    (events,) = (study.folder.parent / "bids").rglob("*_events.tsv")
    assert pd.read_csv(events, sep="\t")["answer"].notna().sum() == 24
    assert cli("score", study.folder).status == 0


def test_cues_need_a_tracker(study_with, cli):
    ran = cli("run", study_with().folder, "p", "--tracker", "none", "--rehearsal")
    assert "needs gaze" in ran.err


def test_experts_who_took_it_are_a_reference_without_their_practice(study, cli, tmp_path):
    assert cli("simulate", study.folder, "--participants", 2).status == 0
    (tmp_path / "p.toml").write_text('based_on = "lesions"\nsets = { trained = 2, transfer = 2 }')
    made = cli(
        "new", tmp_path / "t", "--protocol", tmp_path / "p.toml", "--reference", study.folder
    )
    assert "1 expert and 1 novice." in made.out
    training = Study.open(tmp_path / "t")
    assert list(training.reference.groupby("observer")["stimulus"].nunique()) == [14, 14]
    assert training.truths == study.truths
    assert training.clusters == study.clusters


@pytest.fixture
def photographs(tmp_path):
    (tmp_path / "images").mkdir()
    for number in range(12):
        Image.new("RGB", (40, 30), (200, 9 * number, 0)).save(tmp_path / f"images/L{number}.jpg")
    return tmp_path / "images"


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        (("Benign", "MALIGNANT"), ""),
        (("0", "1"), ""),
        (("nevus", "melanoma"), ""),
        (("no", "yes"), "given as no, yes"),
        (("benign", "bcc"), "given as bcc"),
        (("benign", "NA"), "no true answer is given for L1,"),
    ],
)
def test_true_answers_come_from_a_table_beside_the_images(photographs, cli, words, fault):
    rows = [f"l{number}.JPG;{words[number % 2]};{number // 2}" for number in range(12)]
    (photographs.parent / "Labels.csv").write_text("\n".join(["Image;Truth;lesion_id", *rows]))
    folder = photographs.parent / "study"
    made = cli("new", folder, "--protocol", "diagnosis", "--images", photographs)
    assert fault in made.err
    assert folder.exists() == (not fault)
    if not fault:
        study = Study.open(folder)
        assert study.truths == {f"L{n}": ("benign", "malignant")[n % 2] for n in range(12)}
        assert study.stimuli["lesion"].nunique() == 6
        assert study.image_files.load("L1").shape == (525, 700, 3)


def test_each_set_of_pairs_gets_both_answers_alike(study_with):
    study = study_with("judged")
    study.stimuli["match"] = [number % 3 > 0 for number in range(28)]
    for arrival in range(5):
        for stimuli in study.planner.assigner.assign(arrival).sets.values():
            assert sorted(map(study.truths.get, stimuli)) == ["different"] * 4 + ["same"] * 4


def test_two_photographs_of_a_lesion_are_not_both_drawn(study_with):
    study = study_with("expert")
    study.stimuli["lesion"] = [str(number % 16) for number in range(28)]
    lesion = study.stimuli.set_index("stimulus")["lesion"]
    for arrival in range(5):
        sets = study.planner.assigner.assign(arrival).sets
        assert lesion[sets["trained"] + sets["transfer"]].is_unique


def test_a_plan_refuses_experts_who_saw_other_pictures(study, cli, tmp_path):
    simulate_session(study, "p")
    other = Study.open(shutil.copytree(study.folder, tmp_path / "other"))
    Image.new("RGB", (240, 180)).save(other.image_files.paths["synthetic_0001"])
    cluster = study.clusters[tabulate_answers(simulate_session(study, "r"))["stimulus"][0]]
    given = "--cluster", cluster, "--reference", other.folder, "-o", tmp_path / "plan"
    assert "other pictures" in cli("readers", "plan", study.folder, "r", *given).err


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ('stop_key = "b"', "has another use"),
        ('judgement.keys = ["b", "b"]', "two different answers"),
        (STEPS.format('"image", keys = ["b"]', '"feedback", keys = ["b"]'), "needs an answer"),
        (STEPS.format('"text", judged = true', '"image", keys = ["b"]'), "before the image"),
        ('fixed_sets.practice = ["a"]', "both have practice"),
    ],
)
def test_an_impossible_judgement_is_named(change, fault):
    with pytest.raises(InputError, match=fault):
        parse_protocol(f'based_on = "diagnosis"\n{change}', "own.toml")
