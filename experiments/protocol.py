"""What a protocol file can say."""

import re
from typing import Annotated, Literal

from pydantic import Field, model_validator

from highlighter.cueing.settings import CueSettings
from highlighter.errors import suggestion
from highlighter.settings import Settings

TEST_PHASES = ("pre", "post")
EVERY_STIMULUS = "all"  # A set that needs no entry in [sets].
HALVES = ("left", "right")

_NAMED_KEYS = ("space", "return", "left", "right", "up", "down")

Name = Annotated[str, Field(min_length=1, max_length=64)]
Text = Annotated[str, Field(min_length=1, max_length=5000)]


class StepSettings(Settings):
    """A step ends on the first of: its time, one of its keys, gaze on the cross, its last cue."""

    show: Literal["cross", "image", "left", "right", "text", "blank"]
    text: str = ""
    duration_ms: float | None = Field(default=None, ge=20, le=3_600_000)
    keys: tuple[str, ...] = ()
    until_gaze: bool = False
    cued: bool = False

    @model_validator(mode="after")
    def _is_possible(self) -> "StepSettings":
        if self.until_gaze and (self.show != "cross" or self.duration_ms is None):
            raise ValueError('until_gaze needs show = "cross", and duration_ms as its time limit.')
        if self.duration_ms is None and not self.keys and not self.cued:
            raise ValueError("the step would never end. Give it duration_ms, keys or cued = true.")
        if self.cued and self.show != "image":
            raise ValueError('cues need an image. Set show = "image".')
        if (self.show == "text") != bool(self.text):
            raise ValueError('show = "text" and text go together. Give both or neither.')
        for key in self.keys:
            if key not in _NAMED_KEYS and not re.fullmatch("[a-z0-9]", key):
                raise ValueError(
                    f"'{key}' is no key. Use a small letter, a digit, or {', '.join(_NAMED_KEYS)}."
                )
        return self


class Phase(Settings):
    instructions: tuple[Text, ...] = ()
    sets: tuple[Name, ...] = Field(min_length=1)
    blocks: int = Field(default=1, ge=1, le=100)
    breaks_after_blocks: tuple[int, ...] = ()
    break_text: Text = "{block} of {blocks} blocks done. Press SPACE to go on."
    steps: tuple[StepSettings, ...] = Field(min_length=1, max_length=20)

    @property
    def is_cued(self) -> bool:
        return any(step.cued for step in self.steps)

    @model_validator(mode="after")
    def _is_possible(self) -> "Phase":
        for block in self.breaks_after_blocks:
            if not 1 <= block < self.blocks:
                raise ValueError(
                    f"with blocks = {self.blocks}, no break can follow block {block}. "
                    "Take it out of breaks_after_blocks, or raise blocks."
                )
        if len(set(self.sets)) < len(self.sets):
            raise ValueError("a set is named twice. To repeat its stimuli, raise blocks.")
        if not any(step.show == "image" for step in self.steps):
            raise ValueError('no step shows the stimulus. Add one with show = "image".')
        return self


class Condition(Settings):
    name: Name
    trainers: Literal["expert", "novice"] | None = None  # Both are needed where there are cues.
    scanpaths: Literal["own", "incongruent"] | None = None


class CalibrationSettings(Settings):
    points: Literal[5, 9] = 5
    halfway: bool = True
    # A follower never times out up to 1 degree, and mostly does at 1.5.
    max_error_deg: float = Field(default=1.0, ge=0.1, le=10)
    crosses_in_a_row: int = Field(default=3, ge=1, le=1000)
    timeouts_in_a_row: int = Field(default=5, ge=1, le=1000)
    text: Text = "Sit comfortably. When the dots come, look at the centre of each until it goes."
    validation_text: Text = "Look at the centre of each dot until it goes."


class Protocol(Settings):
    name: Name
    records_reference: bool = False
    max_cues: int | None = Field(default=None, ge=1, le=10_000)  # `new` always writes one.
    pause_text: Text = "One moment, please."
    resume_text: Text = "Press SPACE to go on."
    end_text: Text = "Thank you!"
    conditions: tuple[Condition, ...] = Field(min_length=1)
    sets: dict[str, Annotated[int, Field(ge=0, le=10_000)]] = Field(default_factory=dict)
    cue: CueSettings = CueSettings()
    calibration: CalibrationSettings = CalibrationSettings()
    phases: dict[str, Phase] = Field(min_length=1)

    @property
    def cued_sets(self) -> list[str]:
        cued = {name for phase in self.phases.values() if phase.is_cued for name in phase.sets}
        return [name for name in self.sets if name in cued]

    @property
    def cued_count(self) -> int:
        return sum(self.sets[name] for name in self.cued_sets)

    @property
    def steps(self) -> list[StepSettings]:
        return [step for phase in self.phases.values() for step in phase.steps]

    @property
    def shows_every_stimulus(self) -> bool:
        named = (EVERY_STIMULUS in phase.sets for phase in self.phases.values())
        return EVERY_STIMULUS not in self.sets and any(named)

    @property
    def texts(self) -> list[str]:
        """All that a participant may have to read."""
        texts = [self.pause_text, self.resume_text, self.end_text]
        texts += self.calibration.text, self.calibration.validation_text
        for phase in self.phases.values():
            texts += *phase.instructions, phase.break_text
        return texts + [step.text for step in self.steps]

    @model_validator(mode="after")
    def _is_possible(self) -> "Protocol":
        for name, phase in self.phases.items():
            if phase.is_cued and self.records_reference:
                raise ValueError(
                    f"a reference is free viewing. Take the cues out of phases.{name}."
                )
            for used in phase.sets:
                if used not in self.sets and (used != EVERY_STIMULUS or phase.is_cued):
                    raise ValueError(
                        f"phases.{name} uses the set '{used}', which [sets] lacks. "
                        + suggestion(used, self.sets)
                    )
            if not any(self.sets.get(used, 1) for used in phase.sets):
                raise ValueError(f"phases.{name} has no stimuli. Raise its count in [sets].")
            if name in TEST_PHASES and phase.is_cued:
                raise ValueError(f"phases.{name} is scored, so it cannot be cued. Rename it.")
        shown = [used for phase in self.phases.values() for used in phase.sets]
        for name in self.sets:
            if name not in shown:
                raise ValueError(f"no phase shows 'sets.{name}'. {suggestion(name, set(shown))}")
        for condition in self.conditions:
            if self.cued_count and not (condition.trainers and condition.scanpaths):
                raise ValueError(
                    f"the condition '{condition.name}' must say whose cues it shows: its name "
                    'does not. Write { name = "...", trainers = "novice", scanpaths = "own" }, say.'
                )
        if len({condition.name for condition in self.conditions}) < len(self.conditions):
            raise ValueError("two conditions have the same name. Rename one.")
        if self.cued_count < 2 and any(c.scanpaths == "incongruent" for c in self.conditions):
            raise ValueError("incongruent scanpaths need two cued stimuli. Raise them in [sets].")
        return self
