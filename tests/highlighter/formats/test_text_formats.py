"""Each text format, on small made-up files."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlighter import InputError
from highlighter.tables import sheets
from tests.support.exports import PRO_LAB_HEADINGS, pro_lab_rows, read_export, write

NAN = np.nan
SCREEN = {"screen_px": (1000, 500)}


def text(tmp_path, lines, name="P07.tsv", separator="\t"):
    path = tmp_path / name
    path.write_bytes("".join(f"{line}\n" for line in lines).replace("|", separator).encode())
    return path


def check(table, **columns):
    for name, wanted in columns.items():
        assert table[name].tolist() == pytest.approx(wanted, nan_ok=True), name


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("generated")


def check_pro_lab(export):
    table = export.table
    assert (export.format, export.trials, round(export.rate_hz)) == ("Tobii Pro Lab", 2, 60)
    assert table.groupby(["observer", "trial"], observed=True).size().tolist() == [60, 60]
    # Shown at half its size, from (200, 100).
    check(table.iloc[[0, 30, 59, 60]], x=[400, 1000, NAN, 400], y=[400, 800, NAN, 400])
    check(table.iloc[[0, 30, 60]], t_ms=[0, 500, 0])


@pytest.mark.parametrize(
    ("old", "new"),
    [("^$", ""), (r" \[.*(?<!mm)(?<!norm)\]", ""), (r"\[(\w+) (\w+)\]", r"(\1\2)"), ("μ", "?")],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pro_lab_with_any_headings_and_encoding(tmp_path, old, new, encoding):
    rows = [{re.sub(old, new, name): v for name, v in row.items()} for row in pro_lab_rows()]
    export = read_export(write(tmp_path / "export.tsv", rows, encoding=encoding))
    check_pro_lab(export)
    assert list(export.left_out.values()) == [6, 60]
    assert (export.table["left_x"] < export.table["right_x"]).any()


@pytest.mark.parametrize(
    "without",
    [
        "Sensor|Eyetracker",
        "Sensor|Eyetracker|Validity",
        "left|right",
        "Stimulus name",
        "Recording timestamp|Computer timestamp|Gaze point [XY]",
    ],
)
def test_pro_lab_with_fewer_columns(tmp_path, without):
    headings = [name for name in PRO_LAB_HEADINGS if not re.search(without, name)]
    check_pro_lab(read_export(write(tmp_path / "export.tsv", pro_lab_rows(), headings)))


def test_pro_lab_as_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(PRO_LAB_HEADINGS)
    for row in pro_lab_rows():
        cells = [row.get(name) for name in PRO_LAB_HEADINGS]
        book.active.append([int(cell) if cell and cell.isdigit() else cell for cell in cells])
    book.save(tmp_path / "export.xlsx")
    check_pro_lab(read_export(tmp_path / "export.xlsx"))


@settings(max_examples=6)
@given(st.integers(300, 30_000), st.sampled_from(["utf-8", "utf-16"]))
def test_where_the_blocks_end_changes_nothing(folder, block_bytes, encoding):
    rows = pro_lab_rows("Zoë")[118:130]
    path = write(folder / "export.tsv", rows, PRO_LAB_HEADINGS, encoding=encoding)
    whole = read_export(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sheets, "BLOCK_BYTES", block_bytes)
        in_blocks = read_export(path)
    pd.testing.assert_frame_equal(in_blocks.table, whole.table)
    assert in_blocks.summarise() == whole.summarise()


def test_a_bad_cell_in_a_later_block_is_named_by_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "BLOCK_BYTES", 20_000)
    rows = pro_lab_rows()
    rows[150]["Gaze point left X [DACS px]"] = "far"
    with pytest.raises(InputError, match=r"line 152: Gaze point left X \[DACS px\] is 'far'"):
        read_export(write(tmp_path / "export.tsv", rows))


def test_pro_lab_fixations_in_microseconds_and_shares_of_the_image(tmp_path):
    header = (
        "Recording timestamp|Presented Media name|Original Media width|Original Media height|"
        "Eye movement type|Gaze event duration|Eye movement type index|"
        "Fixation point X (MCSnorm)|Fixation point Y (MCSnorm)"
    )
    rows = ["Fixation|200|1|0,5|0,25"] * 2 + ["Saccade|100|1||", "Fixation|100|2|0,1|0,5"]
    lines = [f"{(5 + n) * 100_000}|a.png|800|400|{row}" for n, row in enumerate(rows)]
    table = read_export(text(tmp_path, [header, *lines])).table
    check(table, onset_ms=[0, 300], duration_ms=[200, 100], x=[400, 80], y=[100, 200])


EYES = "0,25|0,5|0|0,75|0,5|1", "-1|-1|4|0,75|0,1|0", "0,3|0,3|2|-1|-1|4"


@pytest.mark.parametrize(
    ("name", "header", "times", "eyes"),
    [
        (
            "E-Prime gazedata",
            "TETTime|XGazePosLeftEye|YGazePosLeftEye|ValidityLeftEye|"
            "XGazePosRightEye|YGazePosRightEye|ValidityRightEye",
            (1000, 1020, 1040),
            EYES,
        ),
        (
            "E-Prime gazedata",
            "RTTime|GazePointPositionDisplayXLeftEye|GazePointPositionDisplayYLeftEye|"
            "GazePointValidityLeftEye|GazePointPositionDisplayXRightEye|"
            "GazePointPositionDisplayYRightEye|GazePointValidityRightEye",
            (1000, 1020, 1040),
            ("0.25|0.5|1|0.75|0.5|1", "-1.#IND0|-1.#IND0|0|0.75|0.1|1", "0.3|0.3|0|-1|-1|0"),
        ),
        (
            "Tobii Analytics SDK dump",
            "Time|LGazePos2dx|LGazePos2dy|LValidity|RGazePos2dx|RGazePos2dy|RValidity",
            (0, 20_000, 40_000),
            EYES,
        ),
        (
            "tobii_research callback dump",
            "time|left_gaze_point_on_display_area|right_gaze_point_on_display_area",
            (7.0, 7.02, 7.04),
            ("(0.25, 0.5)|[0.75 0.5]", "(nan, nan)|(0.75, 1e-1)", "(nan, nan)|"),
        ),
        (
            "Titta TSV",
            "system_time_stamp|left_gaze_point_on_display_area_x|left_gaze_point_on_display_area_y|"
            "left_gaze_point_valid|right_gaze_point_on_display_area_x|"
            "right_gaze_point_on_display_area_y|right_gaze_point_valid",
            (0, 20_000, 40_000),
            ("0.25|0.5|True|0.75|0.5|True", "||False|0.75|0.1|True", "0.3|0.3|False|||False"),
        ),
    ],
)
def test_formats_in_shares_of_the_screen(tmp_path, name, header, times, eyes):
    path = text(tmp_path, [header, *(f"{t}|{row}" for t, row in zip(times, eyes, strict=True))])
    with pytest.raises(InputError, match="--screen 1920x1080"):
        read_export(path)
    export = read_export(path, **SCREEN)
    assert (export.format, export.pixels, set(export.table["observer"])) == (
        name,
        "screen",
        {"P07"},
    )
    check(export.table, t_ms=[0, 20, 40], x=[500, 750, NAN], y=[250, 50, NAN])
    check(export.table, left_x=[250, NAN, NAN])


STUDIO_ROWS = [
    "0|No media|0|0|1000|500|5|5|0|5|5|0|",
    "10||||||||||||ImageStart",
    "20|a.png|100|50|400|200|110|60|0|130|80|0|",
    "40|a.png|100|50|400|200|-1000|-500|4|300|150|0|",
]


@pytest.mark.parametrize(
    ("name", "header"),
    [
        (
            "Tobii Studio All-Data",
            "Timestamp|StimuliName|MediaPosX|MediaPosY|MediaWidth|MediaHeight|GazePointXLeft|"
            "GazePointYLeft|ValidityLeft|GazePointXRight|GazePointYRight|ValidityRight|Event",
        ),
        (
            "Tobii Studio 3 export",
            "RecordingTimestamp|MediaName|MediaPosX (ADCSpx)|MediaPosY (ADCSpx)|MediaWidth|"
            "MediaHeight|GazePointLeftX (ADCSpx)|GazePointLeftY (ADCSpx)|ValidityLeft|"
            "GazePointRightX (ADCSpx)|GazePointRightY (ADCSpx)|ValidityRight|StudioEvent",
        ),
    ],
)
def test_studio_samples(tmp_path, caplog, name, header):
    path = text(tmp_path, ["Participant:|Ann", "", header, *STUDIO_ROWS])
    export = read_export(path, images={"A": (800, 400)})
    assert (export.format, export.summarise().observers, caplog.text) == (name, ["Ann"], "")
    check(export.table, stimulus=["A", "A"], t_ms=[0, 20], x=[40, 400], y=[40, 200])
    check(read_export(path).table, x=[20, 200])
    assert "pixels as shown" in caplog.text


def test_studio_fixations_that_repeat_or_lie_off_the_image(tmp_path):
    header = (
        "ParticipantName|MediaName|FixationIndex|GazeEventType|GazeEventDuration|"
        "FixationPointX (MCSpx)|FixationPointY (MCSpx)"
    )
    rows = ["1|Fixation|200||", "1|Fixation|200|1|2", "|Saccade|30||", "2|Fixation|90||"]
    path = text(tmp_path, [header, *(f"{who}|a.png|{row}" for who in "AB" for row in rows)])
    export = read_export(path)
    check(export.table, observer=["A", "B"], duration_ms=[200, 200], x=[1, 1])
    assert export.left_out["fixations with no position"] == 2
    assert read_export(path, keep_all=True).summarise().share_valid == 0.5


def test_studio_fixations_take_the_screen_from_the_preamble(tmp_path):
    header = "FixationIndex|Timestamp|FixationDuration|MappedFixationPointX|MappedFixationPointY|"
    path = text(tmp_path, ["Screen resolution: 1000 x 500", header, "1|70|200|500|250|"])
    shown = {"stimulus": "a", "image_at": "centre", "images": {"a": (100, 50)}}
    check(read_export(path, units="screen", **shown).table, x=[50], y=[25])


def test_data_viewer_reports(tmp_path):
    header = "RECORDING_SESSION_LABEL|CURRENT_FIX_START|CURRENT_FIX_DURATION|CURRENT_FIX_X|"
    rows = ["s1|7|200|10,5|20|x.jpg|4", "s1|.|.|.|.|y.jpg|5", "s1|3|100|30|40|x.jpg|6"]
    path = text(tmp_path, [header + "CURRENT_FIX_Y|picture|TRIAL_INDEX", *rows])
    table = read_export(path, columns={"stimulus": "picture"}, image_at="10,20").table
    check(table, trial=["4", "6"], onset_ms=[7, 3], x=[0.5, 20], y=[0, 20])
    path = text(tmp_path, [header + "CURRENT_FIX_Y|picture|other", *rows])
    check(read_export(path).table, trial=["1", "2"])

    header = "RECORDING_SESSION_LABEL|TIMESTAMP|LEFT_GAZE_X|LEFT_GAZE_Y|RIGHT_GAZE_X|RIGHT_GAZE_Y"
    path = text(tmp_path, [header, "s1|100|.|.|1.5|2.5", "s1|102|.|.|.|."])
    check(read_export(path).table, t_ms=[0, 2], x=[1.5, NAN])


TITTA = "system_time_stamp|left_gaze_point_on_display_area_x|left_gaze_point_on_display_area_y"


def test_a_scripts_table_with_tittas_headings_is_not_called_tittas(tmp_path):
    point = "left_gaze_point_on_display_area"
    (path := tmp_path / "a.csv").write_text(f"system_time_stamp,{point}_x,{point}_y\n0,0.5,0.5\n")
    assert read_export(path, **SCREEN).format == "table of tobii_research's gaze"


def titta(tmp_path, *messages):
    text(tmp_path, ["|system_time_stamp|msg", *(f"0|{m}" for m in messages)], "P07_msg.tsv")
    return text(tmp_path, [TITTA, *(f"{n * 10_000}|0.25|0.5" for n in range(10))])


@pytest.mark.parametrize(
    ("place", "x", "y"),
    [("centre", -200, 50), ("fit", 0, 50), ("fill", 25, 50), ("150, 50, 200x200", 50, 100)],
)
def test_an_image_named_in_messages_is_placed_as_the_user_says(tmp_path, place, x, y):
    path = titta(tmp_path, "15000|onset_C:\\my images\\A.png", "45000|offset_A.png")
    with pytest.raises(InputError, match="--image-at"):
        read_export(path, **SCREEN)
    table = read_export(path, image_at=place, images={"a": (100, 100)}, **SCREEN).table
    check(table, stimulus=["a"] * 3, t_ms=[5, 15, 25], x=[x] * 3, y=[y] * 3)


def test_a_labs_own_messages(tmp_path):
    path = titta(tmp_path, "0|Calibration_start", "20000|Calibration_stop", "50000|go 3", "70000|x")
    assert read_export(path, **SCREEN).left_out == {"rows of 'Calibration'": 2}
    check(read_export(path, trial_start="go", trial_end="x", **SCREEN).table, trial=["3", "3"])
    with pytest.raises(InputError, match=r"starts with 'begin'.*'go 3'"):
        read_export(path, trial_start="begin", **SCREEN)


def test_an_image_seen_twice_makes_two_trials(tmp_path):
    export = read_export(write(tmp_path / "export.tsv", pro_lab_rows(stimuli="aba")))
    trials = export.table[["stimulus", "trial"]].drop_duplicates()
    check(trials, stimulus=["a", "b", "a"], trial=["1", "2", "3"])


def test_a_line_that_breaks_off_and_a_repeated_header_are_left_out(tmp_path, caplog):
    path = text(tmp_path, [TITTA, "0|0.5|0.5", TITTA, "10000|0.5|0.5"])
    path.write_bytes(path.read_bytes() + b"20000\t0.")
    check(read_export(path, **SCREEN).table, t_ms=[0, 10])
    assert "breaks off" in caplog.text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1560000|0.5|0.5"] * 20, "seem rounded"),
        ([f"1.5600000000{n}E+15|0.5|0.5" for n in range(9)], "seem rounded"),
        ([f"{(-1) ** n * n}|0.5|0.5" for n in range(20)], "running backwards"),
        (["0|6141796|2887511"], "decimal marks"),
        ([], "but no samples"),
    ],
)
def test_damage_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_export(text(tmp_path, [TITTA, *rows]), **SCREEN)


def test_a_plain_table_keeps_its_labels_and_other_columns(tmp_path):
    lines = ["Time (s)|GX|GY|trial|pupil", "1.00|0.5|0.5|007|3.5", "1.02||0.5|007|3.25"]
    path = text(tmp_path, lines, separator=",")
    with pytest.raises(InputError, match=r"'GX'.*--column x=NAME"):
        read_export(path)
    columns = {"t_ms": "Time (s)", "x": "GX", "y": "GY"}
    table = read_export(path, columns=columns, units="fraction", **SCREEN).table
    check(table, trial=["007"] * 2, t_ms=[1000, 1020], y=[250, NAN], pupil=[3.5, 3.25])


shares = st.one_of(st.floats(-1, 2), st.just(NAN))


@settings(max_examples=15)
@given(st.lists(st.tuples(shares, shares), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_points_in_one_cell_are_read_exactly(folder, points, separator):
    lines = [f'{number * 10_000}|"{point}"' for number, point in enumerate(points)]
    header = "device_time_stamp|left_gaze_point_on_display_area"
    path = text(folder, [header, *lines], separator=separator)
    wanted = np.array(points)
    wanted[np.isnan(wanted).any(axis=1)] = NAN
    table = read_export(path, screen_px=(1, 1)).table
    np.testing.assert_array_equal(table[["left_x", "left_y"]], wanted)


@settings(max_examples=15)
@given(st.floats(10, 2000), st.sampled_from([1, 1e3, 1e6, 1e9]), st.integers(0, 2**31))
def test_a_clock_without_a_unit_is_told_by_its_steps(folder, rate_hz, ticks_per_s, seed):
    times_s = 100 + (np.arange(50) + np.random.default_rng(seed).uniform(0, 0.1, 50)) / rate_hz
    lines = ["when|x|y", *(f"{t_s * ticks_per_s:.7f}|1|2" for t_s in times_s)]
    export = read_export(text(folder, lines), columns={"t_ms": "when"})
    assert export.rate_hz == pytest.approx(rate_hz, rel=0.05)


@settings(max_examples=20)
@given(st.integers(0, 600), st.integers(0, 40), st.binary(max_size=8))
def test_any_damage_gives_a_table_or_a_message(folder, start, length, junk):
    header = (
        "Timestamp|StimuliName|MediaPosX|MediaPosY|MediaWidth|MediaHeight|GazePointXLeft|"
        "GazePointYLeft|ValidityLeft|GazePointXRight|GazePointYRight|ValidityRight|Event"
    )
    path = text(folder, [header, *STUDIO_ROWS * 3])
    data = path.read_bytes()
    path.write_bytes(data[:start] + junk + data[start + length :])
    try:
        assert 0 < len(read_export(path).table) <= 12
    except InputError as error:
        assert path.name in str(error)


def test_a_time_that_no_clock_gives_is_named(tmp_path):
    path = text(tmp_path, ["when|x|y", "0|400|300", "1e308|400|300", "40|400|300"])
    with pytest.raises(InputError, match=r"1e\+308 in 'when'"):
        read_export(path, columns={"t_ms": "when"})
