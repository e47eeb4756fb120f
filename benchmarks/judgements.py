"""How often the test of answers claims a gain, in simulated studies with none and with one."""

from dataclasses import replace

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.rates import show_rate
from tests.support.answering import Answering

STUDIES = 400
MOST_FALSE_CLAIMS = 0.05

_BOTH_SETS_ALIKE = Answering(is_planned=False, people=12, images=8, ease=(0.5, 0.5))
DESIGNS = {
    "1 reader, 20": Answering(),
    "1 reader, 60": Answering(images=60),
    "12 readers, 20": Answering(people=12),
    "12 and 12, balanced": replace(_BOTH_SETS_ALIKE, malignant=(0.5, 0.5)),
    "12 and 12, 3 to 1": replace(_BOTH_SETS_ALIKE, malignant=(0.75, 0.75)),
}
_CEILING = {"ease": (-0.1, 1.9)}
NO_LEARNING = {
    "nothing changes": {},
    "practice": {"practice": 0.6, "spread": 0.3},
    "criterion shift": {"shift": 0.6, "spread": 0.3},
    "both, with memory": {"practice": 0.4, "shift": 0.4, "memory": 0.5},
    "both, with a ceiling": {"practice": 0.4, "shift": 0.4, **_CEILING},
    "both, ceiling and lapses": {"practice": 0.4, "shift": 0.4, "lapses": 0.04, **_CEILING},
    "practice, sets fluctuate": {"practice": 0.4, "fluctuation": 0.3},
}
LEARNING = {
    "learning 0.5": {"learning": 0.5},
    "learning 1": {"learning": 1},
    "learning 1.5": {"learning": 1.5},
    "learning 1, with memory": {"learning": 1, "memory": 0.5},
    "learning 1, with a ceiling": {"learning": 1, **_CEILING},
}


def _rates(answering, first_seed, studies):
    seeds = range(first_seed, first_seed + studies)
    verdicts = pd.Series([answering.conclusion(seed).verdict for seed in seeds])
    return (verdicts == "gain").mean(), verdicts.isin(["gain", "unspecific gain"]).mean()


def run(_folder, studies=STUDIES):
    kinds = NO_LEARNING | LEARNING
    cells = pd.MultiIndex.from_product([kinds, DESIGNS])
    rates = Parallel(n_jobs=-1)(
        delayed(_rates)(replace(DESIGNS[design], **kinds[kind]), number * STUDIES, studies)
        for number, (kind, design) in enumerate(cells)
    )
    table = pd.DataFrame(rates, cells, ["claims a gain", "finds that accuracy rose"])
    for name in table:
        print(f"Of {studies} simulated studies, the share in which the test {name}:")
        wide = table[name].unstack().loc[list(kinds), list(DESIGNS)]
        print(wide.to_string(float_format="{:.1%}".format))
    false = (table.loc[list(NO_LEARNING), "claims a gain"] * studies).round().astype(int)
    most = MOST_FALSE_CLAIMS
    # The worst of 35 kinds is mostly chance, so it is run again with new seeds and judged then.
    kind, design = false.idxmax()
    again, _ = _rates(replace(DESIGNS[design], **kinds[kind]), len(cells) * STUDIES, STUDIES)
    return all(
        [
            show_rate("False claims in all (5%)", false.sum(), studies * len(false), most=most),
            show_rate(
                f"  Again, {kind}; {design} (5%)", round(again * STUDIES), STUDIES, most=most
            ),
        ]
    )
