"""The sentences of Methods on the tracker, the screen and the calibration."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean, median

import pandas as pd

from analysis.report.numbers import format_count
from analysis.report.phrases import format_range
from analysis.report.study.protocol_facts import CalibrationFacts
from analysis.report.study.roster import LaunchFacts, SessionFacts
from highlighter.recording.model import REAL
from highlighter.sources import MOUSE_SOURCE
from highlighter.tracking.driver import describe_tracker

_NOT_RECORDED = "[not recorded: please fill in]"


def select_tracked(launches: Iterable[LaunchFacts]) -> list[LaunchFacts]:
    """Return the launches in which eyes were tracked, whether real or simulated ones."""
    return [each for each in launches if each.rates_hz and each.source != MOUSE_SOURCE]


def describe_tracking(launches: Sequence[LaunchFacts]) -> str:
    untracked = [each for each in launches if not each.rates_hz]
    if len(untracked) == len(launches):
        return "No gaze was recorded."
    sentences = []
    if tracked := select_tracked(launches):
        sentences.append(_describe_eye_trackers(tracked))
    if with_mouse := [each for each in launches if each.source == MOUSE_SOURCE]:
        sentences.append(
            f"The mouse pointer stood in for gaze in {_count_sessions(with_mouse, launches)}, and "
            f"was read at {_join(f'{hz:.0f}' for each in with_mouse for hz in each.rates_hz)} Hz."
        )
    if untracked:
        sentences.append(
            f"There was no tracker for part or all of {_count_sessions(untracked, launches)}."
        )
    sentences.append(
        "Gaze positions were recorded in screen pixels, with the origin at the top left."
    )
    if delays_ms := [each.delay_ms for each in tracked if not math.isnan(each.delay_ms)]:
        delay = f"{median(delays_ms):.0f} ms"
        sentences.append(
            "The median delay from a sample's capture to the first buffer swap that could reflect "
            f"it was {delay}. The monitor's own lag was not measured."
            if any(each.has_window for each in tracked)
            else f"The median simulated delay from a sample to the display was {delay}."
        )
    return " ".join(sentences)


def _describe_eye_trackers(launches: Sequence[LaunchFacts]) -> str:
    trackers = _join(describe_tracker(each.tracker).in_methods for each in launches)
    if devices := [each for each in launches if describe_tracker(each.tracker).has_versions]:
        model = _join(each.model for each in devices)
        firmware = _join(each.firmware_version for each in devices)
        sdk = _join(each.sdk_version for each in devices)
        trackers += f" (model {model}, firmware {firmware}, SDK {sdk})"
    eyes = _join(
        "both eyes" if len(each.eyes) == 2 else f"the {each.eyes[0]} eye"
        for each in launches
        if each.eyes
    )
    rate_hz = _join(f"{hz:g}" for each in launches for hz in each.rates_hz)
    return (
        f"The gaze of {eyes} was recorded at {rate_hz} Hz with {trackers}. The tracker's own "
        "timestamps were used."
    )


def describe_screen(launches: Sequence[LaunchFacts]) -> str:
    windowed = [each for each in launches if each.has_window]
    ways = []
    if windowed:
        ways.append(f"with PsychoPy {_join(each.psychopy_version for each in windowed)}")
    if len(windowed) < len(launches):
        ways.append("with no window, on a simulated screen and clock")
    version = _join(each.highlighter_version for each in launches)

    screens = [each.screen for each in launches]
    size_px = _join(f"{each.width_px} × {each.height_px}" for each in screens)
    width_cm = _join(f"{each.width_cm:.1f}" for each in screens)
    height_cm = _join(f"{each.width_cm / each.width_px * each.height_px:.1f}" for each in screens)
    distance_cm = _join(f"{each.distance_cm:g}" for each in screens)
    refresh_hz = _join(f"{each.refresh_hz:.0f}" for each in launches)
    assumed = [each for each in launches if not each.is_screen_measured]
    sentences = [
        f"The experiment was run in highlighter {version} {', or '.join(ways)}.",
        f"The screen ({size_px} pixels, {width_cm} × {height_cm} cm, {refresh_hz} Hz)",
        f"{'was taken to be' if assumed else 'was'} {distance_cm} cm from the eyes.",
    ]
    if assumed:
        where = f", in {_count_sessions(assumed, launches)}" if len(assumed) < len(launches) else ""
        sentences.append(f"The screen's size and distance were assumed, not measured{where}.")

    in_a_room = [each for each in launches if each.has_window or each.source == REAL]
    return " ".join([*sentences, _describe_chin_rest(in_a_room), _describe_lighting(in_a_room)])


def _describe_chin_rest(launches: Sequence[LaunchFacts]) -> str:
    if not (stated := [each for each in launches if each.chin_rest]):
        return f"Chin rest: {_NOT_RECORDED}."
    if not (used := [each for each in stated if each.chin_rest == "yes"]):
        return "No chin rest was used."
    where = f" in {_count_sessions(used, launches)}" if len(used) < len(launches) else ""
    return f"A chin rest was used{where}."


def _describe_lighting(launches: Sequence[LaunchFacts]) -> str:
    if not (stated := [f"“{each.lighting}”" for each in launches if each.lighting]):
        return f"Lighting: {_NOT_RECORDED}."
    return f"The room's lighting was described as {_join(stated)}."


def describe_background(grey: int) -> str:
    colour = f"a uniform grey (level {grey} of 255)" if grey else "black"
    return f"The background of all screens was {colour}."


def describe_calibration(settings: CalibrationFacts, sessions: Sequence[SessionFacts]) -> str:
    tracked = select_tracked(launch for each in sessions for launch in each.launches)
    if not (validated := [each for each in sessions if not math.isnan(each.accuracy_deg)]):
        return f"Calibration and accuracy: {_NOT_RECORDED}." if tracked else ""
    # By tracker, since a launch may have ended before its calibration.
    with_our_dots = {each.tracker for each in tracked if each.was_calibrated_on_our_dots}
    dots, makers = f"on {settings.points} shrinking dots", "by its maker's procedure"
    how = _join(dots if each.tracker in with_our_dots else makers for each in tracked)
    if not any(each.calibrations for each in validated):
        when, then, remedy = "before the session", "at the start", "validation"
    elif settings.halfway and any(each.was_calibrated_halfway for each in sessions):
        when, then, remedy = "at the start and halfway", "after each calibration", "calibration"
    else:
        when, then, remedy = "at the start", "after each calibration", "calibration"
    if _have_visits(sessions):
        when, then = f"{when} in each visit", f"{then}, at the end of each visit,"
    accuracy_deg = pd.Series([each.accuracy_deg for each in validated])
    precision_deg = pd.Series([each.rms_s2s_deg for each in validated])
    crosses = _count_in_a_row(settings.crosses_in_a_row, "fixation cross", "fixation crosses")
    cues = _count_in_a_row(settings.timeouts_in_a_row, "cue", "cues")
    timeouts = f", or by {cues} that gaze did not reach in time"
    return f"""
        The tracker was calibrated {how} {when}. It was validated on
        {format_count(settings.validation_points, "other dot")} {then} and after each test phase.
        A validation passed if its error was within {settings.max_error_deg:g}°. A new {remedy} was
        prompted by a larger error at {crosses}{timeouts if any(s.cues for s in sessions) else ""}.
        In the validations, the mean accuracy was
        {accuracy_deg.mean():.2f}°{format_range(accuracy_deg, 2, "° over participants")}, and the
        mean precision was {precision_deg.mean():.2f}° (root mean square of the distances between
        successive samples).
    """


def _count_in_a_row(count: int, one: str, several: str) -> str:
    return f"one {one}" if count == 1 else f"{count} successive {several}"


def describe_overruling(sessions: Iterable[SessionFacts]) -> str:
    if not (count := sum(each.overruled_validations for each in sessions)):
        return ""
    return f"The experimenter chose to continue after {format_count(count, 'failed validation')}."


def describe_brightness_shift(sessions: Sequence[SessionFacts]) -> str:
    if not (measured := [each for each in sessions if not math.isnan(each.shift_deg)]):
        return ""
    greys = sorted({round(each.shift_grey) for each in measured})
    level = f"level {greys[0]}" if len(greys) == 1 else f"levels {greys[0]} to {greys[-1]}"
    shifts_deg = [each.shift_deg for each in measured]
    spread = format_range(shifts_deg, 2, "° over participants")
    who = f" in {len(measured)} of the {len(sessions)} sessions"
    image = "image of each visit" if _have_visits(sessions) else "image"
    return f"""
        Because pupil size affects measured gaze, one more validation followed the last
        {image}{who if len(measured) < len(sessions) else ""}. Its background was a grey as bright
        as the screen had been with an image ({level}). There, gaze had shifted by
        {fmean(shifts_deg):.2f}° on average{spread}, and the mean accuracy was
        {fmean(each.shifted_accuracy_deg for each in measured):.2f}°. Gaze was not corrected for
        this shift, and nobody was excluded because of it.
    """


def _have_visits(sessions: Iterable[SessionFacts]) -> bool:
    return any(len(each.visits) > 1 for each in sessions)


def _count_sessions(some: Iterable[LaunchFacts], launches: Iterable[LaunchFacts]) -> str:
    count, total = len({each.observer for each in some}), len({each.observer for each in launches})
    if count < total:
        return f"{count} of the {total} sessions"
    return "all sessions" if total > 1 else "the session"


def _join(values: Iterable[str]) -> str:
    """Give every distinct value, so that a rig that changed is not reported as one."""
    return " or ".join(dict.fromkeys(value for value in values if value)) or _NOT_RECORDED
