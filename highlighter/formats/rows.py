"""Reading a table of any described format into rows of gaze, and the runs that they fall in."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from highlighter.aliases import Floats
from highlighter.formats import clocks
from highlighter.formats.matching import normalise_heading
from highlighter.formats.model import RUN_NUMBERS, RUN_TEXTS, TIME, Format, NothingToImport, RawGaze
from highlighter.formats.points import read_points
from highlighter.formats.recognition import Recogniser
from highlighter.formats.values import CellBlock, find_changes
from highlighter.tables.cells import Cells
from highlighter.tables.sheets import LoadedSheet, Sheet
from highlighter.tables.totals import drop_totals

_NEEDED = {"samples": "t_ms", "fixations": "duration_ms"}
NOT_GAZE = {
    "samples": "event, mouse and incomplete rows",
    "fixations": "rows that hold no fixation",
}


def read_frame(frame: pd.DataFrame, form: Format, source: str) -> RawGaze:
    """Read the gaze in a table that was taken out of a container."""
    sheet = LoadedSheet(Cells(frame.set_axis(range(1, len(frame) + 1)), source))
    places = Recogniser(source, {}).find_places(form, sheet.headings)
    if _NEEDED[form.kind] not in places:
        raise NothingToImport(f"{source} ({form.name}) has no gaze {form.kind}. Use another file.")
    return read_rows(sheet, form, places)


def read_rows(sheet: Sheet, form: Format, places: dict[str, int]) -> RawGaze:
    """Read the rows that hold gaze. `places` gives the column of each role."""
    headings = {role: sheet.headings[place] for role, place in places.items()}
    kept = sorted(set(places.values()))
    rows, runs, left_out, run_count, marks = [], [], Counter[str](), 0, None
    # The first column is read too, because a row of totals says so in its first cell.
    for with_first in sheet.read_blocks(sorted({0, *kept})):
        cells = drop_totals(with_first)
        cells = cells if 0 in kept else replace(cells, frame=cells.frame.iloc[:, 1:])
        whole = CellBlock(cells, headings, marks, form.own_texts)
        marks = whole.marks
        block = whole.select(_holds_gaze(whole, form))
        values = _read_values(block, form) if len(block) else {}
        if values and (is_untimed := np.isnan(values[_NEEDED[form.kind]])).any():  # As in " NaN".
            block = block.select(~is_untimed)
            values = {role: column[~is_untimed] for role, column in values.items()}
        left_out[NOT_GAZE[form.kind]] += whole.count_filled_rows() - len(block)
        if len(block):
            starts = block.find_changes([*RUN_TEXTS, *form.own_texts, *RUN_NUMBERS])
            run = (np.cumsum(starts) + (run_count - 1)).astype(np.int32)
            rows.append(pd.DataFrame(values | {"run": run}, copy=False))
            runs.append(block.take_run_starts(starts))
            run_count += len(runs[-1])
    if not rows:
        raise make_empty_error(sheet.source, form)
    all_rows = pd.concat(rows, ignore_index=True)
    all_runs = _read_runs(CellBlock(replace(cells, frame=pd.concat(runs)), headings, marks), form)
    gaze = RawGaze(sheet.source, form, form.units, all_rows, all_runs, +left_out)
    gaze = _convert_to_milliseconds(gaze, headings)
    return _keep_one_row_each(gaze) if "index" in form.columns else gaze


def make_empty_error(source: str, form: Format) -> NothingToImport:
    return NothingToImport(
        f"{source} has a known header ({form.name}), but no {form.kind}. "
        "Export it again with its times and gaze."
    )


def _holds_gaze(block: CellBlock, form: Format) -> NDArray[np.bool_]:
    wanted = block.has_number(_NEEDED[form.kind])
    if "row_type" in block:
        wanted &= block.has_word("row_type", form.gaze_row)
    elif "index" in block:
        wanted &= block.has_number("index")
    if "event" not in form.columns:
        return wanted
    if form.kind == "fixations":  # Pro Lab's event rows repeat the fixation, but not its stimulus.
        return wanted & ~block.is_filled("event", "mouse")
    if "row_type" in block:
        return wanted
    has_point = block.is_filled("x", "left_x", "right_x")
    if "left_validity" in block or "right_validity" in block:
        return wanted & (has_point | block.is_filled("left_validity", "right_validity"))
    return wanted & (has_point | ~block.is_filled("event", "mouse"))


def _read_values(block: CellBlock, form: Format) -> dict[str, Floats]:
    roles = ["t_ms"] if form.kind == "samples" else ["onset_ms", "duration_ms", "index"]
    values = {role: block.read_numbers(role) for role in roles if role in block}
    for role, column in values.items():
        block.refuse(
            role, abs(column) > clocks.MAX_TICKS, "Write a finite number, as a clock gives."
        )
    if "t_ms" in values and clocks.is_rounded(map(str, block.get_column("t_ms").head(50).tolist())):
        block.refuse("t_ms", values["t_ms"] > 0, clocks.ROUNDED)
    if "duration_ms" in values:
        block.refuse("duration_ms", values["duration_ms"] < 0, "A duration cannot be negative.")
    values |= {role: block.read_numbers(role) for role in form.own_numbers if role in block}
    return values | read_points(block, form)


def _read_runs(firsts: CellBlock, form: Format) -> pd.DataFrame:
    texts = {
        role: firsts.read_texts(role) for role in (*RUN_TEXTS, *form.own_texts) if role in firsts
    }
    numbers = {role: firsts.read_numbers(role) for role in RUN_NUMBERS if role in firsts}
    runs = pd.DataFrame({**texts, **numbers}, range(len(firsts)))
    if "resolution" in runs:
        sizes = [parse_size(text) or (np.nan, np.nan) for text in runs.pop("resolution")]
        runs[["screen_width", "screen_height"]] = np.array(sizes, float)
    return runs


def parse_size(text: str) -> tuple[int, int] | None:
    found = re.search(r"(\d{1,6}) *[xX×] *(\d{1,6})", text)
    return (int(found[1]), int(found[2])) if found else None


def _convert_to_milliseconds(gaze: RawGaze, headings: dict[str, str]) -> RawGaze:
    time = TIME[gaze.format.kind]
    ticks_ms = {normalise_heading(name): ms for name, ms in gaze.format.ticks_ms.items()}
    if "duration_ms" in gaze.rows:
        heading = headings["duration_ms"]
        unit_ms = clocks.parse_tick_ms(heading) or ticks_ms.get(normalise_heading(heading), 1)
        gaze = gaze.assign(duration_ms=gaze.rows["duration_ms"] * unit_ms)
    if time not in gaze.rows:
        return gaze
    heading, ticks = headings[time], gaze.rows[time].to_numpy()
    known_ms = ticks_ms.get(normalise_heading(heading))
    if time == "t_ms":
        return gaze.assign(t_ms=ticks * clocks.find_tick_ms(ticks, heading, known_ms, gaze.source))
    unit_ms = clocks.parse_tick_ms(heading) or known_ms or _infer_onset_tick_ms(gaze)
    return gaze.assign(onset_ms=ticks * unit_ms)


def _infer_onset_tick_ms(gaze: RawGaze) -> float:
    """Tell microseconds from milliseconds: fixations do not start 100 of their lengths apart."""
    steps = np.diff(gaze.rows["onset_ms"])[np.diff(_number_fixations(gaze)) != 0]
    is_micro = len(steps) and np.median(steps) > 100 * gaze.rows["duration_ms"].median()
    return 0.001 if is_micro else 1


def _number_fixations(gaze: RawGaze) -> NDArray[np.intp]:
    """Number the fixations of a file that repeats each one in the rows of all its samples."""
    rows = gaze.rows
    people = gaze.runs.filter(["observer", "recording"])
    own = rows.filter(["index", "duration_ms"] if "index" in rows else ["duration_ms", "x", "y"])
    return np.cumsum(find_changes(own.assign(of=np.cumsum(find_changes(people))[rows["run"]])))


def _keep_one_row_each(gaze: RawGaze) -> RawGaze:
    numbers = _number_fixations(gaze)
    # A fixation that began before its image has no position on it in its first rows.
    by_preference = np.lexsort((gaze.rows["x"].isna(), numbers))
    chosen = by_preference[np.diff(numbers, prepend=-1) != 0]
    rows = gaze.rows.iloc[chosen].drop(columns="index", errors="ignore").reset_index(drop=True)
    repeats = Counter({"further rows of the same fixation": len(numbers) - len(rows)})
    return replace(gaze, rows=rows, left_out=Counter(gaze.left_out) + repeats)
