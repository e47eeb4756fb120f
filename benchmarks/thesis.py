"""How often the tests of map position and the intervals on second readers mislead."""

import time

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from analysis.readers.pairing.judging import judge_pairs
from analysis.readers.thesis.map_position import relate_to_map
from analysis.stats.inference import ALPHA
from benchmarks.rates import show_share
from benchmarks.timing import show
from tests.support.bias_studies import IDENTICAL, SIZES, reads_of, study

MAPS, STUDIES = 400, 200
CLUSTERS, IMAGES_EACH = 58, 78  # About the thesis's mostly benign ones.
SPARSE = {"readers": 1000, "reads_per_reader": 80, "read_count_log_sd": 0.2}


def _test_map(seed, reach):
    """Test a map with no trend, on which accuracy is alike over `reach` of its width."""
    rng = np.random.default_rng(seed)
    centres = rng.random((CLUSTERS, 2))
    likeness = np.exp(-cdist(centres, centres) / reach)
    accuracy = 0.78 + 0.08 * np.linalg.cholesky(likeness) @ rng.standard_normal(CLUSTERS)
    clusters = pd.DataFrame({"cluster": range(CLUSTERS), "accuracy": accuracy})
    home = np.arange(CLUSTERS).repeat(IMAGES_EACH)
    x, y = rng.normal(centres[home], 0.03).T
    found = relate_to_map(
        clusters.assign(positive_share=1, reader_sd=np.nan),
        pd.DataFrame({"cluster": home, "x": x, "y": y}),
    )
    trend, sides = found.trends.iloc[0], found.sides.iloc[0]
    return {
        "r over clusters": trend["p"],
        "R in any direction": trend["plane_p"],
        "t over clusters": sides["p"],
        "r over images": trend["image_p"],
        "t over images": sides["image_p"],
    }


def map_position():
    for name, reach in {"Place means nothing": 1e-9, "Neighbours are alike": 0.1}.items():
        for test, p in pd.DataFrame(_test_map(seed, reach) for seed in range(MAPS)).items():
            show_share(f"{name}: {test} fires", p < ALPHA)


def _judge(seed, design):
    return judge_pairs(reads_of(study(seed, **design)), np.random.default_rng(seed)).rules


def pairing():
    rules = pd.concat(_judge(seed, SIZES[60] | IDENTICAL) for seed in range(STUDIES))
    for rule, rows in rules.dropna(subset="gain").groupby("rule"):
        is_claimed = (rows["gain_low"] > 0) | (rows["gain_high"] < 0)
        show_share(f"Identical readers: the gain of {rule} excludes 0", is_claimed)
    reads, start_s = reads_of(study(**SPARSE)), time.process_time()
    judge_pairs(reads, np.random.default_rng(0))
    show("Pairing 1,000 readers of 80 of 7,818 images", f"{time.process_time() - start_s:.1f} s")


def run(_study):
    map_position()
    pairing()
    return True  # These have no target.
