"""How a lit cue looks. A style is a pure function of the pixels under the cue."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from highlighter.cueing.settings import CueSettings
from highlighter.geometry import Point

Levels = NDArray[np.float64]  # Shape (height, width, 3 or 1).

_REACH_SD = 3.6  # Past 3.53 sd the Gaussian is under half a grey level.


def tint(rgb: Levels, strength: Levels, colour_rgb: Levels) -> Levels:
    """Multiply by the colour, as ink would: paper takes it on, and black ridges stay black."""
    return rgb * (1 - strength * (1 - colour_rgb / 255))


STYLES: dict[str, Callable[[Levels, Levels, Levels], Levels]] = {"tint": tint}


class Patch(NamedTuple):
    """The part of an image that a lit cue changes, and its place in the image."""

    rgb: NDArray[np.uint8]
    left_px: int
    top_px: int


def cue_patch(
    pixels: NDArray[np.uint8], centre_px: Point, settings: CueSettings, px_per_deg: float
) -> Patch:
    """Draw the cue on a copy of the pixels around `centre_px`, which lies in the image."""
    sd_px = settings.sd_deg * px_per_deg
    reach_px = math.ceil(_REACH_SD * sd_px) + 1
    x, y = centre_px
    left, top = max(int(x) - reach_px, 0), max(int(y) - reach_px, 0)
    under = np.atleast_3d(pixels[top : int(y) + reach_px + 1, left : int(x) + reach_px + 1])
    rows, columns = np.arange(under.shape[0])[:, None], np.arange(under.shape[1])
    strength = np.exp(-((columns + left - x) ** 2 + (rows + top - y) ** 2) / (2 * sd_px**2))
    colour_rgb = np.array(settings.colour_rgb, dtype=np.float64)
    lit = STYLES[settings.style](under.astype(np.float64), strength[..., None], colour_rgb)
    return Patch(np.rint(lit).astype(np.uint8), left, top)
