"""`replace_reference`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from experiments.create import replacement
from experiments.create.reference import move_onto_images
from experiments.create.sources import Sources
from experiments.readers.same_images import require_same_pictures, require_same_proportions
from experiments.results.observers import load_recorded_reference, load_reference_samples
from experiments.study.folder import Study
from experiments.upkeep.second_folder import keep_copy_current
from highlighter.arguments import (
    as_column_names,
    as_optional_path,
    as_path,
    require_flags,
    require_optional_texts,
    require_texts,
)
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import EXPERT, find_origin
from highlighter.geometry import Size
from highlighter.notes import Result, carries_notes, mute_notes, notes_for
from highlighter.progress import make_progress_bar, show_progress
from highlighter.tables.column_option import require_gaze_columns
from highlighter.tables.names import match_names
from highlighter.tables.schema import REFERENCE
from stimuli.folder import read_folder

add_note = notes_for(__name__)


@dataclass(frozen=True)
class ReplacedReference(Result):
    """What `replace_reference` did.

    Attributes
    ----------
    reference : str
        What the new reference is, such as "recorded" or "marks".
    observers : dict of str to int
        How many observers each of its groups has.
    kept : Path
        The table of the earlier reference.
    removed : list of Path
        The files of results that were outdated, and are deleted.
    """

    reference: str
    observers: dict[str, int]
    kept: Path
    removed: list[Path]


@carries_notes
def replace_reference(
    study: str | Path,
    reference: str | Path,
    *,
    images: str | Path | None = None,
    scoring_only: bool = False,
    expert: str = EXPERT,
    novice: str | None = None,
    column: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> ReplacedReference:
    """Give a study another reference, as `highlighter replace-reference` does.

    The earlier one is kept. If anything fails, nothing is changed.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    reference : str or Path
        A study that recorded a reference, or a table of fixations or of marks.
    images : str or Path, optional
        The images to whose pixels the table's x and y refer. Without it, the study's own.
    scoring_only : bool
        Score against the new reference, and go on with the cues that the study has.
    expert, novice : str
        What the reference calls its groups. `novice` is needed only if it is not obvious.
    column : dict of str to str, optional
        From our names of columns to those in your table, such as ``{"x": "GazeX"}``.
    encoding : str, optional
        The table's text encoding, if it is misjudged.

    Returns
    -------
    ReplacedReference
    """
    require_flags(scoring_only=scoring_only)
    require_texts(expert=expert)
    require_optional_texts(novice=novice, encoding=encoding)
    path, columns = as_path("reference", reference), as_column_names(column)
    require_gaze_columns(columns, REFERENCE.kinds)
    sources = Sources(
        reference=path,
        images=as_optional_path("images", images),
        expert=expert,
        novice=novice,
        columns=columns,
        encoding=encoding,
    )
    opened = Study.open(as_path("study", study))
    if opened.protocol.records_reference:
        raise InputError(
            f"{opened.folder} records a reference, and has none to replace. Run the new observer "
            "in that study. Then give this command with the training study first, and that study "
            "second."
        )
    table, samples = _load(opened, path, sources)
    done = replacement.replace_reference(
        opened, table, samples, "replace-reference", scoring_only=scoring_only
    )
    keep_copy_current(Study(opened.folder))
    counts = table.groupby("group")["observer"].nunique()
    observers = {str(group): count for group, count in counts.items()}
    return ReplacedReference(find_origin(table), observers, *done)


def _load(study: Study, path: Path, sources: Sources) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Return the fixations and the samples, in the study's names and pixels."""
    if path.is_dir():
        if sources.images:
            add_note("--images is not used. The images are those that the observers saw.")
        recorded = Study.open(path)
        require_same_pictures(study, recorded)
        table = load_recorded_reference(recorded, make_progress_bar("Reference"))
        seen_px = recorded.image_files.sizes_px
        names = match_names(seen_px, study.image_files.sizes_px)
        samples: pd.DataFrame | None = load_reference_samples(recorded, set(names))
    else:
        seen_px = _find_sizes_px(study, path, sources.images)
        given, samples = sources.read_reference()
        assert given is not None  # It is None only without a path.
        table = given
        names = match_names(seen_px, study.image_files.sizes_px)
    if not names:
        raise InputError(
            f"The reference's images ({itemise(seen_px, 3)}) are not the study's "
            f"({itemise(study.image_files.sizes_px, 3)}). Give a reference on the same images."
        )
    original_px = {ours: seen_px[theirs] for theirs, ours in names.items()}
    require_same_proportions(study.image_files.sizes_px, original_px)
    return move_onto_images(table, samples, study.stimuli, original_px)


def _find_sizes_px(study: Study, table: Path, images: Path | None) -> dict[str, Size]:
    """Return the size of each image in the pixels of the table."""
    if images:
        with mute_notes():  # They are about pixels that are not used.
            stimuli = show_progress(read_folder(images, allows_twins=True), "Images")
            return {stimulus.name: stimulus.size_px for stimulus in stimuli}
    is_own = table.resolve().is_relative_to(study.earlier_references.resolve())
    if study.manifest.resampled_images and not is_own:
        raise InputError(
            "The study's images were resized, so x and y could refer to either size. Add "
            "--images with the folder that they refer to. That is the folder of the originals, "
            f'or "{study.images}".'
        )
    return study.image_files.sizes_px
