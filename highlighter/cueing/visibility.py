"""How much a cue changes the image under it, as a CIE 1994 colour difference."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from highlighter.cueing.patches import blend_cue
from highlighter.cueing.settings import CueSettings
from highlighter.cueing.style import Levels, Pixels, load_style

# A judgement from screenshots. About 1 can just be seen, side by side and in central vision.
# For scale, at one place of a real print, a real red lesion and a made-up dark image, a red tint
# gave 62, 5 and 6, the protocol `contrast` 23, 14 and 11, and the protocol `overlay` 45, 59 and 67.
# `contrast` fails where many cues fall beside the ridges: on 7 of 20 real prints, cued at peaks.
MIN_DIFFERENCE = 10.0

_LEAST_RADIUS_DEG = 0.25  # A speck counts for no more than its share of the paper's cue.
# Points that cover a unit disc evenly and in no rows, which could fall in step with ridges.
_RADII = np.sqrt((np.arange(32) + 0.5) / 32)
_ANGLES = np.arange(32) * np.pi * (3 - np.sqrt(5))
_DISC = _RADII[:, None] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])

# IEC 61966-2-1: from sRGB's levels to light, and from that to XYZ as shares of its white.
_SHARES = np.arange(256, dtype=np.float32) / 255
LIGHT_OF_LEVEL = np.where(_SHARES <= 0.04045, _SHARES / 12.92, ((_SHARES + 0.055) / 1.055) ** 2.4)
_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_XYZ = (_XYZ / _XYZ.sum(axis=1, keepdims=True)).astype(np.float32)
LUMINANCE_WEIGHTS = _XYZ[1]


class Ground:
    """What lies under some cues on one image: a sample of the pixels within one SD of each.

    For discs, give their radius as the SD, and the image with no cue lit as `unlit`.
    """

    def __init__(
        self,
        pixels: Pixels,
        points_px: ArrayLike,
        sds_deg: ArrayLike,
        px_per_deg: float,
        unlit: Pixels | None = None,
    ) -> None:
        centres_px = np.reshape(points_px, (-1, 1, 1, 2))
        sd_deg = np.broadcast_to(sds_deg, len(centres_px)).reshape(-1, 1, 1, 1)
        radius_deg = np.maximum(sd_deg, _LEAST_RADIUS_DEG)
        at_px = np.rint(centres_px + _DISC * radius_deg * px_per_deg).astype(int)
        # What would lie off the image is taken from its edge.
        columns, rows = np.moveaxis(at_px.clip(0, np.subtract(pixels.shape[1::-1], 1)), -1, 0)
        self._rgb = np.atleast_3d(pixels)[rows, columns]
        self._unlit = self._rgb if unlit is None else np.atleast_3d(unlit)[rows, columns]
        radii_sd = _RADII[:, None] * radius_deg / sd_deg
        self._gaussian = np.exp(-(radii_sd**2) / 2).astype(np.float32)

    def measure_differences(self, cue: CueSettings, colours_rgb: ArrayLike = ()) -> Levels:
        """Return each cue's mean difference between lit and dark, in its own colour or `cue`'s."""
        colours = np.array(colours_rgb if np.size(colours_rgb) else cue.colour_rgb, np.float32)
        weights = np.ones_like(self._gaussian) if cue.disc_radius_deg else self._gaussian
        unlit = self._unlit if load_style(cue.style).surround else self._rgb
        shown = blend_cue(self._rgb, unlit, weights, colours.reshape(-1, 1, 1, 3), cue)
        each = measure_colour_difference(np.broadcast_to(unlit, shown.shape), shown)
        means: Levels = each.mean(axis=(1, 2))
        return means


def measure_colour_difference(ground_rgb: NDArray[np.uint8], rgb: NDArray[np.uint8]) -> Levels:
    """Return ΔE*94, with the weights for graphic arts. Unlike ΔE*76, it discounts red on red."""
    (l1, a1, b1), (l2, a2, b2) = _convert_to_cielab(ground_rgb), _convert_to_cielab(rgb)
    chroma = np.sqrt(a1**2 + b1**2)
    chroma2 = (np.sqrt(a2**2 + b2**2) - chroma) ** 2
    hue2 = np.maximum((a2 - a1) ** 2 + (b2 - b1) ** 2 - chroma2, 0)
    difference: Levels = np.sqrt(
        (l2 - l1) ** 2 + chroma2 / (1 + 0.045 * chroma) ** 2 + hue2 / (1 + 0.015 * chroma) ** 2
    )
    return difference


def _convert_to_cielab(rgb: NDArray[np.uint8]) -> Sequence[Levels]:
    xyz = np.tensordot(_XYZ, LIGHT_OF_LEVEL[rgb], (1, -1))
    x, y, z = np.where(xyz > (6 / 29) ** 3, np.cbrt(xyz), xyz * (841 / 108) + 4 / 29)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)
