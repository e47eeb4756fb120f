"""The whole loop, by the commands of docs/tutorials/new-domain.md as they are written."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy.ndimage import gaussian_filter

from experiments.study.folder import Study
from tests.support.manual import examples


def save_radiographs(count):
    """Dark, blotchy and made up, in five kinds."""
    rng = np.random.default_rng(0)
    Path("radiographs").mkdir()
    rows = []
    for number in range(count):
        levels = 40 + 150 * gaussian_filter(rng.standard_normal((90, 120)), 2)
        Image.fromarray(levels.clip(0, 255).astype(np.uint8)).save(f"radiographs/w{number}.png")
        rows.append(f"w{number}.png,{('normal', 'fracture')[number % 2]},kind {number % 5}")
    (table,) = examples("csv", "new-domain")
    Path("labels.csv").write_text("\n".join([table.splitlines()[0], *rows]))


def test_planted_weaknesses_are_found_and_trained_away(cli, tmp_path, monkeypatch, blank_figures):
    monkeypatch.chdir(tmp_path)
    save_radiographs(150)
    Path("reading.toml").write_text(*examples("toml", "new-domain"))
    _, *later_steps, with_own_images = "".join(examples("sh", "new-domain")).splitlines()
    results = []
    for command in (with_own_images, *later_steps):
        if command.startswith("highlighter simulate training"):
            shutil.copytree("training", "idle")
        ran = cli(*shlex.split(command)[1:], "--json")
        assert ran.status == 0, ran.err
        results.append(json.loads(ran.out))
    _, readers, analysed, planned, _, reported = results

    planted = {(code, name) for code, names in readers["planted"].items() for name in names}
    profiles = pd.read_csv("reading/results/tables/profiles.csv").query("flag == 'weak'")
    found = set(zip(profiles["reader"], profiles["cluster"], strict=True))
    assert len(found & planted) >= 0.7 * len(planted)
    assert len(found - planted) <= 1
    assert analysed["verdict"] == "idiosyncratic"
    assert analysed["gaze"]["p"] < 0.05

    assert planned["weak_clusters"] == readers["planted"]["sim004"]
    clusters = Study.open(Path("reading")).clusters
    assert {clusters[name] for name in planned["trained"] + planned["weak"]} == {
        *planned["weak_clusters"]
    }
    assert not {clusters[name] for name in planned["control"]} & {*planned["weak_clusters"]}
    assert reported["judgements"]["verdict"] == "gain"

    assert cli("simulate", "idle", "--participants", 4, "--learning", 0).status == 0
    idle = json.loads(cli("report", "idle", "--json").out)["judgements"]
    assert idle["verdict"] != "gain"  # By chance, one study in 40 has an "unspecific gain".
    assert idle["sets"]["weak"]["gain"] < reported["judgements"]["sets"]["weak"]["low"]
