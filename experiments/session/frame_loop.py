"""One frame of a session, whatever is on screen: samples and keys in, a flip out, all recorded."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from experiments.protocol.screen_texts import ENGLISH
from experiments.session.devices import Devices
from highlighter.display.base import BLANK, CTRL, Scene
from highlighter.display.shapes import Shape
from highlighter.operator_view.base import (
    CALIBRATE_KEY,
    OPERATOR_KEYS,
    PAUSE_KEY,
    STOP_KEY,
    Status,
)
from highlighter.recording.journal import JournalWriter
from highlighter.recording.model import FOCUS_BACK, FOCUS_LOST
from highlighter.tracking.base import Sample
from highlighter.tracking.rate import find_true_rate_hz, is_wander

SILENT_MS = 1000.0  # Some trackers send nothing in a blink, so a short silence is no fault.
_ASK_AFTER_MS = 100.0  # Of silence. No tracker's period is as long.
LEAVE = "leave"  # The request of a participant who pressed the protocol's stop key.
_BACKGROUND_POLL_S = 0.1
# The operator's answers. The window gives one that is not asked for as the plain key, so they are
# always asked for: pressed once too often, it would answer for the participant.
_OPERATOR_ANSWERS = tuple(CTRL + key for key in (*"agrvy123456789", "return"))

_REQUEST_ALERTS = {
    PAUSE_KEY: "The session will pause after this trial.",
    CALIBRATE_KEY: "A calibration will begin after this trial.",
    STOP_KEY: ENGLISH.stop_pending,
}


class FrameLoop:
    """The only way to the tracker's samples, the keys and the flip, so that all is recorded."""

    def __init__(
        self, devices: Devices, journal: JournalWriter, leave_key: str | None = None
    ) -> None:
        self.tracker, self.display, self.clock = devices.tracker, devices.display, devices.clock
        self.journal = journal
        self.requests: Counter[str] = Counter()  # The keys that await an answer.
        self.status = Status(measured_rate_hz=devices.tracker.info.rate_hz)
        self.last_notice = ""  # From the tracker.
        self.operator = devices.operator
        self.records_gaze = True
        self._leave_key = leave_key
        self._request_keys = (*OPERATOR_KEYS, *filter(None, [leave_key]), *_OPERATOR_ANSWERS)
        self._samples_seen = 0
        self._fresh: list[Sample] = []  # Since the last flip.
        self._flip_ms = self._heard_ms = devices.clock()

    @property
    def silent_ms(self) -> float:
        """How long the tracker has neither sent a sample nor answered, as of the last flip."""
        is_awaited = self.tracker.info.rate_hz and not self._fresh
        return self._flip_ms - self._heard_ms if is_awaited else 0.0

    def excuse_silence(self) -> None:
        """Count silence from now, after a time in which the tracker was not meant to send."""
        self._flip_ms = self._heard_ms = self.clock()

    def follow_rate(self, samples: Sequence[Sample]) -> None:
        """Go by the rate of these samples from now on, if it is plainly another."""
        info = self.tracker.info
        rate_hz = find_true_rate_hz([sample[0] for sample in samples], info.rate_hz)
        if rate_hz and rate_hz != info.rate_hz:
            self.tracker.info = info.correct_rate(rate_hz)
            self.update_status(measured_rate_hz=rate_hz)
            if not (info.stated_rate_hz and is_wander(rate_hz, info.rate_hz)):
                change = f"from {info.rate_hz:g} to {rate_hz:g} Hz"
                self._note(f"The tracker's measured rate went {change}.")

    def poll(self) -> list[Sample]:
        """Record and return the samples that have arrived since the last call."""
        samples = self.tracker.poll()
        if self.records_gaze:
            for sample in samples:
                self.journal.add("samples", sample)
            self._samples_seen += len(samples)
        self._fresh += samples
        for notice in self.tracker.notices():
            self._note(notice)
        return samples

    def _note(self, notice: str) -> None:
        self.log("tracker", notice)
        self.last_notice = notice
        self.update_status(alert=notice)

    @contextmanager
    def poll_in_background(self) -> Iterator[None]:
        """Keep recording during slow work, since a crash loses samples that were not polled."""
        is_over = threading.Event()

        def keep_polling() -> None:
            while not is_over.wait(_BACKGROUND_POLL_S):
                self.poll()

        self.poll()
        with ThreadPoolExecutor(1) as executor:
            try:
                polling = executor.submit(keep_polling)
                yield
            finally:
                is_over.set()
        polling.result()

    def flip(
        self,
        scene: Scene = BLANK,
        lit: int | None = None,
        shapes: Sequence[Shape] = (),
        operator_shapes: Sequence[Shape] = (),
        private_shapes: Sequence[Shape] = (),
    ) -> float:
        """Show a frame, with cue number `lit` if any, and return the time of the flip.

        The operator's view shows `operator_shapes`, if there are any, in place of `shapes`. It
        never shows `private_shapes`.
        """
        self.journal.check()
        self.display.draw(scene, lit)
        if private_shapes:
            self.display.sketch(private_shapes)
        if shapes:
            self.display.sketch(shapes)
        self.display.flip()
        t_ms = self._flip_ms = self.clock()
        self.journal.add("flips", (t_ms, self._samples_seen, 0 if lit is None else lit + 1))
        if (has_focus := self.display.has_focus) != self.status.has_focus:
            self.log(FOCUS_BACK if has_focus else FOCUS_LOST)
            self.update_status(has_focus=has_focus)
        if bool(operator_shapes) != self.status.has_prompt:
            self.update_status(has_prompt=bool(operator_shapes))
        self.operator.frame(scene, lit, operator_shapes or shapes, self._fresh)
        if self._fresh:
            self._heard_ms, self._fresh = t_ms, []
        elif self.silent_ms > _ASK_AFTER_MS and self.tracker.has_answered():
            self._heard_ms = t_ms  # It is there, and sees no eyes.
        elif self.silent_ms > SILENT_MS:
            self.tracker.reconnect()
        return t_ms

    def set_background(self, grey: int) -> None:
        """Change the grey level behind all that is shown, from the next flip on."""
        self.display.set_background(grey)
        self.update_status(background_grey=grey)

    def take_keys(self, wanted: Sequence[str] = (), *, is_typing: bool = False) -> list[str]:
        """Return the wanted keys that went down, and note the operator's requests.

        While the participant is typing, their stop key is a letter like any other.
        """
        # The view refuses the focus. If the system gives it keys all the same, they count alike.
        pressed = self.display.keys((*wanted, *self._request_keys)) + self.operator.keys()
        for key in pressed:
            if key in OPERATOR_KEYS:
                self.requests[key] += 1
                self.update_status(alert=_REQUEST_ALERTS[key])
            elif key == self._leave_key and key not in wanted and not is_typing:
                self.requests[LEAVE] = 1
        return pressed and [key for key in pressed if key in wanted]

    def update_status(self, **changes: Any) -> None:
        """Change fields of the `Status` in the operator's view."""
        self.status = replace(self.status, **changes)
        self.operator.tell(self.status)

    def log(self, event: str, detail: str = "") -> None:
        self.journal.add("log", {"t_ms": self.clock(), "event": event, "detail": detail})
