"""From a file's coordinates to the screen's pixels, and on to the original image's."""

import logging
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from highlighter.errors import InputError, listing, suggestion
from highlighter.formats.model import (
    CORNER,
    ORIGINAL,
    POINTS,
    SCREEN,
    SHOWN,
    Found,
    Options,
    Units,
)

log = logging.getLogger(__name__)

Pairs = NDArray[np.float64]  # An x and a y for each run.

_ON_IMAGE = Units.IMAGE_PX, Units.IMAGE_FRACTION
_RECTANGLE = r"(-?\d{1,6}),(-?\d{1,6})(?:,([1-9]\d{0,5})[x×,]([1-9]\d{0,5}))?"
_WHERE = (
    "Give --image-at centre (unscaled), fit (scaled to the screen, in proportion), fill "
    "(the whole screen) or LEFT,TOP,WxH in screen pixels. Or keep screen pixels with --all."
)


@dataclass(frozen=True)
class Placement:
    """For each run, pixels = the file's position * scale + shift."""

    pixels: str  # Whose: "screen" or "image".
    scale: Pairs
    shift: Pairs
    zoom: NDArray[np.float64]  # These pixels in one of the screen's.


class _Geometry:
    """What is known of each run's screen and image, with NaN for what is not."""

    def __init__(self, found: Found, options: Options) -> None:
        self.source = found.source
        self.used = (found.runs["reason"] == "").to_numpy() | options.keep_all
        self.screen, self.corner = _pairs(found, SCREEN), _pairs(found, CORNER)
        self.shown, self.original = _pairs(found, SHOWN), _pairs(found, ORIGINAL)
        self.ones, self.zeros = np.ones_like(self.screen), np.zeros_like(self.screen)
        if options.screen_px:
            if (np.isfinite(self.screen) & (self.screen != options.screen_px)).any():
                log.warning(f"{found.source} states its own screen size, so --screen is not used.")
            self.screen = _or(self.screen, np.array(options.screen_px, float))

    def needed(self, values: Pairs, what: str, fix: str) -> Pairs:
        if np.isnan(values[self.used]).any():
            raise InputError(f"{self.source} does not say {what}. {fix}")
        return values

    def screen_px(self) -> Pairs:
        return self.needed(self.screen, "the screen's size", "Give it, as in --screen 1920x1080.")

    def original_px(self) -> Pairs:
        return self.needed(self.original, "the images' sizes", "Give them with --images DIR.")


def placement(found: Found, options: Options) -> Placement:
    """Work out each run's placement. A run whose image had no place gets a `reason`."""
    runs, units, known = found.runs, _units(found, options), _Geometry(found, options)
    scale, shift = _to_pixels(units, known, options)
    used, corner, shown = known.used, known.corner, known.shown
    is_on_image = units in _ON_IMAGE
    names_images = (runs["stimulus"][used] != "").any() or np.isfinite(corner[used]).any()
    wants_images = names_images and not (found.is_plain and options.images is None)
    if options.keep_all or not (options.image_at or wants_images or is_on_image):
        return Placement("image" if is_on_image else "screen", scale, shift, known.ones[:, 0])

    if options.image_at:
        # A plain table's positions are then the screen's, as are those on a screen recording.
        shift = shift + (_or(corner, known.zeros) if is_on_image else 0)
        corner, shown = _as_told(options.image_at, known)
    elif is_on_image:
        corner = known.zeros
    elif np.isnan(corner[used]).all():
        known.needed(corner, "where its images were on the screen", _WHERE)
    unplaced = used & np.isnan(corner + scale).any(axis=1)
    runs.loc[unplaced, "reason"] = "rows of '" + runs["stimulus"] + "', which has no position"
    zoom = _zoom(found, known.original / shown, used & ~unplaced, options)
    return Placement("image", scale * zoom, (shift - corner) * zoom, np.sqrt(zoom.prod(axis=1)))


