"""The samples of one run, from the files of all its eyes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from highlighter.aliases import Floats
from highlighter.bids import layout
from highlighter.bids.files import JsonObject
from highlighter.bids.terms import CYCLOPEAN, TIMESTAMP, X, Y
from highlighter.errors import InputError, itemise
from highlighter.fixations.eyes import average_eye_columns
from highlighter.fixations.timing import estimate_rate_hz
from highlighter.formats import clocks
from highlighter.formats.model import EYES, Format, NothingToImport, RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.points import is_no_point
from highlighter.formats.vendors.bids.columns import open_columns, read_blocks, read_number
from highlighter.notes import notes_for

add_note = notes_for(__name__)

ROLES = {
    "t_ms": (TIMESTAMP, f"eye_{TIMESTAMP}"),  # The second names are those of the drafts.
    "x": (X, f"eye1_{X}"),
    "y": (Y, f"eye1_{Y}"),
}
_SECOND_EYE = {"x2": f"eye2_{X}", "y2": f"eye2_{Y}"}
_MOST_RATE_RATIO = 30  # Units of time differ by 1,000. Omitted samples do far less.


class _Eye(NamedTuple):
    side: str
    path: Path
    sidecar: JsonObject
    headings: dict[str, str]
    rows: pd.DataFrame  # t_ms, x, y
    tick_ms: float
    untimed: int


@dataclass(frozen=True)
class Run:
    """A run's gaze on the tracker's own clock, and the file that describes it."""

    gaze: RawGaze
    path: Path
    sidecar: JsonObject
    headings: dict[str, str]  # Of the `ROLES` that the file has.
    tick_ms: float  # Of its timestamps.
    first_ms: float


def read_run(path: Path, options: ImportOptions) -> Run:
    files = layout.list_eye_files(path)
    sides = [_read_side(file) for file in files]
    if len(set(sides)) < len(sides) or (len(files) > 1 and "" in sides):
        raise InputError(
            f"{itemise(files)} are of one run, but their sidecars do not say that the eyes differ. "
            "Set RecordedEye in each to left, right or cyclopean."
        )
    by_side = dict(zip(sides, files, strict=True))
    used = EYES if set(EYES) <= set(sides) else [CYCLOPEAN] if CYCLOPEAN in sides else sides
    if len(files) > 1:
        add_note(
            "BIDS has a file for each eye. The files of a run were read as one recording, "
            + ("with the mean of the left and right eye." if used == EYES else "the cyclopean.")
        )
    eyes = [eye for side in used for eye in _read_eyes(by_side[side], side, options)]
    first = eyes[0]
    rows = _join_eyes(eyes[0].rows, eyes[1].rows) if len(eyes) == 2 else first.rows
    which = "both eyes" if len(eyes) == 2 else first.side and f"{first.side} eye"
    name = f"BIDS ({which})" if which else "BIDS"
    form = Format(name, "samples", Units.SCREEN_PX, {}, names_scenes=True)
    rows["run"] = np.zeros(len(rows), np.int32)
    left_out = {"rows with no timestamp": first.untimed} if first.untimed else {}
    gaze = RawGaze(str(path), form, form.units, rows, pd.DataFrame(index=[0]), left_out)
    first_ms = float(first.rows["t_ms"].iloc[0])
    return Run(gaze, first.path, first.sidecar, first.headings, first.tick_ms, first_ms)


def require_sidecar(path: Path) -> JsonObject:
    suffix = layout.parse_name(path).suffix
    if not layout.list_inherited(path, suffix, "json"):
        raise InputError(
            f"{path} is a BIDS file, and its sidecar {path.name.rpartition('_')[0]}_{suffix}.json "
            "is missing. Put that beside it, or import it from within its dataset."
        )
    return layout.read_sidecar(path, suffix)


def _read_side(path: Path) -> str:
    side = str(require_sidecar(path).get("RecordedEye")).lower()
    return side if side in (*EYES, CYCLOPEAN) else ""


def _read_eyes(path: Path, side: str, options: ImportOptions) -> Iterator[_Eye]:
    """Yield a file's eye. A file of the drafts may have two."""
    sidecar = require_sidecar(path)
    sheet = open_columns(path, sidecar, options.encoding)
    headings = {
        role: (options.columns or {}).get(role) or _choose(names, sheet.headings)
        for role, names in ROLES.items()
    }
    if headings["t_ms"] == TIMESTAMP and TIMESTAMP not in sheet.headings:
        del headings["t_ms"]
    if {*_SECOND_EYE.values()} <= {*sheet.headings} and headings["x"] == ROLES["x"][1]:
        headings |= _SECOND_EYE
    parts = [
        pd.DataFrame({role: block.read_numbers(role) for role in headings}, copy=False)
        for block in read_blocks(sheet, headings)
    ]
    table = pd.concat(parts or [pd.DataFrame(columns=[*headings], dtype=float)], ignore_index=True)
    ticks = table["t_ms"].to_numpy() if "t_ms" in table else np.arange(len(table), dtype=float)
    if not (is_timed := abs(ticks) < clocks.MAX_TICKS).any():
        raise NothingToImport(f"{path} has no samples. Download or copy it again.")
    tick_ms = _find_tick_ms(ticks[is_timed], headings.get("t_ms"), sidecar, path)
    for names in (["x", "y"], [*_SECOND_EYE]):
        if names[0] in table:
            x, y = (table[name].to_numpy()[is_timed] for name in names)
            x, y = np.where(is_no_point(x, y), np.nan, (x, y))
            rows = pd.DataFrame({"t_ms": ticks[is_timed] * tick_ms, "x": x, "y": y})
            yield _Eye(side, path, sidecar, headings, rows, tick_ms, int((~is_timed).sum()))


