"""The trial model, and the compiling of a protocol into one participant's list of trials."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import TypeAdapter

from experiments.assignment import Assignment
from experiments.chance import shuffled
from experiments.protocol import HALVES, Phase, Protocol, StepSettings
from experiments.scanpaths import Scanpath
from highlighter.display.base import Picture, Scene

_CONTINUE_KEYS = ("space",)
_END_TEXT_MS = 2000.0


@dataclass(frozen=True)
class Step:
    """Shows a scene until the first of: its time, a key, gaze at the centre, its last cue."""

    scene: Scene
    duration_ms: float | None = None
    keys: tuple[str, ...] = ()
    until_gaze: bool = False


@dataclass(frozen=True)
class Trial:
    number: int
    steps: tuple[Step, ...]
    labels: Mapping[str, str | int]  # Recorded as they are; the engine does not read them.
    before: Literal["", "validation", "calibration"] = ""  # What the tracker gets first.

    @property
    def has_picture(self) -> bool:
        return any(step.scene.picture for step in self.steps)


PLAN = TypeAdapter(list[Trial])

_NO_LABELS: dict[str, str | int] = {
    "kind": "message",
    "phase": "",
    "block": 0,
    "set": "",
    "stimulus": "",
    "scanpath_of": "",
}
_Draft = tuple[tuple[Step, ...], dict[str, str | int]]


def message(text: str) -> Step:
    return Step(Scene(text=text), keys=_CONTINUE_KEYS)


def compile_trials(
    protocol: Protocol,
    assignment: Assignment,
    pictures: Mapping[str, Mapping[str, Picture]],
    scanpaths: Mapping[str, Scanpath],
) -> list[Trial]:
    """`pictures` has what `show` means for each stimulus."""

    def step(settings: StepSettings, stimulus: str) -> Step:
        has_picture = settings.show in ("image", *HALVES)
        scene = Scene(
            picture=pictures[stimulus][settings.show] if has_picture else None,
            cross=settings.show == "cross",
            text=settings.text,
            cues_px=scanpaths[stimulus] if settings.cued else (),
            cue=protocol.cue,
        )
        return Step(scene, settings.duration_ms, settings.keys, settings.until_gaze)

    def phase_drafts(name: str, phase: Phase, orders: list[list[str]]) -> Iterator[_Draft]:
        set_of = {stimulus: used for used in phase.sets for stimulus in assignment.sets[used]}
        for text in phase.instructions:
            yield (message(text),), {"phase": name}
        for block in range(1, phase.blocks + 1):
            orders.append(_new_order(list(set_of), orders, *assignment.order_seed, name, block))
            for stimulus in orders[-1]:
                labels: dict[str, str | int] = {
                    "kind": "stimulus",
                    "phase": name,
                    "block": block,
                    "set": set_of[stimulus],
                    "stimulus": stimulus,
                    "scanpath_of": assignment.scanpath_of[stimulus] if phase.is_cued else "",
                }
                yield tuple(step(settings, stimulus) for settings in phase.steps), labels
            if block in phase.breaks_after_blocks:
                text = phase.break_text.replace("{block}", str(block))
                text = text.replace("{blocks}", str(phase.blocks))
                yield (message(text),), {"phase": name, "block": block}

    orders: list[list[str]] = []
    drafts = [
        d for name, phase in protocol.phases.items() for d in phase_drafts(name, phase, orders)
    ]
    drafts.append(((Step(Scene(text=protocol.end_text), _END_TEXT_MS),), {}))
    trials = [
        Trial(number, steps, _NO_LABELS | labels)
        for number, (steps, labels) in enumerate(drafts, start=1)
    ]
    return _with_calibrations(trials, protocol)


def _with_calibrations(trials: list[Trial], protocol: Protocol) -> list[Trial]:
    """Validate after each phase of free viewing, where drift would pass for a change in gaze."""
    viewings = [trial for trial in trials if trial.has_picture]
    last_of = {str(trial.labels["phase"]): trial for trial in viewings}
    for name, last in last_of.items():
        if not protocol.phases[name].is_cued:
            trials[last.number] = replace(trials[last.number], before="validation")
    if protocol.calibration.halfway and len(viewings) > 1:
        index = viewings[len(viewings) // 2].number - 1
        if trials[index].before:  # A calibration here would leave the drift until now unmeasured.
            index += 1
        if trials[index].has_picture and not trials[index].before:
            trials[index] = replace(trials[index], before="calibration")
    return trials


def _new_order(stimuli: Sequence[str], earlier: list[list[str]], *seed: object) -> list[str]:
    """Shuffle, and again while the order has been used. Small sets run out of new orders."""
    for attempt in range(20):
        order = shuffled(stimuli, *seed, attempt)
        if order not in earlier:
            break
    return order
