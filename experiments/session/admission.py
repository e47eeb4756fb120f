"""Whether a participant's next visit may begin now."""

from datetime import datetime

from experiments.study.visits import RecordedVisit, format_span, format_time
from highlighter.errors import InputError
from highlighter.notes import notes_for

add_note = notes_for(__name__)


def admit(code: str, visit: RecordedVisit, now_utc: datetime, *, early: bool) -> str:
    """Refuse a visit that is not due, unless `early`. Return the rule that was waived, if any."""
    if visit.began_utc or not (visit.last_ended_utc and visit.due_utc):
        return ""  # One that has begun can always be resumed.
    last = f"visit {visit.number - 1}"
    wrong_clock = (
        f"This computer's clock says {format_time(now_utc)}, but {last} of '{code}' ended later, "
        f"on {format_time(visit.last_ended_utc)}. The clock is wrong now, or was wrong then."
    )
    is_clock_wrong = now_utc < visit.last_ended_utc
    if visit.is_early_at(now_utc) and not early:
        if is_clock_wrong:
            raise InputError(
                f"{wrong_clock} Correct the clock. If it is right now, add --early to begin visit "
                f"{visit.number}. The report will then say that the gap is not known."
            )
        raise InputError(
            f"Visit {visit.number} of '{code}' is not due until {format_time(visit.due_utc)}, in "
            f"{format_span(visit.due_utc - now_utc)}: the protocol asks for "
            f"{visit.least_gap_hours:g} hours after the end of {last}. To begin now anyway, add "
            "--early. The report will then say that this visit began early."
        )
    if is_clock_wrong:
        add_note(f"{wrong_clock} The gap between the two visits is not known.")
    return f"the least gap of {visit.least_gap_hours:g} hours" if visit.is_early_at(now_utc) else ""
