"""A folder of masks, each named like its image."""

import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.image_folder.listing import ImageListing
from highlighter.notes import notes_for
from highlighter.progress import show_progress
from highlighter.regions.mask_pixels import MaskFile, read_mask_file
from highlighter.regions.model import Region
from highlighter.tables import tidy_name
from highlighter.tables.image_names import respell_stimuli

add_note = notes_for(__name__)

UNNAMED = "mask"  # The region of a file that has only its image's name.
_SEPARATOR = re.compile(r"[-_. ]+")


def list_mask_regions(folder: Path, stimuli: pd.DataFrame, *, were_resampled: bool) -> list[Region]:
    """Return the masks' regions. If the images `were_resampled`, another size is no surprise."""
    owners = match_mask_files(folder, stimuli)
    files = {path: read_mask_file(path) for path in show_progress(list(owners), "Masks")}
    has_labels = any(len(file.masks) > 1 for file in files.values())
    sizes_px = stimuli.set_index("stimulus")[["width", "height"]].T.to_dict("list")
    paths: dict[tuple[str, str], Path] = {}
    regions = []
    for path, file in files.items():
        stimulus, word = owners[path]
        scale = _find_scale(path, file, *sizes_px[stimulus])
        for value, mask in file.masks.items():
            name = "-".join(filter(None, [word, value if has_labels else ""])) or UNNAMED
            if (other := paths.setdefault((stimulus, name), path)) != path:
                raise InputError(f"{other} and {path.name} are both masks of {stimulus}. Keep one.")
            regions.append(Region(stimulus, name, (mask.scale(*scale),)))
    stretched = [p.name for p, file in files.items() if [*file.size_px] != sizes_px[owners[p][0]]]
    if stretched and not were_resampled:
        add_note(
            f"In {folder}, these masks have another size than their image, and are stretched to "
            f"cover it: {itemise(stretched, 3)}."
        )
    if inverted := [path.name for path, file in files.items() if file.is_white_around]:
        add_note(
            f"In {folder}, a region runs along the whole edge of {itemise(inverted, 3)}. If that "
            "region is really the background, make it black."
        )
    return regions


def match_mask_files(folder: Path, stimuli: pd.DataFrame) -> dict[Path, tuple[str, str]]:
    """Return each mask's stimulus, and what else its name says, as "nodule" in 7_nodule.png."""
    listing = ImageListing(folder)
    listing.refuse_unread()
    readings = {path: list(_split_name(tidy_name(path.stem))) for path in listing.files}
    typed = {name for each in readings.values() for name, _ in each}
    by_name = respell_stimuli(typed, stimuli["stimulus"])
    files = [PureWindowsPath(file).name for file in stimuli.get("file", ())]
    by_file = dict(zip(files, stimuli["stimulus"], strict=False))
    known = {
        name: by_name[name] or (by_file[file] if file else None)
        for name, file in respell_stimuli(typed, files).items()
    }
    owners = {}
    for path, each in readings.items():
        if found := [(stimulus, word) for name, word in each if (stimulus := known[name])]:
            owners[path] = found[0]
    unknown = [path.name for path in listing.files if path not in owners]
    if not owners:
        raise InputError(
            f"The masks in {folder} are {itemise(unknown, 3)}, but the stimuli are "
            f"{itemise(stimuli['stimulus'], 3)}. Name each mask like its image."
        )
    if unknown:
        add_note(
            f"These masks in {folder} are left out, because no stimulus has their name: "
            f"{itemise(unknown)}."
        )
    return owners


def _split_name(stem: str) -> Iterator[tuple[str, str]]:
    """Yield each way to read it as an image's name and a further word, the likeliest first."""
    yield stem, ""
    cuts = [found.span() for found in _SEPARATOR.finditer(stem)]
    for start, end in reversed(cuts):
        # With a number alone, 7_2.png is more likely the mask of another image than of 7.
        if not stem[end:].isdigit():
            yield stem[:start], stem[end:]
    if cuts and re.fullmatch(r"masks?|seg\w*|labels?|gt|roi|aoi", stem[: cuts[0][0]].lower()):
        yield stem[cuts[0][1] :], stem[: cuts[0][0]]


def _find_scale(path: Path, file: MaskFile, width: float, height: float) -> tuple[float, float]:
    own_width, own_height = file.size_px
    if width != height and (own_height, own_width) == (width, height):
        raise InputError(
            f"{path} is {own_width}×{own_height} px, but its image is {width:g}×{height:g} px. "
            "Rotate the mask to match the image."
        )
    return width / own_width, height / own_height
