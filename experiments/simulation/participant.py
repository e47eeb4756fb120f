"""Seating a simulated participant in front of any display."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from random import Random

from experiments.chance import seed_from
from experiments.protocol import STOP_KEY
from experiments.session.engine import Devices
from experiments.simulation.interest import NOVICE_HABITS, Interest, Layout, layouts
from experiments.simulation.tracker import SimulatedTracker
from experiments.simulation.viewer import Traits, View, Viewer
from experiments.study import Study
from highlighter.clock import Clock
from highlighter.display.base import BLANK, Display, Scene

_ANSWER_MS = 1500.0


def simulated_devices(
    study: Study,
    participant: str,
    seed: int,
    learning: float,
    display: Display,
    clock: Clock,
    traits: Traits | None = None,
) -> Devices:
    """Make a novice. Who they are follows from the seeds and their code, not their condition."""
    random = Random(seed_from(study.manifest.seed, seed, participant))
    px_per_deg = display.screen.px_per_deg
    interest = Interest(NOVICE_HABITS, learning, px_per_deg, random)
    viewer = Viewer(traits or Traits.drawn(random), interest, display.screen, random)
    watched = WatchedDisplay(display, viewer, layouts(study.stimuli, study.landmarks), clock)
    tracker = SimulatedTracker(viewer, px_per_deg, clock, random)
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
        self._drawn = self._shown = BLANK
        self._drawn_lit: int | None = None
        self._shown_lit: int | None = None
        self._answer_ms = 0.0

    def prepare(self, scenes: Sequence[Scene]) -> None:
        self._display.prepare(scenes)

    def draw(self, scene: Scene, lit: int | None) -> None:
        self._drawn, self._drawn_lit = scene, lit
        self._display.draw(scene, lit)

    def flip(self) -> None:
        self._display.flip()
        scene, lit = self._drawn, self._drawn_lit
        if scene is self._shown and lit == self._shown_lit:
            return
        t_ms = self._clock()
        if scene is not self._shown:
            self._answer_ms = t_ms + _ANSWER_MS
        self._shown, self._shown_lit = scene, lit
        layout = self._seen_as[scene.picture.stimulus] if scene.picture else None
        self.viewer.show(t_ms, View(layout, None if lit is None else scene.cues_px[lit]))

    def keys(self, wanted: Sequence[str]) -> list[str]:
        pressed = self._display.keys(wanted)
        if not pressed and self._clock() >= self._answer_ms:
            return [key for key in wanted if key != STOP_KEY][:1]
        return pressed
