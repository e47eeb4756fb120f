"""What a file and the options say of the screen's size, and of each image's size and place."""

import re

import numpy as np
from numpy.typing import NDArray

from highlighter.errors import InputError
from highlighter.formats.model import CORNER, ORIGINAL, SCREEN, SHOWN, RawGaze
from highlighter.formats.options import ImportOptions
from highlighter.formats.unfollowed import Unfollowed

Pairs = NDArray[np.float64]  # An x and a y for each run.

_RECTANGLE = r"(-?\d{1,6}),(-?\d{1,6})(?:,([1-9]\d{0,5})[x×,]([1-9]\d{0,5}))?"
GIVE_PLACE = (
    "Give --image-at centre (unscaled), fit (scaled to the screen, in proportion), fill "
    "(the whole screen) or LEFT,TOP,WxH in screen pixels. Or keep screen pixels with --all."
)
GIVE_SIZES = "Give them with --images DIR, and --stimulus NAME if the file names no image."


class Geometry:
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
            other = screen[(np.isfinite(screen) & (screen != self.screen_given_px)).any(axis=1)]
            if len(other):
                cause = f"{self.source} states that its screen was {other[0, 0]:g}x{other[0, 1]:g}"
                self.unfollowed.append(Unfollowed("--screen", cause))
            screen = fill_unknown(screen, np.array(self.screen_given_px, float))
        return self.require(screen, "the screen's size", "Give it, as in --screen 1920x1080.")

    def require_original_px(self) -> Pairs:
        return self.require(self.original, "the images' sizes", GIVE_SIZES)


def _find_shown_size(where: str, known: Geometry) -> Pairs:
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
    raise InputError(f"--image-at {where} is no place. {GIVE_PLACE}")


def find_corner(where: str, known: Geometry) -> Pairs:
    if box := re.fullmatch(_RECTANGLE, where):
        return known.ones * (float(box[1]), float(box[2]))
    return (known.require_screen_px() - known.shown) / 2


def _get_pairs(gaze: RawGaze, names: list[str]) -> Pairs:
    values: Pairs = gaze.runs.reindex(columns=names).to_numpy(float)
    return values


def _get_sizes(gaze: RawGaze, names: list[str]) -> Pairs:
    values = _get_pairs(gaze, names)
    return np.where(values > 0, values, np.nan)


def fill_unknown(values: Pairs, otherwise: Pairs) -> Pairs:
    return np.where(np.isnan(values), otherwise, values)
