"""A DICOM image as the 8-bit pixels that a viewer would show. No tag is handed on."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from highlighter.errors import InputError
from highlighter.files.dicom import open_dicom
from highlighter.files.images import DeepLevels
from highlighter.image_folder.sizes import measure_dicom_px

if TYPE_CHECKING:
    from pydicom import Dataset

# What chose an image's greys: the study's window, the file's own, or its lowest and highest value.
Windowing = Literal["study", "file", "range"]

_IDENTIFIERS = ("PatientID", "PatientName", "AccessionNumber", "SOPInstanceUID")
_SHORTEST_IDENTIFIER = 4  # Characters. A shorter one would be found in a name by chance.
_MOST_STRETCH = 0.02
_LEAST_UNCLIPPED = 0.001  # The share of pixels that a window must leave between black and white.


class Window(NamedTuple):
    """The values that run from black to white, after the file's rescale: for CT, in HU."""

    centre: float
    width: float

    @property
    def levels(self) -> DeepLevels:
        """Its ends, as DICOM defines them (PS3.3, C.11.2.1.2)."""
        return DeepLevels(self.centre - self.width / 2, self.centre + self.width / 2 - 1)


class DicomImage(NamedTuple):
    pixels: NDArray[np.uint8]
    windowing: Windowing | None  # None for colour.
    has_burned_text: bool  # By the file's own word.
    has_telling_name: bool  # The file's name repeats an identifier in it.


def parse_window(window: str | Sequence[float]) -> Window:
    """Return a window that is given as "40,400", as "40/400" or as (40, 400)."""
    typed = "/".join(map(str, window)) if isinstance(window, tuple | list) else str(window)
    parts = typed.replace(",", ".").split("/") if "/" in typed else re.split("[,;]", typed)
    with suppress(ValueError):
        centre, width = (float(part.replace("−", "-")) for part in parts)
        if math.isfinite(centre) and 1 < width < math.inf:
            return Window(centre, width)
    raise InputError(
        f"--window {typed} is not a valid window. Give its centre, and then a width of more than "
        "1, as in --window 40,400."
    )


def read_dicom(path: Path, window: Window | None = None) -> DicomImage:
    """Decode the file, with the study's `window` or else with its own."""
    with open_dicom(path) as dataset:
        measure_dicom_px(dataset, path)
        _lift_frame_tags(dataset)
        _require_square_pixels(dataset, path)
        values, windowing = _decode(dataset, path), None
        if dataset.PhotometricInterpretation in ("MONOCHROME1", "MONOCHROME2"):
            pixels, windowing = _map_grey(values, dataset, window)
            _require_unclipped(pixels, windowing, path)
        else:
            pixels = _map_colour(values, dataset)
        has_burned_text = str(dataset.get("BurnedInAnnotation", "")).upper() == "YES"
        return DicomImage(pixels, windowing, has_burned_text, _has_telling_name(dataset, path))


def list_cautions(image: DicomImage) -> list[str]:
    """Return what the user should check about this image, with {files} in place of its name."""
    cautions = {
        "These DICOM files have no window, so the lowest value of each is black and the highest "
        "is white: {files}. To give them all one window, use --window CENTRE,WIDTH.": (
            image.windowing == "range"
        ),
        "These DICOM files say that text, perhaps a patient's name, is written in their pixels: "
        "{files}. Participants will see it. Look at the study's images.": image.has_burned_text,
        "The names of these DICOM files repeat an identifier from their tags: {files}. A file's "
        "name becomes the image's name in the study and its results. If it can identify a "
        "patient, rename the files and make the study again.": image.has_telling_name,
    }
    return [caution for caution, applies in cautions.items() if applies]


def _lift_frame_tags(dataset: "Dataset") -> None:
    """Put an enhanced image's rescale, window and spacing where any other image has them."""
    for groups in ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"):
        for group in dataset.get(groups) or ():
            for name in ("PixelValueTransformation", "FrameVOILUT", "PixelMeasures"):
                for tags in group.get(f"{name}Sequence") or ():
                    dataset.update(tags)


def _require_square_pixels(dataset: "Dataset", path: Path) -> None:
    names = ("PixelSpacing", "ImagerPixelSpacing", "PixelAspectRatio")
    sides = next((dataset[name] for name in names if dataset.get(name)), None)
    if sides and sides.VM == 2 and not math.isclose(*sides.value, rel_tol=_MOST_STRETCH):
        raise InputError(
            f"{path} has pixels that are not square, so it would be shown stretched. Save it as a "
            "PNG from a DICOM viewer."
        )


