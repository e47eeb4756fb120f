"""Embedding a folder in batches, so that a run can resume and no image is embedded twice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd

from analysis.networks.batches import open_thread_pool, run_in_batches
from analysis.readers.embedding import store
from analysis.readers.embedding.folder import hash_file, name_images
from analysis.readers.photographs import find_photographs
from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for
from highlighter.progress import show_progress

if TYPE_CHECKING:
    from analysis.readers.embedding.networks import Network

add_note = notes_for(__name__)

T = TypeVar("T")


@dataclass(frozen=True)
class EmbeddedFolder:
    model: str
    device: str
    images: int  # The table's rows.
    values: int  # For each image.
    embedded: int  # Those that went through the network in this run.
    broken: dict[str, str]  # Each file that was left out, and why.


def embed_folder(
    folder: Path, output: Path, load_network: Callable[[], "Network"]
) -> EmbeddedFolder:
    """Bring the table at `output` up to date with the images in `folder`."""
    paths = find_photographs(folder)
    names = dict(zip(paths, name_images(paths, folder), strict=True))
    earlier = store.read_earlier_embeddings(output)
    network = load_network()  # It is slow, so the quick refusals come first.
    store.require_model(network.label, earlier["model"], output)

    broken: dict[Path, str] = {}
    digests = _hash_files(paths, broken)
    rows = [(names[p], store.make_relative_path(output.parent, p), d) for p, d in digests.items()]
    labels = pd.DataFrame(rows, columns=["image", "file", "sha256"]).assign(model=network.label)
    _check_gone(earlier, labels, folder, output)

    with store.open_journal(output, network.label) as journal:
        vectors = store.extract_vectors(earlier) | journal.read_vectors()
        due = {digest: path for path, digest in digests.items() if digest not in vectors}
        for batch in _embed(list(due.values()), network, broken):
            new = {digests[path]: vector for path, vector in batch.items()}
            journal.add(new)
            vectors |= new
        for path, digest in digests.items():
            if digest not in vectors and path not in broken:
                broken[path] = f"{path} is a copy of {due[digest]}, which cannot be read."
        labels = labels[labels["sha256"].isin(list(vectors))]
        if len(labels):
            store.write_embeddings(labels, vectors, output)
    if labels.empty:
        raise InputError(f"No image in {folder} can be read. {broken[paths[0]]}")
    return EmbeddedFolder(
        network.label,
        network.device,
        images=len(labels),
        values=len(vectors[labels["sha256"].iloc[0]]),
        embedded=len(due.keys() & vectors.keys()),
        broken={str(path): broken[path] for path in sorted(broken)},
    )


def _check_gone(earlier: pd.DataFrame, now: pd.DataFrame, folder: Path, output: Path) -> None:
    """Note the earlier images that were deleted, and refuse a table of another folder."""
    gone = earlier[~earlier["sha256"].isin(now["sha256"]) & ~earlier["file"].isin(now["file"])]
    if gone.empty:
        return
    paths = [(output.parent / file).resolve() for file in gone["file"]]
    if len(gone) == len(earlier) or any(
        path.exists() and not path.is_relative_to(folder.resolve()) for path in paths
    ):
        raise InputError(
            f"{output} holds images that are not in {folder}: {itemise(gone['image'])}. "
            "Choose a new name, or give a folder that holds them all."
        )
    add_note(
        f"These images are no longer in {folder}, and so are left out: {itemise(gone['image'])}."
    )


def _hash_files(paths: list[Path], broken: dict[Path, str]) -> dict[Path, str]:
    with open_thread_pool(4) as pool:
        found = pool.map(lambda path: _read_each(hash_file, [path], broken), paths)
        shown = show_progress(found, "Looking for new images", len(paths))
        return {path: digest for each in shown for path, digest in each.items()}


def _embed(
    paths: list[Path], network: "Network", broken: dict[Path, str]
) -> Iterator[dict[Path, store.Vector]]:
    """Yield each batch's values. A thread decodes only its own batch, which bounds the memory."""

    def embed_batch(batch: Sequence[Path]) -> dict[Path, store.Vector]:
        inputs = _read_each(network.prepare, batch, broken)
        values = network.embed(list(inputs.values())) if inputs else np.empty(0, np.float32)
        return dict(zip(inputs, values, strict=True))

    description = f"Embedding {len(paths):,} images"
    return run_in_batches(embed_batch, paths, network.batch_size, network.workers, description)


def _read_each(
    read: Callable[[Path], T], paths: Sequence[Path], broken: dict[Path, str]
) -> dict[Path, T]:
    results = {}
    for path in paths:
        try:
            results[path] = read(path)
        except InputError as error:
            broken[path] = str(error)
    return results
