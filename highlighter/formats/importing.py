"""The `import` command as a function."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from numbers import Real
from pathlib import Path
from typing import TypeVar

import pandas as pd

from highlighter.arguments import (
    as_column_names,
    as_optional_path,
    as_path,
    make_argument_error,
    parse_screen_size,
)
from highlighter.errors import InputError
from highlighter.expertise.reference_files import locate_samples, write_reference
from highlighter.files.outputs import require_output
from highlighter.files.replacing import replace_together
from highlighter.fixations.filtering import load_filter
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.formats.batch import join_exports, read_exports
from highlighter.formats.finding import find_exports, is_imported
from highlighter.formats.model import Pixels, RowKind
from highlighter.formats.options import (
    ImportOptions,
    index_sizes,
    parse_lost_point,
    parse_rows,
    parse_valid,
)
from highlighter.formats.reading import FileSummary
from highlighter.formats.reference import (
    ReferenceSummary,
    make_reference,
    read_groups,
)
from highlighter.formats.unfollowed import require_followed
from highlighter.image_folder.scale import note_assumed_scale
from highlighter.image_folder.sizes import measure_stimuli
from highlighter.notes import Result, carries_notes
from highlighter.tables import write_table

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class ImportedGaze(Result):
    """What `import_gaze` read.

    Attributes
    ----------
    table : DataFrame
        The table that is written: a row for each sample or fixation, in milliseconds and pixels.
        With `groups` it is the reference's fixations.
    files : list of FileSummary
        What each file held, and why its gaze is suspect if it is.
    passed_over : dict
        The files that held nothing to import, with the reason for each.
    reference : ReferenceSummary or None
        With `groups`, what the reference holds and what was left over.
    samples : DataFrame or None
        The samples in which a reference's fixations were found.
    format, kind, rate_hz, pixels
        Those of the files, or None where they differ.
    rows, trials : int
        How many were read from all files.
    share_valid : float
        The share of those rows that have a position, from 0 to 1.
    notes : list of str
    """

    table: pd.DataFrame
    files: list[FileSummary]
    passed_over: dict[str, str]
    reference: ReferenceSummary | None = None
    samples: pd.DataFrame | None = None

    @property
    def format(self) -> str | None:
        return _get_shared(file.format for file in self.files)

    @property
    def kind(self) -> RowKind | None:
        return _get_shared(file.kind for file in self.files)

    @property
    def rate_hz(self) -> float | None:
        return _get_shared(file.rate_hz for file in self.files)

    @property
    def pixels(self) -> Pixels | None:
        return _get_shared(file.pixels for file in self.files)

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    @property
    def trials(self) -> int:
        return sum(file.trials for file in self.files)

    @property
    def share_valid(self) -> float:
        return round(sum(file.rows * file.share_valid for file in self.files) / self.rows, 4)


@carries_notes
def import_gaze(
    path: str | Path | Iterable[str | Path],
    *,
    output: str | Path | None = None,
    screen: str | tuple[int, int] | None = None,
    all: bool = False,
    images: str | Path | None = None,
    image_at: str | None = None,
    stimulus: str | None = None,
    units: str | None = None,
    lost_at: str | tuple[float, float] | None = None,
    valid: str | Sequence[str] | None = None,
    rows: str | Sequence[str] | None = None,
    time_unit: str | None = None,
    origin: str | None = None,
    trial_start: str | None = None,
    trial_end: str | None = None,
    groups: str | Path | None = None,
    px_per_deg: float | None = None,
    filter: str = DEFAULT_FILTER,
    from_ms: float | None = None,
    to_ms: float | None = None,
    column: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> ImportedGaze:
    """Read another program's gaze files into a table, or into a reference.

    This is `highlighter import`, and docs/reference/gaze-formats.md describes the formats.

    Parameters
    ----------
    path : path or list of paths
        Exports, folders of them, or wildcards.
    output : path, optional
        Where to write the table, as .csv or .parquet. Without it nothing is written.
    screen : str or (int, int), optional
        The screen's size in pixels, such as "1920x1080", for files that do not state it.
    all : bool
        Keep every sample or fixation, calibration included, in screen pixels.
    images : path, optional
        The folder of the images that were shown.
    image_at : str, optional
        Where they were: "centre", "fit", "fill", or "LEFT,TOP,WxH" in screen pixels.
    stimulus : str, optional
        The image that was shown, for files that name none.
    units : str, optional
        What x and y are in: "screen", "fraction", "image", "image-fraction", or PsychoPy's "pix",
        "height", "norm" or "deg".
    lost_at : str or (float, float), optional
        The x and y that the files write for lost gaze, in their own units.
    valid : str or list of str, optional
        What a row with good gaze meets, such as "confidence>=0.6". Other gaze counts as lost.
        "left:LPOGV=1" rates one eye.
    rows : str or list of str, optional
        What the rows to read meet, such as "Type=SMP". Other rows are left out.
    time_unit : str, optional
        "s", "ms", "us" or "ns". For onsets and durations that differ, both, as in "s,ms".
    origin : str, optional
        The corner that x and y count from: "top-left" or "bottom-left".
    trial_start, trial_end : str, optional
        How the messages begin that open and close a trial.
    groups : path, optional
        A table of `observer` and `group`. With it, and `images`, the result is a reference.
    px_per_deg : float, optional
        The screen's pixels in one degree.
    filter : str
        The filter that finds a reference's fixations.
    from_ms, to_ms : float, optional
        The part of each trial that a reference keeps, in milliseconds from its start.
    column : dict, optional
        Our names of columns and the files' own, such as {"x": "GazeX"}. With no header, give
        the columns' numbers, as in {"x": "1"}.
    encoding : str, optional
        The text encoding, if it is misjudged.

    Returns
    -------
    ImportedGaze
        Its `table` has the samples or fixations, in milliseconds and pixels.
    """
    given = path if isinstance(path, Iterable) and not isinstance(path, str) else [path]
    inputs = [as_path("path", each) for each in given]
    output, images = as_optional_path("output", output), as_optional_path("images", images)
    groups, columns = as_optional_path("groups", groups), as_column_names(column)
    options = ImportOptions(
        screen_px=parse_screen_size(screen) if screen else None,
        columns=columns,
        encoding=encoding,
        keep_all=all,
        image_at=image_at,
        stimulus=stimulus,
        lost_at=parse_lost_point(lost_at),
        units=units,
        px_per_deg=px_per_deg,
        trial_start=trial_start,
        trial_end=trial_end,
        valid=parse_valid(valid),
        rows=parse_rows(rows),
        time_unit=time_unit,
        origin=origin,
    )
    load_filter(filter)  # Refuses a wrong name before the files are read.
    window_ms = _make_window_ms(from_ms, to_ms)
    if groups and (all or not images):
        raise InputError("A reference is of trials on images. Give --images DIR, and no --all.")
    if not groups and (from_ms, to_ms, filter) != (None, None, DEFAULT_FILTER):
        raise InputError("--filter, --from-ms and --to-ms are for a reference. Add --groups CSV.")
    if output:
        _require_table(output, inputs, is_reference=groups is not None)

    paths = find_exports(inputs, [groups] if groups else [])
    group_of = None
    if groups:
        group_of = read_groups(groups, columns, encoding)
        of_exports = {ours: theirs for ours, theirs in columns.items() if ours != "group"}
        options = replace(options, columns=of_exports)
    stimuli = measure_stimuli(images, encoding) if images else None
    if stimuli is not None:
        options = replace(options, images=index_sizes(stimuli))
    exports, passed_over = read_exports(paths, options)
    require_followed([export.unfollowed for export in exports], ["observer"] if groups else [])
    files = [export.summarise() for export in exports]

    if group_of is None or stimuli is None:
        table = join_exports(exports)
        if output:
            write_table(table, output, is_long=True)
        return ImportedGaze(_convert_labels_to_text(table), files, passed_over)
    reference = make_reference(exports, group_of, stimuli, filter, window_ms)
    if reference.samples is not None and px_per_deg is None:
        note_assumed_scale(reference.samples["px_per_deg"].unique())
    if output:
        with replace_together(output.parent, [output, locate_samples(output)]) as draft:
            write_reference(reference.fixations, reference.samples, draft / output.name)
    table = _convert_labels_to_text(reference.fixations)
    return ImportedGaze(table, files, passed_over, reference.summary, reference.samples)


def _make_window_ms(from_ms: float | None, to_ms: float | None) -> tuple[float, float]:
    for name, value in (("from_ms", from_ms), ("to_ms", to_ms)):
        if not isinstance(value, Real | None):
            raise make_argument_error(name, value, "Give a number of milliseconds.")
    return -inf if from_ms is None else from_ms, inf if to_ms is None else to_ms


def _require_table(output: Path, inputs: Sequence[Path], *, is_reference: bool) -> None:
    """Refuse an output that would replace, or be mixed up with, a file that is not ours."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is one of the files to read. Choose a new name for the output.")
    require_output(output, [".csv"] if is_reference else [".csv", ".parquet"], is_imported)
    samples = locate_samples(output)
    if is_reference:
        require_output(samples, [".parquet"], is_imported)
    elif samples.exists() and output.suffix.lower() == ".csv":
        raise InputError(f"{samples} would pass for this table's samples. Choose a new name.")


def _convert_labels_to_text(table: pd.DataFrame) -> pd.DataFrame:
    """Turn categorical columns into text, as `groupby` would add their unused combinations."""
    table = table.copy(deep=False)
    for name in [name for name, dtype in table.dtypes.items() if dtype == "category"]:
        words = table[name].cat  # `astype` would make a Python object of each cell.
        table[name] = words.categories.array.take(words.codes.to_numpy(), allow_fill=True)
    return table


def _get_shared(values: Iterable[T]) -> T | None:
    """Return the value that all have, or None if they differ."""
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
