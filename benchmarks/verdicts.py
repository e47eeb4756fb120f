"""How often the calibrated test finds blind spots in simulated readers, with and without any."""

from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from analysis.readers.calibrated import compute_detectable_tau2, compute_p
from analysis.readers.comparison import compare_groups
from analysis.stats.inference import ALPHA
from benchmarks.rates import show_share
from tests.support import bias_studies as studies
from tests.support.bias_studies import CONFOUNDS, SIZES
from tests.support.circumstances import AID, DRIFT, LEARNING, MIXED_PANEL, PLAIN, SIZE, SKILL

MOST_FALSE = 0.07
NULLS_EACH, NULLS_OF_A_SIZE, BIASED_STUDIES = 200, 17, 40
SPLITS, FEW_SPLITS = 20, 5  # Few where the study is large or in blocks, to save time.
BLEND = CONFOUNDS["with lapses, ease, lesions"]
CIRCUMSTANCES = {
    "Skill counts for more in some clusters": (PLAIN | SKILL, BLEND | MIXED_PANEL),
    "An aid helps some readers and clusters more": (PLAIN | AID, BLEND | AID),
    "Ability drifts, in blocks": (PLAIN | LEARNING, BLEND | LEARNING),
    "The criterion drifts, in blocks": (PLAIN | DRIFT, BLEND | DRIFT),
    "Weighted skill and both drifts": (None, BLEND | MIXED_PANEL | LEARNING | DRIFT),
    "An aid and both drifts": (PLAIN | AID | LEARNING | DRIFT, None),
}


def _test(seed, design):
    panel = studies.panel_of(studies.study(seed, **design))
    is_slow = len(panel.drift) or panel.readers > 60
    readers = studies.readers_of(panel, seed, FEW_SPLITS if is_slow else SPLITS)
    return compute_p(readers) < ALPHA, readers.tau2, compute_detectable_tau2(readers)


def _test_each(designs, first_seed):
    jobs = (delayed(_test)(seed, design) for seed, design in enumerate(designs, first_seed))
    return pd.DataFrame(Parallel(n_jobs=-1)(jobs), columns=["claim", "tau2", "detectable"])


def circumstances():
    print("False verdicts with 30 readers, 600 images and 10 clusters (at most 7%):")
    met, claims = [], []
    for what, designs in CIRCUMSTANCES.items():
        for kind, design in zip(("alone", "in the blend"), designs, strict=True):
            if design:
                first_seed = 10_000 + NULLS_EACH * len(claims)
                claims.append(_test_each([SIZE | design] * NULLS_EACH, first_seed)["claim"])
                met.append(show_share(f"  {what}, {kind}", claims[-1], most=MOST_FALSE))
    return all([*met, show_share("  All of these", pd.concat(claims), most=MOST_FALSE)])


def sizes():
    print("False verdicts with the eight kinds of reader (at most 7%):")
    met, claims = [], []
    for readers, size in SIZES.items():
        designs = [size | confound for confound in CONFOUNDS.values()] * NULLS_OF_A_SIZE
        claims.append(_test_each(designs, 1000 * readers)["claim"])
        met.append(show_share(f"  {readers} readers", claims[-1], most=MOST_FALSE))
    return all([*met, show_share("  All sizes", pd.concat(claims), most=MOST_FALSE)])


def _compare(seed):
    panel = studies.panel_of(studies.study(seed, **SIZE | BLEND | MIXED_PANEL))
    with patch("analysis.readers.agreement.SPLITS", (FEW_SPLITS, FEW_SPLITS)):
        found = compare_groups(
            panel, pd.Index([""] * panel.readers), 1, np.random.default_rng(seed)
        )
    return [(table["p"] < ALPHA).any() for table in (found.differences, found.hard_differences)]


def groups():
    claims = np.array(Parallel(n_jobs=-1)(map(delayed(_compare), range(NULLS_EACH))))
    met = [
        show_share(f"Experiment {number} is falsely significant (7%)", each, most=MOST_FALSE)
        for number, each in enumerate(claims.T, 2)
    ]
    return all(met)


def power():
    biased = _test_each([{"bias_sd": 0.1}] * BIASED_STUDIES, 2000)
    is_met = show_share("SD 0.10 found at the thesis's size (95%)", biased["claim"], least=0.95)
    smallest_sd = 0.1 * np.sqrt(biased["detectable"].mean() / biased["tau2"].mean())
    for what, design in {
        f"The smallest findable bias there, SD {smallest_sd:.3f}, found": {"bias_sd": smallest_sd},
        "SD 0.15 found by 30 readers of mixed clusters": SIZE | PLAIN | {"bias_sd": 0.15},
        "SD 0.15 found by 30 readers of blocks": SIZE | PLAIN | LEARNING | {"bias_sd": 0.15},
        "SD 0.40 found by 30 readers of blocks": SIZE | PLAIN | LEARNING | {"bias_sd": 0.4},
    }.items():
        show_share(what, _test_each([design] * BIASED_STUDIES, 3000)["claim"])
    return is_met


def run(_study):
    return all([circumstances(), groups(), power(), sizes()])
