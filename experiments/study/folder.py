"""A study's folder, through which all code reaches its files (docs/reference/study-folder.md)."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.protocol.files import parse_protocol
from experiments.protocol.settings import Protocol
from experiments.study import recordings, tables
from experiments.study.illustrations import list_illustrations, require_illustrations
from experiments.study.image_files import ImageFiles
from experiments.study.manifest import Manifest, read_manifest, write_manifest
from experiments.study.regions import read_study_regions
from experiments.study.truths import CASE_COLUMN, find_truths, match_rows_to_stimuli
from experiments.trials.planner import StudyTables, TrialPlanner
from highlighter.errors import InputError
from highlighter.files.decoding import read_text
from highlighter.regions import Regions
from highlighter.tables import REFERENCE, read_clusters
from highlighter.tables.clicked_places import holds_marks
from stimuli.images import read_image
from stimuli.saving import write_stimuli

_REFERENCE_FILE = "reference.csv"


class Study:
    """The paths in a study's folder, and each file's contents, read when first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest_path = folder / "study.toml"
        self.protocol_path = folder / "protocol.toml"
        self.reference_path = folder / _REFERENCE_FILE
        self.earlier_references = folder / "earlier_references"
        self.predicted_path = folder / "predicted.csv"
        self.marks = folder / "marks"
        self.clusters_path = folder / "clusters.csv"
        self.register_path = folder / "participants.json"
        self.images = folder / "images"
        self.stimuli_path = self.images / "stimuli.csv"
        self.regions_path = self.images / "regions.csv"
        self.sessions = folder / recordings.SESSIONS
        self.history = folder / "history"
        self.results = folder / "results"
        self.locks = folder / ".locks"

    @classmethod
    def open(cls, folder: Path) -> "Study":
        study = cls(folder)
        if not study.manifest_path.is_file():
            raise InputError(
                f"{folder} is not a study: it has no study.toml. "
                "Check the name, or make it with `highlighter new`."
            )
        _ = study.manifest  # A later format is refused before anything is touched.
        return study

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.manifest_path)

    def save_manifest(self, manifest: Manifest) -> None:
        self.manifest = write_manifest(manifest, self.manifest_path)

    @cached_property
    def protocol_text(self) -> str:
        return read_text(self.protocol_path)

    @cached_property
    def protocol(self) -> Protocol:
        return parse_protocol(self.protocol_text, str(self.protocol_path))

    def save_protocol(self, text: str) -> None:
        """Write the protocol of a study that is being made."""
        self.protocol_path.write_text(text, encoding="utf-8")
        self.protocol_text, self.protocol = text, parse_protocol(text, str(self.protocol_path))

    @cached_property
    def stimuli(self) -> pd.DataFrame:
        return tables.read_stimuli(self.stimuli_path)

    def save_stimuli(self, stimuli: pd.DataFrame) -> None:
        """Replace the table of stimuli with one that has the same images."""
        write_stimuli(stimuli, self.images)
        self.stimuli = stimuli

    @cached_property
    def landmarks(self) -> pd.DataFrame:
        return tables.read_landmarks(self.images / "landmarks.csv", self.stimuli)

    @cached_property
    def regions(self) -> Regions | None:
        """The regions of interest in images/regions.csv and images/masks/, if there are any."""
        return read_study_regions(self.images, self.stimuli)

    @cached_property
    def reference(self) -> pd.DataFrame:
        """The experts' and novices' usable fixations. A study that records them has none here."""
        if self.protocol.records_reference or self.lacks_reference:
            return pd.DataFrame(columns=REFERENCE.required)
        return tables.select_usable_fixations(
            self.reference_table, self.reference_path, self.manifest, self.stimuli
        )

    @property
    def lacks_reference(self) -> bool:
        """Whether it was made without one, as a study that only gives practice can be."""
        return self.manifest.observers == ()

    def require_reference(self) -> None:
        if self.lacks_reference:
            raise InputError(
                f"{self.folder} only gives practice, and was made without a reference. To compare "
                "gaze with experts', make a new study with --reference."
            )

    @property
    def scores_gaze(self) -> bool:
        """Whether its reference is gaze, with which a participant's can be compared."""
        return not (self.lacks_reference or self.reference_is_marks)

    @property
    def reference_is_marks(self) -> bool:
        """Whether the reference is places that experts clicked. They are cued, and never scored."""
        return holds_marks(self.reference)

    @cached_property
    def reference_table(self) -> pd.DataFrame:
        """Every row of reference.csv, whatever its group."""
        self.require_reference()
        return tables.read_reference(self.reference_path, self.manifest, self.stimuli)

    @cached_property
    def predicted(self) -> pd.DataFrame | None:
        """The predicted scanpaths, if a condition has them. They are cued, and never scored."""
        if not self.protocol.has_predicted_cues:
            return None
        return tables.read_predicted(self.predicted_path, self.stimuli)

    @cached_property
    def reference_sha256(self) -> str:
        """A hash of all that cues are made from, and so of any predicted scanpaths too."""
        return tables.hash_reference(pd.concat([self.reference, self.predicted]))

    @cached_property
    def cue_source(self) -> "Study":
        """This study with the reference that gives cues, which may not be the one that scores."""
        number = self.manifest.cued_from
        return self if number is None else self.as_it_was[number]

    @cached_property
    def as_it_was(self) -> dict[int, "Study"]:
        """This study with each of its earlier references, by their numbers."""
        return {
            each.number: self.with_reference(
                self.earlier_reference_path(each.number), each.observers
            )
            for each in self.manifest.earlier_references
        }

    def with_reference(self, path: Path, observers: tuple[str, ...] | None) -> "Study":
        """Return this study as it would be with the table at `path`. Never save its manifest."""
        other = Study(self.folder)
        other.reference_path = path
        other.manifest = self.manifest.model_copy(
            update={"observers": observers, "cued_from": None}
        )
        return other

    def earlier_reference_path(self, number: int) -> Path:
        return self.earlier_references / str(number) / _REFERENCE_FILE

    @cached_property
    def truths(self) -> dict[str, str]:
        """Each stimulus's true answer, if the protocol asks for a judgement."""
        judgement = self.protocol.judgement
        return find_truths(self.stimuli, judgement) if judgement else {}

    @cached_property
    def cases(self) -> dict[str, str]:
        """The case, such as a lesion, that each stimulus shows. Several may show the same one."""
        return dict(zip(self.stimuli["stimulus"], self.stimuli.get(CASE_COLUMN, ()), strict=False))

    @cached_property
    def clusters(self) -> dict[str, str]:
        """The cluster of each stimulus that has one in `clusters_path`."""
        if not self.clusters_path.exists():
            return {}
        table = match_rows_to_stimuli(read_clusters(self.clusters_path), self.stimuli)
        return dict(zip(table["stimulus"], table["cluster"], strict=True))

    @cached_property
    def image_files(self) -> ImageFiles:
        return ImageFiles(self.images, self.stimuli)

    @cached_property
    def picture_paths(self) -> dict[str, Path]:
        """The file of every picture that a scene can name: the stimuli, and the illustrations."""
        return list_illustrations(self.folder) | self.image_files.paths

    def load_picture(self, name: str) -> NDArray[np.uint8]:
        is_stimulus = name in self.image_files.paths
        return self.image_files.load(name) if is_stimulus else read_image(self.folder / name)

    @cached_property
    def planner(self) -> TrialPlanner:
        """What turns this study's protocol and tables into each participant's trials."""
        if self.cue_source is not self:
            return self.cue_source.planner
        self.protocol.require_short(len(self.stimuli), self.protocol_path.name)
        known = StudyTables(
            self.stimuli,
            self.reference,
            self.truths,
            self.cases,
            lambda: self.landmarks,
            self.predicted,
        )
        manifest = self.manifest
        return TrialPlanner(self.protocol, known, manifest.seed, manifest.screen.px_per_deg)

    def check_files(self) -> None:
        """Raise InputError if the study's files cannot give a participant their trials."""
        _ = self.planner
        require_illustrations(self.protocol, self.folder)

    def recording_path(self, participant: str) -> Path:
        return self.sessions / f"{participant}.h5"

    def journal_path(self, participant: str) -> Path:
        return self.sessions / f"{participant}.journal"

    def tracker_files_path(self, participant: str) -> Path:
        return self.sessions / f"{participant}.tracker"

    def withdrawal_path(self, participant: str) -> Path:
        return self.sessions / f"{participant}.withdrawn"

    def list_recordings(self) -> list[Path]:
        """Return each participant's finished recording, or else their journal."""
        return recordings.list_recordings(self.folder)
