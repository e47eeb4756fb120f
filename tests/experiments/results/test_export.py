"""The BIDS export, read back as a stranger would, and judged by the official validator."""

import getpass
import gzip
import json
import math
import re
import shutil
import socket
import subprocess
import sys
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from experiments.results import cohort
from experiments.results.exporting import export_sessions
from experiments.session.interruptions import Stopped
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from highlighter import load_recording
from highlighter.bids.files import LabelMaker, write_tsv
from highlighter.bids.physio import write_physio
from highlighter.bids.run import Run
from highlighter.bids.timing import RegularRows
from highlighter.geometry import Screen
from highlighter.notes import collect_notes
from highlighter.recording.hdf5 import write_hdf5
from highlighter.recording.launches import read_launches
from highlighter.recording.model import REAL
from highlighter.trackers.iohub.samples import Converter
from highlighter.trackers.tobii.gaze import GazeReceiver
from highlighter.tracking.base import GAZE_COLUMNS
from tests.support.bids import require_valid
from tests.support.bids_round_trip import require_same_fixations
from tests.support.fake_tobii import CLOCK_AHEAD_US, DEVICE_ORIGIN_US, Native
from tests.support.paths import FIXTURES
from tests.support.studies import make_study, run_with, stop_at

FORMAT_1 = FIXTURES / "format-1"
SCREEN_PX = Screen().size_px
OTHER_SCREEN = Screen(width_px=1280, height_px=1024, width_cm=34, distance_cm=55)
ON_IMAGE_PX, ELSEWHERE_PX = (900, 500), (1100, 700)


def table(path):
    names = None if path.suffix == ".tsv" else sidecar(path)["Columns"]
    return pd.read_csv(path, sep="\t", names=names, na_values="n/a", keep_default_na=False)


def sidecar(path):
    return json.loads(path.with_name(path.name.split(".")[0] + ".json").read_bytes())


def file_of(dataset, code, ending, run=1):
    subject = table(dataset / "participants.tsv").set_index("code")["participant_id"][code]
    (path,) = dataset.glob(f"{subject}/beh/*_run-{run}_{ending}")
    return path


def rerecord(study, code, tracker, details, tabulate_samples):
    """Give a simulated session another tracker's samples, on a clock that began long before."""
    recording = run_with(study, lambda devices: devices, code, REAL)
    tables = {
        name: each.assign(
            **{
                column: each[column] + CLOCK_AHEAD_US / 1000
                for column in each.filter(regex="^(t|onset|offset|started)_ms$")
            }
        )
        for name, each in recording.tables.items()
    }
    t_ms = tables["samples"]["t_ms"].to_numpy()
    on_image = np.zeros(len(t_ms), bool)
    for step in tables["steps"].query("shows == 'image'").itertuples():
        on_image |= (step.onset_ms <= t_ms) & (t_ms < step.offset_ms)
    points_px = np.where(on_image[:, None], ON_IMAGE_PX, ELSEWHERE_PX)
    rows, extra_columns = tabulate_samples(t_ms, points_px)
    tables["samples"] = pd.DataFrame(rows, columns=[*GAZE_COLUMNS, *extra_columns], dtype=float)
    tables["samples"].insert(0, "launch", 1)
    tables["launches"] = tables["launches"].assign(
        tracker=tracker, tracker_details=json.dumps(details)
    )
    study.recording_path(code).unlink()
    write_hdf5(replace(recording, **tables), study.recording_path(code))


def tobii_samples(t_ms, points_px):
    """It omits 10 samples in 500, loses the right eye in 1, and sends two in the wrong order."""
    native, gaze = Native(is_old_sdk=False), GazeReceiver(SCREEN_PX, None, pytest.fail)
    for index in [1, 0, *range(2, len(t_ms))]:
        point = tuple(points_px[index] / SCREEN_PX)
        if not 200 <= index % 500 < 210:
            right = None if index % 500 == 5 else point
            gaze.on_gaze(native.gaze_data(round(t_ms[index] * 1000), point, right))
    return list(gaze.samples), gaze.extra_columns


