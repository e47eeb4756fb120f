"""How often each way of testing finds an effect, in simulated studies with none and with one."""

import itertools
import logging

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.rates import show_share
from benchmarks.timing import show
from experiments.study.folder import Study
from tests.support.cohorts import NO_EFFECT, ONLY_NARROWS, Cohorts, Scenario

STUDIES = 400
STUDIES_WITH_LEARNING = 20
MOST_FALSE_CLAIMS = 0.07


def _outcomes(folder, with_novices, scenario, seeds):
    logging.disable(logging.WARNING)
    cohorts = Cohorts(Study.open(folder), with_novices)
    return pd.DataFrame(cohorts.outcomes(scenario, seed) for seed in seeds)


def _studies(folder, scenarios, count, first_seed, with_novices=True):
    """Return the outcomes of `count` studies, shared evenly among the named scenarios."""
    each = count // len(scenarios)
    jobs = (
        delayed(_outcomes)(folder, with_novices, scenario, range(start, start + each))
        for scenario, start in zip(scenarios.values(), itertools.count(first_seed, each))
    )
    return pd.concat(Parallel(n_jobs=-1)(jobs), keys=list(scenarios))


def _false_claims(what, outcomes):
    rates = outcomes.groupby(level=0, sort=False).mean()
    rates.loc["all"] = outcomes.mean()
    print(f"Significant at 5%, in simulated studies {what}:")
    print(rates.to_string(float_format="{:.1%}".format))
    return show_share("False claims (at most 7%)", outcomes["claim"], most=MOST_FALSE_CLAIMS)


def _true_claims(what, learnt):
    claims, transfers = (f"{learnt[name].sum()} of {len(learnt)}" for name in ("claim", "transfer"))
    is_found = show(f"With learning {what}, claims (95%)", claims, learnt["claim"].mean() >= 0.95)
    show("  and claims of transfer", transfers)
    gains = learnt["gains on transfer"]
    figure = f"{gains.sum()} of {len(gains)}, by {learnt['gain'].mean():.2f}"
    return (
        show("  12 on expert cues gain on transfer (80%)", figure, gains.mean() >= 0.8) and is_found
    )


def run(folder):
    nulls = _studies(folder, NO_EFFECT, STUDIES, 0).select_dtypes(bool)
    met = [_false_claims("with no training effect", nulls.drop(columns="first test"))]
    learners = {"learning": Scenario(learning=0.5, fluctuation=0.2)}
    for with_novices, what in ((True, "against both groups"), (False, "against experts alone")):
        narrowed = _studies(folder, ONLY_NARROWS, STUDIES, 1000, with_novices)
        met.append(_false_claims(f"that only narrow, {what}", narrowed[["claim", "first test"]]))
        learnt = _studies(folder, learners, STUDIES_WITH_LEARNING, STUDIES, with_novices)
        met.append(_true_claims(what, learnt))
    return all(met)
