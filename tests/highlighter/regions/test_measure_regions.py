import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from highlighter import InputError, measure_regions
from highlighter.regions.measures import MEASURES

STIMULI = pd.DataFrame({"stimulus": ["a", "bare"], "width": 100, "height": 100, "px_per_deg": 10})
REGIONS = pd.DataFrame(
    [("a", "small", 20, 20, 5), ("a", "large", 20, 20, 15), ("a", "far", 80, 80, 5)],
    columns=["stimulus", "region", "x", "y", "radius"],
).assign(shape="circle")
GAZE = pd.DataFrame(
    [
        ("P1", "a", 1, 0, 100, 50, 50),
        ("P1", "a", 1, 200, 110, 20, 20),
        ("P1", "a", 1, 400, 120, 30, 20),
        ("P1", "a", 1, 600, 130, 21, 20),
        ("P1", "a", 2, 50, 140, 22, 20),
        ("P1", "a", 2, 250, 150, -5, 20),
        ("P1", "a", 2, 450, 160, 23, 20),
        ("P1", "bare", 3, 0, 100, 20, 20),
    ],
    columns=["observer", "stimulus", "trial", "onset_ms", "duration_ms", "x", "y"],
)
EXPECTED = {
    ("1", "small"): [200, 240, 2, 2],
    ("1", "large"): [200, 360, 3, 1],
    ("1", "far"): [-1, 0, 0, 0],
    ("2", "small"): [50, 300, 2, 2],
    ("2", "large"): [50, 300, 2, 2],
    ("2", "far"): [-1, 0, 0, 0],
}


def by(table, *keys):
    return table.set_index(list(keys))[list(MEASURES)].fillna(-1).T.to_dict("list")


def count_directly(fixations, is_inside):
    counts = {}
    for row in fixations.sort_values("onset_ms", kind="stable").itertuples():
        count = counts.setdefault((row.observer, row.stimulus), [-1, 0, 0, 0, False])
        if inside := is_inside(row):
            first = row.onset_ms if count[2] == 0 else count[0]
            count[:4] = first, count[1] + row.duration_ms, count[2] + 1, count[3] + (not count[4])
        count[4] = inside
    return {key: count[:4] for key, count in counts.items()}


@pytest.mark.parametrize("rows", [GAZE, GAZE.sample(frac=1, random_state=0)])
def test_each_trial_and_region_gets_a_row(rows):
    result = measure_regions(rows, REGIONS, STIMULI)
    assert list(result.table) == ["observer", "stimulus", "trial", "region", *MEASURES]
    assert by(result.table, "trial", "region") == EXPECTED
    assert result.notes == ["There is no region on bare. Trials on those images are left out."]


def test_a_margin_is_in_each_images_degrees():
    table = measure_regions(GAZE, REGIONS, STIMULI, margin_deg=0.5).table
    assert by(table, "trial", "region")["1", "small"] == [200, 360, 3, 1]


def test_another_label_tells_viewings_apart_and_its_lack_is_noted():
    table = measure_regions(GAZE.rename(columns={"trial": "phase"}), REGIONS, STIMULI).table
    assert by(table, "phase", "region") == EXPECTED
    assert (
        "saw an image twice"
        in measure_regions(GAZE.drop(columns="trial"), REGIONS, STIMULI).notes[-1]
    )


def test_without_onsets_the_rows_give_the_order():
    table = measure_regions(GAZE.drop(columns="onset_ms"), REGIONS, STIMULI).table
    assert by(table, "trial", "region") == {key: [-1, *row[1:]] for key, row in EXPECTED.items()}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"margin_deg": -1}, "from 0 to 20"),
        ({"margin_deg": np.nan}, "from 0 to 20"),
        ({"regions": 5}, "Give a pandas DataFrame"),
        ({"fixations": GAZE.assign(stimulus="bare")}, "the regions are on a"),
        ({"fixations": GAZE.assign(x=GAZE["x"] / 100, y=GAZE["y"] / 100)}, "between 0 and 1"),
    ],
)
def test_bad_input_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        measure_regions(**{"fixations": GAZE, "regions": REGIONS, "stimuli": STIMULI} | changes)


def test_the_command_replaces_only_its_own_table(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, table in {"g": GAZE.assign(source="simulated"), "r": REGIONS, "s": STIMULI}.items():
        table.to_csv(f"{name}.csv", index=False)
    command = ("regions", "g.csv", "--regions", "r.csv", "--stimuli", "s.csv", "-o")
    assert "simulated" in cli(*command, "out.csv").out
    assert json.loads(cli(*command, "out.csv", "--json").out)["fixated"] == 4
    saved = pd.read_csv("out.csv", dtype={"trial": str})
    assert by(saved, "trial", "region") == EXPECTED
    assert set(saved["source"]) == {"simulated"}
    (tmp_path / "scores.csv").write_text("observer,phase,region_first_fixation_ms\nP1,pre,5\n")
    assert [cli(*command, name).status for name in ("r.csv", "scores.csv")] == [1, 1]


def test_circles_at_real_targets_equal_a_direct_count(shared):
    folder = shared / "data/gaze/images/search"
    gaze, stimuli = (pd.read_csv(folder / f"{n}.csv") for n in ("fixations", "stimuli"))
    circles = stimuli[["stimulus"]].assign(
        region="target", shape="circle", x=stimuli["target_x"], y=stimuli["target_y"], radius=50
    )
    at = {row.stimulus: (row.x, row.y) for row in circles.itertuples()}
    direct = count_directly(
        gaze,
        lambda row: (row.x - at[row.stimulus][0]) ** 2 + (row.y - at[row.stimulus][1]) ** 2 <= 2500,
    )
    assert by(measure_regions(gaze, circles, stimuli).table, "observer", "stimulus") == direct


def test_real_masks_equal_a_direct_count(shared):
    folder = shared / "data/gaze/images/polyps"
    masks = {file.stem: Image.open(file).convert("L") for file in (folder / "masks").iterdir()}

    def is_inside(row):
        mask = masks[row.stimulus]
        is_on = 0 <= row.x < mask.width and 0 <= row.y < mask.height
        return is_on and mask.getpixel((int(row.x), int(row.y))) > 127

    result = measure_regions(folder / "fixations.csv", folder / "masks", folder / "stimuli.csv")
    direct = count_directly(pd.read_csv(folder / "fixations.csv"), is_inside)
    assert by(result.table, "observer", "stimulus") == direct
    assert result.notes == []
