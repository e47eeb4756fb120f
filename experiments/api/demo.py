"""`run_demo`."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from experiments.api.reporting import ReportedStudy, report_study
from experiments.api.simulating import simulate
from experiments.create.creation import create_study
from experiments.create.materials import Materials
from experiments.lab import SIM
from experiments.lab.devices import Setup, run_in_window
from experiments.protocol import DEFAULT_PROTOCOL
from experiments.protocol.files import read_whole_protocol
from experiments.results.judged_sessions import JudgedSession, describe_session, judge_session
from experiments.session.interruptions import Stopped
from experiments.study.folder import Study
from experiments.study.manifest import Manifest
from highlighter.arguments import as_path, as_seed, require_flags
from highlighter.display.monitors import NoWindowError
from highlighter.files.writing import require_new_folder
from highlighter.geometry import Screen
from highlighter.notes import Result, carries_notes, notes_for
from highlighter.progress import announce, show_progress
from stimuli.folder import read_folder
from stimuli.prints import make_synthetic_pairs

add_note = notes_for(__name__)

_LAPTOP_PX = (1280, 720)
_QUICK_STIMULI = 4
_QUICK_PARTICIPANT = "sim001"


@dataclass(frozen=True)
class DemoStudy(Result):
    """What `run_demo` made. All of it is simulated, and says nothing about people.

    Attributes
    ----------
    report : ReportedStudy
        As `report_study` returns it.
    window_session : JudgedSession or None
        The short session in the window, unless it was skipped.
    """

    report: ReportedStudy
    window_session: JudgedSession | None


@carries_notes
def run_demo(
    folder: str | Path = "highlighter-demo", *, window: bool = True, seed: int = 0
) -> DemoStudy:
    """Make a simulated study and take it to its report, as `highlighter demo` does.

    Parameters
    ----------
    folder : str or Path
        A new or empty folder.
    window : bool
        Begin with a simulated participant's session in the real window, for about two minutes.
    seed : int
        The same seed gives the same study.

    Returns
    -------
    DemoStudy
    """
    folder, seed = as_path("folder", folder), as_seed(seed)
    require_flags(window=window)
    require_new_folder(folder)
    announce("Making synthetic prints, and simulated experts and novices...")
    manifest = Manifest(seed=seed, synthetic_images=True, screen_measured=False, screen=Screen())
    pairs = show_progress(make_synthetic_pairs(seed), "Prints")
    study = create_study(folder, manifest, read_whole_protocol(DEFAULT_PROTOCOL), Materials(pairs))
    session = _show_session(_create_quick_study(study)) if window else None
    announce("Simulating the study's participants...")
    simulate(folder, seed=seed)
    return DemoStudy(report_study(folder, seed=seed), session)


def _create_quick_study(study: Study) -> Study:
    """Make a short study inside this one, with a few of its images shrunk to fit any laptop."""
    screen = study.manifest.screen.resize(_LAPTOP_PX)
    return create_study(
        study.folder / "quick",
        study.manifest.model_copy(update={"screen": screen}),
        read_whole_protocol("quick"),
        Materials(itertools.islice(read_folder(study.images), _QUICK_STIMULI)),
        fit_to_screen=True,
    )


def _show_session(study: Study) -> JudgedSession | None:
    announce(
        "A simulated participant now takes a short session in the window. To skip it, press "
        "Escape and then Y."
    )
    setup = Setup(study.manifest.rig, SIM, seed=study.manifest.seed)
    try:
        recording = run_in_window(study, _QUICK_PARTICIPANT, setup)
    except Stopped:
        return None
    except NoWindowError as error:
        add_note(f"The session in the window is skipped. {error}")
        return None
    session = judge_session(recording, study.recording_path(_QUICK_PARTICIPANT))
    announce(describe_session(session))
    return session
