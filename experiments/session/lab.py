"""A session in the real window, with a Tobii, the mouse or a simulated participant."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from experiments.participants import REAL
from experiments.session.engine import Devices
from experiments.session.launch import run_session
from experiments.simulation import DEFAULT_LEARNING
from experiments.simulation.participant import simulated_devices
from experiments.study import Study, require_fit
from highlighter.clock import system_clock_ms
from highlighter.display.window import Window, open_window
from highlighter.errors import InputError
from highlighter.expertise.reference import SIMULATED
from highlighter.geometry import Screen
from highlighter.recording.model import Recording
from highlighter.trackers.mouse import MouseTracker
from highlighter.trackers.tobii import Tobii

_WIDTH_TOLERANCE = 0.03


def run_in_window(
    study: Study, participant: str, tracker: str, rehearsal: bool = False, seed: int = 0
) -> Recording:
    if tracker == "sim":
        source, devices = SIMULATED, partial(_simulated, study, participant, seed)
    elif tracker == "mouse":
        source, devices = "mouse", partial(_mouse, study)
    else:
        source, devices = "rehearsal" if rehearsal else REAL, partial(_tobii, study, rehearsal)
    return run_session(study, participant, source, devices)


@contextmanager
def _window(study: Study, show_pointer: bool = False) -> Iterator[Window]:
    sizes_px = {name: study.scanpaths.size_px[name] for name in sorted(study.assigner.pool)}
    for stimulus in sizes_px:
        study.load_image(stimulus)  # A broken image must not turn up halfway through.
    with open_window(study.manifest.screen, study.load_image, show_pointer) as window:
        width_px, height_px = window.screen.size_px
        fix = f"Use a larger screen, or make the study with --screen {width_px}x{height_px} --fit."
        require_fit(sizes_px, window.screen, fix)
        yield window


@contextmanager
def _simulated(study: Study, participant: str, seed: int) -> Iterator[Devices]:
    with _window(study) as window:
        yield simulated_devices(study, participant, seed, DEFAULT_LEARNING, window, system_clock_ms)


@contextmanager
def _mouse(study: Study) -> Iterator[Devices]:
    with _window(study, show_pointer=True) as window:
        yield Devices(MouseTracker(window.pointer_px, system_clock_ms), window, system_clock_ms)


@contextmanager
def _tobii(study: Study, rehearsal: bool) -> Iterator[Devices]:
    tobii = Tobii()
    with _window(study) as window:
        if not rehearsal:
            _require_stated_screen(study.manifest.screen, window.screen, tobii.display_width_cm)
        with tobii.streaming(window.screen.size_px) as tracker:
            yield Devices(tracker, window, tobii.clock_ms)


def _require_stated_screen(stated: Screen, found: Screen, tracker_width_cm: float) -> None:
    if found.size_px != stated.size_px:
        raise InputError(
            f"The study is for a {stated.width_px}x{stated.height_px} screen, but the window has "
            f"{found.width_px}x{found.height_px}. Make the tracker's screen the main one, at its "
            "own resolution and 100% scaling."
        )
    if abs(tracker_width_cm / stated.width_cm - 1) > _WIDTH_TOLERANCE:
        raise InputError(
            f"The study is for a screen {stated.width_cm:g} cm wide, but the Tobii is set up for "
            f"{tracker_width_cm:.1f} cm. Measure it, and correct the display setup in Tobii Pro "
            "Eye Tracker Manager or make the study with that --screen-width-cm."
        )
