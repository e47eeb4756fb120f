"""A table is taken for a program's only by what that program alone writes."""

import pytest

from highlighter import InputError
from highlighter.formats.matching import find_headings
from highlighter.formats.recognition import Recogniser
from tests.support.exports import read_export, write

EYES = "GazePointXLeft,GazePointYLeft,ValidityLeft,GazePointXRight,GazePointYRight,ValidityRight"


@pytest.mark.parametrize(
    "header",
    [
        "Timestamp,GazePointX,GazePointY",
        "Timestamp,GazePointX,GazePointY,MediaName,ParticipantName,Event",
        f"TimeStamp,GazePointX,GazePointY,{EYES},PupilLeft,Event",
        "RecordingTimestamp,GazePointX,GazePointY",
        "computer_timestamp,gaze_point_x,gaze_point_y,participant_name",
        "timestamp,left_gaze_x,left_gaze_y,data_file,trial_index",
        "time,gaze_x,gaze_y,name,stimulus_name,event_source",
        "Start,FixationPointX,FixationPointY,Duration,Participant",
    ],
)
def test_a_labs_own_table_is_no_export_and_the_advice_works(tmp_path, header):
    headings = header.split(",")
    time, x, y = headings[:3]
    rows = [dict.fromkeys(headings, 1) | {time: 20 * n, x: 300 + n, y: 200} for n in range(5)]
    path = write(tmp_path / "own.csv", rows, separator=",")
    with pytest.raises(InputError, match="--column x=NAME"):
        read_export(path)
    export = read_export(path, columns={"t_ms": time, "x": x, "y": y})
    assert (export.format, export.table["x"].tolist()) == ("plain table", [300, 301, 302, 303, 304])


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Recording timestamp,Gaze point X,Gaze point Y", "Tobii Pro Lab"),
        ("Recording.timestamp,Gaze.point.X,Gaze.point.Y", "Tobii Pro Lab"),
        ("recording_timestamp,gaze_point_x,gaze_point_y,eye_movement_type", "Tobii Pro Lab"),
        (
            "Recording timestamp,Gaze point X [MCS px],Gaze point Y [MCS px],Eye movement type",
            "Tobii Pro Lab",
        ),
        ("RecordingTimestamp,GazePointX (ADCSpx),GazePointY (ADCSpx)", "Tobii Studio 3 export"),
        ("Timestamp,GazePointX,GazePointY,StimuliName", "Tobii Studio All-Data"),
        (f"Timestamp,{EYES},CamXLeft", "Tobii Studio All-Data"),
        ("TRIAL_INDEX,TIMESTAMP,LEFT_GAZE_X,LEFT_GAZE_Y", "EyeLink Data Viewer sample report"),
        ("TIMESTAMP,LEFT_GAZE_X,LEFT_GAZE_Y,LEFT_IN_BLINK", "EyeLink Data Viewer sample report"),
    ],
)
def test_an_export_with_few_columns_is_still_recognised(header, name):
    assert Recogniser("a.tsv", {}).find_format(header.split(",")).name == name


@pytest.mark.parametrize(
    ("headings", "places"),
    [
        (["Trial_Index_", "TRIAL_INDEX"], [1]),
        (["trial_index", "trial_index_"], [0]),
        (["trial_index", "TRIAL_INDEX"], [1]),
        (["TRIAL_INDEX", "Trial_Index_", "TRIAL_INDEX"], [0, 2]),
    ],
)
def test_the_closest_heading_is_taken(headings, places):
    assert find_headings(["TRIAL_INDEX"], headings) == places
