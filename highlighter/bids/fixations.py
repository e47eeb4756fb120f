"""A run's fixations, as the events of its samples."""

from collections.abc import Mapping
from operator import itemgetter

import pandas as pd

from highlighter.aliases import Floats
from highlighter.bids.events import COLUMNS
from highlighter.bids.files import describe_column, write_json, write_tsv
from highlighter.bids.physio import RECORDINGS
from highlighter.bids.run import Run
from highlighter.fixations.trial import stack_fixations
from highlighter.recording.model import list_rows

# The fixations of each step that showed an image, by its trial, attempt and number.
StepFixations = Mapping[tuple[int, int, int], Floats]

_LABELS = ["trial", "attempt", "step", "stimulus"]
_COLUMNS = {
    "onset": describe_column(
        "When the fixation began, on the clock of the samples' timestamp.", "s"
    ),
    "duration": describe_column("How long it lasted.", "s"),
    "trial_type": describe_column(
        "The kind of event.", levels={"fixation": "A fixation on an image."}
    ),
    **{name: COLUMNS[name] for name in ("x", "y", *_LABELS)},
}


def write_fixations(run: Run, eye: str, found: StepFixations, filter_name: str) -> None:
    if (fixations := _tabulate_fixations(run, found)).empty:
        return
    write_tsv(fixations, run.make_path(f"{RECORDINGS[eye]}_physioevents.tsv.gz"))
    sidecar = {
        "TaskName": run.task,
        "Description": f"Fixations while an image was shown, found by highlighter's filter "
        f"'{filter_name}'. Gaze off the image is left out; trials with poor gaze are not.",
        "FixationFilter": filter_name,
        "OnsetSource": "timestamp",
        "Columns": list(_COLUMNS),
        **_COLUMNS,
    }
    write_json(sidecar, run.make_path(f"{RECORDINGS[eye]}_physioevents.json"))


def _tabulate_fixations(run: Run, found: StepFixations) -> pd.DataFrame:
    steps = list_rows(run.recording.steps, *_LABELS, "image_left_px", "image_top_px", "onset_ms")
    shown = [step for step in steps if (step["trial"], step["attempt"], step["step"]) in found]
    labels = [
        step | {"shown_ms": step["onset_ms"]} for step in sorted(shown, key=itemgetter("onset_ms"))
    ]
    viewings = [(own, found[own["trial"], own["attempt"], own["step"]]) for own in labels]
    if not viewings:
        return pd.DataFrame()
    table = stack_fixations(viewings)
    return table.assign(
        onset=run.to_seconds(table["shown_ms"] + table["onset_ms"]),
        duration=table["duration_ms"] / 1000,
        trial_type="fixation",
        x=table["x"] + table["image_left_px"],
        y=table["y"] + table["image_top_px"],
    )[list(_COLUMNS)]
