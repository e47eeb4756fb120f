"""Table A1 beside scikit-learn, a large reference, how often the test errs, and real gaze."""

import resource
import subprocess
import sys
import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.rates import show_share
from benchmarks.timing import apart, show, show_load, timed
from highlighter.expertise.arrays import ReferenceArrays
from highlighter.expertise.paper.comparison import fit_table_a1
from highlighter.expertise.reference import prepare_reference
from highlighter.expertise.scorer import Scorer
from highlighter.expertise.validation import cross_validate
from tests.support import oracles
from tests.support.paths import ROOT
from tests.support.references import shuffled, simulated

PAPERS_SIZE = {"images": 28, "fixations": 19}
NULL_REFERENCES = 400
MODELS = ("default", "combined")
REAL_FOLDER = ROOT.parent / "shared/data/gaze/groups"  # It may not be redistributed.
REAL_EXPERTS = {"ecg": "expert", "foraging": "search", "faces": "western", "reading": "adult"}
SHUFFLES = 40


def run(folder):
    show_load()
    met = [_table_a1()]
    for model in MODELS:
        met += [_ten_times(folder.parent, model), _false_positives(model)]
    if REAL_FOLDER.is_dir():
        met += [_real_gaze(name) for name in REAL_EXPERTS]
    return all(met)


def _cpu_s(function, *arguments):
    start_s = time.process_time()
    result = function(*arguments)
    return time.process_time() - start_s, result


def _kernel_density(points, centres, stimulus, sigma_deg, uniform, weights):
    from sklearn.neighbors import KernelDensity

    estimate = KernelDensity(bandwidth=sigma_deg * stimulus["px_per_deg"])
    logs = estimate.fit(centres, sample_weight=weights).score_samples(points)
    flat = np.log(uniform / (stimulus["width"] * stimulus["height"]))
    return np.logaddexp(flat, np.log1p(-uniform) + logs)


def _shortest_evaluation(reference, stimuli):
    """One estimate a group and image, at all the training fixations: it leaves nobody's out."""
    training = reference[~reference["observer"].isin(["e0", "n0"])]
    jobs = [
        (seen[["x", "y"]].to_numpy(), group[["x", "y"]].to_numpy(), stimuli.iloc[0].to_dict())
        for _, seen in training.groupby("stimulus")
        for _, group in seen.groupby("group")
    ]
    return lambda *_: [_kernel_density(*job, 0.5, 1e-148, None) for job in jobs]


def _table_a1():
    reference, stimuli = simulated(12, 12, **PAPERS_SIZE)
    ours_s, table = _cpu_s(lambda: fit_table_a1(ReferenceArrays(reference, stimuli)))
    evaluations = table["evaluations"].sum()
    show(
        f"Table A1: {table['fits'].sum()} fits, {evaluations:,} evaluations", f"{ours_s:.1f} s CPU"
    )
    same = oracles.family_llrs(reference, stimuli, ["e0", "n0"], "equal", _kernel_density)
    baselines = {"the same": same, "no leaving out": _shortest_evaluation(reference, stimuli)}
    met = []
    for what, evaluate in baselines.items():
        with threadpool_limits(1):
            each_s = min(_cpu_s(evaluate, [0.5, 0.5], [1e-148, 1e-148])[0] for _ in range(4))
        ratio = each_s * evaluations / ours_s
        figure = f"{each_s * evaluations / 3600:.1f} h, {ratio:,.0f} x ours"
        met.append(
            show(f"  KernelDensity, {what}, {each_s:.2f} s each (300 x)", figure, ratio >= 300)
        )
    validation_s, _ = _cpu_s(lambda: cross_validate(Scorer(reference, stimuli)))
    show("`validate` at that size", f"{validation_s:.1f} s CPU")
    return all(met)


def command_use(*arguments):
    """Return a command's wall and CPU time in seconds, and its peak memory in GB on Linux."""
    command = [sys.executable, "-m", "experiments", *arguments]
    wall_s, _ = timed(subprocess.run, command, check=True, capture_output=True)
    use = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall_s, use.ru_utime + use.ru_stime, use.ru_maxrss * 1024 / 1e9


def _ten_times(folder, model):
    paths = folder / "large.csv", folder / "large-stimuli.csv"
    for table, path in zip(simulated(120, 120, **PAPERS_SIZE), paths, strict=True):
        table.to_csv(path, index=False)
    command = "expertise", "validate", paths[0], "--stimuli", paths[1], "-o", folder / "large"
    wall_s, cpu_s, peak_gb = apart(command_use, *command, "--model", model)
    figure = f"{wall_s:.0f} s ({cpu_s:.0f} s CPU), {peak_gb:.2f} GB"
    return show(
        f"`expertise validate`, {model}, 240 observers (300 s, 2 GB)",
        figure,
        wall_s < 300 and peak_gb < 2,
    )


def _false_positives(model):
    met = []
    for sizes in ((12, 12), (16, 7), (4, 4)):
        tables = (
            simulated(*sizes, images=4, difference=0, missing=0.2, seed=seed)
            for seed in range(NULL_REFERENCES)
        )
        claims = [Scorer(*each, model).held_out.separation.separates for each in tables]
        what = "Alike groups of {} and {} said to separate, {} (7%)".format(*sizes, model)
        met.append(show_share(what, claims, most=0.07))
    return all(met)


def _real_gaze(name):
    table, stimuli = (
        pd.read_csv(REAL_FOLDER / f"{name}_{kind}.csv") for kind in ("fixations", "stimuli")
    )
    reference, ranks = prepare_reference(table, REAL_EXPERTS[name]), {}
    for model in MODELS:
        cpu_s, found = _cpu_s(cross_validate, Scorer(reference, stimuli, model))
        rank, *_, right = found.accuracy
        figure = f"{rank:.2f}, {right:.2f}, {found.separation.p:.3f}, {cpu_s:.1f} s CPU"
        show(f"{name}, {model}: rank, class, p", figure)
        ranks[model] = rank
    least = 0.96 if name == "reading" else ranks["default"] - 0.04
    is_kept = show(f"  Rank of combined ({least:.2f})", f"{rank:.3f}", ranks["combined"] >= least)

    rng = np.random.default_rng(0)
    nulls = [
        cross_validate(Scorer(shuffled(reference, rng), stimuli, "combined"))
        for _ in range(SHUFFLES)
    ]
    rank = np.mean([each.accuracy.rank_accuracy for each in nulls])
    figure = f"{rank:.2f}, {sum(each.separates for each in nulls)} of {SHUFFLES}"
    what = "  With shuffled labels: rank (0.43 to 0.57), and those that separate"
    return show(what, figure, abs(rank - 0.5) <= 0.07) and is_kept
