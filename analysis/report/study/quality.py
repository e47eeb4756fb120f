"""Who and what was left out, and how good each participant's data are."""

import math
from collections.abc import Sequence

import pandas as pd

from analysis.report.blocks import Block, Section, Table, Text
from analysis.report.numbers import format_count
from analysis.report.study.facts import StudyFacts
from analysis.report.study.roster import SessionFacts
from highlighter.errors import itemise
from highlighter.outcomes import OUTCOMES

_TRIAL_HEADINGS = {"observer": "Participant", "phase": "Phase", "trial": "Trial"}
_TRIAL_HEADINGS |= {"stimulus": "Image", "reason": "Reason"}
_QUALITY_HEADINGS = {
    "observer": "Participant",
    "condition": "Condition",
    "share_valid": "Share of valid samples",
    "rms_s2s_deg": "Precision (°)",
    "validation_accuracy_deg": "Accuracy (°)",
    "brightness_shift_deg": "Shift by brightness (°)",
    "drift_deg": "Error at cross (°)",
    "fixations": "Fixations per trial",
    "timeouts_percent": "Timeouts (%)",
    "followed_percent": "Replay followed (%)",
    "lag_ms": "Lag (ms)",
    "dropped": "Trials excluded",
    "verdict": "Verdict",
}
_MEANINGS = {
    "rms_s2s_deg": "Precision is the root mean square of the distances between successive samples.",
    "validation_accuracy_deg": "Accuracy is the mean error in the validations, so lower is better.",
    "brightness_shift_deg": "The shift is how far measured gaze moved when the background was made "
    "as bright as the images. The accuracy does not include it.",
    "drift_deg": "The error at the cross is how far gaze was from the fixation cross.",
    "timeouts_percent": "Timeouts are the cues in training that gaze did not reach in time.",
    "followed_percent": "For replayed cues, the table gives the share that gaze reached, and the "
    "median time that this took (the lag). Nobody is left out because of these two.",
}


def report_exclusions(facts: StudyFacts) -> list[Section]:
    roster, dropped = facts.roster, facts.trials[facts.trials["reason"] != ""]
    left_out = pd.DataFrame(
        [(each.observer, each.source, each.reason.value) for each in roster.left_out],
        columns=["observer", "source", "reason"],
    )
    is_of_answers = OUTCOMES[facts.primary.measure].is_of_answers
    lead = "Answers were analysed" if is_of_answers else "Gaze was analysed"
    people = format_count(len(left_out), "participant") if len(left_out) else "Nobody"
    sentences = [
        f"{lead} for {format_count(len(roster.in_primary), 'participant')}.",
        f"{people} {'were' if len(left_out) > 1 else 'was'} left out.",
    ]
    trials = f"{len(roster.trials)} {' and '.join(facts.primary.design.phases)} trials"
    if roster.in_gaze and is_of_answers:
        sentences.append(
            f"Gaze was analysed for {format_count(len(roster.in_gaze), 'participant')}, and was "
            f"excluded in {roster.dropped_trials} of the {trials} that they completed. Answers "
            "count even where gaze was excluded."
        )
    elif roster.in_gaze:
        sentences.append(
            f"Of the {trials} that the analysed participants completed, "
            f"{roster.dropped_trials or 'none'} had to be excluded."
        )
    if not is_of_answers and (still_counted := sorted(roster.in_answers - roster.in_primary)):
        sentences.append(f"The answers of {itemise(still_counted, 40)} still count.")
    blocks: list[Block] = [Text(" ".join(sentences))]
    if len(left_out):
        headings = {"observer": "Participant", "source": "Session", "reason": "Reason"}
        blocks.append(
            Table(
                "excluded_participants", left_out, "The participants who were left out.", headings
            )
        )
    if len(dropped):
        is_long = len(dropped) > 12
        caption = (
            "Test trials whose gaze was not scored. These include trials that were interrupted or "
            "were never run, and those of participants who were left out."
        )
        blocks.append(
            Table("excluded_trials", dropped, caption, _TRIAL_HEADINGS, is_folded=is_long)
        )
    return [Section("Exclusions", blocks)]


def report_data_quality(facts: StudyFacts) -> list[Section]:
    people = _tabulate_sessions(facts.roster.sessions)
    table = (
        people[["observer", "source", "condition"]].merge(facts.quality, how="left").merge(people)
    )
    table["analysed"] = table["observer"].isin(facts.roster.analysed)
    caption = (
        "The quality of each participant's data. The figures on gaze are means over the test "
        "trials."
    )
    measured = (text for name, text in _MEANINGS.items() if table[name].notna().any())
    caption = " ".join([caption, *measured])
    return [Section("Data quality", [Table("quality", table, caption, _QUALITY_HEADINGS)])]


def _tabulate_sessions(sessions: Sequence[SessionFacts]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "observer": each.observer,
            "source": each.source,
            "condition": each.condition,
            "learning": each.learning,
            "calibrations": each.calibrations,
            "overruled_validations": each.overruled_validations,
            "validation_accuracy_deg": each.accuracy_deg,
            "validation_rms_s2s_deg": each.rms_s2s_deg,
            "brightness_shift_deg": each.shift_deg,
            "brightness_accuracy_deg": each.shifted_accuracy_deg,
            "timeouts_percent": 100 * each.timeouts / each.cues if each.cues else math.nan,
            "followed_percent": 100 * each.followed / each.replayed if each.replayed else math.nan,
            "lag_ms": each.lag_ms,
            "dropped_frames": each.dropped_frames,
            "verdict": _describe_verdict(each),
        }
        for each in sessions
    )
    return table if any(each.learning for each in sessions) else table.drop(columns="learning")


def _describe_verdict(session: SessionFacts) -> str:
    left = f"at most {session.trials_left}" if session.has_practice else session.trials_left
    unfinished = [f"{left} trials to do"] if session.trials_left else []
    verdict = "; ".join([*unfinished, *session.faults]) or "usable"
    if session.visits_to_come:
        return f"{verdict}; {format_count(session.visits_to_come, 'visit')} not begun"
    return verdict
