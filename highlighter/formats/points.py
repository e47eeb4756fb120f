"""Each eye's position, with NaN for every mark of a lost one, and the mean of the good eyes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from highlighter.aliases import Floats
from highlighter.errors import listing
from highlighter.formats.model import EYES, POINTS, Format
from highlighter.formats.values import Block
from highlighter.tables.numbers import EMPTY

_HUGE = 1e30  # Some programs write their largest number, such as 3.4e38, for a lost eye.
_PAIR = r"^\s*[(\[]\s*(?P<x>[^\s,;]+)\s*[\s,;]\s*(?P<y>[^\s,;]+)\s*[)\]]\s*$"


def gaze_points(block: Block, form: Format) -> dict[str, Floats]:
    lost = {eye: _rated_lost(block, form, eye) for eye in EYES if f"{eye}_validity" in block}
    if "x" in block:
        both = np.logical_and.reduce(list(lost.values())) if lost else False
        x, y = _point(block.numbers("x"), block.numbers("y"), form, both)
        return {"x": x, "y": y}
    eyes = {}
    for eye in EYES:
        if eye in block:
            x, y = _pairs(block, eye)
        elif f"{eye}_x" in block:
            x, y = block.numbers(f"{eye}_x"), block.numbers(f"{eye}_y")
        else:
            x = y = np.full(len(block), np.nan)
        eyes[f"{eye}_x"], eyes[f"{eye}_y"] = _point(x, y, form, lost.get(eye, False))
    return mean_of_eyes(eyes) | eyes


def mean_of_eyes(eyes: Mapping[str, Floats]) -> dict[str, Floats]:
    # Where one eye is NaN, both fmin and fmax give the other.
    pairs = {axis: (eyes[f"left_{axis}"], eyes[f"right_{axis}"]) for axis in "xy"}
    return {axis: (np.fmin(*pair) + np.fmax(*pair)) / 2 for axis, pair in pairs.items()}


def blank_lost(rows: pd.DataFrame, lost_at: tuple[float, float]) -> None:
    """Empty the points that read `lost_at`, in place."""
    eye_is_lost = np.zeros(len(rows), bool)
    for point in (list(point) for point in POINTS if set(point) <= set(rows)):
        lost = (rows[point].to_numpy() == lost_at).all(axis=1)
        rows.loc[lost, point] = np.nan
        eye_is_lost |= lost & (point != ["x", "y"])
    # The mark must not stay in the mean of the eyes.
    for axis, mean in mean_of_eyes(eyes_in(rows[eye_is_lost])).items():
        rows.loc[eye_is_lost, axis] = mean


def eyes_in(rows: pd.DataFrame) -> dict[str, Floats]:
    eyes = rows.reindex(columns=[*POINTS[1], *POINTS[2]])
    return {str(name): column.to_numpy() for name, column in eyes.items()}


def is_no_point(x: Floats, y: Floats) -> NDArray[np.bool_]:
    return ~((abs(x) < _HUGE) & (abs(y) < _HUGE))


def _point(x: Floats, y: Floats, form: Format, lost: NDArray[np.bool_] | bool) -> list[Floats]:
    lost = lost | is_no_point(x, y)
    if form.lost_at is not None:
        lost |= (x == form.lost_at) & (y == form.lost_at)
    return [np.where(lost, np.nan, axis) for axis in (x, y)]


def _rated_lost(block: Block, form: Format, eye: str) -> NDArray[np.bool_]:
    role = f"{eye}_validity"
    ratings = block.looked_up(role, {**dict.fromkeys(EMPTY, True), **form.validity}, -1)
    block.refuse(role, ratings < 0, f"{form.name} writes {listing(form.validity)} there.")
    return np.asarray(ratings == 0)


def _pairs(block: Block, eye: str) -> list[Floats]:
    parts = pc.extract_regex(block.arrow_text(eye), _PAIR)
    bad = block.is_filled(eye) & np.asarray(parts.is_null())
    block.refuse(eye, bad, "Write a point as (0.5, 0.25), or delete the row.")
    return [block.numbers_in(eye, pc.struct_field(parts, axis)) for axis in "xy"]
