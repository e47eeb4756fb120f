"""A stand-in for the Tobii SDK's native module, under the SDK's real Python layer."""

import math
import sys
import threading
import time
from types import SimpleNamespace

import pytest

GAZE_STREAM = 1


def gaze_data(t_us, left=(0.25, 0.5), right=(0.25, 0.5)):
    data = {"device_time_stamp": 1_700_000_000_000_000 + t_us, "system_time_stamp": t_us}
    for eye, point in (("left", left), ("right", right)):
        valid = int(point is not None)
        data |= {
            f"{eye}_gaze_point_on_display_area": point or (math.nan, math.nan),
            f"{eye}_gaze_point_in_user_coordinate_system": (1.0, 2.0, 3.0),
            f"{eye}_gaze_point_validity": valid,
            f"{eye}_pupil_diameter": 3.5,
            f"{eye}_pupil_validity": valid,
            f"{eye}_gaze_origin_in_user_coordinate_system": (30.0, 5.0, 635.0),
            f"{eye}_gaze_origin_validity": valid,
        }
    return data


class Native:
    def __init__(self):
        self.reset()

    def reset(self):
        self.serials = ["SIM-1"]
        self.statuses = {}
        self.on_subscribe = lambda: self.deliver(gaze_data(0))
        self.deliver = None

    def call_function(self, name, arguments, reply):
        status = self.statuses.get(name, 0)
        if name == "subscribe_to" and arguments[0] == GAZE_STREAM and not status:
            self.deliver = arguments[2]
            self.on_subscribe()
        elif name == "unsubscribe_from":
            self.deliver = None
        answers = {
            "get_sdk_version": "0.0-simulated",
            "get_system_time_stamp": time.monotonic_ns() // 1000,
            "get_gaze_output_frequency": 60.0,
            "get_display_area": {
                "top_left": (-258.5, 323.0, 0.0),
                "top_right": (258.5, 323.0, 0.0),
                "bottom_left": (-258.5, 0.0, 0.0),
            },
            "find_all_eyetrackers": [self._device(serial) for serial in self.serials],
        }
        reply((status, answers.get(name)))
        return 0

    def stream_at_60_hz(self, point):
        def stream():
            t_us = time.monotonic_ns() // 1000
            while deliver := self.deliver:
                deliver(gaze_data(t_us, point, point))
                t_us += 16_667
                time.sleep(max(t_us / 1e6 - time.monotonic(), 0))

        self.on_subscribe = threading.Thread(target=stream, daemon=True).start

    @staticmethod
    def _device(serial):
        names = ("address", "device_name", "model", "firmware_version", "runtime_version")
        identity = {"serial_number": serial, "device_capabilities": (), "core_eyetracker": 1}
        return dict.fromkeys(names, "simulated") | identity


def install():
    """Put the stand-in in place before the SDK loads, so that nothing searches the network."""
    name = "tobiiresearch.interop.python3.tobii_research_interop"
    if name not in sys.modules:
        native = Native()
        sys.modules[name] = SimpleNamespace(
            startup=lambda: None,
            cleanup=lambda: None,
            call_function=native.call_function,
            fake=native,
        )
    pytest.importorskip("tobii_research", reason="the Tobii SDK exists for Python 3.10 only")
    return sys.modules[name].fake
