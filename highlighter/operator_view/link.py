"""The session's end of the operator's view. Two threads talk to it, so no frame waits for it."""

import math
import subprocess
import sys
import textwrap
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from highlighter.clock import read_system_clock_ms
from highlighter.display.base import BLANK, Scene
from highlighter.display.shapes import Shape
from highlighter.geometry import Screen
from highlighter.notes import notes_for
from highlighter.operator_view.base import Operator, Status
from highlighter.operator_view.history import LOSS_WINDOW_MS
from highlighter.operator_view.messages import HEARTBEAT, KEY_PREFIX, Update, ViewSetup, pack
from highlighter.processes import make_python_command
from highlighter.queues import drain
from highlighter.tracking.base import GAZE_COLUMNS, Head, Sample

add_note = notes_for(__name__)

_PERIOD_S = 0.05
_STARTING_MS = 20_000.0  # For this long, a view that has yet to open counts as open.
_FROZEN_MS = 5000.0  # After this long without a heartbeat, it no longer does.
_CATCH_UP = 4  # A backlog goes out over several updates, so that none holds the GIL for long.

# Ctrl-C reaches every process of the terminal, and is for the session to answer.
_PROGRAM = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.tracebacklimit = 0; "
if sys.platform == "win32":
    _CREATION_FLAGS = subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _CREATION_FLAGS = 0
    _PROGRAM += "import os; os.nice(10); "
_PROGRAM += "from highlighter.operator_view.app import main; main()"


@contextmanager
def open_view(
    screen: Screen,
    at_px: tuple[int, int],
    image_paths: Mapping[str, Path],
    head: Callable[[], Head],
    rate_hz: float,
) -> Iterator[Operator]:
    """Open the view on the monitor whose top left is `at_px`, without waiting for it."""
    uris = {name: path.absolute().as_uri() for name, path in image_paths.items()}
    try:
        process = subprocess.Popen(
            make_python_command(_PROGRAM),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            creationflags=_CREATION_FLAGS,
        )
    except OSError as error:
        _note_failure(str(error))
        process = None
    if process is None:
        yield Operator()
        return

    link = _Link(head, rate_hz)
    threads = [
        threading.Thread(target=work, args=arguments, name="operator view", daemon=True)
        for work, arguments in (
            (link.send, (process.stdin, ViewSetup(screen, at_px, uris, rate_hz))),
            (link.listen, (process.stdout, process.wait)),
        )
    ]
    for thread in threads:
        thread.start()
    try:
        yield link
    finally:
        link.closing.set()
        process.kill()  # It has nothing to save, and a frozen one would heed nothing milder.
        for thread in threads:
            thread.join(timeout=2)


class _Link(Operator):
    def __init__(self, head: Callable[[], Head], rate_hz: float) -> None:
        self.closing = threading.Event()
        self._head = head
        self._has_tracker = rate_hz > 0
        self._samples: deque[Sample] = deque(maxlen=math.ceil(rate_hz * LOSS_WINDOW_MS / 1000))
        self._most_samples = math.ceil(_CATCH_UP * rate_hz * _PERIOD_S)
        self._keys: deque[str] = deque(maxlen=64)
        self._status = Status()
        self._heard_ms: float | None = None
        self._open_until_ms = read_system_clock_ms() + _STARTING_MS
        # Replaced whole, so that the sender never pairs one scene with another's cue.
        self._shown: tuple[Scene, int | None, bool, tuple[Shape, ...], float]
        self._shown = BLANK, None, False, (), 0.0

    @property
    def is_open(self) -> bool:
        return read_system_clock_ms() < self._open_until_ms

    def frame(
        self, scene: Scene, lit: int | None, shapes: Sequence[Shape], samples: Sequence[Sample]
    ) -> None:
        now_ms = read_system_clock_ms()
        if samples or self._heard_ms is None or not self._has_tracker:
            self._samples.extend(samples)
            self._heard_ms = now_ms
        cue = self._shown[1] if lit is None and scene is self._shown[0] else lit
        self._shown = scene, cue, lit is not None, tuple(shapes), now_ms - self._heard_ms

    def tell(self, status: Status) -> None:
        self._status = status

    def keys(self) -> list[str]:
        return drain(self._keys)

    def send(self, pipe: IO[bytes], setup: ViewSetup) -> None:
        try:
            with suppress(OSError), pipe:  # The view has gone, and `listen` says why.
                pipe.write(pack(setup))
                while not self.closing.wait(_PERIOD_S):
                    pipe.write(pack(self._make_update()))
                    pipe.flush()
        except Exception as error:  # Such as the tracker's, from `head`. The view has closed.
            _note_failure(f"{type(error).__name__}: {error}")

    def listen(self, pipe: IO[bytes], exit_status: Callable[[], int]) -> None:
        complaints: deque[str] = deque(maxlen=12)
        with pipe:
            for raw in pipe:
                line = raw.decode(errors="replace").strip()
                if line.startswith(KEY_PREFIX):
                    self._keys.append(line.removeprefix(KEY_PREFIX))
                elif line == HEARTBEAT:
                    self._open_until_ms = read_system_clock_ms() + _FROZEN_MS
                else:
                    complaints.append(line)
        self._open_until_ms = -math.inf
        status = exit_status()
        if status and not self.closing.is_set():
            cause = textwrap.shorten(" ".join(complaints), 300, placeholder=" ...")
            _note_failure(cause or f"it was ended with status {status}")

    def _make_update(self) -> Update:
        count, columns = min(len(self._samples), self._most_samples), len(GAZE_COLUMNS)
        samples = [self._samples.popleft()[:columns] for _ in range(count)]
        return Update(*self._shown, samples, self._head(), self._status)


def _note_failure(cause: str) -> None:
    on_linux = " and scripts/debian-packages.sh python3" if sys.platform == "linux" else ""
    add_note(
        f"The session goes on without the operator's view ({cause}). Your messages now appear on "
        "the participant's screen. If the view never opens, check the second monitor, and in the "
        f'project\'s folder run: pip install ".[lab]"{on_linux}'
    )
