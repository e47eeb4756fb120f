"""Studies whose readers are so biased that they are right on nearly every case of one class."""

import numpy as np
import pandas as pd

from analysis.stats.design import CELL, PRE_POST, pair_scores
from analysis.stats.effects import estimate_effect
from analysis.training.answer_checks import check_answers
from analysis.training.rivals import Rivals


def claim_gain(rng, d_prime, criteria, gain=0.0):
    """Say whether 12 readers of 10 + 10 cases, whose criterion shifts, beat 12 others."""
    levels = {"condition": ["expert", "novice"], "reader": range(12), "phase": ["pre", "post"]}
    levels |= {"truth": [-1, 1], "case": range(10)}
    trials = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    is_trained = (trials["condition"] == "expert") & (trials["phase"] == "post")
    people = trials.groupby(["condition", "reader"]).ngroup()
    criterion = np.where(is_trained, criteria[1], criteria[0]) + rng.normal(0, 0.3, 24)[people]
    z = (d_prime + gain * is_trained) / 2 - trials["truth"] * criterion
    trials = trials.assign(observer=people, set="a", is_never_right=False)
    trials["accuracy"] = 1.0 * (rng.normal(size=len(z)) < z)
    scores = trials.groupby(CELL)[["accuracy"]].mean().join(check_answers(trials, "accuracy"))
    scores = scores.reset_index()
    found = estimate_effect(pair_scores(scores, "accuracy", PRE_POST), "expert", "novice")
    rivals = Rivals(scores, "accuracy", PRE_POST)
    return found.sign == 1 and not rivals.find_rival(found, "expert", "novice")
