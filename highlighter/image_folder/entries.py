"""Which stimuli a folder holds, and what its tables say of each. No image is opened."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.image_folder.listing import ImageListing, find_table, get_stem, restore_lost_zeros
from highlighter.image_folder.scale import DEFAULT_SCALE
from highlighter.limits import require_at_most
from highlighter.notes import notes_for
from highlighter.tables import PAIRS, STIMULI, Kind, Schema, read_table, tidy_name
from highlighter.tables.names import match_names, refuse_twins

add_note = notes_for(__name__)

MAX_IMAGES = 50_000
LEVELS = ("mapped_black", "mapped_white")
DICOM_WINDOW = "dicom_window"
_OUR_KINDS = {DEFAULT_SCALE: Kind.SIZE} | dict.fromkeys(LEVELS, Kind.NUMBER)
_OUR_KINDS |= {DICOM_WINDOW: STIMULI.kinds["lesion"]}
# A stimuli table with the columns that only we write.
STORED = replace(
    STIMULI, kinds={**STIMULI.kinds, **_OUR_KINDS}, optional=(*STIMULI.optional, *_OUR_KINDS)
)
# Beside its images, a stimuli table need not state their sizes.
_STATED = replace(STORED, optional=(*STORED.optional, "width", "height"))

_Row = dict[str, Any]  # A table's row, without its empty cells.


@dataclass(frozen=True)
class FolderEntry:
    """One stimulus of a folder. The fields after `files` are its cells in the stimuli table."""

    name: str
    files: tuple[Path, ...]  # One finished image, or a left and a right print.
    width: float | None = None
    height: float | None = None
    px_per_deg: float | None = None
    default_px_per_deg: float | None = None
    split_x: float | None = None
    match: bool | None = None
    truth: str = ""
    lesion: str = ""
    mapped_black: float | None = None
    mapped_white: float | None = None
    dicom_window: str = ""


def list_stimuli(
    folder: Path,
    pairs: Path | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    *,
    allows_twins: bool = False,
) -> list[FolderEntry]:
    """Check the folder's names and tables, and return its stimuli in the order of their names.

    `allows_twins` is for a stored study's folder, which may have both 1 and 01.
    """

    def read_rows(path: Path | None, schema: Schema) -> list[_Row]:
        if path is None:
            return []
        schema = replace(schema, allows_twins=allows_twins)
        table = read_table(path, schema, columns=columns, encoding=encoding)
        return [
            {str(name): value for name, value in row.items() if pd.notna(value) and value != ""}
            for row in table.to_dict("records")
        ]

    images = ImageListing(folder)
    require_at_most(MAX_IMAGES, len(images.files), "images", folder, "Keep only those to be shown.")
    pairs, table = pairs or find_table(folder, "pairs"), find_table(folder, "stimuli")
    if pairs:
        pair_rows = read_rows(pairs, PAIRS)
        entries = _list_pairs(images, pairs, pair_rows, table, read_rows(table, _STATED))
    else:
        entries = _list_single_images(images, table, read_rows(table, _STATED))
    if not allows_twins:
        refuse_twins([entry.name for entry in entries], "stimulus", str(folder))
    return sorted(entries, key=lambda entry: (entry.name.casefold(), entry.name))


def match_stimuli(typed: Sequence[str], names: Sequence[str], table: Path | None) -> list[str]:
    """Return the stimulus that each name in a table means, and refuse a name that means none."""
    matches = match_names(typed, names)
    if unknown := set(typed) - matches.keys():
        raise InputError(
            f"{table} names {itemise(sorted(unknown))}, but the stimuli are {itemise(names)}. "
            "Correct the names or delete those rows."
        )
    return [matches[name] for name in typed]


def _make_entry(name: str, files: tuple[Path, ...], row: _Row) -> FolderEntry:
    stated = row.keys() & (_STATED.kinds.keys() - {"stimulus", "file"})
    return FolderEntry(name, files, **{column: row[column] for column in stated})


def _list_pairs(
    images: ImageListing, pairs: Path, rows: list[_Row], table: Path | None, stated_rows: list[_Row]
) -> list[FolderEntry]:
    typed, names = ([row["stimulus"] for row in each] for each in (stated_rows, rows))
    stated = dict(zip(match_stimuli(typed, names, table), stated_rows, strict=True))
    entries = []
    for row in rows:
        name, match = row["stimulus"], row["match"]
        if stated.get(name, {}).get("match", match) != match:
            raise InputError(
                f"{pairs} and the stimuli table disagree on whether '{name}' is a match. "
                "Correct one of them."
            )
        prints = images.find(row["left"], pairs), images.find(row["right"], pairs)
        entries.append(_make_entry(name, prints, {**stated.get(name, {}), "match": match}))
    return entries


def _list_single_images(
    images: ImageListing, table: Path | None, rows: list[_Row]
) -> list[FolderEntry]:
    images.refuse_unread()
    entries = []
    for row in rows:
        file = images.find(row.get("file") or row["stimulus"], table)
        entries.append(_make_entry(restore_lost_zeros(row["stimulus"], file.name), (file,), row))
    unlisted = sorted(set(images.files) - {entry.files[0] for entry in entries})
    entries += [FolderEntry(tidy_name(get_stem(file)), (file,)) for file in unlisted]
    uses = Counter(entry.name.casefold() for entry in entries)
    for file in unlisted:
        name = tidy_name(get_stem(file)).casefold()
        if uses[name] > 1:
            clash = [entry.files[0].name for entry in entries if entry.name.casefold() == name]
            raise InputError(
                f"In {images.folder}, {itemise(clash)} would have the same name, '{name}'. "
                "Rename or remove all but one."
            )
    if table and unlisted:
        add_note(
            f"{table} has no row for {itemise(file.name for file in unlisted)}. These images are "
            "used too, and each gets the name of its file."
        )
    return entries
