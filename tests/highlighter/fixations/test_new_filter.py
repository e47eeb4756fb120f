"""The manual's example of a new filter, as the only change to a copy of the program."""

import json

import numpy as np
import pandas as pd
import pytest

from experiments.simulation.sessions import simulate_session
from tests.support.drop_in import drop_in
from tests.support.gaze import PX_PER_DEG, held
from tests.support.manual import example_with
from tests.support.studies import make_study


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    source = example_with("FILTER =")
    folder = tmp_path_factory.mktemp("program")
    return drop_in(folder, "highlighter/fixations/filters/simple.py", source)


def test_it_finds_a_table_s_fixations(run, tmp_path):
    samples, output = tmp_path / "samples.csv", tmp_path / "fixations.csv"
    held(100, (300, 0), (80, 3), (200, 6)).to_csv(samples, index=False)  # Only it drops 80 ms.
    done = run("fixations", samples, "--px-per-deg", PX_PER_DEG, "--filter", "simple", "-o", output)
    assert done.returncode == 0, done.stderr
    found = pd.read_csv(output)
    np.testing.assert_allclose(
        found[["onset_ms", "duration_ms", "x"]], [(0, 300, 500), (380, 200, 740)]
    )
    assert set(found["filter"]) == {"simple"}


def test_it_filters_a_study_and_its_reference_and_is_described_in_methods(run, tmp_path):
    study = make_study(tmp_path / "study", protocol="quick")
    simulate_session(study, "sim001")
    done = run("report", study.folder, "--filter", "simple", "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["filter"] == "simple"
    assert set(pd.read_csv(study.results / "scores.csv")["reference_filter"]) == {"simple"}
    assert pd.read_csv(study.results / "fixations.csv")["duration_ms"].min() >= 100
    page = (study.results / "report.html").read_text("utf-8")
    assert "Fixations were found by a threshold of 50°/s and a minimum of 100 ms." in page
