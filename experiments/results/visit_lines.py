"""The lines that tell the operator of a participant's visits, and of who is due."""

from collections.abc import Mapping
from datetime import timedelta

from experiments.study.visits import (
    RecordedVisit,
    find_open_visit,
    format_span,
    format_time,
    read_system_calendar,
)


def describe_visit(visit: RecordedVisit, count: int) -> str:
    state = "is unfinished" if visit.trials_left else "is complete"
    if visit.left_early:
        state = "was ended by the participant"
    return f"Visit {visit.number} of {count} {state}. {describe_gap(visit)}".rstrip()


def describe_gap(visit: RecordedVisit) -> str:
    """Return a sentence on the time since the visit before, or "" if there was none."""
    last = f"visit {visit.number - 1}"
    if visit.was_clock_wrong:
        return f"The time since {last} is not known, because a computer's clock was wrong."
    if visit.gap_hours is None:
        return ""
    began = f"It began {format_span(timedelta(hours=visit.gap_hours))} after {last}"
    if visit.was_early:
        return f"{began}, which is early: the protocol asks for {visit.least_gap_hours:g} hours."
    return f"{began}."


def describe_next_visit(visits: list[RecordedVisit]) -> str:
    visit, now_utc = find_open_visit(visits), read_system_calendar()
    if visit is None:
        return "Both visits are over" if len(visits) == 2 else f"All {len(visits)} visits are over"
    name = f"Visit {visit.number} of {len(visits)}"
    if visit.began_utc or not visit.due_utc:
        return f"{name} was interrupted, and `highlighter run` resumes it"
    if visit.is_early_at(now_utc):
        wait = format_span(visit.due_utc - now_utc)
        return f"{name} is due from {format_time(visit.due_utc)}, in {wait}"
    if visit.due_utc > now_utc or not visit.least_gap_hours:
        return f"{name} is DUE NOW"
    return f"{name} is DUE NOW, since {format_time(visit.due_utc)}"


def list_who_is_due(visits: Mapping[str, list[RecordedVisit]]) -> list[str]:
    """Return a line for each participant with a visit to come, the earliest first."""
    now_utc = read_system_calendar()
    due_utc = {
        code: visit.due_utc or now_utc
        for code, own in visits.items()
        if len(own) > 1 and (visit := find_open_visit(own))
    }
    width = max(map(len, due_utc), default=0)
    codes = sorted(due_utc, key=due_utc.__getitem__)
    return [f"  {code:{width}}  {describe_next_visit(visits[code])}" for code in codes]
