"""What a protocol can say about its cues."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue, model_validator

from experiments.protocol.texts import Instruction
from highlighter.cueing.settings import Colour, CueSettings
from highlighter.cueing.style import DEFAULT_STYLE, list_styles, load_style
from highlighter.settings import AnyCase, Settings

Kind = Annotated[str, AfterValidator(str.lower)]  # Kinds of landmark are read in small letters.


class RampStop(Settings):
    """The colour for one value of `colour_by`. Values between two stops get a blend."""

    value: float
    rgb: Colour


class Cue(CueSettings):
    """A cue's settings, and how each cue takes its time, size and colour from the reference."""

    pace: AnyCase[Literal["gaze", "replay"]] = "gaze"  # Whether a cue waits to be looked at.
    slowdown: float = Field(default=1, ge=0.5, le=10)  # A replay takes so many times as long.
    hold_ms: float = Field(default=800, ge=100, le=60_000)  # In a replay, where no time is known.
    size: AnyCase[Literal["fixed", "spread"]] = "fixed"
    spread_radius_deg: float = Field(default=2.5, ge=0.1, le=6)
    colour_by: str = ""  # A column. Its values get their colours from one of the next two.
    colours: dict[str, Colour] = Field(default_factory=dict)
    ramp: tuple[RampStop, ...] = ()

    @property
    def is_replay(self) -> bool:
        return self.pace == "replay"

    @property
    def max_sd_deg(self) -> float:
        """The spread of fixations that are scattered evenly within the radius."""
        return self.spread_radius_deg / 2

    @property
    def palette(self) -> list[Colour]:
        """The colours that the protocol names."""
        return [*self.colours.values(), *(stop.rgb for stop in self.ramp)] or [self.colour_rgb]

    def change(self, *changes: Mapping[str, JsonValue], source: str) -> "Cue":
        """Return it with each table of settings laid over it. `source` is for the message."""
        values = self.model_dump()
        for own in changes:
            style = str(own.get("style")).lower()
            look = load_style(style) if style in list_styles() else None
            if own.keys() & {"colour_rgb", "colour_by"} or (look and not look.has_colour):
                values |= {"colour_by": "", "colours": {}, "ramp": ()}
            if look and look.radius_deg:
                values["size"] = "fixed"
            values |= own
        return Cue.parse(values, source)

    @model_validator(mode="after")
    def _check_size_and_colours(self) -> "Cue":
        if self.size == "spread" and self.disc_radius_deg:
            raise ValueError(
                f'a {self.style} cue has one size, which radius_deg sets. Write size = "fixed".'
            )
        if self.size == "spread" and self.sd_deg >= self.max_sd_deg:
            raise ValueError(
                f'with size = "spread", sd_deg ({self.sd_deg:g}) must be less than half of '
                f"spread_radius_deg ({self.spread_radius_deg:g}). Lower sd_deg, or raise "
                "spread_radius_deg."
            )
        if bool(self.colours) + bool(self.ramp) != bool(self.colour_by):
            raise ValueError(
                "to colour the cues by a column, name the column in colour_by. Then give either "
                "colours (for categories) or ramp (for numbers)."
            )
        if self.colour_by and not self.has_colour:
            raise ValueError(
                f'a {self.style} cue has no colour. For colour_by, set style = "{DEFAULT_STYLE}".'
            )
        if len(self.ramp) == 1 or any(a.value >= b.value for a, b in pairwise(self.ramp)):
            raise ValueError("ramp needs two or more entries. Write them in order of rising value.")
        if len({name.casefold() for name in self.colours}) < len(self.colours):
            raise ValueError("two names in colours differ only in capitals. Remove one of them.")
        for rgb in self.palette:
            self._require_colour("a colour of colour_by", rgb)
        return self


class StageSettings(Settings):
    """Some blocks of a cued phase. The defaults cue the whole scanpath, as without stages."""

    blocks: int = Field(default=1, ge=1, le=100)
    instructions: tuple[Instruction, ...] = ()
    source: AnyCase[Literal["scanpath", "landmarks"]] = "scanpath"
    kinds: tuple[Kind, ...] = ()  # Of landmarks; any, if there are none.
    count: int | None = Field(default=None, ge=1, le=10_000)
    cue: dict[str, JsonValue] = Field(default_factory=dict)  # `Protocol.find_cue` validates it.

    @model_validator(mode="after")
    def _check_consistent(self) -> "StageSettings":
        if self.kinds and self.source != "landmarks":
            raise ValueError('only landmarks have kinds. Add source = "landmarks".')
        return self

    def find_cue_limit(self, max_cues: int | None) -> int | None:
        """Return the most cues that a trial may have, given the protocol's own `max_cues`."""
        return min(filter(None, (self.count, max_cues)), default=None)
