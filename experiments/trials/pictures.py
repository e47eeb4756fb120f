"""What a step can show of each stimulus: the whole image, or one half of a pair."""

import math

import pandas as pd

from experiments.protocol.phase_settings import HALVES
from experiments.protocol.settings import Protocol
from highlighter.display.base import Picture
from highlighter.errors import InputError, itemise
from highlighter.geometry import Size


def list_sizes_px(stimuli: pd.DataFrame) -> dict[str, Size]:
    """Return the width and height of each stimulus."""
    sizes = stimuli[["width", "height"]].astype(int).itertuples(index=False, name=None)
    return dict(zip(stimuli["stimulus"], sizes, strict=True))


def list_pictures(stimuli: pd.DataFrame, protocol: Protocol) -> dict[str, dict[str, Picture]]:
    """Return what a step's `show` means for each stimulus."""
    sizes_px = list_sizes_px(stimuli)
    pictures = {}
    for row in stimuli.to_dict("records"):
        name, size_px = row["stimulus"], sizes_px[row["stimulus"]]
        pictures[name] = {"image": Picture(name, size_px)}
        if 0.5 < (split_x := row.get("split_x", math.nan)) < size_px[0] - 0.5:
            pictures[name]["left"] = Picture(name, size_px, (0, round(split_x)))
            pictures[name]["right"] = Picture(name, size_px, (round(split_x), size_px[0]))
    single = [name for name, parts in pictures.items() if len(parts) == 1]
    if single and any(step.show in HALVES for step in protocol.steps):
        raise InputError(
            "The protocol shows a left and a right print, but these images are not pairs: "
            f"{itemise(single)}. Make pairs with --pairs, or give the column split_x in a "
            "stimuli.csv beside the images. For single images, use a protocol whose steps have "
            'show = "image".'
        )
    return pictures