def _choose(names: Sequence[str], headings: Sequence[str]) -> str:
    return next((name for name in names if name in headings), names[0])


def _find_tick_ms(ticks: Floats, heading: str | None, sidecar: JsonObject, path: Path) -> float:
    if heading is None:
        if (rate_hz := read_number(sidecar, "SamplingFrequency", path)) <= 0:
            raise InputError(f"The sidecar of {path} needs a SamplingFrequency above 0.")
        return 1000 / rate_hz
    unit = layout.look_up(sidecar, heading, "Units")
    tick_ms = clocks.find_tick_ms(ticks, heading, clocks.parse_tick_ms(f"t [{unit}]"), str(path))
    stated_hz, found_hz = sidecar.get("SamplingFrequency"), estimate_rate_hz(ticks * tick_ms)
    if (
        isinstance(stated_hz, int | float)
        and found_hz
        and not found_hz / _MOST_RATE_RATIO < stated_hz < found_hz * _MOST_RATE_RATIO
    ):
        raise InputError(
            f"The timestamps of {path} give {found_hz:g} Hz, but its sidecar says {stated_hz} Hz. "
            f"Correct the Units of {heading} there, or the SamplingFrequency."
        )
    return tick_ms


def _join_eyes(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    """Put the samples that the eyes took at the same time in one row, and keep the others too."""
    left, right = (
        rows.rename(columns={axis: f"{side}_{axis}" for axis in "xy"})
        for side, rows in zip(EYES, (left, right), strict=True)
    )
    if np.array_equal(left["t_ms"], right["t_ms"]):
        rows = pd.concat([left, right.drop(columns="t_ms")], axis="columns")
    else:
        left, right = (each.sort_values("t_ms", kind="stable") for each in (left, right))
        within_ms: Any = 500 / (estimate_rate_hz(left["t_ms"]) or np.inf)  # Half a period.
        right = right.assign(row=right.index)
        rows = pd.merge_asof(left, right, on="t_ms", direction="nearest", tolerance=within_ms)
        rows = pd.concat([rows, right[~right["row"].isin(rows["row"])]]).drop(columns="row")
        rows = rows.sort_values("t_ms", kind="stable", ignore_index=True)
    eyes = {str(name): rows[name].to_numpy() for name in rows.columns[1:]}
    return pd.DataFrame({"t_ms": rows["t_ms"]} | average_eye_columns(eyes) | eyes)
