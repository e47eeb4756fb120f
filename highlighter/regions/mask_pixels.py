"""Which pixels of one mask file are regions. Black and transparent pixels are the background."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image, ImageOps

from highlighter.aliases import Flags
from highlighter.errors import InputError
from highlighter.files.images import is_deep_grey
from highlighter.geometry import Size
from highlighter.image_folder.sizes import open_stimulus_image
from highlighter.regions.shapes import Mask

_MOST_LABELS = 200  # More values than this are shades, or a photograph.
_LEAST_WHITE = 32  # Up to here, the values count regions and are no shades of grey.
_IS_COLOUR = 1 << 24  # Tells the blue #0000ff from the grey 255.
_Pixels = NDArray[Any]


@dataclass(frozen=True)
class MaskFile:
    size_px: Size
    masks: dict[str, Mask]  # By their value, such as "2" or "#ff0000". It is "" for a blurred one.
    is_white_around: bool  # If so, it may be a black region on white.


def read_mask_file(path: Path) -> MaskFile:
    with open_stimulus_image(path) as image:
        is_lossy = image.format in ("JPEG", "MPO")
        ImageOps.exif_transpose(image, in_place=True)
        areas = _find_areas(image, is_lossy=is_lossy)
    if areas is None:
        raise InputError(
            f"{path} cannot be read as a mask, because it has many shades or blurred ones, as a "
            "photograph has. Save each mask as a PNG, with a black background and one colour for "
            "each region. Keep other images out of the folder of masks."
        )
    masks, is_white_around = {}, False
    for value, is_inside in areas:
        masks[value] = Mask.from_pixels(is_inside)
        is_white_around |= bool(is_inside[[0, -1]].all() and is_inside[:, [0, -1]].all())
    return MaskFile(image.size, masks, is_white_around)


def _find_areas(image: Image.Image, *, is_lossy: bool) -> Iterable[tuple[str, Flags]] | None:
    """Return each value with its pixels, or None if the image is no mask."""
    is_opaque = _find_opaque(image)
    codes = _read_codes(image)
    if is_opaque is not None:
        codes = np.where(is_opaque, codes, 0)
    if not is_lossy and (labels := _list_labels(codes)):
        return ((_name_value(image, label), codes == label) for label in labels)
    if is_opaque is not None:  # It is drawn in black, or cut out of a photograph.
        return [("", is_opaque)] if is_opaque.any() else []
    if not codes.any():
        return []
    is_bright = _find_bright(np.asarray(image if is_deep_grey(image) else image.convert("L")))
    return None if is_bright is None else [("", is_bright)]


def _find_opaque(image: Image.Image) -> Flags | None:
    """Return where it is opaque, or None if that tells no pixel from another."""
    if not image.has_transparency_data or is_deep_grey(image):
        return None
    alpha = np.asarray(image.convert("RGBA").getchannel("A"))
    is_opaque: Flags = alpha > alpha.max() // 2
    return None if is_opaque.all() or not is_opaque.any() else is_opaque


def _read_codes(image: Image.Image) -> _Pixels:
    """Return a number for each pixel's value, which is 0 for the background."""
    if image.mode == "L" or is_deep_grey(image):
        return np.asarray(image).clip(0)
    if image.mode == "P":
        indices = np.asarray(image).astype(np.int16)
        blacks = indices[np.asarray(image.convert("RGBA").convert("L")) == 0]
        return np.where(indices == (blacks.min() if blacks.size else 0), 0, indices + 1)
    red, green, blue = (np.asarray(band) for band in image.convert("RGB").split())
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return red
    colours = red.astype(np.int32) << 16 | green.astype(np.int32) << 8 | blue
    return np.where(colours > 0, colours | _IS_COLOUR, 0)


def _name_value(image: Image.Image, code: float) -> str:
    if image.mode == "P":
        return f"{code - 1:g}"
    is_colour = code >= _IS_COLOUR and not is_deep_grey(image)
    return f"#{int(code) - _IS_COLOUR:06x}" if is_colour else f"{code:.10g}"


def _list_labels(codes: _Pixels) -> list[float]:
    """Return the values, unless some are only the shades of a soft edge or of a former JPEG."""
    is_filled = codes != 0
    counts = pd.Series(codes[is_filled]).value_counts()
    labels: list[float] = sorted(counts.index.tolist())
    if len(labels) <= 1 or (codes.dtype.kind != "f" and 1 <= labels[-1] <= _LEAST_WHITE):
        return labels
    if len(labels) > _MOST_LABELS and codes.dtype == np.uint8:
        return []
    is_other = is_filled & (codes != counts.index[0]) & (codes != labels[-1])
    is_other = is_other if is_other.any() else is_filled & (codes != counts.index[0])
    return labels if _count_flat(codes, is_other) > is_other.sum() / 2 else []


def _find_bright(grey: _Pixels) -> Flags | None:
    """Return the pixels of over half the brightest value, if the others are clearly dark."""
    white = float(grey.max())
    is_between = (grey > 0.1 * white) & (grey < 0.7 * white)
    has_level_between = _count_flat(grey, is_between) > max(is_between.sum() / 3, 20)
    if not white or is_between.mean() > 0.25 or has_level_between:
        return None
    return np.asarray(grey > white / 2)


def _count_flat(values: _Pixels, among: Flags) -> int:
    """Count the pixels that equal the one to their right and the one below."""
    own = values[:-1, :-1]
    return int((among[:-1, :-1] & (own == values[1:, :-1]) & (own == values[:-1, 1:])).sum())
