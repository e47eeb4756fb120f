"""The command `fixations`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from experiments.cli import gaze_options, options
from experiments.cli.imports import describe_file
from experiments.cli.output import MOST_ROWS, format_table, list_rows, print_result, say
from highlighter.arguments import as_column_names
from highlighter.fixations.filters import DEFAULT_FILTER


def fixations(
    file: Annotated[Path, Argument(metavar="FILE", help="Samples, a recording or an export.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="CSV", help="Where to write the fixations.")
    ],
    px_per_deg: options.PxPerDeg = None,
    filter_name: options.Filter = DEFAULT_FILTER,
    stimuli: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Each image's size and px_per_deg. Gaze off it is left out."),
    ] = None,
    quality: Annotated[
        Path | None, Option(metavar="CSV", help="Where to write each trial's data quality.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="PNG", help="Where to draw a trial with its fixations.")
    ] = None,
    trial: Annotated[
        list[str] | None,
        Option(metavar="[COLUMN=]NAME", help="Which to draw, if not the first. Repeatable."),
    ] = None,
    plot_from_ms: Annotated[
        float, Option(min=0, metavar="N", help="How far into the trial the plot's 30 s start.")
    ] = 0,
    screen: gaze_options.Screen = None,
    keep_all: gaze_options.All = False,
    images: gaze_options.Images = None,
    image_at: gaze_options.ImageAt = None,
    stimulus: gaze_options.Stimulus = None,
    units: gaze_options.Units = None,
    lost_at: gaze_options.LostAt = None,
    valid: gaze_options.Valid = None,
    rows: gaze_options.Rows = None,
    time_unit: gaze_options.TimeUnit = None,
    origin: gaze_options.Origin = None,
    trial_start: gaze_options.TrialStart = None,
    trial_end: gaze_options.TrialEnd = None,
    column: gaze_options.Columns = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Find the fixations in gaze samples, and measure the data's quality.

    Example: highlighter fixations samples.csv --px-per-deg 40 -o fixations.csv --plot trace.png
    """
    from experiments import find_fixations
    from experiments.results.gaze_files import SessionSummary

    found = find_fixations(
        file,
        output=output,
        px_per_deg=px_per_deg,
        filter=filter_name,
        stimuli=stimuli,
        quality=quality,
        plot=plot,
        trial=trial,
        plot_from_ms=plot_from_ms,
        screen=screen,
        all=keep_all,
        images=images,
        image_at=image_at,
        stimulus=stimulus,
        units=units,
        lost_at=lost_at,
        valid=valid,
        rows=rows,
        time_unit=time_unit,
        origin=origin,
        trial_start=trial_start,
        trial_end=trial_end,
        column=as_column_names(column),
        encoding=encoding,
    )
    for message in found.suspect:
        say(f"Suspect: {message}")
    if isinstance(read := found.file, SessionSummary):
        lines = [f"{file}: a {read.source} session, {read.samples:,} samples on images."]
    else:
        lines = [describe_file(read)]
    lines.append(format_table(found.observer_quality.drop(columns="duration_ms"), MOST_ROWS))
    if found.trials_without_fixations:
        lines.append(f"No fixations in {found.trials_without_fixations} of {found.trials} trials.")
    lines.append(
        f"Saved {output}: {len(found.table):,} fixations by the filter '{filter_name}', "
        f"with a median of {found.median_duration_ms:.0f} ms."
    )
    if quality:
        lines.append(f"Saved {quality}: each trial's data quality.")
    if found.plotted:
        more = " It shows 30 s; --plot-from-ms moves on." if found.plotted.is_cut_short else ""
        lines.append(f"Saved {plot}: {found.plotted.name}.{more}")
    result = {
        "output": output,
        "filter": filter_name,
        "fixations": len(found.table),
        "median_duration_ms": found.median_duration_ms,
        "trials": found.trials,
        "trials_without_fixations": found.trials_without_fixations,
        "observers": list_rows(found.observer_quality),
        "suspect": found.suspect,
        "quality": quality,
        "plot": plot,
    }
    print_result(as_json, result, "\n".join(lines))
