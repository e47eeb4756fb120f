"""The verdict on one of a study's files, in this process or in a worker."""

from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from experiments.results.judged_sessions import JudgedSession, judge_session
from experiments.study.amendments import amend
from experiments.study.folder import Study
from experiments.study.participants import is_withdrawn
from highlighter.errors import InputError
from highlighter.recording.store import load_columns
from highlighter.tracking.base import GAZE_COLUMNS
from highlighter.workers import serve

_NEEDED = {
    "samples": ("launch", *GAZE_COLUMNS),
    "flips": ("launch", "t_ms"),
    "events": ("launch", "trial", "attempt", "step", "cue", "event", "t_ms"),
    "images": ("stimulus", "width", "height"),
    "forms": (),
    "checks": (),
}


@dataclass(frozen=True)
class UnreadableSession:
    """A session whose file cannot be read. `error` gives the cause and the fix."""

    participant: str
    error: str
    withdrawn: bool


SessionStatus = JudgedSession | UnreadableSession
SESSION_STATUS: TypeAdapter[SessionStatus] = TypeAdapter(SessionStatus)  # From a worker's JSON.


def judge_file(study: Study, name: str) -> SessionStatus:
    path = study.sessions / name
    withdrawn = is_withdrawn(study, path.stem)
    try:
        return judge_session(amend(load_columns(path, _NEEDED), path), path, withdrawn=withdrawn)
    except InputError as error:  # One bad file must not hide the others.
        return UnreadableSession(path.stem, str(error), withdrawn)


def run_worker(folder: str) -> None:
    study = Study(Path(folder))
    serve(lambda name: asdict(judge_file(study, name)))
