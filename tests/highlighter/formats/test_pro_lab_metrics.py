"""Pro Lab's metrics exports, on made-up files."""

import numpy as np
import pytest

from highlighter import InputError
from tests.support.exports import read_export, write

SHOWN = {"image_at": "0,0,100x100"}
HEADINGS = "TOI Interval Media Validity Start Duration FixationPointX"
# The fixation at 0.3 begins on the image a and ends on b. The one at 0.2 hits two areas.
WHOLE = [
    ("Entire Recording", 1, medium, "Whole", 5000 + 300 * number, 250, x)
    for number, (medium, x) in enumerate(zip("aaab", (0.1, 0.2, 0.3, 0.4), strict=True))
]
OVERLAPPING = [("early", 1, "a", "Partial", 0, 90, 0.1), ("early", 1, "a", "Whole", 140, 250, 0.2)]
OWN = [
    ("b", 1, "b", "Partial", 0, 100, 0.3),
    ("b", 1, "b", "Whole", 150, 250, 0.4),
    ("a", 1, "a", "Whole", 20, 250, 0.1),
    ("a", 1, "a", "Whole", 320, 250, 0.2),
    ("a", 1, "a", "Whole", 320, 250, 0.2),
    ("a", 1, "a", "Partial", 620, 150, 0.3),
]


def save(tmp_path, fixations, people=(("Ann", "R1"),), ticks=1):
    rows = []
    for person, recording in people:
        for cells in fixations:
            row = {"Recording": recording, "Participant": person, "Event_type": "Fixation"}
            row |= dict(zip(HEADINGS.split(), cells, strict=True)) | {"FixationPointY": 0.5}
            rows.append(row | {name: row[name] * ticks for name in ("Start", "Duration")})
    return write(tmp_path / "metrics.tsv", rows)


@pytest.mark.parametrize("ticks", [1, 1000])
def test_a_fixation_counts_once_in_the_trial_where_it_began(tmp_path, ticks):
    table = read_export(save(tmp_path, OVERLAPPING + WHOLE + OWN, ticks=ticks), **SHOWN).table
    assert table["stimulus"].tolist() == list("baaa")
    wanted = [[150, 250, 40], [20, 250, 10], [320, 250, 20], [620, 150, 30]]
    np.testing.assert_allclose(table[["onset_ms", "duration_ms", "x"]], wanted)


@pytest.mark.parametrize("keep_all", [False, True])
@pytest.mark.parametrize("fixations", [WHOLE, OWN + OVERLAPPING, OWN + WHOLE + OVERLAPPING])
def test_people_and_recordings_stay_apart(tmp_path, fixations, keep_all):
    path = save(tmp_path, fixations, [("Ann", "R1"), ("Ann", "R2"), ("Bob", "R3")])
    export = read_export(path, keep_all=keep_all, **SHOWN)
    assert sorted(export.table["x"].round()) == sorted([10, 20, 30, 40] * 3)
    assert (export.trials, export.summarise().observers) == (6, ["Ann", "Bob"])


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("Duration_of_interval", "interval-based.*'Event-based TSV file'"),
        ("AOI Number_of_fixations", "AOI-based.*'Event-based TSV file'"),
        ("AOI Event_type Start Duration", "event-based.*FixationPointX"),
    ],
)
def test_metrics_with_no_fixations_are_named(tmp_path, more, message):
    row = dict.fromkeys(f"Recording Participant TOI Interval Media {more}".split(), 1)
    with pytest.raises(InputError, match=message):
        read_export(write(tmp_path / "metrics.tsv", [row]))


def test_the_screens_size_alone_gives_the_screens_pixels(tmp_path, caplog):
    export = read_export(save(tmp_path, WHOLE), screen_px=(100, 200))
    assert export.pixels == "screen"
    np.testing.assert_allclose(export.table[["x", "y"]], [[x, 100] for x in (10, 20, 30, 40)])
    assert "taken to have filled the screen" in caplog.text


def test_fixations_of_no_time_of_interest_are_refused(tmp_path):
    with pytest.raises(InputError, match="nothing in the column TOI"):
        read_export(save(tmp_path, [("", *cells[1:]) for cells in OWN + WHOLE]), **SHOWN)
