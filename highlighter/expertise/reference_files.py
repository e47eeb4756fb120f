"""A reference on disk: its fixations, and beside them the samples that they came from, if any."""

import logging
from pathlib import Path

import pandas as pd

from highlighter.errors import InputError
from highlighter.expertise.reference import EXPERT
from highlighter.files import written_whole
from highlighter.fixations.detection import detect_fixations
from highlighter.tables import SAMPLES, read_table, write_table
from highlighter.tables.labels import VIEWING

log = logging.getLogger(__name__)


def samples_path(path: Path) -> Path:
    return path.with_suffix(".samples.parquet")


def write_reference(fixations: pd.DataFrame, samples: pd.DataFrame | None, path: Path) -> None:
    if samples is None:
        samples_path(path).unlink(missing_ok=True)  # It would be another reference's.
    else:
        with written_whole(samples_path(path)) as temporary:
            samples.to_parquet(temporary, index=False)
    write_table(fixations, path)


def read_samples(path: Path) -> pd.DataFrame | None:
    """Return the samples of the reference at `path`, or None if it came as fixations."""
    return read_table(samples_path(path), SAMPLES) if samples_path(path).is_file() else None


def of_viewings(samples: pd.DataFrame, fixations: pd.DataFrame) -> pd.DataFrame:
    """Keep the viewings that the table has, with its groups: it is the one that people edit."""
    key = [name for name in VIEWING if name in fixations and name in samples]
    labels = [name for name in ("group", "source") if name in fixations]
    viewings = fixations[key + labels].drop_duplicates(key)
    kept = samples.drop(columns=labels, errors="ignore").merge(viewings, on=key)
    if len(kept.drop_duplicates(key)) < len(viewings):
        raise InputError(
            "The reference's table has viewings that the .samples.parquet file beside it lacks. "
            "Import them together, or remove that file to use the table's fixations as they are."
        )
    return kept


def filtered_alike(
    reference: pd.DataFrame, path: Path, stimuli: pd.DataFrame, filter_name: str
) -> pd.DataFrame:
    """Return the prepared reference as `filter_name` finds it, where its samples allow that."""
    if (samples := read_samples(path)) is not None:
        samples = of_viewings(samples, reference)
        found = detect_fixations(samples, filter=filter_name, stimuli=stimuli)
        if EXPERT not in set(found["group"]):
            raise InputError(
                f"The filter {filter_name} finds no fixation of an expert in the reference: its "
                "gaze may be too noisy for it. Choose another --filter."
            )
        sources = samples[["observer", "source"]] if "source" in samples else samples[["observer"]]
        return found.drop(columns="source", errors="ignore").merge(
            sources.drop_duplicates("observer")
        )
    if filter_of(reference) != filter_name:
        log.warning(
            "The reference came as ready-made fixations, so it has not been through the filter "
            "'%s' that found the scored ones. Filters differ in how many fixations they find.",
            filter_name,
        )
    return reference


def filter_of(fixations: pd.DataFrame) -> str:
    """Return the one filter that a table names, or else "ready-made"."""
    names = fixations["filter"].fillna("").unique() if "filter" in fixations else []
    return str(names[0]) if len(names) == 1 and names[0] else "ready-made"
