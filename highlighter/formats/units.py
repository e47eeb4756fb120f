"""The units of a file's positions and times, and checks that they are plausible."""

import re

import numpy as np

from highlighter.errors import InputError, itemise
from highlighter.formats.model import RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.tables.schema import POINTS

_SHARES = Units.SCREEN_FRACTION, Units.IMAGE_FRACTION, Units.HEIGHT, Units.NORM
_PIXELS = Units.SCREEN_PX, Units.IMAGE_PX
# Tobii's MCS is the media's coordinates, and its DACS or ADCS the display's.
_STATED = {
    r"MCS[ _]?norm": Units.IMAGE_FRACTION,
    r"MCS[ _]?px": Units.IMAGE_PX,
    r"(DA|AD)CS[ _]?norm": Units.SCREEN_FRACTION,
    r"(DA|AD)CS[ _]?px": Units.SCREEN_PX,
}
_LENGTH = r"(CS|[\W_])[mc]m\W*$"
_RATES_HZ = 2.1, 10_000  # A unit that is a thousand times off falls outside this.
_FIXATION_MS = 10, 20_000  # A typical one's duration is far outside this in any other unit.


def find_position_units(gaze: RawGaze, options: ImportOptions) -> Units:
    """Return the units of x and y: the user's, or the format's if headings and values agree."""
    mapped = [name for ours, name in (options.columns or {}).items() if ours in sum(POINTS, ())]
    stated = _parse_stated_units(mapped, gaze.source)
    units = Units(options.units) if options.units else gaze.units
    if gaze.is_plain and not options.units and stated in _PIXELS:
        units = stated
    elif stated and stated is not units and not options.units:
        raise InputError(
            f"{gaze.source}: by its heading, '{mapped[0]}' is not in the units of a "
            f"{gaze.format.name}'s own x and y. Add --units {stated.value}."
        )
    may_be_shares = mapped and not options.units and options.px_per_deg != 1
    if units in _SHARES or may_be_shares:
        sizes = gaze.rows[["x", "y"]].dropna().abs()
        if units in _SHARES and (typical := sizes.median().max()) > 5:
            raise InputError(
                f"{gaze.source} should give gaze as a share of the screen, but a typical value is "
                f"{typical:g}. If a spreadsheet has dropped its decimal marks, use the original "
                "export. If these are pixels, give --units screen, or pix if from the centre."
            )
        if units in _PIXELS and 0 < sizes.quantile(0.95).max() <= 1.5:
            raise InputError(
                f"{gaze.source}: '{mapped[0]}' stays near 0 to 1, so it is hardly in pixels. "
                "Say what it is in, as in --units fraction for shares of the screen."
            )
    return units


def _parse_stated_units(headings: list[str], source: str) -> Units | None:
    if lengths := [name for name in headings if re.search(_LENGTH, name, re.IGNORECASE)]:
        raise InputError(
            f"{source}: '{lengths[0]}' is a length, which cannot be turned into pixels. "
            "Name columns in pixels, or in shares of the screen or the image."
        )
    stated = {
        units
        for mark, units in _STATED.items()
        if any(re.search(mark, name, re.IGNORECASE) for name in headings)
    }
    if len(stated) > 1:
        raise InputError(f"{source}: {itemise(headings)} differ in units. Name columns that agree.")
    return next(iter(stated), None)


def require_likely_rate(rate_hz: float | None, options: ImportOptions, source: str) -> None:
    if options.time_unit and rate_hz and not _RATES_HZ[0] <= rate_hz <= _RATES_HZ[1]:
        raise InputError(
            f"With --time-unit {options.time_unit}, {source} has {rate_hz:,.3g} samples a second, "
            "which no tracker gives. Check the unit, or leave the option out."
        )


def require_milliseconds(gaze: RawGaze, options: ImportOptions) -> None:
    """Refuse fixations whose durations or onsets are plainly in another unit."""

    def refuse(name: str, sign: str, *, is_seconds: bool) -> None:
        heading = (options.columns or {}).get(name, name)
        if options.time_unit:
            raise InputError(
                f"{gaze.source}: with --time-unit {options.time_unit}, {sign}. Check the unit of "
                f"'{heading}'. If onsets and durations differ, give both, as in --time-unit s,ms."
            )
        word, unit = ("seconds", "s") if is_seconds else ("microseconds", "us")
        raise InputError(
            f"{gaze.source}: {sign}, so '{heading}' may be in {word}. If so, add --time-unit "
            f"{unit}{'' if name == 'duration_ms' else ',ms'}."
        )

    rows = gaze.rows
    duration_ms = rows["duration_ms"].median()
    if not _FIXATION_MS[0] <= duration_ms <= _FIXATION_MS[1]:
        sign = f"a typical fixation lasts {duration_ms:g} ms"
        refuse("duration_ms", sign, is_seconds=duration_ms < _FIXATION_MS[0])
    if "onset_ms" in rows:
        steps_ms = np.diff(rows["onset_ms"])[np.diff(rows["run"]) == 0]
        steps_ms = steps_ms[steps_ms > 0]
        if steps_ms.size and not 0.01 < (ratio := np.median(steps_ms) / duration_ms) < 500:
            sign = f"fixations of {duration_ms:g} ms start {np.median(steps_ms):g} ms apart"
            refuse("onset_ms", sign, is_seconds=ratio < 1)
