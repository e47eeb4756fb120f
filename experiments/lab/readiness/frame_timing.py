"""Checks that frames reach the participant when the recording says that they do."""

from collections.abc import Mapping

from experiments.lab.readiness import NOTE, OK, Check, fail, require
from highlighter.display.monitors import Monitor
from highlighter.display.photodiode import SIDE_CM, Corner, covers_patch, lay_out_patch
from highlighter.display.refresh import Refresh
from highlighter.errors import itemise
from highlighter.geometry import Screen, Size

_MODE_TOLERANCE_HZ = 1.5  # Windows gives whole numbers, such as 59 for 59.94.


def check_refresh(measured: Refresh, monitor: Monitor, *, is_waived: bool) -> Check:
    measured_hz, mode_hz = 1000 / measured.frame_ms, monitor.refresh_hz
    rate = f"{measured_hz:.2f} Hz"
    if not measured.is_synced:
        fault = (
            f"Frames do not come at a steady rate ({rate} on average), so durations would be "
            "wrong. Turn vertical sync on in the graphics driver, close other programs, and use no "
            "remote desktop."
        )
        return fail("Refresh", fault, is_waived=is_waived)
    if mode_hz is None:
        found = f"Frames come steadily at {rate}. Make sure that this is the monitor's own rate."
        return Check("Refresh", OK, found)
    fault = (
        f"Frames come at {rate}, but monitor {monitor} is set to {mode_hz:g} Hz, so times would be "
        "wrong. They may be following another monitor, or the graphics driver may limit them. In "
        "the display settings, make the participant's monitor the main one (then give --monitor "
        "1), or set all monitors to one rate."
    )
    found = f"Frames come steadily at {rate}, and the monitor is set to {mode_hz:g} Hz."
    is_met = abs(measured_hz - mode_hz) <= _MODE_TOLERANCE_HZ
    return require("Refresh", is_met=is_met, found=found, fault=fault, is_waived=is_waived)


def check_display_scale(percent: int, monitor: Monitor, *, is_waived: bool) -> Check:
    fault = (
        f"Windows scales monitor {monitor} to {percent}%, which can show each frame one refresh "
        "later than it is recorded. In Windows' display settings, set this monitor's scale to "
        "100%, then start again."
    )
    return require(
        "Display scale", is_met=percent == 100, found="100%.", fault=fault, is_waived=is_waived
    )


def check_photodiode(corner: Corner, sizes_px: Mapping[str, Size], screen: Screen) -> Check:
    patch = lay_out_patch(corner, screen)
    if covering := [name for name, size in sizes_px.items() if covers_patch(size, patch, screen)]:
        return fail(
            "Photodiode",
            f"The photodiode's {SIDE_CM:g} cm square would be hidden by {itemise(covering)}. Use "
            "smaller images, or turn it off with `highlighter check --photodiode none`.",
        )
    return Check(
        "Photodiode",
        NOTE,
        f"A {SIDE_CM:g} cm square flashes in the {corner} corner. Cover it from the participant's "
        "view, or turn it off with `highlighter check --photodiode none`.",
    )
