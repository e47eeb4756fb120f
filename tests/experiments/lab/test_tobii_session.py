"""A day in the lab: the real window, the real SDK layer, and keys sent from outside."""

import json
import subprocess
import sys
import time

import pytest

from experiments.study.participants import read_register
from highlighter import load_recording
from tests.support import fake_tobii
from tests.support.paths import ROOT
from tests.support.two_monitors import start_two_monitors
from tests.support.window import noise_study, xdotool

SCREEN_PX = 960, 600  # In the shape of the simulated Tobii's display area.
RIG = "--screen", "960x600", "--screen-width-cm", 51.7, "--distance-cm", 63.5
SHORT = """
name = "short"
stop_key = "g"
conditions = [{ name = "expert", trainers = "expert", scanpaths = "own" }]
sets = { trained = 1 }
calibration.halfway = false
[phases.training]
instructions = ["Follow the spot. Press SPACE."]
sets = ["trained"]
steps = [{ show = "cross", duration_ms = 1000 }, { show = "image", cued = true }]
"""


class Session:
    def __init__(self, folder, environment, *arguments, vsync=True):
        self.state, self.environment = folder / "state.json", environment
        self.state.write_text('""')
        command = [sys.executable, "-m", "tests.support.seated", self.state, *["--vsync"] * vsync]
        self.process = subprocess.Popen(
            [*command, "--", *map(str, arguments)],
            **dict.fromkeys(("stdout", "stderr"), subprocess.PIPE),
            **{"stdin": subprocess.DEVNULL, "text": True},
            **{"env": environment, "cwd": ROOT},
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.communicate()

    @property
    def screen(self):
        return json.loads(self.state.read_text())

    def sees(self, words):
        deadline_s = time.monotonic() + 90
        while words not in self.screen:
            assert self.process.poll() is None, self.process.communicate()
            assert time.monotonic() < deadline_s, self.screen
            time.sleep(0.02)

    def answers(self, words, key):
        self.sees(words)
        xdotool(self.environment, "key", key)

    def ends(self):
        out, err = self.process.communicate(timeout=90)
        assert "Traceback" not in err
        return self.process.returncode, out, err


@pytest.fixture
def study(cli, tmp_path, screen):
    fake_tobii.install()
    return noise_study(cli, tmp_path, [(100, 100), (400, 200)] * 4, *RIG, protocol=SHORT)


def test_a_real_session_calibrates_and_survives_an_unplugged_tracker(study, tmp_path):
    with (
        start_two_monitors(SCREEN_PX, (1024, 600)) as environment,
        Session(tmp_path, environment, "run", study.folder, "P01", "--json") as session,
    ):
        xdotool(environment, "mousemove", 10, 10)  # With no window manager, that is the focus.
        session.answers("Your position is good", "ctrl+g")
        session.answers("One moment", "ctrl+g")
        session.answers("Follow the spot", "ctrl+g")  # Once too often. It is not the stop key.
        session.answers("Follow the spot", "space")
        session.sees("cue")
        session.state.with_suffix(".unplugged").touch()
        session.sees("One moment")
        session.state.with_suffix(".unplugged").unlink()
        while "One moment" in session.screen:  # Only the other monitor says when it is back.
            session.answers("", "ctrl+g")
            time.sleep(0.2)
        session.answers("Press SPACE to go on", "space")
        status, out, err = session.ends()
    assert status == 0, err
    verdict, recording = json.loads(out), load_recording(study.recording_path("P01"))
    assert (verdict["source"], verdict["cues"], verdict["timeouts"]) == ("real", 8, 0)
    assert recording.calibrations["reason"].tolist() == ["start", "silence"]
    assert [reason for reason, _ in verdict["accuracy_deg"]] == ["silence"]  # The trial's own.
    assert recording.trials.query("kind == 'stimulus'")["status"].tolist() == [
        "interrupted",
        "completed",
    ]
    assert recording.calibrations["accuracy_deg"].max() < 0.2
    assert recording.calibrations["distance_cm"].tolist() == pytest.approx([63.5] * 2, abs=0.2)
    assert recording.calibrations["device_data"][0]
    assert set(recording.checks["status"]) == {"ok"}
    assert recording.log["detail"].str.contains("connection").any()
    stored = study.recording_path("P01").read_bytes()
    assert not any(text in stored for text in (b"lab-pc", b"Ada's", str(tmp_path).encode()))


def test_check_measures_the_rig_and_run_refuses_what_it_fails(study, tmp_path, screen):
    environment = screen(*SCREEN_PX)
    moved = "--screen-width-cm", 47, "--distance-cm", 50, "--json"
    with Session(tmp_path, environment, "check", study.folder, *moved, vsync=False) as session:
        status, out, _ = session.ends()
    checks = {check["check"]: check for check in json.loads(out)["checks"]}
    failed = {name for name, check in checks.items() if check["status"] == "FAILED"}
    assert (status, failed - {"Latency"}) == (1, {"Refresh", "Display area", "Eye distance"})
    assert checks["Sampling rate"]["detail"].startswith("60.0 Hz measured")

    with Session(tmp_path, environment, "run", study.folder, "P01") as session:
        status, _, err = session.ends()
    assert status == 1
    assert "set up for 51.7 x 32.3 cm" in err
    assert read_register(study) == []
