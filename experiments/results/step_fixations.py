"""The fixations of the steps that showed an image. Each step is filtered once for each filter."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from highlighter.aliases import Floats
from highlighter.fixations.trial import ShownImage, find_trial_fixations
from highlighter.recording.model import Recording, list_rows
from highlighter.recording.old_formats import complete_launches, complete_steps
from highlighter.tracking.base import GAZE_COLUMNS
from highlighter.tracking.rate import find_wandering_rate_hz


class StepKey(NamedTuple):
    trial: int
    attempt: int
    step: int


class GazeQuality(NamedTuple):
    """How good the samples of one step are. Each figure is NaN where no gaze was recorded."""

    share_valid: float = np.nan
    share_off: float = np.nan
    rms_s2s_deg: float = np.nan
    effective_rate_hz: float = np.nan


class StepGaze(NamedTuple):
    fixations: Floats  # In the image's pixels, with onsets from the start of the step.
    quality: GazeQuality
    fault: str  # Why too few of its samples can be used, or "".


class FixationFinder:
    """Finds fixations in a recording, and remembers them for whoever asks next.

    The verdict, the scores and the export need many of the same steps.
    """

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._found: dict[tuple[StepKey, str], StepGaze] = {}

    @cached_property
    def shown(self) -> dict[StepKey, ShownImage]:
        """The samples, the time and the place of each step that showed an image and has an end."""
        recording = self.recording
        launches = {row["launch"]: row for row in list_rows(complete_launches(recording.launches))}
        images = list_rows(recording.images, "stimulus", "width", "height")
        sizes_px = {row["stimulus"]: (row["width"], row["height"]) for row in images}
        samples, shown = {}, {}
        for step in list_rows(complete_steps(recording)):
            if step["stimulus"] not in sizes_px or math.isnan(step["offset_ms"]):
                continue
            launch = launches[number := step["launch"]]
            if number not in samples:
                samples[number] = recording.select_samples(number, GAZE_COLUMNS)
            image = ShownImage(
                samples[number],
                (step["onset_ms"], step["offset_ms"]),
                (step["image_left_px"], step["image_top_px"]),
                sizes_px[step["stimulus"]],
                launch["px_per_deg"],
                step["tracker_rate_hz"],
            )
            if image.rate_hz != launch["tracker_stated_rate_hz"]:  # Then it may wander, too.
                rate_hz = find_wandering_rate_hz(image.select_samples()[:, 0], image.rate_hz)
                image = image._replace(rate_hz=rate_hz)
            shown[StepKey(step["trial"], step["attempt"], step["step"])] = image
        return shown

    def find(self, keys: Sequence[StepKey], filter_name: str) -> list[StepGaze]:
        """Return the gaze of each of these steps."""
        if new := [key for key in keys if (key, filter_name) not in self._found]:
            found = find_trial_fixations([self.shown[key] for key in new], filter_name)
            for key, (gaze, fixations) in zip(new, found, strict=True):
                quality = GazeQuality(*(getattr(gaze, name) for name in GazeQuality._fields))
                self._found[key, filter_name] = StepGaze(fixations, quality, gaze.fault)
        return [self._found[key, filter_name] for key in keys]
