"""iMotions' sensor data, on made-up files."""

import numpy as np
import pytest

from highlighter import InputError
from tests.support.exports import read_export, write

EYES = ("GazeLeftx", "GazeLefty", "GazeRightx", "GazeRighty")
SAMPLES = [(100, 50, 120, 70), (-1, -1, 130, 80), (-1, -1, -1, -1)]


def test_a_dump_keeps_the_trackers_rows_and_not_the_blank_slide(tmp_path):
    rows = []
    for number, eyes in enumerate(SAMPLES * 2):
        row = {"Name": "ann", "StimulusName": "a", "Timestamp": f"20000131_0930000{number}0"}
        row |= {"SlideType": "BlackInterslide" if number < 3 else "TestImage"}
        row |= {"TimeSignal": 9000 + 20 * number, **dict(zip(EYES, eyes, strict=True))}
        sources = "ET|Shimmer Sensor" if number % 2 else "ET", "Emotient FACET", "EmotivEEG"
        rows += [row | {"EventSource": source} for source in sources]
    export = read_export(write(tmp_path / "a.txt", rows, above="#Version: 7\n\n"), image_at="0,0")
    assert (export.format, export.summarise().observers) == ("iMotions", ["ann"])
    np.testing.assert_allclose(export.table[["t_ms", "x"]], [[0, 110], [20, 130], [40, np.nan]])


@pytest.mark.parametrize("repeats", [False, True])
def test_an_export_follows_its_slides_whether_or_not_rows_repeat_values(tmp_path, repeats):
    gaze = [*(f"ET_{name}" for name in EYES), "ET_TimeSignal"]
    headings = ["Row", "Timestamp", "EventSource", "SlideEvent", "SourceStimuliName"]
    headings += ["EventSource", "GSR RAW", "EventSource", *gaze]
    rows, held = [], {}
    for event in ("StartSlide", "StartMedia", "EndMedia") * 2:
        changes = [{"SlideEvent": event, "SourceStimuliName": "a"}]
        for eyes in SAMPLES:
            signal = len(rows) + len(changes)
            changes += [dict(zip(gaze, (*eyes, signal), strict=True)), {"GSR RAW": 7}]
        for change in changes:
            held = held | change if repeats else change
            rows.append(held | {"Row": len(rows) + 1, "Timestamp": 10 * len(rows)})
    above = '#INFO,,\n#Respondent Name,"Lee, Ann",\n#Screen resolution,1000x500\n#METADATA\n'
    above += ",".join(["#Channel identifier", *headings[1:]]) + "\n#DATA\n"
    path = write(tmp_path / "a.csv", rows, headings, ",", "utf-8-sig", above)
    export = read_export(path, image_at="fill", images={"a": (2000, 1000)})
    assert (export.trials, export.summarise().observers) == (2, ["Lee, Ann"])
    wanted = [[10, 220], [30, 260], [50, np.nan]] * 2
    np.testing.assert_allclose(export.table[["t_ms", "x"]], wanted)
    assert len(read_export(path, keep_all=True).table) == 18


def write_export(tmp_path, gaze):
    """The lines above the header list its columns too."""
    headings = ["Row", "Timestamp", "SourceStimuliName", *gaze]
    rows = [dict.fromkeys(headings, 300) | {"Timestamp": 10 * number} for number in range(4)]
    above = ",".join(["#Display name", *headings[1:]]) + "\n#DATA\n"
    return write(tmp_path / "a.csv", rows, headings, ",", "utf-8", above)


def test_a_note_says_that_the_gaze_of_glasses_is_on_no_screen(tmp_path, caplog):
    read_export(write_export(tmp_path, [*(f"ET_{name}" for name in EYES), "ET_Gaze3DX"]))
    assert "scene camera" in caplog.text


def test_an_export_without_the_eyes_is_named_and_its_columns_can_be_chosen(tmp_path):
    path = write_export(tmp_path, ["Gaze X", "Gaze Y"])
    with pytest.raises(InputError, match=r"an iMotions export.*ET_GazeLeftx"):
        read_export(path)
    export = read_export(path, columns={"t_ms": "Timestamp", "x": "Gaze X", "y": "Gaze Y"})
    assert export.table["t_ms"].tolist() == [0, 10, 20, 30]


def test_an_export_with_only_other_sensors_rows_is_refused(tmp_path):
    row = {"Timestamp": 0, "SlideEvent": "StartSlide", "SourceStimuliName": "a"}
    path = write(tmp_path / "a.csv", [row | {f"ET_{name}": "" for name in EYES}])
    with pytest.raises(InputError, match="but no samples"):
        read_export(path, images={"a": (10, 10)})
