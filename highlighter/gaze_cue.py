"""The cue, for a PsychoPy script that has its own window, loop and source of gaze."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageOps

from highlighter.arguments import as_path, as_positive_number, make_argument_error
from highlighter.cueing.machine import CueEvent, CueMachine
from highlighter.cueing.patches import Patch, draw_cue_patch, draw_unlit
from highlighter.cueing.settings import CueSettings
from highlighter.errors import InputError
from highlighter.eyes import Gaze
from highlighter.files.images import USE_8_BITS, flatten_on_black, is_deep_grey, open_image
from highlighter.geometry import Point, Size, find_centred_origin_px, fits
from highlighter.notes import notes_for
from highlighter.recording.model import COLUMNS

add_note = notes_for(__name__)

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_EVENTS = {name: COLUMNS["events"][name] for name in ("t_ms", "event", "cue", "x", "y")}
_RATE_TOLERANCE = 0.1
_ORDER = "On each frame call cue.draw(), win.flip() and cue.update(gaze), in that order."


class GazeCue:
    """An image, and a blinking cue that leads the eye along points on it.

    On each frame call `draw`, flip the window, and call `update`, until `finished`.

    Parameters
    ----------
    win : psychopy.visual.Window
    image : path
        An 8-bit PNG, JPEG, TIFF or BMP. It is shown centred, pixel for pixel.
    points_px : array, shape (n, 2)
        In the image's pixels, from its top left corner with y down.
    px_per_deg : float
        The screen's pixels in one degree.
    **settings
        Any of a protocol's `[cue]` settings, such as `style` or `hit_radius_deg`.
    """

    def __init__(
        self, win: Any, image: str | Path, points_px: ArrayLike, px_per_deg: float, **settings: Any
    ) -> None:
        if not hasattr(win, "callOnFlip"):
            raise make_argument_error("win", win, "Give a psychopy.visual.Window.")
        cue = CueSettings.parse({"remove_on_hit": True} | settings, "GazeCue")
        px_per_deg = as_positive_number("px_per_deg", px_per_deg)
        pixels = _read_image(as_path("image", image))
        size_px = pixels.shape[1], pixels.shape[0]
        self._points_px = _check_points(size_px, points_px)
        window_px = int(win.size[0]), int(win.size[1])
        if not fits(size_px, window_px):
            sizes = "is {}x{} pixels, and the window only {}x{}".format(*size_px, *window_px)
            raise InputError(f"{image} {sizes}. Use a larger window, or a smaller image.")

        self._win = win
        left_px, top_px = find_centred_origin_px(size_px, window_px)
        self._corner_pix = left_px - window_px[0] / 2, window_px[1] / 2 - top_px
        unlit = draw_unlit(pixels, cue, px_per_deg)
        self._image = self._make_stimulus(Patch(unlit, 0, 0))
        self._patches = [
            self._make_stimulus(draw_cue_patch(pixels, unlit, point, cue, px_per_deg))
            for point in self._points_px
        ]
        # One position a frame: each counts a frame's time toward a hit.
        self._frame_ms = 1000 * win.monitorFramePeriod
        self._machine = CueMachine(self._points_px, cue, px_per_deg, self._frame_ms, self._frame_ms)
        self._events: list[CueEvent] = []
        self._flips_ms: list[float] = []
        self._awaits_update = False

    @property
    def finished(self) -> bool:
        """Whether the last cue has left the screen, and the gap after it is over."""
        return self._machine.finished and self._events[-1].event == "removed"

    @property
    def events(self) -> pd.DataFrame:
        """What has happened, as in a recording. Times are those of `psychopy.core.getTime`."""
        rows = [
            (t_ms, f"cue_{event}", cue + 1, *self._points_px[cue])
            for t_ms, event, cue in self._events
        ]
        return pd.DataFrame(rows, columns=list(_EVENTS)).astype(_EVENTS)

    def draw(self) -> None:
        """Draw the image, and the cue if it is lit."""
        if self._awaits_update and not self.finished:
            raise InputError(f"The cue was drawn again with no update. {_ORDER}")
        self._image.draw()
        if self._machine.lit is not None:
            self._patches[self._machine.lit].draw()
        self._win.callOnFlip(self._note_flip)

    def update(self, gaze: ArrayLike | None) -> None:
        """Take the newest gaze, in the window's units. It is None or NaN if the eyes are lost."""
        if self.finished:
            return
        if not self._awaits_update:
            raise InputError(f"The cue was updated with no draw and flip before it. {_ORDER}")
        samples = self._read_samples(gaze)
        self._awaits_update = False
        self._events += self._machine.advance(samples)
        if self._machine.finished:
            self._check_frame_rate()

    def _note_flip(self) -> None:
        from psychopy import core

        self._flips_ms.append(1000 * core.getTime())
        self._events += self._machine.flipped(self._flips_ms[-1])
        self._awaits_update = True

    def _read_samples(self, gaze: Any) -> list[Gaze]:
        from psychopy.tools.monitorunittools import convertToPix

        if gaze is None:
            return []
        try:
            position = np.array(gaze, float).reshape(2)
        except (TypeError, ValueError):
            fix = "Give (x, y) in the window's units, or None if the eyes are lost."
            raise make_argument_error("gaze", gaze, fix) from None
        x_pix, y_pix = convertToPix(np.zeros(2), position, self._win.units, self._win)
        x, y = x_pix - self._corner_pix[0], self._corner_pix[1] - y_pix
        return [(self._flips_ms[-1], x, y)] if math.isfinite(x + y) else []

    def _make_stimulus(self, patch: Patch) -> Any:
        from psychopy.visual import ImageStim

        picture = Image.fromarray(np.ascontiguousarray(patch.rgb))
        centre_pix = (
            self._corner_pix[0] + patch.left_px + picture.width / 2,
            self._corner_pix[1] - patch.top_px - picture.height / 2,
        )
        place = {"units": "pix", "pos": centre_pix, "size": picture.size}
        return ImageStim(self._win, picture, **place, interpolate=False, autoLog=False)

    def _check_frame_rate(self) -> None:
        frame_ms = float(np.median(np.diff(self._flips_ms))) if self._flips_ms[1:] else math.nan
        if abs(frame_ms / self._frame_ms - 1) > _RATE_TOLERANCE:
            add_note(
                f"Frames took {frame_ms:.1f} ms, but win.monitorFramePeriod says "
                f"{self._frame_ms:.1f} ms. So the look that counts as a hit was too long or too "
                "short. Set win.monitorFramePeriod to 1 / win.getActualFrameRate() before you "
                "make the cue."
            )


def _read_image(path: Path) -> NDArray[np.uint8]:
    if not path.is_file():
        raise InputError(f"There is no image at {path}. Check the name, and the working folder.")
    with open_image(path, _FORMATS) as image:
        if is_deep_grey(image):
            raise InputError(f"{path} has over 8 bits a pixel. {USE_8_BITS}")
        ImageOps.exif_transpose(image, in_place=True)
        return np.asarray(flatten_on_black(image).convert("RGB"))


def _check_points(size_px: Size, given: Any) -> list[Point]:
    try:
        points_px = [(float(x), float(y)) for x, y in np.asarray(given, float)]
    except (TypeError, ValueError):
        points_px = []
    if not points_px:
        raise make_argument_error(
            "points_px", given, "Give one (x, y) or more, as in [(420, 500), (610, 380)]."
        )
    for x, y in points_px:
        if not (0 <= x < size_px[0] and 0 <= y < size_px[1]):
            raise InputError(
                f"The point ({x:g}, {y:g}) is off the image, which is {size_px[0]}x{size_px[1]}. "
                "Give the image's pixels, from its top left corner with y down."
            )
    return points_px
