"""Accuracy and the measures of signal detection, for any grouping of reads."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.readers.arrays import Ints, ratio, sums
from analysis.readers.panel import Panel

RATE_LIMITS = 0.01, 0.99  # A perfect rate would make d' infinite.


def measures(panel: Panel, index: Ints, length: int) -> pd.DataFrame:
    """Return a row for each value of `index`, which labels the panel's rows."""
    side = 2 * index + panel.truth_of[panel.image]
    reads = sums(side, panel.reads, 2 * length).reshape(-1, 2)
    correct = sums(side, np.rint(panel.reads * panel.accuracy), 2 * length).reshape(-1, 2)
    specificity, sensitivity = ratio(correct, reads).T
    z_hits, z_alarms = ndtri(np.clip([sensitivity, 1 - specificity], *RATE_LIMITS))
    return pd.DataFrame(
        {
            "reads": reads.sum(axis=1).astype(int),
            "images": np.bincount(index, minlength=length),
            "accuracy": ratio(correct.sum(axis=1), reads.sum(axis=1)),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "d_prime": z_hits - z_alarms,
            "criterion": -(z_hits + z_alarms) / 2,
        }
    )
