"""Checks of the window and the tracker, once they are open."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from experiments.lab.readiness import NOTE, OK, Check, fail, require
from experiments.lab.readiness.frame_timing import (
    check_display_scale,
    check_photodiode,
    check_refresh,
)
from experiments.protocol.captions import describe_covered
from experiments.study.folder import Study
from experiments.study.participants import read_register
from highlighter.clock import Clock
from highlighter.display.window import Window
from highlighter.geometry import Screen, describe_oversized, is_at_distance
from highlighter.recording.model import REAL
from highlighter.tracking.base import GazeSource
from highlighter.tracking.rate import FEWEST_SAMPLES, find_true_rate_hz, measure_rate_hz

LISTEN_MS = 1500.0
_SIZE_TOLERANCE = 0.03
_SLOWEST_HZ = 25.0
_MAX_LATENCY_MS = 100.0  # Tobii quotes about 30. Beyond this, cues no longer follow the eye.
_CLOCK_SLACK_MS = 2.0
_LEAST_SHARE = 0.75


def check_window(study: Study, window: Window, *, is_waived: bool) -> Iterator[Check]:
    stated, size = study.manifest.screen, "{}x{}".format(*window.screen.size_px)
    fault = window.scaling_fault
    if not fault and window.screen.size_px != stated.size_px:
        fault = (
            f"The study is for a {stated.width_px}x{stated.height_px} screen, but the window has "
            f"{size}. Set the monitor to its own resolution and 100% scaling, or state the rig "
            "with `highlighter check --ask`."
        )
    found = f"The window has {size} pixels, and is not scaled."
    yield require("Resolution", is_met=not fault, found=found, fault=fault, is_waived=is_waived)

    sizes_px = {
        name: study.image_files.sizes_px[name] for name in sorted(study.planner.assigner.pool)
    }
    fix = f"Use a larger screen, or make the study with --screen {size} --fit."
    fault = describe_oversized(sizes_px, window.screen, fix)
    yield require("Image size", is_met=not fault, found="All images fit the screen.", fault=fault)
    if fault := describe_covered(sizes_px, study.protocol, window.screen, fix):
        if any(entry.source == REAL for entry in read_register(study)):
            yield Check("Caption", NOTE, fault)  # A study in progress keeps its images.
        else:
            yield fail("Caption", fault, is_waived=is_waived)

    yield check_refresh(window.timing, window.monitor, is_waived=is_waived)
    if (percent := window.scale_percent) is not None:
        yield check_display_scale(percent, window.monitor, is_waived=is_waived)
    if window.photodiode is not None:
        yield check_photodiode(window.photodiode, sizes_px, window.screen)

    missing = window.find_missing_letters("".join(study.protocol.texts))
    fault = f"No installed font has the letters {missing[:20]}. Install one for that language."
    found = "Every letter can be drawn."
    yield require("Texts", is_met=not missing, found=found, fault=fault, is_waived=is_waived)


class StreamMeasures(NamedTuple):
    """What a tracker sent during `LISTEN_MS`."""

    captured_ms: list[float]
    latencies_ms: list[float]
    distances_cm: list[float]

    @property
    def is_too_thin(self) -> bool:
        return len(self.captured_ms) < FEWEST_SAMPLES


def measure_stream(tracker: GazeSource, clock: Clock) -> StreamMeasures:
    """Poll as fast as is useful, so that a frame's wait does not count as the tracker's latency."""
    stream = StreamMeasures([], [], [])
    tracker.poll()
    end_ms = clock() + LISTEN_MS
    while clock() < end_ms:
        time.sleep(0.001)
        if times_ms := [sample[0] for sample in tracker.poll()]:
            now_ms = clock()
            stream.captured_ms.extend(times_ms)
            stream.latencies_ms.extend(now_ms - t_ms for t_ms in times_ms)
            if distance_cm := tracker.head().distance_cm:
                stream.distances_cm.append(distance_cm)
    return stream


def check_timing(stream: StreamMeasures, stated_hz: float, *, is_waived: bool) -> Iterator[Check]:
    if stream.is_too_thin:
        fault = (
            "The tracker sends almost no data. Seat someone in front of it, and check its cable "
            "and, if it needs one, its licence."
        )
        yield fail("Sampling rate", fault, is_waived=is_waived)
        return
    measured_hz = measure_rate_hz(stream.captured_ms)
    true_hz = find_true_rate_hz(stream.captured_ms, stated_hz)
    found = f"{measured_hz:.1f} Hz measured, and {stated_hz:g} Hz set."
    if true_hz == stated_hz:
        yield Check("Sampling rate", OK, found)
    elif true_hz is not None and true_hz >= _SLOWEST_HZ:
        doubt = "If that is not normal for this model, try another port."
        yield Check("Sampling rate", NOTE, f"{found} Sessions will use {true_hz:g} Hz. {doubt}")
    else:
        fault = (
            f"{found} The samples are too few or too uneven to count hits and data loss. Have "
            "the participant look at the screen, or try another port or a lower rate."
        )
        yield fail("Sampling rate", fault, is_waived=is_waived)
    if (share := len(stream.captured_ms) / (measured_hz * LISTEN_MS / 1000)) < _LEAST_SHARE:
        doubt = (
            f"Only {share:.0%} of the samples arrived. Some trackers send none while they cannot "
            "see the eyes."
        )
        yield Check("Samples", NOTE, doubt)

    median_ms, worst_ms = np.percentile(stream.latencies_ms, [50, 95])
    found = f"A sample takes {median_ms:.0f} ms to arrive (95% take at most {worst_ms:.0f} ms)."
    fault = (
        f"{found} The tracker is slow or its clock is wrong. Restart it, and close other programs."
    )
    is_met = -_CLOCK_SLACK_MS <= median_ms <= _MAX_LATENCY_MS
    yield require("Latency", is_met=is_met, found=found, fault=fault, is_waived=is_waived)


def check_distance(stream: StreamMeasures, stated: Screen, *, can_wait: bool) -> Check:
    """With `can_wait`, a wrong distance is only a note: the session will guide the head."""
    if not stream.distances_cm:
        doubt = "It was not measured. The tracker saw no eyes, or does not report a distance."
        return Check("Eye distance", NOTE, doubt)
    measured_cm = float(np.median(stream.distances_cm))
    found = f"The tracker measures {measured_cm:.0f} cm, and you stated {stated.distance_cm:g} cm."
    fault = f"{found} Move the chair or chin rest, or correct --distance-cm."
    if is_at_distance(measured_cm, stated.distance_cm):
        return Check("Eye distance", OK, found)
    return Check("Eye distance", NOTE, fault) if can_wait else fail("Eye distance", fault)


def check_display_area(
    area_cm: tuple[float, float] | None, stated: Screen, *, is_waived: bool
) -> Check:
    if area_cm is None:
        return Check("Display area", NOTE, "The tracker does not say what screen it is set up for.")
    wanted_cm = stated.width_cm, stated.height_cm
    found = "The tracker is set up for {:.1f} x {:.1f} cm".format(*area_cm)
    fault = (
        f"{found}, but the study's screen is {wanted_cm[0]:.1f} x {wanted_cm[1]:.1f} cm. Measure "
        "the screen, and make sure that it runs at its own resolution. Then correct the display "
        "setup in the tracker's own program, or correct --screen-width-cm."
    )
    if np.abs(np.divide(area_cm, wanted_cm) - 1).max() > _SIZE_TOLERANCE:
        return fail("Display area", fault, is_waived=is_waived)
    return Check("Display area", OK, f"{found}.")
