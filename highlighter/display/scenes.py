"""Scenes made ready to draw: a display list for each, and one for each of its cues lit."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from highlighter.cueing.styles import cue_patch
from highlighter.display.base import Picture, Scene
from highlighter.display.canvas import Canvas, Tile
from highlighter.display.shapes import Label
from highlighter.display.sprites import upload_shape
from highlighter.geometry import Screen, centred_origin_px

LoadImage = Callable[[str], NDArray[np.uint8]]
Frames = dict[int | None, int]  # Display lists, by the cue that is lit.

_CROSS_ARM_DEG = 0.5


def compile_scenes(
    scenes: Sequence[Scene], canvas: Canvas, screen: Screen, load_image: LoadImage
) -> list[Frames]:
    images: dict[str, tuple[NDArray[np.uint8], Tile]] = {}
    compiled = []
    for scene in scenes:
        under, cues = [], []
        if picture := scene.picture:
            left, top = centred_origin_px(picture.size_px, screen.size_px)
            if picture.stimulus not in images:
                pixels = load_image(picture.stimulus)
                images[picture.stimulus] = pixels, canvas.upload(pixels, left, top)
            pixels, whole = images[picture.stimulus]
            under.append(_cut(whole, picture, left))
            for centre_px in scene.cues_px:
                patch = cue_patch(pixels, centre_px, scene.cue, screen.px_per_deg)
                tile = canvas.upload(patch.rgb, left + patch.left_px, top + patch.top_px)
                cues.append(_cut(tile, picture, left))
        if scene.cross:
            under += _cross(canvas, screen)
        if scene.text:
            under += upload_shape(canvas, _label(scene.text, screen), screen.size_px)
        frames: Frames = {lit: canvas.compile([*under, cue]) for lit, cue in enumerate(cues)}
        frames[None] = canvas.compile(under)
        compiled.append(frames)
    return compiled


def _cut(tile: Tile, picture: Picture, left_px: int) -> Tile:
    if picture.columns_px is None:
        return tile
    first, end = picture.columns_px
    return replace(tile, columns_px=(left_px + first, left_px + end))


def _cross(canvas: Canvas, screen: Screen) -> list[Tile]:
    long_px = 2 * round(_CROSS_ARM_DEG * screen.px_per_deg)
    return [
        canvas.upload(np.full(size[::-1], 255, np.uint8), *centred_origin_px(size, screen.size_px))
        for size in ((long_px, 4), (4, long_px))
    ]


def _label(text: str, screen: Screen) -> Label:
    box_px = (min(0.95 * screen.width_px, screen.height_px), 0.95 * screen.height_px)
    return Label(text, screen.centre_px, box_px, letter_px=screen.height_px / 32)
