"""Pupil Labs' exports, with the headings that its programs write."""

from pathlib import Path

import pytest

from highlighter import import_gaze
from highlighter.errors import InputError

GAZE = Path(__file__).parents[2] / "fixtures" / "exports" / "pupil_gaze_positions.csv"
NAMED = {"t_ms": "gaze_timestamp", "x": "norm_pos_x", "y": "norm_pos_y"}


@pytest.fixture
def read(tmp_path):
    def read_lines(header, lines, **options):
        (path := tmp_path / "export.csv").write_text("\n".join([header, *lines, ""]))
        return import_gaze(path, screen="1000x500", **options)

    return read_lines


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"column": NAMED, "units": "fraction"},
        {"valid": "confidence>=0.6", "origin": "bottom-left", "time_unit": "s"},
    ],
)
def test_gaze_counts_from_the_bottom_and_needs_confidence(options):
    imported = import_gaze(GAZE, screen="1920x1080", **options)
    assert (imported.rows, imported.rate_hz, imported.share_valid) == (200, 200, 0.85)
    assert imported.table[["x", "y"]].median().tolist() == pytest.approx([500.65, 649.25], abs=0.1)
    notes = " ".join(imported.notes)
    assert ("bottom left" in notes) == ("confidence>=0.6" in notes) == ("valid" not in options)
    assert "camera on the glasses" in notes


def test_the_options_override_both():
    imported = import_gaze(GAZE, screen="1920x1080", valid="confidence>=0", origin="top-left")
    assert imported.share_valid == 1
    assert imported.table["y"][0] == pytest.approx(0.7225 * 1080)


def test_the_eyes_rows_on_a_surface_are_put_in_order(read):
    header = "world_timestamp,world_index,gaze_timestamp,x_norm,y_norm,on_surf,confidence"
    steps = [step ^ 1 for step in range(40)]
    imported = read(header, [f"7,0,{7 + step / 250},{step / 100},0.1,True,0.9" for step in steps])
    assert imported.table["t_ms"].tolist() == pytest.approx(range(0, 160, 4))
    assert imported.table["x"].tolist() == pytest.approx(range(0, 400, 10))
    assert (imported.table["y"][0], imported.trials) == (450, 1)
    assert "camera" not in " ".join(imported.notes)


@pytest.mark.parametrize(
    ("header", "repeats"),
    [
        ("id,start_timestamp,duration,norm_pos_x,norm_pos_y,method", 1),
        ("fixation_id,start_timestamp,duration,norm_pos_x,norm_pos_y,on_surf", 3),
    ],
)
def test_each_fixation_counts_once_and_only_its_onset_is_in_seconds(read, header, repeats):
    lines = [f"{n},{70 + n / 4},200.5,0.{n},0.2,True" for n in (1, 2) for _ in range(repeats)]
    table = read(header, lines).table[["onset_ms", "duration_ms", "x", "y"]]
    assert table.to_numpy().tolist() == [[0, 200.5, 100, 400], [250, 200.5, 200, 400]]


def test_the_pupils_own_positions_are_not_gaze(read):
    with pytest.raises(InputError, match="no export"):
        read("timestamp,index,id,confidence,norm_pos_x,norm_pos_y,diameter", ["1,0,0,1,.5,.5,30"])


def test_neon_counts_from_the_top_and_loses_blinks(read):
    header = "section id,recording id,timestamp [ns],gaze x [px],gaze y [px],worn,blink id"
    flags = ["1.0,", "1.0,", "0.0,", "1.0,1"]
    start_ns = 1_700_000_000 * 10**9
    lines = [f"s,r,{start_ns + n * 5 * 10**6},800,{n + 90},{flags[n % 4]}" for n in range(20)]
    imported = read(header, lines)
    assert (imported.rate_hz, imported.share_valid, imported.table["y"][0]) == (200, 0.5, 90)


def test_fixations_on_a_reference_image_are_in_its_pixels(tmp_path):
    (path := tmp_path / "fixations.csv").write_text(
        "fixation id,start timestamp [ns],duration [ms],fixation detected in reference image,"
        "fixation x [px],fixation y [px]\n1,1000000000,200,True,30,40\n2,1300000000,200,False,,\n"
    )
    imported = import_gaze(path)
    assert (imported.pixels, imported.table["x"].tolist()) == ("image", [30])
    assert "camera" not in " ".join(imported.notes)
