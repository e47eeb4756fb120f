import itertools
import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlighter import InputError, score_fixations
from tests.support import oracles

STIMULI = pd.DataFrame(
    {
        "stimulus": ["a", "b", "c"],
        "width": [1600, 900, 800],
        "height": 700,
        "px_per_deg": [40, 30, 35],
    }
)

as_published = partial(score_fixations, model="roads2016")


def observed(observer, group, seed, stimuli="abc"):
    rng = np.random.default_rng(seed)
    centre, spread = (300, 40) if group == "expert" else (400, 120)
    rows = [
        (observer, group, stimulus, 200, *rng.normal(centre, spread, 2))
        for stimulus in stimuli
        for _ in range(rng.integers(3, 12))
    ]
    return pd.DataFrame(rows, columns=["observer", "group", "stimulus", "duration_ms", "x", "y"])


@pytest.fixture(scope="module")
def reference():
    """Unequal groups with missing trials. Only n1 stands for the novices on c."""
    people = [("e1", "abc"), ("e2", "ac"), ("e3", "abc"), ("n1", "abc"), ("n2", "ab")]
    return pd.concat(
        observed(name, "expert" if name[0] == "e" else "novice", seed, stimuli)
        for seed, (name, stimuli) in enumerate(people)
    )


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.floats(0.05, 5), st.sampled_from([1e-300, 1e-148, 1e-3, 0.9]))
def test_the_llr_is_that_of_the_equations(reference, seed, sigma_deg, uniform):
    fixations, parameters = (
        observed("p", "novice", seed),
        {"sigma_deg": sigma_deg, "uniform": uniform},
    )
    scores = score_fixations(fixations, reference, STIMULI, model="roads2016", **parameters).table
    expected = oracles.llr(fixations, reference, STIMULI, **parameters)
    assert scores["llr"].item() == pytest.approx(expected, abs=1e-9)


def test_the_scale_is_the_mean_over_every_split(reference):
    held_out = []
    for pair in itertools.product(["n1", "n2"], ["e1", "e2", "e3"]):
        rest = reference[~reference["observer"].isin(pair)]
        held_out.append(
            [oracles.llr(reference[reference["observer"] == o], rest, STIMULI) for o in pair]
        )
    novice_llr, expert_llr = np.mean(held_out, axis=0)
    result = as_published(observed("p", "expert", 9), reference, STIMULI)
    scores, scale = result.table, result.scale
    assert scale == pytest.approx((novice_llr, expert_llr), abs=1e-9)
    expected = (scores["llr"].item() - novice_llr) / (expert_llr - novice_llr)
    assert scores["expertise"].item() == pytest.approx(expected)


@pytest.mark.parametrize("model", ["default", "roads2016"])
def test_only_the_default_leaves_an_observers_own_data_out(reference, model):
    scores = score_fixations(reference, reference, STIMULI, model=model).table.set_index("observer")
    for observer, own in reference.groupby("observer"):
        expected = (
            oracles.llr(own, reference, STIMULI)
            if model == "roads2016"
            else oracles.default_llr(own, reference, STIMULI, without=[observer])
        )
        assert scores["llr"][observer] == pytest.approx(expected, abs=1e-9)
        assert scores["group"][observer] == own["group"].iloc[0]


def test_phases_are_scored_apart_and_every_trial_counts_the_same(reference):
    first, second, post = (observed("p", "novice", seed, "a") for seed in (5, 6, 7))
    trials = [first.assign(phase="pre", trial=1), second.assign(phase="pre", trial=2)]
    fixations = pd.concat([*trials, post.assign(phase="post", trial=3)])
    llrs = [oracles.llr(each, reference, STIMULI) for each in (first, second, post)]
    scores = as_published(fixations.rename(columns=str.title), reference, STIMULI).table
    assert scores["llr"].tolist() == pytest.approx([np.mean(llrs[:2]), llrs[2]])


def test_only_the_period_with_both_prints_is_used(reference):
    periods = pd.concat([reference.assign(period="Both"), reference.assign(period="left", x=5.0)])
    fixations = observed("p", "novice", 5)
    scores = as_published(fixations, periods, STIMULI).table
    assert scores["llr"].item() == pytest.approx(oracles.llr(fixations, reference, STIMULI))


