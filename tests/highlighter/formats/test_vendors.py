"""A new program's format is one file, and no list's order decides between programs."""

import json

import h5py
import pandas as pd

from tests.support.drop_in import drop_in
from tests.support.exports import read_export, write

ACME = """
import json

import pandas as pd

from highlighter.formats import hdf5
from highlighter.formats.containers import Container
from highlighter.formats.model import Format
from highlighter.formats.options import Units
from highlighter.formats.rows import read_frame

TABLE = Format(
    "Acme table",
    "samples",
    Units.SCREEN_PX,
    {"t_ms": "Tick", "x": "Across", "y": "Down"},
    ticks_ms={"Tick": 10},
    suffixes=(".acme",),
)


def read_hdf5(path, options):
    with hdf5.open_hdf5(path) as file:
        if "acme" not in file:
            return None
        frame = pd.DataFrame({name: column[:] for name, column in file["acme"].items()})
        return read_frame(frame, TABLE, str(path))


def read_json(path, options):
    return read_frame(pd.DataFrame(json.loads(path.read_text())["acme"]), TABLE, str(path))


FORMATS = (
    TABLE,
    Container("Acme", hdf5.SIGNATURE, read_hdf5, hdf5.SUFFIXES),
    Container("Acme", b'{"acme"', read_json, (".json",)),
)
"""


def test_one_new_file_reads_a_programs_table_and_its_containers(tmp_path):
    run = drop_in(tmp_path, "highlighter/formats/vendors/acme.py", ACME)
    gaze = {"Tick": [5, 6, 7], "Across": [100, 110, 125], "Down": [50, 60, 75]}
    (folder := tmp_path / "exports").mkdir()
    pd.DataFrame(gaze).to_csv(folder / "ann.acme", index=False)
    (folder / "bob.json").write_text(json.dumps({"acme": gaze}))
    with h5py.File(folder / "cy.h5", "w") as file:
        file.create_group("acme").update(gaze)

    ran = run("import", "exports", "-o", "all.csv")
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.count("Acme table, 3 samples at 100 Hz") == 3
    table = pd.read_csv(tmp_path / "all.csv")
    assert table["observer"].tolist() == ["ann"] * 3 + ["bob"] * 3 + ["cy"] * 3
    rows = [[0, 100, 50], [10, 110, 60], [20, 125, 75]]
    assert table[["t_ms", "x", "y"]].to_numpy().tolist() == rows * 3


def read_format(tmp_path, *cells):
    """Return the format of a file whose rows have these cells, and clocks for all programs."""
    clocks = ("system_time_stamp", "RTTime", "Time")
    steps = dict(zip(clocks, (10_000, 10, 10), strict=True))
    row = {name: value for some in cells for name, value in some.items()}
    rows = [row | {name: step * number for name, step in steps.items()} for number in range(3)]
    return read_export(write(tmp_path / "a.tsv", rows), screen_px=(100, 100)).format


def test_a_stated_priority_decides_and_then_the_number_of_known_columns(tmp_path):
    point = "{}_gaze_point_on_display_area"
    titta = {f"{point.format(eye)}_{axis}": 0.5 for eye in ("left", "right") for axis in "xy"}
    assert read_format(tmp_path, titta) == "Titta TSV"
    assert "tobii_research" in read_format(tmp_path, titta, {point.format("left"): "(0.5, 0.5)"})

    e_prime = {"XGazePosLeftEye": 0.5, "YGazePosLeftEye": 0.5}
    assert read_format(tmp_path, titta, e_prime) == "Titta TSV"
    labels = {"Subject": 1, "Session": 1, "TrialId": 1}
    assert read_format(tmp_path, titta, e_prime, labels) == "E-Prime gazedata"
