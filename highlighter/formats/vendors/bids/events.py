"""A run's trials, from its table of events or from the tracker's messages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from highlighter.bids import layout
from highlighter.bids.files import MISSING
from highlighter.errors import InputError, itemise
from highlighter.formats.messages import TrialSpan, find_spans, label_spans
from highlighter.formats.model import Message, NothingToImport, RawGaze
from highlighter.formats.options import ImportOptions
from highlighter.formats.values import CellBlock
from highlighter.formats.vendors.bids.columns import (
    blank_missing,
    open_columns,
    read_blocks,
    read_number,
)
from highlighter.formats.vendors.bids.samples import Run
from highlighter.notes import notes_for
from highlighter.tables.header import SchemaSearch, fold_heading
from highlighter.tables.image_names import is_image_file
from highlighter.tables.schema import Kind, Schema
from highlighter.tables.sheets import open_sheet

add_note = notes_for(__name__)

ROLES = {"stimulus": "stim_file", "trial": "trial"}
_SLACK_MS = 1.0  # Events that follow each other can overlap by their rounding.


def read_events(
    run: Run, texts: Sequence[str], numbers: Sequence[str], encoding: str | None
) -> pd.DataFrame:
    """Return the events in order, with `start_ms` and `end_ms` on the samples' clock.

    A column that the table lacks is empty. `attrs["headings"]` lists those that it has.
    """
    numbers = ["onset", "duration", *numbers]
    found: dict[str, Any] = {}
    headings: list[str] = []
    for path in layout.list_inherited(run.path, "events", "tsv")[-1:]:
        search = SchemaSearch(Schema({"onset": Kind.NUMBER}), str(path))
        cells = open_sheet(path, search, encoding).read_whole()
        headings = [str(name) for name in cells.frame]
        used = _match_headings([*numbers, *texts], headings)
        places = sorted({*map(headings.index, used.values())})
        cells = replace(cells, frame=cells.frame.iloc[:, places])
        block = CellBlock(blank_missing(cells), used, {"."})
        found = {name: block.read_numbers(name) for name in numbers if name in block}
        found |= {name: block.read_texts(name) for name in texts if name in block}
    table = pd.DataFrame(found)
    absent = {name: np.nan if name in numbers else "" for name in (*numbers, *texts)}
    table = table.assign(**{name: absent[name] for name in absent if name not in found})
    table = table.dropna(subset="onset")
    zero_ms = run.first_ms
    if len(table):
        zero_ms -= 1000 * read_number(run.sidecar, "StartTime", run.path)
    table["start_ms"] = zero_ms + 1000 * table["onset"]
    table["end_ms"] = table["start_ms"] + 1000 * table["duration"]
    table = table.sort_values("onset", kind="stable", ignore_index=True)
    table.attrs["headings"] = headings
    return table


def label_trials(run: Run, options: ImportOptions) -> RawGaze:
    """Go by the options, else by the images in the events, by messages, or by the other events."""
    given = {role: name for role, name in (options.columns or {}).items() if role in ROLES}
    names = ROLES | given
    events = read_events(run, [*{*names.values(), "trial_type"}], [], options.encoding)
    headings = events.attrs["headings"]
    if missing := [name for name in given.values() if not _match_headings([name], headings)]:
        raise InputError(
            f"The events of {run.path} have no column {missing[0]}. They have "
            f"{itemise(headings, 20) or 'no table'}. Correct --column."
        )
    events = events.assign(**{role: events[name].to_numpy() for role, name in names.items()})
    events["stimulus"] = [
        name if "stimulus" in given or is_image_file(name) else "" for name in events["stimulus"]
    ]
    return label_spans(run.gaze, _choose_spans(run, events, options, has_columns=bool(given)))


def _match_headings(names: Sequence[str], headings: Sequence[str]) -> dict[str, str]:
    by_key = {fold_heading(heading): heading for heading in reversed(headings)}
    return {name: by_key[key] for name in names if (key := fold_heading(name)) in by_key}


def _choose_spans(
    run: Run, events: pd.DataFrame, options: ImportOptions, *, has_columns: bool
) -> list[TrialSpan]:
    source = run.gaze.source
    if options.trial_start or options.trial_end:
        start = (options.trial_start or "").lower()
        is_chosen = [
            bool(start) and kind.lower().startswith(start) for kind in events["trial_type"]
        ]
        if any(is_chosen) and not options.trial_end:
            return _list_spans(run, events, events.loc[is_chosen])
        if has_columns:
            raise InputError(
                f"In {source}, --column names trials by the table of events, and --trial-start or "
                "--trial-end by messages. Leave one of the two out."
            )
        of_events = zip(events["start_ms"], events["trial_type"], strict=True)
        messages = [*_read_messages(run, options), *(each for each in of_events if each[1])]
        return find_spans(messages, options, source)
    if spans := _list_spans(run, events, events[events["stimulus"] != ""]):
        return spans
    if not has_columns and (spans := find_spans(_read_messages(run, options), options, source)):
        return spans
    return _list_spans(run, events, events[events["duration"] > 0])


def _list_spans(run: Run, events: pd.DataFrame, chosen: pd.DataFrame) -> list[TrialSpan]:
    """Return the chosen events as trials, or none if they cannot be this run's trials."""
    if chosen.empty:
        return []
    # An event with no duration lasts until the next.
    onsets_ms, starts_ms = events["start_ms"].to_numpy(), chosen["start_ms"].to_numpy()
    next_ms = np.append(onsets_ms, np.inf)[np.searchsorted(onsets_ms, starts_ms, side="right")]
    ends_ms = np.where(chosen["duration"] > 0, chosen["end_ms"], next_ms)
    t_ms = run.gaze.rows["t_ms"]
    if not ((starts_ms <= t_ms.max()) & (ends_ms > t_ms.min())).any():
        add_note(
            f"No event of {run.path} lies within its samples, so the events give no trials. "
            "Check the StartTime in its sidecar: it is the first sample's onset, in seconds."
        )
        return []
    if (starts_ms[1:] < ends_ms[:-1] - _SLACK_MS).any():
        kinds = itemise(dict.fromkeys(filter(None, chosen["trial_type"])))
        add_note(
            f"The events of {run.path} overlap, so they give no trials."
            + (f" Choose a trial_type with --trial-start. It has {kinds}." if kinds else "")
        )
        return []
    edges_ms = starts_ms.round(4), ends_ms.round(4)
    return [
        TrialSpan(*each)
        for each in zip(*edges_ms, chosen["stimulus"], chosen["trial"], strict=True)
    ]


