"""`readers plan` from tables, where lesions have two photographs and experts saw only some."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from analysis.readers import calibrated
from experiments.study.folder import Study
from stimuli.saving import is_synthetic, mark_synthetic
from tests.support.layout import check_layout

PLAN = ("readers", "plan", "reads.csv", "r0", "-o", "study", "--clusters", "clusters.csv")
SOURCES = ("--images", "images", "--reference", "experts.csv", "--protocol", "small.toml")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Reader r0 misses all of cluster c0, which is malignant, and has not read lesions 0 to 7."""
    folder, rng = tmp_path_factory.mktemp("plan"), np.random.default_rng(0)
    images = pd.DataFrame({"number": range(192)}).assign(
        image=lambda t: [f"i{number}.png" for number in t["number"]],
        lesion=lambda t: t["number"] // 2,
        cluster=lambda t: [f"c{lesion % 4}" for lesion in t["lesion"]],
        truth=lambda t: np.where(t["lesion"] % 2, "benign", "malignant"),
    )
    (folder / "images").mkdir()
    for name in images["image"]:
        Image.new("RGB", (60, 40), (150, 90, 70)).save(folder / "images" / name)
    images[["image", "cluster", "lesion"]].to_csv(folder / "clusters.csv", index=False)
    reads = images.merge(pd.Series([f"r{n}" for n in range(16)], name="reader"), how="cross")
    is_own = reads["reader"] == "r0"
    is_wrong = (rng.random(len(reads)) < 0.1) | (is_own & (reads["cluster"] == "c0"))
    reads["response"] = np.where((reads["truth"] == "benign") ^ is_wrong, "benign", "malignant")
    reads = reads[~is_own | (reads["lesion"] >= 8)]
    reads[["reader", "image", "response", "truth"]].to_csv(folder / "reads.csv", index=False)
    viewed = [("a", 16, 10), ("a", 17, 10), ("a", 24, 10), ("b", 32, 50), ("b", 40, 50)]
    rows = [(who, "expert", f"I{number}.PNG", 200, x, 20) for who, number, x in viewed]
    columns = ["observer", "group", "stimulus", "duration_ms", "x", "y"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "experts.csv", index=False)
    (folder / "small.toml").write_text('based_on = "lesions"\nleast_image_px = 120')
    return folder


def test_it_trains_where_experts_looked_and_tests_other_lesions(folder, cli, monkeypatch):
    monkeypatch.chdir(folder)
    made = cli(*PLAN, *SOURCES, "--json")
    plan = json.loads(made.out)
    lesions = {s: [int(name[1:]) // 2 for name in plan[s]] for s in ("trained", "weak", "control")}
    every = [lesion for each in lesions.values() for lesion in each]
    assert len(every) == len(set(every))
    assert plan["weak_clusters"] == ["c0"]
    assert sorted(lesions["trained"]) == [8, 12, 16, 20]
    assert sorted(lesions["trained"] + lesions["weak"]) == list(range(0, 96, 4))
    assert sorted(lesion % 2 for lesion in lesions["control"]) == [0] * 20 + [1] * 20
    assert plan["seen_before"] == 60 - 8
    assert len(plan["lacking"]) == 48 - 5
    assert list(pd.read_csv("study/lacking_scanpaths.csv")["stimulus"]) == plan["lacking"]

    study = Study.open(Path("study"))
    trials = study.planner.compile_trials(study.planner.assigner.assign(0))
    cues = {t.labels.stimulus: s.scene.cues_px for t in trials for s in t.steps if s.scene.cues_px}
    assert cues == {name: ((20 if int(name[1:]) < 32 else 100, 40),) for name in plan["trained"]}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"r0": "r1"}, "has no weak cluster"),
        ({"r0": "s0"}, "Name one of: r0, r1"),
        ({"small.toml": "quick"}, "cannot serve a plan"),
        ({"--protocol": "--cluster", "small.toml": "c1"}, "No expert has a scanpath"),
    ],
)
def test_what_cannot_be_planned_is_named(folder, cli, monkeypatch, change, fault):
    monkeypatch.chdir(folder)
    words = ((change | {"study": "refused"}).get(word, word) for word in (*PLAN, *SOURCES))
    assert fault in cli(*words).err
    assert not Path("refused").exists()


