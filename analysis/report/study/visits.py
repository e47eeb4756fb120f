"""Who came to which visit and after how long, as a section and as sentences of Methods."""

import math
from collections.abc import Iterator, Sequence
from statistics import median

import pandas as pd

from analysis.report.blocks import Section, Table, Text
from analysis.report.numbers import format_count
from analysis.report.phrases import count_among, format_range, name_all
from analysis.report.study.facts import StudyFacts
from analysis.report.study.protocol_facts import PlannedVisit
from analysis.report.study.roster import SessionFacts, VisitFacts

_SUMMARY_HEADINGS = {
    "visit": "Visit",
    "condition": "Condition",
    "participants": "Began the study",
    "completed": "Completed the visit",
    "early": "Came early",
    "median_gap_hours": "Median gap (h)",
    "shortest_gap_hours": "Shortest (h)",
    "longest_gap_hours": "Longest (h)",
}
_HEADINGS = {
    "observer": "Participant",
    "condition": "Condition",
    "visit": "Visit",
    "gap_hours": "Gap (h)",
    "least_gap_hours": "Minimum gap (h)",
    "minutes": "Length (min)",
    "verdict": "Verdict",
    "remarks": "Remarks",
}
_MOST_UNFOLDED_ROWS = 12


def report_visits(facts: StudyFacts) -> list[Section]:
    if len(facts.protocol.visits) < 2:
        return []
    table = pd.DataFrame(
        _make_row(session, visit) for session in facts.roster.sessions for visit in session.visits
    )
    summary = table.groupby(["visit", "condition"], as_index=False).agg(
        participants=("observer", "count"),
        completed=("completed", "sum"),
        early=("early", "sum"),
        median_gap_hours=("gap_hours", "median"),
        shortest_gap_hours=("gap_hours", "min"),
        longest_gap_hours=("gap_hours", "max"),
    )
    text = (
        "A gap is the time from the end of one visit to the start of the next. Compare the "
        "conditions: if one had longer gaps, or lost more participants, that can look like an "
        "effect of training. The visits that a participant finished are analysed, even if they did "
        "not come back."
    )
    caption = "Each participant's visits. The length of a visit includes any interruption."
    blocks = (
        Text(text),
        Table(
            "visits_by_condition",
            summary,
            "The visits of all participants who were not withdrawn.",
            _SUMMARY_HEADINGS,
        ),
        Table("visits", table, caption, _HEADINGS, is_folded=len(table) > _MOST_UNFOLDED_ROWS),
    )
    return [Section("Visits", blocks)]


def _make_row(session: SessionFacts, visit: VisitFacts) -> dict[str, object]:
    remarks = {
        "begun early by the operator": visit.was_early,
        "a computer's clock was wrong": visit.was_clock_wrong,
        "the equipment differed from that of the visit before": visit.has_rig_changed,
        "they chose to stop": visit.left_early,
    }
    unfinished = [f"{visit.trials_left} trials to do"] if visit.trials_left else []
    verdict = "; ".join([*unfinished, *visit.faults]) or "usable"
    return {
        "observer": session.observer,
        "condition": session.condition,
        "visit": visit.number,
        "completed": visit.is_complete,
        "early": visit.was_early,
        "gap_hours": visit.gap_hours,
        "least_gap_hours": visit.least_gap_hours if visit.number > 1 else math.nan,
        "minutes": visit.minutes,
        "verdict": verdict if visit.has_begun else "not begun",
        "remarks": "; ".join(text for text, is_so in remarks.items() if is_so),
    }


def describe_visits(planned: Sequence[PlannedVisit], sessions: Sequence[SessionFacts]) -> str:
    if len(planned) < 2:
        return ""
    sentences = [f"The study had {len(planned)} visits."]
    for number, plan in enumerate(planned, start=1):
        visits = [visit for each in sessions for visit in each.visits if visit.number == number]
        who = count_among(sum(each.is_complete for each in visits), len(sessions), "participant")
        phases = name_all("phase", plan.phases)
        wait = f" was due {plan.least_gap_hours:g} h or more after visit {number - 1}, and"
        sentences.append(
            f"Visit {number} ({phases}){wait if plan.least_gap_hours else ''} was completed by "
            f"{who}."
        )
        sentences += _describe_gaps(visits)
    return " ".join(sentences)


def _describe_gaps(visits: Sequence[VisitFacts]) -> Iterator[str]:
    if gaps := [each.gap_hours for each in visits if not math.isnan(each.gap_hours)]:
        lead = "The median gap" if len(gaps) > 1 else "The gap"
        yield f"{lead} before it was {median(gaps):.1f} h{format_range(gaps, 1, ' h')}."
    counts = {
        "It was begun early for {}.": sum(each.was_early for each in visits),
        "The gap is not known for {}, because a computer's clock was wrong.": sum(
            each.was_clock_wrong for each in visits
        ),
        "The equipment had changed for {}.": sum(each.has_rig_changed for each in visits),
    }
    for text, count in counts.items():
        if count:
            yield text.format(format_count(count, "participant"))
