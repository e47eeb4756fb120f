import gc
import math
import os
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageGrab

from experiments.protocol.cue_settings import Cue
from highlighter.cueing.settings import VariedCue
from highlighter.display.base import BLANK, Picture, Scene
from highlighter.display.shapes import BAD, GOOD, LEFT_EYE, RIGHT_EYE, Disc, Label, Line, Target
from highlighter.geometry import Screen
from highlighter.operator_view import link
from highlighter.operator_view.base import Status
from highlighter.operator_view.history import History
from highlighter.operator_view.messages import Update
from highlighter.operator_view.readings import describe_alert, describe_progress, take_readings
from highlighter.processes import make_python_command
from highlighter.tracking.base import Head
from tests.support.two_monitors import start_two_monitors

psutil = pytest.importorskip("psutil")
pytest.importorskip("PyQt6")

SCREEN = Screen(width_px=1000, height_px=600, width_cm=27)
AT_PX = (1000, 0)
NAN = math.nan
LEFT_HALF, RIGHT_HALF, RED = (10, 200, 10), (200, 10, 200), (255, 0, 0)
CUED = Scene(Picture("Zoë", (800, 400)), cues_px=((100, 100), (700, 300)))
SESSION = """
import time
from highlighter.geometry import Screen
from highlighter.operator_view.link import open_view
from highlighter.tracking.base import Head
with open_view(Screen(), (1000, 0), {}, Head, 60) as view:
    try:
        time.sleep(100)
    except KeyboardInterrupt:
        print("interrupted", flush=True)
        while not view.keys():
            time.sleep(0.01)
"""


@pytest.fixture
def monitors(monkeypatch):
    if not all(map(shutil.which, ("Xvfb", "xdotool", "xrandr"))):
        pytest.skip("needs Xvfb, xdotool and xrandr")
    with start_two_monitors(SCREEN.size_px, (1280, 720)) as environment:
        monkeypatch.setenv("DISPLAY", environment["DISPLAY"])
        yield


@pytest.fixture
def opened(monitors, tmp_path, monkeypatch):
    """Return a function that opens a view; the result has it and its process."""
    pixels = np.empty((400, 800, 3), np.uint8)
    pixels[:, :400], pixels[:, 400:] = LEFT_HALF, RIGHT_HALF
    paths = {"Zoë": tmp_path / "Zoë #1 100%.png"}
    Image.fromarray(pixels).save(paths["Zoë"])
    # On a busy machine a view at low priority could take minutes.
    monkeypatch.setattr(link, "_PROGRAM", link._PROGRAM.replace("nice(10)", "nice(1)"))
    with ExitStack() as stack:

        def open_(at_px=AT_PX, head=Head, rate_hz=60):
            before = set(psutil.Process().children())
            view = stack.enter_context(link.open_view(SCREEN, at_px, paths, head, rate_hz))
            (process,) = set(psutil.Process().children()) - before
            return SimpleNamespace(view=view, process=process, close=stack.close)

        yield open_


def until(condition):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.strip()


def window():
    return xdotool("search", "--onlyvisible", "--name", "Operator's view")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def where(rgb, box=(1000, 0, 2280, 720)):
    """Return the (x, y) of every pixel of this colour on the operator's monitor."""
    pixels = np.asarray(ImageGrab.grab(box, xdisplay=os.environ["DISPLAY"]))
    return np.argwhere((pixels == rgb).all(axis=2))[:, ::-1] + box[:2]


def run_frames(view, count):
    for frame in range(count):
        view.frame(CUED, 0, (), [(frame * 20.0 + i, *[float(i)] * 30) for i in range(20)])
        view.tell(Status(trials_done=frame))
        view.keys()


