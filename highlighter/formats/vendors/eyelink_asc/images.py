"""The images that an experiment names for Data Viewer, and their places on the screen."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import nan

from highlighter.formats.model import Message
from highlighter.formats.options import ImportOptions
from highlighter.tables.image_names import match_images, respell_stimuli

_LOAD = re.compile(r"!V\s+IMGLOAD\s+(FILL|CENTER|TOP_LEFT)\s+(.+)", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d{1,7}(\.\d*)?")

Box = tuple[float, float, float, float]  # Left, top, width and height, in the screen's pixels.
NOWHERE = nan, nan, nan, nan


@dataclass(frozen=True)
class ShownImage:
    """An IMGLOAD message. `numbers` are x and y of the `anchor`, and perhaps width and height."""

    name: str
    anchor: str
    numbers: tuple[float, ...]

    def is_called(self, stimulus: str) -> bool:
        return bool(match_images([stimulus], [self.name])[0] == 0)

    def find_box(self, screen_px: tuple[float, float], options: ImportOptions) -> Box:
        if self.anchor == "FILL":
            return 0, 0, *screen_px
        is_centred = self.anchor == "CENTER"
        usual = (screen_px[0] / 2, screen_px[1] / 2) if is_centred else (0, 0)
        x, y = self.numbers[:2] or usual
        width, height = self.numbers[2:] or self._find_own_size(options)
        if not is_centred:
            return x, y, width, height
        return x - width / 2, y - height / 2, width, height

    def _find_own_size(self, options: ImportOptions) -> tuple[float, float]:
        images, short = options.images or {}, re.split(r"[\\/]", self.name)[-1]
        found = respell_stimuli([self.name, short], images)
        return images.get(found[self.name] or found[short] or "", (nan, nan))


def find_images(messages: Iterable[Message]) -> Iterator[tuple[float, ShownImage]]:
    for t_ms, text in messages:
        if not (found := _LOAD.match(text)):
            continue
        # A name may have spaces, so the numbers are counted from behind.
        words = found[2].split(" ")
        filled = [place for place, word in enumerate(words) if word]
        tails = (filled[-count:] for count in (4, 2) if len(filled) > count)
        tail = next((t for t in tails if all(_NUMBER.fullmatch(words[place]) for place in t)), [])
        name = " ".join(words[: tail[0]] if tail else words).strip(' "')
        yield t_ms, ShownImage(name, found[1].upper(), tuple(float(words[p]) for p in tail))
