"""What a protocol can ask in a form, such as consent, an age or a comment."""

from typing import Literal

from pydantic import Field, model_validator

from experiments.protocol.response_settings import DIGIT_KEYS, Answer, Name
from experiments.protocol.texts import Text
from highlighter.errors import itemise, suggest
from highlighter.settings import AnyCase, Settings

# The first columns of the participants' table. Each question adds one more.
PERSON_COLUMNS = ("observer", "source", "group", "condition")

_OWN_SETTINGS = {
    "choice": {"choices", "declines"},
    "number": {"least", "most", "whole"},
    "text": set[str](),
}


class FormTexts(Settings):
    """A protocol's `[form_texts]`: how to answer, and what follows a refusal of consent."""

    choice: Text = "Press the number of your choice, and then ENTER."
    number: Text = "Type a number from {least} to {most}, and then press ENTER."
    whole_number: Text = "Type a whole number from {least} to {most}, and then press ENTER."
    text: Text = "Type your answer, and then press ENTER."
    optional: Text = "To give no answer, press only ENTER."
    declined: Text = "You will not take part. Thank you for your time."


class FieldSettings(Settings):
    """One question of a form. It has a screen of its own, and a column in the results."""

    name: Name
    text: Text
    kind: AnyCase[Literal["choice", "number", "text"]] = "choice"
    optional: bool = False  # Whether it may be left empty.
    choices: tuple[Answer, ...] = Field(default=(), max_length=len(DIGIT_KEYS))
    declines: tuple[Answer, ...] = ()  # The choices that refuse consent, and so end the session.
    least: float = Field(default=0, ge=-1e9, le=1e9)
    most: float = Field(default=1000, ge=-1e9, le=1e9)
    whole: bool = False

    @model_validator(mode="after")
    def _check_consistent(self) -> "FieldSettings":
        if self.name.casefold() in PERSON_COLUMNS:
            raise ValueError(f"the results have their own column '{self.name}'. Use another name.")
        for kind, own in _OWN_SETTINGS.items():
            if kind != self.kind and (idle := self.model_fields_set & own):
                raise ValueError(
                    f'only a question with kind = "{kind}" can have {itemise(idle)}. Change its '
                    f"kind, or remove {itemise(idle)}."
                )
        if self.kind == "choice" and not 0 < len(set(self.choices) - {""}) == len(self.choices):
            raise ValueError(
                'the question needs choices that all differ, as in choices = ["yes", "no"]. For a '
                'typed answer, write kind = "number" or kind = "text".'
            )
        for choice in self.declines:
            if choice not in self.choices:
                raise ValueError(
                    f"declines has '{choice}', which is not one of the choices. "
                    f"{suggest(choice, self.choices)}"
                )
        if self.declines and (self.optional or set(self.declines) == set(self.choices)):
            raise ValueError(
                "a question about consent cannot be optional, and needs a choice that gives "
                "consent. Remove optional, and leave at least one choice out of declines."
            )
        if self.least >= self.most or (self.whole and self.most // 1 < self.least):
            raise ValueError(
                f"least is {self.least:g} and most is {self.most:g}, which leaves no range of "
                "answers. Raise most, or lower least."
            )
        return self
