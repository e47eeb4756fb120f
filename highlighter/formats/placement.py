"""From a file's coordinates to the screen's pixels, and on to the original image's."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from highlighter.aliases import Flags
from highlighter.errors import InputError, itemise
from highlighter.formats.described import DescribedFormat
from highlighter.formats.model import CORNER, ORIGINAL, SCREEN, SHOWN, Pixels, RawGaze
from highlighter.formats.options import BOTTOM_LEFT, ImportOptions, Units
from highlighter.formats.unfollowed import Unfollowed
from highlighter.formats.units import find_position_units
from highlighter.notes import notes_for
from highlighter.tables.schema import POINTS

add_note = notes_for(__name__)

Pairs = NDArray[np.float64]  # An x and a y for each run.

_ON_IMAGE = Units.IMAGE_PX, Units.IMAGE_FRACTION
_RECTANGLE = r"(-?\d{1,6}),(-?\d{1,6})(?:,([1-9]\d{0,5})[x×,]([1-9]\d{0,5}))?"
_WHERE = (
    "Give --image-at centre (unscaled), fit (scaled to the screen, in proportion), fill "
    "(the whole screen) or LEFT,TOP,WxH in screen pixels. Or keep screen pixels with --all."
)
_SIZES = "Give them with --images DIR, and --stimulus NAME if the file names no image."


@dataclass(frozen=True)
class Placement:
    """For each run, pixels = the file's position * scale + shift."""

    pixels: Pixels
    scale: Pairs
    shift: Pairs
    zoom: NDArray[np.float64]  # These pixels in one of the screen's.
    is_unplaced: Flags  # The file does not say where this run's image was.
    unfollowed: list[Unfollowed]


class _Geometry:
    """What is known of each run's screen and image, with NaN for what is not."""

    def __init__(self, gaze: RawGaze, options: ImportOptions, *, is_on_image: bool) -> None:
        self.source = gaze.source
        self.used = (gaze.runs["reason"] == "").to_numpy() | options.keep_all
        self.screen, self.corner = _get_sizes(gaze, SCREEN), _get_pairs(gaze, CORNER)
        self.shown, self.original = _get_sizes(gaze, SHOWN), _get_sizes(gaze, ORIGINAL)
        self.ones, self.zeros = np.ones_like(self.screen), np.zeros_like(self.screen)
        self.unfollowed: list[Unfollowed] = []
        self.screen_given_px = options.screen_px
        self.where = (options.image_at or "").lower().replace(" ", "")
        if self.where and options.keep_all and not is_on_image:
            cause = f"--all keeps the gaze of {gaze.source} in the screen's pixels"
            self.unfollowed.append(Unfollowed("--image-at", cause, "Leave out one of the two."))
        elif self.where:
            self.shown = _find_shown_size(self.where, self)

    def require(self, values: Pairs, what: str, fix: str) -> Pairs:
        if np.isnan(values[self.used]).any():
            raise InputError(f"{self.source} does not say {what}. {fix}")
        return values

    def require_screen_px(self) -> Pairs:
        screen = self.screen
        if self.screen_given_px:
            if len(
                other := screen[(np.isfinite(screen) & (screen != self.screen_given_px)).any(1)]
            ):
                cause = f"{self.source} states that its screen was {other[0, 0]:g}x{other[0, 1]:g}"
                self.unfollowed.append(Unfollowed("--screen", cause))
            screen = _fill_unknown(screen, np.array(self.screen_given_px, float))
        return self.require(screen, "the screen's size", "Give it, as in --screen 1920x1080.")

    def require_original_px(self) -> Pairs:
        return self.require(self.original, "the images' sizes", _SIZES)


def find_placement(gaze: RawGaze, options: ImportOptions) -> Placement:
    """Work out how each run's positions become pixels of its image, or else of the screen."""
    units = find_position_units(gaze, options)
    is_on_image = units in _ON_IMAGE
    known = _Geometry(gaze, options, is_on_image=is_on_image)
    where, (scale, shift) = known.where, _find_conversion(units, known, options)
    if _starts_at_bottom(gaze, units, options):
        height = _find_height_px(units, scale, known) * (0, 1)
        scale, shift = scale * (1, -1), shift + height
    used, corner, shown = known.used, known.corner, known.shown
    wants_images = np.isfinite(corner[used]).any() or _names_images(gaze, used, options)
    is_kept_as_it_is = options.keep_all and not (where and is_on_image)
    if is_kept_as_it_is or not (where or wants_images or is_on_image):
        pixels: Pixels = "image" if is_on_image else "screen"
        zoom, unplaced = known.ones[:, 0], np.zeros_like(used)
        return Placement(pixels, scale, shift, zoom, unplaced, known.unfollowed)

    if is_on_image:
        corner = known.zeros
        if where and not options.units:
            other = Units.SCREEN_PX if units is Units.IMAGE_PX else Units.SCREEN_FRACTION
            add_note(
                f"{gaze.source} gives positions on the image, so only the size is taken from "
                f"--image-at. If it is a recording of the whole screen, add --units {other.value}."
            )
    elif where:
        corner = _find_corner(where, known)
    elif np.isnan(corner[used]).all():
        known.require(corner, "where its images were on the screen", _WHERE)
    unplaced = used & np.isnan(corner + scale).any(axis=1)
    zoom = _check_zoom(gaze, known.original / shown, used & ~unplaced, options)
    mean_zoom = np.sqrt(zoom.prod(axis=1))
    shift = (shift - corner) * zoom
    return Placement("image", scale * zoom, shift, mean_zoom, unplaced, known.unfollowed)


