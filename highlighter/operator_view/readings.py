"""The view's figures in words, and which of them need a look."""

import math
from typing import NamedTuple

from highlighter.geometry import Screen, is_at_distance
from highlighter.operator_view.base import Status
from highlighter.operator_view.history import Eye
from highlighter.operator_view.messages import Update

# Past these a figure changes colour. They decide nothing.
_SILENT_MS = 500.0
_MOST_LOSS = 0.25  # A blink or two stay under it.
_MOST_ERROR_DEG = 1.0


class Reading(NamedTuple):
    text: str = "–"
    is_poor: bool = False


def take_readings(update: Update, eyes: tuple[Eye, Eye], screen: Screen) -> dict[str, Reading]:
    cue = "–" if update.cue is None else f"{update.cue + 1} of {len(update.scene.cues_px)}"
    if update.scene.cue_times_ms:
        cue += ", replayed"
    return {
        "distance": _describe_distance(update.head.distance_cm, screen.distance_cm),
        "left": _describe_loss(eyes[0]),
        "right": _describe_loss(eyes[1]),
        "accuracy": _describe_error(update.status.accuracy_deg),
        "drift": _describe_error(update.status.drift_deg),
        "cue": Reading(cue),
    }


def describe_alert(update: Update) -> str:
    status = update.status
    # Some trackers are silent whenever the eyes are away, so silence alone blames no cable.
    is_silent = update.silent_ms > _SILENT_MS and not (status.has_prompt and status.alert)
    parts = (
        "" if status.has_focus else "The keys do not work. Click the participant's screen.",
        f"No gaze has arrived for {update.silent_ms / 1000:.0f} s." if is_silent else "",
        status.alert,
    )
    return " ".join(filter(None, parts))


def describe_progress(status: Status) -> str:
    if not status.trials_total:
        return ""
    done = f"{status.trials_done} of {status.trials_total} trials done"
    if not 0 < status.left_ms < math.inf:
        return done
    minutes = status.left_ms / 60_000
    return f"{done}, {'under 1' if minutes < 1 else f'about {minutes:.0f}'} min left"


def _describe_distance(distance_cm: float | None, stated_cm: float) -> Reading:
    if distance_cm is None or math.isnan(distance_cm):
        return Reading()
    if is_at_distance(distance_cm, stated_cm):
        return Reading(f"{distance_cm:.0f} cm")
    return Reading(
        f"{distance_cm:.0f} cm, {'too far' if distance_cm > stated_cm else 'too near'}",
        is_poor=True,
    )


def _describe_loss(eye: Eye) -> Reading:
    return (
        Reading() if eye.loss is None else Reading(f"{eye.loss:.0%}", is_poor=eye.loss > _MOST_LOSS)
    )


def _describe_error(error_deg: float | None) -> Reading:
    if error_deg is None:
        return Reading()
    if math.isnan(error_deg):
        return Reading("no data", is_poor=True)
    return Reading(f"{error_deg:.2f}°", is_poor=error_deg > _MOST_ERROR_DEG)
