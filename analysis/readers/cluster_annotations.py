"""What a table of clusters keeps on a rerun: its map, its lesions and users' own columns."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from analysis.readers.lesions import number_lesions
from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for
from highlighter.tables import Kind, Schema, read_table
from highlighter.tables.missing import blank_placeholders
from highlighter.tables.names import respell_names
from highlighter.tables.schema import LESION_ALIASES

add_note = notes_for(__name__)

MARK = "mapped_by"  # It says how the map was made, and so marks our own output.
_MADE = {"image": Kind.NAME, "cluster": Kind.NAME, "x": Kind.NUMBER, "y": Kind.NUMBER}
_COPIES = "copies of "  # Starts the name of a lesion that is known only by its equal files.


def read_earlier_clusters(output: Path, images: pd.Series[str]) -> pd.DataFrame:
    """Return an earlier output, with its names spelled as in `images`. It may have no rows.

    Columns that users added are read as text.
    """
    if not output.exists() or not output.stat().st_size:
        return pd.DataFrame(columns=[*_MADE, MARK])

    def read(texts: list[str]) -> pd.DataFrame:
        kinds = dict.fromkeys([*texts, "lesion", MARK], Kind.NAME) | _MADE
        optional = tuple(name for name in kinds if name not in ("image", MARK))
        return read_table(output, Schema(kinds, optional, unique="image", aliases=LESION_ALIASES))

    table = read(list(read([]).columns))
    return table.assign(image=respell_names(table["image"], images))


def find_reusable_map(
    earlier: pd.DataFrame, mark: str, images: pd.Series[str]
) -> pd.DataFrame | None:
    """Return the earlier `image, x, y`, if the map was made as `mark` says and has every image."""
    points = earlier.reindex(columns=["image", "x", "y"])[earlier[MARK] == mark].dropna()
    return points if set(points["image"]) == set(images) else None


def collect_annotations(
    embeddings: pd.DataFrame, earlier: pd.DataFrame, output: Path
) -> pd.DataFrame:
    """Return `lesion`, if any is known, and the earlier output's added columns, for each row."""
    made = [*_MADE, MARK, "file"] if "file" in embeddings else [*_MADE, MARK]
    added = earlier.set_index("image").drop(columns=made, errors="ignore")
    gone = added[~added.index.isin(embeddings["image"])].drop(columns="file", errors="ignore")
    if lost := [name for name, row in gone.iterrows() if any(map(_is_typed, row))]:
        raise InputError(
            f"{output} has {itemise(gone.columns)} for images that are not being clustered now: "
            f"{itemise(lost)}. Delete those rows, or choose a new name."
        )
    added = added.reindex(embeddings["image"]).fillna("").set_axis(embeddings.index)
    labels = embeddings.reindex(columns=["image", "lesion", "sha256"], fill_value="")
    images = pd.Index(labels["image"])
    hashes = blank_placeholders(labels["sha256"], "lesion")
    given = _name_lesions(blank_placeholders(labels["lesion"], "lesion"), hashes, images)
    kept = blank_placeholders(added.get("lesion", [""] * len(images)), "lesion")
    kept = pd.Index(respell_names(kept.to_series(), given))
    is_typed = pd.Index(map(_is_typed, kept)).to_numpy(bool)
    is_given = pd.Index(map(_is_typed, given)).to_numpy(bool)
    if len(differing := images[is_typed & is_given & (kept != given)]):
        add_note(
            f"{output} keeps its own lesion for {itemise(differing)}, although the input names "
            "another lesion there. To use the input's, empty those cells in the column lesion."
        )
    if copies := [" = ".join(g) for h, g in images.groupby(hashes).items() if h and len(g) > 1]:
        add_note(f"These files are identical, so they count as one lesion: {itemise(copies, 20)}.")
    lesions = _name_lesions(
        kept.where(is_typed | ((kept != "") & ~is_given), given), hashes, images
    )
    return added.assign(lesion=lesions) if (lesions != "").any() else added


def _is_typed(cell: object) -> bool:
    return cell != "" and not str(cell).startswith(_COPIES)


def _name_lesions(
    lesions: pd.Index[str], hashes: pd.Index[str], images: pd.Index[str]
) -> pd.Index[str]:
    """Give images that are joined by a lesion or a hash one name, the user's if there is one."""
    names = lesions.to_numpy(object, copy=True)
    for rows in pd.Series(names).groupby(number_lesions(lesions, hashes)).indices.values():
        if len(rows) > 1:
            known = sorted(filter(None, names[rows]), key=lambda name: (not _is_typed(name), name))
            names[rows] = known[0] if known else _COPIES + min(images[rows])
    return pd.Index([str(name) for name in names])
