"""Every made-up export gives its known values, and no file fits a format but its own."""

from pathlib import Path

import pytest

from highlighter import InputError, import_gaze
from highlighter.formats import recognition
from highlighter.formats.containers import START_BYTES
from highlighter.formats.known import list_containers, list_table_formats
from highlighter.formats.options import ImportOptions
from highlighter.formats.recognition import PLAIN, Recogniser
from highlighter.tables.file_bytes import read_bytes
from highlighter.tables.sheets import open_sheet
from tests.support.exports import PRO_LAB_HEADINGS, pro_lab_rows, write

MADE_UP = Path(__file__).parents[2] / "fixtures" / "exports"
SCREEN = {"screen": "1920x1080"}
FILLED = SCREEN | {"image_at": "fill"}
BIDS = "sub-01_task-a_recording-eye1_physio.tsv.gz"

# Rows, the rate in Hz, the share that is valid, the medians of x and y, trials and observers.
VALUES = {
    "prolab_metrics_events.tsv": (20, None, 1, 961.06, 502.42, 4, 2),
    "pygaze_tobii.tsv": (120, 60, 0.95, 501.65, 352.2, 2, 1),
    "psychopy_tobii_controller.tsv": (120, 60, 0.95, 501.6, 350.5, 1, 1),
    "gazepoint_all_gaze.csv": (120, 60, 0.9, 896.7, 351, 1, 1),
    "gazepoint_fixations.csv": (7, None, 1, 500, 350, 1, 1),
    "pupil_gaze_positions.csv": (200, 200, 0.85, 500.65, 649.25, 1, 1),
    "smi_samples.txt": (120, 120, 0.9, 897.95, 648.85, 2, 1),
    "pygaze_eyetribe.tsv": (120, 60, 0.95, 501.8, 647.9, 2, 1),
    "imotions.txt": (60, 60, 0.9333, 502.5, 648.5, 1, 1),
    "eyelink.asc": (250, 250, 0.9, 898.4, 649, 2, 1),
    BIDS: (100, 100, 1, 699.8, 499.5, 1, 1),
    "xyt_no_header.csv": (60, 60, 1, 700.9, 500.55, 1, 1),
    "xyt_spaces.txt": (60, 60, 1, 700.9, 500.55, 1, 1),
    "dataviewer_twin_columns.csv": (10, None, 1, 480.5, 280, 2, 1),
}
NEEDED = {
    "prolab_metrics_events.tsv": FILLED,
    "gazepoint_all_gaze.csv": SCREEN,
    "gazepoint_fixations.csv": SCREEN,
    "pupil_gaze_positions.csv": SCREEN,
    "smi_samples.txt": FILLED,
    "xyt_no_header.csv": {"column": {"x": "1", "y": "2", "t_ms": "3"}},
    "xyt_spaces.txt": {"column": {"t_ms": "time"}},
}


def describe(columns, **options):
    return {"column": dict(pair.split("=") for pair in columns.split(","))} | options


METRICS = describe(
    "x=FixationPointX,y=FixationPointY,duration_ms=Duration,onset_ms=Start,stimulus=Media",
    units="image-fraction",
    image_at="0,0,1920x1080",
)
SHARES = SCREEN | {"units": "fraction"}
# What a user might give who does not know that the format is recognised.
DESCRIBED = [
    ("prolab_metrics_events.tsv", METRICS),
    ("prolab_metrics_events.tsv", METRICS | {"all": True}),
    ("pygaze_tobii.tsv", {"trial_start": "start_trial", "trial_end": "stop_trial"}),
    (
        "gazepoint_all_gaze.csv",
        describe("t_ms=TIME(2000/01/01 00:00:00.000),x=BPOGX,y=BPOGY", **SHARES),
    ),
    (
        "gazepoint_fixations.csv",
        describe("x=FPOGX,y=FPOGY,onset_ms=FPOGS,duration_ms=FPOGD", **SHARES),
    ),
    (
        "pupil_gaze_positions.csv",
        describe("t_ms=gaze_timestamp,x=norm_pos_x,y=norm_pos_y", **SHARES),
    ),
    (
        "smi_samples.txt",
        describe("t_ms=Time,x=L POR X [px],y=L POR Y [px]", lost_at="0,0", **FILLED),
    ),
    ("pygaze_eyetribe.tsv", describe("t_ms=time,x=rawx,y=rawy", lost_at="0,0")),
    ("imotions.txt", describe("t_ms=TimeSignal,x=GazeX,y=GazeY", lost_at="-1,-1")),
]
# How the name of the one format that may fit each file begins.
OWN = {
    "prolab_metrics": "Tobii Pro Lab metrics",
    "prolab": "Tobii Pro Lab",
    "pygaze": "PyGaze",
    "psychopy_tobii": "psychopy_tobii_controller",
    "gazepoint": "Gazepoint",
    "pupil": "Pupil Core",
    "smi": "SMI",
    "imotions": "iMotions",
    "eyelink.asc": "EyeLink ASC",
    "dataviewer": "EyeLink Data Viewer",
    "analytics": "Tobii Analytics",
    "eprime": "E-Prime",
    "iohub": "PsychoPy ioHub",
    "sdk": "tobii_research",
    "studio": "Tobii Studio",
    "titta_gaze.": "Titta",
    BIDS: "BIDS",
}


