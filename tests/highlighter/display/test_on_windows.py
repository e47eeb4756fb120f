"""The window's calls to Windows, on fakes that follow Microsoft's pages and pyglet 1.4.11."""

import ctypes
import runpy
import sys
from collections import Counter
from types import SimpleNamespace

import pytest

from experiments.lab.readiness import FAILED, OK, WAIVED, hardware
from experiments.lab.readiness.frame_timing import check_display_scale, check_refresh
from highlighter.display import awake, monitors
from highlighter.display.refresh import Refresh
from tests.support.paths import ROOT

WINDOWS = SimpleNamespace(platform="win32")
HANDLE = 0x1_0000_0004  # It does not fit the C int that ctypes assumes.
DISPLAY_REQUIRED, SYSTEM_REQUIRED = 0, 1


def as_received(argument):
    return argument.value if isinstance(argument, ctypes.c_void_p) else ctypes.c_int(argument).value


class Kernel32:
    """Power requests, as on the pages of PowerCreateRequest and REASON_CONTEXT."""

    def __init__(self, is_refusing):
        self.counts, self.is_open = Counter(), False

        def create(pointer):
            assert ctypes.sizeof(pointer.contents) == 32  # On 64 bits, with the whole union.
            header = ctypes.cast(pointer, ctypes.POINTER(ctypes.c_uint32))[:2]
            self.reason = ctypes.cast(pointer, ctypes.POINTER(ctypes.c_wchar_p))[1]
            self.is_open = header == [0, 1] and not is_refusing
            return create.restype(HANDLE if self.is_open else -1).value

        create.restype = ctypes.c_int
        self.PowerCreateRequest = create

    def PowerSetRequest(self, handle, kind):
        self.counts[kind] += (is_valid := self.is_open and as_received(handle) == HANDLE)
        return int(is_valid)

    def PowerClearRequest(self, handle, kind):
        self.counts[kind] -= self.is_open and as_received(handle) == HANDLE

    def CloseHandle(self, handle):
        self.is_open &= as_received(handle) != HANDLE


@pytest.mark.parametrize("is_refusing", [False, True])
def test_the_screen_saver_is_held_off_until_the_window_closes(monkeypatch, caplog, is_refusing):
    kernel32 = Kernel32(is_refusing)
    monkeypatch.setattr(awake, "sys", WINDOWS)
    monkeypatch.setattr(ctypes, "WinDLL", {"kernel32": kernel32}.get, raising=False)
    with pytest.raises(KeyboardInterrupt), awake.keep_awake(None) as nudge:
        nudge()
        held = +kernel32.counts
        raise KeyboardInterrupt
    assert held == ({} if is_refusing else {DISPLAY_REQUIRED: 1, SYSTEM_REQUIRED: 1})
    assert ("Turn both off" in caplog.text) == is_refusing
    assert "highlighter" in kernel32.reason
    assert not kernel32.is_open and not any(kernel32.counts.values())


def find_second_monitor(monkeypatch, rate_hz):
    """Return the monitor to the left of a laptop's own, which runs at 144 Hz."""

    def make_screen(x, width, height, rate):
        mode = SimpleNamespace(width=width, height=height, rate=rate)
        return SimpleNamespace(x=x, y=0, width=width, height=height, get_mode=lambda: mode)

    screens = [make_screen(-1920, 1920, 1200, rate_hz), make_screen(0, 2560, 1440, 144)]
    canvas = SimpleNamespace(get_display=lambda: SimpleNamespace(get_screens=lambda: screens))
    monkeypatch.setattr(monitors, "sys", WINDOWS)
    monkeypatch.setattr(monitors, "_import_pyglet", lambda: SimpleNamespace(canvas=canvas))
    return monitors.find_monitor(2)[0]


