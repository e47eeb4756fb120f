"""The rig, and the checks that need no window."""

import io
import json
import re
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from experiments.lab.readiness import FAILED, NOTE, OK, WAIVED, changes, hardware, materials
from experiments.results.study_scores import score_sessions
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from experiments.study.participants import read_register
from highlighter.geometry import Screen
from highlighter.recording.model import REAL
from highlighter.tracking.base import TrackerInfo
from highlighter.tracking.rate import find_true_rate_hz, measure_rate_hz
from tests.support.studies import run_with

RIG = "--screen", "1920x1080", "--screen-width-cm", 53.1, "--distance-cm", 70


@pytest.fixture
def answering(monkeypatch):
    """Type these lines at the questions, on a computer where no check opens anything."""
    monkeypatch.setattr("experiments.lab.devices.check_all", lambda study, setup: [])
    monkeypatch.setattr(
        "experiments.cli.rig_questions._list_monitor_sizes", lambda: {1: "1366x768", 2: "1920x1080"}
    )
    return lambda *lines: monkeypatch.setattr(
        sys, "stdin", io.StringIO("".join(f"{n}\n" for n in lines))
    )


def statuses(checks):
    return {check.check: check.status for check in checks}


def test_check_asks_for_the_rig_once_and_the_images_scale_follows(study_with, cli, answering):
    study = study_with()
    answering("2", "", "53,1 cm", "70", "Y", "dim; no daylight")
    assert cli("check", study.folder).status == 0
    answering()
    assert cli("check", study.folder).err == ""
    study = Study.open(study.folder)
    assert study.manifest.screen == Screen(
        width_px=1920, height_px=1080, width_cm=53.1, distance_cm=70
    )
    assert study.stimuli["px_per_deg"].unique() == pytest.approx([44.18], abs=0.01)
    launch = simulate_session(study, "p").launches.iloc[0]
    assert (study.manifest.rig.monitor, launch.chin_rest, launch.lighting) == (
        2,
        "yes",
        "dim; no daylight",
    )


def test_a_later_rig_changes_no_earlier_score(study_with, cli, answering):
    study = study_with()
    run_with(study, lambda devices: devices, source=REAL)
    before = score_sessions(study).scores
    answering()
    assert "93% as large" in cli("check", study.folder, *RIG).err
    assert score_sessions(Study.open(study.folder)).scores.equals(before)


@pytest.mark.parametrize(
    ("arguments", "lines", "message"),
    [
        ((), (), "The rig is not stated"),
        ((), ("1", "", "531"), "not a length from 10 to 250 cm"),
        ((*RIG[:3], 531, *RIG[4:]), (), "no screen tracker covers"),
        ((*RIG[:5], 700), (), "no screen tracker covers"),
    ],
)
def test_geometry_is_never_assumed_or_absurd(study_with, cli, answering, arguments, lines, message):
    study = study_with()
    stored = study.manifest_path.read_bytes()
    answering(*lines)
    assert message in cli("check", study.folder, *arguments).err
    assert study.manifest_path.read_bytes() == stored


def test_a_real_run_refuses_a_simulated_reference_and_an_assumed_screen(study_with, cli):
    study = study_with()
    assert "reference is simulated" in cli("run", study.folder, "p").err
    study.reference.drop(columns="source").to_csv(study.reference_path, index=False)
    assert "assumes the paper's screen" in cli("run", study.folder, "p").err
    assert read_register(study) == []
    assert next(materials.check_rig(study, is_waived=True)).status == WAIVED


@pytest.mark.parametrize(
    ("path", "old", "new", "named"),
    [
        ("protocol.toml", "sd_deg = 0.25", "sd_deg = 0.4", "protocol.cue.sd_deg (was 0.25)"),
        ("protocol.toml", "= 3000 }", "= 300 }", "protocol.phases.pre.steps[2].duration_ms"),
        ("study.toml", "seed = 1", "seed = 2", "seed (was 1)"),
        ("reference.csv", "sim-expert-01,expert", "sim-expert-01,novice", "reference"),
        ("protocol.toml", "# A calibration has", "# A comment is no change.", ""),
    ],
)
def test_a_change_in_the_middle_of_a_study_is_noticed(study_with, caplog, path, old, new, named):
    study = study_with()
    run_with(study, lambda devices: devices, "first", REAL)
    text = (study.folder / path).read_text()
    assert old in text
    (study.folder / path).write_text(text.replace(old, new))
    study = Study.open(study.folder)
    (check,) = changes.Changes(study, is_rehearsal=False, is_accepted=False).check_study()
    assert check.status == (FAILED if named else OK)
    assert named in check.detail
    (check,) = changes.Changes(study, is_rehearsal=False, is_accepted=True).check_study()
    assert check.status == (NOTE if named else OK)

    run_with(study, lambda devices: devices, "second", REAL)
    assert statuses(
        changes.Changes(study, is_rehearsal=False, is_accepted=False).check_study()
    ) == {"Same design": OK}
    score_sessions(study)
    assert ("second had another design than first" in caplog.text) == bool(named)


def test_a_changed_image_is_refused_even_with_changes_accepted(study_with):
    study = study_with()
    name = run_with(study, lambda devices: devices, source=REAL).images["stimulus"][0]
    Image.new("L", (1680, 1050), 128).save(study.images / f"{name}.png")
    checks = changes.Changes(
        Study.open(study.folder), is_rehearsal=False, is_accepted=True
    ).check_study()
    assert statuses(checks)["Same images"] == FAILED


