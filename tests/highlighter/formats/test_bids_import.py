"""BIDS datasets as the specification and its converters write them, and our own export."""

import gzip
import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from experiments.results.exporting import export_sessions
from highlighter import import_gaze
from highlighter.errors import InputError
from tests.support.bids_round_trip import require_same_fixations
from tests.support.paths import FIXTURES
from tests.support.studies import make_study, run_with
from tests.support.visits import make_study_of_visits, visit

SHARED = {
    "PhysioType": "eyetrack",
    "SamplingFrequency": 100,
    "StartTime": -1,
    "SampleCoordinateSystem": "gaze-on-screen",
    "Columns": ["timestamp", "x_coordinate", "y_coordinate", "pupil_size"],
    "timestamp": {"Units": "ms"},
    "x_coordinate": {"Units": "pixel"},
    "y_coordinate": {"Units": "pixel"},
}
SCREEN = {
    "ScreenResolution": [1000, 800],
    "ScreenSize": [0.5, 0.4],
    "ScreenDistance": 0.573,
    "ScreenOrigin": ["top", "left"],
}
EVENTS = [
    ("onset", "duration", "trial_type", "stim_file"),
    (0, 0.5, "picture", "images/cat.png"),
    (0.2, 0, "key", "n/a"),
    (1, 0.8, "picture", "images/dog.png"),
]
RUN = "sub-01/ses-a/beh/sub-01_ses-a_task-look_run-1"
LEFT, RIGHT = (f"{RUN}_recording-eye{number}_physio.tsv.gz" for number in (1, 2))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".json":
        return path.write_text(json.dumps(content))
    text = "".join("\t".join(map(str, row)) + "\n" for row in content).encode()
    return path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)


def samples(x, y=300, times=range(5000, 8000, 10)):
    return [(t, x + t % 30 / 10 - 1, y, 900) for t in times]


def add_run(root, run=RUN):
    for number, (eye, x) in enumerate({"Left": 400, "Right": 420}.items(), start=1):
        write(root / f"{run}_recording-eye{number}_physio.json", {"RecordedEye": eye})
        write(root / f"{run}_recording-eye{number}_physio.tsv.gz", samples(x))


def describe(root, screen=(), **fields):
    write(root / "task-look_physio.json", SHARED | fields)
    write(root / "task-look_events.json", {"StimulusPresentation": SCREEN | dict(screen)})


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "dataset"
    write(root / "dataset_description.json", {"Name": "Looking"})
    describe(root)
    add_run(root)
    return root


def test_one_file_with_its_sidecar():
    read = import_gaze(FIXTURES / "exports" / "sub-01_task-a_recording-eye1_physio.tsv.gz")
    assert (read.format, read.rows, read.rate_hz, read.trials) == ("BIDS (left eye)", 100, 100, 1)
    assert read.table[["x", "y"]].median().tolist() == pytest.approx([699.8, 499.5], abs=0.06)


@pytest.mark.parametrize("named", [["."], [LEFT], [RIGHT], [RIGHT, LEFT], [".", RIGHT]])
def test_the_eyes_are_one_recording_however_they_are_named(root, named):
    write(root / f"{RUN}_recording-eye3_physio.json", {"RecordedEye": "cyclopean"})
    write(root / f"{RUN}_recording-eye3_physio.tsv.gz", samples(999))
    read = import_gaze([root / name for name in named])
    assert read.table[["left_x", "x", "right_x"]].median().tolist() == [400, 410, 420]
    assert (read.rows, read.format) == (300, "BIDS (both eyes)")
    labels = read.table[["observer", "session", "task", "run"]].drop_duplicates()
    assert labels.to_numpy().tolist() == [["sub-01", "a", "look", "1"]]
    assert read.table["px_per_deg"][0] == pytest.approx(20, abs=0.01)  # 1 cm at 57.3 cm.
    assert "one recording" in read.notes[0]


def test_eyes_with_their_own_times_and_losses(root):
    write(root / LEFT, [(5000, "n/a", "n/a", "n/a"), *samples(400, times=range(5010, 7000, 10))])
    write(root / RIGHT, samples(420, times=range(5002, 8000, 10)))
    table = import_gaze(root).table
    assert table["x"].round(-1).tolist() == [420] + [410] * 199 + [420] * 100


