"""Calibration, validation and drift, with a simulated participant and a scripted operator."""

from dataclasses import replace

import numpy as np
import pytest

from experiments.results.verdict import judge
from experiments.session.interruptions import Stopped
from experiments.simulation.sessions import simulate_session
from experiments.simulation.viewer import Traits
from highlighter import load_recording
from highlighter.tracking.base import Head
from highlighter.tracking.calibration import Fit, OwnProcedure
from tests.support.studies import assisted, run_with

STEADY = Traits(blinks_per_min=1e-6, one_eye_losses_per_min=1e-6)
LONGER = 'based_on = "expert"\nsets = { trained = 4, transfer = 4 }\nphases.training.blocks = 7\n'


def story(recording):
    return recording.calibrations[["kind", "reason", "decision"]].to_numpy().tolist()


def test_the_papers_session_calibrates_at_start_and_halfway_and_validates_its_tests(study_with):
    recording = simulate_session(study_with("expert"), "p", traits=STEADY)
    assert story(recording) == [
        ["calibration", "start", "accepted"],
        ["validation", "after pre", "accepted"],
        ["calibration", "halfway", "accepted"],
        ["validation", "after post", "accepted"],
        ["validation", "brightness", "only measured"],
    ]
    viewings = recording.trials.query("kind == 'stimulus'")["trial"]
    assert np.searchsorted(viewings, recording.calibrations["before_trial"]).tolist() == [
        0,
        16,
        48,
        96,
        96,
    ]
    assert len(recording.drift) == 96
    assert judge(recording).usable


@pytest.mark.parametrize("points", [5, 9])
def test_validation_finds_the_planted_error_of_each_eye_on_other_points(study_with, points):
    study = study_with(f'based_on = "quick"\ncalibration.points = {points}')
    traits = replace(STEADY, offset_deg=(0.7, 0), noise_deg=0.1)
    first = simulate_session(study, "p", traits=traits).targets
    places = {kind: set(zip(rows.x, rows.y, strict=True)) for kind, rows in first.groupby("kind")}
    assert (len(places["calibration"]), len(places["validation"])) == (points, 4)
    assert not places["calibration"] & places["validation"]

    eyes = first.query("kind == 'validation'").groupby("eye").mean(numeric_only=True)
    # A simulated eye lands up to half a degree off, and its two eyes are 0.2 degrees apart.
    assert eyes["accuracy_deg"]["both"] == pytest.approx(0.7, abs=0.2)
    assert eyes["accuracy_deg"]["right"] - eyes["accuracy_deg"]["left"] == pytest.approx(
        0.18, abs=0.05
    )
    assert eyes["rms_s2s_deg"]["left"] == pytest.approx(0.2, rel=0.15)
    assert eyes["std_deg"]["left"] == pytest.approx(0.141, rel=0.2)
    assert eyes["data_loss"].max() < 0.03


def test_a_poor_calibration_goes_on_only_by_the_operators_choice(study_with):
    def script(me):
        yield from me.sees("The limit is")
        yield from me.presses("space")  # It may not pass it.
        yield from me.presses("v")
        yield from me.sees("The limit is")
        yield from me.presses("a")

    recording = run_with(study_with(), assisted(script), traits=replace(STEADY, offset_deg=(2, 0)))
    assert story(recording)[:2] == [
        ["calibration", "start", "validate again"],
        ["validation", "start", "accepted anyway"],
    ]
    assert "the tracker's error was over 1.5° in a validation" in judge(recording).faults


def test_single_points_are_redone_and_a_missed_one_is_marked(study_with):
    collected = []

    def missing_the_centre_once(devices):
        device = devices.tracker.calibrator
        collect = device.collect

        def collect_some(target_px):
            collected.append(target_px)
            return (
                device.end()
                if collected.count((960, 600)) == 1 == (target_px == (960, 600))
                else collect(target_px)
            )

        device.collect = collect_some
        return devices

    def script(me):
        yield from me.sees("did not see the eyes at calibration point 3")
        yield from me.presses("1", "5", "5", "return")

    recording = run_with(study_with(), assisted(script, missing_the_centre_once), traits=STEADY)
    assert [decision for *_, decision in story(recording)[:2]] == ["redo points", "accepted"]
    assert sorted(collected[5:7]) == [(192, 120), (960, 600)]
    used = recording.targets.query("kind == 'calibration' and target == 3 and eye == 'left'")
    assert used["samples_used"].tolist()[:2] == [0, 1]