def _names_images(gaze: RawGaze, used: Flags, options: ImportOptions) -> bool:
    may_be_no_images = (gaze.is_plain or gaze.format.names_scenes) and options.images is None
    return not may_be_no_images and bool((gaze.runs["stimulus"][used] != "").any())


def _starts_at_bottom(gaze: RawGaze, units: Units, options: ImportOptions) -> bool:
    """Say whether y counts upwards from the bottom left: by --origin, or else by the format."""
    if units not in (*_ON_IMAGE, Units.SCREEN_PX, Units.SCREEN_FRACTION):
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


def _find_height_px(units: Units, scale: Pairs, known: _Geometry) -> Pairs:
    """Return the size of the screen, or of the image as shown, whose bottom y counts from."""
    if units is Units.SCREEN_PX:
        return known.require_screen_px()
    if units is Units.IMAGE_PX:
        fix = f"{_SIZES} For the screen's pixels, give --units screen and --screen instead."
        size = _fill_unknown(known.shown, known.original)
        return known.require(size, "the images' heights, which --origin needs", fix)
    return scale


def mark_unplaced(gaze: RawGaze, place: Placement) -> RawGaze:
    """Give each run whose image had no place a `reason` to be left out."""
    runs = gaze.runs.copy()
    runs.loc[place.is_unplaced, "reason"] = (
        "rows of '" + runs["stimulus"] + "', which has no position"
    )
    return replace(gaze, runs=runs)


def _find_conversion(units: Units, known: _Geometry, options: ImportOptions) -> tuple[Pairs, Pairs]:
    """Return the scale and shift to the screen's pixels, or to those of the image as shown."""
    if units in (Units.IMAGE_PX, Units.SCREEN_PX):
        return known.ones, known.zeros
    if units is Units.IMAGE_FRACTION:
        size = _fill_unknown(known.shown, known.original)
        if np.isnan(size[known.used]).all():
            fix = f"{_SIZES} If they filled the screen, give --image-at fill and --screen instead."
            known.require(size, "the images' sizes", fix)
        return size, known.zeros
    screen = known.require_screen_px()
    if units is Units.SCREEN_FRACTION:
        return screen, known.zeros
    return _find_psychopy_unit_px(units, screen, options) * (1, -1), screen / 2


def _find_shown_size(where: str, known: _Geometry) -> Pairs:
    """Return the images' sizes on the screen, as --image-at gives them."""
    if where == "fill":
        return known.require_screen_px()
    if where in ("centre", "center"):
        return known.require_original_px()
    if where == "fit":
        original = known.require_original_px()
        factor: Pairs = (known.require_screen_px() / original).min(axis=1, keepdims=True)
        return original * factor
    if box := re.fullmatch(_RECTANGLE, where):
        return known.ones * (float(box[3]), float(box[4])) if box[3] else known.original
    raise InputError(f"--image-at {where} is no place. {_WHERE}")


def _find_corner(where: str, known: _Geometry) -> Pairs:
    if box := re.fullmatch(_RECTANGLE, where):
        return known.ones * (float(box[1]), float(box[2]))
    return (known.require_screen_px() - known.shown) / 2


def _check_zoom(
    gaze: RawGaze, zoom: Pairs, used: NDArray[np.bool_], options: ImportOptions
) -> Pairs:
    """Return the zoom, with 1 where it is unknown. Note that, and any image that was stretched."""
    if np.isnan(zoom[used]).any() and not gaze.is_plain:
        fix = "--image-at LEFT,TOP,WxH" if options.images else "--images DIR"
        add_note(
            f"{gaze.source} does not say whether its images were scaled, so positions are in "
            f"pixels as shown. If they were, give {fix}."
        )
    zoom = np.nan_to_num(zoom, nan=1)
    if (stretched := used & (abs(zoom[:, 0] / zoom[:, 1] - 1) > 0.02)).any():
        add_note(
            f"{gaze.source}: {itemise(gaze.runs['stimulus'][stretched].unique())} was shown in "
            "other proportions than its own. Check that it is the same image."
        )
    return zoom


def convert_positions(gaze: RawGaze, place: Placement) -> RawGaze:
    if (place.scale == 1).all() and not place.shift.any():
        return gaze
    rows, run, moved = gaze.rows, gaze.rows["run"].to_numpy(), {}
    for axis in (0, 1):
        scale, shift = place.scale[:, axis].take(run), place.shift[:, axis].take(run)
        for name in (point[axis] for point in POINTS if point[axis] in rows):
            moved[name] = rows[name].to_numpy() * scale + shift
    return gaze.assign(**moved)


def _find_psychopy_unit_px(units: Units, screen: Pairs, options: ImportOptions) -> Pairs:
    if units is Units.NORM:
        return screen / 2
    if units is Units.HEIGHT:
        return screen[:, [1, 1]]
    if units is Units.DEG and not options.px_per_deg:
        raise InputError("The gaze is in degrees. Give the screen's scale with --px-per-deg N.")
    return np.full_like(screen, options.px_per_deg if units is Units.DEG else 1)


def _get_pairs(gaze: RawGaze, names: list[str]) -> Pairs:
    values: Pairs = gaze.runs.reindex(columns=names).to_numpy(float)
    return values


def _get_sizes(gaze: RawGaze, names: list[str]) -> Pairs:
    values = _get_pairs(gaze, names)
    return np.where(values > 0, values, np.nan)


def _fill_unknown(values: Pairs, otherwise: Pairs) -> Pairs:
    return np.where(np.isnan(values), otherwise, values)
