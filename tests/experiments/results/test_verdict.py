"""A verdict must not pass data that give no score or a wrong one, nor fail good data."""

import math
from dataclasses import replace

import pytest

from experiments.results.verdict import judge
from experiments.session.interruptions import Stopped
from experiments.simulation.sessions import simulate_session
from experiments.simulation.viewer import Traits
from highlighter.recording.model import REAL
from tests.support.studies import assisted, run_with

STEADY = Traits(blinks_per_min=1e-6, one_eye_losses_per_min=1e-6)


def spoiling(is_now, shift_px):
    """Shift the gaze, or lose it with NaN, whenever `is_now` holds of the assistant."""

    def script(me):
        tracker, sample = me.devices.tracker, me.devices.tracker._sample

        def spoilt(t_ms):
            t_ms, *gaze = sample(t_ms)
            return (t_ms, *(value + shift_px if is_now(me) else value for value in gaze))

        tracker._sample = spoilt
        yield

    return assisted(script)


def in_post(me):
    return me.status.activity.startswith("post")


def test_one_phase_without_gaze_fails_it_though_most_samples_are_valid(study_with, cli):
    study = study_with("expert")
    lost = spoiling(lambda me: in_post(me) and me.scene.picture, math.nan)
    verdict = judge(run_with(study, lost, source=REAL, traits=STEADY))
    assert verdict.share_valid > 0.75
    assert verdict.faults == ["16 of the 16 post trials cannot be scored"]
    assert "'p' failed a check: 16 of" in cli("score", study.folder).err


def test_drift_that_only_the_crosses_saw_fails_it(study_with):
    verdict = judge(run_with(study_with("expert"), spoiling(in_post, 90), traits=STEADY))
    assert max(error_deg for _, error_deg in verdict.accuracy_deg) < 1
    assert "gaze was over 1.5° off at the cross in 16 of the 16 post trials" in verdict.faults


def test_a_glance_away_in_the_last_validation_gets_another_try(study_with):
    def first_try_only(me):
        me.has_failed = getattr(me, "has_failed", False) or "The limit is" in me.text
        is_last = me.status.activity == "Validation" and me.status.trials_done == 8
        return is_last and not me.has_failed

    recording = run_with(study_with(), spoiling(first_try_only, 200), traits=STEADY)
    assert recording.calibrations["decision"].tolist()[-3:] == [
        "validate again",
        "accepted",
        "only measured",
    ]
    assert judge(recording).usable


def test_a_calibration_that_no_trial_used_does_not_count(study_with):
    def script(me):
        yield from me.sees("The limit is")
        yield from me.presses("a", "escape", "y")

    study = study_with()
    with pytest.raises(Stopped):
        run_with(study, assisted(script), traits=replace(STEADY, offset_deg=(2, 0)))
    assert judge(simulate_session(study, "p", traits=STEADY)).usable


def test_a_validation_that_was_cut_short_is_named(study_with):
    def script(me):
        yield from me.until(lambda: me.status.trials_done == 8)
        yield from me.presses("escape", "y")

    study = study_with()
    with pytest.raises(Stopped):
        run_with(study, assisted(script), traits=STEADY)
    assert judge(simulate_session(study, "p")).remarks == [
        "The accuracy was not validated after the phase post."
    ]


def test_a_change_of_rate_and_the_trackers_word_of_it_reach_the_operator(study_with):
    def script(me):
        yield from me.until(lambda: me.lit == 1)
        notices = [["It runs at 120 Hz."]]
        me.devices.tracker.notices = lambda: notices.pop() if notices else []
        me.devices.tracker._period_ms /= 2
        yield from me.waits(100)
        assert me.status.alert == "It runs at 120 Hz."

    verdict = judge(run_with(study_with(), assisted(script), traits=STEADY))
    assert verdict.faults == ["the tracker's sampling rate rose from 60 Hz to 120 Hz"]
    assert verdict.remarks[:-1] == [  # The last is on the shift by brightness.
        "It runs at 120 Hz.",
        "The tracker's measured rate went from 60 to 120 Hz.",
    ]


def test_free_viewing_is_validated_before_its_halfway_calibration(study_with):
    study = study_with('based_on = "reference"\nrecords_reference = false')
    reasons = [reason for reason, _ in judge(simulate_session(study, "p")).accuracy_deg]
    assert reasons == ["start", "during comparison", "halfway", "after comparison"]
