"""Working out what another PC's folder has to add to a study, participant by participant."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from experiments.study.amendments import Amendment, read_amendment
from experiments.study.folder import Study
from experiments.study.participants import (
    Entry,
    check_code,
    find_entry,
    is_withdrawn,
    load_register,
)
from experiments.upkeep.versions import Standing, compare_recordings, find_recording
from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for
from highlighter.recording.model import REAL
from highlighter.recording.store import load_outline

add_note = notes_for(__name__)


@dataclass(frozen=True, kw_only=True)
class Transfer:
    """What one participant of the other folder brings."""

    theirs: Entry
    code: str  # In this study.
    recording: Path | None  # None if this study has all of it.
    amendment: Amendment | None  # None if this study's stays as it is.
    withdraws: bool


def plan_transfers(study: Study, other: Study, rename: Mapping[str, str]) -> list[Transfer]:
    """Return a transfer for each of the other's participants. Nothing is written."""
    ours, theirs = load_register(study), load_register(other)
    codes = [entry.participant for entry in theirs]
    if unknown := sorted(set(rename) - set(codes)):
        raise InputError(f"{other.folder} has no {itemise(unknown)}. It has: {itemise(codes, 40)}.")
    for path in other.list_recordings():
        if path.stem not in codes and not is_withdrawn(other, path.stem):
            load_outline(path)  # It names a damaged one.
            raise InputError(f"{path} is not named after its participant. Move or rename it.")

    transfers, taken = [], list(ours)
    has_real = any(entry.source == REAL for entry in (*ours, *theirs))
    for entry in theirs:
        source, code = find_recording(other, entry.participant), entry.participant
        if known := _find_same_person(study, ours, other, entry):
            transfers.append(_plan_transfer(study, other, entry, *known))
        elif source or is_withdrawn(other, code):
            code = check_code(rename.get(code, code))
            if not _is_taken(study, taken, code, entry.source):
                taken.append(entry.model_copy(update={"participant": code}))
                transfers.append(_plan_transfer(study, other, entry, code, Standing.HAS_MORE))
            elif has_real and entry.source != REAL:
                add_note(f"The other folder's rehearsal '{code}' is left out: its code is in use.")
            else:
                raise InputError(
                    f"Nothing was changed, because '{code}' is the code of another session here. "
                    "To keep both, give the other folder's participant a new code, as with "
                    f'--rename "{entry.participant}={code}b". If one person took both sessions, '
                    "withdraw the later one afterwards."
                )
    return transfers


def _find_same_person(
    study: Study, ours: list[Entry], other: Study, entry: Entry
) -> tuple[str, Standing] | None:
    """Return the participant's code in this study, and how the other's recording stands."""
    identity, source = _identify(other, entry), find_recording(other, entry.participant)
    for code in (each.participant for each in ours if _identify(study, each) == identity):
        target = find_recording(study, code)
        if source is None or (target is None and is_withdrawn(study, code)):
            return code, Standing.ADDS_NOTHING  # What was deleted for want of consent stays so.
        standing = compare_recordings(source, target) if target else Standing.HAS_MORE
        if standing is Standing.FORKED and not is_withdrawn(study, code):
            raise InputError(
                f"Nothing was changed, because the session of '{code}' went on in both folders. "
                f"Each of these recordings has data that the other lacks: {target} and {source}. "
                "Decide which one counts, and move the other out of its study."
            )
        if standing is not Standing.STRANGER:
            return code, standing
    return None


def _identify(study: Study, entry: Entry) -> tuple[str, str, int]:
    recorded_code = read_amendment(study.recording_path(entry.participant)).recorded_code
    return recorded_code or entry.participant, entry.source, entry.arrival


def _is_taken(study: Study, register: list[Entry], code: str, source: str) -> bool:
    try:
        has_files = find_recording(study, code) or is_withdrawn(study, code)
        return bool(find_entry(register, code, source) or has_files)
    except InputError:  # It is too like another code.
        return True


def _plan_transfer(
    study: Study, other: Study, entry: Entry, code: str, standing: Standing
) -> Transfer:
    here = read_amendment(study.recording_path(code))
    there = read_amendment(other.recording_path(entry.participant))
    corrections = [each.correction for each in (here, there) if each.correction]
    recorded_code = there.recorded_code or entry.participant
    amendment = Amendment(
        correction=max(corrections, key=lambda each: each.time_utc, default=None),
        recorded_code=None if recorded_code == code else recorded_code,
    )
    source = find_recording(other, entry.participant)
    return Transfer(
        theirs=entry,
        code=code,
        recording=source if standing is Standing.HAS_MORE else None,
        amendment=None if amendment == here else amendment,
        withdraws=is_withdrawn(other, entry.participant) and not is_withdrawn(study, code),
    )
