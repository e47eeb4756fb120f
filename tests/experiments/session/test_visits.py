"""A protocol with several visits: each ends by itself, and the next waits until it is due."""

import json
import shutil
from dataclasses import replace

import pytest

from experiments.lab.readiness.changes import Changes
from experiments.protocol.files import parse_protocol
from experiments.results.judged_sessions import describe_last_visit, judge_session
from experiments.results.verdict import judge
from experiments.session.interruptions import Stopped
from experiments.simulation.participant import WatchedDisplay
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from experiments.study.visits import read_visits
from experiments.trials.model import select_visit
from highlighter.errors import InputError
from tests.support.studies import assisted, stop_at
from tests.support.visits import PROTOCOL, make_study_of_visits, visit


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    """A study in which 'cued' has had visit 1."""
    study = make_study_of_visits(tmp_path_factory.mktemp("visits"))
    return study, visit(study, "cued", 0, calibrates=True)


@pytest.fixture
def study(begun, tmp_path):
    return Study.open(shutil.copytree(begun[0].folder, tmp_path / "study"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["retention"]', '["retension"]', "'retension', but .* Did you mean 'retention'"),
        ('["retention"]', '["retention", "pre"]', "'pre' twice"),
        ('["more_training", "post"]', '["post"]', "leaves out more_training"),
        ('["pre", "training"]', '["training", "pre"]', "another order"),
        ('end_text = "See you tomorrow."', "least_gap_hours = 1", "the visit that must wait"),
    ],
)
def test_mistakes_in_the_visits_are_named(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_protocol(PROTOCOL.replace(old, new), "p.toml")


def test_each_visit_has_its_own_halfway_calibration_validation_and_closing_text(study):
    study.save_protocol(study.protocol_text.replace("halfway = false", "halfway = true"))
    plan = study.planner.compile_trials(study.planner.assigner.assign(0))
    visits = [select_visit(plan, number) for number in (1, 2, 3)]
    assert [each[-1].steps[0].scene.text for each in visits] == [
        "See you tomorrow.",
        "Thank you!",
        "Thank you!",
    ]
    assert [each[-1].before for each in visits] == ["validation"] * 3
    assert [[trial.before for trial in each].count("calibration") for each in visits] == [1] * 3


def test_a_planned_stop_is_usable(begun):
    study, recording = begun
    said = describe_last_visit(judge_session(recording, study.journal_path("cued")))
    assert "Visit 1 of 3 is complete." in said
    assert "(after training)" in said
    assert "\nUsable.\nVisit 2 of 3 is DUE NOW" in said
    assert set(recording.steps.merge(recording.trials)["phase"]) == {"pre", "training", ""}


def test_the_next_visit_calibrates_with_no_notice_and_the_last_seals_the_recording(study):
    second = visit(study, "cued", 13, calibrates=True)
    assert second.calibrations.query("launch == 2")["reason"].iloc[0] == "start"
    assert second.steps.query("launch == 2")["shows"].iloc[0] == "image"
    assert second.calibrations.query("reason == 'brightness'")["launch"].tolist() == [1, 2]

    last = visit(study, "cued", 200)
    assert study.list_recordings() == [study.recording_path("cued")]
    assert last.launches["visit"].tolist() == [1, 2, 3]
    assert [each.gap_hours for each in read_visits(last)][1:] == pytest.approx([13, 187], abs=0.05)


@pytest.mark.parametrize(
    ("hours", "message"), [(11, "not due until .*2024-03-2.*, in 6. min"), (-5, "clock is wrong")]
)
def test_an_early_visit_is_refused_unless_that_is_overruled(study, hours, message):
    with pytest.raises(InputError, match=message):
        visit(study, "cued", hours)
    recording = visit(study, "cued", hours, early=True)
    assert recording.launches["visit"].tolist() == [1, 2]
    assert recording.log.query("event == 'began early'")["launch"].tolist() == [2]
    second = read_visits(recording)[1]
    assert (second.was_early, second.was_clock_wrong) == (hours > 0, hours < 0)


def test_an_interrupted_visit_resumes_at_once_and_the_next_gap_counts_from_its_end(study, cli):
    with pytest.raises(Stopped):
        visit(study, "cued", 1, stop_at(500), early=True)
    assert "Visit 2 of 3 was interrupted" in cli("status", study.folder).out
    recording = visit(study, "cued", 3)
    assert recording.launches["visit"].tolist() == [1, 2, 2]
    assert 0 in set(recording.steps.query("launch == 3")["step"])  # The notice that it goes on.
    with pytest.raises(InputError, match="Visit 3 of 'cued' is not due"):
        visit(study, "cued", 170)


def test_the_stop_key_ends_only_its_visit_and_progress_is_the_visits_own(study):
    seen = []

    def script(me):
        yield from me.until(lambda: me.scene.picture)
        seen.append(me.status)
        yield from me.presses("q")
        yield from me.sees("Do you want to stop")
        yield from me.presses("y")

    recording = visit(study, "cued", 13, assisted(script))
    assert (seen[0].trials_done, seen[0].trials_total) == (0, 4)
    assert seen[0].title.endswith("visit 2 of 3")
    assert set(recording.trials.query("status == 'skipped'")["visit"]) == {2}
    assert [each.trials_left for each in read_visits(recording)] == [0, 0, 2]


def test_the_stop_key_is_no_way_past_consent(study):
    def script(me):
        yield from me.sees("Read this")
        yield from me.presses("q")
        yield from me.sees("Do you want to stop")
        yield from me.presses("y")

    question = '{ name = "agrees", text = "Do you?", choices = ["yes", "no"], declines = ["no"] }'
    form = f'[phases.consent]\ninstructions = ["Read this."]\nform = [{question}]\n[phases.pre]'
    protocol = study.protocol_text.replace("[phases.pre]", form)
    study.save_protocol(protocol.replace('["pre",', '["consent", "pre",'))
    assert visit(study, "p", 0, assisted(script)).samples.empty
    with pytest.raises(InputError, match="withdrawn"):
        visit(study, "p", 13)


def test_the_rig_is_compared_with_the_participants_own_last_visit(study):
    trackers = []

    def change_tracker(devices):
        devices.tracker.info = replace(devices.tracker.info, kind="tobii")
        trackers.append(devices.tracker.info)
        return devices

    visit(study, "before", 0, source="real")
    visit(study, "after", 1, change_tracker, source="real")
    own, other = (
        next(Changes(study, code, is_rehearsal=False, is_accepted=False).check_rig(trackers[0]))
        for code in ("before", "after")
    )
    assert (own.status, other.status) == ("FAILED", "ok")
    assert "since 'before' was last here: tracker" in own.detail


def test_a_bad_visit_is_not_hidden_by_a_good_one(study):
    recording = visit(study, "cued", 13)
    samples = recording.samples.copy()
    is_lost = (samples["launch"] == 2) & (samples.index % 5 < 2)
    samples.loc[is_lost, ["left_x", "left_y", "right_x", "right_y"]] = float("nan")
    verdict = judge(replace(recording, samples=samples))
    assert verdict.share_valid > 0.75
    assert "in visit 2, under 75% of samples are valid" in verdict.faults


def test_a_control_begins_after_one_cued_visit_and_takes_each_pace_that_is_known(study, tmp_path):
    def measure_ms(recording, phase):
        steps = recording.steps.merge(recording.trials).query(
            "phase == @phase and shows == 'image'"
        )
        return (steps["offset_ms"] - steps["onset_ms"]).mean()

    def slow_down(devices):
        viewer = devices.display.viewer
        viewer.traits = replace(viewer.traits, latency_ms=500)
        return devices

    assert visit(study, "control", 1).session["condition"] == "none"
    copy = Study.open(shutil.copytree(study.folder, tmp_path / "copy"))
    cued, control = visit(study, "cued", 13, slow_down), visit(study, "control", 14)
    paces_ms = [measure_ms(cued, phase) for phase in ("training", "more_training")]
    assert abs(paces_ms[0] - paces_ms[1]) > 40
    assert measure_ms(control, "training") == pytest.approx(paces_ms[0], abs=17)
    assert measure_ms(control, "more_training") == pytest.approx(paces_ms[1], abs=17)
    first_back = visit(copy, "control", 14)
    assert measure_ms(first_back, "more_training") == pytest.approx(paces_ms[0], abs=17)


def test_a_simulation_in_parts_equals_a_whole_one_and_keeps_the_gaps(
    study, cli, monkeypatch, tmp_path
):
    copy = Study.open(shutil.copytree(study.folder, tmp_path / "copy"))
    simulate_session(study, "sim001", until_visit=1)
    (session,) = json.loads(cli("status", study.folder, "--json").out)["sessions"][1:]
    assert (session["usable"], session["next_visit"]) == (True, 2)
    assert "  sim001  Visit 2 of 3 is due from" in cli("status", study.folder).out

    away = []
    monkeypatch.setattr(WatchedDisplay, "stay_away", lambda self, hours: away.append((self, hours)))
    recording = simulate_session(study, "sim001")
    assert [hours for _, hours in away] == [12, 168]
    assert away[0][0] is away[1][0]
    assert recording.samples.equals(simulate_session(copy, "sim001").samples)
    gaps = [each.gap_hours for each in read_visits(recording)][1:]
    assert gaps == pytest.approx([12, 168], abs=0.02)