def test_the_rest_of_a_dataset_is_passed_over_quietly_and_other_exports_are_not(root):
    heart = f"{RUN}_recording-cardiac_physio"
    write(root / f"{heart}.json", {"Columns": ["cardiac"], "PhysioType": "generic"})
    write(root / f"{heart}.tsv.gz", [(1,), (2,)])
    write(root / "participants.tsv", [("participant_id",), ("sub-01",)])
    add_run(root, f"derivatives/clean/{RUN}")
    add_run(root, RUN.replace("run-1", "run-2"))
    plain = [("t_ms", "x", "y", "pixels"), (0, 1, 2, "screen"), (10, 1, 2, "screen")]
    write(root / "sourcedata" / "raw.tsv", plain)
    read = import_gaze(root)
    assert (read.rows, read.passed_over, len(read.notes)) == (600, {}, 1)
    assert set(read.table["trial"]) == {"1"}
    write(root.parent / "other_events.tsv", plain)
    assert import_gaze(root.parent).rows == 602
    with pytest.raises(InputError, match="not one of gaze samples"):
        import_gaze(root / f"{heart}.tsv.gz")


def test_events_give_trials_on_images_and_participants_give_groups(root):
    write(root / "task-look_events.tsv", EVENTS)
    add_run(root, RUN.replace("01", "02"))
    add_run(root, RUN.replace("01", "03"))
    people = [("participant_id", "group"), ("sub-01", "expert"), ("sub-02", "novice")]
    write(root / "participants.tsv", [*people, ("sub-03", "n/a")])
    (images := root / "stimuli" / "images").mkdir(parents=True)
    for name in ("cat", "dog"):
        Image.new("L", (400, 400)).save(images / f"{name}.png")
    read = import_gaze(root, groups=root / "participants.tsv", images=images, image_at="centre")
    assert read.reference.observers == {"expert": 1, "novice": 1}
    assert read.reference.observers_not_in_groups == ["sub-03"]
    assert read.table["stimulus"].tolist() == ["cat", "dog"] * 2
    found = read.table[["onset_ms", "duration_ms", "x", "y"]][:2]
    np.testing.assert_allclose(found, [[0, 500, 110, 100], [0, 800, 110, 100]], atol=0.1)
    # The first sample, at 5000 ms, came 1 s before the events' zero.
    whole = import_gaze(root / LEFT, all=True).table
    assert whole.groupby("stimulus")["t_ms"].min().to_dict() == {
        "": 5000,
        "cat.png": 6000,
        "dog.png": 7000,
    }


@pytest.mark.parametrize(("clock", "onsets"), [("timestamp", (5500, 5700)), ("n/a", (50, 70))])
def test_messages_give_trials(root, clock, onsets):
    columns = {"Columns": ["onset", "duration", "message"], "OnsetSource": clock}
    write(root / "task-look_physioevents.json", columns)
    rows = [(1, 0.2, "n/a"), (onsets[0], "n/a", "go 7"), (onsets[1], "n/a", "halt")]
    for eye in (LEFT, RIGHT):
        write(root / eye.replace("physio", "physioevents"), rows)
    table = import_gaze(root, trial_start="go", trial_end="halt", all=True).table
    assert table["t_ms"][table["trial"] == "7"].tolist() == list(range(5500, 5700, 10))
    assert set(table["trial"]) == {"", "7"}


def test_overlapping_events_give_trials_only_by_their_type(root):
    rows = [("Onset", "Duration", "Trial type"), (0, 1, "look"), (0.5, 0.1, "beep")]
    write(root / f"{RUN}_events.tsv", rows)
    assert "overlap" in import_gaze(root).notes[-1]
    assert import_gaze(root, trial_start="look").rows == 100


def test_the_quirks_of_eye2bids(root):
    """No units, the tracker's clock as StartTime, the last pixel as the size, and centimetres."""
    screen = {"ScreenResolution": [1919, 1079], "ScreenDistance": 60, "ScreenOrigin": None}
    units = {"x_coordinate": {"Units": "a.u."}, "y_coordinate": {"Units": "a.u."}, "timestamp": {}}
    describe(root, screen, StartTime=5000, EnvironmentCoordinates="bottom-left", **units)
    write(root / f"{RUN}_events.tsv", EVENTS[:2])
    read = import_gaze(root)
    assert (read.rows, read.rate_hz, read.table["y"][0]) == (300, 100, 1080 - 300)
    assert "px_per_deg" not in read.table
    for words in ("taken as pixels", "60 m away", "Check the StartTime"):
        assert words in " ".join(read.notes)


