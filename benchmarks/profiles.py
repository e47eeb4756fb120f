"""How often profiles find a weakness, flag one that is not there, or change with the seed."""

from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from analysis.readers.analyse import profile_readers
from analysis.readers.clustering import cluster_embeddings
from benchmarks.rates import describe_rate, show_rate
from benchmarks.timing import show
from tests.support.bias_studies import CONFOUNDS, FEW_CLUSTERS, SIZES, flags_of, panel_of, study
from tests.support.planted_calls import FAILING, MISSING, THREE_CLUSTERS, plant_calls

STUDIES, LARGE_STUDIES = 30, 6
BLEND = CONFOUNDS["with lapses, ease, lesions"]
ONE, TWO, THREE = ({"weaknesses_per_reader": count} for count in (1, 2, 3))
THIRTY = {"readers": 30, "images": 600, "clusters": 10, "reads_per_reader": 600}
CIRCUMSTANCES = {
    "weighted skill": {"skill_weight_range": 0.7, "expert_lead": 1.5},
    "blocks, with learning and drift": {"blocks": True, "learning": 1, "criterion_drift_sd": 0.3},
    "an aid": {"aid_benefit": 0.8},
}
EVERYTHING = BLEND | {name: size for each in CIRCUMSTANCES.values() for name, size in each.items()}
# Each has its simulation, and the least share that should be found.
CALLS = {
    "Every reader over-calls": (plant_calls, 0.75),
    "One reader in six over-calls": (partial(plant_calls, biased_readers=5), 0.75),
    "Every reader misses": (partial(plant_calls, planted=MISSING), 0.75),
    "Every reader fails in both classes": (partial(plant_calls, planted=FAILING), 0.75),
    "Three clusters, one reader": (partial(plant_calls, **THREE_CLUSTERS, biased_readers=1), 0.75),
    "Three clusters, every reader": (partial(plant_calls, **THREE_CLUSTERS), 0.75),
}
PLAIN = {
    "81 readers, 1 weakness each": ONE,
    "81 readers, 3 each": THREE,
    "81 readers, 3 each, in the harsher blend": BLEND | THREE,
    "81 readers, 3 each, and bias of SD 0.10": THREE | {"bias_sd": 0.1},
    "81 readers, 1 in 5 has a weakness": {"weaknesses_per_reader": 0.2},
    "15 readers, 1 each, in the harsher blend": SIZES[15] | BLEND | ONE,
    "60 readers, 1 in 2 has a weakness": SIZES[60] | {"weaknesses_per_reader": 0.5},
    "40 readers in 6 clusters, 1 each": FEW_CLUSTERS[6] | ONE,
    "40 readers in 10 clusters, 1 each": FEW_CLUSTERS[10] | ONE,
    "40 readers in 10 clusters, 2 each": FEW_CLUSTERS[10] | TWO,
} | {f"30 readers, 1 each, {what}": THIRTY | each | ONE for what, each in CIRCUMSTANCES.items()}
SEEDS, DROPPED_SHARE = 3, 0.02


def _count_flags(simulate, seed):
    simulated = simulate(seed)
    cells = flags_of(simulated, panel_of(simulated)).dropna(subset="bias_points")
    weak, strong = cells["flag"] == "weak", cells["flag"] == "strong"
    if "planted_kind" in cells:
        is_true = cells["kind"] == cells["planted_kind"]
        false = weak & ~is_true | strong
    else:
        is_true, false = (
            cells["weakness"],
            weak & (cells["bias"] >= 0) | strong & (cells["bias"] <= 0),
        )
    return {
        "planted": simulated.planted["weakness"].sum(),
        "found": (weak & is_true).sum(),
        "flags": (weak | strong).sum(),
        "false": false.sum(),
        "any weak": weak.any(),
        "covered": cells["planted_points"].between(cells["low_points"], cells["high_points"]).sum(),
        "cells": len(cells),
    }


def _total(simulate, first_seed, studies):
    seeds = range(first_seed, first_seed + studies)
    jobs = (delayed(_count_flags)(simulate, seed) for seed in seeds)
    return pd.DataFrame(Parallel(n_jobs=-1)(jobs)).sum()


def _show_flags(what, total, least_found):
    print(f"{what}:")
    found, planted, false, flags = total[["found", "planted", "false", "flags"]]
    is_found = show_rate(
        f"  Found (target {least_found or 'none'})", found, planted, least=least_found
    )
    show("  Intervals that hold the planted bias", f"{total['covered'] / total['cells']:.1%}")
    return show_rate("  False flags (10%)", false, flags, most=0.1) and is_found


def weaknesses():
    met = []
    for number, (what, (simulate, least_found)) in enumerate(CALLS.items()):
        met.append(_show_flags(what, _total(simulate, 3000 + 100 * number, STUDIES), least_found))
    for number, (what, design) in enumerate(PLAIN.items()):
        is_large = "readers" not in design
        studies = LARGE_STUDIES if is_large else STUDIES
        total = _total(partial(study, **design), 4000 + 100 * number, studies)
        met.append(_show_flags(what, total, 0.5 if is_large else None))
    return all(met)


def confounds():
    met = []
    for number, (what, design) in enumerate((CIRCUMSTANCES | {"everything": EVERYTHING}).items()):
        count = _total(partial(study, **THIRTY | design), 6000 + 100 * number, STUDIES)["any weak"]
        what = f"Studies without bias that flag a weak cluster, {what} (10%)"
        met.append(show_rate(what, count, STUDIES, most=0.1))
    return all(met)


def count_recurring_readers(embeddings, kind_of, studies):
    """Return how many flagged readers are flagged again, and of how many, for each comparison.

    Half of the readers over-call in one true kind. The clusters only approach those kinds.
    """
    k, rng = kind_of.max() + 1, np.random.default_rng(0)
    parts = [embeddings[rng.random(len(embeddings)) > DROPPED_SHARE] for _ in range(SEEDS)]
    tables = {}
    for change, inputs in {"seed": [embeddings] * SEEDS, "images": parts}.items():
        ours = [cluster_embeddings(each, k, 30, seed) for seed, each in enumerate(inputs)]
        tables["default", change] = ours
        tables["thesis", change] = [
            cluster_embeddings(each, k, 30, seed, ours[seed], as_thesis=True)
            for seed, each in enumerate(inputs)
        ]
    counts = {key: np.zeros(2, int) for key in tables}
    for seed in range(studies):
        diagnoses = plant_calls(7000 + seed, biased_readers=15, kind_of=kind_of).diagnoses
        for key, clusterings in tables.items():
            found = (profile_readers(diagnoses, clusters) for clusters in clusterings)
            flagged = [set(each["reader"][each["flag"] == "weak"]) for each in found]
            counts[key] += np.sum([(len(a & b), len(a)) for a, b in permutations(flagged, 2)], 0)
    return counts


def seeds():
    rng, kind_of = np.random.default_rng(0), np.arange(600) % 10
    values = rng.normal(0, 0.55, (10, 32))[kind_of] + rng.normal(size=(600, 32))
    embeddings = pd.DataFrame(values).assign(image=plant_calls().clusters["image"])
    met = []
    for (method, change), (again, total) in count_recurring_readers(embeddings, kind_of, 5).items():
        is_met = again >= 0.9 * total if (method, change) == ("default", "seed") else None
        what = f"Readers flagged again, {method} clusters, other {change} (90%, for the default)"
        show(what, describe_rate(again, total), is_met)
        met.append(is_met is None or is_met)
    return all(met)


def run(_study):
    return all([weaknesses(), confounds(), seeds()])
