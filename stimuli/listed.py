"""The images that a stimuli table lists, wherever the table itself lies."""

from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from highlighter.errors import InputError, itemise
from highlighter.image_folder.entries import FolderEntry
from highlighter.image_folder.listing import ImageListing, find_table
from highlighter.image_folder.sizes import (
    find_pair_size_px,
    find_split_x,
    read_size_px,
    require_stated_size,
)
from highlighter.tables import PAIRS, read_table
from highlighter.tables.names import respell_names
from stimuli.canvas import place_side_by_side
from stimuli.dicom import Window
from stimuli.images import ImageSet


class ListedImages:
    """Finds each row's files and checks their sizes at once, and decodes them when asked.

    `stimuli` is the table, with the `split_x` of every pair.
    """

    def __init__(
        self,
        stimuli: pd.DataFrame,
        table: Path,
        folder: Path,
        pairs: Path | None = None,
        window: Window | None = None,
        encoding: str | None = None,
    ) -> None:
        entries = list(map(_check_size, _find_entries(stimuli, table, folder, pairs, encoding)))
        self.stimuli = stimuli.assign(split_x=np.array([each.split_x for each in entries], float))
        self._files = {entry.name: entry.files for entry in entries}
        self._images = ImageSet(sorted({file for e in entries for file in e.files}), window)
        self.load(entries[0].name)  # The set's greys are settled before several threads read it.

    def load(self, stimulus: str) -> NDArray[np.uint8]:
        images = [self._images.read(file).pixels for file in self._files[stimulus]]
        return images[0] if len(images) == 1 else place_side_by_side(images)

    def note_cautions(self) -> None:
        self._images.note_cautions()


def _find_entries(
    stimuli: pd.DataFrame, table: Path, folder: Path, pairs: Path | None, encoding: str | None
) -> list[FolderEntry]:
    list_images = cache(ImageListing)
    typed_for: dict[Path, PureWindowsPath] = {}

    def find(typed: str, named_in: Path) -> Path:
        path = PureWindowsPath(typed)  # It takes either kind of slash.
        below = folder.joinpath(*path.parent.parts)
        is_below = not path.anchor and ".." not in path.parts and below.is_dir()
        file = list_images(below if is_below else folder).find(path.name, named_in)
        if (other := typed_for.setdefault(file, path)).parent != path.parent:
            raise InputError(
                f"{named_in} names both {other.as_posix()} and {typed}, but there is only {file}. "
                "Give the folder that holds their folders as --images."
            )
        return file

    prints: dict[str, tuple[str, str]] = {}
    if pairs := pairs or _find_pairs(folder):
        paired = read_table(pairs, PAIRS, encoding=encoding)
        names = respell_names(paired["stimulus"], stimuli["stimulus"])
        prints = dict(zip(names, zip(paired["left"], paired["right"], strict=True), strict=True))
    rows = stimuli.reindex(columns=["stimulus", "file", "width", "height", "split_x"])
    entries, faults = [], {}
    for name, file, width, height, split_x in rows.itertuples(index=False):
        try:
            if pairs and name in prints:
                files = tuple(find(side, pairs) for side in prints[name])
            else:
                files = (find(file if pd.notna(file) and file else name, table),)
        except InputError as fault:
            faults[name] = fault
        else:
            stated_x = None if pd.isna(split_x) else split_x
            entries.append(FolderEntry(name, files, width, height, split_x=stated_x))
    if faults:
        (_, first), *rest = faults.items()
        more = f" These have no image either: {itemise(name for name, _ in rest)}." if rest else ""
        raise InputError(f"{first}{more}")
    return entries


def _find_pairs(folder: Path) -> Path | None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder of the images as --images.")
    return find_table(folder, "pairs")


def _check_size(entry: FolderEntry) -> FolderEntry:
    sizes_px = list(map(read_size_px, entry.files))
    size_px = sizes_px[0] if len(sizes_px) == 1 else find_pair_size_px(sizes_px)
    require_stated_size(entry, size_px)
    return replace(entry, split_x=find_split_x(entry, size_px))
