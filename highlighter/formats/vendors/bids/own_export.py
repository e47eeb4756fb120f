"""The viewings in a dataset that `export` wrote, as the study itself has them."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from highlighter.aliases import Floats
from highlighter.bids import layout
from highlighter.bids.files import JsonObject
from highlighter.bids.participants import is_own_export, read_participants
from highlighter.bids.terms import REFERENCE_TASK, SESSION_SOURCE, STIMULI_TABLE, TABLES
from highlighter.errors import InputError
from highlighter.expertise.cross import AFTER_CROSS
from highlighter.expertise.identity import FROM_STUDY
from highlighter.expertise.reference import WHOLE_IMAGE_PERIOD
from highlighter.fixations.splitting import IMAGE_SIZE
from highlighter.formats.model import CORNER, ORIGINAL, SHOWN, RawGaze
from highlighter.formats.options import ImportOptions
from highlighter.formats.vendors.bids.events import ROLES, read_events
from highlighter.formats.vendors.bids.samples import Run
from highlighter.image_folder.sizes import read_size_px
from highlighter.notes import notes_for
from highlighter.recording.model import COMPLETED, REAL
from highlighter.tables import STIMULI, read_table

add_note = notes_for(__name__)

_TEXTS = ("trial_type", "trial", "attempt", "status", "phase", "set", "stimulus", "stim_file")
_CORNER = ["image_left_px", "image_top_px"]
_PERIODS = {"image": WHOLE_IMAGE_PERIOD, "left": "left", "right": "right"}
_WITHIN_STEPS = ("cue_", "response", "drift")  # These events have the number of a step too.
_ROUNDING_MS = 0.0015  # Durations are written to the microsecond, as older exports' onsets are.


def label_viewings(run: Run, of_events: JsonObject, options: ImportOptions) -> RawGaze:
    """Make a trial of each completed viewing, with the study's own labels."""
    gaze, root = run.gaze, layout.find_root(run.path)
    if options.trial_start or options.trial_end or ROLES.keys() & set(options.columns or ()):
        raise InputError(
            f"{gaze.source} is highlighter's own export, which names its trials and images. "
            "Leave out --trial-start, --trial-end and --column."
        )
    if not (is_own_export(of_events) and layout.list_inherited(run.path, "events", "tsv")):
        raise InputError(
            f"{gaze.source} is highlighter's own export, whose events.tsv and events.json give its "
            "trials and say whether it is simulated. Copy both beside it."
        )
    steps = read_events(run, _TEXTS, ["step", *_CORNER], options.encoding).dropna(subset="step")
    viewings = _select_viewings(steps, of_events)
    sizes_px = _find_sizes_px(viewings, root)
    labels = viewings.filter(["trial", "phase", "set", "stimulus", "period", "start_ms"])
    labels["media"] = viewings["stim_file"]
    labels[CORNER], labels[SHOWN], labels[ORIGINAL] = viewings[_CORNER], sizes_px, sizes_px
    between = {str(name): "" for name in labels.select_dtypes(exclude="number")}
    runs = pd.concat([gaze.runs.assign(**between), labels], ignore_index=True)
    everywhere = {str(name): value for name, value in gaze.runs.iloc[0].items()}
    everywhere |= read_participants(root).get(everywhere.get("observer", ""), {}) if root else {}

    # A sample may fall on a step's very end, which is known only to the microsecond.
    t_ms = gaze.rows["t_ms"].to_numpy()
    run_of = np.searchsorted(viewings["start_ms"], t_ms, side="right")
    run_of[t_ms.round(3) >= np.append(-np.inf, viewings["end_ms"].round(3))[run_of]] = 0
    source = str(of_events.get(SESSION_SOURCE))
    if source != REAL:
        add_note(f"This BIDS dataset has gaze that is not a real participant's: it is {source}.")
    rows = gaze.rows.assign(run=run_of.astype(np.int32))
    rows["source"] = pd.Categorical([source]).take(np.zeros(len(rows), np.intp))
    rows[AFTER_CROSS] = np.append(0, viewings[AFTER_CROSS]).astype(np.int8)[run_of]
    rows[FROM_STUDY] = np.int8(1)
    if not (options.keep_all or options.images or np.isnan(sizes_px).any()):
        rows[list(IMAGE_SIZE)] = np.vstack([(0, 0), sizes_px]).astype(np.int32)[run_of]
    return replace(gaze, rows=rows, runs=runs.assign(**everywhere), has_exact_times=True)


def _select_viewings(steps: pd.DataFrame, of_events: JsonObject) -> pd.DataFrame:
    """Return the first step of each completed trial that showed its image. Practice is none."""
    key = ["trial", "attempt"]
    steps = steps[~steps["trial_type"].astype(str).str.startswith(_WITHIN_STEPS)]
    before = steps.groupby(key)["trial_type"].shift()
    next_ms = steps["start_ms"].shift(-1)
    steps = steps.assign(
        end_ms=steps["end_ms"].mask((next_ms - steps["end_ms"]).abs() < _ROUNDING_MS, next_ms),
        **{AFTER_CROSS: before == "cross"},
    )
    has_periods = of_events.get("TaskName") == REFERENCE_TASK
    if has_periods:
        steps["period"] = [_PERIODS.get(shows, "") for shows in steps["trial_type"]]
    phases = layout.look_up(of_events, "Protocol", "phases")
    practice = [name for name in set(steps["phase"]) if layout.look_up(phases, name, "practice")]
    is_viewing = (
        steps["trial_type"].isin(list(_PERIODS) if has_periods else ["image"])
        & (steps["status"] == COMPLETED)
        & (steps["stimulus"] != "")
        & ~steps["phase"].isin(practice)
    )
    return steps[is_viewing].drop_duplicates([*key, "trial_type"]).reset_index(drop=True)


def _find_sizes_px(viewings: pd.DataFrame, root: Path | None) -> Floats:
    """Return each image's width and height. The first exports had the images, but no table."""
    sizes: dict[str, tuple[float, float]] = {}
    if root and (table := root / TABLES / STIMULI_TABLE).is_file():
        stat = table.stat()
        sizes |= _read_sizes_px(table, (stat.st_mtime_ns, stat.st_size))
    for name, file in dict(zip(viewings["stimulus"], viewings["stim_file"], strict=True)).items():
        if root and name not in sizes and (image := root / "stimuli" / file).is_file():
            sizes[name] = read_size_px(image)
    found = [sizes.get(name, (np.nan, np.nan)) for name in viewings["stimulus"]]
    return np.array(found, float).reshape(-1, 2)


@lru_cache(maxsize=1)
def _read_sizes_px(path: Path, _version: tuple[int, int]) -> dict[str, tuple[float, float]]:
    rows = read_table(path, replace(STIMULI, allows_twins=True)).to_dict("records")
    return {row["stimulus"]: (row["width"], row["height"]) for row in rows}
