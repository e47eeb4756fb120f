"""Cleaning one trial's samples, as Roads et al. (2016) did."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from highlighter.eyes import select_eye_px
from highlighter.geometry import Size

MAX_SHARE_INVALID = 0.5
MAX_SHARE_OFF = 0.5


@dataclass(frozen=True, eq=False)
class CleanGaze:
    """One trial's gaze after cleaning, and its quality."""

    gaze_px: NDArray[np.float64]  # Shape (n, 2), in the image; NaN where lost or off it.
    share_valid: float
    share_off: float  # Of the valid samples.
    rms_s2s_deg: float = np.nan
    effective_rate_hz: float = 0.0

    @property
    def fault(self) -> str:
        return describe_fault(self.share_valid, self.share_off)


def describe_fault(share_valid: float, share_off: float) -> str:
    """Say why a trial must be dropped, or nothing."""
    if 1 - share_valid > MAX_SHARE_INVALID:
        return f"{1 - share_valid:.1%} of samples invalid"
    if share_off > MAX_SHARE_OFF:
        return f"{share_off:.1%} of valid samples off the stimulus"
    return ""


def clean(samples: NDArray[np.float64], image_px: Size, expected_samples: int) -> CleanGaze:
    """Average the eyes, and blank what is off the image.

    Parameters
    ----------
    samples : ndarray, shape (n, 5)
        Time, then left and right eye in the image's pixels. One eye stands in for two.
    expected_samples : int
        Duration times rate. Some trackers omit lost samples, and those count as invalid too.
    """
    gaze_px = select_eye_px(samples, "both")
    x, y = gaze_px.T  # Apart, they are several times as quick to test.
    valid = int(np.count_nonzero(np.isfinite(x) & np.isfinite(y)))
    on_image = (x >= 0) & (x < image_px[0]) & (y >= 0) & (y < image_px[1])
    x[~on_image] = y[~on_image] = np.nan
    return CleanGaze(
        gaze_px=gaze_px,
        share_valid=valid / max(expected_samples, len(samples), 1),
        share_off=1 - int(np.count_nonzero(on_image)) / valid if valid else 0.0,
    )
