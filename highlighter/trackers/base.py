"""What the engine asks of a tracker."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

# Time of capture on the session's clock, then each eye in screen pixels; NaN where it is lost.
GAZE_COLUMNS = ("t_ms", "left_x", "left_y", "right_x", "right_y")

Sample = tuple[float, ...]  # GAZE_COLUMNS, then the tracker's extra columns.
Gaze = tuple[float, float, float]  # t_ms, x, y


@dataclass(frozen=True)
class TrackerInfo:
    kind: str
    rate_hz: float
    extra_columns: tuple[str, ...] = ()
    details: Mapping[str, object] = field(default_factory=dict)


class Tracker(Protocol):
    info: TrackerInfo

    def poll(self) -> list[Sample]:
        """Return the samples that arrived since the last call, oldest first, without waiting."""


def valid_gaze(samples: Sequence[Sample]) -> list[Gaze]:
    """Average the eyes of each sample. One eye stands in for two; with neither, leave it out."""
    gaze = []
    for sample in samples:
        t_ms, left_x, left_y, right_x, right_y = sample[:5]
        if math.isnan(left_x):
            if not math.isnan(right_x):
                gaze.append((t_ms, right_x, right_y))
        elif math.isnan(right_x):
            gaze.append((t_ms, left_x, left_y))
        else:
            gaze.append((t_ms, (left_x + right_x) / 2, (left_y + right_y) / 2))
    return gaze
