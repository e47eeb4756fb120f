"""What a protocol file can say."""

from collections import Counter
from itertools import chain, product
from typing import Annotated, Literal

from pydantic import Field, field_validator, model_validator

from experiments.protocol.conditions import Condition, PhaseTexts
from experiments.protocol.cue_settings import Cue, StageSettings
from experiments.protocol.form_settings import FieldSettings, FormTexts
from experiments.protocol.phase_settings import (
    Phase,
    StepSettings,
)
from experiments.protocol.primary_settings import (
    Primary,
    check_conditions,
    check_phases,
    choose_phases,
)
from experiments.protocol.region_settings import RegionSettings
from experiments.protocol.response_checks import check_responses
from experiments.protocol.response_settings import Click, Judgement, Key, Name, Rating
from experiments.protocol.screen_texts import ScreenTexts
from experiments.protocol.texts import Instruction, Text
from experiments.protocol.visit_settings import Visit, check_visits
from highlighter.errors import itemise, suggest
from highlighter.limits import require_at_most
from highlighter.settings import AnyCase, Settings
from highlighter.sources import PREDICTED

# Two sets that need no entry in [sets]: every stimulus, and those that are in no other set.
EVERY_STIMULUS, THE_REST = "all", "rest"

MAX_STEPS = 200_000  # The paper's session has about 300.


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
    """A whole protocol file. docs/reference/protocol.md explains each setting."""

    name: Name
    records_reference: bool = False  # Its participants are experts and novices, and get no cues.
    default_group: AnyCase[Literal["novice"]] | None = None  # Without it, `run` needs --group.
    max_cues: int | None = Field(default=None, ge=1, le=10_000)  # `new` always writes one.
    cued_first: bool = False  # `new` writes true where a condition has no cues.
    least_image_px: int = Field(default=0, ge=0, le=10_000)
    background_grey: int = Field(default=0, ge=0, le=255)  # `new` always writes one.
    pause_text: Text = "One moment, please."
    resume_text: Text = "Press SPACE to go on."
    end_text: Text = "Thank you!"
    stop_key: Key | None = None
    stop_text: Text = "Do you want to stop here?\n\nY: stop          SPACE: go on"
    conditions: tuple[Condition, ...] = Field(min_length=1)
    sets: dict[str, Annotated[int, Field(ge=0, le=10_000)]] = Field(default_factory=dict)
    fixed_sets: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    judgement: Judgement | None = None
    rating: Rating | None = None
    click: Click | None = None
    cue: Cue = Cue()
    calibration: CalibrationSettings = CalibrationSettings()
    screen_texts: ScreenTexts = ScreenTexts()
    form_texts: FormTexts = FormTexts()
    primary: Primary = Primary()
    regions: RegionSettings = RegionSettings()
    phases: dict[str, Phase] = Field(min_length=1)
    visits: tuple[Visit, ...] = ()  # As the file gives them. Use `schedule`.

    @property
    def schedule(self) -> dict[int, Visit]:
        """The visits by their numbers, from 1. If the file gives none, one holds all phases."""
        return dict(enumerate(self.visits or [Visit(phases=tuple(self.phases))], start=1))

    @property
    def has_visits(self) -> bool:
        """Whether a participant comes more than once."""
        return len(self.visits) > 1

    @property
    def visit_of(self) -> dict[str, int]:
        """The number of each phase's visit."""
        return {name: number for number, visit in self.schedule.items() for name in visit.phases}

    @property
    def test_phases(self) -> list[str]:
        """The phases that are scored, in their order."""
        return [name for name, phase in self.phases.items() if phase.is_test]

    @property
    def primary_phases(self) -> tuple[str, str]:
        """The two that the primary test compares. A protocol with no [primary] may lack them."""
        return choose_phases(self.primary, self.phases)

    @property
    def is_training_study(self) -> bool:
        """Whether its participants are scored against a reference that the study was given."""
        return not self.records_reference

    @property
    def is_diagnosis_study(self) -> bool:
        """Whether readers judge each image without training, so that their errors are analysed."""
        return self.records_reference and self.judgement is not None

    @property
    def trains_without_cues(self) -> bool:
        """Whether its only training is practice, so that it can do without a reference."""
        return not self.cued_count and any(phase.mastery for phase in self.phases.values())

    @property
    def true_answers(self) -> tuple[str, ...]:
        return self.judgement.true_answers if self.judgement else ()

    @property
    def states_background(self) -> bool:
        """Whether it gives `background_grey`. That of an older study does not, and has black."""
        return "background_grey" in self.model_fields_set

    @property
    def set_sizes(self) -> dict[str, int]:
        return self.sets | {name: len(stimuli) for name, stimuli in self.fixed_sets.items()}

    @property
    def cued_sets(self) -> list[str]:
        cued = {name for phase in self.phases.values() if phase.is_cued for name in phase.sets}
        return [name for name in self.set_sizes if name in cued]

    @property
    def cued_count(self) -> int:
        return sum(self.set_sizes[name] for name in self.cued_sets)

    @property
    def has_predicted_cues(self) -> bool:
        return bool(self.cued_count) and any(c.scanpaths == PREDICTED for c in self.conditions)

    @property
    def open_sets(self) -> set[str]:
        """The sets that a phase shows but that have no stated size: "all" or "rest"."""
        return {name for phase in self.phases.values() for name in phase.sets} - {*self.set_sizes}

    @property
    def steps(self) -> list[StepSettings]:
        return [step for phase in self.phases.values() for step in phase.steps]

    @property
    def form_fields(self) -> list[FieldSettings]:
        return [field for phase in self.phases.values() for field in phase.form]

    @property
    def needs_gaze(self) -> bool:
        """Whether a session without a tracker would be pointless."""
        is_led = any(step.cued or step.until_gaze for step in self.steps)
        return is_led or not any(step.asks for step in self.steps)

    @property
    def texts(self) -> list[str]:
        """All that a participant may have to read."""
        texts = [self.pause_text, self.resume_text, self.end_text, self.stop_text]
        texts += (visit.end_text for visit in self.visits if visit.end_text)
        texts += self.calibration.text, self.calibration.validation_text
        texts += self.screen_texts.model_dump().values()
        if judgement := self.judgement:
            texts += judgement.question, judgement.right_text, judgement.wrong_text
            texts += map(judgement.get_label, judgement.answers)
            texts += (self.rating.text, *self.rating.label_ends(judgement)) if self.rating else ()
        texts += [self.click.question] if self.click else []
        texts += self.form_texts.model_dump().values() if self.form_fields else ()
        texts += (text for field in self.form_fields for text in (field.text, *field.choices))
        texts += (own.break_text for own in self._list_phase_texts())
        texts += (instruction.text for instruction in self._list_instructions())
        return texts + [step.text for step in self.steps]

    @property
    def instruction_pictures(self) -> list[str]:
        """The files that are shown beside instructions."""
        return sorted({each.picture for each in self._list_instructions()} - {""})

    def _list_phase_texts(self) -> list[PhaseTexts]:
        return [self.choose_texts(*each) for each in product(self.conditions, self.phases)]

    def _list_instructions(self) -> list[Instruction]:
        texts = self._list_phase_texts()
        return [each for own in texts for each in chain(own.instructions, *own.stage_instructions)]

    @property
    def stages(self) -> dict[str, StageSettings]:
        """Each way of cueing, by its name in messages. That is empty for a phase without stages."""
        stages = {}
        for name, phase in self.phases.items():
            if phase.is_cued and not phase.stages:
                stages[""] = StageSettings()
            for number, stage in enumerate(phase.stages, start=1):
                stages[f"phases.{name}.stages[{number}]"] = stage
        return stages

    def find_cue(self, condition: Condition, stage: StageSettings | None = None) -> Cue:
        """Return [cue] with a stage's changes, and the condition's over those."""
        owners = [f"the protocol's {name}" for name, each in self.stages.items() if each is stage]
        owners += [f"the condition '{condition.name}'"] if condition.cue else []
        source = f"The cue of {' in '.join(owners)}"
        return self.cue.change(stage.cue if stage else {}, condition.cue, source=source)

    def replays(self, condition: Condition) -> bool:
        """Say whether the condition has cues, and none of them waits to be looked at."""
        cues = [self.find_cue(condition, stage) for stage in self.stages.values()]
        return condition.has_cues and bool(cues) and all(cue.is_replay for cue in cues)

    def choose_texts(self, condition: Condition, phase: str) -> PhaseTexts:
        """Return what a condition's participants read in a phase."""
        return condition.choose_texts(phase, self.phases[phase], self.cue, self.find_cue(condition))

    def find_cue_group(self, condition: Condition) -> str:
        """Return whose scanpaths a condition gets: the experts', the novices' or `PREDICTED` ones.

        A control gets the images of those who set its pace, so it goes by their scanpaths.
        """
        if not self.has_predicted_cues:
            return condition.trainers or ""
        leader = next(iter(self.list_pace_setters(condition)), condition)
        return PREDICTED if leader.scanpaths == PREDICTED else condition.trainers or ""

    def list_pace_setters(self, control: Condition) -> list[Condition]:
        """Return the cued conditions whose time per cue sets how long this control looks."""
        if control.has_cues or not self.cued_count:
            return []
        cued = [each for each in self.conditions if each.has_cues]
        if control.paced_by:
            return [each for each in cued if each.name == control.paced_by]
        alike = [c for c in cued if (c.trainers, c.scanpaths) == (control.trainers, "own")]
        alike = alike or [c for c in cued if c.scanpaths == PREDICTED]
        able = sorted((alike or cued) if self.cued_first else alike, key=self.replays)
        # A mean over unlike cues would be nobody's pace. Cues that wait go before a replay.
        return [each for each in able if each.cue == able[0].cue]

    def waits_for_pace(self, condition: Condition) -> bool:
        """Say whether the condition's participants begin only once a cued one has finished."""
        return self.cued_first and bool(self.list_pace_setters(condition))

    def require_short(self, stimuli: int, source: str) -> None:
        """Refuse a session too long to compile, in a study with so many stimuli."""
        sizes = {EVERY_STIMULUS: stimuli, THE_REST: max(0, stimuli - sum(self.set_sizes.values()))}
        sizes |= self.set_sizes
        steps = sum(
            phase.most_showings * sum(sizes[used] for used in phase.sets) * len(phase.steps)
            for phase in self.phases.values()
        )
        what = "steps in a session (blocks × stimuli × steps a trial)"
        require_at_most(MAX_STEPS, steps, what, source, "Lower blocks, or show fewer stimuli.")

    @field_validator("background_grey", mode="before")
    @classmethod
    def _refuse_words(cls, value: object) -> object:
        if isinstance(value, str):
            raise ValueError(
                'give a number from 0 to 255, with no quotes. The word "mean" works only in a '
                "file that you give to `new`."
            )
        return value

    @model_validator(mode="after")
    def _check_visits(self) -> "Protocol":
        if self.visits:
            check_visits(self.visits, list(self.phases))
        return self

    @model_validator(mode="after")
    def _check_primary(self) -> "Protocol":
        if self.records_reference and self.primary != Primary():
            raise ValueError("a study that records a reference tests nothing. Remove [primary].")
        check_conditions(self.primary, [condition.name for condition in self.conditions])
        check_phases(self.primary, self.phases)
        return self

    @model_validator(mode="after")
    def _check_sets(self) -> "Protocol":
        sizes = self.set_sizes
        for name, phase in self.phases.items():
            for used in phase.sets:
                if used not in sizes and (used not in (EVERY_STIMULUS, THE_REST) or phase.is_cued):
                    raise ValueError(
                        f"phases.{name} uses the set '{used}', which is not in [sets]. "
                        + suggest(used, sizes)
                    )
            if phase.sets and not any(sizes.get(used, 1) for used in phase.sets):
                raise ValueError(
                    f"phases.{name} has no stimuli, because its sets are empty. Raise their sizes "
                    "in [sets]."
                )
            if (
                phase.deal
                and (count := sum(sizes.get(s, phase.blocks) for s in phase.sets)) < phase.blocks
            ):
                raise ValueError(
                    f"phases.{name} has deal = true, but {count} stimuli cannot be divided between "
                    f"{phase.blocks} blocks. Raise their number in [sets], or lower blocks."
                )
        shown = {used for phase in self.phases.values() for used in phase.sets}
        for name in sizes:
            if name not in shown:
                raise ValueError(f"no phase shows 'sets.{name}'. {suggest(name, shown)}")
        if both := self.sets.keys() & self.fixed_sets.keys():
            raise ValueError(f"[sets] and [fixed_sets] both have {itemise(both)}. Rename one.")
        uses = Counter(name for stimuli in self.fixed_sets.values() for name in stimuli)
        if twice := [name for name, count in uses.items() if count > 1]:
            raise ValueError(
                f"[fixed_sets] names {itemise(twice)} twice. Put each stimulus in only one set."
            )
        self.require_short(0, "the protocol")
        return self

    @model_validator(mode="after")
    def _check_practice_is_new(self) -> "Protocol":
        told: set[str] = set()
        for name, phase in self.phases.items():
            shows_all = EVERY_STIMULUS in {*told, *phase.sets} - {*self.set_sizes}
            if phase.mastery and told and (shows_all or told.intersection(phase.sets)):
                raise ValueError(
                    f"phases.{name} could be mastered from memory, because an earlier phase gives "
                    "feedback on the same stimuli. Give this phase a set of its own."
                )
            told.update(phase.sets if phase.has_feedback else ())
        return self

    @model_validator(mode="after")
    def _check_consistent(self) -> "Protocol":
        for name, phase in self.phases.items():
            if phase.is_cued and self.records_reference:
                raise ValueError(
                    "a study with records_reference = true cannot show cues. Remove cued = true "
                    f"from phases.{name}."
                )
        cued_names = [each.name for each in self.conditions if each.has_cues]
        for condition in self.conditions:
            condition.check_phases(self.phases)
            if condition.paced_by and condition.paced_by not in cued_names:
                raise ValueError(
                    f"paced_by is '{condition.paced_by}', but no condition with cues has that "
                    "name. " + suggest(condition.paced_by, cued_names)
                )
            if self.cued_count and not (condition.trainers and condition.scanpaths):
                raise ValueError(
                    f"the condition '{condition.name}' must say whose cues it shows. Give it "
                    'trainers and scanpaths, for example trainers = "novice" and scanpaths = '
                    '"own".'
                )
        if len({condition.name for condition in self.conditions}) < len(self.conditions):
            raise ValueError("two conditions have the same name. Rename one.")
        if self.cued_count < 2 and any(c.scanpaths == "incongruent" for c in self.conditions):
            raise ValueError(
                "incongruent scanpaths need two or more cued stimuli, because each is shown on "
                "another one. Raise the size of the cued set in [sets]."
            )
        check_responses(self.phases, self.judgement, self.rating, self.click)
        taken = {"space", "y", *(key for step in self.steps for key in step.keys)}
        taken.update(self.rating.keys if self.rating else ())
        taken.update([self.click.nothing_key] if self.click else ())
        if self.stop_key in taken.union(self.judgement.keys if self.judgement else ()):
            raise ValueError(
                f"stop_key '{self.stop_key}' has another use in the session. Choose another key."
            )
        return self
