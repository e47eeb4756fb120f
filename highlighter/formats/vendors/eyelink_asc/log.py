"""What an ASC file holds: its messages, and its blocks of recording from START to END."""

import re
from collections import deque
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from math import inf, nan
from pathlib import Path
from typing import NamedTuple

from highlighter.aliases import Floats
from highlighter.errors import InputError
from highlighter.formats.model import EYES, Message
from highlighter.formats.options import ImportOptions
from highlighter.formats.vendors.eyelink_asc.lines import Lines, read_lines
from highlighter.formats.vendors.eyelink_asc.samples import count_eyes, keep_flagged, parse_samples

_THREADS = 2  # One thread splits the file into lines, and cannot keep more of them busy.
_MOST_WAITING = 16  # Stretches of samples. With no limit, a whole file could wait in memory.
_TIME = r"(\d{1,12}(?:[.,]\d+)?)"
_PIXEL = r"(-?\d{1,7}(?:[.,]\d+)?)"
_MESSAGE = re.compile(rf"MSG\s+{_TIME}\s+((?:([-+]?\d{{1,6}})\s+)?(.*))")
_FIXATION = re.compile(
    rf"EFIX\s+([LR])\s+{_TIME}\s+\S+\s+{_TIME}\s+(?:{_PIXEL}\s+{_PIXEL}|\S+\s+\S+)\s+\S"
)
_COORDS = re.compile(r"(GAZE|DISPLAY)_COORDS[\s=]+" + r"[\s,]+".join([_PIXEL] * 4))


class Coords(NamedTuple):
    """The positions that the tracker or the display gives to the screen's edges."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def size_px(self) -> tuple[int, int]:
        """Some programs give the last pixel, 1919, and others the size, 1920."""
        width, height = round(abs(self.right - self.left)), round(abs(self.bottom - self.top))
        return (width + 1, height + 1) if width % 2 else (width, height)


class Fixation(NamedTuple):
    eye: str
    onset_ms: float
    duration_ms: float
    x: float
    y: float


@dataclass
class Block:
    """One stretch of recording, with its own settings."""

    start_ms: float  # NaN for lines that lie outside every START and END.
    coords: dict[str, Coords]  # Under GAZE and DISPLAY.
    end_ms: float = inf
    eyes: tuple[str, ...] = ()
    prescaler: float = 1
    data_types: dict[str, str] = field(default_factory=dict)  # Under SAMPLES and EVENTS.
    samples: list[Future[list[Floats]]] = field(default_factory=list)  # In parts.
    fixations: list[Fixation] = field(default_factory=list)

    @property
    def has_start(self) -> bool:
        return self.start_ms >= 0

    def count_samples(self) -> int:
        return sum(len(part.result()[0]) for part in self.samples)


@dataclass
class Log:
    source: str
    blocks: list[Block] = field(default_factory=lambda: [Block(nan, {})])
    messages: list[Message] = field(default_factory=list)
    sample_lines: int = 0  # They begin with a digit. Some may be no whole sample.
    latest_start_ms: float = -inf


def read_log(path: Path, options: ImportOptions) -> Log:
    log = Log(str(path))
    given = tuple(words.lower() for words in (options.trial_start, options.trial_end) if words)
    waiting: deque[Future[list[Floats]]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for line in read_lines(path, options.encoding):
            if not isinstance(line, str):
                _add_samples(log, line, pool)
                waiting += log.blocks[-1].samples[-1:]
                if len(waiting) > _MOST_WAITING:
                    waiting.popleft().result()
            elif message := _MESSAGE.match(line):
                _add_message(log, message, given)
            elif fixation := _FIXATION.match(line):
                numbers = map(_parse_number, fixation.groups()[1:])
                log.blocks[-1].fixations.append(Fixation(fixation[1], *numbers))
            elif not line.startswith(("MSG", "EFIX")):
                _apply_setting(log, line)
    return log


def _parse_number(text: str | None) -> float:
    return float(text.replace(",", ".")) if text else nan


def _add_samples(log: Log, lines: Lines, pool: Executor) -> None:
    block = log.blocks[-1]
    if not block.has_start and not len(lines := keep_flagged(lines)):
        return
    if not block.samples and len(block.eyes) != 1 and (count := count_eyes(lines)):
        # edf2asc may have written only one of the eyes that were recorded.
        block.eyes = EYES if count == 2 else ()
    block.samples.append(pool.submit(parse_samples, lines, len(block.eyes) or 1))
    log.sample_lines += len(lines)


def _add_message(log: Log, found: re.Match[str], given: tuple[str, ...]) -> None:
    """A number before the text says how many milliseconds late the message was sent."""
    t_ms, whole, late_ms, text = _parse_number(found[1]), found[2], int(found[3] or 0), found[4]
    is_users_code = found[3] and whole.lower().startswith(given)
    log.messages.append((t_ms, whole) if is_users_code else (t_ms - late_ms, text))
    if coords := _COORDS.match(text):
        log.blocks[-1].coords[coords[1]] = Coords(*map(_parse_number, coords.groups()[1:]))


def _apply_setting(log: Log, line: str) -> None:
    block, (keyword, *words) = log.blocks[-1], line.split()
    number = _parse_number(words[0]) if words and re.fullmatch(_TIME, words[0]) else None
    eyes = tuple(eye for eye in EYES if eye.upper() in words)
    if keyword == "START" and number is not None:
        if number <= log.latest_start_ms:
            raise InputError(
                f"{log.source}: the clock goes back at 'START {words[0]}', as when files are "
                "joined. Import each recording's own ASC file."
            )
        block.end_ms, log.latest_start_ms = min(block.end_ms, number), number
        log.blocks.append(Block(number, dict(block.coords), eyes=eyes or block.eyes))
    elif keyword == "END" and number is not None:
        block.end_ms = number
        log.blocks.append(Block(nan, dict(block.coords)))
    elif keyword == "PRESCALER":
        block.prescaler = number or 1
    elif keyword in ("SAMPLES", "EVENTS") and words:
        block.data_types[keyword] = words[0]
        if keyword == "SAMPLES" and eyes and not block.samples:
            block.eyes = eyes
