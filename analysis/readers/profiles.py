"""Each reader's bias in each cluster, beyond ability, criterion and the images' difficulty."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from scipy.special import expit

from analysis.readers.agreement import image_ease, shared_bias
from analysis.readers.arrays import Floats, Ints, sums
from analysis.readers.logistic import PENALTY, log_odds
from analysis.readers.panel import Panel, others_ease
from analysis.readers.shrinkage import GRID, discoveries, posterior

NEGLIGIBLE_LOG_ODDS = 0.25  # About 4 points. A smaller bias counts as a false flag.
# Curves are computed at these biases, and interpolated onto the grid.
KNOTS = np.array([-5, -4, -3, -2.25, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2.25, 3, 4, 5])
LEAST_FREEDOM = 0.05
COLUMNS = ["expected_accuracy", "bias_points", "low_points", "high_points", "weak_probability"]


class Expectation(NamedTuple):
    """For each row of a panel, what its reader would do with no bias of their own."""

    log_odds: Floats
    weight: Floats  # How many independent reads the row is worth.
    design: list[Floats]

    @property
    def variance(self) -> Floats:
        return np.asarray(self.weight * expit(self.log_odds) * expit(-self.log_odds))

    @property
    def slope_points(self) -> float:
        return float(100 * (self.variance / self.weight).mean())


def expectation(panel: Panel) -> Expectation:
    y, cells, cell = panel.accuracy, 2 * panel.clusters, panel.cell_of[panel.image]
    own = panel.reader * cells + cell
    x1, x2 = image_ease(panel), others_ease(y, cell, own, y.mean())
    sizes = np.bincount(2 * panel.reader + cell % 2, minlength=2 * panel.readers).reshape(-1, 2)
    weight = _weights(panel, expit(log_odds(sizes, x1, x2, y)))
    fitted = log_odds(sizes, x1, x2, y, weight)
    p = expit(fitted)
    error, variance = (
        sums(own, weight * values, panel.readers * cells).reshape(-1, cells)
        for values in (y - p, p * (1 - p))
    )
    fitted += shared_bias(error, variance).ravel()[own]
    return Expectation(fitted, weight, [1.0 - cell % 2, 1.0 * (cell % 2), x1, x2])


def _weights(panel: Panel, p: Floats) -> Floats:
    """Discount repeats of an image, and of a lesion, by how alike their errors prove to be."""
    n, y = panel.reads, panel.accuracy
    key = (panel.reader * len(panel.lesion_of) + panel.lesion_of[panel.image]) * panel.clusters
    unit = np.unique(key + panel.cluster_of[panel.image], return_inverse=True)[1]
    sd = np.sqrt(p * (1 - p))
    unit_error, unit_sd, unit_reads = (np.bincount(unit, v)[unit] for v in (y - p, sd, n))
    # Two reads of an image differ with probability 2p(1 - p) if they are independent.
    differing, if_independent = (n * y * (1 - y)).sum(), ((n - 1) * sd**2).sum()
    image_r = np.clip(1 - differing / (if_independent + 1), 0, 1)
    together, if_alike = ((y - p) * (unit_error - (y - p))).sum(), (sd * (unit_sd - sd)).sum()
    lesion_r = np.clip(together / (if_alike + 1), 0, 1)
    return np.asarray(n / (1 + (n - 1) * image_r + (unit_reads - n) * lesion_r))


def biases(panel: Panel, expected: Expectation) -> pd.DataFrame:
    """Return COLUMNS and `flag`, indexed by reader × the number of clusters + cluster."""
    key = panel.reader * panel.clusters + panel.cluster_of[panel.image]
    keys, own = np.unique(key, return_inverse=True)
    reader, cluster = np.divmod(keys, panel.clusters)
    freedom = _freedom(expected, own, reader)
    information = np.bincount(own, expected.variance)
    # The other readers' level in the cluster is an estimate too. Its noise is counted twice,
    # since their own biases blur it as well.
    trust = (1 - information / (np.bincount(cluster, information)[cluster] + 1e-12)) ** 2

    correct, reads = (
        np.bincount(own, expected.weight * panel.accuracy),
        np.bincount(own, panel.reads),
    )
    odds = np.exp(np.clip(expected.log_odds, -30, 30))
    log_likelihood, accuracy = np.empty((2, len(keys), len(KNOTS)))
    for place, bias in enumerate(KNOTS):
        # Scaling by `freedom` keeps the slope at no bias, and flattens the curvature to match.
        cost = np.log1p(odds * np.exp(bias * freedom)[own])
        log_likelihood[:, place] = (
            bias * correct - np.bincount(own, expected.weight * cost) / freedom
        )
        accuracy[:, place] = 1 - np.bincount(own, panel.reads / (1 + odds * np.exp(bias))) / reads
    onto_grid = CubicSpline(KNOTS, np.eye(len(KNOTS)))(GRID).T
    probability = posterior(trust[:, None] * log_likelihood @ onto_grid)

    unbiased = accuracy[:, KNOTS == 0]
    points = 100 * (accuracy - unbiased)
    below = probability.cumsum(axis=1)
    low, high = (
        (points * onto_grid.T[(below < share).sum(axis=1)]).sum(axis=1) for share in (0.025, 0.975)
    )
    weak, strong = (probability @ (sign * GRID > NEGLIGIBLE_LOG_ODDS) for sign in (-1, 1))
    mean = (points * (probability @ onto_grid.T)).sum(axis=1)
    values = unbiased[:, 0], mean, np.minimum(low, mean), np.maximum(high, mean), weak
    flag = np.select([discoveries(weak), discoveries(strong)], ["weak", "strong"], "")
    return pd.DataFrame(dict(zip(COLUMNS, values, strict=True)) | {"flag": flag}, keys)


def _freedom(expected: Expectation, own: Ints, reader: Ints) -> Floats:
    """Return the share of a bias in each cluster that the reader's own fit has not absorbed."""
    variance = expected.variance
    overlap = np.stack([np.bincount(own, variance * x) for x in expected.design], axis=1)
    hessian = np.array(
        [
            [np.bincount(reader[own], variance * a * b) for a in expected.design]
            for b in expected.design
        ]
    ).T
    inverse = np.linalg.inv(hessian + PENALTY * np.eye(4))[reader]
    absorbed = np.einsum("ci,cij,cj->c", overlap, inverse, overlap)
    return np.asarray(
        np.maximum(1 - absorbed / (np.bincount(own, variance) + 1e-12), LEAST_FREEDOM)
    )
