"""Where embeddings are kept: the finished table, and the journal of a run that is under way."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.networks.store import CREATE_TABLE, ValueStore
from highlighter.errors import InputError
from highlighter.tables import Kind, Schema, read_table, write_table

Vector = NDArray[np.float32]

LABELS = ["image", "file", "sha256", "model"]
_SCHEMA = Schema(dict.fromkeys(("image", "sha256", "model"), Kind.NAME))


def make_relative_path(folder: Path, path: Path) -> str:
    """Return `path` as a table in `folder` names it, so that the two can be moved together."""
    folder, path = folder.resolve(), path.parent.resolve() / path.name
    # Windows has no relative path to another drive.
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def read_earlier_embeddings(output: Path) -> pd.DataFrame:
    """Return what an earlier run wrote there, if any. Any other file is refused."""
    if output.suffix.lower() not in (".parquet", ".csv"):
        raise InputError(f"End the name {output} with .parquet or .csv.")
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent} for {output.name}. Make it first.")
    if not output.exists() or (output.is_file() and not output.stat().st_size):
        return pd.DataFrame(columns=LABELS)
    refusal = f"{output} exists. This command did not write it, or it has changed. Use a new name."
    try:
        table = read_table(output, _SCHEMA)
    except InputError as error:
        raise InputError(refusal) from error
    width = table.shape[1] - len(LABELS)
    values = table.select_dtypes("number")
    is_whole = values.shape[1] == width > 0 and table.notna().all(axis=None)
    if list(table) != LABELS + _name_values(width) or not is_whole:
        raise InputError(refusal)
    return table


def extract_vectors(table: pd.DataFrame) -> dict[str, Vector]:
    return dict(zip(table["sha256"], table.drop(columns=LABELS).to_numpy(np.float32), strict=True))


def write_embeddings(labels: pd.DataFrame, vectors: Mapping[str, Vector], output: Path) -> None:
    values = np.stack([vectors[digest] for digest in labels["sha256"]])
    table = pd.DataFrame(values, labels.index, _name_values(values.shape[1]))
    write_table(labels[LABELS].join(table), output, is_long=True)


def _name_values(width: int) -> list[str]:
    return [f"v{place:04}" for place in range(width)]


def require_model(model: str, used: Iterable[str], path: Path) -> None:
    if others := set(used) - {model}:
        raise InputError(
            f"{path} was made with {min(others)}, and this run has {model}. The values of the two "
            "cannot be compared. Give the same model and size as before, or choose a new name."
        )


@dataclass(frozen=True)
class EmbeddingJournal:
    """The values that an unfinished run has computed so far."""

    store: ValueStore

    def read_vectors(self) -> dict[str, Vector]:
        return {key: np.frombuffer(each, "<f4") for key, each in self.store.read_all().items()}

    def add(self, vectors: Mapping[str, Vector]) -> None:
        self.store.add({key: each.astype("<f4").tobytes() for key, each in vectors.items()})


@contextmanager
def open_journal(output: Path, model: str) -> Iterator[EmbeddingJournal]:
    """Yield the journal beside `output`, locked. It is deleted once all has gone well."""
    path = output.with_name(f"{output.name}.unfinished")
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; "
                f"{CREATE_TABLE}; COMMIT"
            )
            used = database.execute("SELECT DISTINCT model FROM embedded").fetchall()
            require_model(model, (name for (name,) in used), path)
            yield EmbeddingJournal(ValueStore(database, model))
    except sqlite3.Error as error:
        raise InputError(
            f"{path} cannot be used ({error}). If another run is writing {output.name}, let it "
            "finish. Otherwise check that the disk has room, or choose a new name."
        ) from None
    path.unlink(missing_ok=True)
