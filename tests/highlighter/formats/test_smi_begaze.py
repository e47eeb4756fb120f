"""BeGaze's event statistics, on a made-up file."""

from tests.support.exports import read_export, write

HEADINGS = [
    "Category",
    "Eye L/R",
    "Event Start Trial Time [ms]",
    "Event Duration [ms]",
    "Fixation Position X [px]",
    "Fixation Position Y [px]",
    "AOI Name",
]
EVENTS = [
    ("Separator", "-", 0, "-", "-", "-", "-"),
    ("Fixation", "Left", 4, 200, 100, 50, "White Space"),
    ("Fixation", "Right", 8, 250, 110, 60, "face"),
    ("Fixation", "Right", 8, 250, 110, 60, "eyes"),
    ("Saccade", "Right", 258, 40, "-", "-", "-"),
    ("Fixation", "Left", 290, 200, 300, 50, "White Space"),
    ("Fixation", "Right", 298, 300, 310, 60, "White Space"),
]


def test_each_fixation_of_the_better_eye_counts_once(tmp_path):
    rows = [
        {"Participant": "Ann", "Trial": trial, "Stimulus": "a.png"}
        | dict(zip(HEADINGS, event, strict=True))
        for trial in ("Trial001", "Trial002")
        for event in EVENTS
    ]
    export = read_export(write(tmp_path / "Event Statistics - Single.txt", rows))
    assert (export.format, export.trials) == ("SMI BeGaze event statistics", 2)
    found = export.table[["onset_ms", "duration_ms", "x"]].to_numpy().tolist()
    assert found == [[8, 250, 110], [298, 300, 310]] * 2