@pytest.mark.parametrize("scaling", ["1", "1.5"])
def test_it_mirrors_the_screen_on_the_other_monitor(opened, monkeypatch, scaling):
    monkeypatch.setenv("QT_SCALE_FACTOR", scaling)
    view = opened().view
    view.frame(CUED, None, (), [])
    until(lambda: len(where(RIGHT_HALF)))
    low, high = where(LEFT_HALF).min(axis=0), where(RIGHT_HALF).max(axis=0) + 1
    scale = (high - low)[0] / 800
    assert (high - low)[1] / 400 == pytest.approx(scale, abs=0.01)
    assert len(where((0, 0, 0), (0, 0, *SCREEN.size_px))) == 1000 * 600

    def in_image(rgb):
        return (where(rgb, (*low, *high)) - low) / scale

    view.frame(CUED, 1, (), [])  # A flash that falls between two updates still counts.
    disc = Target((np.int64(500), np.float32(450)), 20, GOOD)
    shapes = [disc, Disc((0, 0), 5), Line((0, 0), (9, 9)), Label("<b>", (50, 50), (90, 30), 20)]
    view.frame(CUED, None, shapes, [(0.0, 300.0, 400.0, 600.0, 150.0, 3.1)])
    until(lambda: len(in_image(LEFT_EYE)))
    assert in_image(LEFT_EYE).mean(axis=0) == pytest.approx((200, 300), abs=4)
    assert in_image(RIGHT_EYE).mean(axis=0) == pytest.approx((500, 50), abs=4)
    assert in_image(GOOD).mean(axis=0) == pytest.approx((400, 350), abs=4)
    radii_px = np.hypot(*(in_image(RED) - (700, 300)).T)
    assert radii_px == pytest.approx(1.25 * SCREEN.px_per_deg, abs=6)

    view.frame(CUED, 1, (), [])
    until(lambda: np.hypot(*(in_image(RED) - (700, 300)).T).min() < 3)

    view.tell(Status(has_prompt=True))  # Gaze would cover the operator's figures.
    until(lambda: not len(in_image(LEFT_EYE)))
    view.tell(Status())

    view.frame(Scene(Picture("Zoë", (800, 400), (400, 800))), None, (), [])
    until(lambda: not len(where(LEFT_HALF)))
    assert in_image(RIGHT_HALF).min(axis=0) == pytest.approx((400, 0), abs=4)
    assert not len(in_image(RED))


def test_it_shows_a_cues_own_look_and_needs_no_tracker(opened):
    view = opened(rate_hz=0).view
    cue = VariedCue(sds_deg=(0.25, 1), colours_rgb=(RED, (1, 2, 250)))
    view.frame(Scene(CUED.picture, cues_px=((0, 0), (400, 200)), cue=cue), 1, (), [])
    until(lambda: len(where((1, 2, 250))))
    scale = np.ptp(where(LEFT_HALF)[:, 0]) / 400
    width_px = np.ptp(where((1, 2, 250))[:, 0]) / scale
    assert width_px == pytest.approx(2 * 2 * SCREEN.px_per_deg, abs=6)

    # A cross that waits for gaze carries the protocol's cue, with all that it adds.
    view.frame(Scene(cross=True, cue=Cue(size="spread")), None, (), [])
    assert view._make_update().silent_ms == 0
    until(lambda: not len(where(LEFT_HALF)))
    view.tell(Status(background_grey=201))
    until(lambda: len(where((201, 201, 201))) > 100_000)
    grey_px = where((201, 201, 201))
    assert where((0, 0, 0), (*grey_px.min(axis=0), *grey_px.max(axis=0))).mean(
        axis=0
    ) == pytest.approx(grey_px.mean(axis=0), abs=3)
    assert window()


def test_an_alert_stands_out_until_it_is_over(opened):
    view = opened().view
    view.tell(Status(title="long " * 99, alert="Recalibrate."))
    until(lambda: len(where(BAD)) > 20_000)
    view.tell(Status())
    until(lambda: not len(where(BAD)))


