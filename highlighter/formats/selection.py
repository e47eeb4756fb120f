"""Which of a table's rows are read (--rows), and in which of them the gaze is good (--valid)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from highlighter.aliases import Flags
from highlighter.errors import InputError, itemise
from highlighter.formats.model import EYES
from highlighter.tables.cells import Cells, as_text
from highlighter.tables.conditions import Condition
from highlighter.tables.lines import blank_other_lines
from highlighter.tables.numbers import find_decimal_marks, parse_numbers
from highlighter.tables.sheets import Sheet, TextSheet

_OTHER_ROWS = "rows that do not meet --rows"
_MOST_STEPS_BACK = 200  # Of the usual step. A clock that goes back further has started again.


def find_tested_columns(
    sheet: Sheet, conditions: Sequence[Condition], option: str
) -> list[tuple[int, Condition]]:
    """Return each condition with the place of its column."""
    tests = []
    for condition in conditions:
        if (place := condition.find_column(sheet.headings)) is None:
            raise InputError(
                f"{sheet.source} has no column '{condition.heading}' for {option}. "
                f"Its columns are {itemise(sheet.headings, 60)}."
            )
        tests.append((place, condition))
    return tests


def select_rows(
    sheet: Sheet, conditions: Sequence[Condition], kept: Sequence[int] | None = None
) -> tuple[Cells, dict[str, int]]:
    """Return the `kept` columns, or all, of the rows that meet the conditions. Count the others."""
    tests = find_tested_columns(sheet, conditions, "--rows")
    counts = [0]
    if tests and isinstance(sheet, TextSheet):
        separator = sheet.layout.separator.replace(" ", "\t")

        def choose_lines(text: bytes) -> bytes:
            text, count = blank_other_lines(text, separator, tests)
            counts.append(count)
            return text

        sheet = replace(sheet, choose_lines=choose_lines)
    elif tests and not isinstance(sheet, TextSheet):
        frame = sheet.cells.frame
        is_kept = np.logical_and.reduce([each.test(frame.iloc[:, at]) for at, each in tests])
        counts.append(int((frame.notna().any(axis="columns") & ~is_kept).sum()))
        sheet = replace(sheet, cells=replace(sheet.cells, frame=frame[is_kept]))
    blocks = [] if kept is None else list(sheet.read_blocks(kept))
    if blocks:
        cells = replace(blocks[0], frame=pd.concat([block.frame for block in blocks]))
    else:
        cells = sheet.read_whole()
        cells = cells if kept is None else replace(cells, frame=cells.frame.iloc[:, list(kept)])
    if not tests:
        return cells, {}
    frame = cells.frame[cells.frame.notna().any(axis="columns")]
    if frame.empty:
        raise InputError(
            f"No row of {sheet.source} meets --rows {itemise(conditions)}. "
            "Check the value against the file."
        )
    return replace(cells, frame=frame), {_OTHER_ROWS: sum(counts)} if sum(counts) else {}


def blank_invalid(
    cells: Cells, places: Mapping[str, int], tests: Sequence[tuple[int, Condition]]
) -> Cells:
    """Empty the positions that fail their tests. `places` gives the column of each role.

    A test of one eye empties that eye's point, and the mean point if no rated eye is left.
    """
    if not tests:
        return cells
    frame, good = cells.frame.copy(deep=False), dict[str, Flags]()
    results = [(place, each, each.test(frame.iloc[:, place])) for place, each in tests]
    has_an_eye = any(each.eye and is_met.any() for _, each, is_met in results)
    for place, condition, is_met in results:
        eye = condition.eye
        # One eye may well be lost throughout, if the other is not.
        if len(frame) and not is_met.any() and not (eye and has_an_eye):
            found = dict.fromkeys(repr(as_text(cell)) for cell in frame.iloc[:1000, place])
            raise InputError(
                f'No row of {cells.source} meets --valid "{condition}", so all its gaze would be '
                f"lost. That column has {itemise(found)}."
            )
        good[eye] = good.get(eye, True) & is_met
    everywhere = good.pop("", np.ones(len(frame), bool))
    of_roles = dict.fromkeys("xy", np.logical_or.reduce([*good.values()]) if good else everywhere)
    for eye in EYES:
        of_roles |= dict.fromkeys((eye, f"{eye}_x", f"{eye}_y"), good.get(eye, everywhere))
    for role in of_roles.keys() & places.keys():
        place = places[role]
        frame.isetitem(place, frame.iloc[:, place].where(of_roles[role] & everywhere).array)
    return replace(cells, frame=frame)


def find_ratings(headings: Sequence[str]) -> list[str]:
    """Return the headings that plainly rate the gaze."""
    rating = r"(?<![a-z])(valid(ity)?|conf(idence)?)(?![a-z])"
    words = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower() for heading in headings)
    return [name for name, text in zip(headings, words, strict=True) if re.search(rating, text)]


def sort_by_time(cells: Cells, place: int) -> Cells:
    """Put neighbouring rows in order, but keep recordings apart that were joined end to end."""
    heading = str(cells.frame.columns[place])
    is_heading = (cells.frame[heading].astype(object) == heading).to_numpy(bool, na_value=False)
    cells = replace(cells, frame=cells.frame[~is_heading]) if is_heading.any() else cells
    try:
        ticks = parse_numbers(cells, heading, find_decimal_marks(cells, [heading]))
    except InputError:  # Such as a row of totals, which is dealt with when the rows are read.
        return cells
    steps = np.diff(pd.Series(ticks).ffill().bfill())
    if not (steps < 0).any():
        return cells
    recording = np.append(0, np.cumsum(steps < -_MOST_STEPS_BACK * np.median(abs(steps))))
    return replace(cells, frame=cells.frame.iloc[np.lexsort((ticks, recording))])
