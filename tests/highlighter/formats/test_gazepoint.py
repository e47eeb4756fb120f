"""Gazepoint's exports and logs, on made-up files."""

import numpy as np
import pytest

from highlighter.errors import InputError
from tests.support.exports import read_export, write

SCREEN = {"screen_px": (1000, 500), "image_at": "fill"}
CLOCK = "TIME(2000/01/31 09:30:00.000)"


def list_samples(media=("a", "b"), clock=CLOCK):
    """Each medium has a fixation, a saccade, a blink and a second fixation, at 50 Hz."""
    rows = []
    for number, name in enumerate(media):
        for step in range(12):
            first = 0 if step < 8 else 8
            row = {"MEDIA_ID": number, "MEDIA_NAME": name, clock: f"{step * 0.02:.5f}"}
            row |= {"FPOGX": 0.1 + step / 100, "FPOGY": 0.5, "FPOGS": first * 0.02}
            row |= {"FPOGD": f"{(min(step, 4) if step < 8 else step - 8) * 0.02:.5f}"}
            row |= {"FPOGID": 1 + first // 8, "FPOGV": int(step not in (5, 6, 7))}
            row |= {"BPOGX": 0.2 + step / 100, "BPOGY": 0.4, "BPOGV": int(step != 6)}
            rows.append(row | {"USER": "", "": ""})
    return rows


@pytest.mark.parametrize("clock", [CLOCK, "TIME", "TIME.2000.01.31.09.30.00.000."])
def test_each_showing_of_a_medium_is_a_trial_and_held_gaze_is_lost(tmp_path, clock):
    path = write(tmp_path / "a.csv", list_samples("aab", clock), separator=",")
    export = read_export(path, **SCREEN)
    assert (export.kind, export.trials, round(export.rate_hz)) == ("samples", 3, 50)
    last = export.table[24:]
    np.testing.assert_allclose(last["t_ms"], np.arange(12) * 20)
    np.testing.assert_allclose(last["x"][4:8], [240, 250, np.nan, 270])


def test_the_fixations_export_agrees_with_the_fixations_among_the_samples(tmp_path):
    samples = list_samples()
    lasts = [row for number, row in enumerate(samples) if number % 12 in (4, 11)]
    listed = read_export(write(tmp_path / "a.csv", lasts, separator=","), **SCREEN)
    path = write(tmp_path / "b.csv", samples, separator=",")
    found = read_export(path, columns={"duration_ms": "FPOGD"}, **SCREEN)
    for export in (listed, found):
        wanted = [[0, 80, 140, 250], [160, 60, 210, 250]] * 2
        np.testing.assert_allclose(export.table[["onset_ms", "duration_ms", "x", "y"]], wanted)


def test_a_log_takes_its_trials_from_user_and_its_gaze_from_the_good_eye(tmp_path):
    users = ["0", "start_trial", "start_trial", "0", "stop_trial", "0", "start_trial", "0"]
    eyes = {"LPOGX": 0, "LPOGY": 0, "LPOGV": 0, "RPOGX": 0.3, "RPOGY": 0.2, "RPOGV": 1}
    rows = [{"TIME": 70 + n * 0.02, **eyes, "USER": user} for n, user in enumerate(users)]
    table = read_export(write(tmp_path / "a.tsv", rows), **SCREEN).table
    assert table["trial"].tolist() == ["1", "1", "1", "2", "2"]
    assert set(table["x"]) == {300} and "message" not in table


def test_messages_choose_trials_within_media_whose_clocks_restart(tmp_path):
    rows = list_samples()
    for number, user in {2: "go", 5: "halt", 13: "go", 15: "halt"}.items():
        rows[number]["USER"] = user
    path = write(tmp_path / "a.csv", rows, separator=",")
    table = read_export(path, trial_start="go", trial_end="halt", **SCREEN).table
    assert table["stimulus"].tolist() == list("aaabb")
    np.testing.assert_allclose(table["t_ms"], [0, 20, 40, 0, 20])


def test_fixations_without_their_starts_are_refused(tmp_path):
    rows = [row for row in list_samples() if row["FPOGD"] == "0.06000"]
    rows = [{name: cell for name, cell in row.items() if name != "FPOGS"} for row in rows]
    with pytest.raises(InputError, match="not the column FPOGS"):
        read_export(write(tmp_path / "a.csv", rows, separator=","), **SCREEN)
