"""How often each kind of primary test claims an effect, in radiology studies with no learning.

One pool of participants goes through the real sessions and scoring. Each study draws from it,
and deals its conditions at random. With their own conditions, a chance difference in the pool would
be in every study. Dealing would hide a real difference too, so the pool is tested for one.
"""

import logging
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import experiments
from analysis.stats.design import PRE_POST, pair_scores
from analysis.stats.effects import estimate_effect
from analysis.stats.inference import ALPHA
from analysis.training.conclusion import conclude
from analysis.training.lasting import OtherTest, follow_up
from analysis.training.rivals import Rivals
from benchmarks.rates import show_share
from benchmarks.timing import show
from experiments.results.cohort import map_included_sessions
from experiments.results.recorded_answers import mark_correct
from experiments.results.study_scores import Scoring
from experiments.study.folder import Study
from highlighter.outcomes import OUTCOMES
from tests.support.marked_studies import turn_into_marks

POOL = int(os.environ.get("POOL", "48"))  # Participants in each of the three conditions.
STUDIES = int(os.environ.get("STUDIES", "400"))
SIZE = 12  # In each condition of one study.
MOST_FALSE_CLAIMS = 0.07
LATER_PHASES = "pre", "retention"

TREATMENTS, CONTROL = ("expert", "replay"), "uncued"
MEASURES = [name for name, outcome in OUTCOMES.items() if not outcome.is_of_model]
OF_REGIONS = [name for name in MEASURES if not OUTCOMES[name].is_of_answers]
PRIMARY_TESTS = [*((name, PRE_POST) for name in MEASURES), ("auc", LATER_PHASES)]


def _say_abnormal_only_if_sure(answers):
    is_sure = answers["rating"] == 5
    strict = answers.assign(
        response=answers["response"].where(is_sure, "normal"),
        click_x=answers["click_x"].where(is_sure),
        click_y=answers["click_y"].where(is_sure),
    )
    return strict.assign(correct=mark_correct(strict))


def _use_two_ratings(answers):
    return answers.assign(rating=np.where(answers["rating"] > 3, 5, 1))


