"""The options that `import` and `fixations` share, and their checks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from math import inf

import pandas as pd

from highlighter.arguments import (
    as_positive_number,
    as_words,
    require_flags,
    require_optional_texts,
)
from highlighter.errors import InputError, suggest
from highlighter.geometry import Point, Size
from highlighter.tables.conditions import Condition, parse_condition


class Units(Enum):
    SCREEN_PX = "screen"  # These two start at the screen's top left.
    SCREEN_FRACTION = "fraction"
    IMAGE_PX = "image"  # These two start at the top left of the image, as it was shown.
    IMAGE_FRACTION = "image-fraction"
    PIX = "pix"  # PsychoPy's start at the screen's centre, with y upwards.
    HEIGHT = "height"
    NORM = "norm"
    DEG = "deg"


TOP_LEFT, BOTTOM_LEFT = "top-left", "bottom-left"
_TIME_UNITS_MS = {"s": 1000.0, "ms": 1.0, "us": 0.001, "ns": 1e-6}


@dataclass(frozen=True)
class ImportOptions:
    """The options that say how to read a file, and that supply what the file does not state."""

    screen_px: Size | None = None
    columns: Mapping[str, str] | None = None  # Our names, and the file's.
    encoding: str | None = None
    keep_all: bool = False  # Every sample or fixation, on the screen, and not only the trials'.
    image_at: str | None = None  # centre, fit, fill, LEFT,TOP or LEFT,TOP,WxH.
    images: Mapping[str, Size] | None = None  # Each image's name and original size.
    stimulus: str | None = None
    lost_at: Point | None = None  # The x and y that the file writes for lost gaze.
    units: str | None = None  # One of the values of `Units`.
    px_per_deg: float | None = None  # Of the screen.
    trial_start: str | None = None  # How the messages start that open and close a trial.
    trial_end: str | None = None
    valid: tuple[Condition, ...] = ()  # Gaze is lost unless it meets them all.
    rows: tuple[Condition, ...] = ()  # A row is left out unless it meets them all.
    time_unit: str | None = None  # Such as "s", or "s,ms" for onsets and durations.
    origin: str | None = None

    def __post_init__(self) -> None:
        require_flags(all=self.keep_all)
        texts = ("encoding", "image_at", "stimulus", "units", "trial_start", "trial_end")
        require_optional_texts(**{name: getattr(self, name) for name in texts})
        require_optional_texts(time_unit=self.time_unit, origin=self.origin)
        if self.origin not in (None, TOP_LEFT, BOTTOM_LEFT):
            raise InputError(f"There is no --origin {self.origin}. Give top-left or bottom-left.")
        self.find_ticks_ms()
        if self.units and self.units not in (names := [units.value for units in Units]):
            raise InputError(f"There are no --units {self.units}. {suggest(self.units, names)}")
        if self.screen_px and not all(self.screen_px):
            raise InputError("The screen has no pixels. Give its size, as in --screen 1920x1080.")
        if isinstance(scale := self.px_per_deg, int | float) and not 0 < scale < inf:
            raise InputError(f"--px-per-deg is {scale:g}. Give a number above 0, say 40.")
        if scale is not None:
            as_positive_number("px_per_deg", scale)

    def find_ticks_ms(self) -> dict[str, float]:
        """Return the milliseconds in a unit of each of our time columns, by --time-unit."""
        if self.time_unit is None:
            return {}
        units = [unit.strip().lower() for unit in self.time_unit.split(",")]
        if len(units) > 2 or not set(units) <= _TIME_UNITS_MS.keys():
            raise InputError(
                f"There is no --time-unit {self.time_unit}. Give s, ms, us or ns. If onsets and "
                "durations differ, give both, as in s,ms."
            )
        clock_ms, duration_ms = _TIME_UNITS_MS[units[0]], _TIME_UNITS_MS[units[-1]]
        return {"t_ms": clock_ms, "onset_ms": clock_ms, "duration_ms": duration_ms}


def parse_valid(valid: str | Sequence[str] | None) -> tuple[Condition, ...]:
    typed = as_words("valid", () if valid is None else valid)
    return tuple(_find_eye(parse_condition(each, "--valid", "confidence>=0.6")) for each in typed)


def _find_eye(condition: Condition) -> Condition:
    """Take the eye from before the heading, as in left:LPOGV, or else from the heading itself."""
    eye, colon, heading = condition.heading.partition(":")
    if colon and eye.lower() in ("left", "right"):
        return replace(condition, heading=heading.strip(), eye=eye.lower())
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", condition.heading)
    eyes = {word.lower() for word in words} & {"left", "right"}
    return replace(condition, eye=eyes.pop()) if len(eyes) == 1 else condition


def parse_rows(rows: str | Sequence[str] | None) -> tuple[Condition, ...]:
    typed = as_words("rows", () if rows is None else rows)
    return tuple(parse_condition(each, "--rows", "Type=SMP") for each in typed)


def parse_lost_point(lost_at: str | Sequence[float] | None) -> Point | None:
    """Return the point that is given as "0,0" or as (0, 0)."""
    if lost_at is None:
        return None
    typed = ",".join(map(str, lost_at)) if isinstance(lost_at, tuple | list) else str(lost_at)
    try:
        x, y = map(float, typed.split(","))
    except ValueError:
        raise InputError(f"--lost-at {typed} is no point. Write it as --lost-at 0,0.") from None
    return x, y


def index_sizes(stimuli: pd.DataFrame) -> dict[str, Size]:
    """Return a stimuli table in the form of `ImportOptions.images`."""
    return {row["stimulus"]: (row["width"], row["height"]) for row in stimuli.to_dict("records")}
