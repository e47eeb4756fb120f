"""A reference goes through the participants' filter, and need not be tidy or have novices."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from experiments.results.study_scores import score_sessions
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from highlighter import detect_fixations, score_fixations
from highlighter.expertise.reference_files import locate_samples, write_reference

pytestmark = pytest.mark.usefixtures("blank_figures")


def dwelling(observer, group, stimulus, places_px, noise_px=0.0):
    """Samples at 60 Hz that rest 300 ms on each place."""
    gaze_px = np.repeat(places_px, 18, axis=0).astype(float)
    gaze_px += np.random.default_rng(0).normal(0, noise_px, gaze_px.shape)
    labels = {"observer": observer, "group": group, "stimulus": stimulus, "trial": "1"}
    t_ms = np.arange(len(gaze_px)) * 1000 / 60
    return pd.DataFrame(
        labels | {"t_ms": t_ms, "x": gaze_px[:, 0], "y": gaze_px[:, 1], "px_per_deg": 80.0}
    )


@pytest.fixture
def images(tmp_path):
    (tmp_path / "images").mkdir()
    for number in range(18):
        Image.new("L", (800, 600), 255 - number).save(tmp_path / f"images/{number}.png")
    return tmp_path / "images"


@pytest.mark.parametrize("filter_name", ["default", "roads2016", "tobii"])
def test_reference_and_participants_go_through_one_filter(study_with, caplog, filter_name):
    study = study_with()
    simulate_session(study, "p")
    results = score_sessions(study, filter_name=filter_name)
    assert set(results.scores["filter"]) == set(results.scores["reference_filter"]) == {filter_name}
    assert set(results.scores["reference"]) == {"simulated"}
    assert "ready-made" not in caplog.text + results.provenance

    samples = pd.read_parquet(locate_samples(study.reference_path))
    reference = detect_fixations(samples, filter=filter_name, stimuli=study.stimuli)
    direct = score_fixations(results.fixations, reference, study.stimuli).table
    both = results.scores.merge(direct, on=["phase", "set"])
    np.testing.assert_allclose(both["llr_x"], both["llr_y"])


def test_scoring_says_when_the_reference_is_ready_made(study_with, cli):
    study = study_with()
    simulate_session(study, "p")
    write_reference(study.reference.drop(columns="filter"), None, study.reference_path)
    result = cli("score", study.folder)
    assert "ready-made fixations" in result.out
    assert "cannot go through the filter 'default'" in result.err
    assert set(pd.read_csv(study.results / "scores.csv")["reference_filter"]) == {"ready-made"}


def test_an_observer_taken_out_of_the_table_is_out_of_the_model(study_with):
    study = study_with()
    simulate_session(study, "p")
    fewer = study.reference.query("observer != 'sim-expert-01'")
    fewer.to_csv(study.reference_path, index=False)
    results = score_sessions(Study.open(study.folder))
    direct = score_fixations(results.fixations, fewer, study.stimuli).table
    np.testing.assert_allclose(results.scores["llr"].mean(), direct["llr"].mean(), rtol=1e-2)
    assert results.scores["llr"].mean() != pytest.approx(score_sessions(study).scores["llr"].mean())


def test_self_paced_incomplete_experts_train_and_give_a_divergence(images, cli, tmp_path):
    rng = np.random.default_rng(1)
    samples = pd.concat(
        dwelling(
            observer, "expert", f"{number}.PNG", [(200, 300), (600, 300)] * rng.integers(3, 60), 1
        )
        for observer, seen in (("A", range(12)), ("B", range(8, 18)), ("C", range(2)))
        for number in seen
    )
    write_reference(detect_fixations(samples), samples, tmp_path / "experts.csv")
    files = "--images", images, "--reference", tmp_path / "experts.csv"
    made = cli("new", tmp_path / "s", *files, "--screen", "400x300", "--fit", "--json")
    assert json.loads(made.out)["conditions"] == ["expert", "incongruent"]
    assert "expertise and LLR need novices" in made.err
    assert "only their first 40 fixations are cued" in made.err

    study = Study.open(tmp_path / "s")
    recording = simulate_session(study, "p")
    assert recording.events["cue"].max() == 40
    scored = cli("score", study.folder, "--filter", "tobii")
    assert "Mean divergence" in scored.out
    fixations, trials = (pd.read_csv(study.results / f"{n}.csv") for n in ("fixations", "trials"))
    to_places_px = [np.hypot(fixations["x"] - x, fixations["y"] - 150) for x in (100, 300)]
    px_per_deg = study.stimuli["px_per_deg"][0]
    by_trial = (sum(to_places_px) / 2 / px_per_deg).groupby(fixations["trial"]).mean()
    np.testing.assert_allclose(trials["distance_deg"].dropna(), by_trial, atol=0.02)
    assert trials["llr"].isna().all()


def test_distance_keeps_to_one_impression_and_leaves_ones_own_out():
    columns = ["observer", "group", "stimulus", "duration_ms", "x", "y"]
    rows = [("A", 0, 0), ("B", 30, 40), ("B", 60, 80), ("B", 500, 0)]
    reference = pd.DataFrame([(o, "expert", "s", 200, x, y) for o, x, y in rows], columns=columns)
    stimuli = pd.DataFrame(
        {"stimulus": ["s"], "width": 800, "height": 600, "px_per_deg": 10, "split_x": 400}
    )
    for model, expected in (("default", 7.5), ("roads2016", 5)):
        table = score_fixations(reference[:1], reference, stimuli, model=model).table
        assert table["distance_deg"].tolist() == [expected]


def test_quality_is_given_for_each_trial_and_participant(study_with, cli):
    from experiments.simulation.viewer import Traits

    study = study_with()
    simulate_session(study, "p", traits=Traits(noise_deg=0.2, blinks_per_min=40))
    assert cli("score", study.folder).status == 0
    trials, (person,) = (
        pd.read_csv(study.results / "trials.csv"),
        pd.read_csv(study.results / "quality.csv").itertuples(),
    )
    assert person.share_valid == pytest.approx(trials["share_valid"].mean())
    assert 0.7 < person.share_valid < 0.97
    assert person.effective_rate_hz == pytest.approx(60 * person.share_valid, rel=0.02)
    assert person.rms_s2s_deg == pytest.approx(0.2 * 2**0.5, rel=0.25)
