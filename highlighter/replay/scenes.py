"""The participant's screen, drawn again with Pillow."""

import textwrap
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from highlighter.cueing.styles import cue_patch
from highlighter.display.base import Scene
from highlighter.geometry import Screen, centred_origin_px

Images = Mapping[str, NDArray[np.uint8]]

_LETTERS_A_LINE = 60


@cache
def font(size_px: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's has Greek, Cyrillic and accents, which Pillow's own lacks."""
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    return ImageFont.truetype(path, max(size_px, 1))


def draw_scene(scene: Scene, lit: int | None, screen: Screen, images: Images) -> Image.Image:
    """Images and cues are as they were shown, pixel for pixel. Text has another font."""
    whole = Image.new("RGB", screen.size_px)
    if picture := scene.picture:
        pixels = images[picture.stimulus]
        image = Image.fromarray(pixels).convert("RGB")
        if lit is not None:
            patch = cue_patch(pixels, scene.cues_px[lit], scene.cue, screen.px_per_deg)
            image.paste(Image.fromarray(patch.rgb), (patch.left_px, patch.top_px))
        left_px, top_px = centred_origin_px(picture.size_px, screen.size_px)
        first_px, end_px = picture.columns_px or (0, image.width)
        whole.paste(image.crop((first_px, 0, end_px, image.height)), (left_px + first_px, top_px))
    if scene.cross:
        long_px = 2 * round(screen.px_per_deg / 2)
        for size_px in ((long_px, 4), (4, long_px)):
            bar = Image.new("RGB", size_px, "white")
            whole.paste(bar, centred_origin_px(size_px, screen.size_px))
    if scene.text:
        lines = [
            line
            for paragraph in scene.text.splitlines()
            for line in textwrap.wrap(paragraph, _LETTERS_A_LINE) or [""]
        ]
        letter_px = min(screen.size_px) // max(32, round(1.4 * len(lines)))
        ImageDraw.Draw(whole).multiline_text(
            screen.centre_px, "\n".join(lines), "white", font(letter_px), "mm", align="center"
        )
    return whole
