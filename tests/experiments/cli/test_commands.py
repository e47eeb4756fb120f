import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from experiments.session.interruptions import Stopped
from experiments.study.folder import Study


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A lab's working folder, with three large images and a reference on them."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my images").mkdir()
    rng = np.random.default_rng(0)
    for name in ("a", "b", "c"):
        pixels = rng.integers(0, 256, (30, 40), dtype=np.uint8)
        Image.fromarray(pixels).resize((2400, 1800)).save(f"my images/{name}.JPG")
    rows = [
        (f"{group}{n}", group, f"{name.upper()}.jpg", 200, *rng.normal(centre, 60, 2))
        for group, centre in (("Expert", 600), ("Novice", 900))
        for n in range(3)
        for name in "abc" * 4
    ]
    columns = ["observer", "group", "stimulus", "duration_ms", "GazeX", "y"]
    pd.DataFrame(rows, columns=columns).to_csv("gaze.csv", sep=";", decimal=",", index=False)
    return tmp_path


NEW = ("new", "étude 1", "--protocol", "quick", "--images", "my images")
REFERENCE = ("--reference", "gaze.csv", "--column", "x=GazeX")


def test_own_images_go_from_new_to_scores(cli, lab):
    made = cli(*NEW, *REFERENCE, "--fit", "--json")
    assert json.loads(made.out)["observers"] == {"expert": 3, "novice": 3}
    study = Study.open(lab / "étude 1")
    assert study.image_files.load("a").shape == (1200, 1600)
    typed = pd.read_csv("gaze.csv", sep=";", decimal=",")
    np.testing.assert_allclose(study.reference[["x", "y"]], typed[["GazeX", "y"]] * 2 / 3)

    assert json.loads(cli("simulate", "étude 1", "--participants", 2, "--json").out)[
        "participants"
    ] == [
        "sim001",
        "sim002",
    ]
    assert "too small to show that its groups differ" in cli("score", "étude 1").err
    scored = cli("score", "étude 1", "--model", "roads2016", "--json")
    assert json.loads(scored.out)["sources"] == ["simulated"]
    scores = pd.read_csv(study.results / "scores.csv")
    assert list(scores)[:6] == ["observer", "condition", "phase", "set", "llr", "expertise"]
    assert scores["expertise"].notna().sum() == 8
    assert Image.open(study.results / "pre_post.png").width > 500
    scored = cli("score", "étude 1").out
    assert "Sessions: 2 simulated and no real ones. Reference: recorded (ready-made" in scored


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (NEW, "a (2400x1800), b (2400x1800), c (2400x1800). Add --fit"),
        ((*NEW, "--fit", "--protocol", "roads2016"), "16 stimuli, but the study has 3"),
        ((*NEW, "--protocol", "expret"), "Did you mean 'expert'?"),
        ((*NEW, "--screen", "big"), "--screen 1920x1080"),
        ((*NEW, "--distance-cm", "60"), "--distance-cm together"),
        ((*NEW, "--reference", "gaze.csv"), "--column x=NAME"),
        (("new", "my images"), "exists, and nothing is ever overwritten"),
        (("demo", "my images"), "exists, and nothing is ever overwritten"),
        (("prints", "gaze.csv"), "exists, and nothing is ever overwritten"),
        (("run", "my images", "p"), "is not a study"),
        (
            ("expertise", "score", "gaze.csv", *REFERENCE, "--stimuli", "s.csv", "-o", "gaze.csv"),
            "this command did not write it",
        ),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(cli, lab, arguments, message):
    before = {path: path.stat().st_size for path in lab.rglob("*")}
    result = cli(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err
    assert {path: path.stat().st_size for path in lab.rglob("*")} == before


def test_a_reference_in_other_units_is_refused(cli, lab):
    typed = pd.read_csv("gaze.csv", sep=";", decimal=",")
    typed.assign(GazeX=typed["GazeX"] / 2400, y=typed["y"] / 1800).to_csv("gaze.csv")
    assert "between 0 and 1" in cli(*NEW, *REFERENCE, "--fit").err


def test_a_mistyped_protocol_is_named_before_any_window(cli, study_with, monkeypatch):
    monkeypatch.setattr("experiments.lab.devices.open_window", pytest.fail)
    study = study_with()
    study.protocol_path.write_text(study.protocol_text.replace("gap_ms", "gap_sm"))
    assert "Did you mean 'gap_ms'?" in cli("run", study.folder, "p", "--tracker", "mouse").err


def test_a_session_that_is_stopped_on_purpose_is_not_called_an_error(cli, study_with, monkeypatch):
    def stop(*_):
        raise Stopped

    monkeypatch.setattr("experiments.lab.devices.run_in_window", stop)
    ran = cli("run", study_with().folder, "p", "--tracker", "mouse")
    assert ran.status == 1 and ran.err.splitlines()[-1].startswith("The session was stopped.")


def test_a_users_own_modules_do_not_reach_the_workers(cli, study_with, lab):
    for name in ("analysis", "signal", "experiments"):
        (lab / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    study = study_with()
    assert cli("simulate", study.folder, "--participants", 7).status == 0
    assert len(list(study.sessions.glob("*.h5"))) == 7
    (study.images / "landmarks.csv").unlink()
    assert "landmarks.csv" in cli("simulate", study.folder, "--participants", 7).err


def test_prints_makes_a_folder_that_new_takes(cli, lab):
    assert cli("prints", "prints", "--matching", 2, "--different", 1).status == 0
    assert cli("new", "s", "--protocol", "quick", "--images", "prints").status == 0
    study = Study.open(lab / "s")
    assert sorted(study.stimuli["match"]) == [False, True, True]
    assert "core" in set(study.landmarks["kind"])


def test_help_and_scoring_load_no_heavy_library():
    program = (
        "import sys, experiments.cli; assert 'pandas' not in sys.modules\n"
        "import experiments.results.study_scores, experiments.simulation.sessions\n"
        "heavy = {'psychopy', 'tobii_research', 'torch', 'matplotlib', 'scipy.stats'}\n"
        "print(*heavy & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