def _read_messages(run: Run, options: ImportOptions) -> list[Message]:
    """Return the messages of all the run's eyes. Each eye's file may repeat the same ones."""
    paths = {
        path
        for eye in layout.list_eye_files(run.path)
        for path in layout.list_inherited(eye, "physioevents", "tsv")[-1:]
    }
    found = (each for path in sorted(paths) for each in _read_physioevents(path, run, options))
    return list(dict.fromkeys(found))


def _read_physioevents(path: Path, run: Run, options: ImportOptions) -> list[Message]:
    sidecar = layout.read_sidecar(path, "physioevents")
    try:
        sheet = open_columns(path, sidecar, options.encoding)
    except NothingToImport:
        return []
    if "message" not in sheet.headings:
        return []
    messages: list[Message] = []
    clock = sidecar.get("OnsetSource", sidecar.get("ForeignIndexColumn", MISSING))
    for block in read_blocks(sheet, {"onset": "onset", "message": "message"}):
        block = block.select(block.is_filled("message") & block.is_filled("onset"))
        onsets = block.read_numbers("onset")
        if clock == run.headings.get("t_ms"):
            times_ms = onsets * run.tick_ms
        elif clock == MISSING:  # The onsets are the numbers of rows.
            t_ms = run.gaze.rows["t_ms"].to_numpy()
            rows = onsets.clip(0, len(t_ms) - 1).astype(np.intp)
            step_ms = (t_ms[-1] - t_ms[0]) / max(len(t_ms) - 1, 1)
            times_ms = t_ms[rows] + (onsets - rows) * step_ms
        elif len(block):
            raise InputError(
                f"The messages in {path} are timed by the column {clock}. "
                f"Take the samples' times from it too, with --column t_ms={clock}."
            )
        else:
            continue
        messages += zip(times_ms.tolist(), block.read_texts("message"), strict=True)
    return messages