@pytest.mark.parametrize(
    ("mode_hz", "measured_hz", "status", "words"),
    [
        (60, 144, FAILED, "144.00 Hz, but monitor 2 (1920x1200) is set to 60 Hz"),
        (144, 60, FAILED, "make the participant's monitor the main one"),
        (60, 30, FAILED, "driver may limit them"),
        (75, 72, FAILED, "set to 75 Hz"),
        (60, 59.94, OK, "set to 60 Hz"),
        (59, 59.97, OK, "set to 59 Hz"),  # Windows rounds down.
        (239, 239.96, OK, "set to 239 Hz"),
        (0, 60, OK, "Make sure that this is the monitor's own rate"),  # "The hardware's default".
        (1, 60, OK, "Make sure that this is the monitor's own rate"),
    ],
)
def test_the_refresh_must_be_the_monitors_own(monkeypatch, mode_hz, measured_hz, status, words):
    monitor = find_second_monitor(monkeypatch, mode_hz)
    measured = Refresh(1000 / measured_hz, is_synced=True)
    check = check_refresh(measured, monitor, is_waived=False)
    assert check.status == status
    assert words in check.detail
    assert check_refresh(measured, monitor, is_waived=True).status == status.replace(FAILED, WAIVED)


def test_the_monitors_rate_does_not_excuse_flips_that_do_not_wait(monkeypatch):
    monitor = find_second_monitor(monkeypatch, 60)
    check = check_refresh(Refresh(1000 / 60, is_synced=False), monitor, is_waived=False)
    assert check.status == FAILED
    assert "vertical sync" in check.detail


@pytest.mark.parametrize(
    ("dpi", "status", "words"), [(96, OK, "100%."), (120, FAILED, "125%"), (192, FAILED, "200%")]
)
def test_the_scale_must_be_100_percent(monkeypatch, dpi, status, words):
    monitor = find_second_monitor(monkeypatch, 60)
    user32 = SimpleNamespace(GetDpiForWindow=lambda hwnd: dpi if as_received(hwnd) == HANDLE else 0)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(user32=user32), raising=False)
    percent = monitors.read_scale_percent(SimpleNamespace(winHandle=SimpleNamespace(_hwnd=HANDLE)))
    check = check_display_scale(percent, monitor, is_waived=False)
    assert check.status == status
    assert words in check.detail
    assert check_display_scale(percent, monitor, is_waived=True).status != FAILED


def test_a_real_session_is_refused_for_each_fault_of_its_window(study_with, monkeypatch):
    study = study_with()
    window = SimpleNamespace(
        screen=study.manifest.screen,
        monitor=find_second_monitor(monkeypatch, 60),
        timing=Refresh(1000 / 144, is_synced=True),
        scaling_fault="",
        scale_percent=150,
        photodiode=None,
        find_missing_letters=lambda text: "",
    )
    checks = hardware.check_window(study, window, is_waived=False)
    assert [each.check for each in checks if each.status == FAILED] == ["Refresh", "Display scale"]


@pytest.fixture
def make_controls(monkeypatch):
    # The package of pyglet's key names needs a screen to be imported.
    folder = pytest.importorskip("pyglet").__path__[0]
    key, mouse = (runpy.run_path(f"{folder}/window/{name}.py") for name in ("key", "mouse"))
    window = SimpleNamespace(key=SimpleNamespace(**key), mouse=SimpleNamespace(**mouse))
    monkeypatch.setitem(sys.modules, "pyglet.window", window)
    make_controls = runpy.run_path(str(ROOT / "highlighter/display/controls.py"))["Controls"]
    monkeypatch.setitem(make_controls.__init__.__globals__, "sys", WINDOWS)
    return make_controls


def test_the_pointer_hides_again_when_the_focus_comes_back(make_controls):
    handle = SimpleNamespace(dispatch_events=None, height=600, _has_focus=False, shown=[])
    # With no argument, pyglet works out whether the pointer should show.
    handle.set_mouse_platform_visible = lambda visible=False: handle.shown.append(visible)
    handle.set_exclusive_mouse = lambda exclusive: handle.set_mouse_platform_visible(not exclusive)
    make_controls(handle)
    handle.on_activate()  # WM_SETFOCUS makes these two calls.
    handle.set_exclusive_mouse(False)
    assert handle.shown == [False]


@pytest.mark.parametrize("was_granted", [True, False])
def test_the_focus_is_known_from_the_start_and_follows_the_events(make_controls, was_granted):
    handle = SimpleNamespace(dispatch_events=None, height=600, _has_focus=was_granted)
    controls = make_controls(handle)
    assert controls.has_focus == was_granted
    handle.on_activate()  # WM_SETFOCUS.
    assert controls.has_focus
    handle.on_deactivate()  # WM_KILLFOCUS.
    assert not controls.has_focus
