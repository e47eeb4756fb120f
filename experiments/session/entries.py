"""What a participant has typed into a form's field so far, and whether the field allows it."""

import re
import unicodedata

from highlighter.display.questions import BACKSPACE, ENTER, FormField

_MOST_LETTERS = {"number": 12, "text": 500}
# Other keyboards' decimal marks and minus signs: the comma, Arabic, and full-width or Chinese.
_PLAIN_SIGNS = str.maketrans(",\u066b\uff0c\uff0e\u3002\u2212\uff0d", ".....--")
_NUMBER = re.compile(r"-?(\d+(\.\d*)?|\.\d+)")
_WHOLE_NUMBER = re.compile(r"-?\d+")  # So 1,000 is refused, and not taken for 1.


class Entry:
    def __init__(self, field: FormField) -> None:
        self.field = field
        self.text = ""  # For a choice, its number.
        self.is_confirmed = False
        self.is_refused = False  # Whether the last key was an Enter that came too soon.

    @property
    def choice(self) -> str:
        is_chosen = self.field.kind == "choice" and self.text
        return self.field.choices[int(self.text) - 1] if is_chosen else ""

    @property
    def number(self) -> float | None:
        """The number that is typed, in any script's digits, if the field allows it."""
        field, plain = self.field, self.text.strip().translate(_PLAIN_SIGNS)
        pattern = _WHOLE_NUMBER if field.whole else _NUMBER
        if field.kind != "number" or not pattern.fullmatch(plain):
            return None
        return float(plain) if field.least <= float(plain) <= field.most else None

    def type(self, letters: str) -> None:
        """Take these letters, up to the Enter that confirms the entry."""
        for letter in letters:
            self.is_confirmed = letter == ENTER and self._is_allowed()
            self.is_refused = letter == ENTER and not self.is_confirmed
            if self.is_confirmed:
                return
            if letter == BACKSPACE:
                self.text = self.text[:-1]
            elif unicodedata.category(letter) != "Cc":
                self._add(letter)

    def _add(self, letter: str) -> None:
        if self.field.kind == "choice":
            if 1 <= unicodedata.decimal(letter, 0) <= len(self.field.choices):
                self.text = letter
        elif len(self.text) < _MOST_LETTERS[self.field.kind]:
            self.text = (self.text + letter).lstrip()  # The space bar may still be held down.

    def _is_allowed(self) -> bool:
        if not self.text.strip():
            return self.field.optional
        return self.field.kind != "number" or self.number is not None
