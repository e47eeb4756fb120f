"""Real sessions on each model of Tobii: the SDK's Python layer, no window and a virtual clock."""

import math
import shutil
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest

from experiments import check_study, run_session
from experiments.lab import devices
from experiments.lab.readiness import hardware
from experiments.report.session_facts import _gather_launches
from experiments.results.verdict import judge
from experiments.study.folder import Study
from experiments.study.participants import read_register
from highlighter import InputError, clock
from highlighter.display.headless import HeadlessDisplay
from highlighter.operator_view.base import OPERATOR_KEYS
from highlighter.trackers.tobii import device, gaze, tracker
from tests.support import fake_tobii
from tests.support.seated import Person
from tests.support.tobii_day import compare_losses, make_quick_study
from tests.support.tobii_models import MODELS

TRUE_RATES_HZ = {
    "T60 XL": 60,
    "X2-30": 30,
    "X3-120": 120,
    "Nano": 60,
    "Spark": 60,
    "Fusion": 120,
    "Spectrum": 600,
}


class AtOnce:
    """A worker without a thread."""

    def submit(self, job):
        future = Future()
        future.set_result(job())
        return future

    def finish(self, timeout_s):
        pass


class Room:
    """A virtual clock, a simulated Tobii, and a person who blinks and presses the advised key."""

    def __init__(self, study, monkeypatch):
        self.study, self.now_s, self.seen, self.pressed = study, 0.0, "", []
        self._seen_since_s, self._script = 0.0, iter(())
        self.native = fake_tobii.install()
        self.native.reset()
        room = self

        class Screen(HeadlessDisplay):
            def flip(self):
                room.sleep(self.frame_ms / 1000)

            def keys(self, wanted):
                return room.press(wanted)

        self.person = Person(Screen, lambda: self.now_s)
        self.person.blinks = True
        window = Screen(study.manifest.screen, None, 60)
        now = dict.fromkeys(("monotonic", "perf_counter"), lambda: self.now_s)
        for module in (clock, device, gaze, tracker, hardware, fake_tobii):
            monkeypatch.setattr(module, "time", SimpleNamespace(**now, sleep=self.sleep))
        monkeypatch.setattr(tracker, "Worker", AtOnce)
        monkeypatch.setattr(devices, "open_window", lambda *_, **__: nullcontext(window))
        monkeypatch.setattr(hardware, "check_window", lambda *_, **__: ())
        monkeypatch.setattr(devices, "list_monitors", list)

    def sleep(self, duration_s):
        self.now_s += duration_s
        if (seen := self.person.look()) != self.seen:
            self.seen, self._seen_since_s = seen, self.now_s
        self.native.catch_up()
        next(self._script, None)

    def press(self, wanted):
        if self.pressed and self.pressed[0] in wanted:
            return [self.pressed.pop(0)]
        assert self.now_s < 600, self.seen
        has_read = self.now_s > self._seen_since_s + 0.3
        return [key for key in wanted[:1] if has_read and key not in OPERATOR_KEYS]

    def plug_in(self, model):
        self.native.become(MODELS[model])
        self.native.start(self.person.gaze)

    def run(self, script=(), participant="P01"):
        self._script = iter(script)
        return run_session(self.study.folder, participant, tracker="tobii").recording

    def sees(self, words):
        while words not in self.seen:
            yield

    def waits(self, duration_s):
        end_s = self.now_s + duration_s
        while self.now_s < end_s:
            yield


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    fake_tobii.install()
    return make_quick_study(tmp_path_factory.mktemp("quick"))


@pytest.fixture
def room(quick, tmp_path, monkeypatch):
    return Room(Study.open(shutil.copytree(quick.folder, tmp_path / "study")), monkeypatch)


