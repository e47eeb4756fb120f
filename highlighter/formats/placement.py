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


def placement(found: Found, options: Options) -> Placement:
    """Work out each run's placement. A run whose image had no place gets a `reason`."""
    runs, units = found.runs, _units(found, options)
    used = np.ones(len(runs), bool) if options.keep_all else (runs["reason"] == "").to_numpy()
    screen, corner, shown, original = (_pairs(found, n) for n in (SCREEN, CORNER, SHOWN, ORIGINAL))
    if options.screen_px:
        if (np.isfinite(screen) & (screen != options.screen_px)).any():
            log.warning(f"{found.source} states its own screen size, so --screen is not used.")
        screen = _or(screen, np.array(options.screen_px, float))
    ones, zeros = np.ones_like(screen), np.zeros_like(screen)

    def needed(values: Pairs, what: str, fix: str) -> Pairs:
        if np.isnan(values[used]).any():
            raise InputError(f"{found.source} does not say {what}. {fix}")
        return values

    def screen_px() -> Pairs:
        return needed(screen, "the screen's size", "Give it, as in --screen 1920x1080.")

    def original_px() -> Pairs:
        return needed(original, "the images' sizes", "Give their folder with --images DIR.")

    if units is Units.IMAGE_FRACTION:
        scale, shift = _or(shown, original), zeros
        if np.isnan(scale[used]).all():
            original_px()
    elif units in (Units.IMAGE_PX, Units.SCREEN_PX):
        scale, shift = ones, zeros
    elif units is Units.SCREEN_FRACTION:
        scale, shift = screen_px(), zeros
    else:
        scale, shift = _psychopy_unit_px(units, screen_px(), options) * (1, -1), screen / 2

    is_on_image = units in _ON_IMAGE
    has_images = (runs["stimulus"][used] != "").any() or np.isfinite(corner[used]).any()
    if found.is_plain and options.images is None:
        has_images = False
    if options.keep_all or not (options.image_at or has_images or is_on_image):
        return Placement("image" if is_on_image else "screen", scale, shift, ones[:, 0])

    if options.image_at:
        # A plain table's positions are then the screen's, as are those on a screen recording.
        shift = shift + (_or(corner, zeros) if is_on_image else 0)
        where = options.image_at.lower().replace(" ", "")
        if where == "fill":
            corner, shown = zeros, screen_px()
        elif where in ("centre", "center", "fit"):
            shown = original_px()
            if where == "fit":
                shown = shown * (screen_px() / shown).min(axis=1, keepdims=True)
            corner = (screen_px() - shown) / 2
        elif box := re.fullmatch(_RECTANGLE, where):
            corner = ones * (float(box[1]), float(box[2]))
            shown = ones * (float(box[3]), float(box[4])) if box[3] else _or(original, ones)
        else:
            raise InputError(f"--image-at {options.image_at} is no place. {_WHERE}")
    elif is_on_image:
        corner = zeros
    elif np.isnan(corner[used]).all():
        needed(corner, "where its images were on the screen", _WHERE)
    unplaced = used & np.isnan(corner + scale).any(axis=1)
    runs.loc[unplaced, "reason"] = "rows of '" + runs["stimulus"] + "', which has no position"

    zoom = original / shown
    if np.isnan(zoom[used & ~unplaced]).any() and not found.is_plain:
        fix = "--image-at LEFT,TOP,WxH" if options.images else "--images DIR"
        log.warning(
            f"{found.source} does not say whether its images were scaled, so positions are in "
            f"pixels as shown. If they were, give {fix}."
        )
    zoom = _or(zoom, ones)
    if (stretched := used & (abs(zoom[:, 0] / zoom[:, 1] - 1) > 0.02)).any():
        log.warning(
            f"{found.source}: {listing(runs['stimulus'][stretched].unique())} was shown in other "
            "proportions than its own. Check that it is the same image."
        )
    return Placement("image", scale * zoom, (shift - corner) * zoom, np.sqrt(zoom.prod(axis=1)))


def move(found: Found, place: Placement) -> None:
    """Convert the rows' positions, in place."""
    rows, run = found.rows, found.rows["run"].to_numpy()
    for axis in (0, 1):
        scale, shift = place.scale[run, axis], place.shift[run, axis]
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
