import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from experiments import predict_gaze
from experiments.api.prediction import outputs
from highlighter import InputError
from tests.support.layout import check_layout
from tests.support.prediction import make_spotted_images, use_stand_in_network

GIVEN = {"stimuli": "stimuli.csv", "images": "images", "output": "out.csv", "maps": "maps"}


@pytest.fixture
def network(monkeypatch):
    return use_stand_in_network(monkeypatch)


@pytest.fixture
def lab(tmp_path, monkeypatch, network):
    """Write a set with 8 seen images and 3 new ones, and return its fixations and stimuli."""
    monkeypatch.chdir(tmp_path)
    fixations, stimuli, images = make_spotted_images(count=11, experts=14, size_px=(120, 90))
    Path("images").mkdir()
    for name, pixels in images.items():
        Image.fromarray(pixels).save(f"images/{name}.png")
    stimuli["file"] = "images/" + stimuli["stimulus"] + ".png"
    stimuli.loc[9:, "stimulus"] = ["../up", "_._up"]
    stimuli.to_csv("stimuli.csv", index=False)
    fixations.query("observer == 'e0'").assign(source="simulated").to_csv("gaze.csv", index=False)
    return fixations, stimuli


@pytest.fixture
def predict(cli, lab):
    def run(*more, **changes):
        options = [
            part for name, value in (GIVEN | changes).items() for part in (f"--{name}", value)
        ]
        return cli("expertise", "predict", "gaze.csv", *options, *more)

    return run


def test_one_expert_gives_cues_and_shuffled_images_then_take_them_away(predict, lab):
    stimuli = lab[1]
    result = predict("--json")
    assert json.loads(result.out)["gain_low_bits"] > 0
    table = pd.read_csv("out.csv")
    assert set(table["stimulus"]) == {"image_08", "../up", "_._up"}
    assert set(zip(table["source"], table["learnt_from"], strict=True)) == {
        ("predicted", "simulated")
    }
    assert "../up is _._up_2.npy" in result.err
    x, y = stimuli.loc[8, ["spot_x", "spot_y"]]
    grid = np.load("maps/image_08.npy")
    assert grid[int(y / 90 * grid.shape[0]), int(x / 120 * grid.shape[1])] > 2
    assert "Predicted from simulated gaze" in Path("out-report/report.html").read_text("utf-8")
    check_layout(Path("out-report/report.html"))

    Path("maps/mine.npy").write_text("mine")
    shuffled = stimuli.assign(file=np.roll(stimuli["file"], 3))
    shuffled[:-1].to_csv("stimuli.csv", index=False)
    result = predict()
    assert result.status == 1
    assert "No cues were predicted" in result.err
    assert not Path("out.csv").exists()
    assert {path.stem for path in Path("maps").glob("*.npy")} == {"image_08", "_._up", "mine"}
    assert "no cues were made" in Path("out-report/report.html").read_text("utf-8")


def test_a_run_replaces_the_files_of_another_that_ended_while_it_was_writing(predict, monkeypatch):
    draft_report = outputs.draft_report

    def let_another_run_end(*arguments):
        monkeypatch.setattr(outputs, "draft_report", draft_report)
        draft_report(*arguments)
        assert predict().status == 0

    monkeypatch.setattr(outputs, "draft_report", let_another_run_end)
    result = predict()
    assert result.status == 0, result.err


def test_scores_are_given_where_the_groups_look_at_different_things(lab):
    fixations = lab[0]
    is_novice = fixations["observer"].str[1:].astype(int) >= 7
    anywhere = np.random.default_rng(0).uniform(0, (120, 90), (is_novice.sum(), 2))
    fixations.loc[is_novice, ["x", "y"]], fixations.loc[is_novice, "group"] = anywhere, "novice"
    is_last = fixations["stimulus"] == "image_07"
    fixations[~is_last].to_csv("gaze.csv", index=False)
    fixations[is_last].to_csv("new.csv", index=False)
    scores = predict_gaze("gaze.csv", score="new.csv", **GIVEN).scores.table
    by_group = scores.groupby(scores["observer"].str[1:].astype(int) < 7)["predicted_llr"]
    assert by_group.max()[True] < by_group.min()[False]
    assert set(scores["source"]) == {"predicted"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"output": "gaze.csv"}, "did not write it"),
        ({"maps": "."}, "image_08.npy would be replaced"),
        ({"maps": "gaze.csv"}, "is a file"),
        ({"stimuli": "seen.csv"}, "nothing to predict"),
        ({"stimuli": "new.csv"}, "lacks image_00"),
        ({"images": None}, "Give both"),
        ({"images": "absent"}, "is not a folder"),
        ({"score": "gaze.csv"}, "needs 7 experts and 7 novices"),
    ],
)
def test_bad_input_is_refused_before_the_slow_work(lab, network, changes, message):
    lab[1][:8].to_csv("seen.csv", index=False)
    lab[1][1:].to_csv("new.csv", index=False)
    Path("image_08.npy").write_text("mine")
    before = set(Path().iterdir())
    with pytest.raises(InputError, match=message):
        predict_gaze("gaze.csv", **GIVEN | changes)
    assert (network.count, set(Path().iterdir())) == (0, before)