def test_a_nearly_full_disk_is_refused(study_with, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1e9))
    study = study_with("expert")
    assert [materials.check_disk(study, hz, 40).status for hz in (60, 1200)] == [OK, FAILED]


@pytest.mark.parametrize(
    ("true_hz", "latency_ms", "expected"),
    [
        (60, 30, (OK, OK)),
        (30, 30, (NOTE, OK)),
        (15, 30, (FAILED, OK)),
        (120, 300, (NOTE, FAILED)),
        (60, -500, (OK, FAILED)),
    ],
)
def test_rate_and_latency_are_measured(true_hz, latency_ms, expected):
    captured_ms = np.delete(np.arange(0, 1500, 1000 / true_hz), range(10, 20))  # With a blink.
    heard = hardware.StreamMeasures(captured_ms, [latency_ms] * len(captured_ms), [])
    found = statuses(hardware.check_timing(heard, 60, is_waived=False))
    assert (found["Sampling rate"], found["Latency"]) == expected
    assert FAILED not in statuses(hardware.check_timing(heard, 60, is_waived=True)).values()


def test_distance_and_display_area_are_compared_with_the_rig():
    def distance(measured_cm):
        return hardware.check_distance(
            hardware.StreamMeasures([], [], measured_cm), Screen(), can_wait=False
        ).status

    assert [distance(each) for each in ([60], [75], [])] == [OK, FAILED, NOTE]
    areas_cm = (51.7, 32.3), (47.5, 29.7), (51.7, 29.1), None
    found = [
        hardware.check_display_area(area, Screen(), is_waived=False).status for area in areas_cm
    ]
    assert found == [OK, FAILED, FAILED, NOTE]


def test_check_reports_all_it_can_without_a_screen_or_tracker(study_with, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "tobii_research", None)
    monkeypatch.setitem(sys.modules, "pyglet", None)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    result = cli("check", study_with().folder, *RIG, "--json")
    found = {check["check"]: check["status"] for check in json.loads(result.out)["checks"]}
    assert result.status == 1
    assert [name for name in found if found[name] == FAILED] == ["Reference", "Tracker", "Window"]
    assert found["Cue"] == found["Disk"] == found["Rig"] == OK


def test_another_rate_or_geometry_than_the_last_participants_is_refused(study_with):
    study = study_with()
    run_with(study, lambda devices: devices, source=REAL)

    def found(rate_hz):
        return next(
            changes.Changes(study, is_rehearsal=False, is_accepted=False).check_rig(
                TrackerInfo("simulated", rate_hz)
            )
        )

    assert found(60).status == OK
    assert "tracker_rate_hz (was 60, is 120)" in found(120).detail
    study.save_manifest(study.manifest.model_copy(update={"screen": Screen(distance_cm=80)}))
    assert found(60).status == FAILED


def test_a_damaged_recording_keeps_nobody_waiting_and_can_be_withdrawn(study_with, cli):
    study = study_with()
    for code in "ab":
        simulate_session(study, code)
    study.recording_path("a").write_bytes(study.recording_path("a").read_bytes()[:5000])
    assert statuses(changes.Changes(study, is_rehearsal=True, is_accepted=False).check_study()) == {
        "Same design": OK
    }
    assert cli("score", study.folder).status == 1
    cli("withdraw", study.folder, "a")
    assert cli("score", study.folder).status == 0


def test_gaps_and_bursts_do_not_change_the_measured_rate():
    t_ms = np.arange(120) * 1000 / 120
    assert measure_rate_hz(np.delete(t_ms, [*range(20, 40), 70])) == pytest.approx(120)
    assert measure_rate_hz(t_ms[::2].repeat(2)) == pytest.approx(120, rel=0.02)
    few = hardware.StreamMeasures(t_ms[:30], [30] * 30, [])
    assert statuses(hardware.check_timing(few, 120, is_waived=False))["Samples"] == NOTE


@pytest.mark.parametrize("loss", [0.3, 0.5, 0.6, 0.8])
def test_samples_omitted_at_random_are_not_taken_for_a_slower_rate(loss):
    t_ms = np.arange(360) * 1000 / 60
    for seed in range(20):
        kept_ms = t_ms[np.random.default_rng(seed).random(len(t_ms)) > loss]
        assert find_true_rate_hz(kept_ms, 60) in (60, None)


def test_asking_again_offers_what_is_saved(study_with, cli, answering, monkeypatch):
    monkeypatch.setattr("experiments.cli.rig_questions._list_monitor_sizes", dict)
    study = study_with()
    answering()
    cli("check", study.folder, *RIG, "--no-chin-rest", "--lighting", "dim")
    answering("", "", "65", "", "")
    asked = cli("check", study.folder, "--ask")
    assert asked.status == 0
    assert re.findall(r"\[(.*?)\]", asked.err) == ["1920x1080", "53.1", "70.0", "no", "dim"]
    saved = Study.open(study.folder).manifest
    assert (saved.screen.distance_cm, saved.rig.chin_rest, saved.rig.lighting) == (65, "no", "dim")


def test_a_real_run_in_a_terminal_asks_for_the_rig_and_a_rehearsal_does_not(
    study_with, cli, answering, monkeypatch
):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("experiments.lab.devices.run_in_window", stop)
    study = study_with()
    answering("2", "", "53.1", "70", "yes", "dim")
    sys.stdin.isatty = lambda: True
    assert "monitor" not in cli("run", study.folder, "p", "--rehearsal").err
    assert "It had not begun to record" in cli("run", study.folder, "p", "--serial", "T1").err
    saved = Study.open(study.folder).manifest
    assert (saved.screen.distance_cm, saved.rig.monitor, saved.rig.serial) == (70, 2, None)
