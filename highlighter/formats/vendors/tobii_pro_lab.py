"""The exports of Tobii Pro Lab, whose columns the user chooses."""

from dataclasses import replace

from highlighter.formats.headings import (
    CERTAINTY,
    TOBII_PRO_LAB_ONLY,
    WORDS,
    expand_eyes,
    expand_point,
)
from highlighter.formats.model import Format
from highlighter.formats.options import Units

_PRIORITY = 2  # Above Studio's fixations and below its samples, which have some headings alike.
_MARKS = (
    f"{TOBII_PRO_LAB_ONLY}|Recording timestamp|Gaze point X|Gaze point left X|Fixation point X",
)


def _spell_pixels(heading: str) -> str:
    """Return the three headings that a column of pixels may have, by version and by choice."""
    return f"{heading} [DACS px]|{heading} [px]|{heading}"


_RUNS = {
    "observer": "Participant name",
    "recording": "Recording name",
    "stimulus": "Presented Stimulus name",
    "media": "Presented Media name",
    "screen_width": _spell_pixels("Recording resolution width"),
    "screen_height": _spell_pixels("Recording resolution height"),
    "image_left": _spell_pixels("Presented Media position X"),
    "image_top": _spell_pixels("Presented Media position Y"),
    "shown_width": _spell_pixels("Presented Media width"),
    "shown_height": _spell_pixels("Presented Media height"),
    "original_width": _spell_pixels("Original Media width"),
    "original_height": _spell_pixels("Original Media height"),
}
_SAMPLE_COLUMNS = _RUNS | {
    "t_ms": "Eyetracker timestamp|Recording timestamp|Computer timestamp",
    "row_type": "Sensor",
    "event": "Event",
    "mouse": _spell_pixels("Mouse position X"),
}
_FIXATION_COLUMNS = _RUNS | {
    "onset_ms": "Recording timestamp",
    "duration_ms": "Eye movement event duration|Gaze event duration",
    "row_type": "Eye movement type",
    "event": "Event",
    "mouse": _spell_pixels("Mouse position X"),
    "index": "Eye movement type index",
}
SAMPLES = Format(
    "Tobii Pro Lab",
    "samples",
    Units.SCREEN_PX,
    _SAMPLE_COLUMNS
    | expand_eyes(_spell_pixels("Gaze point {eye} {axis}"), "Validity {eye}")
    | expand_point(_spell_pixels("Gaze point {axis}")),
    validity=WORDS | CERTAINTY,
    gaze_row="eye tracker",
    marks=_MARKS,
    priority=_PRIORITY,
)
SAMPLES_ON_MEDIA = replace(
    SAMPLES,
    units=Units.IMAGE_FRACTION,
    columns=_SAMPLE_COLUMNS
    | expand_eyes("Gaze point {eye} {axis} [MCS norm]", "Validity {eye}")
    | expand_point("Gaze point {axis} [MCS norm]"),
)
SAMPLES_IN_MEDIA_PX = replace(
    SAMPLES,
    units=Units.IMAGE_PX,
    columns=_SAMPLE_COLUMNS | expand_point("Gaze point {axis} [MCS px]"),
)
FIXATIONS = Format(
    SAMPLES.name,
    "fixations",
    Units.SCREEN_PX,
    _FIXATION_COLUMNS | expand_point(_spell_pixels("Fixation point {axis}")),
    gaze_row="fixation",
    marks=_MARKS,
    priority=_PRIORITY,
)
FIXATIONS_ON_MEDIA = replace(
    FIXATIONS,
    units=Units.IMAGE_FRACTION,
    columns=_FIXATION_COLUMNS | expand_point("Fixation point {axis} [MCS norm]"),
)
FIXATIONS_IN_MEDIA_PX = replace(
    FIXATIONS,
    units=Units.IMAGE_PX,
    columns=_FIXATION_COLUMNS | expand_point("Fixation point {axis} [MCS px]"),
)

# Samples come before fixations, and the screen's coordinates before the image's.
FORMATS = (
    SAMPLES,
    SAMPLES_ON_MEDIA,
    SAMPLES_IN_MEDIA_PX,
    FIXATIONS,
    FIXATIONS_ON_MEDIA,
    FIXATIONS_IN_MEDIA_PX,
)
