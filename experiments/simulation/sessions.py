"""Whole sessions with no window, on a virtual clock."""

import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from experiments.protocol.comparison import read_session_settings
from experiments.session.brightness import choose_shift_grey
from experiments.session.conductor import Conductor
from experiments.session.devices import Devices
from experiments.session.engine import hold_garbage_collector
from experiments.session.frame_loop import FrameLoop
from experiments.session.launch import run_session
from experiments.simulation import DEFAULT_LEARNING
from experiments.simulation.participant import (
    SimulationSettings,
    WatchedDisplay,
    make_simulated_devices,
)
from experiments.simulation.viewer import Traits
from experiments.study.folder import Study
from experiments.study.pace import is_uncued
from experiments.study.participants import enrol, is_withdrawn, read_register
from experiments.study.slots import read_share
from experiments.study.visits import (
    RecordedVisit,
    find_end_utc,
    find_open_visit,
    read_system_calendar,
    read_visits,
)
from experiments.trials.model import PLAN, select_visit
from highlighter.clock import VirtualClock
from highlighter.display.headless import HeadlessDisplay
from highlighter.expertise.reference import EXPERT, NOVICE
from highlighter.recording.journal import JournalWriter
from highlighter.recording.model import Recording
from highlighter.recording.store import load_outline
from highlighter.sources import SIMULATED
from highlighter.workers import Workers, count_workers, serve

_CODES_PER_PC = 1000
_SESSIONS_PER_PROCESS = 2  # Fewer do not repay the start of a process.
_LATENESS = timedelta(minutes=1)


class _Order(NamedTuple):
    """What `simulate` was asked for."""

    seed: int
    learning: float
    until_visit: int | None


def simulate_session(
    study: Study,
    participant: str,
    seed: int = 0,
    learning: float = DEFAULT_LEARNING,
    refresh_hz: float = 60.0,
    traits: Traits | None = None,
    until_visit: int | None = None,
) -> Recording:
    """Run or resume one simulated participant's visits, and return their recording."""
    clock = VirtualClock()
    display = HeadlessDisplay(study.manifest.screen, clock, refresh_hz)
    settings = SimulationSettings(seed, learning, traits)
    earlier = _read_outline(study, participant)

    @cache  # The same person comes to every visit, with what they have learnt.
    def seat(group: str) -> Devices:
        devices = make_simulated_devices(study, participant, settings, display, clock, group)
        if earlier is not None:
            _relive_finished_visits(study, earlier, devices)
        return devices

    def run_visit(recording: Recording | None) -> Recording:
        visit = find_open_visit(read_visits(recording)) if recording else None
        start_utc = _choose_start_utc(recording, visit)

        def open_devices(group: str) -> nullcontext[Devices]:
            devices = seat(group)
            _stay_away(devices, visit.least_gap_hours if visit else 0)
            return nullcontext(devices)

        return run_session(study, participant, SIMULATED, open_devices, calendar=lambda: start_utc)

    recording = run_visit(earlier)
    while not _has_reached(recording, until_visit):
        recording = run_visit(recording)
    return recording


def _read_outline(study: Study, code: str) -> Recording | None:
    """Return an unfinished session of several visits. Any other needs no virtual calendar."""
    if not (study.protocol.has_visits and study.journal_path(code).exists()):
        return None
    return load_outline(study.journal_path(code))


def _has_reached(recording: Recording, until_visit: int | None) -> bool:
    visit = find_open_visit(read_visits(recording))
    return visit is None or (until_visit is not None and visit.number > until_visit)


def _choose_start_utc(recording: Recording | None, visit: RecordedVisit | None) -> datetime:
    """Return a launch's virtual time: just after it is due, or after the one that broke off."""
    if recording is None or visit is None:
        return read_system_calendar()
    last_utc = find_end_utc(recording, recording.launches["launch"].max())
    return max(last_utc, visit.due_utc or last_utc) + _LATENESS