@pytest.mark.parametrize("options", [{}, {"units": "screen"}, {"origin": "bottom-left"}])
def test_gaze_from_the_bottom_is_turned_over_once(root, options):
    describe(root, {"ScreenOrigin": ["bottom", "left"]})
    assert import_gaze(root, **options).table["y"][0] == 800 - 300


def test_lengths_become_pixels(root):
    describe(root, x_coordinate={"Units": "mm"})
    assert import_gaze(root).table["x"].median() == 820


def test_a_draft_has_both_eyes_and_a_header(tmp_path):
    header = ["eye_timestamp", *(f"eye{n}_{axis}_coordinate" for n in (1, 2) for axis in "xy")]
    path = tmp_path / "sub-01_task-look_eyetrack.tsv.gz"
    write(path, [header, *((*row[:3], 420, 300) for row in samples(400))])
    about = {"SampleCoordinateUnits": "pixel", "RecordedEye": "Both"}
    write(tmp_path / "sub-01_task-look_eyetrack.json", about)
    read = import_gaze(path)
    assert (read.rate_hz, read.table["x"].median()) == (100, 410)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"Columns": ["timestamp", "x_coordinate", "y_coordinate"]}, "4 cells .* lists 3"),
        ({"Columns": None}, "no list of Columns"),
        ({"timestamp": {"Units": "s"}}, "give 0.1 Hz, but its sidecar says 100"),
        ({"SampleCoordinateSystem": "eye-in-head"}, "only gaze-on-screen"),
        ({"x_coordinate": {"Units": "rad"}}, "'rad', which cannot be turned into pixels"),
        ({"screen": {"ScreenOrigin": ["center", "center"]}}, "which way y grows"),
    ],
)
def test_a_sidecar_that_does_not_fit_is_refused(root, fields, words):
    describe(root, **fields)
    with pytest.raises(InputError, match=words):
        import_gaze(root)


def test_a_broken_or_missing_sidecar_is_named(root, tmp_path):
    (root / "task-look_physio.json").write_text('{"Columns": [')
    with pytest.raises(InputError, match=r"task-look_physio\.json is not valid JSON"):
        import_gaze(root)
    with pytest.raises(InputError, match=r"run-1_recording-eye1_physio\.json is missing"):
        import_gaze(shutil.copy(root / LEFT, tmp_path))


def test_any_value_in_a_sidecar_is_read_or_refused(root):
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
    write(root / f"{RUN}_events.tsv", EVENTS)

    @settings(max_examples=6)
    @given(st.sampled_from([*SHARED, *SCREEN]), leaves | st.lists(leaves, max_size=3))
    def check(field, value):
        describe(root, {field: value}, **{field: value})
        try:
            assert import_gaze(root, all=True).rows == 300
        except InputError as error:
            assert "sub-01" in str(error)

    check()


def test_a_study_of_visits_comes_back_whole_and_still_simulated(tmp_path):
    study = make_study_of_visits(tmp_path)
    visit(study, "p", hours=0)
    visit(study, "p", hours=24)
    export_sessions(study, tmp_path / "bids")
    read = require_same_fixations(study, tmp_path / "bids", tmp_path)
    assert set(read.table["session"]) == {"1", "2"}
    assert "it is simulated" in read.notes[-1]
    # The first exports had no tables, so the images themselves give their sizes.
    shutil.rmtree(tmp_path / "bids" / "derivatives")
    assert import_gaze(tmp_path / "bids").table.equals(read.table)
    next((tmp_path / "bids").rglob("*_events.json")).unlink()
    with pytest.raises(InputError, match="whether it is simulated"):
        import_gaze(tmp_path / "bids")


def test_images_that_were_shrunk_come_back_as_shown_or_at_their_own_size(tmp_path):
    study = make_study(tmp_path / "study", 3, "quick", size_px=(3840, 600), fit_to_screen=True)
    run_with(study, lambda devices: devices)
    export_sessions(study, tmp_path / "bids")
    shown = require_same_fixations(study, tmp_path / "bids", tmp_path).table
    (tmp_path / "originals").mkdir()
    for name in set(shown["stimulus"]):
        Image.new("1", (3840, 600)).save(tmp_path / "originals" / f"{name}.png")
    original = import_gaze(tmp_path / "bids", images=tmp_path / "originals").table
    columns = ["x", "y", "px_per_deg"]
    np.testing.assert_allclose(original[columns], 2 * shown[columns])
