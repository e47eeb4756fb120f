"""From a file's units and origin to pixels that count from the top left."""

import numpy as np

from highlighter.errors import InputError
from highlighter.formats.described import DescribedFormat
from highlighter.formats.geometry import GIVE_SIZES, Geometry, Pairs, fill_unknown
from highlighter.formats.model import RawGaze
from highlighter.formats.options import BOTTOM_LEFT, ImportOptions, Units
from highlighter.notes import notes_for

add_note = notes_for(__name__)

ON_IMAGE = Units.IMAGE_PX, Units.IMAGE_FRACTION


def find_conversion(
    gaze: RawGaze, units: Units, known: Geometry, options: ImportOptions
) -> tuple[Pairs, Pairs]:
    """Return the scale and shift to the screen's pixels, or to those of the image as shown."""
    scale, shift = _convert_units(units, known, options)
    if not _starts_at_bottom(gaze, units, options):
        return scale, shift
    return scale * (1, -1), shift + _find_height_px(units, scale, known) * (0, 1)


def _convert_units(units: Units, known: Geometry, options: ImportOptions) -> tuple[Pairs, Pairs]:
    if units in (Units.IMAGE_PX, Units.SCREEN_PX):
        return known.ones, known.zeros
    if units is Units.IMAGE_FRACTION:
        size = fill_unknown(known.shown, known.original)
        if np.isnan(size[known.used]).all():
            other = "If they filled the screen, give --image-at fill and --screen instead."
            known.require(size, "the images' sizes", f"{GIVE_SIZES} {other}")
        return size, known.zeros
    screen = known.require_screen_px()
    if units is Units.SCREEN_FRACTION:
        return screen, known.zeros
    return _find_psychopy_unit_px(units, screen, options) * (1, -1), screen / 2


def _find_psychopy_unit_px(units: Units, screen: Pairs, options: ImportOptions) -> Pairs:
    if units is Units.NORM:
        return screen / 2
    if units is Units.HEIGHT:
        return screen[:, [1, 1]]
    if units is Units.DEG and not options.px_per_deg:
        raise InputError("The gaze is in degrees. Give the screen's scale with --px-per-deg N.")
    return np.full_like(screen, options.px_per_deg if units is Units.DEG else 1)


def _starts_at_bottom(gaze: RawGaze, units: Units, options: ImportOptions) -> bool:
    """Say whether y counts upwards from the bottom left: by --origin, or else by the format."""
    if units not in (*ON_IMAGE, Units.SCREEN_PX, Units.SCREEN_FRACTION):
        if options.origin:
            raise InputError(
                f"The gaze of {gaze.source} is in PsychoPy's '{units.value}', which counts from "
                "the screen's centre. Leave out --origin, or give other --units."
            )
        return False
    form = gaze.format
    if not options.origin and isinstance(form, DescribedFormat) and form.origin == BOTTOM_LEFT:
        add_note(
            f"{gaze.source}: y counts upwards from the bottom left ({form.name}), and is turned "
            "over. If you have already done that, give --origin top-left."
        )
        return True
    return options.origin == BOTTOM_LEFT


def _find_height_px(units: Units, scale: Pairs, known: Geometry) -> Pairs:
    """Return the size of the screen, or of the image as shown, whose bottom y counts from."""
    if units is Units.SCREEN_PX:
        return known.require_screen_px()
    if units is Units.IMAGE_PX:
        fix = f"{GIVE_SIZES} For the screen's pixels, give --units screen and --screen instead."
        size = fill_unknown(known.shown, known.original)
        return known.require(size, "the images' heights, which --origin needs", fix)
    return scale
