"""One new file in highlighter/trackers serves every command, from `check` to the report."""

import html
import json

from experiments.study.folder import Study
from highlighter import load_recording
from tests.support.drop_in import drop_in
from tests.support.paths import ROOT
from tests.support.window import SHORT, noise_study

PATH = "highlighter/trackers/acme.py"
ACME = """
from concurrent.futures import Future
from contextlib import contextmanager

from highlighter.tracking.base import GazeSource, TrackerInfo
from highlighter.tracking.calibration import Fit
from highlighter.tracking.driver import Driver, OpenTracker, TrackerDescription


def done(result=None):
    future = Future()
    future.set_result(result)
    return future


class Dots:
    begin = collect = end = lambda *_: done()
    compute = lambda _: done(Fit())


class Acme(GazeSource):
    calibrator = Dots()

    def __init__(self, device, serial):
        self.info = TrackerInfo("acme", 120, details={"model": "X1", "serial_number": serial})
        self.device = device

    def poll(self):
        return [
            (each.time_us / 1000, *map(float, (*each.left_px, *each.right_px)))
            for each in self.device.new_samples()
        ]


class AcmeDriver(Driver):
    description = TrackerDescription(in_methods="an Acme dark-pupil tracker", has_versions=True)
    options = ("serial",)

    def __init__(self, serial):
        from tests.support import acme

        self.sdk, self.serial = acme, serial

    def keep_own_files(self, folder):
        folder.mkdir(parents=True)
        (folder / "own.acme").touch()

    @contextmanager
    def open(self, window):
        with self.sdk.connect() as device:
            yield OpenTracker(Acme(device, self.serial), lambda: device.time_us() / 1000)


DRIVER = AcmeDriver
"""
RIG = "--screen", "960x600", "--screen-width-cm", 51.7, "--distance-cm", 63.5


def test_a_new_tracker_is_checked_run_and_reported_even_once_it_is_gone(screen, cli, tmp_path):
    study = noise_study(cli, tmp_path, [(100, 100), (400, 200)], *RIG, protocol=SHORT)
    run = drop_in(tmp_path / "program", PATH, ACME)
    environment = screen(960, 600) | {"PYTHONPATH": str(ROOT)}

    def succeed(*arguments):
        result = run(*arguments, environment=environment)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def read_report():
        return " ".join(
            html.unescape((study.folder / "results/report.html").read_text("utf-8")).split()
        )

    chosen = "--tracker", "acme", "--serial", "A7"
    checks = json.loads(succeed("check", study.folder, *chosen, "--rehearsal", "--json"))["checks"]
    assert {"check": "Tracker", "status": "ok", "detail": "acme X1 A7"} in checks
    assert Study.open(study.folder).manifest.rig.tracker == "acme"

    succeed("run", study.folder, "p", "--rehearsal")
    recording = load_recording(study.recording_path("p"))
    assert (recording.events["event"] == "cue_hit").sum() == 2

    succeed("report", study.folder)
    assert "at 120 Hz with an Acme dark-pupil tracker (model X1," in read_report()
    assert "calibrated on 5 shrinking dots" in read_report()

    # This program has no such file.
    assert cli("report", study.folder).status == 0
    assert "at 120 Hz with the tracker “acme”" in read_report()
    assert "calibrated on 5 shrinking dots" in read_report()
    refused = cli("run", study.folder, "q", "--rehearsal")
    assert refused.status == 1
    assert "There is no tracker 'acme'. Give --tracker with one of: iohub," in refused.err

    assert cli("withdraw", study.folder, "p").status == 0
    assert list(study.folder.rglob("*.acme")) == [study.sessions / "p.tracker/own.acme"]


def test_a_stand_in_cannot_be_written_in_as_the_rigs_tracker(study_with, cli):
    study = study_with()
    rig = study.manifest.rig.model_copy(update={"tracker": "mouse"})
    study.save_manifest(study.manifest.model_copy(update={"rig": rig}))
    refused = cli("run", study.folder, "p")
    assert refused.status == 1
    assert "is not a real tracker" in refused.err
