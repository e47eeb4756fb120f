"""How often a gain in accuracy is claimed for readers who are biased, and then lose their bias."""

import numpy as np
from joblib import Parallel, delayed

from benchmarks.rates import show_share
from tests.support.ceiling import claim_gain

STUDIES = 200
MOST_FALSE_CLAIMS = 0.05
# d', and the criterion before and after the training.
SHIFTS = [(1, (1, 0)), (2, (1, 0)), (2, (2, 0)), (3, (1.5, 0)), (3, (2.5, 0)), (2, (3, 1))]
GAINS = [(2, (0, 0)), (2, (1, 1)), (2, (1, 0))]


def _claims(first_seed, studies, *arguments):
    generators = map(np.random.default_rng, range(first_seed, first_seed + studies))
    return Parallel(n_jobs=-1)(delayed(claim_gain)(rng, *arguments) for rng in generators)


def run(_study, studies=STUDIES):
    met = []
    for number, (d_prime, criteria) in enumerate(SHIFTS):
        what = "False claims, d' {}, criterion from {} to {} (5%)".format(d_prime, *criteria)
        claims = _claims(number * studies, studies, d_prime, criteria)
        met.append(show_share(what, claims, most=MOST_FALSE_CLAIMS))
    for d_prime, criteria in GAINS:
        what = "A gain of 0.8 found, d' {}, criterion from {} to {}".format(d_prime, *criteria)
        show_share(what, _claims(10_000, studies, d_prime, criteria, 0.8))
    return all(met)
