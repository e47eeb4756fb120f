"""Whether gaze stays in the screen's pixels, and how it gets to the original image's."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from highlighter.aliases import Flags
from highlighter.errors import itemise
from highlighter.formats.conversion import ON_IMAGE, find_conversion
from highlighter.formats.geometry import GIVE_PLACE, Geometry, Pairs, find_corner
from highlighter.formats.model import Pixels, RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.unfollowed import Unfollowed
from highlighter.formats.units import find_position_units
from highlighter.notes import notes_for
from highlighter.tables.schema import POINTS

add_note = notes_for(__name__)


@dataclass(frozen=True)
class Placement:
    """For each run, pixels = the file's position * scale + shift."""

    pixels: Pixels
    scale: Pairs
    shift: Pairs
    zoom: NDArray[np.float64]  # These pixels in one of the screen's.
    is_unplaced: Flags  # The file does not say where this run's image was.
    unfollowed: list[Unfollowed]


def find_placement(gaze: RawGaze, options: ImportOptions) -> Placement:
    """Work out how each run's positions become pixels of its image, or else of the screen."""
    units = find_position_units(gaze, options)
    is_on_image = units in ON_IMAGE
    known = Geometry(gaze, options, is_on_image=is_on_image)
    scale, shift = find_conversion(gaze, units, known, options)
    where, used, corner, shown = known.where, known.used, known.corner, known.shown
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
        corner = find_corner(where, known)
    elif np.isnan(corner[used]).all():
        known.require(corner, "where its images were on the screen", GIVE_PLACE)
    unplaced = used & np.isnan(corner + scale).any(axis=1)
    zoom = _check_zoom(gaze, known.original / shown, used & ~unplaced, options)
    mean_zoom = np.sqrt(zoom.prod(axis=1))
    shift = (shift - corner) * zoom
    return Placement("image", scale * zoom, shift, mean_zoom, unplaced, known.unfollowed)


def _names_images(gaze: RawGaze, used: Flags, options: ImportOptions) -> bool:
    may_be_no_images = (gaze.is_plain or gaze.format.names_scenes) and options.images is None
    return not may_be_no_images and bool((gaze.runs["stimulus"][used] != "").any())


def mark_unplaced(gaze: RawGaze, place: Placement) -> RawGaze:
    """Give each run whose image had no place a `reason` to be left out."""
    runs = gaze.runs.copy()
    runs.loc[place.is_unplaced, "reason"] = (
        "rows of '" + runs["stimulus"] + "', which has no position"
    )
    return replace(gaze, runs=runs)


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
