"""How a lit cue looks. A style is a pure function of the pixels under the cue."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from highlighter.cueing.settings import CueSettings
from highlighter.geometry import Point

Levels = NDArray[np.float32]  # Shape (height, width, 3 or 1), or a stack of such.

CONTRAST_GAIN = 8  # Enough for faint ridges. Well-inked ones reach black and white far sooner.

_REACH_SD = 3.6  # Past 3.53 sd the Gaussian is under half a grey level.
_AT_ONE_SD = math.exp(-0.5)


def tint(rgb: Levels, gaussian: Levels, colour_rgb: Levels) -> Levels:
    """Multiply by the colour, as ink would: paper takes it on, and black ridges stay black."""
    return rgb * (colour_rgb / np.float32(255))


def overlay(rgb: Levels, gaussian: Levels, colour_rgb: Levels) -> Levels:
    """Cover with the colour, as paint would, so that it shows on black too."""
    return colour_rgb


def contrast(rgb: Levels, gaussian: Levels, colour_rgb: Levels) -> Levels:
    """Move each pixel away from the mean of the cue's core, by as much in every channel."""
    grey, plane = rgb.mean(axis=-1, keepdims=True), (-3, -2)
    core = gaussian >= np.minimum(_AT_ONE_SD, gaussian.max(axis=plane, keepdims=True))
    mean = grey.mean(axis=plane, keepdims=True, where=core)
    stretched: Levels = np.clip(rgb + (CONTRAST_GAIN - 1) * (grey - mean), 0, 255)
    return stretched


# Each returns the look at full strength.
STYLES: dict[str, Callable[[Levels, Levels, Levels], Levels]] = {
    style.__name__: style for style in (tint, overlay, contrast)
}


def lit(
    rgb: NDArray[np.uint8], gaussian: Levels, colour_rgb: Levels, cue: CueSettings
) -> NDArray[np.uint8]:
    """Return RGB pixels that fade from the style's look, where `gaussian` is 1, to their own."""
    under = rgb.astype(np.float32)
    full = STYLES[cue.style](under, gaussian, colour_rgb)
    levels = np.rint(under + cue.opacity * gaussian * (full - under)).astype(np.uint8)
    return np.broadcast_to(levels, (*levels.shape[:-1], 3))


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
    down, across = (
        np.exp(-((np.arange(length) + offset_px) ** 2) / (2 * sd_px**2)).astype(np.float32)
        for length, offset_px in zip(under.shape, (top - y, left - x), strict=False)
    )
    colour_rgb = np.array(settings.colour_rgb, np.float32)
    return Patch(lit(under, np.outer(down, across)[..., None], colour_rgb, settings), left, top)
