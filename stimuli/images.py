"""An image file as the 8-bit pixels that the screen will show."""

import logging
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import wsq  # noqa: F401  Importing it teaches Pillow the format.
from numpy.typing import NDArray
from PIL import Image, ImageOps
from PIL.ExifTags import Base as Tag

from highlighter.errors import InputError
from highlighter.image_files import (
    USE_8_BITS,
    is_deep_grey,
    mapped_to_8_bits,
    on_black,
    opened,
    tiff_tags,
    too_large,
)
from highlighter.processes import python_command

log = logging.getLogger(__name__)

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".wsq")
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WSQ")
MAX_PIXELS = 80_000_000
NEAR_BLACK = 32


def read_image(path: Path) -> NDArray[np.uint8]:
    """Return upright pixels: (height, width) if all are grey, else (height, width, 3)."""
    # The warnings concern metadata, or the size that is checked here.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with opened(path, FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large(path, MAX_PIXELS)
            # A camera's JPEG (MPO) holds previews as further frames.
            if image.format != "MPO" and getattr(image, "is_animated", False):
                raise InputError(f"{path} has several pages. Save each as a file of its own.")
            pixels = _wsq(image, path) if image.format == "WSQ" else _decoded(image, path)
    if pixels.ndim == 3 and all(np.array_equal(pixels[..., 0], pixels[..., c]) for c in (1, 2)):
        return pixels[..., 0].copy()
    return pixels


def _wsq(image: Image.Image, path: Path) -> NDArray[np.uint8]:
    """Decode in a child process, because a damaged file can crash the decoder."""
    code = "import wsq, PIL.Image as I; sys.stdout.buffer.write(I.open(sys.argv[1]).tobytes())"
    child = subprocess.run(python_command(code, path), capture_output=True)
    if child.returncode:
        last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(last_words or "damaged WSQ data")
    return np.frombuffer(child.stdout, np.uint8).reshape(image.height, image.width).copy()


def _decoded(image: Any, path: Path) -> NDArray[np.uint8]:
    tags = tiff_tags(image)
    deep = max(tags.get(Tag.BitsPerSample, (8,))) > 8 or (
        image.format == "PNG" and any(";16" in tile[3] for tile in image.tile)
    )
    ImageOps.exif_transpose(image, in_place=True)
    if is_deep_grey(image):
        mapped = mapped_to_8_bits(image, path)
        _accept_mapping(*mapped, path)
        return mapped.pixels
    if deep:
        _check_deep_colour(image, tags, path)
    image = on_black(image)
    return np.array(image.convert("L" if image.mode in ("1", "L") else "RGB"))


def _check_deep_colour(image: Any, tags: dict[int, Any], path: Path) -> None:
    """Pillow keeps only the upper byte of colour, which is our rule if all 16 bits are in use."""
    upper_bytes = np.asarray(image.convert("RGB"))
    if upper_bytes.max() < 128:
        raise InputError(
            f"{path} has 16 bits a channel but does not use them all, so it would be shown too "
            f"dark. {USE_8_BITS}"
        )
    if tags.get(Tag.PlanarConfiguration) == 2:  # Pillow reads such planes as 8-bit ones.
        raise InputError(f"{path} has 16-bit channels in separate planes. {USE_8_BITS}")
    _accept_mapping(upper_bytes, 0, 65535, path)


def _accept_mapping(pixels: NDArray[np.uint8], black: float, white: float, path: Path) -> None:
    rule = f"linearly, with {black:.10g} as black and {white:.10g} as white"
    # One hot pixel can set the white level. Over 0.1% must stay visible.
    if np.mean(pixels >= NEAR_BLACK) <= 0.001:
        raise InputError(f"{path} is nearly black when mapped to 8 bits {rule}. {USE_8_BITS}")
    log.warning(f"{path} has more than 8 bits a channel. It is mapped to 8 {rule}.")
