"""The formats whose messages lie among their rows, on made-up files in the programs' layouts."""

from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlighter.errors import InputError
from highlighter.formats.options import ImportOptions
from highlighter.formats.reading import read_export
from highlighter.tables import sheets
from tests.support.paths import FIXTURES

EXPORTS = FIXTURES / "exports"
FILL = {"image_at": "fill"}
EYES = "GazePointXLeft|GazePointYLeft|ValidityLeft|GazePointXRight|GazePointYRight|ValidityRight"
PUPILS = "PupilSizeLeft|PupilValidityLeft|PupilSizeRight|PupilValidityRight"
MEAN = "GazePointX|GazePointY"
CONTROLLER = f"TimeStamp|{EYES}|{MEAN}".replace("ValidityL", "PupilLeft|ValidityL").replace(
    "ValidityR", "PupilRight|ValidityR"
)
SMI_TOP = "## [iView]\n## Subject:|Ann   \n## Calibration Area:|800|600\n## \n"
SMI = "Time|Type|Trial|R POR X [px]|R POR Y [px]|R Validity"
PYGAZE = f"""pygaze initiation report start
display resolution: 800x600
TimeStamp|Event|{EYES}|{MEAN}|{PUPILS}
0||1|1|1|1|1|1|1|1|3|1|3|1
pygaze calibration report start
accuracy (in pixels): LX=1.5, LY=2.5, RX=3.5, RY=4.5
5|start_trial
10||100|200|1|110|220|1|105|210|3|1|3|1
15|probe on
20||-1|-1|0|110|220|1|110|220|-1|0|3|1
25|stop_trial
26|var picture a b.png
27|var item cat
30|start_trial
40||-1|-1|0|-1|-1|0|-1|-1|-1|0|-1|0
45|probe on
50||300|400|1|300|400|1|300|400|3|1|3|1
55|stop_trial
56|var picture c.png
57|var item dog
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "log.txt"
        path.write_text(text.replace("|", "\t"))
        return read_export(path, ImportOptions(**options))

    return read


def listed(export, *names):
    """Return the rows of these columns, with None for a lost position."""
    table = export.table[list(names)].astype(object)
    return [tuple(row) for row in table.where(table.notna(), None).to_numpy()]


def save_as_workbook(text, path):
    book = openpyxl.Workbook()
    for line in text.splitlines():
        cells = line.split("\t")
        for place, cell in enumerate(cells):
            with suppress(ValueError):
                cells[place] = float(cell) if cell != "nan" else None
        book.active.append(cells)
    book.save(path)


@pytest.mark.parametrize("saved", ["as it is", "in small blocks", "in German", "as a workbook"])
@pytest.mark.parametrize(
    ("name", "program", "valid", "median", "trials"),
    [
        ("smi_samples.txt", "SMI samples", 0.9, (897.95, 648.85), 2),
        ("pygaze_tobii.tsv", "PyGaze Tobii log", 0.95, (501.65, 352.2), 2),
        ("pygaze_eyetribe.tsv", "PyGaze EyeTribe log", 0.95, (501.8, 647.9), 2),
        ("psychopy_tobii_controller.tsv", "psychopy_tobii_controller", 0.95, (501.6, 350.5), 1),
    ],
)
def test_each_log_gives_its_planted_gaze(
    tmp_path, monkeypatch, saved, name, program, valid, median, trials
):
    path, text = tmp_path / name, (EXPORTS / name).read_text()
    if saved == "as a workbook":
        save_as_workbook(text, path)
    elif saved == "in German":
        german = text.replace("\t", ";").replace(".", ",").replace(",jpg", ".jpg")
        path.write_text(german, "utf-16", newline="\r\n")
    else:
        path.write_text(text)
    if saved == "in small blocks":
        monkeypatch.setattr(sheets, "BLOCK_BYTES", 2500)
    export = read_export(path, ImportOptions())
    assert (export.format, len(export.table), export.trials) == (program, 120, trials)
    assert export.table["x"].notna().mean() == valid
    assert export.table[["x", "y"]].median().tolist() == pytest.approx(median)


def test_pygaze_names_each_image_by_its_variable(read):
    assert listed(read(PYGAZE, **FILL), "stimulus", "t_ms", "x", "y") == [
        ("a b.png", 5, 105, 210),
        ("a b.png", 15, 110, 220),
        ("c.png", 10, None, None),
        ("c.png", 20, 300, 400),
    ]
    export = read(PYGAZE, columns={"stimulus": "item"}, trial_start="probe", **FILL)
    assert listed(export, "stimulus", "t_ms") == [("cat", 5), ("cat", 25), ("dog", 5)]
    assert listed(read(PYGAZE, trial_end="probe", **FILL), "t_ms") == [(5,), (10,)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trial_end": "finish"}, "No message .* starts with 'finish'"),
        ({"columns": {"stimulus": "face"}}, "no variable 'face'.* picture"),
        ({"columns": {"t_ms": "PupilSizeLeft"}}, "on the clock 'TimeStamp'"),
        ({"columns": {"trial": "PupilSizeLeft"}, "trial_start": "probe"}, "not from both"),
    ],
)
def test_an_option_that_cannot_be_followed_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(PYGAZE, **options)


def test_pygazes_legacy_log_has_a_clock_and_messages_for_each_recording(read):
    header = f"TimeStamp|{EYES}|{MEAN}|Event\n"
    samples = "0.0|10|20|0|30|40|0|.1|.1|\n10.0|-1|-1|4|30|40|1|.1|.1|\n20.0|5|5|0|5|5|3|.1|.1|\n"
    body = f"{header}{samples}{header}{samples}4.0{'|' * 9}start_trial\n"
    top = "Recording resolution|800 x 600\n\npygaze initiation report start\n"
    export = read(top + body)
    assert export.format == "PyGaze legacy Tobii log"
    assert listed(export, "t_ms", "x") == [(6, 30), (16, 5)]
    with pytest.raises(InputError, match="--column"):  # Any script may have these headings.
        read(body)


def test_the_eyetribe_gives_raw_gaze_of_one_eye_or_two_unless_it_failed(read):
    rows = [(10, 7, 100), (20, 4, 100), (30, 7, 0), (40, 15, 100)]
    text = "timestamp|time|fix|state|rawx|rawy|avgx|avgy|psize\nMSG|x||display resolution: 8x6\n"
    text += "MSG|x|8|start_recording\n"
    text += "".join(f"x|{t}|False|{state}|{x}|{x}|55|55|9\n" for t, state, x in rows)
    export = read(text + "MSG|x|40|stop_recording\nx|50|False|7|1|1|1|1|9\n", **FILL)
    assert listed(export, "t_ms", "x") == [(2, 100), (12, 100), (22, None), (32, None)]


def write_session(*, embedded, x):
    lines = [f"{t}|{x}|0.25|3|1|{x}|0.25|3|1|{x}|0.25" for t in (0, 10, 20)]
    if embedded:
        lines = [f"{line}|" for line in lines]
        lines.insert(1, "4|9|9|3|1|9|9|3|1|9|9|go")
    else:
        lines += ["TimeStamp|Event", "4|go"]
    return "\n".join(["Session Start", CONTROLLER + "|Event" * embedded, *lines, "Session End\n\n"])


@pytest.mark.parametrize("embedded", [False, True])
def test_the_controllers_sessions_are_read_from_the_centre_with_y_up(read, embedded):
    text = "Recording resolution:|800 x 600\n\n"
    text += write_session(embedded=embedded, x=0.5) + write_session(embedded=embedded, x=-0.5)
    export = read(text, units="height")
    assert listed(export, "trial", "x", "y") == [("1", 700, 150)] * 3 + [("2", 100, 150)] * 3
    export = read(text, units="norm", trial_start="go")
    assert listed(export, "t_ms", "x") == [(6, 600), (16, 600), (6, 200), (16, 200)]
    for options in ({}, {"units": "screen"}):
        with pytest.raises(InputError, match="Give --units pix, height, norm or deg"):
            read(text, **options)


def test_the_infant_package_states_its_units_and_is_not_pygaze(read):
    top = "Recording resolution:|800 x 600\nPsychoPy units:|norm\nSession Start\n"
    row = "0.5|0.5|1|nan|nan|0|0.5|0.5|3|1|nan|0"
    for last, cell, end in (("PupilSize", 3, "-5|start_trial\n"), ("Event", "start_trial", "")):
        text = f"{top}TimeStamp|{EYES}|{MEAN}|{PUPILS}|{last}\n-9|{row}|\n-5|{row}|{cell}\n"
        export = read(f"{text}0|{row}|\n{end.replace('-5', '-6')}Session End\n")
        assert export.format == "psychopy_tobii_infant"
        assert listed(export, "x", "y") == [(600, 150)] * 2
    with pytest.raises(InputError, match="its units are norm"):
        read(text, units="pix")


def write_smi(*lines):
    """Take a message as (ms, text), and a sample as (ms, trial, x, validity)."""
    rows = (
        f"{ms * 1000}|MSG|1|# Message: {rest[0]}"
        if len(rest) == 1
        else "{0}|SMP|{1}|{2}|{2}|{3}".format(ms * 1000, *rest)
        for ms, *rest in lines
    )
    return "\n".join([SMI_TOP + SMI, *rows, ""])


def test_smi_stimuli_last_until_the_next_one_or_the_next_trial(read):
    text = write_smi(
        *[(0, 1, 5, 1), (10, r"C:\study\a.jpg"), (20, 1, 10, 1), (25, "UE-keypress space")],
        *[(30, 2, 0, 1), (200, 2, 20, 0), (300, 3, 30, 1), (310, "film.avi"), (320, 3, 40, 1)],
    )
    assert listed(read(text, **FILL), "observer", "stimulus", "t_ms", "x") == [
        ("Ann", "a.jpg", 10, 10),
        ("Ann", "a.jpg", 20, None),
        ("Ann", "a.jpg", 190, None),
        ("Ann", "film.avi", 10, 40),
    ]
    export = read(text, trial_end="UE-key", **FILL)
    assert listed(export, "stimulus", "x") == [("a.jpg", 10), ("film.avi", 40)]
    export = read(text, trial_start="UE-keypress", trial_end="film", **FILL)
    assert listed(export, "stimulus", "t_ms") == [("a.jpg", 5), ("a.jpg", 175), ("a.jpg", 275)]


def test_joined_smi_files_keep_their_subjects_and_trials(read):
    text = write_smi((0, 1, 5, 1), (10, 2, 6, 1))
    export = read(text + text.replace("Ann", "Bo").replace("|6|6|", "|7|7|"))
    assert listed(export, "observer", "trial", "x") == [
        *[("Ann", "1", 5), ("Ann", "2", 6), ("Bo", "1", 5), ("Bo", "2", 7)]
    ]


def test_smis_binocular_point_and_stimulus_column_come_first(read):
    text = (
        f"{SMI_TOP}Time|Type|Trial|B POR X [px]|B POR Y [px]|L POR X [px]|L POR Y [px]|Stimulus\n"
    )
    text += "1000|SMP|1|5|6|1|1|a.jpg\n\n2000|MSG|1|Marker:1.00\n\n3000|SMP|1|7|8|1|1|b.jpg\n"
    assert listed(read(text, **FILL), "stimulus", "x") == [("a.jpg", 5), ("b.jpg", 7)]


def test_smis_events_give_the_fixations_of_one_eye(read):
    text = f"""[BeGaze]
