"""Each check takes away a gain that is no skill."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from analysis.stats.design import CELL
from analysis.training.answer_checks import check_answers
from analysis.training.region_checks import check_regions
from tests.support.ceiling import claim_gain
from tests.support.training_tables import findings_of, make_scores

LABELS = {"observer": "p", "condition": "expert", "set": "a", "block": 1, "stimulus": "s"}


def read(phase):
    """Return the cases of an observer whose d' is 1.5, of which three in four are positive."""
    noise = [norm.ppf((np.arange(n) + 0.5) / n) for n in (300, 900)]
    cases = {"evidence": np.append(noise[0], noise[1] + 1.5), "is_positive": np.arange(1200) >= 300}
    return pd.DataFrame(cases).assign(phase=phase, **LABELS)


def gain(table):
    by_phase = table.iloc[:, 0].droplevel(["observer", "condition", "set"])
    return by_phase["post"] - by_phase["pre"]


@pytest.fixture(scope="module")
def daring():
    trials = pd.concat([read("pre").assign(cut=1.5), read("post").assign(cut=0.3)])
    says_yes = trials["evidence"] > trials["cut"]
    return trials.reset_index(drop=True).assign(
        truth=trials["is_positive"].to_numpy(),
        has_finding=trials["is_positive"].to_numpy(),
        accuracy=(says_yes == trials["is_positive"]).to_numpy(float),
        is_never_right=False,
        click_x=np.where(says_yes, 1, np.nan),
        localisation=np.where(trials["is_positive"], says_yes, np.nan),
    )


@pytest.mark.parametrize("measure", ["accuracy", "localisation"])
def test_a_shift_of_criterion_is_no_gain(daring, measure):
    assert gain(daring.groupby(CELL)[[measure]].mean()) > 0.15
    assert gain(check_answers(daring, measure)) == approx(0, abs=0.005)


def test_unbiased_accuracy_is_that_of_a_neutral_criterion(daring):
    assert check_answers(daring, "accuracy").to_numpy() == approx(norm.cdf(0.75), abs=0.005)
    assert check_answers(daring[daring["truth"]], "accuracy").isna().all(axis=None)


@pytest.mark.parametrize(("d_prime", "criterion"), [(2, 2), (3, 2.5)])
def test_losing_a_bias_is_no_gain_where_one_class_is_always_right(d_prime, criterion):
    rng = np.random.default_rng(0)
    assert sum(claim_gain(rng, d_prime, (criterion, 0)) for _ in range(8)) <= 1


def test_a_real_gain_is_claimed_though_it_ends_with_no_errors():
    assert claim_gain(np.random.default_rng(0), 1.5, (0.3, 0.3), gain=6)


def test_fewer_inconclusive_answers_are_no_gain():
    trials = pd.concat([read("pre"), read("post")], ignore_index=True)
    is_unsure = (trials["phase"] == "pre") & ((trials["evidence"] - 0.75).abs() < 0.5)
    is_right = ((trials["evidence"] > 0.75) == trials["is_positive"]) & ~is_unsure
    trials = trials.assign(truth=trials["is_positive"], accuracy=1.0 * is_right)
    assert gain(trials.groupby(CELL)[["accuracy"]].mean()) > 0.15
    assert gain(check_answers(trials.assign(is_never_right=is_unsure), "accuracy")) < 0


def test_a_finer_use_of_the_scale_is_no_gain():
    coarse = read("pre").assign(suspicion=lambda t: 1.0 * (t["evidence"] > 0.75))
    fine = read("post").assign(suspicion=lambda t: t["evidence"])
    before, after = (roc_auc_score(t["is_positive"], t["suspicion"]) for t in (coarse, fine))
    checked = check_answers(pd.concat([coarse, fine]), "auc")
    assert after - before > 0.05
    assert gain(checked) < 0
    assert checked.xs("post", level="phase").iloc[0, 0] == approx(after)  # It has no ties.


def check_gaze(pre, post):
    """Return each check's gain in fixations on the left third. Each phase is (x, ms) pairs."""
    rows = [
        {"phase": phase, "trial": trial, "onset_ms": number * ms, "duration_ms": ms, "x": x, "y": 0}
        for trial, (phase, (places, ms)) in enumerate({"pre": pre, "post": post}.items())
        for number, x in enumerate(places)
    ]
    stimuli = pd.DataFrame({"stimulus": ["s"], "width": 90, "height": 10})

    def count(fixations):
        return fixations.assign(n=fixations["x"] < 30).groupby(CELL)["n"].sum()

    table = check_regions(pd.DataFrame(rows).assign(**LABELS), stimuli, "region_fixations", count)
    return {name.removeprefix("region_fixations_if_"): gain(table[[name]]) for name in table}


def test_gaze_that_is_only_longer_faster_or_wider_gains_nothing_in_regions():
    usual = [10, 45, 45, 45], 200
    assert check_gaze(usual, (usual[0] * 2, 200))["equally_long"] == 0
    assert check_gaze(usual, (usual[0] * 2, 100))["equally_many"] == 0
    assert check_gaze(usual, ([10, 80, 10, 45], 200))["beyond_decoy"] == 0
    assert set(check_gaze(usual, ([10, 10, 10, 45], 200)).values()) == {2}


@pytest.mark.parametrize(
    ("gains", "verdict", "words"),
    [
        ({"expert": 1}, "effect", "Expert cues helped participants to tell the cases apart"),
        ({}, "unspecific", "may be from a finer use of the rating scale"),
        (None, "unspecific", "too few participants have the data"),
    ],
)
def test_a_claim_needs_its_check_to_pass(gains, verdict, words):
    sizes = {"expert": 8, "novice": 8}
    scores = make_scores(sizes, {"expert": 1}).rename(columns={"expertise": "auc"})
    scores["auc_if_untied"] = np.nan if gains is None else make_scores(sizes, gains)["expertise"]
    found = findings_of(scores, measure="auc")
    assert found.summary["verdict"] == verdict
    assert words in found.answer
    assert "narrow" not in found.answer + found.method
