"""The methods' sentences on the tracker, the screen and the calibration."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from experiments.protocol import Protocol
from experiments.session.attempt import VALIDATION_PLACES

_GAP = "[not recorded: please fill in]"
_TRACKERS = {
    "tobii": "a Tobii video-based pupil and corneal reflection tracker",
    "iohub": "a tracker read through PsychoPy's ioHub [please add its maker and technique]",
    "mouse": "the mouse, in place of a tracker",
    "simulated": "a simulated tracker",
}


def tracker(launches: pd.DataFrame) -> str:
    each, kinds = partial(_of, launches), launches["tracker"]
    is_device = kinds.isin(["tobii", "iohub"]).any()
    trackers = (_TRACKERS.get(kind, f"the tracker “{kind}”") for kind in kinds)
    device = (
        f" (model {each('model')}, firmware {each('firmware_version')}, SDK {each('sdk_version')})"
    )
    return f"""
        Gaze of {each("eyes")} was recorded at {each("tracker_rate_hz", "{:g}")} Hz with
        {_each(trackers)}{device * bool(is_device)}. Samples kept the tracker's timestamps, and
        positions were screen pixels from the top left, with y downward. The median delay from a
        sample's capture to the first buffer swap that could reflect it was
        {launches["delay_ms"].median():.0f} ms; the monitor's own lag was not measured.
    """


def screen(launches: pd.DataFrame) -> str:
    each = partial(_of, launches)
    width_px, height_px = launches["screen_width_px"], launches["screen_height_px"]
    size = width_px.astype(str) + " × " + height_px.astype(str)
    height_cm = launches["screen_width_cm"] / width_px * height_px
    return f"""
        Sessions were run by highlighter {each("highlighter")} with PsychoPy {each("psychopy-lib")}.
        The screen ({_each(size)} pixels, {each("screen_width_cm", "{:.1f}")} ×
        {_each(height_cm, "{:.1f}")} cm, {each("refresh_hz", "{:.0f}")} Hz) was
        {each("screen_distance_cm", "{:g}")} cm from the eyes. Chin rest: {each("chin_rest")}.
        Lighting: {each("lighting")}.
    """


def calibration(protocol: Protocol, people: pd.DataFrame, trackers: Iterable[str]) -> str:
    settings, accuracy_deg = protocol.calibration, people["validation_accuracy_deg"].dropna()
    if accuracy_deg.empty:
        return f"Calibration and accuracy: {_GAP}."
    dots = f"on {settings.points} shrinking dots"
    makers = "by its maker's procedure"
    how = _each(dots if kind in ("tobii", "simulated") else makers for kind in trackers)
    when = "at the start" + " and halfway" * settings.halfway
    then, remedy = "then", "calibration"
    if not people["calibrations"].any():
        when, then, remedy = "before the session", when, "validation"
    return f"""
        The tracker was calibrated {how} {when}, and validated on
        {len(VALIDATION_PLACES)} other dots {then} and after each test phase, with a pass
        mark of {settings.max_error_deg:g}°. An error over that at {settings.crosses_in_a_row}
        fixation crosses in a row, or {settings.timeouts_in_a_row} timeouts in a row, prompted a new
        {remedy}. Validated accuracy averaged {accuracy_deg.mean():.2f}° (participants
        {accuracy_deg.min():.2f} to {accuracy_deg.max():.2f}°), and precision
        {people["validation_rms_s2s_deg"].mean():.2f}° RMS-S2S.
    """


def _of(launches: pd.DataFrame, column: str, form: str = "{}") -> str:
    return _each(launches.get(column, []), form)


def _each(values: Iterable[object], form: str = "{}") -> str:
    """Give every distinct value, so that a rig that changed is not reported as one."""
    known = (value for value in values if value != "" and value == value)
    return " or ".join(dict.fromkeys(form.format(value) for value in known)) or _GAP
