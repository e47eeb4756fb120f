"""`check_study`, `run_session` and `record_session`.

Nothing here may import `analysis`: beside a lab's own script there may be an analysis.py.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from experiments.lab import devices
from experiments.lab.devices import OWN, Setup
from experiments.lab.readiness import FAILED, NOTE, OK, Check
from experiments.lab.stated_rig import RigFacts, TrackerChoice, change_rig, state_rig
from experiments.results.judged_sessions import JudgedSession, describe_last_visit, judge_session
from experiments.session.interruptions import Stopped
from experiments.study.amendments import amend
from experiments.study.folder import Study
from experiments.study.participants import belongs_to_other_pc, check_code, is_withdrawn
from experiments.study.visits import find_open_visit, read_visits
from experiments.upkeep.second_folder import describe_copy, inspect_copy, keep_copy_current
from experiments.upkeep.versions import find_recording
from highlighter.arguments import (
    as_path,
    as_seed,
    make_argument_error,
    parse_screen_size,
    require_flags,
    require_texts,
)
from highlighter.errors import InputError, StoppedError
from highlighter.expertise.reference import EXPERT, NOVICE
from highlighter.geometry import Size
from highlighter.notes import Result, carries_notes
from highlighter.progress import announce
from highlighter.recording.model import REAL, Recording
from highlighter.recording.store import load_outline
from highlighter.terminal import print_safely
from highlighter.tracking.own import Tracker, check_info


@dataclass(frozen=True)
class Readiness(Result):
    """What `check_study` found.

    Attributes
    ----------
    checks : list of Check
        Each has a name in `check`, a `status` ("ok", "note", "waived" or "FAILED") and a `detail`.
    is_real : bool
        Whether they were the checks of a real session. A rehearsal waives some.
    failed : list of str
        The names of the checks that failed.
    ready : bool
        Whether none did.
    """

    checks: list[Check]
    is_real: bool

    @property
    def failed(self) -> list[str]:
        return [each.check for each in self.checks if each.status == FAILED]

    @property
    def ready(self) -> bool:
        return not self.failed


@carries_notes
def check_study(
    study: str | Path,
    *,
    screen: str | Size | None = None,
    screen_width_cm: float | None = None,
    distance_cm: float | None = None,
    chin_rest: bool | None = None,
    lighting: str | None = None,
    monitor: int | None = None,
    photodiode: str | None = None,
    tracker: str | None = None,
    serial: str | None = None,
    licence: str | Path | None = None,
    rate_hz: float | None = None,
    iohub_config: str | Path | None = None,
    rehearsal: bool = False,
) -> Readiness:
    """Save the rig, and test that all is ready for a session, as `highlighter check` does.

    It opens the window and the tracker, and asks no questions. What is not given stays as it was
    saved. A check that fails is in the result, and raises nothing.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    screen : str or (int, int), optional
        The monitor's own resolution in pixels, as "1920x1080" or (1920, 1080).
    screen_width_cm, distance_cm : float, optional
        The width of the screen's picture, and its distance from the eyes. These two and `screen`
        must be given once for each study.
    chin_rest : bool, optional
        Whether the head is supported.
    lighting : str, optional
        The room's lighting, such as "dim, no daylight".
    monitor : int, optional
        The participant's monitor. The main one is 1.
    photodiode : {"top-left", "top-right", "bottom-left", "bottom-right", "none"}, optional
        The corner in which a square flashes whenever the picture changes.
    tracker : str, optional
        Its name, such as "tobii". Naming one clears its saved options. A stand-in, such as "mouse",
        is used for this check only.
    serial : str, optional
        Which Tobii, if there are several.
    licence : str or Path, optional
        A file, for a Tobii that needs one.
    rate_hz : float, optional
        The Tobii's rate. Without it, as it is set.
    iohub_config : str or Path, optional
        A YAML file with an ioHub tracker's settings.
    rehearsal : bool
        Waive the checks that only matter to real data.

    Returns
    -------
    Readiness
    """
    require_flags(rehearsal=rehearsal, chin_rest=chin_rest or False)
    opened = Study.open(as_path("study", study))
    facts = RigFacts(
        monitor=monitor,
        screen=None if screen is None else parse_screen_size(screen),
        screen_width_cm=screen_width_cm,
        distance_cm=distance_cm,
        chin_rest=chin_rest,
        lighting=lighting,
    )
    choice = TrackerChoice(
        tracker=tracker, serial=serial, licence=licence, rate_hz=rate_hz, iohub_config=iohub_config
    )
    state_rig(opened, facts, choice, photodiode)
    rig = opened.manifest.rig
    setup = Setup(rig, tracker or rig.tracker, rehearsal=rehearsal)
    checks = list(devices.check_all(opened, setup))
    if copy := inspect_copy(opened):  # It never fails, since it must not keep anyone waiting.
        checks.append(Check("Second folder", OK if copy.is_complete else NOTE, describe_copy(copy)))
    return Readiness(checks, is_real=setup.source == REAL)


@dataclass(frozen=True)
class FinishedSession(Result):
    """The session that `run_session` ran to its end, or to the end of a visit.

    Attributes
    ----------
    session : JudgedSession
        Who took it, where it is kept, and the verdict on its data. Someone who refused consent
        in a form is `declined` and `withdrawn`.
    recording : Recording
        As `highlighter.load_recording` returns it.
    """

    session: JudgedSession
    recording: Recording


@carries_notes
def run_session(
    study: str | Path,
    participant: str,
    *,
    tracker: str | None = None,
    rehearsal: bool = False,
    group: str | None = None,
    accept_changes: bool = False,
    early: bool = False,
    operator_view: bool = True,
    monitor: int | None = None,
    serial: str | None = None,
    licence: str | Path | None = None,
    rate_hz: float | None = None,
    iohub_config: str | Path | None = None,
    seed: int = 0,
) -> FinishedSession:
    """Check the rig, then run one session or resume it, as `highlighter run` does.

    State the rig first, with `check_study`. If the session is stopped, all is saved and InputError
    is raised: the same call resumes it. Where the protocol has visits, each call runs the next.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    participant : str
        A code, such as "P01".
    tracker : str, optional
        Without it, the rig's. With a stand-in, such as "mouse", the session is a rehearsal.
    rehearsal : bool
        Label the session as a rehearsal, and waive the checks that only matter to real data.
    group : {"expert", "novice"}, optional
        In a study that records a reference. A reader is a novice without it.
    accept_changes : bool
        Run though the design or the rig has changed since earlier sessions.
    early : bool
        Begin a visit before it is due. That is recorded, and the report says so.
    operator_view : bool
        Use a second monitor, if there is one.
    monitor, serial, licence, rate_hz, iohub_config : optional
        As in `check_study`, but for this session only.
    seed : int
        It fixes the simulated participant of the tracker "sim".

    Returns
    -------
    FinishedSession
    """
    require_texts(participant=participant)
    require_flags(
        rehearsal=rehearsal, accept_changes=accept_changes, early=early, operator_view=operator_view
    )
    opened, code = Study.open(as_path("study", study)), check_code(participant)
    choice = TrackerChoice(
        tracker=tracker, serial=serial, licence=licence, rate_hz=rate_hz, iohub_config=iohub_config
    )
    rig = change_rig(opened.manifest.rig, RigFacts(monitor=monitor), choice)
    setup = Setup(
        rig,
        tracker or rig.tracker,
        rehearsal=rehearsal,
        accept_changes=accept_changes,
        early=early,
        operator_view=operator_view,
        seed=as_seed(seed),
    )
    try:
        return _run_and_judge(opened, code, setup, group)
    except (InputError, OSError):
        raise
    except Exception:
        kept = _say_what_is_kept(opened, code)
        announce(f"highlighter has a fault: please report what follows. {kept}")
        raise


def record_session(
    study: str | Path,
    participant: str,
    tracker: Tracker,
    *,
    rehearsal: bool = False,
    group: str | None = None,
    accept_changes: bool = False,
    early: bool = False,
) -> Recording:
    """Do what `run_session` does, with a tracker of your own, and print the verdict.

    If the session is stopped, all is saved and InputError is raised: the same call resumes it.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    participant : str
        A code, such as "P01".
    tracker : highlighter.Tracker
        An instance of your own subclass.
    rehearsal : bool
        Without it the session is real.
    group, accept_changes, early : optional
        As in `run_session`.

    Returns
    -------
    Recording
    """
    require_texts(participant=participant)
    check_info(tracker)
    require_flags(rehearsal=rehearsal, accept_changes=accept_changes, early=early)
    # Absolute, since a maker's calibration may change the working folder.
    opened, code = Study.open(as_path("study", study).absolute()), check_code(participant)
    setup = Setup(
        opened.manifest.rig,
        OWN,
        rehearsal=rehearsal,
        accept_changes=accept_changes,
        early=early,
        own_tracker=tracker,
    )
    finished = _run_and_judge(opened, code, setup, group)
    print_safely(describe_last_visit(finished.session))
    return finished.recording


def _run_and_judge(study: Study, code: str, setup: Setup, group: str | None) -> FinishedSession:
    if group is not None and str(group).lower() not in (EXPERT, NOVICE):
        raise make_argument_error("group", group, f'Give "{EXPERT}" or "{NOVICE}".')
    is_theirs = belongs_to_other_pc(study, code) and study.journal_path(code).exists()
    if is_theirs and not setup.accept_changes:
        raise InputError(
            f"'{code}' began on another PC, and may have gone on there. Run them on that PC. To "
            "move them to this one for good, merge that PC's folder in, and add --accept-changes."
        )
    try:
        recording = devices.run_in_window(study, code, setup, (group or "").lower())
    except (Stopped, KeyboardInterrupt):
        raise StoppedError(f"The session was stopped. {_say_what_is_kept(study, code)}") from None
    finally:
        if find_recording(study, code):
            keep_copy_current(study)
    # A visit has ended here. Until the last one has, the recording is a journal.
    path = study.journal_path(code) if recording.unfinished_trials else study.recording_path(code)
    judged = judge_session(amend(recording, path), path, withdrawn=is_withdrawn(study, code))
    return FinishedSession(judged, recording)


def _say_what_is_kept(study: Study, code: str) -> str:
    if (finished := study.recording_path(code)).exists():
        return f"It was already complete, in {finished}."
    if not (path := study.journal_path(code)).exists():
        return "It had not begun to record."
    kept = f"All that was recorded is kept in {path}"
    if study.protocol.has_visits:
        with suppress(InputError):
            visit = find_open_visit(read_visits(load_outline(path)))
            if visit and visit.last_ended_utc and not visit.began_utc:
                return (
                    f"{kept}. Visit {visit.number - 1} is complete, and the same command begins "
                    f"visit {visit.number}."
                )
    return f"{kept}; the same command resumes it."
