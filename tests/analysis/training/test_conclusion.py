"""What the answer claims, and that there is one at every stage of a study."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from analysis.report.blocks import Report
from analysis.report.training.details import make_detail_sections
from analysis.report.training.sections import make_effect_sections
from analysis.report.writing import write_report
from analysis.stats.effects import tabulate_main_effect
from tests.support.cohorts import NO_EFFECT, ONLY_NARROWS, Cohorts, Scenario
from tests.support.training_tables import (
    SETS,
    findings_of,
    make_scores,
    make_training,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PAPER = ["expert", "novice", "incongruent"]
FULL = dict.fromkeys(PAPER, 8)


@pytest.mark.parametrize(
    ("names", "gains", "verdict", "words"),
    [
        (PAPER, {"expert": 1}, "effect", "carried over to untrained images"),
        (PAPER, {("expert", "trained"): 1}, "effect", "untrained images is inconclusive"),
        (PAPER, {("expert", "trained"): 2, ("expert", "transfer"): -1}, "effect", "the other way"),
        (PAPER, dict.fromkeys(PAPER, 1), "inconclusive", "inconclusive"),
        (PAPER, {"incongruent": 1}, "inconclusive", "relative to “novice”"),
        (PAPER, {"expert": 1, "novice": 2}, "opposite", "worse than the control"),
        (PAPER[::-1], {"expert": 1}, "effect", "“expert” relative to “novice”"),
        (["expert", "uncued", "novice"], {"expert": 1}, "effect", "relative to “uncued”"),
        (["incongruent", "expert"], {"expert": 1}, "effect", "relative to “incongruent”"),
        (["novice", "expert", "matched"], {"expert": 1}, "effect", "relative to “matched”"),
        (["incongruent", "novice"], {"incongruent": 1}, "no treatment", "no test of training"),
        (["expert"], {"expert": 1}, "change", "no evidence of training"),
    ],
)
def test_only_expert_cues_that_beat_their_control_are_claimed(names, gains, verdict, words):
    found = findings_of(make_scores(dict.fromkeys(names, 8), gains))
    assert (found.summary["verdict"], found.claims_effect) == (verdict, verdict == "effect")
    assert words in found.answer
    assert re.search(r"95% CI .*; n = 8", found.answer)


@pytest.mark.parametrize("measure", ["llr", "distance_deg"])
def test_other_measures_gain_downward_and_are_not_called_expertise(measure):
    found = findings_of(make_scores(FULL, {"expert": 1}), measure=measure)
    assert found.claims_effect
    assert found.summary["effect"]["d_high"] < 0
    assert not re.search("expertise|expert-like", found.answer)
    assert not findings_of(make_scores(FULL, {"expert": -1}), measure=measure).claims_effect


def test_a_control_that_declines_is_pointed_out():
    assert not findings_of(make_scores(FULL, {"expert": 1})).cautions
    (caution,) = findings_of(make_scores(FULL, {"novice": -1})).cautions
    assert "decline in “novice”" in caution


def test_another_control_never_stands_in_for_the_protocols():
    found = findings_of(make_scores({"expert": 8, "incongruent": 8}, {"expert": 1}), PAPER)
    assert not found.claims_effect
    assert "until “novice” can be compared" in found.answer


def test_transfer_is_to_the_images_that_were_never_cued_whatever_their_name():
    scores = make_scores(FULL, {("expert", "trained"): 1})
    found = findings_of(scores, training=make_training(scores).assign(stimulus="transfer"))
    assert "carried over" in found.answer


def without(scores, query):
    return scores.drop(scores.query(query).index)


STAGES = {
    "one participant": (make_scores({"novice": 1}), "change"),
    "one a condition": (make_scores(dict.fromkeys(PAPER, 1)), "untested"),
    "two against one": (make_scores({"expert": 2, "novice": 1}), "untested"),
    "one set": (make_scores(FULL, {"expert": 1}, SETS[:1]), "effect"),
    "three sets": (make_scores(FULL, {"expert": 1}, (*SETS, "far")), "effect"),
    "no variance": (make_scores(FULL, {"expert": 0.3}, noise=0), "untested"),
    "all zero": (make_scores(FULL).assign(expertise=0.0), "untested"),
    "no post": (without(make_scores(FULL), "phase == 'post'"), "none"),
    "no scores": (make_scores(FULL).assign(expertise=np.nan), "none"),
    "nobody": (make_scores(FULL)[:0], "none"),
    "a retired condition": (make_scores({"uncued": 3}), "change"),
    "missing cells": (make_scores(FULL, {"expert": 1}).sample(frac=0.7, random_state=0), "effect"),
    "a set short": (
        without(make_scores(FULL, {"expert": 1}), "condition == 'novice' and set == 'transfer'"),
        "effect",
    ),
}
DRAWN = ["one participant", "three sets", "no post", "a set short"]


@pytest.mark.parametrize("stage", STAGES)
def test_every_stage_of_a_study_has_a_plain_answer(stage, tmp_path):
    scores, verdict = STAGES[stage]
    found = findings_of(scores, PAPER)
    assert json.loads(json.dumps(found.summary, allow_nan=False))["verdict"] == verdict
    assert not re.search(r"\bnan\b|\bNone\b|  ", found.answer)
    first, *rest = re.split(r"\. (?=[A-Z])", found.answer)
    assert len(rest) <= 1
    assert ("on a scale where" in first) == (" changed " in found.answer)
    assert (
        tabulate_main_effect(scores, "expertise", found.design)["n"][0]
        == found.summary["effect"]["n"]
    )
    parts = make_effect_sections(found) + make_detail_sections(found)
    if stage in DRAWN:
        page = write_report(Report("Made up", found.answer, parts), tmp_path)
        assert not re.search(r">(nan|&lt;NA&gt;)<", page.read_text(encoding="utf-8"))


def test_those_left_out_are_counted():
    scores = without(make_scores(FULL), "observer == 'novice3' and phase == 'post'")
    found = findings_of(scores)
    assert "n = 8 and 7" in found.answer
    assert "left out: 1 in “novice”" in found.cautions[-1]


@pytest.fixture(scope="module")
def cohorts(template):
    return Cohorts(template)


def test_exposure_and_drift_fool_a_pre_post_test_and_not_the_conclusion(template):
    """A small run of `benchmarks/conclusions.py`."""
    cohorts = Cohorts(template, with_narrowed_scores=False)  # Slow, and they only withhold a claim.
    small = replace(NO_EFFECT["exposure and drift"], sizes=(5, 5, 0), exposure=1, viewing_ms=3000)
    outcomes = [cohorts.outcomes(small, seed) for seed in range(40)]
    most = stats.binom.ppf(0.95, len(outcomes), 0.07)  # What a rate of 7% gives in so few.
    claims, changes = (sum(each[name] for each in outcomes) for name in ("claim", "pre/post"))
    assert claims <= most < changes


def test_twelve_who_learn_from_experts_gain_on_transfer_images(cohorts):
    outcome = cohorts.outcomes(Scenario((12, 12, 0), learning=1), seed=0)
    assert outcome["claim"] and outcome["transfer"] and outcome["gains on transfer"]
    assert outcome["gain"] > 0.3


def test_a_control_that_declines_is_not_told_as_a_gain():
    found = findings_of(make_scores(FULL, {"expert": -1, "novice": -3}))
    assert found.answer.startswith("Expert cues did better than the control, though with no clear")


def test_gaze_pulled_toward_each_print_gains_and_is_not_claimed(cohorts):
    outcome = cohorts.outcomes(ONLY_NARROWS["pulled 40%, print"], seed=0)
    assert outcome["first test"]
    assert not outcome["claim"]


def test_methods_call_only_the_comparison_untested_where_a_control_is_too_small():
    found = findings_of(make_scores({"expert": 2, "novice": 1, "incongruent": 1}, {"expert": 1}))
    assert found.summary["verdict"] == "untested"
    assert "The difference between the participants' change" in found.method
    assert "and that in “novice” was described and not tested" in found.method
