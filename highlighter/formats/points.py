"""Each eye's position, with NaN for every mark of a lost one, and the mean of the good eyes."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from highlighter.aliases import Floats
from highlighter.errors import itemise
from highlighter.fixations.eyes import average_eye_columns
from highlighter.formats.model import EYES, Format
from highlighter.formats.values import CellBlock
from highlighter.tables.missing import NO_NUMBER

_HUGE = 1e30  # Some programs write their largest number, such as 3.4e38, for a lost eye.
_PAIR = r"^\s*[(\[]\s*(?P<x>[^\s,;]+)\s*[\s,;]\s*(?P<y>[^\s,;]+)\s*[)\]]\s*$"


def read_points(block: CellBlock, form: Format) -> dict[str, Floats]:
    ratings = {eye: f"{eye}_validity" for eye in EYES if f"{eye}_validity" in block}
    lost = {eye: _is_rated_lost(block, form, role) for eye, role in ratings.items()}
    is_lost = _is_rated_lost(block, form, "validity") if "validity" in block else False
    if "x" in block:
        both = np.logical_and.reduce(list(lost.values())) if lost else False
        x, y = _blank_lost(block.read_numbers("x"), block.read_numbers("y"), form, both | is_lost)
        return {"x": x, "y": y}
    eyes = {}
    for eye in EYES:
        if eye in block:
            x, y = _read_pairs(block, eye)
        elif f"{eye}_x" in block:
            x, y = block.read_numbers(f"{eye}_x"), block.read_numbers(f"{eye}_y")
        else:
            x = y = np.full(len(block), np.nan)
        is_eye_lost = lost.get(eye, False) | is_lost
        eyes[f"{eye}_x"], eyes[f"{eye}_y"] = _blank_lost(x, y, form, is_eye_lost)
    return average_eye_columns(eyes) | eyes


def is_no_point(x: Floats, y: Floats) -> NDArray[np.bool_]:
    return ~((abs(x) < _HUGE) & (abs(y) < _HUGE))


def _blank_lost(x: Floats, y: Floats, form: Format, lost: NDArray[np.bool_] | bool) -> list[Floats]:
    lost = lost | is_no_point(x, y)
    if form.lost_at is not None:
        lost |= (x == form.lost_at) & (y == form.lost_at)
    return [np.where(lost, np.nan, axis) for axis in (x, y)]


def _is_rated_lost(block: CellBlock, form: Format, role: str) -> NDArray[np.bool_]:
    ratings = block.look_up(role, {**dict.fromkeys(NO_NUMBER, True), **form.validity}, -1)
    block.refuse(role, ratings < 0, f"{form.name} writes {itemise(form.validity)} there.")
    return np.asarray(ratings == 0)


def _read_pairs(block: CellBlock, eye: str) -> list[Floats]:
    parts = pc.extract_regex(block.read_arrow_text(eye), _PAIR)
    bad = block.is_filled(eye) & np.asarray(parts.is_null())
    block.refuse(eye, bad, "Write a point as (0.5, 0.25), or delete the row.")
    return [block.parse_parts(eye, pc.struct_field(parts, axis)) for axis in "xy"]
