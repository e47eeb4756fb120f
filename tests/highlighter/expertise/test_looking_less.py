"""Stares, narrowed gaze and gaze on empty places must not score as expertise."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats
from scipy.spatial import distance

from analysis import analyse_training
from highlighter import score_fixations
from highlighter.expertise.measures import PHASES
from highlighter.expertise.reference import prepare_reference
from highlighter.expertise.scorer import Scorer
from tests.support.references import simulated

REAL_SETS = {"ecg": "expert", "foraging": "search", "faces": "western", "reading": "adult"}


def moved(fixations, reference, stimuli, to, share=1.0):
    """Move every fixation `share` of the way to a place, or to the top edge."""
    geometry = stimuli.set_index("stimulus")
    places = geometry[["width", "height"]].set_axis(["x", "y"], axis=1) / 2
    if to == "favourite":
        for name, rows in reference[reference["group"] == "expert"].groupby("stimulus"):
            points = rows[["x", "y"]].to_numpy()
            near = distance.cdist(points, points) < geometry["px_per_deg"][name]
            places.loc[name] = points[near.sum(axis=1).argmax()]
    points, place = fixations[["x", "y"]].to_numpy(), places.loc[fixations["stimulus"]].to_numpy()
    if to == "edge":
        return fixations.assign(y=3.0, x=np.random.default_rng(0).uniform(0, 2 * place[:, 0]))
    x, y = (points + share * (place - points)).T
    return fixations.assign(x=x, y=y)


@pytest.mark.parametrize("name", REAL_SETS)
def test_real_novices_gain_nothing_by_looking_less(shared, name):
    reference, stimuli = (
        pd.read_csv(shared / f"data/gaze/groups/{name}_{table}.csv", dtype={"observer": str})
        for table in ("fixations", "stimuli")
    )
    reference = prepare_reference(reference, REAL_SETS[name])
    novices = reference[reference["group"] == "novice"]
    ways = {to: moved(novices, reference, stimuli, to) for to in ("centre", "favourite", "edge")}
    if name != "ecg":  # Its experts do look more narrowly.
        ways["pulled"] = moved(novices, reference, stimuli, "centre", 0.4)
    is_fifth = novices.groupby(["observer", "stimulus"]).ngroup() % 5 == 0
    stares = ways["favourite"][is_fifth].drop_duplicates(["observer", "stimulus"])
    mostly_own = {"own": novices, "few stares": pd.concat([novices[~is_fifth], stares])}
    trials = novices.groupby(["observer", "stimulus"])
    is_late = trials.cumcount() >= trials["x"].transform("size") / 2
    mostly_own["late stare"] = novices.mask(is_late, ways["favourite"], axis=0)
    table = pd.concat(rows.assign(set=way) for way, rows in (mostly_own | ways).items())

    scores = score_fixations(table, reference, stimuli).table
    means = scores.groupby("set")["expertise"].mean()
    assert means["own"] == pytest.approx(0, abs=1e-9)
    assert (means[list(ways)] < 0).all()
    assert means["few stares"] < 0.05  # About 0, as the trials that are left happen to be.
    assert means["late stare"] < 0.4  # By the LLR alone it is 0.7 to 2.3.
    assert scores["expertise"].between(-3, 3.5).all()
    assert set(scores.loc[scores["set"].isin(["centre", "edge"]), "resembles"]) == {"neither"}
    assert "neither" not in set(scores.loc[scores["set"] == "own", "resembles"])

    experts = reference[reference["group"] == "expert"]
    means = score_fixations(table, experts, stimuli).table.groupby("set")["divergence"].mean()
    assert (means[list(ways)] > means["own"]).all()


def test_expertise_is_the_documented_curve_of_the_llr():
    reference, stimuli = simulated(7, 5, images=4, fixations=16)
    own = reference[reference["observer"] == "e0"]
    narrow = moved(own, reference, stimuli, "centre", 0.5).assign(observer="p")
    everyone = pd.concat([reference, narrow], ignore_index=True)
    scores = score_fixations(everyone, reference, stimuli).table
    fixations = Scorer(reference, stimuli).measurer.measure(everyone).fixations
    trials = fixations.groupby(["observer", "stimulus"])
    runs = (~(np.hypot(trials["x"].diff(), trials["y"].diff()) < 40)).cumsum()
    lengths = runs.map(runs.value_counts())
    kept = (lengths[: len(reference)].quantile(0.9) / lengths).clip(upper=1) ** 3
    lead = (scores["llr"][scores["group"] == "novice"].mean() - fixations["llr"]).clip(lower=0)
    earned = (fixations["llr"] + (1 - kept) * lead).groupby(fixations["observer"]).mean()
    scores["llr"] = scores["observer"].map(earned)
    members = scores[scores["observer"] != "p"]
    assert kept.min() < 0.5
    groups = [members["llr"][members["group"] == name] for name in ("novice", "expert")]
    middle = np.mean([each.mean() for each in groups])
    sd = np.sqrt(np.mean([((each - middle) ** 2).mean() for each in groups]))
    novices, experts = (special.expit((middle - each) / sd).mean() for each in groups)
    levels = scores["credit"] * special.expit((middle - scores["llr"]) / sd)
    np.testing.assert_allclose(scores["expertise"], (levels - novices) / (experts - novices))
    assert (members["credit"] == 1).all()
    assert 0 < scores["credit"].iloc[-1] < 0.7


def test_divergence_and_spread_are_those_of_drawn_maps():
    reference, stimuli = simulated(3, 0, images=1, fixations=9)
    own = reference.sample(6, random_state=0).assign(observer="p", x=lambda rows: rows["x"] + 15)
    axis = np.arange(-8, 48, 0.2)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1)

    def drawn(rows):
        points_deg = rows[["x", "y"]].to_numpy() / 40
        return np.mean([stats.multivariate_normal(at).pdf(grid) for at in points_deg], axis=0)

    ours, theirs = drawn(own), drawn(reference)
    product, *squares = (
        integrate.trapezoid(integrate.trapezoid(a * b))
        for a, b in ((ours, theirs), (ours, ours), (theirs, theirs))
    )
    (row,) = score_fixations(own, reference, stimuli).table.itertuples()
    assert row.divergence == pytest.approx(1 - row.credit * (2 * product / sum(squares)) ** 2)
    halves = [distance.pdist(rows[["x", "y"]]) for _, rows in own.groupby(own["x"] >= 800)]
    assert row.spread_deg == pytest.approx(np.concatenate(halves).mean() / 40)


def test_more_fixations_than_the_experts_made_earn_nothing():
    everyone, stimuli = simulated(6, 20, images=6, fixations=60)
    usual = everyone.groupby(["observer", "stimulus"]).head(20)
    experts, novices = usual[usual["group"] == "expert"], everyone["group"] == "novice"
    many, few = (
        score_fixations(rows, experts, stimuli).table["divergence"].mean()
        for rows in (everyone[novices], usual[usual["group"] == "novice"])
    )
    assert many == pytest.approx(few, abs=0.01)


def trained(change, groups=("expert", "novice"), model="default"):
    """Return the scores of 12 and 12 novices, of whom the first 12 `change` their gaze in post."""
    everyone, stimuli = simulated(20, 32, images=8, fixations=40, seed=3)
    everyone = everyone.assign(number=everyone["observer"].str[1:].astype(int) - 8)
    is_first = everyone.groupby(["observer", "stimulus"]).cumcount() < 20
    reference = everyone[(everyone["number"] < 0) & is_first & everyone["group"].isin(groups)]
    people = everyone[everyone["number"] >= 0].assign(
        phase=np.where(is_first, "pre", "post")[everyone["number"] >= 0]
    )
    novices = people[people["group"] == "novice"]
    novices = novices.assign(condition=np.where(novices["number"] < 12, "expert", "novice"))
    is_changed = (novices["condition"] == "expert") & (novices["phase"] == "post")
    experts = people[(people["group"] == "expert") & (people["phase"] == "post")]
    changed = change(novices[is_changed], experts, reference, stimuli)
    table = pd.concat([novices[~is_changed], changed])
    return score_fixations(table, reference, stimuli, model=model).table


def learn(post, experts, reference, stimuli):
    return post.assign(x=experts["x"].to_numpy(), y=experts["y"].to_numpy())


def stare_at(numbers):
    def stare(post, experts, reference, stimuli):
        is_stare = post.groupby(["observer", "stimulus"]).cumcount().isin(numbers)
        return post.mask(is_stare, moved(post, reference, stimuli, "favourite"), axis=0)

    return stare


@pytest.mark.parametrize("groups", [("expert", "novice"), ("expert",)])
def test_learning_is_claimed_though_one_learner_stares(groups):
    def learn_but_one(post, experts, reference, stimuli):
        post = learn(post, experts, reference, stimuli)
        is_tired = post["number"] == 0
        return pd.concat([post[~is_tired], moved(post[is_tired], reference, stimuli, "centre")])

    findings = analyse_training(trained(learn_but_one, groups))
    assert findings.summary["verdict"] == "effect"
    assert findings.summary["measure"] == ("expertise" if "novice" in groups else "divergence")


def test_a_long_stare_in_each_trial_is_no_gain():
    scores = trained(stare_at(range(10, 20))).query("condition == 'expert'")
    pre, post = (scores[scores["phase"] == phase].mean(numeric_only=True) for phase in PHASES)
    assert post["llr"] < pre["llr"] - 0.1
    assert post["expertise"] < pre["expertise"] + 0.1


def test_a_gain_from_staring_for_part_of_each_trial_is_called_narrowing():
    scores = trained(stare_at(range(15, 20)), model="roads2016")  # It pays for a stare.
    findings = analyse_training(scores)
    assert findings.summary["verdict"] == "narrowed"
    assert findings.answer.startswith("Gaze only narrowed")
    assert "leaving out every stare" in findings.answer

    bare = analyse_training(scores.loc[:, ~scores.columns.str.contains("_if_")])
    assert bare.summary["verdict"] == "effect"
    assert "lack the columns" in bare.cautions[-1]


def test_the_wider_phase_is_narrowed_to_the_other_whichever_it_is():
    reference, stimuli = simulated(6, 6, images=4, fixations=20)
    wide = reference[reference["observer"] == "n0"].assign(observer="p")
    narrow = moved(wide, reference, stimuli, "centre", 0.2)
    for phases in (["pre", "post"], ["post", "pre"]):
        table = pd.concat([wide.assign(phase=phases[0]), narrow.assign(phase=phases[1])])
        scores = score_fixations(table, reference, stimuli).table
        assert scores["expertise"][0] != pytest.approx(scores["expertise"][1], abs=0.01)
        np.testing.assert_allclose(scores["expertise_if_pulled_to_centre"], scores["expertise"][1])


def test_the_fixation_from_the_cross_is_dropped_only_where_a_cross_was_recorded():
    reference, stimuli = simulated(5, 5)
    reference["onset_ms"] += 300
    crosses = reference.drop_duplicates(["observer", "stimulus"]).assign(onset_ms=4, x=800, y=400)
    whole = pd.concat([crosses, reference])

    def scores(table, model="default"):
        return score_fixations(table, table, stimuli, model=model).table.set_index("observer")

    marked, measures = whole.assign(after_cross=1), ["llr", "expertise", "divergence", "spread_deg"]
    pd.testing.assert_frame_equal(scores(marked)[measures], scores(reference)[measures])
    assert not np.allclose(scores(whole)["llr"], scores(reference)["llr"])
    pd.testing.assert_series_equal(scores(marked)["distance_deg"], scores(whole)["distance_deg"])
    pd.testing.assert_frame_equal(scores(marked, "roads2016"), scores(whole, "roads2016"))

    never_left = crosses[crosses["observer"] == "n0"].assign(observer="p", after_cross=1)
    assert score_fixations(never_left, marked, stimuli).table["resembles"].item() == "neither"
