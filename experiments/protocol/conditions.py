"""What a protocol can say about a condition: whose scanpaths, which cue, and which texts."""

from typing import Literal, NamedTuple

from pydantic import Field, JsonValue, model_validator

from experiments.protocol.cue_settings import Cue
from experiments.protocol.phase_settings import BREAK_TEXT, Phase
from experiments.protocol.response_settings import Name
from experiments.protocol.texts import Instruction, Text
from highlighter.settings import AnyCase, Settings
from highlighter.sources import PREDICTED

_UNCUED_TEXT = "Examine each image until it goes.\n\nPress SPACE to start."
_REPLAY_TEXT = (
    "A moving spot will show you where another person looked. It does not wait for you.\n\n"
    "Follow it with your eyes until the image goes.\n\nPress SPACE to start."
)
_PREDICTED_TEXT = (
    "Now a spot will guide you to places that a computer model chose.\n\nLook at each spot as it "
    "appears. The image goes when you have visited them all.\n\nPress SPACE to start."
)
_PREDICTED_REPLAY_TEXT = (
    "A moving spot will show you places that a computer model chose. It does not wait for you."
    "\n\nFollow it with your eyes until the image goes.\n\nPress SPACE to start."
)


class OwnTexts(Settings):
    """What one condition reads in one cued phase."""

    instructions: tuple[Instruction, ...] | None = None
    break_text: Text | None = None
    stage_instructions: tuple[tuple[Instruction, ...], ...] = ()  # A list of texts for each stage.


class PhaseTexts(NamedTuple):
    instructions: tuple[Instruction, ...]
    break_text: str
    stage_instructions: tuple[tuple[Instruction, ...], ...]


class Condition(Settings):
    """A group of participants, and how they are cued."""

    name: Name
    trainers: AnyCase[Literal["expert", "novice"]] | None = (
        None  # Both are needed where there are cues.
    )
    scanpaths: AnyCase[Literal["own", "incongruent", "predicted", "none"]] | None = None
    cue: dict[str, JsonValue] = Field(default_factory=dict)  # `Protocol.find_cue` validates it.
    # These two replace the texts of every cued phase, and `phases` those of one.
    instructions: tuple[Instruction, ...] | None = None
    break_text: Text | None = None
    phases: dict[str, OwnTexts] = Field(default_factory=dict)
    # Only without cues: whose time per cue it gets, and what stands in until that is measured.
    paced_by: Name | None = None
    ms_per_cue: float = Field(default=650, ge=20, le=60_000)

    @property
    def has_cues(self) -> bool:
        return self.scanpaths != "none"

    def choose_texts(self, name: str, phase: Phase, usual: Cue, cue: Cue) -> PhaseTexts:
        """Return what its participants read in a phase, given the protocol's cue and its own."""
        stages = tuple(stage.instructions for stage in phase.stages)
        texts = PhaseTexts(phase.instructions, phase.break_text, stages)
        if not phase.is_cued:
            return texts
        if plain := self._choose_plain_text(usual, cue):
            texts = PhaseTexts((Instruction(text=plain),), BREAK_TEXT, ((),) * len(stages))
        own = self.phases.get(name, OwnTexts())
        choices = own.instructions, self.instructions, texts.instructions
        return PhaseTexts(
            next(each for each in choices if each is not None),
            own.break_text or self.break_text or texts.break_text,
            own.stage_instructions or texts.stage_instructions,
        )

    def _choose_plain_text(self, usual: Cue, cue: Cue) -> str:
        """Return what replaces a phase's texts, which are about the usual cue on people's gaze."""
        if not self.has_cues:
            return _UNCUED_TEXT
        if self.scanpaths == PREDICTED:
            return _PREDICTED_REPLAY_TEXT if cue.is_replay else _PREDICTED_TEXT
        return _REPLAY_TEXT if cue.is_replay and not usual.is_replay else ""

    def check_phases(self, phases: dict[str, Phase]) -> None:
        """Raise ValueError if it has texts for a phase, or a stage, that cannot take them."""
        cued = [name for name, phase in phases.items() if phase.is_cued]
        for name, own in self.phases.items():
            if name not in cued:
                raise ValueError(
                    f"the condition '{self.name}' has texts for '{name}', which is not a phase "
                    f"with cues. The cued phases are: {', '.join(cued) or 'none'}."
                )
            if len(own.stage_instructions) not in (0, stages := len(phases[name].stages)):
                raise ValueError(
                    f"phases.{name} has {stages} stages. Give the condition '{self.name}' one list "
                    "of texts for each stage in stage_instructions."
                )

    @model_validator(mode="after")
    def _check_consistent(self) -> "Condition":
        if self.scanpaths == PREDICTED and self.trainers != "expert":
            raise ValueError('only experts\' scanpaths are predicted. Set trainers = "expert".')
        for idle in sorted(self.model_fields_set & {"ms_per_cue", "paced_by"}):
            if self.has_cues:
                raise ValueError(
                    f'{idle} is only for scanpaths = "none". Remove it from this condition.'
                )
        if self.cue and not self.has_cues:
            raise ValueError(
                'a condition with scanpaths = "none" shows no cues. Remove its cue setting.'
            )
        return self
