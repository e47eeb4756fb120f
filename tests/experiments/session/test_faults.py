"""A kill, Ctrl-C, an exception or a full disk loses under a second, and the session resumes."""

import shutil
import signal
import sys
import time
from itertools import count
from random import Random
from subprocess import Popen

import numpy as np
import pytest

from experiments.results.study_scores import score_sessions
from experiments.session.interruptions import Stopped
from experiments.study.folder import Study
from highlighter.tracking.base import TrackerInfo
from tests.support import crashes
from tests.support.studies import make_study, run_with, stop_at

SEED = 0
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and prlimit")


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("faults") / "study", protocol="quick")


@pytest.fixture(scope="module")
def whole(fresh):
    return crashes.unharmed(fresh, SEED)


@pytest.fixture
def study(fresh, tmp_path):
    return Study(shutil.copytree(fresh.folder, tmp_path / "study"))


def in_a_test_trial(recording, seed):
    steps = recording.steps.query("shows == 'image' and ended_by == 'time'")
    return Random(seed).choice(steps["onset_ms"].tolist()) + Random(seed).uniform(0, 1500)


def survives(study, whole, moment, blow):
    status, messages, last_ms = crashes.strike(study, SEED, moment, blow)
    assert status != 0
    assert crashes.loss_ms(crashes.kept(study), whole, last_ms) < 1000
    return messages


def assert_one_message(messages, words, start="Error: "):
    (line,) = messages.splitlines()
    assert line.startswith(start)
    assert words in line


@on_linux
def test_a_session_that_is_killed_twice_scores_without_its_broken_trial(study, whole):
    survives(study, whole, in_a_test_trial(whole, 1), Popen.kill)
    survives(study, crashes.unharmed(study, SEED), Random(1).uniform(0, 1500), Popen.kill)
    recording = crashes.resume(study, SEED)
    assert recording.launches["launch"].tolist() == [1, 2, 3]
    assert recording.trials["status"].tolist().count("interrupted") == 1
    crashes.assert_scores_leave_out_broken_trials(recording, score_sessions(study).trials)


@on_linux
@pytest.mark.parametrize("moment", [0, "fsync", "rmdir"])
def test_a_kill_at_either_end_leaves_nothing_stray(study, whole, moment):
    survives(study, whole, moment, Popen.kill)
    crashes.resume(study, SEED)


def test_gaze_reaches_the_disk_while_a_slow_image_loads(study):
    def load_slowly(devices):
        def prepare(scenes):
            devices.clock.now_ms += 5000
            deadline_s = time.monotonic() + 20
            while not (crashes.kept(study).samples["t_ms"] > devices.clock() - 100).any():
                assert time.monotonic() < deadline_s
            raise ZeroDivisionError

        devices.display.prepare = prepare

    with pytest.raises(ZeroDivisionError):
        crashes.run_command(study, SEED, load_slowly)


def ctrl_c(process):
    process.send_signal(signal.SIGINT)


def ctrl_c_held_down(process):
    for _ in range(200):
        ctrl_c(process)
        time.sleep(0.001)


@on_linux
@pytest.mark.parametrize(
    ("moment", "blow"),
    [(900, ctrl_c), (600, ctrl_c_held_down), ("create_dataset", ctrl_c_held_down)],
)
def test_ctrl_c_gives_one_message(study, whole, moment, blow):
    assert_one_message(
        survives(study, whole, moment, blow), "resumes it", "The session was stopped"
    )
    assert not crashes.strays(study)
    crashes.resume(study, SEED)


@pytest.mark.parametrize("seed", range(8))
def test_an_exception_loses_no_sample(study, whole, seed, capsys):
    part, name = [("tracker", "poll"), *(("display", n) for n in ("draw", "flip", "keys"))][
        seed % 4
    ]
    calls, last_call = count(), Random(seed).randrange(len(whole.flips) * 9 // 10)
    clocks = []

    def break_down(devices):
        clocks.append(devices.clock)
        method = getattr(getattr(devices, part), name)

        def failing(*arguments):
            if next(calls) >= last_call:
                raise ZeroDivisionError
            return method(*arguments)

        setattr(getattr(devices, part), name, failing)

    with pytest.raises(ZeroDivisionError):
        crashes.run_command(study, SEED, break_down)
    assert "the same command resumes it" in capsys.readouterr().err
    broken = crashes.kept(study)
    assert crashes.loss_ms(broken, whole, clocks[0]()) < 1000
    assert len(broken.samples) >= whole.flips["samples_seen"][len(broken.flips) - 1]
    crashes.resume(study, SEED)


def room_for(size_bytes):
    """Make every write beyond this size fail, as the system does it."""
    import resource

    return lambda process: resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size_bytes,) * 2)


@on_linux
@pytest.mark.parametrize(("moment", "size_bytes"), [(1400, 0), ("read_journal", 30_000)])
def test_a_full_disk_gives_one_message(study, whole, moment, size_bytes):
    assert_one_message(survives(study, whole, moment, room_for(size_bytes)), "Free some disk space")
    assert not crashes.strays(study)
    crashes.resume(study, SEED)


@on_linux
def test_a_disk_that_is_full_from_the_start_keeps_the_assignment(study, whole):
    status, messages, _ = crashes.strike(study, SEED, "opening", room_for(1000))
    assert status == 1
    assert_one_message(messages, "Free some disk space")
    assert crashes.finished(study, SEED).session == whole.session
    assert not crashes.strays(study)


def test_launches_whose_trackers_send_other_columns_share_one_table(study):
    def sending(column, value, change=lambda devices: devices):
        def with_column(devices):
            tracker, poll = devices.tracker, devices.tracker.poll
            tracker.info = TrackerInfo("simulated", 60, (column,))
            tracker.poll = lambda: [(*sample, value) for sample in poll()]
            return change(devices)

        return with_column

    with pytest.raises(Stopped):
        run_with(study, sending("old", 1.5, stop_at(1000)))
    samples = run_with(study, sending("new", 2.5)).samples
    distinct = samples[["launch", "old", "new"]].drop_duplicates()
    np.testing.assert_array_equal(distinct, [[1, 1.5, np.nan], [2, np.nan, 2.5]])
    assert samples.equals(crashes.kept(study).samples)
