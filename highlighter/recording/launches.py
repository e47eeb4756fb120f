"""The rows of a recording's table `launches`, as typed records."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from highlighter.geometry import Screen
from highlighter.recording.model import Recording, list_rows
from highlighter.recording.old_formats import complete_launches


@dataclass(frozen=True, kw_only=True)
class RecordedLaunch:
    """One start or resumption of a session, with its own clock and perhaps its own rig."""

    number: int  # From 1.
    visit: int  # From 1.
    started_utc: str
    started_ms: float  # The same moment, on the launch's clock.
    screen: Screen
    px_per_deg: float
    refresh_hz: float
    chin_rest: str  # "yes" or "no". It is empty if it was not stated, and so is the lighting.
    lighting: str
    tracker: str
    tracker_rate_hz: float  # As measured for its first step; 0 with no tracker.
    tracker_stated_rate_hz: float
    tracker_details: Mapping[str, object]
    software: Mapping[str, str]  # Versions, by the name of the package.


def read_launches(recording: Recording) -> dict[int, RecordedLaunch]:
    """Return the launches in order, by their numbers."""
    return {
        row["launch"]: RecordedLaunch(
            number=row["launch"],
            visit=row["visit"],
            started_utc=row["started_utc"],
            started_ms=row["started_ms"],
            screen=Screen(**{name: row[f"screen_{name}"] for name in Screen.model_fields}),
            px_per_deg=row["px_per_deg"],
            refresh_hz=row["refresh_hz"],
            chin_rest=row["chin_rest"],
            lighting=row["lighting"],
            tracker=row["tracker"],
            tracker_rate_hz=row["tracker_rate_hz"],
            tracker_stated_rate_hz=row["tracker_stated_rate_hz"],
            tracker_details=json.loads(row["tracker_details"]),
            software=json.loads(row["software"]),
        )
        for row in list_rows(complete_launches(recording.launches))
    }