def assert_loss_is_as_captured(recording, room):
    losses = compare_losses(recording, room.native.captured)
    assert losses["captured"].mean() > 0.03
    # The number expected in a viewing is rounded, and an X2-30's periods vary.
    slack = 1.5 + 2 * room.native.model.jitter * losses["samples"] ** 0.5
    assert ((losses["scored"] - losses["captured"]).abs() * losses["samples"] < slack).all()
    return losses


@pytest.mark.parametrize("model", MODELS)
def test_a_real_session_is_usable_with_the_true_rate_and_loss(room, model):
    room.plug_in(model)
    recording = room.run()
    verdict = judge(recording)
    assert (recording.session["source"], verdict.usable, verdict.faults) == ("real", True, [])
    rate_check = recording.checks.set_index("check")["status"]["Sampling rate"]
    assert rate_check == ("note" if model == "X2-30" else "ok")
    assert set(recording.checks["status"]) <= {"ok", "note"}
    assert recording.launches["tracker_rate_hz"].tolist() == [TRUE_RATES_HZ[model]]
    assert set(recording.steps["tracker_rate_hz"]) == {TRUE_RATES_HZ[model]}
    assert set(recording.calibrations["decision"]) == {"accepted"}
    assert "measured rate went" not in " ".join(verdict.remarks)  # Not even in a validation.
    losses = assert_loss_is_as_captured(recording, room)
    assert 1 - verdict.share_valid == pytest.approx(losses["captured"].mean(), abs=0.01)


def test_a_rate_that_stays_changed_is_recorded_and_costs_no_samples(room):
    room.plug_in("Spark")
    room.native.statuses["set_gaze_output_frequency"] = fake_tobii.TIMED_OUT
    recording = room.run()
    rates_hz = recording.launches[["tracker_rate_hz", "tracker_stated_rate_hz"]]
    assert rates_hz.to_numpy().tolist() == [[33, 60]]
    assert set(recording.calibrations["decision"]) == {"accepted"}
    assert judge(recording).usable
    assert "The tracker's measured rate went from 60 to 33 Hz." in judge(recording).remarks
    assert_loss_is_as_captured(recording, room)

    room.plug_in("Spark")  # The next day, it is the same rig.
    checks = {each.check: each.status for each in check_study(room.study.folder).checks}
    assert checks["Same rig"] == "ok"


def test_each_trial_has_the_rate_that_the_last_calibration_left(room):
    def script():
        yield from room.sees("image")
        room.native.statuses["set_gaze_output_frequency"] = fake_tobii.TIMED_OUT

    room.plug_in("Spark")
    room.native.sets_rate_in_calibration = False  # The first validation is at 33 Hz, then.
    recording = room.run(script())
    assert recording.steps["tracker_rate_hz"].unique().tolist() == [60, 33]
    assert judge(recording).usable
    assert_loss_is_as_captured(recording, room)
    (launch,) = _gather_launches(recording, room.study.manifest)
    assert launch.rates_hz == (60, 33)


@pytest.mark.parametrize("during", ["image", "cue"])
def test_eyes_that_are_away_cost_samples_and_not_the_trial(room, during):
    def script():
        yield from room.sees(during)
        room.person.has_closed_eyes = True
        yield from room.waits(3.2)  # Past the cue's timeout.
        room.person.has_closed_eyes = False

    path = room.study.protocol_path
    path.write_text(path.read_text().replace("duration_ms = 3000", "duration_ms = 8000"))
    room.plug_in("X2-30")
    recording = room.run(script())
    assert set(recording.trials["status"]) == {"completed"}
    assert "tracker silent" not in set(recording.log["event"])
    assert room.native.calls.count("find_all_eyetrackers") == 1
    assert judge(recording).usable
    assert assert_loss_is_as_captured(recording, room)["scored"].max() > 0.4


