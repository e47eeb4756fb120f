"""Which clusters and images a reader is trained and tested on.

No test image is chosen by the reader's earlier answer to it: that would bring regression to the
mean back into the pre-test.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from analysis.readers.findings import BOTH, MISSES, OVER_CALLS
from experiments.trials.seeding import derive_seed
from highlighter.errors import InputError, itemise
from highlighter.tables.names import match_names

TRAINED, PRACTISED, WEAK, CONTROL = "trained", "practised", "weak", "control"

_MOST_CLUSTERS = 3  # More would leave each too few images in one sitting.
_MOST_TRAINED, _MOST_PRACTISED, _MOST_TESTED = 16, 80, 60
_FEWEST_PRACTISED = 8
_FEWEST_TESTED = 6  # Of fewer, not even a gain on every one could be significant.


class Needs(NamedTuple):
    """What a plan has to find images for."""

    cues: bool
    predictions: bool  # If so, an image needs no expert's scanpath to be cued.
    practice: bool
    control: bool  # Where conditions are compared, one of those is the control instead.


class PlannedSets(NamedTuple):
    sets: dict[str, pd.DataFrame]  # Rows of the catalogue.
    lacking: pd.DataFrame  # The weak clusters' images that have no expert's scanpath.

    @property
    def to_predict(self) -> list[str]:
        trained = self.select(TRAINED)
        return list(trained["stimulus"][~trained["has_scanpath"]])

    def select(self, name: str) -> pd.DataFrame:
        """Return a set, which has no rows if the plan does without it."""
        return self.sets.get(name, self.sets[WEAK][:0])


def choose_weak_clusters(
    profile: pd.DataFrame, reader: str, named: Sequence[str] = ()
) -> list[str]:
    """Return the clusters named, or else the weakest that the reader's profile flags."""
    known = list(profile["cluster"])
    named = [match_names([name], known).get(name, name) for name in named]
    for name in named:
        if name not in known:
            raise InputError(
                f"'{reader}' has read no image of a cluster '{name}'. "
                f"Name one of: {itemise(known, 40)}."
            )
    ranked = profile.sort_values(["bias_points", "relative_accuracy"])
    flagged = list(ranked["cluster"][ranked["flag"] == WEAK])[:_MOST_CLUSTERS]
    if not (named or flagged):
        is_tested = profile["bias_points"].notna().any()
        why = "has no weak cluster" if is_tested else "has too few reads or peers for a profile"
        raise InputError(
            f"'{reader}' {why}. Their lowest clusters are {itemise(ranked['cluster'][:3])}. "
            "Collect more diagnoses, or name a cluster to train with --cluster."
        )
    return list(dict.fromkeys(named)) or flagged


def find_kinds(profile: pd.DataFrame, weak: list[str]) -> dict[str, str]:
    """Return the kind of error to train in each cluster. Where none is flagged, it is both."""
    flagged = profile[profile["flag"] == WEAK]
    kinds = dict(zip(flagged["cluster"], flagged["kind"], strict=True))
    return {cluster: kinds.get(cluster, BOTH) for cluster in weak}


def mark_targets(
    catalogue: pd.DataFrame, kinds: Mapping[str, str], positive: str
) -> "pd.Series[bool]":
    """Return whether each image is one on which its cluster's kind of error can be made."""
    kind = catalogue["cluster"].map(kinds)
    return (kind == MISSES).where(catalogue["truth"] == positive, kind == OVER_CALLS)


