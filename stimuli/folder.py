"""A folder of images and its tables, read as stimuli."""

import logging
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from highlighter.errors import InputError, listing
from highlighter.limits import require_at_most
from highlighter.tables import (
    LANDMARKS,
    PAIRS,
    STIMULI,
    Schema,
    read_table,
    tidy_name,
)
from stimuli.canvas import side_by_side
from stimuli.images import FORMATS, SUFFIXES, read_image
from stimuli.peaks import contrast_peaks
from stimuli.stimulus import Landmark, Stimulus

log = logging.getLogger(__name__)

MAX_IMAGES = 50_000
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".txt")
# Beside its images, a stimuli table need not state their sizes.
_STATED = replace(STIMULI, optional=(*STIMULI.optional, "width", "height"))

Row = dict[str, Any]  # A table's row, without its empty cells.


@dataclass(frozen=True)
class _Plan:
    """All that is known of a stimulus before its images are decoded."""

    name: str
    files: tuple[Path, ...]  # One finished image, or a left and a right print.
    stated: Row
    landmarks: tuple[Landmark, ...] = ()


def read_folder(
    folder: Path,
    pairs: Path | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    only: Container[str] | None = None,
) -> Iterator[Stimulus]:
    """Check the folder's tables and names at once, then yield its stimuli one by one, by name."""
    plans = _plans(folder, pairs, columns, encoding)
    return (_load(plan) for plan in plans if only is None or plan.name in only)


def stimulus_names(folder: Path, encoding: str | None = None) -> list[str]:
    return [plan.name for plan in _plans(folder, None, None, encoding)]


def _plans(
    folder: Path, pairs: Path | None, columns: Mapping[str, str] | None, encoding: str | None
) -> list[_Plan]:
    def rows(path: Path | None, schema: Schema) -> list[Row]:
        return _rows(read_table(path, schema, columns=columns, encoding=encoding)) if path else []

    images = _Images(folder, [f for f in _visible_files(folder) if f.suffix.lower() in SUFFIXES])
    pairs = pairs or find_table(folder, "pairs")
    table, landmarks = find_table(folder, "stimuli"), find_table(folder, "landmarks")
    stated = {row["stimulus"]: row for row in rows(table, _STATED)}
    plans = (
        _pair_plans(images, pairs, rows(pairs, PAIRS), stated)
        if pairs
        else _single_plans(images, stated, table)
    )
    marks: dict[str, list[Landmark]] = {}
    for row in rows(landmarks, LANDMARKS):
        marks.setdefault(row["stimulus"], []).append(Landmark(row["kind"], row["x"], row["y"]))
    for source, names in ((table, set(stated)), (landmarks, set(marks))):
        if unknown := names - {plan.name for plan in plans}:
            raise InputError(
                f"{source} names {listing(sorted(unknown))}, but the stimuli are "
                f"{listing(plan.name for plan in plans)}. Correct the names or delete those rows."
            )
    plans.sort(key=lambda plan: (plan.name.casefold(), plan.name))
    return [replace(plan, landmarks=tuple(marks.get(plan.name, ()))) for plan in plans]


def _visible_files(folder: Path) -> list[Path]:
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith(".") and not p.is_dir())
    except OSError as error:
        raise InputError(
            f"{folder} cannot be opened as a folder of images ({error.strerror}). Check the name."
        ) from None


def find_table(folder: Path, stem: str) -> Path | None:
    # Where Windows hides extensions, pairs.csv may really be pairs.csv.csv or pairs.csv.txt.
    names = {stem + typed + real for typed in ("", *TABLE_SUFFIXES) for real in TABLE_SUFFIXES}
    names.remove(f"{stem}.txt")  # As likely to be notes.
    found = [file for file in _visible_files(folder) if file.name.lower() in names]
    if len(found) > 1:
        raise InputError(f"There is more than one {stem} table: {listing(found)}. Keep one.")
    return found[0] if found else None


def _rows(table: pd.DataFrame) -> list[Row]:
    return [
        {str(name): value for name, value in row.items() if pd.notna(value) and value != ""}
        for row in table.to_dict("records")
    ]


