"""In place of a tracker, for a session that needs no gaze."""

from highlighter.trackers.base import Sample, Tracker, TrackerInfo

NO_TRACKER = "none"


class NoTracker(Tracker):
    info = TrackerInfo(NO_TRACKER, rate_hz=0.0)

    def poll(self) -> list[Sample]:
        return []
