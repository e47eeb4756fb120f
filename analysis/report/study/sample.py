"""The sentences of Methods on who took part, and how many of them were analysed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from analysis.report.numbers import format_count
from analysis.report.phrases import join_words
from analysis.report.study.roster import Exclusion, Roster, SessionFacts
from highlighter.recording.model import REAL
from highlighter.sources import MOUSE_SOURCE, SIMULATED

_FATES = {
    Exclusion.WITHDRAWN: "withdrawn",
    Exclusion.REHEARSAL: "excluded as a rehearsal",
    Exclusion.NOTHING_RECORDED: "excluded because nothing was recorded",
    Exclusion.UNFINISHED: "excluded for not finishing the session",
    Exclusion.NOT_BACK: "excluded for not returning for a later visit",
    Exclusion.LEFT_EARLY: "excluded for leaving before the end",
    Exclusion.NO_GAZE: "excluded because no gaze was recorded",
    Exclusion.NOT_IN_REFERENCE: "excluded because the reference lacked their test images",
    Exclusion.NO_USABLE_PAIR: "excluded because no image had usable gaze in both tests",
    Exclusion.NO_MEASURE: "excluded because the main measure could not be computed in both tests",
}


def describe_sample(roster: Roster) -> str:
    analysed, losses = roster.analysed_sessions, roster.losses
    sentences = [
        f"In all, {format_count(len(analysed) + len(losses), 'participant')} began the study, and "
        f"{len(analysed) or 'none'} {'were' if len(analysed) > 1 else 'was'} analysed."
    ]
    fates = [
        f"{count} {'was' if count == 1 else 'were'} {_FATES[reason]}"
        for reason, count in Counter(each.reason for each in losses).items()
    ]
    if fates:
        sentences.append(f"Of those who began, {join_words(fates)}.")
    if unfinished := [each for each in analysed if each.trials_left or each.left_early]:
        sentences.append(
            f"Of those analysed, {len(unfinished)} did not finish, so only the images that they "
            "saw both before and after training were used."
        )
    if roster.in_answers and not roster.in_gaze:
        sentences.append("Only the answers were analysed, and not the gaze.")
    elif roster.in_answers and roster.in_answers != roster.in_gaze:
        sentences.append(
            "Changes in gaze were analysed for "
            f"{format_count(len(roster.in_gaze), 'participant')}, and changes in answers for "
            f"{len(roster.in_answers)}."
        )
    return " ".join([*sentences, *_describe_rehearsals(roster.described_sessions)])


def _describe_rehearsals(sessions: Sequence[SessionFacts]) -> Iterator[str]:
    for source in sorted({each.source for each in sessions} - {REAL}):
        own = [each for each in sessions if each.source == source]
        if len(own) < len(sessions):
            which = f"Of the sessions, {len(own)} {'were' if len(own) > 1 else 'was'}"
        else:
            which = "Every session was" if len(sessions) > 1 else "The session was"
        if source == SIMULATED:
            yield f"{which} simulated, with nobody taking part{_describe_learning(own)}."
        elif source == MOUSE_SOURCE:
            yield f"{which} a rehearsal with the mouse."
        else:
            yield f"{which} a rehearsal."


def _describe_learning(sessions: Sequence[SessionFacts]) -> str:
    counts = Counter(sorted(each.learning for each in sessions if each.learning))
    if len(counts) < 2:
        return "".join(f" (option --learning {value})" for value in counts)
    values = " and ".join(f"{value} (n = {count})" for value, count in counts.items())
    return f", and the results pool --learning {values}"