def _to_pixels(units: Units, known: _Geometry, options: Options) -> tuple[Pairs, Pairs]:
    """Return the scale and shift to the screen's pixels, or to those of the image as shown."""
    if units in (Units.IMAGE_PX, Units.SCREEN_PX):
        return known.ones, known.zeros
    if units is Units.IMAGE_FRACTION:
        size = _or(known.shown, known.original)
        return known.original_px() if np.isnan(size[known.used]).all() else size, known.zeros
    screen = known.screen_px()
    if units is Units.SCREEN_FRACTION:
        return screen, known.zeros
    return _psychopy_unit_px(units, screen, options) * (1, -1), screen / 2


def _as_told(image_at: str, known: _Geometry) -> tuple[Pairs, Pairs]:
    """Return the images' corners and their sizes on the screen."""
    where = image_at.lower().replace(" ", "")
    if where == "fill":
        return known.zeros, known.screen_px()
    if where in ("centre", "center", "fit"):
        shown = known.original_px()
        if where == "fit":
            shown = shown * (known.screen_px() / shown).min(axis=1, keepdims=True)
        return (known.screen_px() - shown) / 2, shown
    if box := re.fullmatch(_RECTANGLE, where):
        shown = known.ones * (float(box[3]), float(box[4])) if box[3] else known.original
        return known.ones * (float(box[1]), float(box[2])), shown
    raise InputError(f"--image-at {image_at} is no place. {_WHERE}")


def _zoom(found: Found, zoom: Pairs, used: NDArray[np.bool_], options: Options) -> Pairs:
    if np.isnan(zoom[used]).any() and not found.is_plain:
        fix = "--image-at LEFT,TOP,WxH" if options.images else "--images DIR"
        log.warning(
            f"{found.source} does not say whether its images were scaled, so positions are in "
            f"pixels as shown. If they were, give {fix}."
        )
    zoom = np.nan_to_num(zoom, nan=1)
    if (stretched := used & (abs(zoom[:, 0] / zoom[:, 1] - 1) > 0.02)).any():
        log.warning(
            f"{found.source}: {listing(found.runs['stimulus'][stretched].unique())} was shown in "
            "other proportions than its own. Check that it is the same image."
        )
    return zoom


def move(found: Found, place: Placement) -> None:
    """Convert the rows' positions, in place."""
    rows, run = found.rows, found.rows["run"].to_numpy()
    for axis in (0, 1):
        scale, shift = place.scale[:, axis].take(run), place.shift[:, axis].take(run)
        for name in (point[axis] for point in POINTS if point[axis] in rows):
            rows[name] = rows[name].to_numpy() * scale + shift


def _units(found: Found, options: Options) -> Units:
    names = [units.value for units in Units]
    if options.units and options.units not in names:
        raise InputError(
            f"There are no --units {options.units}. {suggestion(options.units, names)}"
        )
    units = Units(options.units) if options.units else found.units
    if units in (Units.SCREEN_FRACTION, Units.IMAGE_FRACTION, Units.HEIGHT, Units.NORM):
        typical = found.rows[["x", "y"]].dropna().abs().median().max()
        if typical > 5:
            raise InputError(
                f"{found.source} should give gaze as a share of the screen, but a typical value is "
                f"{typical:g}. If a spreadsheet has dropped its decimal marks, use the original "
                "export. If these are pixels, give --units screen, or pix if from the centre."
            )
    return units


def _psychopy_unit_px(units: Units, screen: Pairs, options: Options) -> Pairs:
    if units is Units.NORM:
        return screen / 2
    if units is Units.HEIGHT:
        return screen[:, [1, 1]]
    if units is Units.DEG and not options.px_per_deg:
        raise InputError("The gaze is in degrees. Give the screen's scale with --px-per-deg N.")
    return np.full_like(screen, options.px_per_deg if units is Units.DEG else 1)


def _pairs(found: Found, names: list[str]) -> Pairs:
    values: Pairs = found.runs.reindex(columns=names).to_numpy(float)
    return values if names is CORNER else np.where(values > 0, values, np.nan)


def _or(values: Pairs, otherwise: Pairs) -> Pairs:
    return np.where(np.isnan(values), otherwise, values)