def test_a_reference_that_does_not_separate_gives_no_expertise():
    # Each observer's twin is in the other group, so held-out observers look like that group.
    twins = pd.concat(
        observed(f"{group}{n}", "novice", n).assign(group=group)
        for group in ("expert", "novice")
        for n in range(3)
    )
    scores = score_fixations(observed("p", "novice", 9), twins, STIMULI)
    assert scores.scale is None
    assert scores.table["expertise"].isna().all()
    assert "does not separate" in scores.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.replace({"expert": "pro"}), "Name the experts' group with --expert"),
        (lambda r: r.replace({"n1": "e1"}), "e1 is in more than one group"),
        (lambda r: r.replace({"c": "d"}), "stimuli table lacks d"),
        (lambda r: r.assign(period=np.resize(["one", "two"], len(r))), "periods .* are one, two"),
        (lambda r: r[r["stimulus"] != "a"], "Nothing can be scored"),
    ],
)
def test_a_faulty_reference_is_explained(reference, change, message):
    with pytest.raises(InputError, match=message):
        score_fixations(observed("p", "novice", 1, "a"), change(reference), STIMULI)


@pytest.mark.parametrize(("name", "expert"), [("ecg", "expert"), ("foraging", "search")])
def test_the_command_agrees_with_the_equations_on_real_gaze(shared, cli, tmp_path, name, expert):
    paths = [shared / f"data/gaze/groups/{name}_{table}.csv" for table in ("fixations", "stimuli")]
    reference, stimuli = map(pd.read_csv, paths)
    reference["group"] = np.where(reference["group"] == expert, "expert", "novice")
    first = stimuli.iloc[0]
    far_x = (
        reference[reference["stimulus"] == first["stimulus"]]["x"].max() + 20 * first["px_per_deg"]
    )
    far = {
        "observer": "far",
        "stimulus": first["stimulus"],
        "duration_ms": 200,
        "x": far_x,
        "y": 100,
    }
    fixations = pd.concat([reference, pd.DataFrame([far])])
    fixations.to_csv(tmp_path / "fixations.csv", index=False)

    result = cli(
        *("expertise", "score", tmp_path / "fixations.csv", "--reference", paths[0]),
        *("--stimuli", paths[1], "-o", tmp_path / "scores.csv", "--expert", expert),
        *("--model", "roads2016", "--sigma-deg", 0.5, "--uniform", 1e-148, "--json"),
    )
    assert ("as an order only" in result.err) == (name == "ecg")
    scores = pd.read_csv(tmp_path / "scores.csv", index_col="observer")["llr"]
    assert len(json.loads(result.out)["scores"]) == fixations["observer"].nunique()
    for observer, own in fixations.groupby("observer"):
        assert scores[observer] == pytest.approx(oracles.llr(own, reference, stimuli), abs=1e-9)


@pytest.mark.parametrize("distance_deg", [5, 12, 13, 13.2, 14, 20, 200])
def test_the_far_tails_are_exact(reference, distance_deg):
    x = reference[reference["stimulus"] == "a"]["x"].max() + 40 * distance_deg
    far = observed("p", "novice", 1, "a").head(1).assign(x=x)
    llr = as_published(far, reference, STIMULI).table["llr"].item()
    assert llr == pytest.approx(oracles.llr(far, reference, STIMULI), abs=1e-9)


def test_python_saves_the_scores_and_replaces_only_earlier_ones(reference, tmp_path):
    fixations, path = observed("p", "novice", 1).assign(source="simulated"), tmp_path / "scores.csv"
    for _ in range(2):
        scores = score_fixations(fixations, reference, STIMULI, output=str(path))
    assert (scores.output, scores.fixations_origin) == (path, "simulated")
    assert pd.read_csv(path)["llr"].item() == pytest.approx(scores.table["llr"].item())
    path.write_text("mine")
    with pytest.raises(InputError, match="did not write it"):
        score_fixations(fixations, reference, STIMULI, output=path)
    assert path.read_text() == "mine"
