"""Correcting an observer's group."""

import json
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from experiments.results.cohort import load_outlines
from experiments.results.derived_files import list_outdated_results
from experiments.study.amendments import SUFFIX, GroupCorrection, read_amendment, write_amendment
from experiments.study.folder import Study
from experiments.study.history import record_change
from experiments.study.participants import (
    check_code,
    claim_participant,
    lock_register,
    read_register,
)
from highlighter.errors import InputError, itemise
from highlighter.files.replacing import replace_together
from highlighter.notes import notes_for
from highlighter.recording.old_formats import list_stand_ins
from highlighter.tables import write_table
from highlighter.tables.names import match_names

add_note = notes_for(__name__)

_COMMAND = "regroup"


class Regrouping(NamedTuple):
    observer: str
    former_group: str
    removed: list[Path]


def regroup(study: Study, observer: str, group: str) -> Regrouping:
    """Move an observer to `group`, and remove the results that this outdates. Or do neither."""
    if not study.protocol.records_reference:
        with lock_register(study):
            return _regroup_in_reference(study, observer, group)
    code = check_code(observer)
    with claim_participant(study, code), lock_register(study):
        return _regroup_participant(study, code, group)


def _regroup_participant(study: Study, code: str, group: str) -> Regrouping:
    groups = {entry.participant: entry.group for entry in read_register(study)}
    _require_change(groups, code, group, "The study")
    path, removed = study.recording_path(code), list_outdated_results(study)
    correction = GroupCorrection(group=group, time_utc=datetime.now(timezone.utc))
    amendment = read_amendment(path).model_copy(update={"correction": correction})
    with replace_together(study.folder, [*removed, path.with_suffix(SUFFIX)]) as draft:
        write_amendment(amendment, Study(draft).recording_path(code))
        record_change(Study(draft), _COMMAND, f"Moved {code} from {groups[code]} to {group}.")
    add_note(
        "A study that was already made from this one has its own copy of the reference. If there "
        "is one, give the same command for it."
    )
    return Regrouping(code, groups[code], removed)


def _regroup_in_reference(study: Study, typed: str, group: str) -> Regrouping:
    if study.reference_is_marks:
        raise InputError(
            "This study's reference consists of experts' marks, so it has no novices. To leave "
            "someone's marks out, use `highlighter replace-reference`."
        )
    table = study.reference_table
    groups = dict(zip(table["observer"], table["group"], strict=True))
    observer = match_names([typed], groups).get(typed, typed)
    _require_change(groups, observer, group, "The study's reference")
    _require_no_trainee(study, observer, group)
    corrected = table.assign(group=table["group"].mask(table["observer"] == observer, group))

    removed = list_outdated_results(study)
    with replace_together(study.folder, [*removed, study.reference_path]) as draft:
        drafted, trial = Study(draft), Study(study.folder)
        write_table(corrected, drafted.reference_path)
        trial.reference_table = corrected
        try:
            trial.check_files()
        except InputError as error:
            raise InputError(
                f"Nothing was changed, because the study could not run with {observer} among the "
                f"{group}s. {error}"
            ) from None
        detail = f"Moved the reference's observer {observer} from {groups[observer]} to {group}."
        record_change(drafted, _COMMAND, detail)
    if study.protocol.has_predicted_cues:
        add_note(
            f"The predicted scanpaths stay as they were learnt, with {observer} in the earlier "
            "group. To learn new ones, make a new study."
        )
    if any(observer in (each.observers or ()) for each in study.manifest.earlier_references):
        add_note(
            f"An earlier reference has {observer} too, and is not corrected. Its cues are still "
            "used for the slots of participants that began with it. If it was replaced with "
            "--scoring-only, they are used for everyone."
        )
    if read_register(study):
        add_note(
            "Everyone is now scored against the corrected reference. Later participants may get "
            "other trainers and images than planned, so the next real session needs "
            "--accept-changes. If the study runs on several PCs, give this command on each."
        )
    return Regrouping(observer, groups[observer], removed)


def _require_change(groups: dict[str, str], observer: str, group: str, where: str) -> None:
    if observer not in groups:
        known = itemise(groups, 40) or "nobody"
        raise InputError(f"{where} has no observer '{observer}'. It has: {known}.")
    if groups[observer] == group:
        raise InputError(f"'{observer}' is already among the {group}s. Check the name.")


def _require_no_trainee(study: Study, observer: str, group: str) -> None:
    """Refuse if someone was cued with this gaze in a condition that names the other group."""
    trainees = [
        each.session["participant"]
        for each in load_outlines(study)
        if observer in (each.session["trainer"], *list_stand_ins(each))
        and json.loads(each.session["assignment"])["trainer_group"] != group
    ]
    if trainees:
        raise InputError(
            f"Nothing was changed, because {observer} was the trainer of {itemise(trainees, 40)}. "
            f"If {observer} belongs to the {group}s, those participants got the wrong cues for "
            "their condition, and that cannot be corrected. Leave each of them out with "
            "`highlighter withdraw`, and then give this command again."
        )
