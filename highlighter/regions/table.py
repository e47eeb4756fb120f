"""A table of regions: circles, rectangles and polygons."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from highlighter.errors import InputError, itemise, suggest
from highlighter.notes import notes_for
from highlighter.regions.model import Region
from highlighter.regions.points import HOW_TO_WRITE, format_polygon, parse_polygon
from highlighter.regions.shapes import Circle, Polygon, Rectangle, Shape
from highlighter.tables import REGIONS, write_table
from highlighter.tables.image_names import respell_stimuli
from highlighter.tables.missing import NO_NAME
from highlighter.tables.positions import SHARE_REACH

add_note = notes_for(__name__)

_SHAPES = ("circle", "rectangle", "polygon")
_SYNONYMS = {"rect": "rectangle", "box": "rectangle", "square": "rectangle", "poly": "polygon"}


def list_table_regions(table: pd.DataFrame, stimuli: pd.DataFrame, source: str) -> list[Region]:
    """Return the regions of a table that has been checked against `REGIONS`."""
    table = table.assign(points=table.get("points", "")).reindex(columns=list(REGIONS.kinds))
    # Such a row says that its image has no region.
    is_bare = table["shape"].isin(NO_NAME) & table["points"].str.lower().isin(NO_NAME)
    table = table[~(is_bare & table[["x", "y"]].isna().all(axis="columns"))]
    names = _match_stimuli(table["stimulus"].unique().tolist(), stimuli, source)
    sizes_px = stimuli.set_index("stimulus")[["width", "height"]]
    size_of = dict(zip(sizes_px.index, sizes_px.to_numpy().tolist(), strict=True))
    shapes: dict[tuple[str, str], list[Shape]] = {}
    for typed, region, kind, *cells in zip(*(table[each].tolist() for each in table), strict=True):
        if stimulus := names[typed]:
            where = f"{source}: the region '{region}' of {typed}"
            if not region:
                raise InputError(f"{source}: a region of {typed} has no name. Fill in `region`.")
            shape = _make_shape(where, _SYNONYMS.get(kind, kind), *cells)
            _require_on_image(where, shape, *size_of[stimulus])
            shapes.setdefault((stimulus, region), []).append(shape)
    if joined := [f"'{key[1]}' of {key[0]}" for key, each in shapes.items() if len(each) > 1]:
        add_note(
            f"{source} has several rows for {itemise(joined, 3)}. Shapes that share a name count "
            "as one region. To measure them apart, give each a name of its own."
        )
    return [Region(*key, tuple(each)) for key, each in shapes.items()]


def write_regions(regions: Iterable[Region], path: Path) -> None:
    """Save regions that are not masks. If there are none, no table is left."""
    rows = [
        {"stimulus": region.stimulus, "region": region.name, **_list_cells(shape)}
        for region in regions
        for shape in region.shapes
    ]
    if rows:
        write_table(pd.DataFrame(rows, columns=list(REGIONS.kinds)), path)
    else:
        path.unlink(missing_ok=True)


def _list_cells(shape: Shape) -> dict[str, str | float]:
    if isinstance(shape, Polygon):
        return {"shape": "polygon", "points": format_polygon(shape)}
    assert isinstance(shape, Circle | Rectangle)
    return {"shape": type(shape).__name__.lower(), **asdict(shape)}


def _match_stimuli(typed: list[str], stimuli: pd.DataFrame, source: str) -> dict[str, str | None]:
    names = respell_stimuli(typed, stimuli["stimulus"])
    unknown = [each for each, name in names.items() if name is None]
    if unknown and len(unknown) == len(names):
        raise InputError(
            f"{source} names {itemise(unknown, 3)}, but the stimuli are "
            f"{itemise(stimuli['stimulus'], 3)}. Use the same names in both."
        )
    if unknown:
        add_note(
            f"These rows of {source} are left out, because no stimulus has their name: "
            f"{itemise(unknown)}."
        )
    return names


def _make_shape(
    where: str,
    kind: str,
    x: float,
    y: float,
    radius: float,
    width: float,
    height: float,
    points: str,
) -> Shape:
    is_placed = pd.notna(x) and pd.notna(y)
    if kind == "circle":
        if is_placed and radius > 0:
            return Circle(x, y, radius)
        raise InputError(f"{where} is a circle. Give its centre as x and y, and a radius above 0.")
    if kind == "rectangle":
        if is_placed and width > 0 and height > 0:
            return Rectangle(x, y, width, height)
        raise InputError(
            f"{where} is a rectangle. Give its top left corner as x and y, and a width and a "
            "height above 0."
        )
    if kind == "polygon":
        if polygon := parse_polygon(points):
            return polygon
        raise InputError(f"{where} is a polygon, but `points` is '{points[:60]}'. {HOW_TO_WRITE}")
    raise InputError(f"{where} has the shape '{kind}'. {suggest(kind, _SHAPES)}")


def _require_on_image(where: str, shape: Shape, width: float, height: float) -> None:
    left, top, right, bottom = box = shape.box
    fix = "Give it in the image's own pixels, from the top left."
    if right <= 0 or bottom <= 0 or left >= width or top >= height:
        raise InputError(f"{where} lies off the image, which is {width:g}×{height:g} px. {fix}")
    if max(map(abs, box)) <= SHARE_REACH:
        raise InputError(
            f"{where} seems to be given in fractions of the image's size, from 0 to 1. {fix}"
        )
