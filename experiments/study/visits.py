"""A participant's visits, as their recording shows them, and when the next one is due."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from experiments.protocol.files import parse_protocol
from highlighter.recording.launches import read_launches
from highlighter.recording.model import NOT_RUN, SKIPPED, Recording, list_rows
from highlighter.recording.old_formats import complete_trials

Calendar = Callable[[], datetime]  # It returns the date and time, in UTC.

_HOUR = timedelta(hours=1)


def read_system_calendar() -> datetime:
    return datetime.now(timezone.utc)


@dataclass(frozen=True, kw_only=True)
class RecordedVisit:
    """How far one visit has come.

    Attributes
    ----------
    number : int
        From 1.
    trials_left : int
        It is 0 once the visit is over.
    left_early : bool
        Whether the participant ended it with the stop key.
    least_gap_hours : float
        As in the protocol with which the participant began.
    last_ended_utc : datetime or None
        When the visit before it ended, if that is over.
    began_utc, ended_utc : datetime or None
        A launch that stopped before any image or form does not begin a visit.
    """

    number: int
    trials_left: int
    left_early: bool = False
    least_gap_hours: float = 0
    last_ended_utc: datetime | None = None
    began_utc: datetime | None = None
    ended_utc: datetime | None = None

    @property
    def due_utc(self) -> datetime | None:
        """The earliest time at which it should begin."""
        return self.last_ended_utc and self.last_ended_utc + self.least_gap_hours * _HOUR

    @property
    def was_clock_wrong(self) -> bool:
        """Whether it seems to have begun before the last one ended."""
        return bool(self.began_utc and self.last_ended_utc and self.began_utc < self.last_ended_utc)

    @property
    def gap_hours(self) -> float | None:
        """The time from the end of the visit before it to its own start, if that is known."""
        if self.began_utc is None or self.last_ended_utc is None or self.was_clock_wrong:
            return None
        return (self.began_utc - self.last_ended_utc) / _HOUR

    @property
    def was_early(self) -> bool:
        return self.gap_hours is not None and self.gap_hours < self.least_gap_hours

    def is_early_at(self, time_utc: datetime) -> bool:
        """Say whether it must still wait. With no least gap, even a wrong clock delays nobody."""
        return bool(self.least_gap_hours and self.due_utc and time_utc < self.due_utc)


def count_visits(recording: Recording) -> int:
    return int(complete_trials(recording.trials)["visit"].max())


def read_visits(recording: Recording) -> list[RecordedVisit]:
    """Return every visit of the plan, in order. The recording's samples are not needed."""
    trials = list_rows(
        complete_trials(recording.trials), "visit", "kind", "trial", "launch", "status"
    )
    unfinished = recording.unfinished_trials
    visits: list[RecordedVisit] = []
    for number in range(1, count_visits(recording) + 1):
        own = [each for each in trials if each["visit"] == number and each["kind"] != "message"]
        reached = [each["launch"] for each in own if each["status"] != NOT_RUN]
        trials_left = len(unfinished.intersection(each["trial"] for each in own))
        is_over = bool(reached) and not trials_left
        visit = RecordedVisit(
            number=number,
            trials_left=trials_left,
            left_early=any(each["status"] == SKIPPED for each in own),
            least_gap_hours=_read_least_gap_hours(recording, number) if visits else 0,
            last_ended_utc=visits[-1].ended_utc if visits else None,
            began_utc=find_start_utc(recording, min(reached)) if reached else None,
            ended_utc=find_end_utc(recording, max(reached)) if is_over else None,
        )
        visits.append(visit)
    return visits


def find_open_visit(visits: list[RecordedVisit]) -> RecordedVisit | None:
    """Return the visit that `run` would begin or resume, or None if all are over."""
    return next((visit for visit in visits if visit.trials_left), None)


def find_start_utc(recording: Recording, launch: int) -> datetime:
    return datetime.fromisoformat(read_launches(recording)[launch].started_utc)


def find_end_utc(recording: Recording, launch: int) -> datetime:
    """Add the launch's length to its start, so that a clock set during it changes nothing."""
    own = read_launches(recording)[launch]
    steps, log = recording.steps, recording.log
    times_ms = [
        t_ms
        for table, name in ((steps, "onset_ms"), (steps, "offset_ms"), (log, "t_ms"))
        for row in list_rows(table, "launch", name)
        if row["launch"] == launch and not math.isnan(t_ms := row[name])
    ]
    length = timedelta(milliseconds=max(times_ms, default=own.started_ms) - own.started_ms)
    return datetime.fromisoformat(own.started_utc) + length


def _read_least_gap_hours(recording: Recording, number: int) -> float:
    protocol = parse_protocol(recording.session["protocol"], "A recorded protocol")
    return protocol.schedule[number].least_gap_hours


def format_time(time_utc: datetime) -> str:
    """Give the time in this computer's zone. It is rounded up, so that a visit is due by then."""
    local = (time_utc + timedelta(seconds=60, microseconds=-1)).astimezone()
    return f"{local:%a %Y-%m-%d %H:%M} (UTC{local:%z})"


def format_span(span: timedelta) -> str:
    if (hours := span / _HOUR) < 1.5:
        return f"{max(60 * hours, 1):.0f} min"
    return f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:.1f} days"
