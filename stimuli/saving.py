"""Stimuli as a folder of PNGs and tables."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from PIL import Image

from highlighter.files import WINDOWS_DEVICE, written_whole
from highlighter.tables import STIMULI, conform, tidy_name, write_table
from stimuli.stimulus import Stimulus


def write_folder(stimuli: Iterable[Stimulus], folder: Path, px_per_deg: float) -> None:
    """Write the PNGs and tables that `read_folder` reads back. A stimulus's own scale wins."""
    rows, marks = [], []
    taken: set[str] = set()
    folder.mkdir(parents=True, exist_ok=True)
    for stimulus in stimuli:
        file = _safe_file_name(stimulus.name, taken)
        taken.add(file.upper())
        with written_whole(folder / file) as temporary:
            Image.fromarray(stimulus.pixels).save(temporary, "PNG", compress_level=1)
        scale = stimulus.px_per_deg or px_per_deg
        rows.append(
            (stimulus.name, *stimulus.size_px, scale, file, stimulus.split_x, stimulus.match)
        )
        marks += [(stimulus.name, mark.kind, mark.x, mark.y) for mark in stimulus.landmarks]
    columns = ["stimulus", "width", "height", "px_per_deg", "file", "split_x", "match"]
    table = conform(pd.DataFrame(rows, columns=columns), STIMULI, f"The stimuli for {folder}")
    if marks:
        frame = pd.DataFrame(marks, columns=["stimulus", "kind", "x", "y"])
        write_table(frame, folder / "landmarks.csv")
    else:
        (folder / "landmarks.csv").unlink(missing_ok=True)
    write_table(table.astype({"width": int, "height": int}), folder / "stimuli.csv")


def _safe_file_name(name: str, taken: set[str]) -> str:
    """Return a file name that Windows allows and, as it ignores case, finds nowhere in `taken`."""
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", tidy_name(name))
    stem = stem.encode()[:120].decode(errors="ignore")  # Windows ends a path at 260 characters.
    if not stem or WINDOWS_DEVICE.match(stem):
        stem = f"_{stem}"
    file, copy = f"{stem}.png", 1
    while file.upper() in taken:
        copy += 1
        file = f"{stem}_{copy}.png"
    return file
