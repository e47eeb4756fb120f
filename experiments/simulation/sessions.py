"""Whole sessions with no window, on a virtual clock."""

import itertools
import uuid
from collections.abc import Iterator
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path

import joblib

from experiments.participants import enrol, read_register
from experiments.session.launch import run_session
from experiments.simulation.participant import DEFAULT_LEARNING, simulated_devices
from experiments.simulation.viewer import Traits
from experiments.study import Study
from highlighter.clock import VirtualClock
from highlighter.display.headless import HeadlessDisplay
from highlighter.expertise.reference import SIMULATED
from highlighter.recording.model import Recording

_SESSIONS_PER_WORKER = 3  # Fewer do not repay the start of a process.


def simulate_session(
    study: Study,
    participant: str,
    seed: int = 0,
    learning: float = DEFAULT_LEARNING,
    refresh_hz: float = 60.0,
    traits: Traits | None = None,
) -> Recording:
    clock = VirtualClock()
    display = HeadlessDisplay(study.manifest.screen, clock, refresh_hz)
    devices = simulated_devices(study, participant, seed, learning, display, clock, traits)
    return run_session(study, participant, SIMULATED, lambda: nullcontext(devices))


def simulate_sessions(study: Study, count: int, seed: int, learning: float) -> Iterator[str]:
    """Add `count` simulated participants, and yield their codes as they finish."""
    _ = study.assigner  # A fault in the study shows before anyone is enrolled.
    codes = list(itertools.islice(_free_codes(study), count))
    for code in codes:  # Here and in order, so that the workers' pace changes no assignment.
        enrol(study, code, SIMULATED)
    workers = min(joblib.cpu_count(), count // _SESSIONS_PER_WORKER)
    if workers < 2:
        return (_simulate(study, code, seed, learning) for code in codes)
    folder, run_id = study.folder.resolve(), uuid.uuid4()
    jobs = (joblib.delayed(_in_worker)(folder, run_id, code, seed, learning) for code in codes)
    finished: Iterator[str] = joblib.Parallel(workers, return_as="generator")(jobs)
    return finished


def _free_codes(study: Study) -> Iterator[str]:
    """Those enrolled by a simulation that was cut short come first."""
    taken = {
        entry.participant.casefold()
        for entry in read_register(study)
        if entry.source != SIMULATED or study.recording_path(entry.participant).exists()
    }
    codes = (f"sim{number:03d}" for number in itertools.count(1))
    return (code for code in codes if code not in taken)


def _simulate(study: Study, code: str, seed: int, learning: float) -> str:
    simulate_session(study, code, seed, learning)
    return code


def _in_worker(folder: Path, run_id: uuid.UUID, code: str, seed: int, learning: float) -> str:
    return _simulate(_opened(folder, run_id), code, seed, learning)


@lru_cache(maxsize=1)
def _opened(folder: Path, run_id: uuid.UUID) -> Study:
    """Read the study once a worker and run: workers outlive a run, and the study may change."""
    return Study.open(folder)
