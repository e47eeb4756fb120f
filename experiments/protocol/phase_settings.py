"""What a protocol can say about a phase and its steps."""

from typing import Literal

from pydantic import Field, model_validator

from experiments.protocol.cue_settings import StageSettings
from experiments.protocol.form_settings import FieldSettings
from experiments.protocol.mastery_settings import Mastery
from experiments.protocol.response_settings import Key, Name
from experiments.protocol.texts import Instruction, Text
from highlighter.errors import itemise
from highlighter.settings import AnyCase, Settings

HALVES = ("left", "right")

BREAK_TEXT = "{block} of {blocks} blocks done. Press SPACE to go on."


class StepSettings(Settings):
    """A step ends on the first of: its time, one of its keys, gaze on the cross, its last cue."""

    show: AnyCase[Literal["cross", "image", "left", "right", "text", "blank", "feedback"]]
    text: str = ""
    duration_ms: float | None = Field(default=None, ge=20, le=3_600_000)
    keys: tuple[Key, ...] = ()
    until_gaze: bool = False
    cued: bool = False
    judged: bool = False
    rated: bool = False
    clicked: bool = False

    @property
    def asks(self) -> bool:
        """Whether it asks for a judgement, a rating or a click."""
        return self.judged or self.rated or self.clicked

    @property
    def has_caption(self) -> bool:
        """Whether it shows the question or the feedback together with the image."""
        return self.show == "feedback" or (self.asks and self.show == "image")

    @model_validator(mode="after")
    def _check_consistent(self) -> "StepSettings":
        if self.until_gaze and (self.show != "cross" or self.duration_ms is None):
            raise ValueError('until_gaze needs show = "cross", and duration_ms as its time limit.')
        if self.duration_ms is None and not (self.keys or self.cued or self.asks):
            raise ValueError(
                "the step would never end. Give it duration_ms, keys, judged = true or cued = true."
            )
        if self.cued and self.show != "image":
            raise ValueError('cues need an image. Set show = "image".')
        if self.judged and (self.keys or self.cued or self.show not in ("image", "text")):
            raise ValueError(
                'a judged step must have show = "image" or show = "text", and cannot have cued or '
                "keys. Put its keys in [judgement]."
            )
        if self.judged + self.rated + self.clicked > 1:
            raise ValueError(
                "a step can have only one of judged, rated and clicked. Make a step for each of "
                "them."
            )
        if self.rated and (self.keys or self.cued or self.show not in ("image", "text")):
            raise ValueError(
                'a rated step must have show = "image" or show = "text", and cannot have cued or '
                "keys. The participant answers with the digit keys."
            )
        if self.clicked and (self.keys or self.cued or self.show != "image"):
            raise ValueError(
                'a clicked step must have show = "image", and cannot have cued or keys. Put its '
                "key in [click], as nothing_key."
            )
        if (self.show == "text" and not self.asks) != bool(self.text):
            raise ValueError(
                'show = "text" and text go together, so give both or neither. If the step asks a '
                "question, put its text in [judgement], [rating] or [click]."
            )
        return self


