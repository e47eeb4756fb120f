"""Withdrawing a participant, together with all that we made from their recording."""

from pathlib import Path
from typing import NamedTuple

from experiments.results import derived_files
from experiments.study.folder import Study
from experiments.study.participants import (
    check_code,
    claim_participant,
    find_holder,
    lock_register,
    mark_withdrawn,
    read_register,
)
from highlighter.errors import InputError, itemise
from highlighter.files.replacing import remove_together, replace_together


class Withdrawal(NamedTuple):
    participant: str
    removed: list[Path]


def withdraw(study: Study, participant: str, reason: str = "", *, undo: bool = False) -> Withdrawal:
    """Mark a participant as withdrawn, or no longer so. Their recording stays as it is.

    The mark changes and the outdated results go together, or else nothing happens.
    """
    code = check_code(participant)
    with claim_participant(study, code), lock_register(study):
        register = read_register(study)
        by_code = {each.participant: each for each in register}
        if code not in by_code:
            raise InputError(
                f"The study has no participant '{code}'. It has: "
                f"{itemise(by_code, 40) or 'nobody'}."
            )
        mark = study.withdrawal_path(code)
        if undo:
            if not mark.exists():
                raise InputError(f"'{code}' is not withdrawn. Check the code.")
            if heir := find_holder(study, register, by_code[code]):
                raise InputError(
                    f"'{heir}' has taken over the place of '{code}'. To undo the withdrawal, "
                    f"withdraw '{heir}' first."
                )
            removed = derived_files.find_pooled_files(study, by_code)
            remove_together(study.folder, [*removed, mark])
        elif mark.exists():
            if not (removed := derived_files.find_leftovers(study)):
                raise InputError(f"'{code}' is already withdrawn. Check the code.")
            remove_together(study.folder, removed)
        else:
            removed = derived_files.find_pooled_files(study, by_code)
            removed += derived_files.find_movies(study, [code])
            with replace_together(study.folder, removed) as draft:
                drafted = Study(draft)
                drafted.sessions.mkdir()
                mark_withdrawn(drafted, code, reason)
    return Withdrawal(code, removed)
