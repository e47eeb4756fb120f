"""Bringing a reference from elsewhere onto the images that readers saw."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.readers.findings import Unanswerable
from experiments.study.folder import Study
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import EXPERT
from highlighter.geometry import Size
from highlighter.notes import notes_for
from highlighter.tables.image_names import match_images
from highlighter.tables.names import match_names

add_note = notes_for(__name__)

_SIZE = ["width", "height"]
_MOST_STRETCH = 0.02  # Of an image's proportions, which resampling keeps but for rounding.


def require_same_pictures(study: Study, recorded: Study) -> None:
    """Raise InputError if two studies have different pictures of one name and size.

    Synthetic images of two seeds have the same names. Resampled ones cannot be compared.
    """
    ours, theirs = (each.stimuli.set_index("stimulus")[_SIZE] for each in (study, recorded))
    if other := [
        name
        for name, same in match_names(ours.index, theirs.index).items()
        if tuple(ours.loc[name]) == tuple(theirs.loc[same])
        and study.image_files.compute_sha256(name) != recorded.image_files.compute_sha256(same)
    ]:
        raise InputError(
            f"{recorded.folder} has other pictures than {study.folder} under the same names: "
            f"{itemise(other)}. Give a reference that was recorded on this study's images."
        )


def require_same_proportions(ours_px: Mapping[str, Size], theirs_px: Mapping[str, Size]) -> None:
    """Raise InputError if one of their images is not just a larger or smaller copy of ours."""
    if odd := [
        name
        for name, (width, height) in theirs_px.items()
        if abs(width / height * ours_px[name][1] / ours_px[name][0] - 1) > _MOST_STRETCH
    ]:
        raise InputError(
            f"The reference's images have other proportions than the study's: {itemise(odd)}. "
            "Give a reference that was recorded on the same images."
        )


def keep_listed_stimuli(
    fixations: pd.DataFrame, stimuli: pd.DataFrame, source: str
) -> pd.DataFrame:
    """Keep the rows on these stimuli, with the names spelled as they are there."""
    codes, names = fixations["stimulus"].factorize()
    rows = match_images(names, stimuli["stimulus"].tolist())[codes]
    if (rows < 0).all():
        raise InputError(
            f"The stimuli of {source} ({itemise(names, 3)}) are not among the images "
            f"({itemise(stimuli['stimulus'], 3)}). Use the same names in both."
        )
    if len(unknown := fixations["stimulus"][rows < 0].unique()):
        add_note(
            f"These stimuli of {source} are left out, as no such image is listed: "
            f"{itemise(unknown)}."
        )
    named: pd.DataFrame = fixations.assign(stimulus=stimuli["stimulus"].to_numpy()[rows])[rows >= 0]
    return named


def rescale_reference(
    stimuli: pd.DataFrame, reference: pd.DataFrame, theirs: pd.DataFrame
) -> pd.DataFrame:
    """Return the reference in the pixels of `stimuli`.

    `theirs` has the sizes at which the reference's observers saw the images.
    """
    sizes_px = theirs.set_index("stimulus").loc[reference["stimulus"], _SIZE].to_numpy()
    moved = reference.assign(x=reference["x"] / sizes_px[:, 0], y=reference["y"] / sizes_px[:, 1])
    moved = keep_listed_stimuli(
        moved.assign(shape=np.divide(*sizes_px.T)), stimuli, "the reference"
    )
    width, height = stimuli.set_index("stimulus").loc[moved["stimulus"], _SIZE].to_numpy().T
    if len(odd := moved["stimulus"][abs(moved["shape"] * height / width - 1) > _MOST_STRETCH]):
        raise InputError(
            f"The reference's images have other proportions than the readers': "
            f"{itemise(odd.unique())}. Give a reference that was recorded on the same images."
        )
    if EXPERT not in set(moved["group"]):
        raise Unanswerable("No expert of the reference has viewed any of the readers' images.")
    return moved.assign(x=moved["x"] * width, y=moved["y"] * height).drop(columns="shape")
