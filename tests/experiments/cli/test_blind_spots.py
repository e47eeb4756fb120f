"""The commands of docs/tutorials/blind-spots.md as they are written, on a smaller demo."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from analysis.readers import agreement, calibrated
from experiments.api.readers import demo
from experiments.readers import demo_images
from tests.support.manual import examples


@pytest.mark.usefixtures("blank_figures")
def test_the_steps_on_the_files_of_the_demo_repeat_its_analysis(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(calibrated, "CONTROL_SHUFFLES", (2, 2))
    monkeypatch.setattr(agreement, "SPLITS", (3, 3))
    monkeypatch.setattr(demo_images, "_IMAGES", 120)
    smaller = demo._DESIGN.model_copy(update={"readers": 10, "reads_per_reader": 240})
    monkeypatch.setattr(demo, "_DESIGN", smaller)
    for command in "".join(examples("sh", "blind-spots")).splitlines():
        ran = cli(*shlex.split(command)[1:])
        assert ran.status == 0, ran.err

    (shown,) = examples("csv", "blind-spots")
    assert list(pd.read_csv("my-demo/diagnoses.csv")) == shown.splitlines()[0].split(",")
    first, again = (pd.read_csv(f"{name}/tables/profiles.csv") for name in ("my-demo", "results"))
    pd.testing.assert_frame_equal(first, again)
    assert "data:image/jpeg" in Path("results/report.html").read_text(encoding="utf-8")
    assert Path("handouts/handout-reader03.html").exists()