def eyelink_samples(t_ms, points_px):
    """The right eye alone, with the pupil's area."""
    converter = Converter((0, 0, *SCREEN_PX), SCREEN_PX, mixes_in_pupils=False)
    shared = dict.fromkeys(("device_time", "logged_time", "confidence_interval", "delay"), 0)
    shared |= {"type": 51, "eye": 22, "status": 0, "pupil_measure1": 900, "pupil_measure1_type": 70}
    events = [
        shared | {"time": t / 1000, "gaze_x": x, "gaze_y": y}
        for t, (x, y) in zip(t_ms.tolist(), points_px.tolist(), strict=True)
    ]
    return converter.convert(events, 0), converter.extra_columns


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Real sessions of every kind, beside a rehearsal and someone who withdrew."""
    study = make_study(tmp_path_factory.mktemp("lab") / "study", 4, "quick", size_px=(840, 525))
    rig = study.manifest.rig.model_copy(update={"chin_rest": "yes", "lighting": "dim"})
    study.save_manifest(study.manifest.model_copy(update={"rig": rig}))
    rerecord(study, "Zoë 007", "tobii", {"model": "T60 XL", "serial_number": "S1"}, tobii_samples)
    eyelink = {"iohub_class": "eyetracker.hw.sr_research.eyelink.EyeTracker"}
    rerecord(study, "a-b", "iohub", eyelink, eyelink_samples)
    with pytest.raises(Stopped):
        run_with(study, stop_at(8000), "ab", REAL)
    moved = Study(study.folder)
    moved.manifest = study.manifest.model_copy(update={"screen": OTHER_SCREEN})
    run_with(moved, lambda devices: devices, "ab", REAL)
    with pytest.raises(Stopped):
        run_with(study, stop_at(8000), "李", REAL)
    simulate_session(study, "rehearsal")
    run_with(study, lambda devices: devices, "gone", REAL)
    study.withdrawal_path("gone").touch()
    return study


@pytest.fixture(scope="module")
def dataset(lab):
    export_sessions(lab, lab.folder.with_name("bids"))
    return lab.folder.with_name("bids")


@pytest.fixture(scope="module")
def rehearsed(tmp_path_factory):
    """A reference study: one simulated observer, one mouse, and one launch that died at once."""

    def as_mouse(devices):
        poll, tracker = devices.tracker.poll, devices.tracker
        tracker.info, tracker.calibrator = replace(tracker.info, kind="mouse"), None
        tracker.poll = lambda: [(*sample[:3], *sample[1:3]) for sample in poll()]
        return devices

    def dying(devices):
        devices.tracker.poll = lambda: 1 / 0
        return devices

    folder = tmp_path_factory.mktemp("rehearsed")
    study = make_study(folder / "study", 2, "reference", size_px=(840, 525))
    run_with(study, lambda devices: devices, "E1", group="expert")
    run_with(study, as_mouse, "N1", "mouse", group="novice")
    with pytest.raises(ZeroDivisionError):
        run_with(study, dying, "N2", group="novice")
    export_sessions(study, folder / "bids")
    return folder / "bids"


@pytest.fixture(scope="module")
def of_format_1(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    export_sessions(Study.open(shutil.copytree(FORMAT_1, folder / "study")), folder / "bids")
    return folder / "bids"


@pytest.fixture(params=["dataset", "rehearsed", "of_format_1"])
def each_dataset(request):
    return request.getfixturevalue(request.param)


def test_the_official_validator_finds_no_error_and_misses_only_what_we_cannot_know(each_dataset):
    require_valid(each_dataset)


def test_an_import_gives_the_same_fixations(each_dataset, tmp_path):
    require_same_fixations(Study.open(each_dataset.with_name("study")), each_dataset, tmp_path)


def test_what_the_validator_misses(each_dataset):
    paths = list(each_dataset.rglob("*_physio.tsv.gz"))
    assert paths
    for path in paths:
        run = re.fullmatch(r"(.*)_recording-eye[123]_physio\.tsv\.gz", path.name)[1]
        about = sidecar(path)
        assert about["PhysioType"] == "eyetrack"
        assert about["x_coordinate"]["Units"] == about["y_coordinate"]["Units"] == "pixel"

        screen = sidecar(path.with_name(f"{run}_events.tsv"))["StimulusPresentation"]
        (width_m, height_m), (width_px, height_px) = (
            screen[name] for name in ("ScreenSize", "ScreenResolution")
        )
        assert (screen["ScreenDistance"], width_m) in ((0.635, 0.517), (0.55, 0.34))
        assert width_m / height_m == pytest.approx(width_px / height_px)

        cells = re.split(r"[\t\n]", gzip.decompress(path.read_bytes()).decode().strip())
        assert all(cell == "n/a" or math.isfinite(float(cell)) for cell in cells)
        t_s = table(path)["timestamp"].to_numpy()
        assert len(cells) == len(t_s) * len(about["Columns"])
        assert about["timestamp"]["Units"] == "s"
        assert (np.diff(t_s) > 0).all()
        by_row_s = about["StartTime"] + np.arange(len(t_s)) / about["SamplingFrequency"]
        assert by_row_s == pytest.approx(t_s, abs=1e-4)
        assert about["SamplingFrequency"] == pytest.approx(60)


def test_the_sessions_that_count_are_listed_under_their_own_codes(dataset, lab):
    people = table(dataset / "participants.tsv").set_index("code")
    assert set(people.index) == {"Zoë 007", "a-b", "ab", "李"}
    assert sorted(people["participant_id"]) == sorted(p.name for p in dataset.glob("sub-*"))
    assert people["participant_id"]["ab"] == "sub-ab"
    session = load_recording(lab.recording_path("ab")).session
    assert people.loc["ab", ["condition", "trainer", "runs", "trials_left"]].tolist() == [
        *(session["condition"], session["trainer"], 2, 0)
    ]
    assert people["trials_left"]["李"] > 0
    assert "SIMULATED" not in (dataset / "dataset_description.json").read_text()
    assert "not come from real observers, but from simulated" in (dataset / "README").read_text()


def test_labels_never_collide_and_do_not_depend_on_who_else_took_part():
    alone = LabelMaker().make_label("a-b")
    labels = LabelMaker()
    made = [labels.make_label(name) for name in ("ab", "AB", "a b", "a-b", alone, "李", "王")]
    assert made[3] == alone
    assert len({label.lower() for label in made}) == len(made)
    assert all(re.fullmatch("[A-Za-z0-9]+", label) for label in made)


def test_events_and_fixations_line_up_with_a_known_gaze(dataset):
    events = table(file_of(dataset, "Zoë 007", "events.tsv")).query("trial_type == 'image'")
    path = file_of(dataset, "Zoë 007", "recording-eye3_physio.tsv.gz")
    samples, about = table(path), sidecar(path)
    by_row_s = about["StartTime"] + samples.index / about["SamplingFrequency"]
    for t_s in (samples["timestamp"].to_numpy(), by_row_s.to_numpy()):
        is_shown = np.any(
            [(e.onset <= t_s) & (t_s < e.onset + e.duration) for e in events.itertuples()], axis=0
        )
        expected_px = np.where(is_shown[:, None], ON_IMAGE_PX, ELSEWHERE_PX)
        gaze_px = samples[["x_coordinate", "y_coordinate"]].dropna()
        assert (gaze_px == expected_px[gaze_px.index]).all(axis=None)
    assert about["OmittedSamples"] == len(samples) - len(gaze_px) >= 50
    assert about["MaximalTimestampDeviation"] < 0.01
    assert "SamplingFrequencyChanges" not in about

    fixations = table(file_of(dataset, "Zoë 007", "recording-eye3_physioevents.tsv.gz"))
    assert np.allclose(fixations[["x", "y"]], ON_IMAGE_PX)
    onsets_s = fixations.groupby("trial")["onset"].min()
    assert onsets_s.tolist() == pytest.approx(events["onset"].tolist(), abs=0.2)
    assert fixations["duration"].sum() == pytest.approx(events["duration"].sum(), rel=0.1)


@pytest.mark.parametrize("rate_hz", [60, 60.1, 58])
@pytest.mark.parametrize("stamps", ["steady", "jittered", "in threes"])
def test_only_omitted_samples_get_a_blank_row(rate_hz, stamps):
    random = np.random.default_rng(1)
    number = np.arange(90_000)
    late = {
        "steady": 0,
        "jittered": random.uniform(0, 0.3, len(number)),
        "in threes": 2 - number % 3,
    }
    t_ms = (number + late[stamps]) * 1000 / rate_hz
    is_sent = (number % 900 < 300) | (number % 900 >= 312)
    rows = RegularRows.from_times(t_ms[is_sent], 60)
    assert rows.of_samples.tolist() == number[is_sent].tolist()
    assert rows.t_ms[rows.of_samples].tolist() == t_ms[is_sent].tolist()
    assert rows.rate_hz == pytest.approx(rate_hz, rel=1e-4)


@pytest.mark.parametrize(
    ("first_hz", "later_hz", "trial"), [(60, 33, 4), (33, 60, 4), (60, 30, 4), (60, 33, 1)]
)
def test_a_change_of_rate_is_told(lab, tmp_path, first_hz, later_hz, trial):
    recording = load_recording(lab.recording_path("Zoë 007"))
    steps, samples = recording.steps, recording.samples
    start_ms, end_ms = samples["t_ms"].agg(["min", "max"])
    change_ms = steps["onset_ms"][steps["trial"] >= trial].min()
    t_ms = np.r_[start_ms : change_ms : 1000 / first_hz, change_ms : end_ms : 1000 / later_hz]
    rates_hz = np.where(steps["trial"] >= trial, later_hz, first_hz)
    recording = replace(
        recording,
        samples=samples.head(len(t_ms)).reindex(range(len(t_ms))).assign(launch=1, t_ms=t_ms),
        steps=steps.assign(tracker_rate_hz=rates_hz),
        launches=recording.launches.assign(tracker_rate_hz=rates_hz[0]),
    )
    (tmp_path / "beh").mkdir()
    run = Run.cut_from(
        recording, read_launches(recording)[1], recording.calibrations, "t", tmp_path, ""
    )
    with collect_notes() as notes:
        write_physio(run, ["both"])
    assert "the tracker's rate changed" in notes[0]

    path = run.make_path("recording-eye3_physio.tsv.gz")
    timestamps_s, about = table(path)["timestamp"], sidecar(path)
    slip_s = (timestamps_s - timestamps_s.index / about["SamplingFrequency"]).abs().max()
    assert about["MaximalTimestampDeviation"] == pytest.approx(slip_s, abs=1e-4)
    if trial > 1:
        onset_s = pytest.approx((change_ms - start_ms) / 1000)
        change = {"Onset": onset_s, "NominalSamplingFrequency": later_hz}
        assert about["SamplingFrequencyChanges"] == [change]
        assert "OmittedSamples" not in about


def test_each_tracker_keeps_its_eyes_and_pupils(dataset, rehearsed, lab):
    left, right = (file_of(dataset, "Zoë 007", f"*eye{n}_physio.tsv.gz") for n in (1, 2))
    about = sidecar(left)
    assert (about["RecordedEye"], sidecar(right)["RecordedEye"]) == ("left", "right")
    assert (about["Manufacturer"], about["ManufacturersModelName"]) == ("Tobii", "T60 XL")
    assert about["pupil_size"] == {"Description": "The pupil's diameter.", "Units": "mm"}
    assert table(left).loc[5, "pupil_size"] == 3.5
    assert table(right).loc[5, ["x_coordinate", "pupil_size"]].isna().all()
    assert table(left)["gaze_origin_in_user_coordinate_system_x"][0] == -31
    sent_us = load_recording(lab.recording_path("Zoë 007")).samples["device_time_stamp"]
    assert table(left)["device_time_stamp"].dropna().tolist() == sorted(sent_us)
    assert sent_us.min() > DEVICE_ORIGIN_US

    only = file_of(dataset, "a-b", "*_physio.tsv.gz")
    assert (sidecar(only)["RecordedEye"], sidecar(only)["Manufacturer"]) == ("right", "SR Research")
    assert "area" in sidecar(only)["pupil_size"]["Description"]
    assert set(table(only)["pupil_size"]) == {900}
    assert len(table(file_of(dataset, "a-b", "recording-eye2_physioevents.tsv.gz")))
    assert sidecar(file_of(rehearsed, "N1", "*_physio.tsv.gz"))["RecordedEye"] == "cyclopean"


def test_each_launch_is_a_run_with_its_own_rig_and_all_of_its_events(dataset, lab):
    recording = load_recording(lab.recording_path("ab"))
    paths = [file_of(dataset, "ab", "events.tsv", run) for run in (1, 2)]
    screens = [sidecar(path)["StimulusPresentation"] for path in paths]
    assert [screen["ScreenResolution"] for screen in screens] == [[1920, 1200], [1280, 1024]]
    assert screens[0]["HeadStabilization"] == "chin rest"

    events = pd.concat(map(table, paths))
    assert set(events["trial_type"]) <= set(sidecar(paths[0])["trial_type"]["Levels"])
    kinds = [
        *("trial" for _ in range(len(recording.trials))),
        *(*recording.steps["shows"], *recording.events["event"], *recording.calibrations["kind"]),
        *recording.targets["kind"] + "_target",
        *["response"] * len(recording.responses),
        *["drift"] * len(recording.drift),
        *["log"] * len(recording.log),
    ]
    assert sorted(events["trial_type"]) == sorted(kinds)
    assert set(events["status"].dropna()) == {"completed", "interrupted"}
    for shown in events.query("trial_type == 'image'").itertuples():
        copy = dataset / "stimuli" / shown.stim_file
        assert copy.read_bytes() == lab.image_files.paths[shown.stimulus].read_bytes()

    path = file_of(dataset, "ab", "recording-eye3_physio.tsv.gz", run=2)
    hits = table(paths[1]).query("trial_type == 'cue_hit'")
    hits = hits.merge(table(path), left_on="onset", right_on="timestamp")
    assert len(hits) == (recording.events["event"] == "cue_hit").sum() > 0
    off_px = np.hypot(hits["x"] - hits["x_coordinate"], hits["y"] - hits["y_coordinate"])
    assert off_px.max() <= 1.25 * OTHER_SCREEN.px_per_deg

    about, attempts = sidecar(path), recording.calibrations.query("launch == 2")
    assert about["CalibrationCount"] == (attempts["kind"] == "calibration").sum()
    assert [640, 512] in about["CalibrationPosition"]
    assert about["AverageCalibrationError"] == pytest.approx(attempts["accuracy_deg"].mean())
    assert about["MaximalCalibrationError"] > attempts["accuracy_deg"].max()


def test_rehearsals_are_labelled_and_a_reference_keeps_groups_and_answers(rehearsed):
    for name in ("dataset_description.json", "README"):
        assert "REHEARSED AND SIMULATED" in (rehearsed / name).read_text()
    people = table(rehearsed / "participants.tsv")
    assert people["group"].tolist() == ["expert", "novice", "novice"]
    assert people["source"].tolist() == ["simulated", "mouse", "simulated"]
    assert "SIMULATED" in str(sidecar(file_of(rehearsed, "E1", "*eye1_physio.tsv.gz")))
    trial = table(file_of(rehearsed, "E1", "events.tsv")).query("trial == 2")
    assert trial["trial_type"].tolist() == [
        *("trial", "cross", "left", "drift", "right", "image", "text", "response")
    ]
    question, answer = trial.iloc[-2], trial.iloc[-1]
    assert question["message"] == "S: same D: different U: unable to tell"
    assert answer["key"] in {"s", "d", "u"}
    assert answer["onset"] - question["onset"] == pytest.approx(answer["response_time"], abs=1e-5)
    fixations = table(file_of(rehearsed, "E1", "*_physioevents.tsv.gz"))
    assert set(fixations["step"]) == {2, 3, 4}


@pytest.mark.parametrize("name", ["default", "roads2016", "tobii"])
def test_the_fixations_are_those_that_are_scored(cli, tmp_path, name):
    study = shutil.copytree(FORMAT_1, tmp_path / "study")
    result = json.loads(cli("export", study, tmp_path / "bids", "--filter", name, "--json").out)
    assert [each["code"] for each in result["participants"]] == ["sim001", "sim002"]
    path = file_of(tmp_path / "bids", "sim001", "*_physioevents.tsv.gz")
    assert sidecar(path)["FixationFilter"] == result["filter"] == name

    assert cli("score", study, "--filter", name).status == 0
    scored = pd.read_csv(study / "results" / "fixations.csv").query("observer == 'sim001'")
    exported = pd.concat(map(table, sorted(path.parent.glob("*_physioevents.tsv.gz"))))
    exported = exported[exported["trial"].isin(scored["trial"])]
    assert len(scored)
    assert exported["y"].tolist() == pytest.approx((scored["y"] + 20).tolist(), abs=1e-5)
    assert (exported["duration"] * 1000).tolist() == pytest.approx(
        list(scored["duration_ms"]), abs=1e-3
    )


def test_text_stays_text_in_one_cell(tmp_path):
    texts = ["=1+1", " -A1", "a\tb\r\nc", '"quoted', "Zoë", ""]
    write_tsv(pd.DataFrame({"text": texts, "number": -1.5}), tmp_path / "t.tsv")
    lines = (tmp_path / "t.tsv").read_text(encoding="utf-8").splitlines()
    assert [line.split("\t")[1] for line in lines[1:]] == ["-1.5"] * len(texts)
    assert table(tmp_path / "t.tsv")["text"].fillna("").tolist() == [
        *("'=1+1", "'-A1", "a b c", '"quoted', "Zoë", "")
    ]


def test_it_names_no_path_user_or_host(dataset):
    private = (str(dataset.parents[1]), sys.prefix, getpass.getuser(), socket.gethostname())
    pattern = "|".join(rf"(?<!\w){re.escape(each)}(?!\w)" for each in private)
    for path in dataset.rglob("*"):
        if path.is_file() and path.suffix != ".png":
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            assert not re.search(pattern, data.decode()), path


def test_it_is_written_whole_or_not_at_all_and_over_nothing(cli, lab, tmp_path):
    study, target = Study(shutil.copytree(lab.folder, tmp_path / "study")), tmp_path / "bids"
    (study.sessions / "zz.h5").write_bytes(b"damaged")
    assert "zz.h5" in cli("export", study.folder, target).err
    assert list(tmp_path.iterdir()) == [study.folder]

    (study.sessions / "zz.h5").unlink()
    target.mkdir()
    assert (
        "unfinished, and are exported as far as they got: 李"
        in cli("export", study.folder, target).out
    )
    assert (target / "dataset_description.json").exists()
    again = cli("export", study.folder, target)
    assert again.status == 1
    assert "nothing is ever overwritten" in again.err
    assert sorted(tmp_path.iterdir()) == [target, study.folder]


def test_no_session_is_held_after_it_is_written(lab, tmp_path, monkeypatch):
    loaded, held = [], []

    def load(path):
        held.append(sum(each() is not None for each in loaded))
        recording = load_recording(path)
        loaded.append(weakref.ref(recording.samples))
        return recording

    monkeypatch.setattr(cohort, "load_recording", load)
    export_sessions(lab, tmp_path / "bids")
    assert len(held) >= 4
    assert max(held) <= 1


def test_it_needs_no_psychopy(tmp_path):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['psychopy', 'PyQt6', 'pyglet']));"
        "from experiments.cli import main; main()"
    )
    study = shutil.copytree(FORMAT_1, tmp_path / "study")
    command = [sys.executable, "-c", program, "export", study, tmp_path / "new" / "bids"]
    assert b"SIMULATED" in subprocess.run(command, capture_output=True, check=True).stdout
