"""How far measured gaze moved when the background changed to the images' brightness."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from highlighter.aliases import Floats
from highlighter.eyes import select_eye_px
from highlighter.recording.calibrations import BRIGHTNESS, MAX_VALIDATION_LOSS, UNDECIDED
from highlighter.recording.launches import read_launches
from highlighter.recording.model import Recording, Row, list_rows
from highlighter.tracking.base import GAZE_COLUMNS

_LEAST_DOTS = 2  # An eye that was seen on fewer does not count.
_OF_DOTS = ("launch", "calibration", "kind", "target", "eye", "onset_ms", "offset_ms", "data_loss")


@dataclass(frozen=True)
class BrightnessShift:
    """What a validation at the images' brightness found. With lost eyes, it has no figures."""

    grey: int  # Its background.
    accuracy_deg: float | None = None
    size_deg: float | None = (
        None  # From gaze at the same dots just before, on the usual background.
    )
    x_deg: float | None = None
    y_deg: float | None = None


def measure_brightness_shift(recording: Recording) -> BrightnessShift | None:
    """Compare the validation at the images' brightness, if there is one, with the one before it."""
    attempts = [row for row in list_rows(recording.calibrations) if row["decision"] != UNDECIDED]
    places = [place for place, row in enumerate(attempts) if row["reason"] == BRIGHTNESS]
    if not places:
        return None
    bright = attempts[places[-1]]
    before = [row for row in attempts[: places[-1]] if row["reason"] != BRIGHTNESS][-1]
    dots = list_rows(recording.targets, *_OF_DOTS)
    bright_px, before_px = (_locate_gaze_px(recording, dots, each) for each in (bright, before))
    # Dot by dot and eye by eye, or losing one of them would pass for a shift.
    shifts_px = defaultdict(list)
    for eye, target in sorted(bright_px.keys() & before_px.keys()):
        shifts_px[eye].append(bright_px[eye, target] - before_px[eye, target])
    means_px = [np.mean(each, axis=0) for each in shifts_px.values() if len(each) >= _LEAST_DOTS]
    grey = int(bright["background_grey"])
    if not means_px:
        return BrightnessShift(grey)
    px_per_deg = read_launches(recording)[bright["launch"]].screen.px_per_deg
    x_deg, y_deg = (np.mean(means_px, axis=0) / px_per_deg).tolist()
    return BrightnessShift(grey, bright["accuracy_deg"], math.hypot(x_deg, y_deg), x_deg, y_deg)


def _locate_gaze_px(
    recording: Recording, dots: list[Row], attempt: Row
) -> dict[tuple[str, int], Floats]:
    """Return the median gaze in a validation, by eye and dot, wherever that eye was seen."""
    own = attempt["launch"], attempt["calibration"], "validation"
    dots = [dot for dot in dots if (dot["launch"], dot["calibration"], dot["kind"]) == own]
    dots = [dot for dot in dots if dot["eye"] != "both" and dot["data_loss"] <= MAX_VALIDATION_LOSS]
    if not dots:
        return {}
    span_ms = min(dot["onset_ms"] for dot in dots), max(dot["offset_ms"] for dot in dots)
    gaze, medians_px = recording.select_samples(attempt["launch"], GAZE_COLUMNS, span_ms), {}
    for dot in dots:
        is_during = (gaze[:, 0] >= dot["onset_ms"]) & (gaze[:, 0] <= dot["offset_ms"])
        eye_px = select_eye_px(gaze[is_during], dot["eye"])
        if len(seen_px := eye_px[~np.isnan(eye_px).any(axis=1)]):
            medians_px[dot["eye"], dot["target"]] = np.median(seen_px, axis=0)
    return medians_px