def test_keys_come_back_once_each(opened):
    view = opened().view
    xdotool("windowfocus", "--sync", until(window))
    xdotool("keydown", "q", "sleep", "1", "keyup", "q")
    xdotool("key", "ctrl+c", "F5", "a", "Z", "7", "space", "Return", "Left", "F2", "F3", "Escape")
    keys = []
    until(lambda: keys.extend(view.keys()) or "escape" in keys)
    assert keys == ["q", "ctrl+c", "a", "z", "7", "space", "return", "left", "f2", "f3", "escape"]


def test_it_asks_not_to_be_given_the_keyboard(opened):
    if not shutil.which("xprop"):
        pytest.skip("needs xprop")
    opened()
    command = ["xprop", "-id", until(window), "_NET_WM_USER_TIME"]
    assert subprocess.check_output(command, text=True).strip().endswith("= 0")
    hints = subprocess.check_output([*command[:-1], "WM_HINTS"], text=True)
    assert "input focus: False" in hints  # Nor after a click.


@pytest.mark.parametrize("ending", ["closed", "killed", "unplugged"])
def test_the_session_outlives_it(opened, caplog, ending):
    it = opened()
    until(window)
    if ending == "closed":
        close_window(int(window()))
    elif ending == "killed":
        it.process.kill()
    else:
        subprocess.run(["xrandr", "--delmonitor", "operator"], check=True)
    until(lambda: not it.process.is_running())
    assert not it.view.is_open
    run_frames(it.view, 1000)
    until(lambda: ending == "closed" or caplog.messages)
    it.close()
    assert len(caplog.messages) == (ending != "closed")
    assert ("unplugged" in caplog.text) == (ending == "unplugged")


def test_it_counts_as_open_while_it_starts_and_not_while_it_is_frozen(opened, monkeypatch):
    monkeypatch.setattr(link, "_FROZEN_MS", 300)
    it = opened()
    assert it.view.is_open
    until(lambda: not it.view.is_open)  # Its first heartbeat has come, and the next is late.
    until(lambda: it.view.is_open)
    it.process.suspend()
    until(lambda: not it.view.is_open)


