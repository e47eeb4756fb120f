"""One file from another program, as a table of samples or of fixations."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from highlighter.fixations import timing
from highlighter.fixations.lost_marks import blank_lost, blank_lost_marks
from highlighter.fixations.plausibility import describe_lost_mark
from highlighter.formats.model import Pixels, RawGaze, RowKind
from highlighter.formats.opening import read_raw_gaze
from highlighter.formats.options import ImportOptions
from highlighter.formats.placement import (
    Placement,
    convert_positions,
    find_placement,
    mark_unplaced,
)
from highlighter.formats.trials import keep_trials, label_runs
from highlighter.formats.unfollowed import Unfollowed, list_unfollowed, list_unused_stimulus
from highlighter.formats.units import require_likely_rate, require_milliseconds
from highlighter.tables.labels import LABELS, number_viewings
from highlighter.tables.marks import PIXELS, ZOOM, get_zoom
from highlighter.tables.names import IDENTIFYING, refuse_twins
from highlighter.tables.repeats import find_pasted_fixations, find_pasted_samples
from highlighter.tables.schema import POINTS


@dataclass(frozen=True)
class FileSummary:
    """What was read from one file.

    Attributes
    ----------
    file : Path
    format : str
        The program and kind of export, such as "Tobii Pro Lab".
    kind : {"samples", "fixations"}
        What a row is.
    rows : int
    rate_hz : float or None
        The sampling rate. Fixations have none.
    share_valid : float
        The share of rows that have a position, from 0 to 1.
    trials : int
    observers, stimuli : list of str
    pixels : {"image", "screen"}
        Whose pixels the positions are in.
    left_out : dict
        How many rows were left out, by the reason.
    suspect : str or None
        Why the gaze should not be believed, if there is a reason.
    """

    file: Path
    format: str
    kind: RowKind
    rows: int
    rate_hz: float | None
    share_valid: float
    trials: int
    observers: list[str]
    stimuli: list[str]
    pixels: Pixels
    left_out: dict[str, int]
    suspect: str | None


@dataclass(frozen=True)
class Export:
    """One file, converted to our columns, milliseconds and pixels."""

    path: Path
    format: str
    kind: RowKind
    table: pd.DataFrame  # Its labels are categoricals.
    pixels: Pixels
    rate_hz: float | None
    trials: int
    left_out: dict[str, int]  # Rows, by the reason.
    names_observer: bool  # If not, the observer is called by the file's name.
    times_from_trial_start: bool
    suspect: str  # Why its gaze should not be believed, if there is a reason.
    unfollowed: list[Unfollowed]  # For `require_followed`, once all the files are read.

    def summarise(self) -> FileSummary:
        table = self.table
        return FileSummary(
            file=self.path,
            format=self.format,
            kind=self.kind,
            rows=len(table),
            rate_hz=self.rate_hz and round(self.rate_hz, 2),
            share_valid=round(float(table["x"].notna().mean()), 4) if len(table) else 0.0,
            trials=self.trials,
            observers=list(table["observer"].unique()),
            stimuli=list(filter(None, table["stimulus"].unique())) if "stimulus" in table else [],
            pixels=self.pixels,
            left_out=self.left_out,
            suspect=self.suspect or None,
        )


def read_export(path: Path, options: ImportOptions) -> Export:
    """Read a file of any known format, or a plain table."""
    gaze = read_raw_gaze(path, options)
    unfollowed = list_unfollowed(gaze, options)
    names_observer = "observer" in gaze.runs and bool((gaze.runs["observer"] != "").any())
    kind = gaze.format.kind
    gaze = _drop_pasted_rows(gaze)
    if kind == "fixations":
        require_milliseconds(gaze, options)
    if options.lost_at:
        gaze = replace(gaze, rows=gaze.rows.copy())
        blank_lost(gaze.rows, options.lost_at)
    gaze = replace(gaze, rows=blank_lost_marks(gaze.rows, gaze.source))
    rate_hz = timing.estimate_rate_hz(gaze.rows["t_ms"].to_numpy()) if kind == "samples" else None
    require_likely_rate(rate_hz, options, gaze.source)
    gaze = label_runs(gaze, options)
    place = find_placement(gaze, options)
    unfollowed += [*list_unused_stimulus(gaze, options), *place.unfollowed]
    gaze = mark_unplaced(gaze, place)
    if not options.keep_all:
        gaze = keep_trials(gaze)
    _refuse_twins(gaze)
    suspect = _find_lost_mark(gaze.rows)  # Once converted, it is a position like any other.
    gaze = convert_positions(gaze, place)
    table, trials = _make_table(gaze, place, options.px_per_deg)
    return Export(
        path=path,
        format=gaze.format.name,
        kind=kind,
        table=table,
        pixels=place.pixels,
        rate_hz=rate_hz,
        trials=trials,
        left_out=dict(gaze.left_out),
        names_observer=names_observer,
        times_from_trial_start=not (gaze.is_plain or options.keep_all),
        suspect=suspect,
        unfollowed=unfollowed,
    )


def _find_lost_mark(rows: pd.DataFrame) -> str:
    """Describe a position that seems to stand for lost gaze, if there is one."""
    for point in (point for point in POINTS if set(point) <= set(rows)):
        if description := describe_lost_mark(tuple(rows[axis].to_numpy() for axis in point)):
            return description
    return ""


def _make_table(
    gaze: RawGaze, place: Placement, px_per_deg: float | None
) -> tuple[pd.DataFrame, int]:
    """Return the rows with the labels and scale of their runs, and the number of trials."""
    table = gaze.rows.copy(deep=False)
    run = table.pop("run").to_numpy()
    if gaze.format.kind == "samples":
        _add_scale(table, place.zoom[run], px_per_deg)
    if place.pixels == "screen":
        table[PIXELS] = repeat_label("screen", len(table))
    is_used = np.bincount(run, minlength=len(gaze.runs)) > 0
    runs = gaze.runs[is_used]
    labels = [name for name in LABELS if name in runs and (runs[name] != "").any()]
    for name in reversed(labels):
        words = pd.Categorical(runs[name].astype(str))
        table.insert(0, name, pd.Series(words.take((np.cumsum(is_used) - 1)[run])))
    return table, len(runs.loc[runs["reason"] == "", labels].drop_duplicates())


def _drop_pasted_rows(gaze: RawGaze) -> RawGaze:
    """Leave out rows that were pasted twice, before the copies are taken for a new trial."""
    rows = gaze.rows
    if gaze.format.kind == "samples" and (np.diff(rows["t_ms"]) > 0).all():
        return gaze
    find = find_pasted_samples if gaze.format.kind == "samples" else find_pasted_fixations
    is_pasted = find(rows.drop(columns="run"), number_viewings(gaze.runs)[rows["run"]])
    return gaze.leave_out(is_pasted, "rows that were pasted twice")


def _refuse_twins(gaze: RawGaze) -> None:
    trials = gaze.runs[gaze.runs["reason"] == ""]
    for name in (name for name in IDENTIFYING if name in trials):
        refuse_twins(trials[name].unique(), name, gaze.source)


def _add_scale(table: pd.DataFrame, zoom: NDArray[np.float64], px_per_deg: float | None) -> None:
    """Keep the zoom with the samples, so that the screen's scale can be given later too."""
    if (zoom != 1).any():
        table[ZOOM] = get_zoom(table) * zoom
        if "px_per_deg" in table:
            table["px_per_deg"] = table["px_per_deg"] * zoom
    if px_per_deg:
        table["px_per_deg"] = px_per_deg * get_zoom(table)


def repeat_label(word: str, rows: int) -> "pd.Series[Any]":
    """Return a categorical column with one word in every row."""
    return pd.Series(pd.Categorical([word]).take(np.zeros(rows, np.intp)))
