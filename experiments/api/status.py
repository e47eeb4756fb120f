"""`judge_sessions`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from experiments.study.recordings import list_recordings
from highlighter.arguments import as_path
from highlighter.notes import Result, carries_notes
from highlighter.progress import show_progress
from highlighter.workers import Workers, count_workers

if TYPE_CHECKING:
    from experiments.results.status import SessionStatus
    from experiments.upkeep.second_folder import CopyState

_SESSIONS_PER_PROCESS = 6


@dataclass(frozen=True)
class StudyStatus(Result):
    """What `judge_sessions` found.

    Attributes
    ----------
    sessions : list of JudgedSession or UnreadableSession
        One for each participant, in the order of their codes.
    copy : CopyState or None
        How the copy in the second folder stands, if the rig has one.
    """

    sessions: "list[SessionStatus]"
    copy: "CopyState | None"


@carries_notes
def judge_sessions(study: str | Path) -> StudyStatus:
    """Give the verdict on each session so far, finished or not, as `highlighter status` does.

    Parameters
    ----------
    study : str or Path
        The study's folder.

    Returns
    -------
    StudyStatus
    """
    folder = as_path("study", study)
    names = [path.name for path in list_recordings(folder)]
    count = count_workers(len(names), _SESSIONS_PER_PROCESS)
    with Workers[str](count, "experiments.results.status", folder) as workers:
        # Only now, so that the workers load their libraries at the same time.
        from experiments.results.status import SESSION_STATUS, judge_file
        from experiments.study.folder import Study
        from experiments.upkeep.second_folder import inspect_copy

        opened = Study.open(folder)
        workers.submit(*names)
        judged = show_progress(workers.finish(partial(judge_file, opened)), "Reading", len(names))
        sessions = [SESSION_STATUS.validate_python(each) for each in judged]
    return StudyStatus(sessions, inspect_copy(opened))
