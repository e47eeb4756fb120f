"""How often each way of testing finds an effect, in simulated studies with none and with one."""

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.timing import show
from experiments.study import Study
from tests.cohorts import NO_EFFECT, Cohorts, Scenario

STUDIES = 400
STUDIES_WITH_LEARNING = 20
MOST_FALSE_CLAIMS = 0.07


def _outcomes(folder, scenario, seeds):
    cohorts = Cohorts(Study.open(folder))
    return pd.DataFrame(cohorts.outcomes(scenario, seed) for seed in seeds)


def run(folder):
    each = STUDIES // len(NO_EFFECT)
    jobs = {
        name: (scenario, range(number * each, (number + 1) * each))
        for number, (name, scenario) in enumerate(NO_EFFECT.items())
    }
    learners = Scenario(learning=0.5, fluctuation=0.2)
    jobs["learning"] = learners, range(STUDIES, STUDIES + STUDIES_WITH_LEARNING)
    tables = Parallel(n_jobs=-1)(delayed(_outcomes)(folder, *job) for job in jobs.values())
    learnt, nulls = tables.pop(), pd.concat(tables, keys=list(NO_EFFECT)).select_dtypes(bool)

    rates = nulls.groupby(level=0, sort=False).mean()
    rates.loc["all"] = nulls.mean()
    print("Significant at 5%, in simulated studies with no training effect:")
    print(rates.to_string(float_format="{:.1%}".format))
    claims = nulls["claim"]
    figure = f"{claims.sum()} of {len(claims)}, {claims.mean():.1%}"
    is_honest = show("False claims (at most 7%)", figure, claims.mean() <= MOST_FALSE_CLAIMS)

    for name, what in (("claim", "claims an effect"), ("transfer", "and its transfer")):
        show(f"With learning, the conclusion {what}", f"{learnt[name].sum()} of {len(learnt)}")
    gains = learnt["gains on transfer"]
    figure = f"{gains.sum()} of {len(gains)}, by {learnt['gain'].mean():.2f}"
    return (
        show("12 on expert cues gain on transfer (80%)", figure, gains.mean() >= 0.8) and is_honest
    )
