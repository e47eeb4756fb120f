"""The operator's keys, and a tracker that goes silent."""

import uuid

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from experiments.results.verdict import judge
from experiments.session.interruptions import Stopped
from experiments.simulation.viewer import Traits
from highlighter import load_recording
from tests.support.studies import assisted, run_with

STEADY = Traits(blinks_per_min=1e-6)


def broken(recording):
    return recording.trials.query("status == 'interrupted'")


@pytest.mark.parametrize(
    ("key", "question", "event"),
    [("escape", "Stop the session?", "stop declined"), ("f2", "is paused.", "paused")],
)
def test_a_key_during_a_viewing_waits_for_its_end(study_with, key, question, event):
    def script(me):
        yield from me.until(lambda: me.scene.picture)
        yield from me.presses(key)
        assert "after this trial" in me.status.alert
        yield from me.sees(question)
        yield from me.presses("space")

    recording = run_with(study_with(), assisted(script), traits=STEADY)
    assert broken(recording).empty
    image = recording.steps.query("shows == 'image'").iloc[0]
    assert image.offset_ms - image.onset_ms == pytest.approx(3000)
    assert 0 <= recording.log.set_index("event")["t_ms"][event] - image.offset_ms < 200


def test_escape_twice_asks_at_once_and_the_trial_is_repeated(study_with):
    def script(me):
        yield from me.until(lambda: me.scene.picture)
        yield from me.presses("escape", "escape", "escape")
        assert "Stop the session?" in me.text
        yield from me.presses("space")

    recording = run_with(study_with(), assisted(script), traits=STEADY)
    assert len(broken(recording)) == 1
    assert recording.steps.query("ended_by == 'operator'")["shows"].tolist() == ["image"]
    assert not recording.unfinished_trials


def test_the_key_to_calibrate_acts_between_trials(study_with):
    def script(me):
        yield from me.until(lambda: me.lit == 2)
        yield from me.presses("f3")

    recording = run_with(study_with("expert"), assisted(script), traits=STEADY)
    asked = recording.calibrations.query("reason == 'operator'")
    first_cued = recording.events["trial"].iloc[0]
    assert asked["before_trial"].tolist() == [first_cued + 1]
    assert broken(recording).empty


def test_an_answer_counts_when_the_operators_view_has_the_keyboard(study_with):
    def script(me):
        yield from me.sees("unable to tell")
        yield from me.presses("u")
        yield from me.until(lambda: me.scene.cross)
        yield from me.presses("escape", "y")

    study = study_with('based_on = "reference"\nrecords_reference = false')
    with pytest.raises(Stopped):
        run_with(study, assisted(script))
    assert load_recording(study.journal_path("p")).responses["key"].tolist() == ["space", "u"]


def test_progress_and_time_left_count_down(study_with):
    seen = []

    def script(me):
        while True:
            yield from me.until(lambda: me.scene.cross)
            seen.append((me.devices.clock(), me.status))
            yield from me.until(lambda: not me.scene.cross)

    recording = run_with(study_with("expert"), assisted(script), traits=STEADY)
    assert [status.trials_done for _, status in seen] == list(range(96))
    t_ms, status = seen[30]
    assert status.left_ms == pytest.approx(recording.flips["t_ms"].iloc[-1] - t_ms, rel=0.15)


def unpluggable(devices):
    tracker, poll = devices.tracker, devices.tracker.poll
    tracker.is_plugged, tracker.reconnections = True, 0
    tracker.poll = lambda: [sample for sample in poll() if tracker.is_plugged]
    tracker.reconnect = lambda: setattr(tracker, "reconnections", tracker.reconnections + 1)
    return devices


@pytest.mark.parametrize("after_ms", [100, 2600])
def test_a_silent_tracker_pauses_the_session_and_times_no_cue_out(study_with, after_ms):
    def script(me):
        tracker = me.devices.tracker
        yield from me.until(lambda: me.lit == 0)
        sample, tracker._sample = tracker._sample, lambda t_ms: (t_ms, -99, -99, -99, -99)
        yield from me.waits(after_ms)
        tracker.is_plugged, tracker._sample = False, sample
        yield from me.sees("The tracker sends no data")
        yield from me.waits(60_000)
        assert tracker.reconnections
        tracker.is_plugged = True

    recording = run_with(study_with(), assisted(script, unpluggable), traits=STEADY)
    (trial,) = broken(recording)["trial"]
    assert "cue_timeout" not in set(
        recording.events.query("attempt == 1 and trial == @trial")["event"]
    )
    assert recording.log["event"].tolist() == ["tracker silent", "tracker back"]
    assert recording.calibrations.query("reason == 'silence'")["before_trial"].tolist() == [trial]
    assert judge(recording).usable


def test_escape_works_while_the_tracker_is_silent(study_with):
    def script(me):
        yield from me.sees("Your position is good")
        yield from me.presses("space")
        me.devices.tracker.is_plugged = False
        yield from me.sees("The tracker sends no data")
        yield from me.presses("escape", "y")

    with pytest.raises(Stopped):
        run_with(study_with(), assisted(script, unpluggable))


ACTS = st.sampled_from(["escape", "f2", "f3", "space", "r", "v", "c", "1", "return", "unplug"])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 15_000), ACTS), max_size=25))
def test_whatever_happens_each_trial_is_completed_once_and_calibrated(study_with, acts):
    def script(me):
        for wait_ms, act in acts:
            yield from me.waits(wait_ms)
            if act == "unplug":
                me.devices.tracker.is_plugged = False
                yield from me.waits(wait_ms / 4)
                me.devices.tracker.is_plugged = True
            else:
                yield from me.presses(act)

    recording = run_with(
        study_with(name=uuid.uuid4().hex), assisted(script, unpluggable), traits=STEADY
    )
    completed = recording.trials.query("status == 'completed'")
    assert completed["trial"].tolist() == list(range(1, recording.trials["trial"].max() + 1))
    assert recording.steps["offset_ms"].notna().all()
    assert recording.samples["t_ms"].diff().min() > 0
    # No image is ever shown on a calibration that nobody accepted.
    for onset_ms in recording.steps.query("shows == 'image'")["onset_ms"]:
        last = recording.calibrations[recording.calibrations["t_ms"] < onset_ms].iloc[-1]
        assert last["decision"].startswith("accepted")


def test_a_key_that_is_left_over_skips_no_screen(study_with):
    def impatient(devices):
        prepare = devices.display.prepare

        def pressing_meanwhile(scenes):
            devices.operator._pressed.append("space")
            prepare(scenes)

        devices.display.prepare = pressing_meanwhile
        return devices

    idle = assisted(lambda me: iter(()))
    responses = run_with(study_with(), lambda devices: impatient(idle(devices))).responses
    assert len(responses) > 3
    assert responses["rt_ms"].min() > 1400  # The simulated participant's own pace.
