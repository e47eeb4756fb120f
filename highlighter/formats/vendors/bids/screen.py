"""The screen that a dataset describes, and its gaze in that screen's pixels."""

import re
from dataclasses import replace
from math import inf, isnan, nan
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from highlighter.aliases import Floats
from highlighter.bids import layout
from highlighter.bids.files import JsonObject
from highlighter.bids.terms import ON_SCREEN
from highlighter.errors import InputError
from highlighter.fixations.lost_marks import blank_lost, blank_lost_marks
from highlighter.formats.model import NothingToImport, RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.vendors.bids.samples import Run
from highlighter.geometry import Point, Screen
from highlighter.notes import notes_for
from highlighter.tables.schema import POINTS

add_note = notes_for(__name__)

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_SHARES = {"normalized": 1.0, "normalised": 1.0, "fraction": 1.0, "percent": 0.01, "%": 0.01}
_UNSTATED = ("", "n/a", "a.u.", "au", "arbitrary")
_FEWEST_TYPICAL_PX = 100  # No angle or share of the screen is so large.


class StatedScreen(NamedTuple):
    """What the sidecars say of the screen, with NaN for what they do not."""

    size_px: Point
    size_m: Point
    distance_m: float
    origin: set[str]


def read_screen(path: Path, of_samples: JsonObject, of_events: JsonObject) -> StatedScreen:
    fields: JsonObject = {}
    # The drafts, and the converters that follow them, keep these fields in other places.
    for sidecar in (layout.read_sidecar(path, "physioevents"), of_samples, of_events):
        for each in (sidecar, sidecar.get("StimulusPresentation")):
            if isinstance(each, dict):
                fields |= {name: value for name, value in each.items() if value is not None}
    width, height = _read_numbers(fields.get("ScreenResolution"), 2)
    if width % 16 == 15 and height % 2 == 1:  # eye2bids writes the last pixel, as 1919 and 1079.
        width, height = width + 1, height + 1
    distance = fields.get("ScreenDistance")
    steps = distance if isinstance(distance, list) and len(distance) == 3 else [distance, 0, 0]
    origin = str(fields.get("ScreenOrigin") or fields.get("EnvironmentCoordinates")).lower()
    width_m, height_m = _read_numbers(fields.get("ScreenSize"), 2)
    return StatedScreen(
        (width, height),
        (width_m, height_m),
        float(np.linalg.norm(_read_numbers(steps, 3, above=-inf))),
        set(re.findall("bottom|right|cent", origin)),
    )


def convert_to_screen(run: Run, screen: StatedScreen, options: ImportOptions) -> RawGaze:
    """Return the gaze from the top left, with its scale. The options overrule the sidecars."""
    gaze, scale = run.gaze, np.ones(2)
    size_px = (options.screen_px if isnan(screen.size_px[0]) else None) or screen.size_px
    origin = set() if options.origin else screen.origin
    if not options.units:
        _require_gaze_on_screen(run, origin)
        scale = np.array([_find_unit_px(run, axis, size_px, screen.size_m) for axis in (0, 1)])
    extents = {None: size_px, Units.SCREEN_PX.value: size_px, Units.SCREEN_FRACTION.value: (1, 1)}
    is_mirrored = np.array([side in origin for side in ("right", "bottom")])
    if options.units in extents and (is_mirrored.any() or (scale != 1).any()):
        shift = np.where(is_mirrored, extents[options.units], 0)
        gaze = _move(gaze, np.where(is_mirrored, -scale, scale), shift, options)
    if not options.px_per_deg and (px_per_deg := _find_px_per_deg(screen)):
        gaze = gaze.assign(px_per_deg=np.full(len(gaze.rows), px_per_deg))
    return gaze


def _read_numbers(values: Any, count: int, above: float = 0) -> list[float]:
    are_good = isinstance(values, list) and all(
        isinstance(value, int | float) and above < value and abs(value) < 1e6 for value in values
    )
    return [*map(float, values)] if are_good and len(values) == count else [nan] * count


def _require_gaze_on_screen(run: Run, origin: set[str]) -> None:
    if (system := run.sidecar.get("SampleCoordinateSystem") or ON_SCREEN) != ON_SCREEN:
        raise NothingToImport(
            f"The SampleCoordinateSystem of {run.path} is {system}, and only {ON_SCREEN} can be "
            "placed on an image. If it is on the screen after all, say in what with --units."
        )
    if "cent" in origin:
        raise InputError(
            f"The gaze of {run.path} is measured from the screen's centre, and BIDS does not say "
            "which way y grows. If it grows upwards, as in PsychoPy, add --units pix for pixels, "
            "or --units deg, norm or height."
        )


def _find_unit_px(run: Run, axis: int, size_px: Point, size_m: Point) -> float:
    name = "xy"[axis]
    unit = str(layout.look_up(run.sidecar, run.headings[name], "Units") or "").lower()
    if unit in _UNSTATED:
        unit = str(run.sidecar.get("SampleCoordinateUnits") or "").lower()
    if unit in ("pixel", "pixels", "px", "pix"):
        return 1
    if unit in _SHARES:
        return _SHARES[unit] * size_px[axis]
    if unit in _METRES and not isnan(size_m[axis]):
        return _METRES[unit] * size_px[axis] / size_m[axis]
    if unit in _UNSTATED and not run.gaze.rows[name].abs().median() < _FEWEST_TYPICAL_PX:
        add_note("The BIDS sidecars give no unit of gaze. By its values it is taken as pixels.")
        return 1
    raise InputError(
        f"The sidecar of {run.path} gives the Units of {run.headings[name]} as '{unit}', which "
        "cannot be turned into pixels. Say what they are with --units, as in --units screen for "
        "pixels or --units fraction for shares of the screen."
    )


def _move(gaze: RawGaze, scale: Floats, shift: Floats, options: ImportOptions) -> RawGaze:
    if np.isnan(scale + shift).any():
        raise InputError(
            f"The sidecars of {gaze.source} give no ScreenResolution, which is needed to find the "
            "gaze's pixels from the top left. Give it, as in --screen 1920x1080."
        )
    rows = gaze.rows.copy()  # Once moved, a mark of lost gaze would be a position like any other.
    if options.lost_at:
        blank_lost(rows, options.lost_at)
    rows = blank_lost_marks(rows, gaze.source)
    for point in (list(point) for point in POINTS if point[0] in rows):
        rows[point] = rows[point] * scale + shift
    return replace(gaze, rows=rows)


def _find_px_per_deg(screen: StatedScreen) -> float | None:
    (width_px, height_px), width_m = screen.size_px, screen.size_m[0]
    if isnan(width_px + width_m + screen.distance_m):
        return None
    try:
        return Screen(
            width_px=round(width_px),
            height_px=round(height_px),
            width_cm=100 * width_m,
            distance_cm=100 * screen.distance_m,
        ).px_per_deg
    except ValidationError:
        add_note(
            f"The BIDS sidecars describe a screen of {width_px:g} pixels that is {width_m:g} m "
            f"wide and {screen.distance_m:g} m away, which cannot be right. Correct them, or give "
            "the scale with --px-per-deg N."
        )
        return None
