"""Accuracy and the measures of signal detection, for any grouping of answers."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.readers.arrays import Floats, Ints, Mask, ratio, sums

RATE_LIMITS = 0.01, 0.99  # A perfect rate would make d' infinite.


def detection(
    index: Ints, length: int, is_positive: Ints | Mask, reads: Floats | Ints, correct: Floats
) -> pd.DataFrame:
    """Return a row for each value of `index`. What needs a class that has no reads is NaN."""
    side = 2 * index + is_positive
    given, right = (sums(side, each, 2 * length).reshape(-1, 2) for each in (reads, correct))
    specificity, sensitivity = ratio(right, given).T
    z_hits, z_alarms = ndtri(np.clip([sensitivity, 1 - specificity], *RATE_LIMITS))
    return pd.DataFrame(
        {
            "reads": given.sum(axis=1).astype(int),
            "accuracy": ratio(right.sum(axis=1), given.sum(axis=1)),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "d_prime": z_hits - z_alarms,
            "criterion": -(z_hits + z_alarms) / 2,
        }
    )
