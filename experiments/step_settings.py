"""What a protocol can say about a step, and about the judgement that a step may ask for."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from experiments.cue_settings import Text
from highlighter.settings import Settings

HALVES = ("left", "right")
PAIR_ANSWERS = ("different", "same")  # Their truth is a pair's `match`.

_NAMED_KEYS = ("space", "return", "left", "right", "up", "down")


def _checked_key(key: str) -> str:
    key = key.lower().replace("enter", "return")
    if key not in _NAMED_KEYS and not re.fullmatch("[a-z0-9]", key):
        raise ValueError(f"'{key}' is no key. Use a letter, a digit, or {', '.join(_NAMED_KEYS)}.")
    return key


Key = Annotated[str, AfterValidator(_checked_key)]
Name = Annotated[str, Field(min_length=1, max_length=64)]
Answer = Annotated[Name, AfterValidator(lambda word: word.strip().lower())]


class Judgement(Settings):
    answers: tuple[Answer, Answer]  # The negative one, then the positive.
    keys: tuple[Key, Key]
    text: str = ""
    right_text: Text = "Correct: {truth}"
    wrong_text: Text = "Not correct: the answer is {truth}"

    @property
    def question(self) -> str:
        named = zip(self.keys, self.answers, strict=True)
        return self.text or "          ".join(f"{key.upper()}: {answer}" for key, answer in named)

    @property
    def is_of_pairs(self) -> bool:
        return set(self.answers) == set(PAIR_ANSWERS)

    @model_validator(mode="after")
    def _is_possible(self) -> "Judgement":
        if len(set(self.answers) - {""}) < 2 or len(set(self.keys)) < 2:
            raise ValueError("a judgement needs two different answers, and a key for each.")
        return self


class StepSettings(Settings):
    """A step ends on the first of: its time, one of its keys, gaze on the cross, its last cue."""

    show: Literal["cross", "image", "left", "right", "text", "blank", "feedback"]
    text: str = ""
    duration_ms: float | None = Field(default=None, ge=20, le=3_600_000)
    keys: tuple[Key, ...] = ()
    until_gaze: bool = False
    cued: bool = False
    judged: bool = False

    @model_validator(mode="after")
    def _is_possible(self) -> "StepSettings":
        if self.until_gaze and (self.show != "cross" or self.duration_ms is None):
            raise ValueError('until_gaze needs show = "cross", and duration_ms as its time limit.')
        if self.duration_ms is None and not (self.keys or self.cued or self.judged):
            raise ValueError(
                "the step would never end. Give it duration_ms, keys, judged = true or cued = true."
            )
        if self.cued and self.show != "image":
            raise ValueError('cues need an image. Set show = "image".')
        if self.judged and (self.keys or self.cued or self.show not in ("image", "text")):
            raise ValueError(
                'a judged step shows "image" or "text", with no cues, and takes its keys from '
                "[judgement]."
            )
        if (self.show == "text" and not self.judged) != bool(self.text):
            raise ValueError(
                'show = "text" and text go together. Give both or neither; a judged step takes '
                "its text from [judgement]."
            )
        return self