def close_window(window_id):
    """Send what a window manager sends on a click on the close button."""
    program = f"""
from ctypes import byref
from pyglet.libs.x11 import xlib
display, event = xlib.XOpenDisplay(None), xlib.XEvent()
message = event.xclient
message.type, message.window, message.format = xlib.ClientMessage, {window_id}, 32
message.message_type = xlib.XInternAtom(display, b"WM_PROTOCOLS", 0)
message.data.l[0] = xlib.XInternAtom(display, b"WM_DELETE_WINDOW", 0)
xlib.XSendEvent(display, {window_id}, 0, 0, byref(event))
xlib.XSync(display, 0)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_frozen_view_costs_no_wait_and_no_memory(opened, caplog):
    it = opened(rate_hz=1200)
    until(window)
    it.process.suspend()
    gc.collect()
    gc.disable()
    tracemalloc.start()
    try:
        sizes = []
        for _ in range(12):  # Each update is 11 kB, so the pipe's 64 kB soon fill.
            run_frames(it.view, 300)
            time.sleep(0.06)
            sizes.append(tracemalloc.get_traced_memory()[0])
        assert gc.collect() == 0
    finally:
        tracemalloc.stop()
        gc.enable()
    assert sizes[-1] - sizes[0] < 500_000  # Keeping the samples would take 20 MB.

    it.process.resume()
    until(lambda: len(where(LEFT_HALF)))
    it.process.suspend()
    it.close()
    assert has_ended(it.process)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("monitor", "no monitor at (5000, 0)"),
        ("display", "could not connect to display"),
        ("qt", "PyQt6"),
        ("head", "ZeroDivisionError"),
    ],
)
def test_a_view_that_cannot_run_leaves_one_note(opened, monkeypatch, caplog, capfd, fault, cause):
    if fault == "display":
        monkeypatch.delenv("DISPLAY")
    if fault == "qt":
        monkeypatch.setattr(link, "_PROGRAM", "sys.modules['PyQt6'] = None; " + link._PROGRAM)
    it = opened(
        at_px=(5000, 0) if fault == "monitor" else AT_PX,
        head=(lambda: 1 / 0) if fault == "head" else Head,
    )
    until(lambda: caplog.messages and has_ended(it.process))
    run_frames(it.view, 100)
    it.close()
    (note,) = caplog.messages
    assert cause in note and "pip install" in note and "Traceback" not in note
    assert "Traceback" not in capfd.readouterr().err


def test_a_python_that_cannot_start_leaves_one_note(monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    with link.open_view(SCREEN, AT_PX, {}, Head, 60) as view:
        run_frames(view, 10)
    assert len(caplog.messages) == 1


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_it_goes_with_the_session_and_leaves_ctrl_c_to_it(monitors, ending):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        make_python_command(f"\n{SESSION}"), start_new_session=True, **pipes
    ) as run:
        try:
            xdotool("windowfocus", "--sync", until(window))
            (process,) = psutil.Process(run.pid).children()
            assert process.nice() > psutil.Process().nice()
            if ending == signal.SIGINT:
                os.killpg(run.pid, ending)  # As a terminal does.
                assert run.stdout.readline() == "interrupted\n"
                xdotool("key", "a")
                assert run.wait(60) == 0
        finally:
            run.kill()
        until(lambda: has_ended(process))
        assert run.stderr.read() == ""


@pytest.mark.parametrize("rate_hz", [60, 1200])
def test_loss_counts_invalid_samples_and_those_that_never_came(rate_hz):
    def second(number, right=1.0):
        return [(1000 * (number + i / rate_hz), 1.0, 1.0, right, right) for i in range(rate_hz)]

    def losses(samples, silent_ms=0):
        return pytest.approx([eye.loss for eye in history.add(samples, silent_ms)], abs=0.01)

    history = History(rate_hz)
    assert [eye.loss for eye in history.add([], 900)] == [None, None]
    assert losses(second(7)) == [0, 0]
    assert losses(second(8, right=NAN)) == [0, 1 / 2]
    assert [bool(len(eye.trail_px)) for eye in history.add([], 0)] == [True, False]
    assert losses(second(10)) == [1 / 3, 2 / 3]
    assert losses([], silent_ms=2500) == [5 / 6, 5 / 6]
    assert losses([], silent_ms=9000) == [1, 1]
    assert not len(history.add([], 9000)[0].trail_px)
    assert losses(second(20) + second(21) + second(22)) == [0, 0]


def test_the_figures_in_words():
    status = Status(trials_done=3, trials_total=9, left_ms=150_001, accuracy_deg=0.5, drift_deg=1.2)
    update = Update(CUED, 1, False, (), 2100, [], Head(distance_cm=72), status)
    shown = take_readings(update, History(60).add([(0, 1, 1, NAN, NAN)], 0), SCREEN)
    assert shown == {
        "distance": ("72 cm, too far", True),
        "left": ("0%", False),
        "right": ("100%", True),
        "accuracy": ("0.50°", False),
        "drift": ("1.20°", True),
        "cue": ("2 of 2", False),
    }
    assert describe_alert(update) == "No gaze has arrived for 2 s."
    asking = replace(status, alert="The tracker sends nothing.", has_prompt=True)
    assert describe_alert(replace(update, status=asking)) == "The tracker sends nothing."
    assert describe_progress(status) == "3 of 9 trials done, about 3 min left"


def test_a_silent_tracker_shows_without_being_told(opened):
    view = opened().view
    until(lambda: view.frame(BLANK, None, (), []) or len(where(BAD)) > 20_000)
    view.frame(BLANK, None, (), [(0.0, 1.0, 1.0, 1.0, 1.0)])
    until(lambda: not len(where(BAD)))
