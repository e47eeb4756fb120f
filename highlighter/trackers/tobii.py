"""Gaze from a Tobii, through the Tobii Pro SDK."""

import math
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from highlighter.errors import InputError, listing
from highlighter.geometry import Size
from highlighter.trackers.base import Sample, TrackerInfo

FIRST_SAMPLE_TIMEOUT_S = 5.0
_IDENTITY = ("model", "serial_number", "firmware_version", "runtime_version")


class Tobii:
    """The one Tobii that is connected. Its clock is the session's."""

    def __init__(self) -> None:
        self._sdk = _import_sdk()
        with _device_errors():
            self._device = _only_device(self._sdk.find_all_eyetrackers())
            self._rate_hz = float(self._device.get_gaze_output_frequency())
            area = self._device.get_display_area()
        self.display_width_cm: float = area.width / 10
        self._details = {name: getattr(self._device, name) for name in _IDENTITY} | {
            "sdk_version": self._sdk.__version__,
            "display_width_mm": area.width,
            "display_height_mm": area.height,
        }

    def clock_ms(self) -> float:
        return float(self._sdk.get_system_time_stamp() / 1000)

    @contextmanager
    def streaming(self, screen_px: Size) -> Iterator["TobiiTracker"]:
        # The callback runs on the SDK's thread, under its lock, and an exception in it is never
        # reported. So it is a bare append, and all the work is left to poll().
        arrived: deque[dict[str, Any]] = deque()
        stream = self._sdk.EYETRACKER_GAZE_DATA
        try:
            with _device_errors():
                self._device.subscribe_to(stream, lambda data: arrived.append(data), True)
            first = _wait_for_first(arrived)
            info = TrackerInfo("tobii", self._rate_hz, _column_names(first), self._details)
            yield TobiiTracker(info, arrived, tuple(first), screen_px)
        finally:
            with suppress(Exception):  # An unplugged device must not hide what ended the session.
                self._device.unsubscribe_from(stream)


class TobiiTracker:
    """Gaze in screen pixels, followed by every field just as the SDK sent it."""

    def __init__(
        self,
        info: TrackerInfo,
        arrived: deque[dict[str, Any]],
        fields: tuple[str, ...],
        screen_px: Size,
    ) -> None:
        self.info = info
        self._arrived = arrived
        self._fields = fields
        self._screen_px = screen_px

    def poll(self) -> list[Sample]:
        return [self._sample(self._arrived.popleft()) for _ in range(len(self._arrived))]

    def _sample(self, data: dict[str, Any]) -> Sample:
        row = [data["system_time_stamp"] / 1000]
        for eye in ("left", "right"):
            x, y = data[f"{eye}_gaze_point_on_display_area"]
            if data[f"{eye}_gaze_point_validity"] and math.isfinite(x + y):
                row += x * self._screen_px[0], y * self._screen_px[1]
            else:
                row += math.nan, math.nan
        for name in self._fields:
            value = data[name]
            row += value if isinstance(value, tuple) else (value,)
        return tuple(row)


def _column_names(data: dict[str, Any]) -> tuple[str, ...]:
    """Name the fields by what arrives: SDK 1.11 sends some that 2.x does not."""
    names: list[str] = []
    for name, value in data.items():
        is_point = isinstance(value, tuple)
        names += [f"{name}_{axis}" for axis in "xyz"[: len(value)]] if is_point else [name]
    return tuple(names)


def _import_sdk() -> Any:
    try:
        import tobii_research
    except ImportError as error:
        python = "" if sys.version_info[:2] == (3, 10) else "Python 3.10, and in it "
        raise InputError(
            f"The Tobii SDK cannot be loaded ({error}). Install {python}highlighter with its lab "
            'extra: in the project\'s folder, pip install ".[lab]"'
        ) from None
    return tobii_research


def _only_device(found: tuple[Any, ...]) -> Any:
    if not found:
        raise InputError(
            "No Tobii was found. Check its power and cable, and that Tobii Pro Eye Tracker Manager "
            'sees it. Older models, such as the T60 XL, need: pip install "tobii-research==1.11.0"'
        )
    if len(found) > 1:
        names = listing(f"{device.model} {device.serial_number}" for device in found)
        raise InputError(f"Several Tobii trackers were found: {names}. Disconnect all but one.")
    return found[0]


def _wait_for_first(arrived: deque[dict[str, Any]]) -> dict[str, Any]:
    deadline_s = time.monotonic() + FIRST_SAMPLE_TIMEOUT_S
    while not arrived:
        if time.monotonic() > deadline_s:
            raise InputError(
                "The Tobii is connected but sends no gaze. Seat the participant in front of it, "
                "and check its licence in Tobii Pro Eye Tracker Manager."
            )
        time.sleep(0.01)
    return arrived[0]


@contextmanager
def _device_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The SDK's errors share no other base.
        raise InputError(
            f"The Tobii reported {type(error).__name__}: {error} "
            "Check its cable and licence, and try again."
        ) from error
