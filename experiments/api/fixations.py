"""The `fixations` command as a function."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.results.gaze_files import SessionSummary, read_gaze
from highlighter.arguments import (
    as_column_names,
    as_optional_path,
    as_path,
    make_argument_error,
    parse_screen_size,
)
from highlighter.errors import InputError, itemise
from highlighter.files.outputs import require_marked_output
from highlighter.files.replacing import replace_files
from highlighter.fixations import detection
from highlighter.fixations.filtering import load_filter
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.fixations.plausibility import list_implausibilities
from highlighter.fixations.quality import measure_trial_quality, summarise_quality
from highlighter.fixations.splitting import Trials, name_trial, split_trials
from highlighter.formats.options import (
    ImportOptions,
    index_sizes,
    parse_lost_point,
    parse_rows,
    parse_valid,
)
from highlighter.formats.reading import FileSummary
from highlighter.image_folder.scale import note_assumed_scale
from highlighter.image_folder.sizes import measure_stimuli
from highlighter.notes import Result, carries_notes
from highlighter.tables import STIMULI, read_table, write_table
from highlighter.tables.labels import list_label_columns
from highlighter.tables.marks import DETECTED_IN
from highlighter.tables.names import match_names


class PlottedTrial(NamedTuple):
    name: str
    is_cut_short: bool  # The trial goes on after the plot's end.


@dataclass(frozen=True, eq=False)
class FoundFixations(Result):
    """What `find_fixations` found.

    Attributes
    ----------
    table : DataFrame
        The table that is written: a row for each fixation, with its trial's labels, `onset_ms`,
        `duration_ms`, and `x` and `y` in pixels.
    trial_quality, observer_quality : DataFrame
        The data quality of each trial and of each observer.
    suspect : list of str
        Reasons not to believe the fixations, such as signs of a wrong unit.
    file : FileSummary or SessionSummary
        What was read from the export, or from the recording.
    plotted : PlottedTrial or None
        The trial that was drawn.
    trials, trials_without_fixations : int
    median_duration_ms : float
    notes : list of str
    """

    table: pd.DataFrame
    trial_quality: pd.DataFrame
    observer_quality: pd.DataFrame
    suspect: list[str]
    file: FileSummary | SessionSummary
    plotted: PlottedTrial | None

    @property
    def trials(self) -> int:
        return len(self.trial_quality)

    @property
    def trials_without_fixations(self) -> int:
        return int((self.trial_quality["fixations"] == 0).sum())

    @property
    def median_duration_ms(self) -> float:
        return float(self.table["duration_ms"].median())


@carries_notes
def find_fixations(
    file: str | Path,
    *,
    output: str | Path | None = None,
    px_per_deg: float | None = None,
    filter: str = DEFAULT_FILTER,
    stimuli: str | Path | None = None,
    quality: str | Path | None = None,
    plot: str | Path | None = None,
    trial: str | Sequence[str] | None = None,
    plot_from_ms: float = 0,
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
    column: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> FoundFixations:
    """Find the fixations in a file of gaze samples, and measure the data's quality.

    This is `highlighter fixations`. For samples in a DataFrame, use `highlighter.detect_fixations`.

    Parameters
    ----------
    file : path
        A table of samples, a recording, or another program's export.
    output : path, optional
        Where to write the fixations, as .csv.
    px_per_deg : float, optional
        The screen's pixels in one degree.
    filter : str
        The filter that finds the fixations.
    stimuli : path, optional
        A table of each image's size in pixels and `px_per_deg`. Gaze off the image is left out.
    quality : path, optional
        Where to write each trial's data quality, as .csv.
    plot : path, optional
        Where to draw one trial with its fixations, as .png.
    trial : str or list of str, optional
        The labels of the trial to draw, each as "NAME" or "COLUMN=NAME". Without it, the first.
    plot_from_ms : float
        How many milliseconds into that trial the plot starts.
    screen, all, images, image_at, stimulus, units, lost_at, trial_start, trial_end
        How to read an export, as for `highlighter.import_gaze`.
    valid, rows, time_unit, origin
        How to read any other table, as for `highlighter.import_gaze`.
    column : dict, optional
        Our names of columns and the files' own, such as {"x": "GazeX"}.
    encoding : str, optional
        The text encoding, if it is misjudged.

    Returns
    -------
    FoundFixations
        Its `table` has the fixations, in milliseconds and pixels. If there are none, InputError
        is raised instead, after `quality` and `plot` have been written to show why.
    """
    file, output = as_path("file", file), as_optional_path("output", output)
    quality, plot = as_optional_path("quality", quality), as_optional_path("plot", plot)
    stimuli, images = as_optional_path("stimuli", stimuli), as_optional_path("images", images)
    columns = as_column_names(column)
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
    load_filter(filter)  # Refuses a wrong name before the file is read.
    wanted = _check_plot_options(plot, trial, plot_from_ms)
    if images and stimuli:
        raise InputError("--images and --stimuli both give the images' sizes. Leave one out.")
    _require_outputs(output, quality, plot)

    stated = read_table(stimuli, STIMULI, columns=columns, encoding=encoding) if stimuli else None
    if (sized := measure_stimuli(images, encoding) if images else stated) is not None:
        options = replace(options, images=index_sizes(sized))
    gaze = read_gaze(file, options, stated)
    trials = split_trials(gaze.samples, stimuli=gaze.stimuli)
    if stimuli and px_per_deg is None:
        note_assumed_scale(set(trials.batch.px_per_deg))
    found = detection.find_fixations(trials, filter)
    by_trial = measure_trial_quality(trials)
    by_trial["fixations"] = found.index.value_counts().reindex(by_trial.index, fill_value=0)
    suspect = list_implausibilities(trials, len(found))
    if gaze.suspect and gaze.suspect not in " ".join(suspect):
        suspect.append(gaze.suspect)

    unwritten = f", and {output} was not written" if output else ""
    none_found = InputError(f"{file} is suspect{unwritten}. {' '.join(suspect)}")
    if found.empty and output and output.exists():  # It would pass for a new plot's fixations.
        raise none_found
    mark, plotted = {DETECTED_IN: file.name}, None
    table = found.assign(**mark).reset_index(drop=True)
    trial_quality = by_trial.assign(filter=filter, **mark)
    with replace_files([path for path in (output, quality, plot) if path]) as drafts:
        # These two are written even with no fixations, as they help to find out why.
        if plot:
            plotted = _plot_trial(trials, found, filter, wanted, plot_from_ms, drafts[plot])
        if quality:
            write_table(trial_quality, drafts[quality])
        if output and not found.empty:
            write_table(table, drafts[output])
    if found.empty:
        raise none_found
    by_observer = summarise_quality(by_trial)
    return FoundFixations(table, trial_quality, by_observer, suspect, gaze.summary, plotted)


def _check_plot_options(plot: Path | None, trial: object, from_ms: object) -> list[str]:
    """Return the labels of the trial to draw."""
    if not isinstance(from_ms, Real) or float(from_ms) < 0:
        raise make_argument_error(
            "plot_from_ms", from_ms, "Give a number of milliseconds from 0 up."
        )
    given = trial if isinstance(trial, list | tuple) else [trial]
    labels = [str(label) for label in given if label is not None]
    if (labels or from_ms) and not plot:
        raise InputError("--trial and --plot-from-ms choose what is drawn. Add --plot trace.png.")
    return labels


def _require_outputs(output: Path | None, quality: Path | None, plot: Path | None) -> None:
    """Refuse to replace any file but an earlier output of this command."""
    if output and quality and quality.resolve() == output.resolve():
        raise InputError(f"-o and --quality are both {output}. Give each its own name.")
    require_marked_output(output, ".csv", f"x,y,filter,{DETECTED_IN}\r\n")
    require_marked_output(quality, ".csv", f"fixations,filter,{DETECTED_IN}\r\n")
    if plot:
        from analysis.report.gaze.trace import SOFTWARE

        require_marked_output(plot, ".png", SOFTWARE)


def _plot_trial(
    trials: Trials,
    found: pd.DataFrame,
    filter_name: str,
    wanted: list[str],
    from_ms: float,
    path: Path,
) -> PlottedTrial:
    from analysis.report.gaze import trace  # It loads matplotlib.

    place = _choose_trial(trials.labels, wanted)
    labels, batch = trials.labels.iloc[place], trials.on_image.select_trials(np.array([place]))
    name, span_ms = name_trial(labels), float(batch.t_ms[-1] - batch.t_ms[0])
    if not from_ms <= span_ms:
        raise InputError(f"--plot-from-ms is past the end: {name} lasts {span_ms:.0f} ms.")
    own = found[found.index == place]
    source = f" ({labels['source']})" if "source" in labels else ""
    title = f"{name}{source}: {len(own)} fixations by the filter '{filter_name}'"
    trace.plot(batch, own, title, path, batch.t_ms[0] + from_ms)
    return PlottedTrial(name, bool(span_ms - from_ms > trace.MOST_ROWS * trace.ROW_MS))


def _choose_trial(labels: pd.DataFrame, wanted: list[str]) -> int:
    """Return the first trial that has all of these labels."""
    texts = labels[list_label_columns(labels)].astype(object).map(str)
    for text in wanted:
        column, _, name = text.partition("=")
        if column not in texts:
            holders = [each for each in texts.columns if match_names([text], texts[each])]
            column, name = "trial" if "trial" in holders else next(iter(holders), ""), text
        if not column or not (matches := match_names([name], texts[column])):
            choices = "; ".join(f"{each} {itemise(texts[each].unique())}" for each in texts)
            raise InputError(f"No trial matches --trial {text}. The choices are: {choices}.")
        texts = texts[texts[column] == matches[name]]
    return int(texts.index[0])
