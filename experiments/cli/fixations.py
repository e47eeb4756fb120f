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
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="This is a table of samples, a session's recording, or another program's gaze "
            "file.",
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="CSV", help="Name the table of fixations to write.")
    ],
    px_per_deg: options.PxPerDeg = None,
    filter_name: options.Filter = DEFAULT_FILTER,
    stimuli: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="Give a table with the columns `stimulus`, `width`, `height` and "
            "`px_per_deg`. Gaze outside the image is then left out.",
        ),
    ] = None,
    quality: Annotated[
        Path | None,
        Option(metavar="CSV", help="Also write a table with the data quality of each trial."),
    ] = None,
    plot: Annotated[
        Path | None,
        Option(
            metavar="PNG",
            help="Also draw one trial with its fixations, so that you can check them.",
        ),
    ] = None,
    trial: Annotated[
        list[str] | None,
        Option(
            metavar="[COLUMN=]NAME",
            help="Choose the trial to draw, as in --trial P01 or --trial stimulus=chest_07. "
            "You can repeat this option to narrow the choice. Without it, the first trial is "
            "drawn.",
        ),
    ] = None,
    plot_from_ms: Annotated[
        float,
        Option(
            min=0,
            metavar="N",
            help="The drawing shows up to 30 seconds. Say how many ms after the start of the "
            "trial it begins.",
        ),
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
    """Find the fixations in a file of gaze samples.

    The command writes a table with one row for each fixation. It also prints the quality of each
    observer's data.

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
        f"Saved {output}: {len(found.table):,} fixations by the filter '{filter_name}', with a "
        f"median duration of {found.median_duration_ms:.0f} ms."
    )
    if quality:
        lines.append(f"Saved {quality}: each trial's data quality.")
    if found.plotted:
        more = (
            " It shows 30 s. To see a later part, use --plot-from-ms."
            if found.plotted.is_cut_short
            else ""
        )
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
