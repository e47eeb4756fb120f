"""The rate at which a tracker really samples."""

import numpy as np
from numpy.typing import ArrayLike

_MOST_STEP = 1.75  # Of the usual one. A longer step is a gap where samples were left out.


def measured_rate_hz(captured_ms: ArrayLike) -> float:
    """Return it from two or more stamps. Gaps do not lower it, and stamps may come in bursts."""
    steps_ms = np.diff(captured_ms)
    usual_ms = np.percentile(steps_ms, 75, method="lower")
    steady_ms = steps_ms[steps_ms <= _MOST_STEP * usual_ms] if usual_ms > 0 else steps_ms
    return 1000 / max(float(steady_ms.mean()), 1e-3)
