"""The participant's full-screen window. No other module imports PsychoPy."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from highlighter.clock import system_clock_ms
from highlighter.cueing.styles import cue_patch
from highlighter.display.base import BLANK, Scene
from highlighter.errors import InputError
from highlighter.geometry import Point, Screen, centred_origin_px

LoadImage = Callable[[str], NDArray[np.uint8]]

_CROSS_ARM_DEG = 0.5
_TIMED_FLIPS = 60


class NoWindowError(InputError):
    """PsychoPy or a screen is missing."""


@contextmanager
def open_window(screen: Screen, load_image: LoadImage, show_pointer: bool) -> Iterator["Window"]:
    """Fill the first monitor. The window's `screen` has the pixels that the monitor really has."""
    try:
        from psychopy import logging, prefs

        logging.console.setLevel(logging.ERROR)
        if sys.platform == "win32":
            prefs.hardware["highDPI"] = True  # Or Windows stretches the window by its scaling.
        from psychopy import event, visual

        native = visual.Window(
            fullscr=True,
            color="black",
            units="pix",
            allowGUI=show_pointer,
            title="highlighter",
            checkTiming=False,
            autoLog=False,
        )
    except ModuleNotFoundError as error:
        raise NoWindowError(
            f"The window needs PsychoPy ({error}). In the project's folder, run: "
            'pip install ".[lab]"'
        ) from None
    except Exception as error:  # pyglet has no common base for a missing screen or driver.
        raise NoWindowError(
            f"No window can be opened ({type(error).__name__}: {error}). It needs a screen with "
            "OpenGL; on Linux without one, start the command with xvfb-run."
        ) from error
    try:
        native.mouseVisible = show_pointer
        yield Window(native, visual, event, screen, load_image)
    finally:
        native.close()


@dataclass(frozen=True)
class _Drawing:
    scene: Scene  # Held so that no other scene can take its id.
    layers: list[Any]
    cues: list[Any]


class Window:
    def __init__(
        self, native: Any, visual: Any, event: Any, screen: Screen, load_image: LoadImage
    ) -> None:
        self.native = native
        self.screen = screen.resized((int(native.size[0]), int(native.size[1])))
        self._visual = visual
        self._event = event
        self._load_image = load_image
        self._mouse = event.Mouse(win=native, visible=native.mouseVisible)
        self._px_per_unit = 2 if native.useRetina else 1  # On Retina, PsychoPy's "pix" is two.
        self._drawings: dict[int, _Drawing] = {}
        self.prepare([])
        self.frame_ms = self._measure_frame_ms()

    def prepare(self, scenes: Sequence[Scene]) -> None:
        self._drawings = {id(scene): self._build(scene) for scene in (BLANK, *scenes)}
        # Drivers put off uploads and compiling until the first draw, so draw it all once, unseen.
        for drawing in self._drawings.values():
            for layer in drawing.layers + drawing.cues:
                layer.draw()
        self.native.clearBuffer()

    def draw(self, scene: Scene, lit: int | None) -> None:
        drawing = self._drawings[id(scene)]
        for layer in drawing.layers:
            layer.draw()
        if lit is not None:
            drawing.cues[lit].draw()

    def flip(self) -> None:
        self.native.flip()

    def keys(self, wanted: Sequence[str]) -> list[str]:
        return [key for key in self._event.getKeys() if key in wanted]

    def pointer_px(self) -> Point:
        x, y = self._mouse.getPos() * self._px_per_unit
        centre_x, centre_y = self.screen.centre_px
        return centre_x + float(x), centre_y - float(y)

    def _build(self, scene: Scene) -> _Drawing:
        layers, cues = [], []
        if scene.picture is not None:
            pixels = self._load_image(scene.picture.stimulus)
            left, top = centred_origin_px(scene.picture.size_px, self.screen.size_px)
            layers.append(self._place(pixels, left, top))
            for centre_px in scene.cues_px:
                patch = cue_patch(pixels, centre_px, scene.cue, self.screen.px_per_deg)
                cues.append(self._place(patch.rgb, left + patch.left_px, top + patch.top_px))
        if scene.cross:
            long_px = 2 * round(_CROSS_ARM_DEG * self.screen.px_per_deg)
            for width_px, height_px in ((long_px, 4), (4, long_px)):
                bar = np.full((height_px, width_px), 255, dtype=np.uint8)
                origin_px = centred_origin_px((width_px, height_px), self.screen.size_px)
                layers.append(self._place(bar, *origin_px))
        if scene.text:
            layers.append(self._text(scene.text))
        return _Drawing(scene, layers, cues)

    def _place(self, pixels: NDArray[np.uint8], left_px: int, top_px: int) -> Any:
        """Put an image's edges on whole screen pixels, which is what keeps it exact."""
        height_px, width_px = pixels.shape[:2]
        centre_x, centre_y = self.screen.centre_px
        position_px = (left_px + width_px / 2 - centre_x, centre_y - top_px - height_px / 2)
        return self._visual.ImageStim(
            self.native,
            Image.fromarray(pixels).convert("RGB"),  # PsychoPy would turn grey into floats.
            pos=np.divide(position_px, self._px_per_unit),
            size=np.divide((width_px, height_px), self._px_per_unit),
            interpolate=False,
        )

    def _text(self, text: str) -> Any:
        height = self.screen.height_px / self._px_per_unit
        letter, width = height / 32, min(self.screen.size_px) / self._px_per_unit
        while True:  # A long text gets smaller letters, or its last line would be off the screen.
            layer = self._visual.TextStim(
                self.native, text, color="white", height=letter, wrapWidth=width
            )
            if layer.boundingBox[1] <= 0.95 * height or letter < 8:
                return layer
            letter *= 0.85

    def _measure_frame_ms(self) -> float:
        flips_ms = []
        for _ in range(_TIMED_FLIPS):
            self.flip()
            flips_ms.append(system_clock_ms())
        return float(np.median(np.diff(flips_ms)))
