import itertools
import json
from collections import Counter
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from experiments.study.folder import Study
from experiments.trials.assignment import Assigner
from experiments.trials.model import PLAN
from experiments.trials.scanpaths import Scanpaths
from highlighter import InputError, load_recording
from tests.support import oracles
from tests.support.paths import FIXTURES


def shown(study, assignment):
    return [
        t.labels for t in study.planner.compile_trials(assignment) if t.labels.kind == "stimulus"
    ]


def test_conditions_and_trainers_stay_in_balance(template):
    assignments = [template.planner.assigner.assign(arrival) for arrival in range(90)]
    for count in range(3, 91):
        sizes = Counter(each.condition for each in assignments[:count]).values()
        assert len(sizes) == 3
        assert max(sizes) - min(sizes) <= 1
    for condition, group in (("expert",) * 2, ("novice",) * 2, ("incongruent", "expert")):
        trainers = [each.trainer for each in assignments if each.condition == condition]
        assert all(group in trainer for trainer in trainers)
        assert len(set(trainers[:12])) == len(set(trainers[12:24])) == 12
        assert set(Counter(trainers).values()) == {2, 3}
    assert len({tuple(each.sets["trained"]) for each in assignments}) == 30


def test_conditions_are_yoked_within_a_study_and_across_studies(template, study_with):
    studies = {name: study_with(name, name) for name in ("expert", "novice", "incongruent")}
    for slot in range(14):
        together = {
            a.condition: a
            for a in map(template.planner.assigner.assign, range(3 * slot, 3 * slot + 3))
        }
        assert together == {
            name: study.planner.assigner.assign(slot) for name, study in studies.items()
        }
        expert, novice, incongruent = (together[name] for name in studies)
        assert expert.sets == novice.sets == incongruent.sets
        assert expert.trainer == incongruent.trainer
        orders = [[t.stimulus for t in shown(template, each)] for each in (expert, incongruent)]
        assert orders[0] == orders[1]


def test_the_session_has_the_papers_shape(template):
    assignment = template.planner.assigner.assign(0)
    trained, transfer = assignment.sets["trained"], assignment.sets["transfer"]
    assert (len(trained), len(transfer), len({*trained, *transfer})) == (8, 8, 16)
    trials = template.planner.compile_trials(assignment)
    labels = pd.DataFrame([trial.labels.to_columns() for trial in trials]).query(
        "kind == 'stimulus'"
    )
    blocks = labels.groupby(["phase", "block"], sort=False)["stimulus"].agg(tuple)
    assert list(blocks.index) == [("pre", 1), *(("training", n) for n in range(1, 9)), ("post", 1)]
    assert [sorted(block) for block in blocks] == [
        sorted(each) for each in (trained + transfer, *[trained] * 8, trained + transfer)
    ]
    assert blocks.is_unique
    breaks = [n for n, trial in enumerate(trials) if "of 8 blocks" in trial.steps[0].scene.text]
    assert [(trials[n - 1].labels.block, trials[n + 1].labels.block) for n in breaks] == [
        (2, 3),
        (4, 5),
        (6, 7),
    ]
    assert "done 4 of 8" in trials[breaks[1]].steps[0].scene.text


def test_the_seed_decides(template):
    def first(seed):
        return Assigner(template.protocol, template.planner.scanpaths, seed, {}).assign(0)

    assert first(5) == first(5)
    assert first(5).sets != first(6).sets


@pytest.mark.parametrize("name", ["format-3", "format-3-diagnosis", "format-4"])
def test_a_stored_study_still_gives_the_assignment_and_plan_that_it_recorded(name):
    study = Study.open(FIXTURES / name)
    session = load_recording(min(study.sessions.glob("*.h5"))).session
    assignment = study.planner.assigner.assign(session["arrival"])
    assert asdict(assignment) == {"predicted": []} | json.loads(session["assignment"])
    assert study.planner.compile_trials(assignment) == PLAN.validate_json(session["plan"])


@pytest.mark.parametrize("share_viewed", [0.4, 0.8])
def test_nobody_trains_on_an_image_that_their_trainer_missed(template, share_viewed):
    trial = template.reference.groupby(["observer", "stimulus"]).ngroup().to_numpy()
    reference = template.reference[(np.random.default_rng(0).random(24 * 28) < share_viewed)[trial]]
    viewed = reference.groupby("observer")["stimulus"].agg(set)
    assigner = Assigner(template.protocol, Scanpaths(reference, template.stimuli), 0, {})
    assignments = [assigner.assign(arrival) for arrival in range(36)]
    assert all(set(each.sets["trained"]) <= viewed[each.trainer] for each in assignments)
    yoked = len({(each.slot, *each.sets["trained"]) for each in assignments}) == 12
    assert yoked == assigner.yokes_fully == (share_viewed == 0.8)


def test_the_incongruent_pairing_is_the_least_likely_derangement(study_with):
    study = study_with('based_on = "incongruent"\nsets.trained = 6')
    assignment = study.planner.assigner.assign(0)
    names, reference = assignment.sets["trained"], study.reference

    def points(rows, name):
        return rows[rows["stimulus"] == name][["x", "y"]].to_numpy()

    own, experts = (
        reference.query("observer == @assignment.trainer"),
        reference.query("group == 'expert'"),
    )
    log_likelihood = {
        (on, of): oracles.log_density(
            points(own, of).round(), points(experts, on), study.stimuli.iloc[0]
        ).sum()
        for on, of in itertools.permutations(names, 2)
    }
    pairings = (tuple(zip(names, order, strict=True)) for order in itertools.permutations(names))
    best = min(pairings, key=lambda pairs: sum(log_likelihood.get(pair, np.inf) for pair in pairs))
    assert assignment.scanpath_of == dict(best)
    cued = next(
        trial for trial in study.planner.compile_trials(assignment) if trial.labels.scanpath_of
    )
    expected = points(own, dict(best)[cued.labels.stimulus]).round()
    np.testing.assert_array_equal(cued.steps[1].scene.cues_px, expected)


def test_a_scanpath_is_the_first_viewing_in_time_order_and_on_the_image(template):
    rows = [("12", 90, 77), ("3", 900, 30), ("3", 100, 10), ("3", 500, -4), ("3", 950, 1679.9)]
    reference = pd.DataFrame(rows, columns=["trial", "onset_ms", "x"]).assign(
        observer="e", group="expert", stimulus="pair_01", y=5.0, duration_ms=40
    )
    cues = Scanpaths(reference, template.stimuli).make_cues("expert", "e", "pair_01", "pair_01")
    assert cues == ((10, 5), (30, 5), (1679, 5))
    with pytest.raises(InputError, match="add a trial column"):
        Scanpaths(reference.drop(columns="trial"), template.stimuli)


def test_too_few_stimuli_or_trainers_are_explained(template, study_with):
    with pytest.raises(InputError, match="38 stimuli, but the study has 28"):
        study_with('based_on = "expert"\nsets.trained = 30').planner.assigner.assign(0)
    experts = Scanpaths(template.reference.query("group == 'expert'"), template.stimuli)
    with pytest.raises(InputError, match="'novice' needs one novice"):
        Assigner(template.protocol, experts, 0, {})
