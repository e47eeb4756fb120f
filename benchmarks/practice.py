"""Who reaches mastery, and whether a plan's test takes a moved criterion for skill."""

from dataclasses import replace
from random import Random

from benchmarks.rates import show_rate
from experiments.protocol.mastery_settings import Mastery
from tests.support.answering import WORDS, Answering
from tests.support.practising import practise

SESSIONS, STUDIES = 1000, 200
MOST_FALSE_CLAIMS = 0.05

# In the weak set, they begin with a specificity near 40% and a sensitivity near 90%.
_OVER_CALLER = Answering(images=60, malignant=(0.5, 0.5), ease=(0.6, 0.8), local_bias=0.9)
DESIGNS = {"1 reader": _OVER_CALLER, "12 readers": replace(_OVER_CALLER, people=12)}
DESIGNS["12 readers, 3 benign to 1"] = replace(_OVER_CALLER, people=12, malignant=(0.25, 0.5))
CHANGES = {"criterion moves there": {"local_shift": -0.9}, "learning 1": {"learning": 1}}


def _count_mastered(accuracy):
    """Count those who pass, of readers who never forget a case and never get any better."""
    random, count = Random(0), 0
    for _ in range(SESSIONS):
        truths = random.sample(WORDS * 50, 100)
        course, _ = practise(
            Mastery(), truths, lambda _, new: not new or random.random() < accuracy
        )
        count += course.is_mastered
    return count


def run(_folder):
    for accuracy in (0.5, 0.6, 0.7, 0.8, 0.9):
        show_rate(f"Mastery at {accuracy:.0%} right", _count_mastered(accuracy), SESSIONS)
    is_met = True
    for change, values in CHANGES.items():
        for design, answering in DESIGNS.items():
            readers = replace(answering, **values)
            found = [readers.conclusion(seed, tests_skill=True) for seed in range(STUDIES)]
            claims = sum(each.verdict == "gain" for each in found)
            without = sum(replace(each, skill=None).verdict == "gain" for each in found)
            most = None if "learning" in values else MOST_FALSE_CLAIMS
            is_met &= show_rate(f"Claims where {change}, {design}", claims, STUDIES, most=most)
            show_rate("  without the test of skill", without, STUDIES)
    return is_met
