"""The words of the screens between trials, which a protocol can put into its own language."""

import re

from pydantic import ValidationInfo, field_validator

from experiments.protocol.texts import Text
from highlighter.errors import itemise
from highlighter.settings import Settings

_PLACEHOLDER = re.compile(r"\{\w+\}")


def fill(text: str, **values: object) -> str:
    """Put each value in the place of its `{name}`. Other braces stay as they are."""
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[0][1:-1], found[0])), text).strip()


class ScreenTexts(Settings):
    """A protocol's `[screen_texts]`. A `{cause}` is the tracker's own report, in English.

    A study stores only the texts that it changes, so a default can be reworded. It must keep its
    placeholders, since a stored translation is checked against them.
    """

    # The head guide's advice, which the participant always sees.
    well_placed: Text = "Your position is good."
    eyes_not_seen: Text = "The tracker cannot see your eyes."
    move_closer: Text = "Move closer."
    move_back: Text = "Move back."
    move_left: Text = "Move to the left."
    move_right: Text = "Move to the right."
    sit_lower: Text = "Sit lower."
    sit_higher: Text = "Sit higher."

    # All the rest is for the operator, and the participant sees it only with one monitor.
    distance: Text = "The distance is {measured} cm. It should be {wanted} cm."
    distance_unknown: Text = "The distance is not known. It should be {wanted} cm."
    no_samples: Text = "The tracker sends no data."

    accuracy: Text = "Accuracy"
    rms_s2s: Text = "Noise (RMS)"
    std: Text = "Spread (SD)"
    data_loss: Text = "Data loss"
    left_eye: Text = "Left eye"
    right_eye: Text = "Right eye"
    both_eyes: Text = "Both eyes"
    not_measured: Text = "no data"
    good: Text = "Good. The calibration has passed."
    fit_failed: Text = "{cause} The tracker keeps its earlier calibration, whose result is shown."
    points_missed: Text = "The tracker did not see the eyes at calibration point {points}."
    eyes_lost: Text = "The tracker lost the eyes at {lost} of the {points} validation points."
    mean_loss: Text = "The data loss is {loss}. The limit is {limit}."
    mean_error: Text = "The average error is {error}°. The limit is {limit}°."
    point_error: Text = "The error at one point is {error}°. The limit is {limit}°."
    noise: Text = "Gaze is noisy: it jumps by {noise}° between samples. The limit is {limit}°."
    wrong_distance: Text = (
        "The eyes are {measured} cm from the screen. They should be at {wanted} cm."
    )

    paused: Text = "The session is paused."
    stop_pending: Text = "You can stop after this trial. To stop sooner, press Escape again."
    stop_question: Text = "Stop the session? The data are saved, and you can continue later."
    drift: Text = (
        "Please calibrate. In {count} trials in a row, gaze missed the cross by more than "
        "{limit}° or was lost."
    )
    timeouts: Text = "Please calibrate. Gaze did not reach the last {count} cues in time."
    tracker_busy: Text = "Waiting for the tracker to answer."
    tracker_silent: Text = (
        "The tracker sends no data. Check its cable and power, and that it can see the eyes."
        "\n{cause}"
    )
    tracker_back: Text = "The tracker works again."

    # The keys' names, and what the keys do.
    space_key: Text = "SPACE"
    enter_key: Text = "ENTER"
    escape_key: Text = "ESC"
    go_on: Text = "go on"
    go_on_anyway: Text = "go on anyway"
    calibrate: Text = "calibrate"
    calibrate_anyway: Text = "calibrate anyway"
    calibrate_first: Text = "calibrate first"
    accept: Text = "accept"
    accept_anyway: Text = "accept anyway"
    redo_all: Text = "repeat all points"
    redo_marked: Text = "repeat the marked points"
    mark: Text = "mark or unmark a point"
    validate_again: Text = "validate again"
    stop: Text = "stop"
    confirm_stop: Text = "yes, stop"

    @field_validator("*")
    @classmethod
    def _check_placeholders(cls, text: str, info: ValidationInfo) -> str:
        known = _PLACEHOLDER.findall(cls.model_fields[str(info.field_name)].default)
        if unknown := [name for name in _PLACEHOLDER.findall(text) if name not in known]:
            fix = f"Use {itemise(known)}, untranslated." if known else "Take it out."
            raise ValueError(f"nothing takes the place of {unknown[0]}. {fix}")
        return text


ENGLISH = ScreenTexts()  # For the operator's own monitor, and for the recording.
