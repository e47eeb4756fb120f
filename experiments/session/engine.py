"""The frame loop. It knows trials and steps, and nothing of phases or conditions."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from experiments.protocol import STOP_KEY
from experiments.session.steps import RunningStep
from experiments.trials import Step, Trial
from highlighter.clock import Clock
from highlighter.display.base import BLANK, Display, Scene
from highlighter.recording.journal import JournalWriter
from highlighter.recording.model import COMPLETED, INTERRUPTED
from highlighter.trackers.base import Sample, Tracker


class Stopped(Exception):
    """The operator ended the session early."""


@dataclass(frozen=True)
class Devices:
    tracker: Tracker
    display: Display
    clock: Clock


@contextmanager
def collector_held() -> Iterator[None]:
    """Stop the garbage collector: a full pass costs several frames.

    Freezing what exists makes the passes that `run_trial` asks for, between trials, short.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        if was_enabled:
            gc.enable()


class Engine:
    def __init__(self, devices: Devices, journal: JournalWriter) -> None:
        self._tracker = devices.tracker
        self._display = devices.display
        self._clock = devices.clock
        self._journal = journal
        self._samples_seen = 0

    def run_trial(self, trial: Trial, attempt: int, notice: Step | None = None) -> None:
        """Run a trial. A `notice` comes first as step 0, so the others keep their numbers."""
        steps = ({0: notice} if notice else {}) | dict(enumerate(trial.steps, start=1))
        display = self._display
        display.prepare([step.scene for step in steps.values()])
        gc.collect()
        # A blank frame takes up what arrived meanwhile, and falls in step with the refresh again.
        self.poll()
        self._flip(BLANK, None)

        key = {"trial": trial.number, "attempt": attempt}
        self._journal.add("trials", key | {"status": INTERRUPTED, **trial.labels})
        sample_ms = 1000 / self._tracker.info.rate_hz
        runs = [
            (RunningStep(step, display.screen, display.frame_ms, sample_ms), key | {"step": number})
            for number, step in steps.items()
        ]
        for index, (run, step_key) in enumerate(runs):
            onset_ms = self._flip(run.step.scene, run.lit)
            if index:
                self._close(*runs[index - 1], offset_ms=onset_ms)
            self._run_step(run, step_key, onset_ms)
        self._close(*runs[-1], offset_ms=self._flip(BLANK, None))
        self._journal.add("trials", key | {"status": COMPLETED, **trial.labels})

    def poll(self) -> list[Sample]:
        samples = self._tracker.poll()
        for sample in samples:
            self._journal.add("samples", sample)
        self._samples_seen += len(samples)
        return samples

    def _run_step(self, run: RunningStep, key: dict[str, int], onset_ms: float) -> None:
        self._journal.add("steps", key | _describe(run, onset_ms, math.nan))
        self._pressed((STOP_KEY,))  # A key that is left over must not end this step.
        wanted = (STOP_KEY, *run.step.keys)
        run.flipped(onset_ms)
        while True:
            self._journal.check()
            samples = self.poll()
            if pressed := self._pressed(wanted):
                t_ms = self._clock()
                response = {"t_ms": t_ms, "key": pressed[0], "rt_ms": t_ms - onset_ms}
                self._journal.add("responses", key | response)
            run.advance(samples, bool(pressed))
            if run.ended_by:
                return
            run.flipped(self._flip(run.step.scene, run.lit))
            if run.events:
                self._record_events(run, key)

    def _pressed(self, wanted: tuple[str, ...]) -> list[str]:
        pressed = self._display.keys(wanted)
        if STOP_KEY in pressed:
            raise Stopped
        return pressed

    def _flip(self, scene: Scene, lit: int | None) -> float:
        self._display.draw(scene, lit)
        self._display.flip()
        t_ms = self._clock()
        self._journal.add("flips", (t_ms, self._samples_seen, 0 if lit is None else lit + 1))
        return t_ms

    def _close(self, run: RunningStep, key: dict[str, int], offset_ms: float) -> None:
        """A step lasts until the flip that shows whatever comes next."""
        run.flipped(offset_ms)
        self._record_events(run, key)
        self._journal.add("steps", key | _describe(run, run.onset_ms, offset_ms))

    def _record_events(self, run: RunningStep, key: dict[str, int]) -> None:
        for t_ms, event, cue in run.events:
            x, y = run.step.scene.cues_px[cue]
            row = {"t_ms": t_ms, "event": f"cue_{event}", "cue": cue + 1, "x": x, "y": y}
            self._journal.add("events", key | row)
        run.events.clear()


def _describe(run: RunningStep, onset_ms: float | None, offset_ms: float) -> dict[str, object]:
    picture = run.step.scene.picture
    left_px, top_px = run.origin_px or (math.nan, math.nan)
    return {
        "shows": _shows(run.step.scene),
        "stimulus": picture.stimulus if picture else "",
        "onset_ms": onset_ms,
        "offset_ms": offset_ms,
        "ended_by": run.ended_by,
        "image_left_px": left_px,
        "image_top_px": top_px,
    }


def _shows(scene: Scene) -> str:
    if scene.picture:
        return "image"
    if scene.cross:
        return "cross"
    return "text" if scene.text else "blank"
