"""Whether a cue would show against the image under it."""

import numpy as np
from numpy.typing import NDArray

from highlighter.cueing.settings import CueSettings
from highlighter.cueing.styles import STYLES

MIN_CHANGE_LEVELS = 25.0  # A tenth of the range. A judgement, and no measured threshold.
_CELLS_PER_SD = 3


def is_visible(
    pixels: NDArray[np.uint8], points_px: NDArray[np.int64], cue: CueSettings, px_per_deg: float
) -> NDArray[np.bool_]:
    """Tell for each point whether the cue changes some channel enough, averaged over its spread."""
    from scipy.ndimage import gaussian_filter

    sd_px = cue.sd_deg * px_per_deg
    stride = max(int(sd_px / _CELLS_PER_SD), 1)
    under = np.atleast_3d(pixels[::stride, ::stride]).astype(np.float64)
    lit = STYLES[cue.style](under, np.ones((1, 1, 1)), np.array(cue.colour_rgb, dtype=np.float64))
    change = gaussian_filter(np.abs(lit - under).max(axis=2), sd_px / stride)
    columns, rows = (points_px // stride).T
    visible: NDArray[np.bool_] = change[rows, columns] >= MIN_CHANGE_LEVELS
    return visible
