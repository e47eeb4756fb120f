"""Printing how often something happened in simulated studies, and judging it."""

from scipy.stats import binomtest

from benchmarks.timing import show


def find_interval(count, total):
    return binomtest(int(count), int(total)).proportion_ci() if total else (0, 1)


def describe_rate(count, total):
    low, high = find_interval(count, total)
    return f"{count} of {total}, {count / max(total, 1):.1%} ({low:.1%} to {high:.1%}) "


def show_rate(what, count, total, *, most=None, least=None):
    """Show a rate with its 95% interval, and return False if it misses its target.

    Among many rates of errors, a few pass their target by chance. So one misses `most` only if its
    whole interval does. A rate of true findings must reach `least` itself.
    """
    met = None
    if most is not None:
        met = find_interval(count, total)[0] <= most
    elif least is not None:
        met = count >= least * total
    return show(what, describe_rate(count, total), met)


def show_share(what, flags, **target):
    return show_rate(what, int(sum(flags)), len(flags), **target)
