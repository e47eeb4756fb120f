"""Bringing another PC's sessions into a study, all or none. The other folder is only read."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from experiments.results.cohort import load_outlines
from experiments.results.derived_files import find_movies, find_pooled_files
from experiments.study.amendments import SUFFIX, write_amendment
from experiments.study.cue_sources import list_design_changes
from experiments.study.folder import Study
from experiments.study.history import record_change
from experiments.study.participants import (
    claim_participant,
    is_withdrawn,
    lock_register,
    read_register,
    write_register,
)
from experiments.study.rigs import compare_rigs, read_last_rig
from experiments.study.slots import list_share_files, read_share
from experiments.upkeep.copying import copy_verified, hash_file, list_files, list_materials
from experiments.upkeep.pairing import Transfer, plan_transfers
from highlighter.errors import InputError, itemise
from highlighter.files.replacing import replace_together
from highlighter.notes import notes_for
from highlighter.recording.model import REAL
from highlighter.recording.store import load_outline

add_note = notes_for(__name__)


def merge(
    study: Study, other: Study, rename: Mapping[str, str], *, accept_changes: bool
) -> list[Transfer]:
    """Add all that `other` has and the study lacks, and return those who brought something."""
    if study.folder.samefile(other.folder):
        raise InputError(f"{other.folder} is the study itself. Give the other PC's folder.")
    with ExitStack() as stack:
        stack.enter_context(lock_register(study))
        everyone = plan_transfers(study, other, rename)
        transfers = [
            each for each in everyone if each.recording or each.amendment or each.withdraws
        ]
        for each in transfers:
            stack.enter_context(claim_participant(study, each.code))
        changes = _check_design(study, other, transfers, accept_changes=accept_changes)
        register = read_register(study)
        codes = [entry.participant for entry in register]
        outdated = [study.register_path] if transfers else []
        if transfers:
            outdated += find_pooled_files(study, codes)
        with replace_together(study.folder, outdated) as draft:
            drafted = Study(draft)
            for each in transfers:
                outdated += _draft_transfer(each, study, other, drafted)
            for source, target in _list_additions(study, other, everyone):
                copy_verified(source, draft / target.relative_to(study.folder))
            if transfers:
                # Someone whose recording was deleted is known by their entry alone.
                new = [each for each in transfers if each.code not in codes]
                entries = [
                    each.theirs.model_copy(update={"participant": each.code}) for each in new
                ]
                write_register([*register, *entries], drafted)
                record_change(drafted, "merge", _describe(other, transfers, changes))
    for each in transfers:
        with suppress(OSError):  # It is empty only if the finished recording has replaced it.
            study.journal_path(each.code).rmdir()
    _note_differing_files(study, other)
    _note_shared_assignments(study)
    return transfers


def _draft_transfer(transfer: Transfer, study: Study, other: Study, draft: Study) -> list[Path]:
    """Write a participant's files into the draft, and return the study's that they outdate."""
    code, outdated = transfer.code, []
    if source := transfer.recording:
        target = draft.sessions / f"{code}{source.suffix}"
        for file in list_files(source):
            copy_verified(file, target / file.relative_to(source))
        outdated += list_files(study.journal_path(code))
    if transfer.amendment:
        write_amendment(transfer.amendment, draft.recording_path(code))
        outdated.append(study.recording_path(code).with_suffix(SUFFIX))
    if transfer.withdraws:
        mark = other.withdrawal_path(transfer.theirs.participant)
        copy_verified(mark, draft.withdrawal_path(code))
        outdated += find_movies(study, [code])
    return outdated


def _list_additions(
    study: Study, other: Study, everyone: list[Transfer]
) -> list[tuple[Path, Path]]:
    """Return the history and the trackers' own files that the study lacks, with their places."""
    folders = {other.history: study.history} | {
        other.tracker_files_path(each.theirs.participant): study.tracker_files_path(each.code)
        for each in everyone
        if each.recording or not is_withdrawn(study, each.code)
    }
    pairs = [
        (file, target / file.relative_to(source))
        for source, target in folders.items()
        for file in list_files(source)
    ]
    return [(source, target) for source, target in pairs if not target.exists()]


def _check_design(
    study: Study, other: Study, transfers: list[Transfer], *, accept_changes: bool
) -> list[str]:
    """Refuse sessions that could not count beside this study's. Return what was accepted."""
    real = (each for each in load_outlines(study) if each.session["source"] == REAL)
    rigs = [rig for each in real if (rig := read_last_rig(each))]
    changes: dict[str, list[str]] = {}
    for each in transfers:
        if not each.recording or is_withdrawn(other, each.theirs.participant):
            continue
        outline = load_outline(each.recording)
        if images := study.image_files.find_changed(outline.images):
            raise InputError(
                f"Nothing was changed, because '{each.theirs.participant}' saw other images than "
                f"this study has: {itemise(images)}. Check that {other.folder} is the same study."
            )
        found = list_design_changes(study, outline)
        if outline.session["source"] == REAL and (rig := read_last_rig(outline)):
            ours = rigs[-1] if rigs else rig
            found += compare_rigs(rig, ours._replace(px_per_deg=study.manifest.screen.px_per_deg))
        if found:
            changes[each.code] = found
    names = list(dict.fromkeys(name for found in changes.values() for name in found))
    if changes and not accept_changes:
        raise InputError(
            f"Nothing was changed, because {itemise(changes)} had another design or rig than this "
            f"study has: {itemise(names)}. If they are to count together all the same, add "
            "--accept-changes."
        )
    if changes:
        add_note(f"{itemise(changes)} had another design or rig: {itemise(names)}.")
    return names


def _describe(other: Study, transfers: list[Transfer], changes: list[str]) -> str:
    lists = {
        "Recordings": [each.code for each in transfers if each.recording],
        "New codes": [
            f"{each.theirs.participant} is now {each.code}"
            for each in transfers
            if each.amendment and each.code != each.theirs.participant
        ],
        "Withdrawals": [each.code for each in transfers if each.withdraws],
        "Accepted differences": changes,
    }
    origin = f"PC {read_share(other).pc}" if list_share_files(other) else "another copy"
    parts = [f"{name}: {itemise(items, len(items))}." for name, items in lists.items() if items]
    return " ".join([f"Brought in the work of {origin}.", *parts])


def _note_differing_files(study: Study, other: Study) -> None:
    if names := list(_find_differing_files(study, other)):
        add_note(
            f"The other folder has its own version of {itemise(names)}. This study's version is "
            "kept, and is used for the results. If something was corrected there, correct it "
            "here too."
        )


def _find_differing_files(study: Study, other: Study) -> Iterator[str]:
    own = {other.manifest_path, other.register_path, *list_share_files(other)}  # Each PC's.
    for theirs in list_materials(other):
        name = theirs.relative_to(other.folder)
        ours = study.folder / name
        if theirs not in own and not (ours.is_file() and hash_file(ours) == hash_file(theirs)):
            yield name.as_posix()


def _note_shared_assignments(study: Study) -> None:
    active = [each for each in read_register(study) if not is_withdrawn(study, each.participant)]
    places = {each.participant: (each.source == REAL, each.arrival) for each in active}
    counts = Counter(places.values())
    if twins := [code for code, place in places.items() if counts[place] > 1]:
        add_note(
            "These participants got the same condition and images, so the design is out of "
            f"balance: {itemise(twins)}. All of them count. To prevent this, copy a study for "
            "another PC with `highlighter split`."
        )
