"""From embeddings to a map, by t-SNE, and to clusters."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from analysis.readers.embedding.store import LABELS
from analysis.readers.grouping import group_by_values, group_on_map
from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for
from highlighter.tables import Kind, Schema, read_table
from highlighter.tables.schema import LESION_ALIASES

add_note = notes_for(__name__)

FEWEST_IMAGES = 4
MANY_IMAGES = 2000  # Up to here a map takes seconds, and threads can cost more than they save.
USEFUL_CLUSTER_SIZE = 15  # Only for advice. The thesis has 78 images to a cluster.
EMBEDDINGS = Schema(
    dict.fromkeys(("image", "file", "sha256", "lesion"), Kind.NAME),
    optional=("file", "sha256", "lesion"),
    unique="image",
    aliases=LESION_ALIASES,
)
_NO_FEATURES = {*LABELS, *EMBEDDINGS.kinds, *LESION_ALIASES.values()}


def read_embeddings(
    path: Path, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Return the columns of EMBEDDINGS that there are, and every column of numbers."""

    def read(numbers: list[str]) -> pd.DataFrame:
        schema = replace(
            EMBEDDINGS, kinds={**EMBEDDINGS.kinds, **dict.fromkeys(numbers, Kind.NUMBER)}
        )
        return read_table(path, schema, columns=columns, encoding=encoding)

    table = read([])
    # pandas and R write row numbers with no heading, and those would outweigh all else.
    names = [
        n for n in table.columns if n not in _NO_FEATURES and not n.lower().startswith("unnamed")
    ]
    numbers = [name for name in names if _holds_numbers(table[name])]
    if not numbers:
        raise InputError(
            f"{path} has no columns of numbers. Give the output of `readers embed`, or a table "
            "with an image column and numbers that describe each image."
        )
    if others := [str(name) for name in table if name not in {*_NO_FEATURES, *numbers}]:
        add_note(f"Not using these columns, which hold no features: {itemise(others)}.")
    doubtful = [n for n in numbers if table[n].dtype.kind == "O" or not np.isfinite(table[n]).all()]
    if doubtful:  # Asked for numbers, the reader converts them or names the cell at fault.
        table = read(doubtful)
    return table[[name for name in EMBEDDINGS.kinds if name in table] + numbers]


def _holds_numbers(column: "pd.Series[float]") -> bool:
    if column.dtype.kind in "biuf":
        return bool(column.notna().any())
    texts = column.dropna().astype(str)
    return bool(texts.str.fullmatch(r"\s*[-+−]?[\d.,]+([eE][-+]?\d+)?\s*").mean() > 0.5)


def cluster_embeddings(
    embeddings: pd.DataFrame,
    k: int,
    perplexity: float,
    seed: int = 0,
    earlier_map: pd.DataFrame | None = None,
    *,
    as_thesis: bool = False,
) -> pd.DataFrame:
    """Return `image, cluster, x, y` in the order given, with clusters numbered from 1.

    `embeddings` has `image` and columns of numbers, which are used unscaled. An `earlier_map` with
    the same `describe_map` saves the t-SNE, which takes nearly all the time. The seed moves only
    the map, unless the clusters are found on it, `as_thesis`.
    """
    from sklearn.manifold import TSNE

    features = select_features(embeddings)
    values = features.to_numpy()
    _check_settings(values, k, perplexity)
    _note_ruling_column(features)
    state = seed % 2**32
    if earlier_map is None:
        tsne = TSNE(perplexity=perplexity, max_iter=1000, init="pca", random_state=state)
        # Two threads' sums add up alike in either order; with more, the seed would not fix the map.
        with threadpool_limits(2 if len(values) > MANY_IMAGES else 1):
            points = tsne.fit_transform(values).astype(np.float64)
    else:
        points = earlier_map.set_index("image").loc[features.index, ["x", "y"]].to_numpy()
    with threadpool_limits(1):
        cluster = group_on_map(points, k, state) if as_thesis else group_by_values(values, k)
    found = {"cluster": cluster + 1, "x": points[:, 0], "y": points[:, 1]}
    return pd.DataFrame(found, features.index).loc[embeddings["image"]].reset_index()


def describe_map(embeddings: pd.DataFrame, perplexity: float, seed: int) -> str:
    """Return a text that changes with anything that the map depends on."""
    features = select_features(embeddings)
    digest = hashlib.sha256(repr(features.index.tolist()).encode() + features.to_numpy().tobytes())
    return f"t-SNE of {digest.hexdigest()[:12]} with perplexity {perplexity:g} and seed {seed}"


def select_features(embeddings: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of numbers, sorted so that no order of rows or columns matters."""
    numbers = embeddings.set_index("image").drop(columns=list(_NO_FEATURES), errors="ignore")
    numbers = numbers.select_dtypes(["number", "bool"]).rename(columns=str)
    return numbers.sort_index().sort_index(axis="columns").astype(np.float32)


def _check_settings(values: NDArray[np.float32], k: int, perplexity: float) -> None:
    count, distinct = len(values), len({row.tobytes() for row in values})
    have = f"{count:,} images"
    if distinct < count:
        have += f" ({distinct:,} with distinct values)"
    if values.shape[1] < 2:
        raise InputError("A map needs two or more columns of numbers. Add some to the table.")
    if distinct < FEWEST_IMAGES:
        raise InputError(f"A map needs {FEWEST_IMAGES} different images, not {have}. Add more.")
    good_k = min(k, max(2, distinct // USEFUL_CLUSTER_SIZE))
    # t-SNE looks at three times as many neighbours as its perplexity.
    good_perplexity = min((count - 1) // 3, perplexity)
    advice = f"--k {good_k} --perplexity {good_perplexity:g}"
    if k > distinct or not perplexity < count:
        raise InputError(
            f"{have} are too few for {k} clusters at perplexity {perplexity:g}. Try {advice}."
        )
    if k > 2 * good_k or perplexity > good_perplexity:
        add_note(f"{have} are few for these settings. {advice} would suit them better.")


def _note_ruling_column(features: pd.DataFrame) -> None:
    variances = features.var()
    if len(variances) > 2 and variances.max() > 0.8 * variances.sum():
        add_note(
            f"The column '{variances.idxmax()}' varies so much that it decides the result almost "
            "alone. If it does not describe how the images look, delete it. If it is in other "
            "units than the rest, scale it."
        )