def _decode(dataset: "Dataset", path: Path) -> NDArray[Any]:
    from pydicom.pixels.decoders.base import get_decoder

    syntax = dataset.file_meta.TransferSyntaxUID
    if not get_decoder(syntax).is_available:
        raise InputError(
            f"{path} is compressed as {syntax.name}, which needs a decoder. Run: pip install "
            "pylibjpeg pylibjpeg-libjpeg pylibjpeg-openjpeg. Or export it with no compression."
        )
    return dataset.pixel_array


def _map_grey(
    stored: NDArray[Any], dataset: "Dataset", window: Window | None
) -> tuple[NDArray[np.uint8], Windowing]:
    from pydicom.pixels.processing import apply_modality_lut, apply_voi

    values = apply_modality_lut(stored, dataset)
    windowing: Windowing = "file"
    if window:
        greys, windowing = _apply_window(values, window, "LINEAR"), "study"
    elif own := _read_own_window(dataset):
        greys = _apply_window(values, own, dataset.get("VOILUTFunction") or "LINEAR")
    elif tables := dataset.get("VOILUTSequence"):
        top = 2 ** tables[0].LUTDescriptor[2] - 1
        greys = apply_voi(np.rint(values).astype(np.int64), dataset) * (255 / top)
    elif stored.dtype == np.uint8 and dataset.BitsStored == 8:
        greys = stored  # A picture that is ready to be shown.
    else:
        inside = values[stored != dataset.get("PixelPaddingValue")]
        greys, windowing = np.interp(values, (inside.min(), inside.max()), (0, 255)), "range"
    pixels = np.rint(greys).clip(0, 255).astype(np.uint8)
    # An X-ray file may say so in both ways, and is still to be inverted once.
    is_inverted = dataset.PhotometricInterpretation == "MONOCHROME1"
    is_inverted |= dataset.get("PresentationLUTShape") == "INVERSE"
    return ~pixels if is_inverted else pixels, windowing


def _read_own_window(dataset: "Dataset") -> Window | None:
    """Return the first of the file's windows. Some files have an empty one, or one of no width."""
    centres, widths = (dataset.get(name) for name in ("WindowCenter", "WindowWidth"))
    if centres is None or widths is None:
        return None
    window = Window(float(np.ravel(centres)[0]), float(np.ravel(widths)[0]))
    return window if window.width > 0 else None


def _apply_window(values: NDArray[Any], window: Window, function: str) -> NDArray[Any]:
    from pydicom import Dataset
    from pydicom.pixels.processing import apply_windowing

    # pydicom maps a window onto the range that a dataset can store, so give it one of 8 bits.
    screen = Dataset()
    screen.PhotometricInterpretation, screen.VOILUTFunction = "MONOCHROME2", function
    screen.BitsStored, screen.PixelRepresentation = 8, 0
    screen.WindowCenter, screen.WindowWidth = window
    return apply_windowing(values, screen)


def _map_colour(stored: NDArray[Any], dataset: "Dataset") -> NDArray[np.uint8]:
    from pydicom.pixels.processing import apply_color_lut

    top = 2**dataset.BitsStored - 1
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        stored = apply_color_lut(stored, dataset)[..., :3]
        top = np.iinfo(stored.dtype).max
    return np.asarray(np.rint(stored * (255 / top)), np.uint8)


def _require_unclipped(pixels: NDArray[np.uint8], windowing: Windowing, path: Path) -> None:
    is_clipped = np.mean((pixels > 0) & (pixels < 255)) < _LEAST_UNCLIPPED
    if is_clipped and windowing == "study":
        raise InputError(
            f"With that --window, {path} has nothing but black and white. Give the centre first "
            "and then the width, or leave --window out to use each file's own."
        )
    if is_clipped and np.ptp(pixels) == 0:
        raise InputError(
            f"{path} is blank in its own window. Give a window for the study with --window "
            "CENTRE,WIDTH, or move the file out of the folder."
        )


def _has_telling_name(dataset: "Dataset", path: Path) -> bool:
    identifiers = "^".join(str(dataset.get(name) or "") for name in _IDENTIFIERS).split("^")
    return any(
        len(each) >= _SHORTEST_IDENTIFIER and each.casefold() in path.name.casefold()
        for each in identifiers
    )
