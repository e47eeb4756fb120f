"""The error rates and the speed of the test of gaze and errors, on simulated readers."""

import logging
import time
from itertools import count

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from analysis.readers.gaze.analyse import analyse_gaze
from analysis.readers.gaze.association import assess_association
from analysis.stats.inference import ALPHA
from benchmarks.rates import show_share
from benchmarks.timing import show, show_load
from tests.support.gaze_studies import BLEND, CONFOUNDS, plain_p, quickly_scored, study

NULLS_EACH, LINKED_EACH = 100, 50
MOST_FALSE = 0.07
SIZES = {"24 readers, 180 images": {}, "8 readers, 90 images": {"readers": 8, "images": 90}}
LINKED_SIZES = [(8, 180), (12, 180), (24, 90), (24, 180), (24, 360)]
LINKS = 0.3, 0.6  # The aim lost in a weak cluster. Experts lead novices by 2.


def _quick(seed, design):
    viewings, reads = quickly_scored(study(seed, **design))
    test = assess_association(viewings, reads, np.random.default_rng(seed))
    return {"verdict": test.verdict, "r": test.r, "plain": plain_p(viewings, reads) < ALPHA}


def _whole(seed, design, reference):
    """Score the readers against each other, as in a study."""
    logging.disable(logging.WARNING)
    diagnoses, clusters, gaze = study(seed, **design)
    gaze = gaze._replace(reference=gaze.reference[gaze.reference["group"].isin(reference)])
    test = analyse_gaze(diagnoses, clusters, gaze, seed).association
    return {"verdict": test.verdict, "r": test.r}


def _each(work, first_seed, studies, *arguments):
    jobs = (delayed(work)(first_seed + n, *arguments) for n in range(studies))
    return pd.DataFrame(Parallel(n_jobs=-1)(jobs))


def _false(what, found):
    is_wrong = found["verdict"] != "inconclusive"
    return show_share(f"False verdicts, {what} (7%)", is_wrong, most=MOST_FALSE)


def false_verdicts(seeds):
    met = []
    for size, sizes in SIZES.items():
        print(f"Of {NULLS_EACH} simulated studies of {size}, with no link:")
        found = []
        for name, design in CONFOUNDS.items():
            found.append(each := _each(_quick, next(seeds), NULLS_EACH, design | sizes))
            wrong = (each["verdict"] != "inconclusive").sum()
            show(f"  {name}", f"{wrong}; a plain correlation {each['plain'].sum()}")
        met.append(_false(size, pd.concat(found)))
    design = BLEND | {"readers": 16, "images": 108}
    for what, groups in (("expertise", ["expert", "novice"]), ("distance", ["expert"])):
        found = _each(_whole, next(seeds), NULLS_EACH, design, groups)
        met.append(_false(f"16 readers as their own reference, {what}", found))
    return all(met)


def power(seeds):
    for readers, images in LINKED_SIZES:
        for link in LINKS:
            design = {"readers": readers, "images": images, "link": link}
            found = _each(_quick, next(seeds), LINKED_EACH, design)
            claims = (found["verdict"] == "less_expert").sum()
            what = f"Found, {readers} readers, {images} images, {link / 2:.0%} of the experts' lead"
            show(what, f"{claims} of {LINKED_EACH}; mean r {found['r'].mean():.2f}")


def speed():
    made = study(images=360)
    start_s = time.process_time()
    analyse_gaze(*made)
    cpu_s = time.process_time() - start_s
    what = f"Scoring and testing {len(made.gaze.fixations):,} fixations, 24 × 360 (10 s of CPU)"
    return show(what, f"{cpu_s:.1f} s", cpu_s < 10)


def run(_study):
    show_load()
    seeds = count(1000, 1000)
    met = [speed(), false_verdicts(seeds)]
    power(seeds)
    return all(met)