def choose_sets(
    catalogue: pd.DataFrame, profile: pd.DataFrame, weak: list[str], seed: int, needs: Needs
) -> PlannedSets:
    """Choose the images to train on, those to test on, and the controls. No two share a lesion.

    `catalogue` has stimulus, cluster, truth, lesion, is_seen, has_scanpath, is_target and risk.
    """
    draw = [derive_seed(seed, "plan", name) for name in catalogue["stimulus"]]
    images = catalogue.assign(draw=draw, is_fresh=~catalogue["is_seen"]).sort_values("draw")
    own = images[images["cluster"].isin(weak)]
    others = _leave_out(images, own)
    lacking = own[~own["has_scanpath"] & needs.cues].sort_index()
    _require_enough(own, lacking, weak, needs)

    # The tests are drawn first, and blind to the risk, which rests on the reader's answers.
    blind, lesions = own.assign(risk=0.0, is_target=False), own["lesion"].nunique()
    count = min(lesions // 3, lesions - _FEWEST_TESTED, _MOST_TRAINED) if needs.cues else 0
    reserved = _choose_cued(blind, ["is_seen"], count, needs)
    most = _MOST_TESTED
    if needs.practice:
        most = min(most, max((lesions - len(reserved)) // 2, _FEWEST_TESTED))
    tests = {WEAK: _take_evenly(_leave_out(blind, reserved), ["is_fresh", "has_scanpath"], most)}
    if needs.control:
        tests[CONTROL] = _choose_controls(
            others.assign(is_target=False), profile, weak, tests[WEAK]
        )

    spare, training = _leave_out(own, tests[WEAK]), {}
    if needs.cues:
        preferred = ["is_seen", "risk"] if needs.practice else ["risk"]
        training[TRAINED] = _choose_cued(spare, preferred, len(reserved), needs)
        spare = _leave_out(spare, training[TRAINED])
    if needs.practice:
        training[PRACTISED] = _choose_practice(spare, others, tests.get(CONTROL, others[:0]))
    return PlannedSets(training | tests, lacking)


def _require_enough(
    own: pd.DataFrame, lacking: pd.DataFrame, weak: list[str], needs: Needs
) -> None:
    lesions, least = own["lesion"].nunique(), _FEWEST_TESTED + 1
    if needs.practice:  # It gets half of those that are not cued, and cues get a third.
        least = (3 if needs.cues else 2) * _FEWEST_PRACTISED
    if lesions < least:
        raise InputError(
            f"The images hold {lesions} lesions of {itemise(weak)} with a true answer, and a plan "
            f"needs {least}. Add images, or name more clusters with --cluster."
        )
    if len(lacking) == len(own) and not needs.predictions:
        raise InputError(
            f"No expert has a scanpath on any image of {itemise(weak)}: "
            f"{itemise(lacking['stimulus'], 12)}. Record an expert on those first, add "
            "--predict to have a model fill them in, or train with --protocol practice."
        )


def _choose_cued(
    images: pd.DataFrame, preferred: list[str], count: int, needs: Needs
) -> pd.DataFrame:
    """Use real gaze first. A model, if there is one, fills in the rest."""
    cued = _take_evenly(images[images["has_scanpath"]], preferred, count)
    filled = _take_evenly(_leave_out(images, cued), preferred, count - len(cued))
    return pd.concat([cued, filled]).sort_index() if needs.predictions else cued


def _choose_practice(
    own: pd.DataFrame, others: pd.DataFrame, control: pd.DataFrame
) -> pd.DataFrame:
    """Make each true answer a third at least, or practice would teach one answer and no skill."""
    taken = _take_evenly(own, ["is_fresh", "risk"], _MOST_PRACTISED)
    parts, others = [taken], _leave_out(others, control)
    for truth, alike in others.groupby("truth"):
        has = int((taken["truth"] == truth).sum())
        count = math.ceil((len(taken) - has) / 2) - has
        alike = alike.assign(is_apart=~alike["cluster"].isin(control["cluster"]))
        ranked = alike.sort_values(["is_fresh", "is_apart", "risk"], ascending=False, kind="stable")
        parts.append(ranked.drop_duplicates("lesion")[taken.columns].head(max(count, 0)))
    return pd.concat(parts).drop_duplicates("lesion").sort_index()


def _leave_out(images: pd.DataFrame, used: pd.DataFrame) -> pd.DataFrame:
    return images[~images["lesion"].isin(used["lesion"])]


def _choose_controls(
    images: pd.DataFrame, profile: pd.DataFrame, weak: list[str], tested: pd.DataFrame
) -> pd.DataFrame:
    """Take both true answers, so that a shift of criterion shows, from clusters about as hard."""
    by_cluster = profile.set_index("cluster")
    ease = by_cluster["expected_accuracy"].fillna(
        by_cluster["accuracy"] - by_cluster["relative_accuracy"]
    )
    unlike = (ease - ease[weak].mean()).abs()[by_cluster["flag"] == ""]
    images = images[images["cluster"].isin(unlike.index)].drop_duplicates("lesion")
    if images.empty:
        raise InputError(
            "No other cluster is left for the control set, with which the trained clusters are "
            "compared. Add images, or train fewer clusters with --cluster."
        )
    count = int(tested["truth"].value_counts().max())
    parts = []
    for _, alike in images.groupby("truth"):
        sizes = alike["cluster"].value_counts().reindex(unlike.sort_values().index).dropna()
        # Twice what is needed, so that no one cluster stands for all the rest.
        nearest = sizes.index[sizes.cumsum().shift(fill_value=0) < 2 * count]
        candidates = alike[alike["cluster"].isin(nearest)]
        parts.append(_take_evenly(candidates, ["is_fresh", "has_scanpath"], count))
    return pd.concat(parts)


def _take_evenly(images: pd.DataFrame, preferred: list[str], count: int) -> pd.DataFrame:
    """Take one image a lesion, from each cluster and true answer in turn. Targets get two turns."""
    images = images.sort_values(preferred, ascending=False, kind="stable").drop_duplicates("lesion")
    turns = images.groupby(["cluster", "truth"]).cumcount() / (1 + images["is_target"])
    return images.loc[turns.sort_values(kind="stable").index[:count]].sort_index()
