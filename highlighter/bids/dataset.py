"""A dataset, written one participant at a time so that memory does not grow with their number."""

import json
import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from highlighter.bids.events import write_events
from highlighter.bids.files import LabelMaker, describe_column, write_json, write_tsv
from highlighter.bids.fixations import StepFixations, write_fixations
from highlighter.bids.physio import find_recorded_eyes, write_physio
from highlighter.bids.run import Run
from highlighter.bids.terms import DESCRIPTION, PARTICIPANTS, SOFTWARE
from highlighter.recording.launches import read_launches
from highlighter.recording.model import REAL, Recording
from highlighter.recording.old_formats import complete_trials, read_group
from highlighter.sources import MOUSE_SOURCE, REHEARSAL, SIMULATED
from highlighter.version import __version__

BIDS_VERSION = "1.11.1"

_SOURCES = {
    REAL: "A participant's session.",
    REHEARSAL: "A rehearsal with a tracker, on a rig that may not have been checked.",
    MOUSE_SOURCE: "A rehearsal, with the mouse pointer for gaze.",
    SIMULATED: "Simulated: nobody took part.",
}
_PARTICIPANTS = {
    "code": describe_column("The participant's code in the study, or a random one in its place."),
    "source": describe_column("Where the gaze came from.", levels=_SOURCES),
    "group": describe_column("Expert or novice, in a study that records a reference."),
    "condition": describe_column("The condition that they were assigned to."),
    "trainer": describe_column("The observer whose scanpaths were cued."),
    "trainer_group": describe_column("That observer's group."),
    "reference": describe_column(
        "Whether the trainers' gaze was recorded, or else what stood in for it."
    ),
    "runs": describe_column("How often the session was started or resumed."),
    "trials_left": describe_column(
        "Trials with a stimulus or a form that were never completed, in all visits; 0 if it is "
        "finished."
    ),
}
_LAYOUT = """\
Each run is one launch of a participant's session, with its own clock and perhaps its own rig.
Where participants came more than once, each visit is a BIDS session, such as ses-2.
In all of a run's files, time is in seconds from its first sample, and x and y are screen pixels
from the top left. Subtract image_left_px and image_top_px for the pixels of an image.

- events.tsv: trials, their steps, cues, answers, drift checks, calibrations and the log.
- physio.tsv.gz: samples. eye1 is the left eye, eye2 the right and eye3 their mean.
- physioevents.tsv.gz: fixations on the images, found by highlighter's filter '{filter_name}'.
"""


class ParticipantRow(NamedTuple):
    """A row of participants.tsv. `_PARTICIPANTS` describes its columns."""

    participant_id: str
    code: str
    source: str
    group: str
    condition: str
    trainer: str
    trainer_group: str
    reference: str
    runs: int
    trials_left: int


@dataclass(frozen=True)
class Subject:
    """A participant of the dataset."""

    row: ParticipantRow
    stimuli: set[str]  # Those that were shown.


class Dataset:
    def __init__(
        self, folder: Path, task: str, stimuli: pd.DataFrame, filter_name: str, *, is_dated: bool
    ) -> None:
        """Begin a dataset. `stimuli` has `stimulus`, and perhaps `match` and `split_x`.

        If it has `path`, those images are copied, each under the name in `file_stem`.
        """
        self._folder, self._task, self._filter_name = folder, task, filter_name
        self._is_dated = is_dated
        self.images = folder / "stimuli" / "images"
        self._labels = LabelMaker()
        self._stimuli = stimuli
        if "path" in stimuli:
            names = LabelMaker(also_allowed="_-")
            # In a folder, so that no cell begins with a sign that a spreadsheet would run.
            files = [
                f"{self.images.name}/{names.make_label(stem)}{path.suffix}"
                for stem, path in zip(stimuli["file_stem"], stimuli["path"], strict=True)
            ]
            self._stimuli = stimuli.assign(stim_file=files)

    def write_subject(
        self,
        subject: str,
        recording: Recording,
        validations: pd.DataFrame,
        fixations: StepFixations,
    ) -> None:
        """Write a session. `validations` are the rows of `calibrations` that describe trials."""
        folder = self._folder / subject
        has_visits = complete_trials(recording.trials)["visit"].max() > 1
        scans = defaultdict(list)
        for launch in read_launches(recording).values():
            visit = f"ses-{launch.visit}" if has_visits else ""
            run = Run.cut_from(
                recording, launch, validations, self._task, folder, visit, is_dated=self._is_dated
            )
            events = run.make_path("events.tsv")
            events.parent.mkdir(parents=True, exist_ok=True)
            write_events(run, self._stimuli)
            if eyes := find_recorded_eyes(run):
                write_physio(run, eyes)
                write_fixations(run, eyes[-1], fixations, self._filter_name)
            filename = events.relative_to(run.scans_path.parent).as_posix()
            began = run.origin_utc if run.is_dated else ""
            scans[run.scans_path].append({"filename": filename, "acq_time": began})
        for path, rows in scans.items():
            write_tsv(pd.DataFrame(rows), path)

    def enrol(self, recording: Recording) -> Subject:
        """Give a participant their label. It can depend on those who were enrolled before."""
        session = recording.session
        row = ParticipantRow(
            participant_id=f"sub-{self._labels.make_label(session['participant'])}",
            code=session["participant"],
            source=session["source"],
            group=read_group(recording),
            condition=session["condition"],
            trainer=session["trainer"],
            trainer_group=json.loads(session["assignment"])["trainer_group"],
            reference=session["reference"] if session["trainer"] else "",
            runs=len(recording.launches),
            trials_left=len(recording.unfinished_trials),
        )
        return Subject(row, set(recording.steps["stimulus"]))

    def finish(self, subjects: list[Subject], name: str, notes: list[str], ending: str) -> None:
        """Describe these subjects, and remove any other. `notes` open the README."""
        participants = pd.DataFrame([subject.row for subject in subjects])
        kept = set(participants["participant_id"])
        for folder in list(self._folder.glob("sub-*")):
            if folder.name not in kept:
                shutil.rmtree(folder)
        write_tsv(participants, self._folder / PARTICIPANTS)
        write_json(_PARTICIPANTS, self._folder / "participants.json")

        shown = {stimulus for subject in subjects for stimulus in subject.stimuli}
        images = self._stimuli[self._stimuli["stimulus"].isin(shown)]
        for image in images.to_dict("records") if "path" in images else ():
            copy = self.images.parent / image["stim_file"]
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(image["path"], copy)

        layout = _LAYOUT.format(filter_name=self._filter_name)
        readme = "\n\n".join([f"# {name}", *notes, f"{layout}\n{ending}"])
        (self._folder / "README").write_bytes(readme.encode())
        write_description(self._folder, name, "raw")


def write_description(folder: Path, name: str, kind: Literal["raw", "derivative"]) -> None:
    description = {
        "Name": name,
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": kind,
        "GeneratedBy": [{"Name": SOFTWARE, "Version": __version__}],
    }
    write_json(description, folder / DESCRIPTION)
