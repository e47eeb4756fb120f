"""Withdrawing, two runs at once, and the verdicts."""

import getpass
import json
import re
import socket
import subprocess
from dataclasses import replace

import pytest

from experiments.results.study_scores import score_sessions
from experiments.results.verdict import judge
from experiments.session.interruptions import Stopped
from experiments.simulation.sessions import simulate_session
from experiments.simulation.viewer import Traits
from experiments.study.participants import enrol, read_register
from highlighter import InputError
from highlighter.processes import make_python_command
from highlighter.recording.model import REAL
from tests.support.studies import run_with, stop_at


def test_the_next_participant_takes_over_from_one_who_is_withdrawn(study_with, cli):
    study = study_with('based_on = "quick"\n')
    first = [simulate_session(study, code) for code in ("007", "7", "Zoë")]
    stored = study.recording_path("7").read_bytes()
    assert cli("withdraw", study.folder, "7", "--reason", "droopy lids").status == 0
    study.register_path.unlink()  # The mark must not depend on the register.

    heir = simulate_session(study, "new")
    assert heir.session["plan"] == first[1].session["plan"] != first[2].session["plan"]
    assert simulate_session(study, "later").session["arrival"] == 3
    assert set(score_sessions(study).scores["observer"]) == {"007", "Zoë", "new", "later"}
    assert study.recording_path("7").read_bytes() == stored
    assert "droopy lids" in study.withdrawal_path("7").read_text()
    assert "'new' has taken over" in cli("withdraw", study.folder, "7", "--undo").err


def test_a_withdrawal_stops_a_resume_and_can_be_undone(study_with, cli):
    study = study_with()
    with pytest.raises(Stopped):
        run_with(study, stop_at(5000))
    assert "no participant 'q'. It has: p." in cli("withdraw", study.folder, "q").err
    assert cli("withdraw", study.folder, "p").status == 0
    assert "already withdrawn" in cli("withdraw", study.folder, "p").err
    with pytest.raises(InputError, match="was withdrawn"):
        simulate_session(study, "p")
    assert cli("withdraw", study.folder, "p", "--undo").status == 0
    assert not simulate_session(study, "p").unfinished_trials


def test_processes_that_enrol_at_once_share_no_assignment(study_with):
    study = study_with()
    program = (
        "from pathlib import Path; from experiments.study.participants import enrol\n"
        "from experiments.study.folder import Study; print(flush=True); input()\n"
        "for n in range(15): enrol(Study(Path(sys.argv[1])), f'{sys.argv[2]}{n}', 'real')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    runs = [
        subprocess.Popen(make_python_command(program, study.folder, name), **pipes) for name in "ab"
    ]
    for run in runs:
        run.stdout.readline()
    for run in runs:
        run.stdin.write(b"\n")
        run.stdin.flush()
    assert [run.communicate() and run.returncode for run in runs] == [0, 0]
    assert sorted(entry.arrival for entry in read_register(study)) == list(range(30))
    assert enrol(study, "c", REAL).arrival == 30


def test_status_gives_a_verdict_on_finished_and_unfinished_sessions(study_with, cli):
    study = study_with()
    good = simulate_session(study, "good", traits=Traits())
    simulate_session(study, "sleepy", traits=replace(Traits(), blinks_per_min=200))
    with pytest.raises(Stopped):
        run_with(study, stop_at(9000), "stopped")
    found = {
        s["participant"]: s
        for s in json.loads(cli("status", study.folder, "--json").out)["sessions"]
    }
    assert [found[code]["usable"] for code in ("good", "sleepy", "stopped")] == [True, False, False]
    assert found["good"]["samples"] == len(good.samples)
    assert found["good"]["cues"] == (good.events["event"] == "cue_shown").sum()
    assert "under 75% of samples are valid" in found["sleepy"]["faults"]
    assert "NOT USABLE: 7 trials are still to do" in cli("status", study.folder).out


def test_dropped_frames_are_counted_and_spoil_only_a_real_session(study_with):
    def dropping(devices):
        flip, flips = devices.display.flip, iter(range(10**9))

        def sometimes_late():
            devices.clock.now_ms += 1000 / 60 * (next(flips) % 19 == 0)
            flip()

        devices.display.flip = sometimes_late
        return devices

    study = study_with()
    real = judge(run_with(study, dropping, "a", REAL, traits=Traits()))
    assert real.dropped_frames / real.frames == pytest.approx(1 / 20, rel=0.05)
    assert real.faults == ["over 1% of frames were dropped"]
    assert judge(run_with(study, dropping, "b", traits=Traits())).usable


def test_a_recording_names_no_user_or_host(study_with, monkeypatch):
    for name in ("LOGNAME", "USER", "USERNAME"):
        monkeypatch.setenv(name, "ada-the-assistant")
    study = study_with()
    recording = simulate_session(study, "p")
    texts = [*recording.session.values()]
    texts += [table.select_dtypes(exclude="number").to_csv() for table in recording.tables.values()]
    words = set(re.findall(r"[\w.-]+", " ".join(map(str, texts))))
    assert "simulated" in words
    assert not words & {getpass.getuser(), socket.gethostname(), *study.folder.parts[1:-1]}
