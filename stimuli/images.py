"""An image file as the 8-bit pixels that the screen will show."""

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from PIL.ExifTags import Base as Tag

from highlighter.errors import InputError, itemise
from highlighter.files.dicom import is_dicom
from highlighter.files.images import (
    USE_8_BITS,
    DeepLevels,
    describe_levels,
    find_deep_levels,
    flatten_on_black,
    is_deep_grey,
    map_to_8_bits,
    read_tiff_tags,
)
from highlighter.image_folder.sizes import open_stimulus_image
from highlighter.notes import notes_for
from highlighter.processes import make_python_command
from stimuli.dicom import Window, list_cautions, read_dicom

add_note = notes_for(__name__)

NEAR_BLACK = 32
_DEEP_COLOUR = DeepLevels(0, 65535)  # Pillow keeps only the upper byte of colour.
_FIX = "Convert all the images to 8 bits in an image editor, with the same black and white levels."


class DecodedImage(NamedTuple):
    pixels: NDArray[np.uint8]  # Upright: (height, width) if all are grey, else (height, width, 3).
    levels: DeepLevels | None  # If the file has more than 8 bits a channel.
    dicom_window: str = ""


def read_image(path: Path) -> NDArray[np.uint8]:
    return ImageSet([path]).read(path).pixels


class ImageSet:
    """Files that are shown together, so that one value must give one grey in all of them."""

    def __init__(self, paths: Sequence[Path], window: Window | None = None) -> None:
        """Take the files, and any `window` that replaces those of the DICOM ones."""
        self._dicom = set(filter(is_dicom, paths))
        self._paths = [path for path in paths if path not in self._dicom]
        self._window = window
        self._cautions: dict[str, list[str]] = {}  # The files that each concerns.
        if window and not self._dicom:
            raise InputError(
                "--window is for DICOM files, and none of these images is one. Leave it out."
            )

    def note_cautions(self) -> None:
        """Say once, for all the files that were read, what their user should check."""
        for caution, names in self._cautions.items():
            add_note(caution.format(files=itemise(names, 3)))

    def read(self, path: Path) -> DecodedImage:
        if path in self._dicom:
            return self._read_dicom(path)
        with open_stimulus_image(path) as image:
            is_deep = _is_deep(image)
            pixels = (
                _decode_wsq(image, path)
                if image.format == "WSQ"
                else self._decode(image, path, is_deep=is_deep)
            )
        pixels = _merge_equal_channels(pixels)
        if not is_deep:
            return DecodedImage(pixels, None)
        self._require_visible(pixels, path)
        return DecodedImage(pixels, self._levels)

    def _read_dicom(self, path: Path) -> DecodedImage:
        image = read_dicom(path, self._window)
        for caution in list_cautions(image):
            self._cautions.setdefault(caution, []).append(path.name)
        levels = self._window.levels if self._window and image.windowing else None
        return DecodedImage(_merge_equal_channels(image.pixels), levels, image.windowing or "")

    def _decode(self, image: Image.Image, path: Path, *, is_deep: bool) -> NDArray[np.uint8]:
        ImageOps.exif_transpose(image, in_place=True)
        if is_deep_grey(image):
            return map_to_8_bits(image, path, self._levels).pixels
        if is_deep:
            _check_deep_colour(image, path, self._levels)
        return _flatten(image)

    @cached_property
    def _own_levels(self) -> dict[Path, DeepLevels]:
        """The range of each image of more than 8 bits. Finding it decodes them all."""
        found = {}
        for path in self._paths:
            # A damaged file is refused when its own turn comes.
            with suppress(InputError), open_stimulus_image(path) as image:
                if _is_deep(image):
                    found[path] = (
                        find_deep_levels(image, path) if is_deep_grey(image) else _DEEP_COLOUR
                    )
        return found

    @cached_property
    def _levels(self) -> DeepLevels:
        own = self._own_levels.values()
        blacks, whites = [each.black for each in own], [each.white for each in own]
        levels = DeepLevels(min(blacks, default=0), max(whites, default=1))
        if own:
            add_note(
                f"{next(iter(self._own_levels))} has more than 8 bits a channel. All such images "
                f"({len(own)}) are mapped to 8 {describe_levels(levels)}."
            )
        return levels

    def _require_visible(self, pixels: NDArray[np.uint8], path: Path) -> None:
        """Refuse an image that has become nearly black, as when one hot pixel sets the white."""
        if np.mean(pixels >= NEAR_BLACK) <= 0.001:
            brightest = max(self._own_levels, key=lambda each: self._own_levels[each].white)
            raise InputError(
                f"{path} is nearly black when mapped to 8 bits {describe_levels(self._levels)}. "
                "All images share one white level, and it comes from the high values in "
                f"{brightest.name}. {_FIX}"
            )


def _merge_equal_channels(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    if pixels.ndim == 3 and all(np.array_equal(pixels[..., 0], pixels[..., c]) for c in (1, 2)):
        return pixels[..., 0].copy()
    return pixels


def _is_deep(image: Any) -> bool:
    """Say whether it has more than 8 bits a channel. Once decoded, a PNG no longer tells."""
    return (
        is_deep_grey(image)
        or max(read_tiff_tags(image).get(Tag.BitsPerSample, (8,))) > 8
        or (image.format == "PNG" and any(";16" in tile[3] for tile in image.tile))
    )


def _decode_wsq(image: Image.Image, path: Path) -> NDArray[np.uint8]:
    """Decode in a child process, because a damaged file can crash the decoder."""
    code = "import wsq, PIL.Image as I; sys.stdout.buffer.write(I.open(sys.argv[1]).tobytes())"
    child = subprocess.run(make_python_command(code, path), capture_output=True)
    if child.returncode:
        last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(last_words or "damaged WSQ data")
    return np.frombuffer(child.stdout, np.uint8).reshape(image.height, image.width).copy()


def _flatten(image: Image.Image) -> NDArray[np.uint8]:
    image = flatten_on_black(image)
    return np.array(image.convert("L" if image.mode in ("1", "L") else "RGB"))


def _check_deep_colour(image: Image.Image, path: Path, levels: DeepLevels) -> None:
    """Refuse 16-bit colour unless its upper byte, which is all that Pillow keeps, is right."""
    if np.asarray(image.convert("RGB")).max() < 128:
        raise InputError(
            f"{path} has 16 bits a channel but does not use them all, so it would be shown too "
            f"dark. {USE_8_BITS}"
        )
    if (
        read_tiff_tags(image).get(Tag.PlanarConfiguration) == 2
    ):  # Pillow reads them as 8-bit planes.
        raise InputError(f"{path} has 16-bit channels in separate planes. {USE_8_BITS}")
    if levels != _DEEP_COLOUR:
        raise InputError(
            f"{path} is in 16-bit colour, and cannot be mapped to 8 bits as the grey images beside "
            f"it are: {describe_levels(levels)}. {_FIX}"
        )
