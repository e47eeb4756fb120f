"""The error rates of the analysis of several classes, on simulated readers."""

from dataclasses import replace
from itertools import compress, product
from types import SimpleNamespace

from analysis.readers.calibrated import compute_p
from analysis.readers.classes.analyse import analyse_classes
from analysis.readers.reads import check_diagnoses
from analysis.stats.inference import ALPHA
from benchmarks.rates import show_rate
from tests.support.bias_studies import panel_of, readers_of
from tests.support.class_studies import RULES, Design, simulate

SIZES = [
    Design(classes=3, readers=30, images=200),
    Design(classes=4, readers=15, images=400, clusters=5),
    Design(classes=7, readers=20, images=400),
    Design(classes=16, readers=10, images=480, clusters=8),
]
DESIGNS = [
    replace(size, rule=rule, is_harsh=is_harsh)
    for size, rule, is_harsh in product(SIZES, RULES, (False, True))
]
# With this many reads, and readers who differ more, any fault of the models would show.
LARGE = [
    Design(rule, classes, 30, 1500, clusters, ability_sd=0.7, liking_sd=0.8, is_harsh=is_harsh)
    for rule, (classes, clusters), is_harsh in product(RULES, ((3, 1), (7, 10)), (False, True))
]
NULLS_EACH, PLANTED_EACH, HABITS_EACH = 8, 2, 40
STRENGTHS = 0.3, 0.6


def analyse(seed, design):
    """Return the verdict, what is flagged, and what was planted."""
    diagnoses, clusters, planted = simulate(seed, design)
    found = analyse_classes(check_diagnoses(diagnoses), clusters, seed)
    flagged = {
        *found.own_confusions[["reader", "truth", "response"]].itertuples(index=False, name=None),
        *found.weak_clusters[["reader", "cluster"]].itertuples(index=False, name=None),
    }
    return found.verdict == "idiosyncratic", flagged, planted


def nulls():
    designs = LARGE * 2 + DESIGNS * NULLS_EACH
    runs = [analyse(1000 + seed, each) for seed, each in enumerate(designs)]
    large = runs[: 2 * len(LARGE)]
    show_rate("False verdicts in the large studies", sum(run[0] for run in large), len(large))
    false, flagging = sum(run[0] for run in runs), sum(bool(run[1]) for run in runs)
    return [
        show_rate("Several classes: false verdicts (5%)", false, len(runs), most=0.05),
        show_rate("Studies without bias that flag anything (10%)", flagging, len(runs), most=0.1),
    ]


def planted():
    designs = [
        replace(each, confused_share=0.5, weak_share=0.3 * (each.clusters > 1), strength=strength)
        for each, strength in product(DESIGNS, STRENGTHS)
    ] * PLANTED_EACH
    runs = [analyse(2000 + seed, each) for seed, each in enumerate(designs)]
    show_rate("With planted errors: verdicts of blind spots", sum(r[0] for r in runs), len(runs))
    for strength, classes in product(STRENGTHS, (size.classes for size in SIZES)):
        is_own = [(each.strength, each.classes) == (strength, classes) for each in designs]
        own = compress(runs, is_own)
        found = [one in flagged for _, flagged, true in own for one in true if len(one) == 3]
        what = f"Confusions on {strength:.0%} of a class's reads found, {classes} classes"
        show_rate(what, sum(found), len(found))
    found = [one in flagged for _, flagged, true in runs for one in true if len(one) == 2]
    show_rate("Weak clusters found", sum(found), len(found))
    false = [one not in true for _, flagged, true in runs for one in flagged]
    return show_rate("False flags (10%)", sum(false), len(false), most=0.1)


def habits():
    """Two classes in clusters, and readers who say "inconclusive" on 0 to 70% of their reads."""
    false = 0
    for seed, rule in enumerate(RULES * HABITS_EACH):
        design = Design(rule, classes=2, readers=30, images=400, clusters=8, most_unsure=0.7)
        diagnoses, clusters, _ = simulate(3000 + seed, design)
        study = SimpleNamespace(diagnoses=check_diagnoses(diagnoses, "class 2"), clusters=clusters)
        false += compute_p(readers_of(panel_of(study), seed, splits=10)) < ALPHA
    what = "Two classes and a habit of not deciding: false verdicts (7%)"
    return show_rate(what, false, len(RULES) * HABITS_EACH, most=0.07)


def run(_study):
    return all([*nulls(), planted(), habits()])
