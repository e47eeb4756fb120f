"""Where a new study's images and reference come from: the lab's files, a study, or our own."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from experiments.create.materials import Materials
from experiments.create.originals import Originals
from experiments.create.regions import RegionSource, find_region_sources
from experiments.create.synthetic import make_synthetic_materials
from experiments.protocol.settings import Protocol
from experiments.results.observers import load_recorded_reference
from experiments.study.folder import Study
from experiments.study.truths import read_labels
from highlighter.aliases import Progress
from highlighter.errors import InputError
from highlighter.expertise.reference import EXPERT, prepare_reference
from highlighter.expertise.reference_files import read_gaze_or_marks, read_samples
from highlighter.image_folder.listing import find_table
from highlighter.notes import notes_for
from highlighter.tables import read_clusters, read_table
from highlighter.tables.predicted import is_predicted
from highlighter.tables.schema import PREDICTED_SCANPATHS
from stimuli.dicom import Window
from stimuli.saving import is_synthetic

add_note = notes_for(__name__)


@dataclass(frozen=True, kw_only=True)
class Sources:
    """The files given for a new study. `columns` and `encoding` apply to every table."""

    images: Path | None = None
    pairs: Path | None = None
    window: Window | None = None
    truth: Path | None = None
    clusters: Path | None = None
    regions: Path | None = None
    reference: Path | None = None
    predicted: Path | None = None
    expert: str = EXPERT
    novice: str | None = None
    columns: Mapping[str, str] | None = None
    encoding: str | None = None

    def gather(self, protocol: Protocol, seed: int, progress: Progress = iter) -> Materials:
        if self.pairs and not self.images:
            raise InputError(
                "--pairs needs the folder that holds the prints. Give that folder with --images."
            )
        if self.window and (not self.images or (self.reference and self.reference.is_dir())):
            raise InputError("--window is for DICOM files given with --images. Leave it out.")
        materials = replace(
            self._gather_images_and_gaze(protocol, seed, progress),
            labels=self._find_labels(protocol),
            predicted=self._read_predicted(),
        )
        materials = replace(materials, regions=self._find_regions(materials))
        if self.clusters is None:
            return materials
        return replace(
            materials, clusters=read_clusters(self.clusters, self.columns, self.encoding)
        )

    def _gather_images_and_gaze(
        self, protocol: Protocol, seed: int, progress: Progress
    ) -> Materials:
        if self.reference and self.reference.is_dir():
            if self.images:
                add_note("--images is not used. The images are those that the observers saw.")
            return take_from_study(Study.open(self.reference), progress)
        reference, samples = self.read_reference()
        if self.images is None:
            return replace(
                make_synthetic_materials(protocol, seed), reference=reference, samples=samples
            )
        originals = Originals(self.images, self.pairs, self.columns, self.encoding, self.window)
        stimuli = originals.read()
        return replace(
            inspect_image_folder(self.images),
            stimuli=stimuli,
            reference=reference,
            samples=samples,
            originals=originals,
        )

    def read_reference(self) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
        """Return the given table's fixations, and the samples beside it if there are any."""
        if self.reference is None:
            return None, None
        table = read_gaze_or_marks(self.reference, columns=self.columns, encoding=self.encoding)
        return prepare_reference(table, self.expert, self.novice), read_samples(self.reference)

    def _read_predicted(self) -> pd.DataFrame | None:
        if self.predicted is None:
            return None
        table = read_table(self.predicted, PREDICTED_SCANPATHS, encoding=self.encoding)
        if others := int((~is_predicted(table)).sum()):
            raise InputError(
                f"In {self.predicted}, {others:,} of {len(table):,} rows do not have the source "
                "predicted. Give --predicted a table as `highlighter expertise predict` wrote it, "
                "and give real gaze with --reference."
            )
        return table

    def _find_regions(self, materials: Materials) -> tuple[RegionSource, ...]:
        images = materials.recorded_in.images if materials.recorded_in else self.images
        if self.regions is None:
            return find_region_sources(images, self.encoding) if images else materials.regions
        if images is None:
            raise InputError("--regions needs your own images. Give their folder with --images.")
        if not self.regions.exists():
            raise InputError(f"There is no table or folder {self.regions}. Check the name.")
        return (RegionSource(self.regions, self.columns, self.encoding),)

    def _find_labels(self, protocol: Protocol) -> pd.DataFrame | None:
        """Read the true answers: from `truth`, or from a `labels` table, as published sets have."""
        path = self.truth
        if protocol.judgement and self.images and not path and not self.pairs:
            path = find_table(self.images, "labels")
            if not (path or find_table(self.images, "stimuli")):
                path = find_table(self.images.resolve().parent, "labels")
            if path:
                add_note(f"The true answers are read from {path}.")
        if path is None:
            return None
        return read_labels(path, self.columns, self.encoding)


def inspect_image_folder(images: Path) -> Materials:
    """Return what is known of a folder's images before they are read.

    Up to format 3, only a study's manifest said that its images were synthetic.
    """
    folder = images.resolve()
    with suppress(InputError):  # It is in no study.
        if (study := Study.open(folder.parent)).images == folder:
            is_marked = is_synthetic(folder) or study.manifest.synthetic_images
            return Materials(
                (), is_synthetic=is_marked, images_of=study if study.stimuli_path.exists() else None
            )
    return Materials((), is_synthetic=is_synthetic(folder))


def take_from_study(study: Study, progress: Progress = iter) -> Materials:
    """Return the images, clusters and gaze of a study that recorded a reference."""
    reference = load_recorded_reference(study, progress)
    originals = Originals(study.images, allows_twins=True)
    return Materials(
        originals.read(),
        originals=originals,
        is_synthetic=study.manifest.synthetic_images,
        reference=reference,
        clusters=pd.DataFrame(study.clusters.items(), columns=["image", "cluster"]),
        recorded_in=study,
    )
