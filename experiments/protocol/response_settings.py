"""What a protocol can ask about each stimulus: a judgement, a rating and a click."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from experiments.protocol.texts import Text
from highlighter.errors import itemise, suggest
from highlighter.settings import AnyCase, Settings
from highlighter.tables.answer_words import fold_answer

PAIR_ANSWERS = ("different", "same")  # Their truth is a pair's `match`.
DIGIT_KEYS = tuple("123456789")  # For the levels of a rating, and the choices of a form.

_NAMED_KEYS = ("space", "return", "left", "right", "up", "down")
_APART = " " * 10  # Between the parts of a caption.


def _check_key(key: str) -> str:
    key = key.lower().replace("enter", "return")
    if key not in _NAMED_KEYS and not re.fullmatch("[a-z0-9]", key):
        raise ValueError(
            f"'{key}' is not a key that can be used. Use a letter, a digit, or one of: "
            f"{', '.join(_NAMED_KEYS)}."
        )
    return key


Key = Annotated[str, AfterValidator(_check_key)]
Name = Annotated[str, Field(min_length=1, max_length=64)]
Answer = Annotated[Name, AfterValidator(lambda word: word.strip())]


class Judgement(Settings):
    """A question with two or more answers, which is asked about each stimulus."""

    answers: tuple[Answer, ...] = Field(max_length=12)
    keys: tuple[Key, ...] = ()  # Needed only where a step is judged.
    labels: tuple[Name, ...] | None = None  # What the participant reads in place of `answers`.
    never_right: tuple[Answer, ...] = ()  # Such as "inconclusive".
    text: str = ""
    right_text: Text = "Correct: {truth}"
    wrong_text: Text = "Not correct: the answer is {truth}"

    @property
    def true_answers(self) -> tuple[str, ...]:
        """The answers that can be true. If there are two, the negative one comes first."""
        never = set(map(fold_answer, self.never_right))
        return tuple(answer for answer in self.answers if fold_answer(answer) not in never)

    @property
    def is_binary(self) -> bool:
        """Whether each stimulus is either negative or positive."""
        return len(self.true_answers) == 2

    @property
    def question(self) -> str:
        named = zip(self.keys, self.labels or self.answers, strict=False)
        return self.text or _APART.join(f"{key.upper()}: {answer}" for key, answer in named)

    @property
    def is_of_pairs(self) -> bool:
        return self.has_answers(PAIR_ANSWERS)

    def get_label(self, answer: str) -> str:
        """Return what the participant reads for this answer."""
        return dict(zip(self.answers, self.labels or self.answers, strict=True)).get(answer, answer)

    def has_answers(self, words: Iterable[str]) -> bool:
        """Say whether these are the answers that can be true, in any order and letter case."""
        return set(map(fold_answer, self.true_answers)) == set(map(fold_answer, words))

    def select_answers(self, words: Iterable[str]) -> tuple[str, ...]:
        """Return the answers that these words name in any letter case, or raise ValueError."""
        answer_of = {fold_answer(answer): answer for answer in self.answers}
        for word in words:
            if fold_answer(word) not in answer_of:
                raise ValueError(
                    f"'{word}' is not among the judgement's answers. {suggest(word, self.answers)}"
                )
        return tuple(answer_of[fold_answer(word)] for word in words)

    @model_validator(mode="after")
    def _check_consistent(self) -> "Judgement":
        count = len(self.answers)
        if len(set(map(fold_answer, self.answers)) - {""}) < max(count, 2) or (
            self.keys and not len(set(self.keys)) == len(self.keys) == count
        ):
            raise ValueError(
                "a judgement needs two different answers or more. Each answer also needs a key of "
                "its own."
            )
        if self.labels is not None and len(self.labels) != count:
            raise ValueError(f"there are {count} answers. Give one label for each.")
        self.select_answers(self.never_right)
        if len(self.true_answers) < 2:
            raise ValueError(
                f"never_right has {itemise(self.never_right)}, so fewer than two answers can be "
                "true. Add an answer, or remove one from never_right."
            )
        return self


class Rating(Settings):
    """A scale, whose levels are chosen with the keys 1, 2, 3 and so on."""

    levels: int = Field(default=5, ge=2, le=len(DIGIT_KEYS))
    # How sure the participant is that the case is positive, or that their own answer is right.
    of: AnyCase[Literal["positive", "answer"]] = "positive"
    text: Text = "How sure are you?"
    ends: tuple[Name, Name] | None = None  # The words at level 1, and at the highest level.

    @property
    def keys(self) -> tuple[str, ...]:
        return DIGIT_KEYS[: self.levels]

    def label_ends(self, judgement: Judgement) -> tuple[str, str]:
        """Return what the participant reads at level 1, and at the highest level."""
        if self.ends:
            return self.ends
        if self.of == "answer":
            return "Guessing", "Certain"
        negative, positive = map(judgement.get_label, judgement.true_answers)
        return f"Surely {negative}", f"Surely {positive}"


class Click(Settings):
    """One click on the image, or a key that says that there is nothing to mark."""

    after: tuple[Answer, ...] = ()  # If any: it is asked only after these answers.
    nothing_key: Key = "space"
    margin_deg: float = Field(default=0, ge=0, le=10)  # A click this near a region is within it.
    text: Text = f"Click on what you found.{_APART}{{key}}: nothing to mark"

    @property
    def question(self) -> str:
        return self.text.replace("{key}", self.nothing_key.replace("return", "enter").upper())