Subject:|Ann

Table Header for Fixations:
Event Type,Trial,Number,Start,End,Duration,Location X,Location Y,Dispersion X,Dispersion Y

Table Header for User Events:
Event Type,Trial,Number,Start,Description

UserEvent,1,1,1000000,# Message: a.jpg
Saccade L,1,1,1000000,1050000,50000{",1.5" * 11}
Fixation L,1,1,1050000,1250000,200000,10.5,20.5,4,4
Fixation R,1,1,1060000,1250000,190000,11.5,21.5,4,4
Blink L,1,1,1250000,1300000,50000
Fixation L,1,2,1300000,1600000,300000,30.5,40.5,4,4
"""
    export = read(text, screen_px=(800, 600), **FILL)
    assert listed(export, "observer", "stimulus", "onset_ms", "duration_ms", "x") == [
        ("Ann", "a.jpg", 50, 200, 10.5),
        ("Ann", "a.jpg", 300, 300, 30.5),
    ]
    assert export.left_out == {"rows that hold no fixation": 2, "fixations of the other eye": 1}


def test_begazes_raw_data_keeps_the_rows_of_the_eyes(read):
    points = "|".join(f"Point of Regard {e} {a} [px]" for e in ("Right", "Left") for a in "XY")
    text = f"RecordingTime [ms]|Trial|Stimulus|Participant|Category Group|{points}\n"
    text += "9.5|T1|a.jpg|Ann|Information|-|-|-|-\n10.5|T1|a.jpg|Ann|Eye|10|20|30|40\n"
    text += "20.5|T1|a.jpg|Ann|Eye|0.0000|0.0000|30|40\n"
    assert listed(read(text, keep_all=True), "observer", "x") == [("Ann", 20), ("Ann", 30)]


@settings(max_examples=10)
@given(st.lists(st.sampled_from(PYGAZE.splitlines()[2:]), max_size=12), st.integers(0, 30))
def test_any_jumble_of_a_logs_lines_is_read_or_refused(tmp_path_factory, lines, cut):
    text = "\n".join([*PYGAZE.splitlines()[:3], *lines, " " * 15]).replace("|", "\t")
    path = tmp_path_factory.mktemp("log") / "log.tsv"
    path.write_text(text[: len(text) - cut])
    with suppress(InputError):
        x = read_export(path, ImportOptions(keep_all=True)).table["x"]
        assert len(x) <= sum("||" in line for line in lines)
        assert np.isin(x.dropna(), [1, 100, 105, 110, 300]).all() or cut > 16


def test_smis_validity_is_not_used_if_it_was_never_set(read):
    assert listed(read(write_smi((0, 1, 5, 0), (10, 1, 0, 0))), "x") == [(5,), (None,)]


@pytest.mark.parametrize(
    ("text", "note"),
    [("go", "first words as --trial-start. The file has 'go'"), ("", "have no text")],
)
def test_messages_that_mark_no_trial_are_pointed_out(read, caplog, text, note):
    read(write_smi((0, 1, 5, 1), (5, text), (10, 1, 6, 1)))
    assert note in caplog.text


def test_the_eyetribes_first_recording_starts_with_a_message_that_has_no_time(read):
    text = "timestamp|time|fix|state|rawx|rawy|psize\nMSG|x||start_recording\nx|10|False|7|1|1|9\n"
    text += "MSG|x|15|stop_recording\nMSG|x|20|start_recording\nx|30|False|7|2|2|9\n"
    assert listed(read(text), "trial", "t_ms", "x") == [("1", 0, 1), ("2", 10, 2)]


def test_the_line_above_the_header_gives_the_screen(read):
    for text in (PYGAZE, write_smi((0, "a.png"), (10, 1, 105, 1), (20, 1, 105, 1))):
        export = read(text, image_at="centre", images={"a b.png": (600, 600), "a.png": (600, 600)})
        assert export.table["x"][0] == 5


def test_pygaze_without_its_report_is_not_read_from_the_centre(read):
    export = read(PYGAZE[PYGAZE.index("TimeStamp") :])
    assert (export.format, export.table["x"][0]) == ("PyGaze Tobii log", 105)


def test_a_variables_second_line_may_begin_with_a_number(read):
    eyes = "|".join(f"GazePointX{e}|GazePointY{e}|Validity{e}" for e in ("Left", "Right"))
    text = f"TimeStamp|Event|{eyes}|PupilSizeLeft|PupilValidityLeft\n"
    text += "0|start_trial\n1|var question How many?\n3 apples or 4\n10||5|6|1|5|6|1|3|1\n"
    assert listed(read(text), "t_ms", "x") == [(10, 5)]
