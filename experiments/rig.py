"""The lab's set-up, as the operator states it. The screen's geometry is beside it in study.toml."""

from typing import Literal

from pydantic import Field

from highlighter.settings import Settings


class Rig(Settings):
    monitor: int = Field(default=1, ge=1, le=64)
    chin_rest: Literal["yes", "no", ""] = ""  # Empty until it is stated, and so is the lighting.
    lighting: str = Field(default="", max_length=200)
    tracker: Literal["tobii", "iohub", "none"] = "tobii"
    serial: str | None = None
    licence: str | None = None  # A file.
    rate_hz: float | None = Field(default=None, ge=20, le=5000)
    iohub_config: str | None = None  # A file.
