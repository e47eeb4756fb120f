"""`import`, to a table and to a reference."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from experiments.study.folder import Study
from highlighter import InputError, detect_fixations, import_gaze
from highlighter.formats.observers import match_observer
from highlighter.tables import SAMPLES, read_table
from tests.support.exports import pro_lab_rows, write


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("P01", "P02", "P03", "pilot")):
        write(tmp_path / f"exports/{name} data.tsv", pro_lab_rows(name, ("A", "b", "text"), seed))
    (tmp_path / "exports/notes.txt").write_text("The room was dark.")
    (tmp_path / "groups.csv").write_text(
        "observer,group\np1,Expert\nP02,expert\nP03,novice\nP9,novice"
    )
    (tmp_path / "images").mkdir()
    for seed, name in enumerate(("a.jpg", "b.png")):  # Half the size that Pro Lab had.
        noise = np.random.default_rng(seed).integers(0, 255, (80, 100), np.uint8)
        Image.fromarray(noise).resize((1000, 800)).save(tmp_path / "images" / name)
    return tmp_path


REFERENCE = "--groups", "groups.csv", "--images", "images", "-o", "reference.csv"


@pytest.mark.parametrize(
    ("files", "output"), [("exports", "o.csv"), ("exports/*.tsv", "o.parquet")]
)
def test_a_folder_or_a_wildcard_becomes_one_table(lab, cli, files, output):
    for _ in range(2):  # Its own output may be replaced.
        ran = cli("import", files, "-o", output, "--json")
    found, table = json.loads(ran.out), read_table(lab / output, SAMPLES)
    assert (found["rows"], found["trials"], found["share_valid"]) == (720, 12, 0.9833)
    assert table.groupby(["observer", "stimulus"]).size().tolist() == [60] * 12
    assert ("notes.txt" in ran.err) == (files == "exports")


def test_python_gives_the_commands_table_and_writes_only_if_asked(lab, cli):
    before = set(lab.rglob("*"))
    imported = import_gaze("exports", images="images", screen=(1920, 1080), lost_at=(0, 0))
    assert set(lab.rglob("*")) == before
    assert (imported.rows, imported.trials, imported.format) == (480, 8, "Tobii Pro Lab")
    assert len(imported.notes) == 1 and "notes.txt" in imported.notes[0]
    assert cli("import", "exports", "--images", "images", "-o", "o.csv").status == 0
    written = pd.read_csv("o.csv", dtype={"trial": str})
    pd.testing.assert_frame_equal(imported.table, written, check_dtype=False)
    assert imported.table.groupby(["observer", "stimulus", "trial"]).size().tolist() == [60] * 8
    assert len(detect_fixations(imported.table, px_per_deg=40)) == 16


def test_python_makes_a_reference_of_a_list_of_files(lab):
    files = [lab / "exports/P01 data.tsv", "exports/P03 data.tsv"]
    imported = import_gaze(
        files, output="r.csv", groups="groups.csv", images="images", px_per_deg=40, filter="tobii"
    )
    assert imported.reference.observers == {"expert": 1, "novice": 1}
    assert imported.reference.observers_without_gaze == ["P02", "P9"]
    assert set(imported.table["filter"]) == {"tobii"} and len(imported.samples) == 240
    written = pd.read_csv("r.csv", dtype={"trial": str})
    pd.testing.assert_frame_equal(imported.table, written, check_dtype=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": 3}, "Give a path"),
        ({"path": []}, "Name the exports"),
        ({"path": "gone.tsv"}, "cannot be opened"),
        ({"units": "pixel"}, "Did you mean 'pix'"),
        ({"filter": "best"}, "no filter 'best'"),
        ({"screen": 1920}, "is not a size"),
        ({"lost_at": (0, 0, 0)}, "is no point"),
        ({"px_per_deg": "40"}, "number above 0"),
        ({"from_ms": "5"}, "milliseconds"),
        ({"all": "no"}, "True or False"),
        ({"image_at": (0, 0)}, "Give text"),
        ({"column": {"x": 3}}, "Give a dictionary"),
    ],
)
def test_python_refuses_wrong_arguments(lab, arguments, message):
    with pytest.raises(InputError, match=message):
        import_gaze(**{"path": "exports", **arguments})


def test_it_says_what_it_found(lab, cli):
    said = cli("import", "exports/P01 data.tsv", "-o", "o.csv").out
    assert "Tobii Pro Lab, 180 samples at 60 Hz, 98.3% valid, 3 trials" in said
    assert "Left out: 60 rows of 'Eyetracker Calibration'" in said


def test_an_output_among_the_exports_is_not_read_again(lab, cli):
    for _ in range(2):
        assert (
            json.loads(cli("import", "exports", "-o", "exports/o.csv", "--json").out)["rows"] == 720
        )


def test_nothing_else_is_overwritten(lab, cli):
    cli("import", "exports", "-o", "o.csv")
    for files, output in (("exports", "groups.csv"), ("o.csv", "o.csv")):
        before = (lab / output).read_bytes()
        ran = cli("import", files, "-o", output)
        assert (ran.status, (lab / output).read_bytes()) == (1, before)
        assert "Choose a new name" in ran.err


def test_names_stay_text(lab, cli):
    write(lab / "odd.tsv", pro_lab_rows("=Zoë, 1"))
    cli("import", "odd.tsv", "-o", "o.csv")
    assert set(pd.read_csv("o.csv")["observer"]) == {"'=Zoë, 1"}
    assert set(read_table(lab / "o.csv", SAMPLES)["observer"]) == {"=Zoë, 1"}


def test_exports_become_a_reference(lab, cli):
    ran = cli("import", "exports", *REFERENCE, "--px-per-deg", 40, "--json")
    found = json.loads(ran.out)["reference"]
    assert found["observers"] == {"expert": 2, "novice": 1}
    assert (found["observers_not_in_groups"], found["observers_without_gaze"]) == (
        ["pilot"],
        ["P9"],
    )
    table = pd.read_csv("reference.csv")
    assert (set(table["stimulus"]), set(table["filter"])) == ({"a", "b"}, {"default"})
    np.testing.assert_allclose(table[["x", "y"]], [[200, 200], [500, 400]] * 6, atol=1)
    samples = read_table(lab / "reference.samples.parquet", SAMPLES)
    assert (len(samples), set(samples["px_per_deg"])) == (360, {40})


def test_a_study_takes_the_reference(lab, cli, template):
    names = template.stimuli["stimulus"].tolist()
    for name in ("P01", "P02", "P03"):
        write(lab / f"exports/{name} data.tsv", pro_lab_rows(name, names))
    images = "--images", template.images
    assert cli("import", "exports", *REFERENCE, *images).status == 0
    ran = cli("new", "study", *images, "--reference", "reference.csv", "--protocol", "quick")
    assert ran.status == 0, ran.err
    assert len(Study.open(lab / "study").reference) == 3 * len(names) * 2


def test_a_time_window(lab, cli):
    for window, x in ((("--to-ms", 450), 200), (("--from-ms", 550), 500)):
        assert cli("import", "exports", *REFERENCE, "--px-per-deg", 40, *window).status == 0
        np.testing.assert_allclose(pd.read_csv("reference.csv")["x"], [x] * 6, atol=1)


def test_the_scale_follows_an_image_that_was_shown_smaller(lab, cli):
    for path in (lab / "images").iterdir():
        Image.open(path).resize((2000, 1600)).save(path)
    cli("import", "exports", *REFERENCE, "--px-per-deg", 40)
    assert set(pd.read_parquet("reference.samples.parquet")["px_per_deg"]) == {80}


def test_ready_made_fixations_pass_as_they_are(lab, cli):
    row = {"stimulus": "C:\\shown\\A.JPG", "duration_ms": 20, "x": 1.5, "y": 2}
    write(lab / "fixations/P02_block1.csv", [row])
    assert "began" in cli("import", "fixations", *REFERENCE, "--to-ms", 100).err
    assert cli("import", "fixations", *REFERENCE).status == 0
    table = pd.read_csv("reference.csv", keep_default_na=False)
    wanted = row | {"observer": "P02", "group": "expert", "stimulus": "a", "filter": ""}
    assert table[list(wanted)].to_dict("records") == [wanted]
    assert not (lab / "reference.samples.parquet").exists()


def test_screen_pixels_do_not_pass_for_an_images_when_read_again(lab, cli):
    cli("import", "exports", "--all", "-o", "all.csv")
    assert "--image-at" in cli("import", "all.csv", *REFERENCE, "--px-per-deg", 40).err


@pytest.mark.parametrize(
    ("groups", "more", "message"),
    [
        ("p1,expert\np001,novice", ("--px-per-deg", 40), "both 'p1' and 'p001'"),
        ("Ann,expert", ("--px-per-deg", 40), "Use the same names"),
        ("P01,expert", (), "--px-per-deg"),
        ("P01,expert", ("--px-per-deg", 40, "--from-ms", 5000), "Widen"),
        ("P01,expert", ("--px-per-deg", 40, "--image-at", "1500,900"), "suspect"),
    ],
)
def test_a_reference_that_cannot_be_right_is_refused(lab, cli, groups, more, message):
    (lab / "groups.csv").write_text(f"observer,group\n{groups}\n")
    ran = cli("import", "exports", *REFERENCE, *more)
    assert (ran.status, (lab / "reference.csv").exists()) == (1, False)
    assert message in ran.err


@pytest.mark.parametrize(
    ("observer", "wanted"),
    [("P1", ["P1"]), ("p_010", ["P10"]), ("2024 P1 gaze", ["P1"]), ("P100", []), ("s-7-2", [])],
)
def test_observers_are_matched_by_whole_words_and_numbers(observer, wanted):
    assert match_observer(observer, ["P1", "P10", "7"]) == wanted