def test_a_makers_own_procedure_is_validated_and_its_failure_is_kept(study_with):
    fits = [Fit(fault="It was aborted."), Fit(), Fit()]

    def own(devices):
        def run():
            devices.clock.now_ms += 30_000
            devices.tracker.poll()  # Nothing is sent meanwhile.
            return fits.pop(0)

        devices.tracker.calibrator = OwnProcedure(run)
        return devices

    attempts = run_with(study_with(), own, traits=STEADY).calibrations
    assert attempts["decision"].tolist()[:2] == ["redo all", "accepted"]
    assert attempts["fault"][0].startswith("It was aborted. The tracker keeps its earlier")
    assert attempts["accuracy_deg"].lt(0.5).all()


def test_the_head_guide_holds_until_the_participant_is_in_place(study_with):
    def script(me):
        tracker = me.devices.tracker
        for head, advice in (
            (Head(), "The tracker cannot see your eyes."),
            (Head((0.4, 0.5), None, 80), "Move closer."),
            (Head((0.05, 0.5), (0.2, 0.5), 63), "Move to the right."),
        ):
            tracker.head = lambda head=head: head
            yield from me.sees(advice)
            yield from me.presses("space")
            assert advice in me.text
        yield from me.presses("a")

    log = run_with(study_with(), assisted(script), traits=STEADY).log
    assert log[["event", "detail"]].to_numpy().tolist()[0] == [
        "seating overruled",
        "Move to the right.",
    ]


def test_drift_at_three_crosses_asks_for_a_calibration_and_leaves_gaze_as_it_was(study_with):
    study = study_with(LONGER + "calibration.timeouts_in_a_row = 1000")
    recording = simulate_session(study, "p", traits=replace(STEADY, drift_deg_per_min=0.55))
    first = recording.calibrations.query("reason == 'drift'").iloc[0]
    errors_deg = np.hypot(recording.drift["x_deg"], recording.drift["y_deg"])
    before = errors_deg[recording.drift["t_ms"] < first["t_ms"]].tolist()
    assert before[-4] <= 1 < min(before[-3:])
    assert errors_deg[len(before)] < 0.6
    last = recording.drift.iloc[len(before) - 1]
    raw = recording.samples[recording.samples["t_ms"].between(last.t_ms - 200, last.t_ms)]
    assert (raw["left_y"].median() - 600) / 41.2 == pytest.approx(last.y_deg, abs=0.15)


def test_a_run_of_timeouts_asks_too_and_asks_less_after_a_no(study_with):
    def script(me):
        while True:
            yield from me.sees("Gaze did not reach the last")
            yield from me.presses("a")

    blind = replace(STEADY, notice_chance=0)
    recording = run_with(study_with(LONGER), assisted(script), traits=blind)
    declined = recording.log.query("event == 'calibration declined'")
    assert 2 <= len(declined) < 14  # Of 28 cued trials.
    assert "timeouts" not in set(recording.calibrations["reason"])
    assert "over 25% of cues timed out" in judge(recording).faults
    obeyed = simulate_session(study_with(name="other"), "p", traits=blind)
    assert "timeouts" in set(obeyed.calibrations["reason"])


def test_drift_during_a_test_phase_is_measured_after_it(study_with):
    study = study_with(LONGER + "calibration.crosses_in_a_row = 1000")
    recording = simulate_session(study, "p", traits=replace(STEADY, drift_deg_per_min=1.3))
    assert story(recording)[1:3] == [
        ["validation", "after pre", "redo all"],
        ["calibration", "validation", "accepted"],
    ]
    assert story(recording)[-2] == ["validation", "after post", "accepted anyway"]
    assert dict(judge(recording).accuracy_deg)["after pre"] > 1.5


def test_an_attempt_that_is_stopped_is_stored_too(study_with):
    def script(me):
        yield from me.sees("Your position is good")
        yield from me.presses("space")
        yield from me.waits(2000)
        yield from me.presses("escape", "y")

    study = study_with()
    with pytest.raises(Stopped):
        run_with(study, assisted(script))
    assert story(load_recording(study.journal_path("p"))) == [
        ["calibration", "start", "interrupted"]
    ]
