"""An image file as the 8-bit pixels that the screen will show."""

import logging
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import wsq  # noqa: F401  Importing it teaches Pillow the format.
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from highlighter.errors import InputError
from highlighter.processes import python_command

log = logging.getLogger(__name__)

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".wsq")
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WSQ")
MAX_PIXELS = 80_000_000
NEAR_BLACK = 32

_USE_8_BITS = "Set its black and white in an image editor, and save it with 8 bits a channel."


def read_image(path: Path) -> NDArray[np.uint8]:
    """Return upright pixels: (height, width) if all are grey, else (height, width, 3)."""
    too_large = f"{path} has over {MAX_PIXELS // 10**6} megapixels. Crop it or scale it down."
    try:
        # Given a name, Pillow maps the file into memory and garbles a TIFF that lies on its side.
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They concern metadata, or the size checked here.
            image = Image.open(file, formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise InputError(too_large)
            # A camera's JPEG (MPO) holds previews as further frames.
            if image.format != "MPO" and getattr(image, "is_animated", False):
                raise InputError(f"{path} has several pages. Save each as a file of its own.")
            pixels = _wsq(image, path) if image.format == "WSQ" else _decoded(image, path)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        raise InputError(
            f"{path} is damaged, or not a kind of {', '.join(FORMATS)} that can be read. "
            "Save it again as an 8-bit PNG."
        ) from None
    except Exception as error:  # The parsers raise many kinds on a damaged file.
        raise InputError(
            f"{path} cannot be read ({error}). Copy it again, or save it as an 8-bit PNG."
        ) from None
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
    tags = dict(getattr(image, "tag_v2", {}))
    deep = max(tags.get(Tag.BitsPerSample, (8,))) > 8 or (
        image.format == "PNG" and any(";16" in tile[3] for tile in image.tile)
    )
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return _deep_grey(np.asarray(image), tags, path)
    if deep:
        _check_deep_colour(image, tags, path)
    if image.has_transparency_data:
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    return np.array(image.convert("L" if image.mode in ("1", "L") else "RGB"))


def _deep_grey(values: NDArray[Any], tags: dict[int, Any], path: Path) -> NDArray[np.uint8]:
    """Map linearly to 8 bits, with white at the top of the bits in use: 4095 for 12-bit data."""
    if values.dtype == np.int32 and tags.get(Tag.SampleFormat, (1,))[0] == 1:
        values = values.view(np.uint32)  # Pillow has no unsigned 32-bit mode.
    if not np.isfinite(values).all():
        raise InputError(f"{path} has pixels that are NaN or infinite. {_USE_8_BITS}")
    low, high = min(0.0, float(values.min())), max(1.0, float(values.max()))
    if values.dtype.kind != "f":
        high = 2 ** int(high).bit_length() - 1
    pixels = np.rint((values.astype(np.float32) - low) * (255 / (high - low))).astype(np.uint8)
    black, white = low, high
    if tags.get(Tag.PhotometricInterpretation) == 0:  # Pillow inverts these only up to 8 bits.
        pixels, black, white = ~pixels, high, low
    _accept_mapping(pixels, black, white, path)
    return pixels


def _check_deep_colour(image: Any, tags: dict[int, Any], path: Path) -> None:
    """Pillow keeps only the upper byte of colour, which is our rule if all 16 bits are in use."""
    upper_bytes = np.asarray(image.convert("RGB"))
    if upper_bytes.max() < 128:
        raise InputError(
            f"{path} has 16 bits a channel but does not use them all, so it would be shown too "
            f"dark. {_USE_8_BITS}"
        )
    if tags.get(Tag.PlanarConfiguration) == 2:  # Pillow reads such planes as 8-bit ones.
        raise InputError(f"{path} has 16-bit channels in separate planes. {_USE_8_BITS}")
    _accept_mapping(upper_bytes, 0, 65535, path)


def _accept_mapping(pixels: NDArray[np.uint8], black: float, white: float, path: Path) -> None:
    rule = f"linearly, with {black:.10g} as black and {white:.10g} as white"
    # One hot pixel can set the white level. Over 0.1% must stay visible.
    if np.mean(pixels >= NEAR_BLACK) <= 0.001:
        raise InputError(f"{path} is nearly black when mapped to 8 bits {rule}. {_USE_8_BITS}")
    log.warning(f"{path} has more than 8 bits a channel. It is mapped to 8 {rule}.")