class _Images:
    """A folder's image files, found by the names that people type."""

    def __init__(self, folder: Path, files: list[Path]) -> None:
        if not files:
            raise InputError(
                f"{folder} has no images. Put {', '.join(FORMATS)} files directly in it."
            )
        require_at_most(MAX_IMAGES, len(files), "images", folder, "Keep only those to be shown.")
        self.folder, self.files = folder, files
        self._called: dict[str, list[Path]] = {}
        for file in files:
            for name in (file.name, file.stem):
                self._called.setdefault(tidy_name(name).casefold(), []).append(file)

    def find(self, typed: str, table: Path | None) -> Path:
        found = self._called.get(typed.casefold(), [])
        found = [file for file in found if tidy_name(file.name) == typed] or found
        if len(found) > 1:
            raise InputError(
                f"{table} names '{typed}', which could be {listing(f.name for f in found)}. "
                "Write the file's exact name, with its extension."
            )
        if not found:
            close = get_close_matches(typed.casefold(), self._called, n=1)
            fix = f"Did you mean '{self._called[close[0]][0].name}'?" if close else "Put it there."
            raise InputError(f"{table} names '{typed}', but {self.folder} has no such image. {fix}")
        return found[0]


def _pair_plans(
    images: _Images, pairs: Path, rows: list[Row], stated: dict[str, Row]
) -> list[_Plan]:
    plans = []
    for row in rows:
        name, match = row["stimulus"], row["match"]
        if stated.get(name, {}).get("match", match) != match:
            raise InputError(
                f"{pairs} and the stimuli table disagree on whether '{name}' is a match. "
                "Correct one of them."
            )
        prints = images.find(row["left"], pairs), images.find(row["right"], pairs)
        plans.append(_Plan(name, prints, {**stated.get(name, {}), "match": match}))
    return plans


def _single_plans(images: _Images, stated: dict[str, Row], table: Path | None) -> list[_Plan]:
    plans = [
        _Plan(name, (images.find(row.get("file", name), table),), row)
        for name, row in stated.items()
    ]
    unlisted = sorted(set(images.files) - {plan.files[0] for plan in plans})
    plans += [_Plan(tidy_name(file.stem), (file,), {}) for file in unlisted]
    uses = Counter(plan.name.casefold() for plan in plans)
    for file in unlisted:
        name = tidy_name(file.stem).casefold()
        if uses[name] > 1:
            clash = [plan.files[0].name for plan in plans if plan.name.casefold() == name]
            raise InputError(
                f"In {images.folder}, {listing(clash)} would have the same name, '{file.stem}'. "
                "Rename or remove all but one."
            )
    if table and unlisted:
        log.warning(
            f"{table} has no row for {listing(file.name for file in unlisted)}. "
            "They are used too, named by their files."
        )
    return plans


def _load(plan: _Plan) -> Stimulus:
    images = [read_image(file) for file in plan.files]
    pixels = images[0] if len(images) == 1 else side_by_side(images)
    height, width = pixels.shape[:2]
    measured: Row = {"width": width, "height": height}
    if len(images) == 2:
        measured["split_x"] = width / 2
    what = f"'{plan.name}' ({listing(plan.files)}) is {width}×{height} px"
    for column, value in measured.items():
        if plan.stated.get(column, value) != value:
            raise InputError(
                f"{what}, but the stimuli table gives its {column} as {plan.stated[column]:g}, not "
                f"{value:g}. Use the image that the table describes, or correct the table."
            )
    split_x = {**plan.stated, **measured}.get("split_x")
    if split_x is not None and split_x >= width:
        raise InputError(f"{what}, so split_x cannot be {split_x:g}. Correct the stimuli table.")
    for mark in plan.landmarks:
        if not (0 <= mark.x <= width and 0 <= mark.y <= height):
            raise InputError(
                f"{what}, so it has no point ({mark.x:g}, {mark.y:g}). Correct the landmarks table."
            )
    landmarks = plan.landmarks or contrast_peaks(pixels)
    match, px_per_deg = plan.stated.get("match"), plan.stated.get("px_per_deg")
    labels = (plan.stated.get(name, "") for name in ("truth", "lesion"))
    return Stimulus(plan.name, pixels, landmarks, split_x, match, px_per_deg, *labels)
