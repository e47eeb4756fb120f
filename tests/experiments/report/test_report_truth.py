"""Every count and sentence of the page is about the result that the analysis used."""

import json
import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from analysis.report.blocks import Chart, Table, Text
from analysis.report.study.apparatus import describe_calibration
from experiments.lab.rig import save_rig
from experiments.report.assembly import write_study_report
from experiments.report.protocol_facts import gather_protocol_facts
from experiments.report.session_facts import gather_session_facts
from experiments.results.recorded_session import RecordedSession
from experiments.results.verdict import judge
from experiments.results.withdrawal import withdraw
from experiments.session.interruptions import Stopped
from experiments.simulation.sessions import simulate_session
from experiments.simulation.viewer import Traits
from experiments.study.folder import Study
from highlighter import InputError
from highlighter.recording.model import REAL
from highlighter.trackers.mouse import MouseTracker
from highlighter.trackers.none import NoTracker
from tests.support.judged_studies import JUDGED, PLANNED, study_of
from tests.support.studies import make_study, run_with, stop_at

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("truth") / "study", 3, "quick", size_px=(840, 525))


@pytest.fixture
def study(empty, tmp_path):
    return Study.open(shutil.copytree(empty.folder, tmp_path / "study"))


@pytest.fixture(scope="module")
def mixed(empty, tmp_path_factory):
    """Two finished sessions, one that stopped in the training, and one that was withdrawn."""
    study = Study.open(shutil.copytree(empty.folder, tmp_path_factory.mktemp("mixed") / "study"))
    finished = [simulate_session(study, code, learning=n) for n, code in enumerate("ab")]
    with pytest.raises(Stopped):
        run_with(study, stop_at(40_000), "stopped", learning=0)
    simulate_session(study, "gone")
    withdraw(study, "gone")
    return study, write_study_report(study), finished


def said(made, title):
    (section,) = (each for each in made.report.sections if each.title == title)
    return " ".join(block.text for block in section.blocks if isinstance(block, Text))


def table(study, name):
    return pd.read_csv(study.results / f"tables/{name}.csv")


def test_methods_and_data_quality_give_the_background_and_any_shift(mixed, study):
    grey = study.protocol.background_grey
    assert f"a uniform grey (level {grey} of 255)" in said(mixed[1], "Methods")
    assert "had shifted" not in said(mixed[1], "Methods")

    study.save_protocol(study.protocol_text.replace(f"grey = {grey}", "grey = 0"))
    recording = simulate_session(study, "a", traits=Traits(pupil_shift_deg=(0, 8)))
    shift = judge(recording).brightness_shift
    methods = said(write_study_report(study), "Methods")
    assert "The background of all screens was black." in methods
    assert f"(level {shift.grey}). There, gaze had shifted by {shift.size_deg:.2f}°" in methods
    quality = table(study, "quality").iloc[0]
    assert quality["brightness_shift_deg"] == pytest.approx(shift.size_deg, abs=0.001)
    assert quality["validation_accuracy_deg"] < 0.5 < 1 < quality["brightness_accuracy_deg"]


def test_methods_and_exclusions_count_the_same_people_as_the_answer(mixed):
    study, made, _ = mixed
    methods = said(made, "Methods")
    assert made.summary["participants"] == made.summary["effect"]["n"] == 2
    assert "“expert” (n = 2)" in methods
    assert "4 participants began the study, and 2 were analysed" in methods
    assert "1 was withdrawn" in methods
    assert "0 of 12 completed trials" in methods  # Two people saw three images twice.
    assert "Of the 12 pre and post trials" in said(made, "Exclusions")
    reasons = table(study, "excluded_participants").set_index("observer")["reason"].to_dict()
    assert reasons == {"stopped": "the session is unfinished", "gone": "withdrawn"}


def test_viewing_times_are_of_finished_training_only(mixed):
    study, _, finished = mixed
    seconds = []
    for recording in finished:
        training = recording.trials.query("phase == 'training'")[["trial", "attempt"]]
        steps = recording.steps.merge(training).query("shows == 'image'")
        seconds.append((steps["offset_ms"] - steps["onset_ms"]).sum() / 1000)
    (row,) = table(study, "viewing_times").itertuples()
    assert (row.n, row.total_s) == (2, pytest.approx(sum(seconds) / 2))


def test_a_simulation_is_not_described_as_a_session_in_a_lab(mixed):
    methods = said(mixed[1], "Methods")
    assert "PsychoPy" not in methods
    for fact in ("with no window", "were assumed, not measured", "The reference was simulated"):
        assert fact in methods


def test_different_learning_is_labelled_wherever_it_is_pooled(mixed, cli, tmp_path):
    study, made, _ = mixed
    assert "pool --learning 0 (n = 1) and 1 (n = 1)" in said(made, "Methods")
    assert set(table(study, "means")["label"]) == {
        "Simulated participants with mixed --learning (0, 1)"
    }
    scored = cli("score", shutil.copytree(study.folder, tmp_path / "copy"), "--json")
    assert "0 for a, stopped; 1 for b" in scored.err
    assert json.loads(scored.out)["participants"] == 2