def find_own_format(file):
    return [name for start, name in OWN.items() if file.startswith(start)][:1]


@pytest.mark.parametrize(
    ("name", "options"), [*((name, NEEDED.get(name, {})) for name in VALUES), *DESCRIBED]
)
def test_each_file_gives_its_values(name, options):
    read = import_gaze(MADE_UP / name, **options)
    assert read.format.startswith((*find_own_format(name), "plain table")[0])
    rows, rate_hz, share_valid, x, y, trials, observers = VALUES[name]
    assert (read.rows, read.share_valid, read.trials) == (rows, share_valid, trials)
    assert (read.rate_hz, *read.table[["x", "y"]].median()) == pytest.approx(
        (rate_hz, x, y), abs=0.03
    )
    assert read.table["observer"].nunique() == observers


def test_the_one_file_without_values_is_named_with_the_way_out():
    (path,) = (p for p in MADE_UP.iterdir() if p.name not in VALUES and p.suffix != ".json")
    with pytest.raises(InputError, match=r"EyeLink EDF.*edf2asc"):
        import_gaze(path)


def list_fitting(path, monkeypatch):
    """Ask every program by itself, so that no priority hides a second one that fits."""
    start = read_bytes(path, START_BYTES)
    containers = [each for each in list_containers() if each.fits(start)]
    read = [each.read(path, ImportOptions(screen_px=(1920, 1080))) for each in containers]
    names = [gaze.format.name for gaze in read if gaze]
    recogniser = Recogniser(str(path), {})
    try:
        headings = open_sheet(path, recogniser).headings
    except InputError:  # No format of a table fits any of its lines.
        return names
    with monkeypatch.context() as patch:
        for own in list_table_formats():
            patch.setattr(recognition, "list_table_formats", lambda own=own: [own])
            form = recogniser.find_format(headings)
            names += [form.name] if form and form not in PLAIN else []
    return names


def check_only_own_format_fits(path, monkeypatch):
    own = find_own_format(path.name)
    names = list_fitting(path, monkeypatch)
    if path.name == "pygaze_tobii.tsv":  # These two have the same headings, and differ above them.
        names = [name for name in names if name != "psychopy_tobii_infant"]
    assert len(names) == len(own) and all(map(str.startswith, names, own)), (path.name, names)


@pytest.mark.parametrize("name", [*VALUES, "eyelink_stub.edf"])
def test_no_made_up_file_fits_another_format(name, monkeypatch):
    check_only_own_format_fits(MADE_UP / name, monkeypatch)


def test_a_full_pro_lab_export_fits_no_other_format(tmp_path, monkeypatch):
    path = write(tmp_path / "prolab.tsv", pro_lab_rows()[:5], PRO_LAB_HEADINGS)
    check_only_own_format_fits(path, monkeypatch)


def test_no_real_file_fits_another_format(shared, monkeypatch):
    paths = sorted((shared / "data/gaze/formats").iterdir())
    assert len(paths) >= 12
    for path in paths:
        check_only_own_format_fits(path, monkeypatch)
