"""Which of a study's recordings count."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from experiments.protocol.comparison import SessionSettings, list_differences, read_session_settings
from experiments.results.recorded_session import RecordedSession
from experiments.results.simulated_learning import read_learning
from experiments.results.visit_lines import describe_gap
from experiments.study.amendments import amend
from experiments.study.folder import Study
from experiments.study.participants import is_withdrawn, read_register
from highlighter.aliases import Progress
from highlighter.errors import InputError, itemise
from highlighter.notes import mute_notes, notes_for
from highlighter.recording.model import REAL, EmptyRecordingError, Recording
from highlighter.recording.recovery import EmptyJournalError
from highlighter.recording.store import load_openings, load_outline, load_recording

add_note = notes_for(__name__)

T = TypeVar("T")


@dataclass(frozen=True)
class _IncludedSession(Generic[T]):
    arrival: int
    settings: SessionSettings
    changed_images: list[str]
    learning: str
    value: T


def load_outlines(study: Study) -> list[Recording]:
    """Load the session, images and launches of each recording that is not withdrawn, oldest first.

    Between visits, a study has many journals, and reading them whole would delay every `run`.
    """
    found = []
    for path in study.list_recordings():
        if not is_withdrawn(study, path.stem):
            try:
                outline = amend(load_openings(path), path)
                _read_settings(outline, path)
                found.append(outline)
            except EmptyJournalError:
                continue
            except InputError as error:  # It must not keep today's participant waiting.
                add_note(f"{error}")
    return sorted(found, key=lambda each: each.launches["started_utc"].iloc[0])


def map_included_sessions(
    study: Study,
    extract: Callable[[RecordedSession], T],
    progress: Progress = iter,
) -> list[T]:
    """Load each session that counts, and return what `extract` takes from it.

    The real sessions count, or the rehearsals if there is no real one. A recording is let go
    before the next is loaded, so memory does not grow with the samples of all sessions.
    """
    by_kind: dict[bool, dict[str, _IncludedSession[T]]] = {True: {}, False: {}}
    withdrawn = []
    for path in progress(study.list_recordings()):
        if is_withdrawn(study, path.stem):  # Unread, since it may be damaged.
            withdrawn.append(path.stem)
            continue
        try:
            recording = amend(load_recording(path), path)
        except (EmptyJournalError, EmptyRecordingError):
            if path.is_file() and path.stem in {each.participant for each in read_register(study)}:
                raise  # A session is lost. Any other empty file is a stray, as syncing leaves.
            add_note(f"{path.name} holds no data, and is left out.")
            continue
        settings = _read_settings(recording, path)
        code, is_real = recording.session["participant"], recording.session["source"] == REAL
        if is_withdrawn(study, code):  # In a file with another name.
            withdrawn.append(code)
        elif code in by_kind[is_real]:
            raise InputError(
                f"{study.sessions} holds two recordings of '{code}'. One of them is {path.name}. "
                "If it is a copy, move it out of that folder. If it is another person's recording "
                "from another computer, add it with `highlighter merge --rename`."
            )
        else:
            _require_no_hidden_journal(study, path, recording)
            session = RecordedSession(recording, path)
            value = extract(session)
            if is_real and (faults := session.verdict.faults):
                add_note(
                    f"The session of '{code}' failed a check: {'; '.join(faults)}. It stays in the "
                    "results unless you withdraw it."
                )
            for visit in session.visits:
                if visit.was_early or visit.was_clock_wrong:
                    add_note(
                        f"Visit {visit.number} of '{code}' is included in the results. "
                        f"{describe_gap(visit)}"
                    )
            changed = study.image_files.find_changed(recording.images)
            arrival = recording.session["arrival"]
            by_kind[is_real][code] = _IncludedSession(
                arrival, settings, changed, read_learning(recording), value
            )

    if withdrawn:
        add_note(f"These participants were withdrawn, and are left out: {itemise(withdrawn)}.")
    if by_kind[True] and by_kind[False]:
        add_note(
            "Rehearsals are left out, because the study has real sessions: "
            f"{itemise(by_kind[False])}."
        )
    if not (sessions := by_kind[True] or by_kind[False]):
        lack = "has only sessions that are withdrawn" if withdrawn else "has no sessions yet"
        raise InputError(f"{study.folder} {lack}. Use `highlighter run` or `highlighter simulate`.")
    _require_comparable(sessions)
    if study.protocol.is_training_study:  # In any other nobody is cued, so nobody learns.
        _note_mixed_learning(sessions)
    return [each.value for each in sessions.values()]


def _require_no_hidden_journal(study: Study, path: Path, recording: Recording) -> None:
    """Refuse a journal that was pasted beside a finished recording, and has launches it lacks."""
    journal, launches = study.journal_path(path.stem), set()
    if journal != path and journal.exists():
        with suppress(InputError), mute_notes():  # One that is damaged is kept beside it.
            launches = set(load_outline(journal).launches["started_utc"])
    if launches - set(recording.launches["started_utc"]):
        raise InputError(
            f"{journal} is not the journal of {path.name}, so two computers used the code "
            f"'{path.stem}'. Move the other computer's file out of the study, and then add it with "
            "`highlighter merge`."
        )


def _read_settings(recording: Recording, path: Path) -> SessionSettings:
    """Read the recorded settings. They can be damaged, since older files have no checksum."""
    try:
        return read_session_settings(recording.session)
    except InputError:
        raise InputError(
            f"The protocol in {path.name} is damaged. Restore the file from a backup."
        ) from None


def _note_mixed_learning(sessions: dict[str, _IncludedSession[T]]) -> None:
    codes = defaultdict(list)
    for code, session in sessions.items():
        if session.learning:
            codes[session.learning].append(code)
    if len(codes) > 1:
        values = "; ".join(f"{value} for {itemise(each)}" for value, each in sorted(codes.items()))
        add_note(
            f"These results mix simulations with different --learning: {values}. To see the effect "
            "of one value, simulate it in a study of its own."
        )


def _require_comparable(sessions: dict[str, _IncludedSession[T]]) -> None:
    for code, session in sessions.items():
        if session.changed_images:  # Its gaze would be scored against that on another image.
            raise InputError(
                f"'{code}' was recorded with other images than the study now has: "
                f"{itemise(session.changed_images)}. Put the original images back, or move the "
                "recording to its own study."
            )
    arrivals = Counter(session.arrival for session in sessions.values())
    if twins := [code for code, session in sessions.items() if arrivals[session.arrival] > 1]:
        add_note(
            "Some participants got the same assignment, because they were run in two copies of "
            f"the study: {itemise(twins)}."
        )
    first = min(sessions, key=lambda code: sessions[code].arrival)
    changed = {
        c: list_differences(sessions[first].settings, each.settings) for c, each in sessions.items()
    }
    if codes := [code for code, names in changed.items() if names]:
        add_note(
            f"{itemise(codes)} had another design than {first}. The difference is in "
            f"{itemise(changed[codes[0]])}. All these sessions are analysed together."
        )
