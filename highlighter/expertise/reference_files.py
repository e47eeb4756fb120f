"""A reference on disk: its fixations, and beside them the samples that they came from, if any."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.expertise.cross import AFTER_CROSS
from highlighter.expertise.reference import EXPERT
from highlighter.files.writing import atomic_write
from highlighter.fixations.detection import find_and_check_fixations
from highlighter.fixations.filtering import list_filters
from highlighter.fixations.splitting import split_trials
from highlighter.notes import notes_for
from highlighter.sources import MARKS
from highlighter.tables import REFERENCE, SAMPLES, Schema, read_table, write_table
from highlighter.tables.clicked_places import MarksAreNotGaze
from highlighter.tables.labels import VIEWING
from highlighter.tables.names import respell_names
from highlighter.tables.schema import MARKED_PLACES

add_note = notes_for(__name__)

_COMPARED = ["x", "y", "duration_ms"]
_SHORTEST_COMPARED_MS = 60.0  # Earlier versions also kept shorter fixations, which is no edit.
_ROUNDING = 0.51  # A spreadsheet may save whole pixels and milliseconds.


def locate_samples(path: Path) -> Path:
    return path.with_suffix(".samples.parquet")


def write_reference(fixations: pd.DataFrame, samples: pd.DataFrame | None, path: Path) -> None:
    if samples is None:
        locate_samples(path).unlink(missing_ok=True)  # It would be another reference's.
    else:
        with atomic_write(locate_samples(path)) as temporary:
            samples.to_parquet(temporary, index=False)
    write_table(fixations, path)


def read_gaze_or_marks(
    path: Path,
    schema: Schema = REFERENCE,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Return a reference to cue from. Unlike one to score against, it may be experts' marks."""
    try:
        return read_table(path, schema, columns=columns, encoding=encoding)
    except MarksAreNotGaze:
        marks = read_table(path, MARKED_PLACES, columns=columns, encoding=encoding)
    if (marks["source"] != MARKS).any():
        raise InputError(
            f"{path} mixes marks with other rows, as its column source shows. A reference holds "
            "either places that experts marked, or gaze. Keep the rows of one kind."
        )
    in_order = marks.sort_values(["observer", "stimulus", "order"], ignore_index=True)
    return in_order.assign(duration_ms=float("nan"))


def read_samples(path: Path) -> pd.DataFrame | None:
    """Return the samples of the reference at `path`, or None if it came as fixations."""
    if not locate_samples(path).is_file():
        return None
    return read_table(locate_samples(path), replace(SAMPLES, allows_twins=True))


def select_viewings(samples: pd.DataFrame, fixations: pd.DataFrame) -> pd.DataFrame:
    """Return the samples of the table's viewings, with its labels, which people may have edited."""
    key = [name for name in (*VIEWING, "period") if name in fixations and name in samples]
    labels = [name for name in ("group", "source", AFTER_CROSS) if name in fixations]
    viewings = fixations[key + labels].drop_duplicates(key)
    names = {name: respell_names(samples[name], viewings[name].unique()) for name in key}
    return samples.drop(columns=labels, errors="ignore").assign(**names).merge(viewings, on=key)


def refilter_reference(
    reference: pd.DataFrame, path: Path, stimuli: pd.DataFrame, filter_name: str
) -> pd.DataFrame:
    """Return the prepared reference as `filter_name` finds it, where its samples allow that.

    A viewing that was edited in the table stays as it is there.
    """
    if (made_by := find_filter_name(reference)) == filter_name:
        return reference
    samples = read_samples(path)
    if samples is None or (samples := select_viewings(samples, reference)).empty:
        add_note(
            "The reference came as ready-made fixations, without samples. So it cannot go through "
            f"the filter '{filter_name}', which found the fixations that are scored. Filters "
            "differ in how many fixations they find."
        )
        return reference
    trials = split_trials(samples, stimuli=stimuli)
    found = find_and_check_fixations(trials, filter_name)
    if EXPERT not in set(found["group"]):
        raise InputError(
            f"The filter {filter_name} finds no fixation of an expert in the reference: its "
            "gaze may be too noisy for it. Choose another --filter."
        )
    if "source" in samples:
        sources = samples[["observer", "source"]].drop_duplicates("observer")
        found = found.drop(columns="source", errors="ignore").merge(sources)

    # With its column `filter` gone or mixed, any filter may have made the table.
    makers = [made_by] if made_by in list_filters() else list_filters()
    originals = (find_and_check_fixations(trials, name) for name in makers)
    edited = min((_find_edited(reference, original) for original in originals), key=len)
    if edited.empty:
        return found
    viewings = itemise(f"{observer} on {stimulus}" for observer, stimulus, *_ in edited)
    add_note(
        f"The reference's table was edited for {viewings}. Those fixations are used as they are, "
        f"and are not found again with the filter '{filter_name}'."
    )
    kept, fresh = (
        _index_viewings(table, edited.names).isin(edited) for table in (reference, found)
    )
    return pd.concat([found[~fresh], reference[kept].assign(filter=filter_name)], ignore_index=True)


def _index_viewings(table: pd.DataFrame, key: Iterable[Hashable]) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[list(key)])


def _find_edited(table: pd.DataFrame, original: pd.DataFrame) -> pd.MultiIndex:
    """Return the table's viewings that are not as the filter found them, but for rounding."""
    key = [name for name in VIEWING if name in table and name in original]
    order = ["onset_ms"] if "onset_ms" in table else []

    def number_fixations(fixations: pd.DataFrame) -> pd.DataFrame:
        is_long = fixations["duration_ms"] >= _SHORTEST_COMPARED_MS - _ROUNDING
        fixations = fixations[is_long].sort_values(order, kind="stable")
        number = fixations.groupby(key).cumcount()
        return fixations.assign(number=number).set_index([*key, "number"])[_COMPARED]

    is_same = ((number_fixations(table) - number_fixations(original)).abs() <= _ROUNDING).all(
        axis="columns"
    )
    differing = _index_viewings(is_same[~is_same].reset_index(), key)
    return differing[differing.isin(_index_viewings(table, key))].unique()


def find_filter_name(fixations: pd.DataFrame) -> str:
    """Return the one filter that a table names, or else "ready-made"."""
    names = fixations["filter"].fillna("").unique() if "filter" in fixations else []
    return str(names[0]) if len(names) == 1 and names[0] else "ready-made"
