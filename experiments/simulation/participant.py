"""Seating a simulated participant in front of any display."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from random import Random

from experiments.chance import seed_from
from experiments.session.stage import Devices
from experiments.simulation.interest import EXPERT_HABITS, NOVICE_HABITS, Interest, Layout, layouts
from experiments.simulation.tracker import SimulatedTracker
from experiments.simulation.viewer import Traits, View, Viewer
from experiments.study import Study
from highlighter.clock import Clock
from highlighter.display.base import BLANK, Display, Picture, Scene
from highlighter.display.shapes import Shape, Target
from highlighter.expertise.reference import EXPERT
from highlighter.geometry import Point
from highlighter.operator_view.base import OPERATOR_KEYS

_ANSWER_MS = 1500.0
_Frame = tuple[Scene, int | None, Point | None]  # With its lit cue, and its calibration dot.


def simulated_devices(
    study: Study,
    participant: str,
    seed: int,
    learning: float,
    display: Display,
    clock: Clock,
    traits: Traits | None = None,
    group: str = "",
) -> Devices:
    """Who they are follows from the seeds, their code and `group`, and not their condition."""
    random = Random(seed_from(study.manifest.seed, seed, participant))
    px_per_deg = display.screen.px_per_deg
    interest = Interest(
        EXPERT_HABITS if group == EXPERT else NOVICE_HABITS, learning, px_per_deg, random
    )
    viewer = Viewer(traits or Traits.drawn(random), interest, display.screen, random)
    watched = WatchedDisplay(display, viewer, layouts(study.stimuli, study.landmarks), clock)
    tracker = SimulatedTracker(viewer, display.screen, clock, random)
    details = asdict(viewer.traits) | {"seed": seed, "learning": learning}
    tracker.info = replace(tracker.info, details=details)
    return Devices(tracker, watched, clock)


class WatchedDisplay:
    """Passes all on to a display, shows the viewer what came up, and presses keys for them."""

    def __init__(
        self, display: Display, viewer: Viewer, seen_as: Mapping[str, Layout], clock: Clock
    ) -> None:
        self.screen, self.frame_ms = display.screen, display.frame_ms
        self.viewer = viewer
        self._display = display
        self._seen_as = seen_as
        self._clock = clock
        self._drawn: _Frame = BLANK, None, None
        self._shown: _Frame = self._drawn
        self._layout: Layout | None = None
        self._wanted: Sequence[str] = ()
        self._answer_ms = 0.0

    def prepare(self, scenes: Sequence[Scene]) -> None:
        self._display.prepare(scenes)

    def draw(self, scene: Scene, lit: int | None) -> None:
        self._drawn = scene, lit, None
        self._display.draw(scene, lit)

    def sketch(self, shapes: Sequence[Shape]) -> None:
        if isinstance(shapes[0], Target):
            self._drawn = BLANK, None, shapes[0].centre_px
        self._display.sketch(shapes)

    def flip(self) -> None:
        self._display.flip()
        if self._drawn == self._shown:
            return
        scene, lit, dot_px = self._drawn
        if scene is not self._shown[0]:
            self._layout = self._visible(scene.picture) if scene.picture else None
        self._shown = self._drawn
        cue_px = None if lit is None else scene.cues_px[lit]
        self.viewer.show(self._clock(), View(self._layout, cue_px, dot_px))

    def keys(self, wanted: Sequence[str]) -> list[str]:
        """After a moment's thought, press the first key on offer, which is the advised one."""
        pressed = self._display.keys(wanted)
        if wanted != self._wanted:
            self._wanted, self._answer_ms = wanted, self._clock() + _ANSWER_MS
        if pressed or wanted[0] in OPERATOR_KEYS or self._clock() < self._answer_ms:
            return pressed
        return [wanted[0]]

    def _visible(self, picture: Picture) -> Layout:
        layout = self._seen_as[picture.stimulus]
        if picture.columns_px is None:
            return layout
        return replace(layout, panels=(layout.nearest_panel((sum(picture.columns_px) / 2, 0)),))
