"""`withdraw_participant`."""

from dataclasses import dataclass
from pathlib import Path

from experiments.results import withdrawal
from experiments.study.folder import Study
from experiments.study.participants import belongs_to_other_pc
from experiments.upkeep.second_folder import keep_copy_current
from highlighter.arguments import as_path, require_flags, require_texts
from highlighter.notes import Result, carries_notes, notes_for

add_note = notes_for(__name__)


@dataclass(frozen=True)
class WithdrawalChange(Result):
    """What `withdraw_participant` did.

    Attributes
    ----------
    participant : str
    withdrawn : bool
        Whether they are withdrawn now.
    removed : list of Path
        The files of results that were outdated, and are deleted.
    """

    participant: str
    withdrawn: bool
    removed: list[Path]


@carries_notes
def withdraw_participant(
    study: str | Path, participant: str, *, reason: str = "", undo: bool = False
) -> WithdrawalChange:
    """Remove a participant from the results, as `highlighter withdraw` does.

    Their recording is kept, and the next new participant takes over their assignment. Exports and
    other copies outside the study still hold them.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    participant : str
        Their code, such as "P01".
    reason : str
        It is kept beside the recording, and is in no report.
    undo : bool
        Take them back into the study.

    Returns
    -------
    WithdrawalChange
    """
    require_texts(participant=participant, reason=reason)
    require_flags(undo=undo)
    opened = Study.open(as_path("study", study))
    code, removed = withdrawal.withdraw(opened, participant, reason, undo=undo)
    if belongs_to_other_pc(opened, code):
        add_note(
            f"'{code}' began on another PC, and only that PC can give their place to someone "
            "else. Give the same command there."
        )
    keep_copy_current(opened)
    return WithdrawalChange(code, not undo, removed)
