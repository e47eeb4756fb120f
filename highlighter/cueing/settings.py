"""Settings of the cue. The defaults are those of Roads et al. (2016), where the paper has one."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from highlighter.settings import Settings

Level = Annotated[int, Field(ge=0, le=255)]


class CueSettings(Settings):
    style: Literal["tint"] = "tint"
    colour_rgb: tuple[Level, Level, Level] = (255, 0, 0)
    sd_deg: float = Field(default=0.25, ge=0.02, le=3)
    on_ms: float = Field(default=300, ge=20, le=60_000)
    period_ms: float = Field(default=1000, ge=20, le=60_000)
    gap_ms: float = Field(default=180, ge=0, le=60_000)
    timeout_ms: float = Field(default=3000, ge=20, le=60_000)
    hit_radius_deg: float = Field(default=1.25, ge=0.1, le=20)
    hit_ms: float = Field(default=50, gt=0, le=60_000)
    max_loss_ms: float = Field(
        default=100, ge=40, le=60_000
    )  # Must exceed a 30 Hz tracker's period.

    @model_validator(mode="after")
    def _is_possible(self) -> "CueSettings":
        for part, whole in (
            ("on_ms", "period_ms"),
            ("on_ms", "timeout_ms"),
            ("hit_ms", "timeout_ms"),
        ):
            if getattr(self, part) > getattr(self, whole):
                raise ValueError(
                    f"{part} ({getattr(self, part):g}) is longer than {whole} "
                    f"({getattr(self, whole):g}). Lower {part} or raise {whole}."
                )
        if 0 < self.gap_ms < 5:
            raise ValueError("gap_ms is under a frame. Give it in milliseconds, or 0 for no gap.")
        if max(self.colour_rgb) == 1:
            raise ValueError("colour_rgb goes from 0 to 255, so red is [255, 0, 0].")
        if self.colour_rgb == (255, 255, 255):
            raise ValueError("a white tint changes nothing. Set colour_rgb to [255, 0, 0], say.")
        return self
