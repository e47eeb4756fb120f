"""The sessions that count, as a BIDS dataset."""

import shutil
import uuid
from pathlib import Path
from typing import Any, NamedTuple

from experiments.cohort import Progress, chosen
from experiments.participants import REAL
from experiments.study import Study
from experiments.verdict import in_force
from highlighter.bids.dataset import DESCRIPTION, Dataset
from highlighter.files import require_new_folder


class Exported(NamedTuple):
    participants: list[dict[str, Any]]  # The rows of participants.tsv.
    caveats: list[str]


def export_study(
    study: Study, folder: Path, filter_name: str = "default", progress: Progress = iter
) -> Exported:
    """Write the whole dataset, or nothing."""
    require_new_folder(folder)
    draft = folder.resolve().parent / f".new-{uuid.uuid4().hex[:8]}"
    try:
        exported = _write(study, draft, filter_name, progress)
        require_new_folder(folder)
        if folder.exists():  # Into it and not over it: the user may be standing in it.
            for path in sorted(draft.iterdir(), key=lambda path: path.name == DESCRIPTION):
                shutil.move(path, folder)
        else:
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return exported


def _write(study: Study, folder: Path, filter_name: str, progress: Progress) -> Exported:
    task = "reference" if study.protocol.records_reference else "training"
    stimuli = study.stimuli.filter(["stimulus", "match", "split_x"])
    stimuli = stimuli.assign(path=stimuli["stimulus"].map(study.image_paths))
    dataset = Dataset(folder, task, stimuli, filter_name)
    subjects = chosen(study, lambda each: dataset.add(each, in_force(each)), progress)

    rows = [subject.row for subject in subjects]
    name = f"Eye tracking in a highlighter {task} study, protocol {study.protocol.name}"
    caveats = []
    if (sources := {row["source"] for row in rows}) != {REAL}:
        kinds = sorted({"SIMULATED" if each == "simulated" else "REHEARSED" for each in sources})
        name = f"{' AND '.join(kinds)}: {name}"
        caveats.append(f"These sessions are {' and '.join(kinds)}. None is a real participant's.")
    if stand_ins := sorted({row["reference"] for row in rows} - {"", "recorded"}):
        caveats.append(f"The cues did not come from real observers: {', '.join(stand_ins)}.")
    if study.manifest.synthetic_images:
        caveats.append("The images are synthetic.")
    if not study.manifest.screen_measured:
        caveats.append("The screen's size and distance are assumed, and were not measured.")
    dataset.finish(subjects, name, caveats)
    return Exported(rows, caveats)