@pytest.mark.parametrize("is_announced", [True, False])
def test_a_pulled_cable_pauses_and_the_trial_is_repeated(room, is_announced):
    def script():
        yield from room.sees("image")
        room.native.unplug(is_announced=is_announced)
        yield from room.sees("The tracker sends no data")
        yield from room.waits(5)
        assert "The tracker sends no data" in room.seen
        room.native.replug()

    room.plug_in("Spark")
    recording = room.run(script())
    assert recording.steps["ended_by"].tolist().count("silence") == 1
    assert "silence" in set(recording.calibrations["reason"])
    assert judge(recording).usable


def test_a_stream_that_stalls_while_the_device_answers_is_started_again(room):
    def script():
        yield from room.sees("Good.")
        del room.native.subscribers[fake_tobii.GAZE]

    room.plug_in("Nano")
    recording = room.run(script())
    assert 10_000 < recording.samples["t_ms"].diff().max() < 11_000


@pytest.mark.parametrize("start", [0, math.pi])
def test_a_rate_that_wanders_is_no_fault_and_no_loss(room, start):
    def script():
        while True:
            rate_hz = 31.5 + 1.5 * math.copysign(1, math.sin(start + room.now_s / 10))
            room.native.model = replace(MODELS["X2-30"], true_share=rate_hz / 40)
            yield

    room.plug_in("X2-30")
    recording = room.run(script())
    verdict = judge(recording)
    assert (verdict.faults, verdict.remarks) == ([], [])
    losses = assert_loss_is_as_captured(recording, room)
    assert 1 - verdict.share_valid == pytest.approx(losses["captured"].mean(), abs=0.01)


@pytest.mark.parametrize("model", ["X2-30", "Nano"])  # Only the first omits lost samples.
def test_eyes_that_miss_a_whole_image_are_judged_as_any_lost_gaze(room, model):
    def script():
        yield from room.sees("image")
        room.person.has_closed_eyes = True
        yield from room.waits(3)
        room.person.has_closed_eyes = False

    room.plug_in(model)
    recording = room.run(script())
    assert set(recording.trials["attempt"]) == {1}
    assert room.native.calls.count("find_all_eyetrackers") == 1
    verdict, losses = judge(recording), assert_loss_is_as_captured(recording, room)
    assert verdict.faults == ["1 of the 3 pre trials cannot be scored"]
    assert 1 - verdict.share_valid == pytest.approx(losses["captured"].mean(), abs=0.01)


@pytest.mark.parametrize(
    ("during", "words"), [("cross", "lost the eyes"), ("cue", "did not reach")]
)
def test_the_operator_is_asked_about_someone_who_stays_out_of_view(room, during, words):
    def script():
        yield from room.sees(during)
        room.person.has_closed_eyes, left_s = True, room.now_s
        yield from room.sees(words)
        assert room.now_s - left_s < 60
        room.pressed = ["escape", "y"]

    path = room.study.protocol_path
    path.write_text(path.read_text().replace("halfway = true", "halfway = false"))
    room.plug_in("Spark")
    with pytest.raises(InputError, match="stopped"):
        room.run(script())


def test_someone_who_is_not_yet_in_view_gets_the_head_guide(room):
    def script():
        yield from room.sees("cannot see your eyes")
        assert "ESC: stop" in room.seen
        room.native.unplug(is_announced=False)
        yield from room.waits(5)
        room.native.replug()
        room.person.has_closed_eyes = False

    room.person.has_closed_eyes = True
    room.plug_in("X2-30")
    recording = room.run(script())
    assert recording.launches["tracker_rate_hz"].tolist() == [30]
    assert "left_pupil_diameter" in recording.samples
    assert judge(recording).usable


def test_with_nobody_in_view_check_fails_and_escape_ends_a_session(room):
    room.person.has_closed_eyes = True
    room.plug_in("Spark")
    assert check_study(room.study.folder, tracker="tobii").failed == ["Sampling rate"]
    room.pressed = ["escape"]
    with pytest.raises(InputError, match=r"sent no gaze\. Seat the participant"):
        room.run()
    assert read_register(room.study) == []