def test_methods_describe_a_t_test_only_if_one_was_run(mixed, study):
    assert "Student's t" in said(mixed[1], "Methods")
    simulate_session(study, "only")
    alone = write_study_report(study)
    assert "Student's t" not in said(alone, "Methods")

    # One participant gives no interval, so the page has no room for one and promises none.
    assert list_blank_columns(alone.path) == []
    blocks = [block for each in alone.report.sections for block in each.blocks]
    captions = [block.caption for block in blocks if isinstance(block, Table | Chart)]
    assert not [each for each in captions if re.search("95%|CI is", each)]
    assert "on a scale where the average novice scores 0" in alone.report.answer
    assert not re.search(r"\(range|\b1 (participants|blocks|images)", said(alone, "Methods"))


def list_blank_columns(path):
    blank = []
    for table in re.findall("<table.*?</table>", path.read_text("utf-8"), re.S):
        rows = [re.findall(r"<t[hd]\b[^>]*>(.*?)</t", row, re.S) for row in table.split("<tr")[1:]]
        blank += [heading for heading, *cells in zip(*rows, strict=True) if not any(cells)]
    return blank


def test_methods_are_sentences_that_a_paper_could_print(mixed):
    methods = said(mixed[1], "Methods")
    assert "assigned 2 images in the set “trained” and 1 image in the set “transfer”." in methods
    assert "1 was excluded for not finishing the session" in methods
    assert not re.search(r"(^|\. )\d|\b(trainer|launch|slot|rig|dealt)\b| [,.] |  ", methods)


def test_a_screen_counts_as_measured_only_in_sessions_after_it_was_stated(study):
    simulate_session(study, "before")
    save_rig(study, study.manifest.screen.model_copy(update={"width_cm": 50.0}), study.manifest.rig)
    simulate_session(Study.open(study.folder), "after")
    methods = said(write_study_report(Study.open(study.folder)), "Methods")
    assert "assumed, not measured, in 1 of the 2 sessions" in methods


@pytest.mark.parametrize(
    ("has_dots", "calibrations", "words"),
    [
        (True, 2, "on 5 shrinking dots at the start and halfway."),
        (False, 2, "by its maker's procedure at the start and halfway."),
        (False, 0, "by its maker's procedure before the session."),
    ],
)
def test_methods_claim_no_calibration_that_was_not_made(mixed, has_dots, calibrations, words):
    study, _, (recording, _) = mixed
    if not has_dots:
        recording = replace(recording, targets=recording.targets.query("kind == 'validation'"))
    session = gather_session_facts(RecordedSession(recording), study.manifest)
    session = replace(session, calibrations=calibrations, was_calibrated_halfway=True)
    settings = replace(gather_protocol_facts(study.protocol, study).calibration, halfway=True)
    assert f"calibrated {words}" in describe_calibration(settings, [session])


def test_a_mouse_has_no_eyes_and_no_calibration(study):
    def with_mouse(devices):
        return replace(devices, tracker=MouseTracker(lambda: (900.0, 600.0), devices.clock))

    run_with(study, with_mouse, source="mouse")
    methods = said(write_study_report(study), "Methods")
    assert "The mouse pointer stood in for gaze" in methods
    assert not re.search("both eyes|eyes were averaged|[Cc]alibrat|timestamps", methods)


def test_a_withdrawn_participants_answers_are_not_said_to_count(tmp_path, cli):
    study = study_of(tmp_path, JUDGED, ("same", "different"))
    simulate_session(study, "a")
    with pytest.raises(Stopped):
        run_with(study, stop_at(9000), "gone")
    assert "answers count" in cli("status", study.folder).out
    withdraw(study, "gone")
    assert "answers count" not in cli("status", study.folder).out
    made = write_study_report(study)
    assert "still count" not in said(made, "Exclusions")
    on_answers = said(made, "Accuracy of answers")
    assert "was not run" in on_answers
    assert not re.search(r"Student's t|\bt test", on_answers)


def test_without_a_tracker_answers_count_and_no_test_of_gaze_is_described(tmp_path):
    study = study_of(tmp_path, PLANNED.replace("cued = true", "duration_ms = 500"))
    run_with(study, lambda devices: replace(devices, tracker=NoTracker()), "R7", REAL)
    made = write_study_report(study)
    assert "The answers of R7 still count" in said(made, "Exclusions")
    assert table(study, "excluded_participants")["reason"].tolist() == ["no gaze was recorded"]
    methods = said(made, "Methods")
    assert "1 was analysed" in methods
    assert "no test of gaze was run" in methods
    assert "McNemar's exact test" in methods
    assert "cued along" not in methods


def test_a_real_code_that_differs_only_in_zeros_is_refused(study):
    run_with(study, lambda devices: devices, "P01", REAL)
    with pytest.raises(InputError, match=r"'P01', which is too like 'P1'"):
        run_with(study, lambda devices: devices, "P1", REAL)
