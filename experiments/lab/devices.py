"""The real window and a tracker: opening them, and checking each as it opens."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial

from experiments.lab.readiness import (
    FAILED,
    NOTE,
    OK,
    WAIVED,
    Check,
    changes,
    cues,
    hardware,
    materials,
)
from experiments.lab.rig import follow_screen
from experiments.lab.seating import guide_into_view
from experiments.lab.trackers import SimulatedDriver, find_driver
from experiments.session import screens
from experiments.session.devices import Devices
from experiments.session.launch import run_session
from experiments.study.folder import Study
from experiments.study.manifest import Rig
from experiments.study.participants import check_code
from highlighter.clock import use_fine_timers
from highlighter.display.monitors import list_monitors
from highlighter.display.window import Window, open_window
from highlighter.errors import InputError
from highlighter.notes import notes_for
from highlighter.operator_view.link import open_view
from highlighter.recording.model import REAL, Recording
from highlighter.sources import MOUSE_SOURCE, REHEARSAL
from highlighter.tracking.base import GAZE_COLUMNS
from highlighter.tracking.calibration import OwnProcedure
from highlighter.tracking.driver import Driver
from highlighter.tracking.own import OwnDriver, Tracker
from highlighter.tracking.rate import find_true_rate_hz

add_note = notes_for(__name__)

OWN = "own"  # A tracker that the lab's own script supplies.


@dataclass(frozen=True)
class Setup:
    """The rig and the operator's choices, for one check or one session."""

    rig: Rig
    tracker: str  # The rig's, a stand-in, or OWN.
    _: KW_ONLY
    rehearsal: bool = False
    accept_changes: bool = False
    early: bool = False
    operator_view: bool = True
    seed: int = 0
    own_tracker: Tracker | None = None

    @property
    def driver(self) -> type[Driver]:
        if self.own_tracker is not None:
            return OwnDriver
        driver = find_driver(self.tracker)
        if driver.stand_in and self.tracker == self.rig.tracker:
            raise InputError(
                f"The rig's tracker in study.toml is {self.tracker}, which is not a real tracker. "
                "Name the real one with `highlighter check --tracker`."
            )
        return driver

    @property
    def has_tracker(self) -> bool:
        return self.driver.gives_gaze

    @property
    def source(self) -> str:
        """The session's label: real, or the kind of rehearsal."""
        rehearsed = self.driver.find_rehearsal_source(**self._driver_options)
        return rehearsed or (REHEARSAL if self.rehearsal else REAL)

    def connect_tracker(self, study: Study, participant: str, group: str) -> Driver:
        if self.own_tracker is not None:
            return OwnDriver(self.own_tracker)
        if self.driver is SimulatedDriver:
            return SimulatedDriver(study, participant, group, self.seed)
        return self.driver(**self._driver_options)

    @property
    def _driver_options(self) -> dict[str, str | float | None]:
        return {name: getattr(self.rig, name) for name in self.driver.options}


def run_in_window(study: Study, participant: str, setup: Setup, group: str = "") -> Recording:
    devices = partial(_open_checked_devices, study, check_code(participant), setup)
    return run_session(study, participant, setup.source, devices, group, early=setup.early)


def check_all(study: Study, setup: Setup) -> Iterator[Check]:
    with Lab(study, setup) as lab:
        yield from lab.run_checks()


@contextmanager
def _open_checked_devices(study: Study, code: str, setup: Setup, group: str) -> Iterator[Devices]:
    if setup.source == REAL:
        follow_screen(study)
    with Lab(study, setup, code, group) as lab:
        passed = []
        for check in lab.run_checks():
            if check.status == FAILED:
                raise lab.error or InputError(check.detail)
            # `highlighter check` cannot open a lab's own tracker, so a rehearsal is its test.
            if check.status == NOTE or (check.status == WAIVED and setup.own_tracker):
                add_note(f"{check.check}: {check.detail}")
            passed.append(check._asdict())
        yield replace(lab.open_operator_view(), checks=passed)