def _look_half_as_long(fixations, has_habit, _size_px, _rng):
    return fixations[: (len(fixations) + 1) // 2] if has_habit else fixations


def _idle_at_the_centre(fixations, has_habit, size_px, rng):
    """Make every second fixation idle. Without the habit it falls anywhere, but just as blindly."""
    changed, reach = fixations.copy(), 0.02 if has_habit else 0.35
    idle = changed[1::2, 2:]
    idle[:] = size_px * rng.uniform(0.5 - reach, 0.5 + reach, idle.shape)
    return changed


# Everyone has the habit in every test, but the treatment loses it after training. That is no skill.
ANSWER_HABITS = {
    "says abnormal only if sure": (_say_abnormal_only_if_sure, ["accuracy", "localisation"]),
    "uses two ratings": (_use_two_ratings, ["auc"]),
}
GAZE_HABITS = {
    "looks half as long": (_look_half_as_long, OF_REGIONS),
    "idles at the centre": (_idle_at_the_centre, OF_REGIONS),
}


def _change_answers(session, habit, phases):
    table = session.answers.table
    table = table.mask(table["phase"].isin(phases), habit(table), axis=0)
    return session._replace(answers=session.answers._replace(table=table))


def _change_gaze(session, habit, phases, sizes_px, rng):
    def change(viewing):
        labels = viewing.labels
        fixations = habit(viewing.fixations, labels.phase in phases, sizes_px[labels.stimulus], rng)
        return replace(viewing, fixations=fixations)

    viewings = [each._replace(viewing=change(each.viewing)) for each in session.viewings]
    return session._replace(viewings=viewings)


def _score(folder, sessions, measure, phases=PRE_POST):
    study = Study.open(folder)
    primary = study.protocol.primary.model_copy(update={"measure": measure, "phases": phases})
    study.protocol = study.protocol.model_copy(update={"primary": primary})
    return Scoring(study, "default", "default").score(sessions)


def _deal_studies(scored, seed):
    """Yield who is in each study's treatment, and who in its control."""
    people, rng = scored.scores["observer"].unique(), np.random.default_rng(seed)
    for _ in range(STUDIES):
        yield rng.choice(people, (2, SIZE), replace=False)


def _select(dealt, if_treated, if_control):
    """Return one study's rows, from tables that have the whole pool."""
    sides = zip(dealt, (if_treated, if_control), (TREATMENTS[0], CONTROL), strict=True)
    return pd.concat(
        table[table["observer"].isin(people)].assign(condition=name)
        for people, table, name in sides
    )


def _conclude(scores, measure, design):
    pairs = pair_scores(scores, measure, design.phases)
    return conclude(pairs, measure, design, [], Rivals(scores, measure, design.phases))


def _count_claims(what, treated, control, seed):
    verdicts = pd.Series(
        _conclude(
            _select(dealt, treated.scores, control.scores), treated.measure, treated.design
        ).verdict
        for dealt in _deal_studies(treated, seed)
    )
    passed = verdicts.isin(["effect", "unspecific"]).mean()
    return _show_rate(what, verdicts == "effect", f"; first test {passed:.0%}")


def _count_claims_that_it_lasted(scored, seed):
    """Give the treatment a large gain at post alone, so that retention is always tested."""
    gained, (later,), design = scored.scores.copy(), scored.other_tests, scored.design
    gained.loc[gained["phase"] == "post", ["auc", "auc_if_untied"]] += 1
    verdicts = []
    for dealt in _deal_studies(scored, seed):
        conclusion = _conclude(_select(dealt, gained, scored.scores), "auc", design)
        own = OtherTest(later.phase, *(_select(dealt, table, table) for table in later[1:]))
        verdicts.append(follow_up([own], "auc", design, conclusion)[0].verdict)
    assert "described" not in verdicts
    return _show_rate("auc, lasted, after a gain that is gone", pd.Series(verdicts) == "lasted")


def _show_rate(what, claims, more=""):
    return show_share(f"  {what}{more}", claims, most=MOST_FALSE_CLAIMS)


def _compare_own_conditions(scored):
    """Test for a difference that the conditions make with no learning. All tests share 5%."""
    pairs = pair_scores(scored.scores, scored.measure, scored.design.phases)
    found = [estimate_effect(pairs, name, CONTROL) for name in TREATMENTS]
    figure = "; ".join(
        f"{name}: d = {each.d:.2f} [{each.d_low:.2f}, {each.d_high:.2f}]"
        for name, each in zip(TREATMENTS, found, strict=True)
    )
    least_p = ALPHA / (len(PRIMARY_TESTS) * len(TREATMENTS))
    return show("    the pool's own conditions", f"{figure} ", all(e.p > least_p for e in found))


def _test_habits(study, sessions):
    sizes_px = {name: np.array(size) for name, size in study.image_files.sizes_px.items()}
    rng, met = np.random.default_rng(0), []
    for name, (habit, measures) in (ANSWER_HABITS | GAZE_HABITS).items():
        if_ended, if_kept = (
            [
                _change_gaze(each, habit, phases, sizes_px, rng)
                if name in GAZE_HABITS
                else _change_answers(each, habit, phases)
                for each in sessions
            ]
            for phases in (["pre"], study.protocol.test_phases)
        )
        for measure in measures:
            treated, control = (_score(study.folder, s, measure) for s in (if_ended, if_kept))
            met.append(_count_claims(f"{name}: {measure}", treated, control, 200))
    return all(met)


def _test_pool(folder):
    study = turn_into_marks(Study.open(folder))  # So that no time goes into a model of gaze.
    sessions = map_included_sessions(study, Scoring(study, "default", "default").extract)
    met = []
    print(f"False claims with no learning (at most 7%), from a pool of {len(sessions)}:")
    for seed, (measure, phases) in enumerate(PRIMARY_TESTS):
        scored = _score(folder, sessions, measure, phases)
        met.append(_count_claims(f"{measure}, {' to '.join(phases)}", scored, scored, seed))
        met.append(_compare_own_conditions(scored))
    met.append(_count_claims_that_it_lasted(_score(folder, sessions, "auc"), 101))
    print("The same, where the treatment only ends a habit:")
    return all([*met, _test_habits(study, sessions)])


def run(_):
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "pool")
        experiments.new_study(folder, protocol="radiology", seed=2016)
        experiments.simulate(folder, participants=3 * POOL, learning=0)
        return _test_pool(folder)
