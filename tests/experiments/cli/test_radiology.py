"""The commands of docs/tutorials/radiology.md, with stand-ins for the two windows."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.lab.readiness import OK
from experiments.lab.readiness.cues import check_images_and_cues
from experiments.marking.model import Place
from experiments.study.folder import Study
from tests.support.dicom_files import TAGS, write_dicom
from tests.support.layout import check_layout
from tests.support.manual import examples
from tests.support.marked_studies import mark_the_middle, mark_without_window
from tests.support.visits import visit

HOURS = (0, 0, 24, 200)  # Of the rehearsal, and of the three real visits.


def save_scans():
    """Save the tutorial's images as DICOM files, and return the names of the abnormal ones."""
    Path("scans").mkdir()
    Path("truth.csv").write_text(*examples("csv", "radiology"))
    truths, made = pd.read_csv("truth.csv"), Study.open(Path("examples"))
    for name, truth in truths.itertuples(index=False):
        assert made.truths[name] == truth
        values = 16 * (255 - made.image_files.load(name).astype(np.uint16))
        window = {"WindowCenter": 1600, "WindowWidth": 3200}  # The lungs are nearly black.
        write_dicom(f"scans/{name}.dcm", values, "MONOCHROME1", **window)
    return set(truths.loc[truths["truth"] == "abnormal", "image"])


def mark_a_lung_too(study, stimulus):
    return [Place(x=190, y=300), *mark_the_middle(study, stimulus)]


def test_dicom_files_go_through_marking_and_three_visits_to_a_report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, *commands = "".join(examples("sh", "radiology")).splitlines()
    assert cli(*shlex.split(first)[1:]).status == 0
    abnormal = save_scans()
    Path("chest.toml").write_text(*examples("toml", "radiology"))
    mark_without_window(monkeypatch, mark_a_lung_too)
    hours = iter(HOURS)
    monkeypatch.setattr(
        "experiments.lab.devices.run_in_window",
        lambda study, code, setup, group: visit(
            study, code, next(hours), calibrates=True, source=setup.source
        ),
    )
    results = []
    for command in commands:
        if command.startswith("highlighter check"):  # It needs a tracker.
            continue
        ran = cli(*shlex.split(command.replace("participants 12", "participants 3"))[1:], "--json")
        assert ran.status == 0, ran.err
        results.append(json.loads(ran.out))

    assert {each.status for each in check_images_and_cues(Study.open(Path("chest")))} == {OK}
    (status,) = (each for each in results if "sessions" in each and "next_visit" in str(each))
    assert {each["participant"]: each["next_visit"] for each in status["sessions"]}["P01"] == 2
    scores = pd.read_csv("chest/results/scores.csv")
    assert list(scores["phase"]) == ["pre", "post", "retention"]
    assert set(scores["observer"]) == {"P01"}
    assert scores[["auc", "localisation", "region_dwell_ms"]].notna().all(axis=None)
    assert scores.reindex(columns=["expertise", "llr"]).isna().all(axis=None)
    answers = pd.read_csv("chest/results/answers.csv")
    assert answers["stimulus"].isin(abnormal).equals(answers["truth"] == "abnormal")
    assert answers["rating"].between(1, 5).all()
    assert answers["click_x"].notna().equals(answers["response"] == "abnormal")
    page = re.sub(r"\s+", " ", Path("chest/results/report.html").read_text(encoding="utf-8"))
    assert "in the window of their own file" in page
    stored = b"".join(file.read_bytes() for file in Path("chest").rglob("*") if file.is_file())
    assert TAGS["PatientID"].encode() not in stored
    check_layout(Path("chest/results/report.html"))