class Lab(ExitStack):
    """Opens the window and the tracker while it checks them, and closes them when it ends."""

    def __init__(self, study: Study, setup: Setup, participant: str = "", group: str = "") -> None:
        super().__init__()
        self.devices: Devices | None = None
        self.error: InputError | None = None
        self._study, self._setup = study, setup
        self._participant, self._group = participant, group
        self._is_rehearsal = setup.source != REAL
        self._waives_rig = self._is_rehearsal or not setup.has_tracker
        self._changes = changes.Changes(
            study, participant, is_rehearsal=self._is_rehearsal, is_accepted=setup.accept_changes
        )
        self._driver: Driver | None = None
        self._window: Window | None = None
        self._has_opened_view = False

    def run_checks(self) -> Iterator[Check]:
        """Yield every check that can be made. The quick ones come before any window opens."""
        study = self._study
        parts: dict[str, Callable[[], Iterator[Check]]] = {
            "Reference": lambda: materials.check_reference(study, is_waived=self._is_rehearsal),
            "Rig": lambda: materials.check_rig(study, is_waived=self._waives_rig),
            "Scale": lambda: materials.check_scale(study),
            "Primary test": lambda: materials.check_primary(study),
            "Earlier sessions": self._changes.check_study,
            "Tracker": self._connect_tracker,
            "Images": lambda: cues.check_images_and_cues(study),
            "Window": self._open_window,
            "Gaze": self._start_stream,
            "Disk": self._check_disk,
        }
        for name, part in parts.items():
            try:
                yield from part()
            except InputError as error:
                self.error = error
                yield Check(name, FAILED, str(error))

    def open_operator_view(self) -> Devices:
        """Return the devices with the view, if there is a monitor for it. It opens only once."""
        devices = self.devices
        assert devices is not None
        others = [each for each in list_monitors() if each.number != self._setup.rig.monitor]
        if self._has_opened_view or not (others and self._setup.operator_view):
            return devices
        at_px, tracker = (others[0].left_px, others[0].top_px), devices.tracker
        images, screen = self._study.picture_paths, devices.display.screen
        view = open_view(screen, at_px, images, tracker.head, tracker.info.rate_hz)
        self.devices = replace(devices, operator=self.enter_context(view))
        self._has_opened_view = True
        return self.devices

    def _connect_tracker(self) -> Iterator[Check]:
        self._driver = self._setup.connect_tracker(self._study, self._participant, self._group)
        if self._participant:
            self._driver.keep_own_files(self._study.tracker_files_path(self._participant))
        if not self._driver.gives_gaze and self._study.protocol.needs_gaze:
            raise InputError(
                "This protocol needs gaze. Name a tracker with --tracker. To try the study "
                "without one, add --tracker mouse."
            )
        yield from ()  # It only raises: the tracker's own line comes once it streams.

    def _open_window(self) -> Iterator[Check]:
        study, setup = self._study, self._setup
        opening = open_window(
            study.manifest.screen,
            study.load_picture,
            show_pointer=setup.source == MOUSE_SOURCE,
            monitor=setup.rig.monitor,
            photodiode=setup.rig.photodiode,
        )
        self.enter_context(use_fine_timers())
        self._window = self.enter_context(opening)
        self._window.set_background(study.protocol.background_grey)
        if study.protocol.states_background:
            self._window.stated_grey = study.protocol.background_grey
        yield from hardware.check_window(study, self._window, is_waived=self._waives_rig)

    def _start_stream(self) -> Iterator[Check]:
        window, driver, stated = self._window, self._driver, self._study.manifest.screen
        if window is None or driver is None:
            return
        tracker, clock, display = self.enter_context(driver.open(window))
        self.devices = Devices(tracker, display or window, clock)
        info, is_waived = tracker.info, self._is_rehearsal
        names = (info.details.get(name) for name in ("model", "serial_number"))
        yield Check("Tracker", OK, " ".join([info.kind, *(str(name) for name in names if name)]))
        if driver.gives_gaze and not driver.stand_in:
            yield from self._changes.check_rig(info)
            stream = self._listen(self.devices)
            driver.check_latencies(stream.latencies_ms)
            yield from hardware.check_timing(stream, info.rate_hz, is_waived=is_waived)
            if true_hz := find_true_rate_hz(stream.captured_ms, info.rate_hz):
                tracker.info = tracker.info.correct_rate(true_hz)
            yield hardware.check_display_area(info.display_cm, stated, is_waived=is_waived)
            can_wait = is_waived or bool(self._participant)
            yield hardware.check_distance(stream, stated, can_wait=can_wait)

    def _listen(self, devices: Devices) -> hardware.StreamMeasures:
        """Measure the stream. Before a session, guide the head for as long as that is in vain."""
        tracker, display, protocol = devices.tracker, devices.display, self._study.protocol
        can_guide = self._participant and not isinstance(tracker.calibrator, OwnProcedure | None)

        def measure() -> hardware.StreamMeasures:
            display.sketch(screens.draw_text(display.screen, protocol.pause_text))
            display.flip()
            return hardware.measure_stream(tracker, devices.clock)

        stream = measure()
        is_in_vain = find_true_rate_hz(stream.captured_ms, tracker.info.rate_hz) is None
        while can_guide and is_in_vain:
            guide_into_view(self.open_operator_view(), protocol, self._participant)
            stream = measure()
            is_in_vain = stream.is_too_thin  # If it is still uneven, that is the tracker's fault.
        return stream

    def _check_disk(self) -> Iterator[Check]:
        info = self.devices and self.devices.tracker.info
        rate_hz, extra = (info.rate_hz, info.extra_columns) if info else (60, ())
        yield materials.check_disk(self._study, rate_hz, len(GAZE_COLUMNS + extra))
