"""How gaze in regions of interest is measured. docs/how-to/regions.md has the sources."""

from pydantic import Field

from highlighter.settings import Settings


class RegionSettings(Settings):
    margin_deg: float = Field(default=0, ge=0, le=20)
    search_limit_ms: float = Field(default=10_000, ge=200, le=3_600_000)
    # For the kinds of miss.
    radius_deg: float = Field(default=2.5, ge=0, le=20)
    decision_dwell_ms: float = Field(default=500, ge=50, le=60_000)
    longest_loss_ms: float = Field(default=500, ge=50, le=60_000)
