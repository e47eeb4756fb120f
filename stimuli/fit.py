"""Resampling a stimulus that is larger than the screen, or too small to examine."""

from dataclasses import replace

import numpy as np
from PIL import Image

from stimuli.stimulus import Landmark, Stimulus


def fit(stimulus: Stimulus, screen_px: tuple[int, int], least_px: int = 0) -> Stimulus:
    """Return the stimulus itself if it fits, else resampled once with all that is measured on it.

    One whose longer side is under `least_px` is enlarged to that, as far as the screen allows.
    Positions are scaled by new size over old size along each axis, as the pixels are.
    """
    width, height = stimulus.size_px
    scale = min(screen_px[0] / width, screen_px[1] / height, max(least_px / max(width, height), 1))
    if scale == 1:
        return stimulus
    size_px = max(1, round(width * scale)), max(1, round(height * scale))
    scale_x, scale_y = size_px[0] / width, size_px[1] / height
    return replace(
        stimulus,
        pixels=np.array(Image.fromarray(stimulus.pixels).resize(size_px, Image.Resampling.LANCZOS)),
        landmarks=tuple(Landmark(m.kind, m.x * scale_x, m.y * scale_y) for m in stimulus.landmarks),
        split_x=None if stimulus.split_x is None else stimulus.split_x * scale_x,
        px_per_deg=None if stimulus.px_per_deg is None else stimulus.px_per_deg * scale,
    )