class Phase(Settings):
    """A part of a session: each block shows every stimulus of `sets` once, with `steps`.

    With `deal`, the blocks share those stimuli out. A phase with a `form` shows no stimulus, and
    asks the form's questions. With `mastery`, missed stimuli return, and the phase may end early.
    """

    instructions: tuple[Instruction, ...] = ()
    form: tuple[FieldSettings, ...] = Field(default=(), max_length=50)
    sets: tuple[Name, ...] = ()
    blocks: int = Field(default=1, ge=1, le=100)
    deal: bool = False
    breaks_after_blocks: tuple[int, ...] = ()
    break_text: Text = BREAK_TEXT
    steps: tuple[StepSettings, ...] = Field(default=(), max_length=20)
    stages: tuple[StageSettings, ...] = ()
    practice: bool = False
    mastery: Mastery | None = None
    scored: bool = True  # False keeps it from being a test.

    @property
    def is_cued(self) -> bool:
        return any(step.cued for step in self.steps)

    @property
    def is_training(self) -> bool:
        return self.is_cued or self.mastery is not None

    @property
    def most_showings(self) -> int:
        """How often a stimulus can be shown."""
        if self.mastery:
            return 1 + self.mastery.returns
        return 1 if self.deal else self.blocks

    @property
    def is_judged(self) -> bool:
        return any(step.judged for step in self.steps)

    @property
    def is_free_viewing(self) -> bool:
        """Whether it shows images with no help of any kind, and is not practice."""
        has_image = any(step.show == "image" for step in self.steps)
        return has_image and not (self.is_cued or self.practice or self.has_feedback)

    @property
    def is_test(self) -> bool:
        return self.scored and self.is_free_viewing

    @property
    def is_rated(self) -> bool:
        return any(step.rated for step in self.steps)

    @property
    def is_clicked(self) -> bool:
        return any(step.clicked for step in self.steps)

    @property
    def asks(self) -> bool:
        """Whether its trials ask for a judgement, a rating or a click."""
        return any(step.asks for step in self.steps)

    @property
    def has_feedback(self) -> bool:
        return any(step.show == "feedback" for step in self.steps)

    @model_validator(mode="after")
    def _check_consistent(self) -> "Phase":
        if self.form:
            if idle := self.model_fields_set - {"instructions", "form"}:
                raise ValueError(
                    "a phase with a form can have nothing else but instructions. Remove "
                    f"{itemise(idle)}."
                )
            return self
        if not (self.sets and self.steps):
            raise ValueError("a phase needs sets and steps, or else a form. Add them.")
        for block in self.breaks_after_blocks:
            if not 1 <= block < self.blocks:
                raise ValueError(
                    f"with blocks = {self.blocks}, no break can follow block {block}. Remove it "
                    "from breaks_after_blocks, or raise blocks."
                )
        if len(set(self.sets)) < len(self.sets):
            raise ValueError("a set is named twice. To repeat its stimuli, raise blocks.")
        if not any(step.show == "image" for step in self.steps):
            raise ValueError('no step shows the stimulus. Add one with show = "image".')
        if self.deal and self.is_free_viewing:
            raise ValueError(
                "deal is only for a training phase, which has cues or feedback. Remove it."
            )
        staged = sum(stage.blocks for stage in self.stages)
        if self.stages and not self.is_cued:
            raise ValueError(
                "only a phase with cues can have stages, and no step is cued. Remove the stages."
            )
        if self.stages and staged != self.blocks:
            raise ValueError(f"the stages have {staged} blocks in all. Set blocks = {staged}.")
        self._check_questions()
        if self.mastery:
            self._check_mastery()
        return self

    def _check_mastery(self) -> None:
        if not self.has_feedback:
            raise ValueError('mastery needs feedback. Add a step with show = "feedback".')
        if self.is_cued:
            raise ValueError(
                "a phase with mastery cannot have cues. Give the cues a phase of their own."
            )
        if self.blocks > 1 or self.deal or self.practice:
            raise ValueError(
                "a phase with mastery chooses its own trials. Remove blocks, deal and practice "
                "from it."
            )

    def _check_questions(self) -> None:
        shows = [step.show for step in self.steps]
        for asked in ("judged", "rated", "clicked"):
            places = [place for place, step in enumerate(self.steps) if getattr(step, asked)]
            if len(places) > 1 or (places and "image" not in shows[: places[0] + 1]):
                raise ValueError(
                    f"a trial can have only one {asked} step, and that step cannot come before the "
                    "image. Remove or move the step."
                )
        if self.has_feedback:
            place = shows.index("feedback")
            if not any(step.judged for step in self.steps[:place]):
                raise ValueError(
                    "feedback needs an answer. Put a step with judged = true before it."
                )
            if any(step.asks for step in self.steps[place:]):
                raise ValueError(
                    "feedback shows the true answer, so it must come after the last response. "
                    "Move it there."
                )