def test_synthetic_images_keep_their_label(folder, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(folder)
    mark_synthetic(shutil.copytree("images", tmp_path / "images"))
    changes = {name: tmp_path / name for name in ("images", "study")}
    assert not cli(*(changes.get(word, word) for word in (*PLAN, *SOURCES))).status
    study = Study.open(tmp_path / "study")
    assert study.manifest.synthetic_images
    assert is_synthetic(study.images)


def test_columns_and_names_are_matched_in_every_table(folder, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(folder)
    wanted = json.loads(cli(*PLAN[:5], tmp_path / "a", *PLAN[6:], *SOURCES, "--json").out)
    reads = pd.read_csv("reads.csv")
    theirs = {"reader": "doctor", "image": "photo", "truth": "dx", "observer": "who", "x": "gx"}
    tables = {
        "reads.csv": reads.drop(columns="truth"),
        "truth.csv": reads[["image", "truth"]].drop_duplicates().replace("^i", "I00", regex=True),
        "experts.csv": pd.read_csv("experts.csv"),
    }
    for name, table in tables.items():
        table.rename(columns=theirs).to_csv(tmp_path / name, index=False)
    words = [*PLAN, *SOURCES, "--truth", "truth.csv", "--cluster", "C00", "--json"]
    words += [f"--column={ours}={name}" for ours, name in theirs.items()]
    changes = {name: tmp_path / name for name in (*tables, "study")} | {"r0": "R00"}
    plan = json.loads(cli(*(changes.get(word, word) for word in words)).out)
    assert plan | {"study": ""} == wanted | {"study": ""}


def test_practice_needs_no_expert_and_gets_both_answers(folder, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(folder)
    (tmp_path / "p.toml").write_text('based_on = "practice"\nleast_image_px = 0')
    options = "--images", "images", "--protocol", tmp_path / "p.toml", "--json"
    pd.read_csv("reads.csv").assign(source="simulated").to_csv(reads := tmp_path / "reads.csv")
    plan = json.loads(cli(*PLAN[:2], reads, *PLAN[3:5], tmp_path / "s", *PLAN[6:], *options).out)
    assert plan["cautions"][0].startswith("These readers are simulated")
    assert (plan["reference"], plan["kinds"], plan["trained"]) == ("none", {"c0": "misses"}, [])
    study = Study.open(tmp_path / "s")
    assert sorted(map(study.truths.get, plan["practised"])) == ["benign"] * 6 + ["malignant"] * 12
    assert not study.protocol.needs_gaze


def test_a_handout_is_about_one_reader_alone(folder, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(folder)
    reads = pd.read_csv("reads.csv").replace({"reader": {"r0": "../<b>Ann", "r1": "Bertram"}})
    reads.assign(source="simulated").to_csv(tmp_path / "reads.csv", index=False)
    options = "-o", tmp_path / "out", "--clusters", "clusters.csv", "--images", "images", "--json"
    paths = json.loads(cli("readers", "handout", tmp_path / "reads.csv", *options).out)["pages"]
    assert sorted(map(Path, paths.values())) == sorted((tmp_path / "out").iterdir())
    weak, other = (Path(paths[name]).read_text("utf-8") for name in ("../<b>Ann", "Bertram"))
    assert "Kind “c0”: you say “benign” too often" in weak
    assert "You were right 0 of 44 times when the true answer was “malignant”." in weak
    assert (weak.count("<img"), "<b>" in weak, "Bertram" in weak) == (5, False, False)
    assert "No kind of image stood out" in other
    assert "Simulated readers" in other
    assert [len(pages) for pages in check_layout(Path(paths["../<b>Ann"])).values()] == [1, 1]

    Path(paths["Bertram"]).write_text("My notes")
    assert "did not write it" in cli("readers", "handout", tmp_path / "reads.csv", *options).err


def test_a_failed_shuffled_control_is_a_caution_in_plans_and_handouts(
    folder, cli, monkeypatch, tmp_path
):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(calibrated, "compute_shuffled_p", lambda *_: 0.001)
    plan = json.loads(cli(*PLAN[:5], tmp_path / "s", *PLAN[6:], *SOURCES, "--json").out)
    assert any("doubtful" in each and "100 of 100" in each for each in plan["cautions"])
    made = cli("readers", "handout", "reads.csv", "r0", "-o", tmp_path / "h", *PLAN[6:])
    assert "doubtful" in made.err
    assert "This is doubtful" in (tmp_path / "h/handout-r0.html").read_text("utf-8")
