"""A plain table of samples or fixations: one with our columns, or with those of --column."""

import numpy as np
import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.fixations.eyes import average_eye_columns, select_eye_columns
from highlighter.formats import clocks
from highlighter.formats.model import Format, RawGaze
from highlighter.formats.options import BOTTOM_LEFT, ImportOptions, Units
from highlighter.formats.points import is_no_point
from highlighter.formats.selection import (
    blank_invalid,
    find_ratings,
    find_tested_columns,
    select_rows,
)
from highlighter.formats.values import find_changes
from highlighter.notes import notes_for
from highlighter.tables import FIXATIONS, SAMPLES, Kind, Schema
from highlighter.tables.cells import BadRow
from highlighter.tables.header import SchemaSearch
from highlighter.tables.labels import LABELS, PERSON
from highlighter.tables.marks import IMPORTED_FROM, PIXELS, ZOOM, drop_origins, is_on_screen
from highlighter.tables.reading import read_cells
from highlighter.tables.schema import POINTS
from highlighter.tables.sheets import Sheet, TextSheet

add_note = notes_for(__name__)


def read_plain_table(sheet: Sheet, form: Format, options: ImportOptions) -> RawGaze:
    """Read the table, and keep its labels and times as they are."""
    time = "t_ms" if form.kind == "samples" else "duration_ms"
    kinds = dict((SAMPLES if form.kind == "samples" else FIXATIONS).kinds)
    kinds |= {name: Kind.NAME for name in LABELS if name not in kinds}
    kinds |= {"x": Kind.POSITION, "y": Kind.POSITION, ZOOM: Kind.SIZE}
    schema = Schema(kinds, optional=tuple(name for name in kinds if name != time))
    wanted = SchemaSearch(schema, sheet.source, options.columns or {})
    names = wanted.name_columns(sheet.headings)
    rows, left_out = _read_chosen_rows(sheet, wanted, names, options)
    if not options.valid:
        _note_ratings(rows, sheet.source)
    for x, y in POINTS:
        if x in rows and y in rows:
            lost = is_no_point(rows[x].to_numpy(), rows[y].to_numpy())
            rows[x], rows[y] = rows[x].mask(lost), rows[y].mask(lost)
    rates_an_eye = any(each.eye for each in options.valid) and {"left_x", "right_x"} <= set(rows)
    if "x" not in rows or "y" not in rows or rates_an_eye:
        rows = rows.assign(**average_eye_columns(select_eye_columns(rows)))
    headings = {ours: own for ours, own in zip(names, sheet.headings, strict=True) if ours in kinds}
    _convert_to_milliseconds(rows, headings, options, sheet.source)
    units = _find_units(rows, options, sheet.source)
    labels = rows.filter(LABELS)
    starts = find_changes(labels)
    if is_on_screen(rows).any():
        rows = rows.drop(columns=PIXELS)
    rows = drop_origins(rows).drop(columns=list(labels))
    rows["run"] = np.cumsum(starts) - 1
    runs = labels[starts].reset_index(drop=True)
    if person := next((name for name in PERSON if name in runs), None):
        runs["observer"] = runs[person]
    return RawGaze(sheet.source, form, units, rows, runs, left_out, is_plain=True)


def _read_chosen_rows(
    sheet: Sheet, wanted: SchemaSearch, names: list[str], options: ImportOptions
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Follow --rows and --valid. `names` are ours for the sheet's headings."""
    tests = find_tested_columns(sheet, options.valid, "--valid")
    try:
        cells, left_out = select_rows(sheet, options.rows)
        cells = blank_invalid(cells, {name: place for place, name in enumerate(names)}, tests)
        return read_cells(cells, wanted, is_text=isinstance(sheet, TextSheet)), left_out
    except BadRow as error:
        raise InputError(
            f"{error} If only some rows hold gaze, choose them, as in --rows Type=SMP."
        ) from None


def _convert_to_milliseconds(
    rows: pd.DataFrame, headings: dict[str, str], options: ImportOptions, source: str
) -> None:
    """Convert the times in place: by --time-unit, or else those of --column by their headings."""
    given_ms = options.find_ticks_ms()
    for ours in ("t_ms", "onset_ms", "duration_ms"):
        if ours not in headings or not (given_ms or ours in (options.columns or {})):
            continue
        heading = headings[ours]
        if (huge := rows[ours][rows[ours].abs() > clocks.MAX_TICKS]).size:
            raise InputError(
                f"{source} has the time {huge.iloc[0]:g} in '{heading}', which no clock gives. "
                "Correct it, or delete that row."
            )
        tick_ms = given_ms.get(ours) or clocks.parse_tick_ms(heading)
        if ours == "t_ms":  # The checks of a clock are the same whoever gives its unit.
            found_ms = clocks.find_tick_ms(rows[ours].to_numpy(), heading, tick_ms, source)
            tick_ms = tick_ms or found_ms
        if tick_ms and tick_ms != 1:
            if not given_ms:
                add_note(f"{source}: a unit of '{heading}' is taken as {tick_ms:g} ms.")
            rows[ours] = rows[ours] * tick_ms


def _note_ratings(rows: pd.DataFrame, source: str) -> None:
    """Point out a column that rates the gaze, unless all the gaze has the same rating."""
    seen = rows.filter(["x", "left_x", "right_x"]).notna().any(axis="columns")
    ratings = [name for name in find_ratings(list(rows.columns)) if rows[name][seen].nunique() > 1]
    if ratings:
        example = f"{ratings[0]}{'>=0.6' if 'conf' in ratings[0].lower() else '=1'}"
        add_note(
            f"{source}: every position counts as good, whatever {itemise(ratings)} says. If that "
            f'rates the gaze, say which is good, as in --valid "{example}".'
        )


def _find_units(rows: pd.DataFrame, options: ImportOptions, source: str) -> Units:
    """Say whose pixels the positions are in: by the table's own mark, or else by --image-at."""
    marked = is_on_screen(rows)
    if marked.any() and not marked.all():
        raise InputError(
            f"By its column {PIXELS}, only some rows of {source} are in the screen's pixels. "
            "Import each sort by itself."
        )
    is_placed = bool(options.image_at) and not options.keep_all
    if is_placed and IMPORTED_FROM in rows and not (marked.any() or options.units):
        raise InputError(
            f"{source} was imported in its images' pixels, so --image-at would move them again. "
            "Leave it out, or add --units screen if they are the screen's after all."
        )
    # With no image, only the screen has a height to turn y over by.
    is_placed |= options.origin == BOTTOM_LEFT and bool(options.screen_px) and not options.images
    return Units.SCREEN_PX if marked.any() or is_placed else Units.IMAGE_PX