def _stay_away(devices: Devices, hours: float) -> None:
    assert isinstance(devices.display, WatchedDisplay)
    if hours:
        devices.display.stay_away(hours)


def _relive_finished_visits(study: Study, recording: Recording, devices: Devices) -> None:
    """Run them again unrecorded, since no recording holds what a simulated participant learnt."""
    protocol = read_session_settings(recording.session).protocol
    plan = PLAN.validate_json(recording.session["plan"])
    with TemporaryDirectory() as folder, hold_garbage_collector():
        for visit in itertools.takewhile(lambda each: not each.trials_left, read_visits(recording)):
            _stay_away(devices, visit.least_gap_hours)
            trials = select_visit(plan, visit.number)
            shift_grey = choose_shift_grey(trials, study.image_files, devices, protocol)
            with closing(JournalWriter(Path(folder, "scratch"), ("log", {}))) as journal:
                loop = FrameLoop(devices, journal)
                Conductor(loop, protocol, shift_grey).run(trials, set(), attempts={}, answers={})
                loop.poll()  # Or its last sample would come in the next visit.


def simulate_sessions(
    study: Study, count: int, seed: int, learning: float, until_visit: int | None = None
) -> Iterator[str]:
    """Simulate `count` participants, and yield their codes as they finish.

    Earlier simulations that have not come so far are taken first.
    """
    order = _Order(seed, learning, until_visit)
    study.check_files()  # A fault in the study shows before anyone is enrolled.
    numbers = list(itertools.islice(_generate_free_numbers(study, until_visit), count))
    codes = [_make_code(number) for number in numbers]
    # Enrol them all here, in order, so that no assignment depends on the workers' speed.
    entries = [
        enrol(study, code, SIMULATED, _choose_group(study, number), coming=codes)
        for number, code in zip(numbers, codes, strict=True)
    ]
    # Those with no cues go last, since they take their time from the others.
    uncued = [entry.participant for entry in entries if is_uncued(study, entry)]
    waves = [entry.participant for entry in entries if not is_uncued(study, entry)], uncued
    return _simulate_waves(study, waves, order)


def _make_code(number: int) -> str:
    return f"sim{number:03d}"


def _choose_group(study: Study, number: int) -> str:
    if not study.protocol.records_reference:
        return ""
    one_expert_in = 4 if study.protocol.default_group else 2
    return EXPERT if number % one_expert_in == 1 else NOVICE


def _simulate_waves(study: Study, waves: Sequence[list[str]], order: _Order) -> Iterator[str]:
    count = count_workers(sum(map(len, waves)), _SESSIONS_PER_PROCESS)
    with Workers[str](count, __name__, study.folder, json.dumps(order)) as workers:
        for wave in waves:
            workers.submit(*wave)
            yield from workers.finish(partial(_simulate, study, order))


def _generate_free_numbers(study: Study, until_visit: int | None) -> Iterator[int]:
    """Yield the numbers of unused codes, and of those whose simulation was cut short."""
    taken = {
        entry.participant.casefold()
        for entry in read_register(study)
        if entry.source != SIMULATED
        or study.recording_path(entry.participant).exists()
        or is_withdrawn(study, entry.participant)
        or (until_visit and _has_finished_visit(study, entry.participant, until_visit))
    }
    first = 1 + _CODES_PER_PC * (read_share(study).pc - 1)  # So that two PCs' can be merged.
    return (number for number in itertools.count(first) if _make_code(number) not in taken)


def _has_finished_visit(study: Study, code: str, number: int) -> bool:
    recording = _read_outline(study, code)
    return recording is not None and _has_reached(recording, number)


def _simulate(study: Study, order: _Order, code: str) -> str:
    simulate_session(study, code, order.seed, order.learning, until_visit=order.until_visit)
    return code


def run_worker(folder: str, order: str) -> None:
    serve(partial(_simulate, Study.open(Path(folder)), _Order(*json.loads(order))))
