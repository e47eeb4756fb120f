"""A photograph as upright RGB, decoded no larger than it is needed."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from highlighter.errors import InputError

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp")


def thumbnail(path: Path, side_px: int) -> Image.Image:
    """Return the whole picture, in its own proportions, with no side longer than `side_px`."""
    image = read_photograph(path, side_px)
    image.thumbnail((side_px, side_px))
    return image


def read_photograph(path: Path, least_side_px: int) -> Image.Image:
    """Return it upright and in RGB. A JPEG is shrunk as it is decoded, which is far quicker."""
    try:
        # Given a name, Pillow maps the file into memory and garbles a TIFF that lies on its side.
        with Path(path).open("rb") as file:
            image: Image.Image = Image.open(file, formats=FORMATS)
            image.draft(None, (least_side_px, least_side_px))
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
        return _as_rgb(image)
    except UnidentifiedImageError:
        raise InputError(
            f"{path} is damaged, or not a kind of {', '.join(FORMATS)} that can be read. "
            "Copy it again, or save it as a JPEG."
        ) from None
    except Exception as error:  # The parsers raise many kinds on a damaged file.
        raise InputError(
            f"{path} cannot be read ({error}). Copy it again, or save it as a JPEG."
        ) from None


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white.
        values = np.asarray(image, np.float64)
        if not np.isfinite(values).all():
            raise ValueError("it has pixels that are NaN or infinite")
        # White is the top of the bits in use, as for stimuli: 4095 for 12-bit data.
        white = 2 ** max(int(values.max()), 1).bit_length() - 1
        image = Image.fromarray(np.rint(values.clip(0, white) * (255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
