"""The command `import`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from experiments.cli import gaze_options, options
from experiments.cli.output import format_count, print_result, say, select_fields
from highlighter.arguments import as_column_names
from highlighter.errors import itemise
from highlighter.fixations.filters import DEFAULT_FILTER

if TYPE_CHECKING:
    from highlighter.formats.reading import FileSummary
    from highlighter.formats.reference import ReferenceSummary

_TOTALS = ("format", "kind", "rate_hz", "pixels", "rows", "share_valid", "trials")


def import_files(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="These are the other program's files, or folders that hold them.",
        ),
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="TABLE",
            help="Name the table to write. The name must end in .csv or .parquet.",
        ),
    ],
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
    groups: Annotated[
        Path | None,
        Option(
            metavar="CSV",
            help="To make a reference, give a table with the columns `observer` and `group`. "
            "It says who is an expert and who is a novice.",
        ),
    ] = None,
    px_per_deg: options.PxPerDeg = None,
    filter_name: Annotated[
        options.FilterName,
        Option(
            "--filter",
            metavar="NAME",
            show_default=False,
            help=f"Choose the filter that finds the fixations of a reference: {options.FILTERS}.",
        ),
    ] = DEFAULT_FILTER,
    from_ms: Annotated[
        float | None,
        Option(
            metavar="N",
            help="In a reference, leave out the gaze before this time. It is counted in ms "
            "from the start of each trial.",
        ),
    ] = None,
    to_ms: Annotated[
        float | None,
        Option(metavar="N", help="In a reference, leave out the gaze after this time."),
    ] = None,
    column: gaze_options.Columns = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Read the gaze files of another eye-tracking program.

    The command writes all the files into one table. With --groups and --images, that table is a
    reference, which you can give to `highlighter new`.

    Example: highlighter import P01.asc -o samples.csv

    Example: highlighter import exports --groups groups.csv --images images --px-per-deg 40 -o
    reference.csv
    """
    from highlighter import import_gaze

    imported = import_gaze(
        files,
        output=output,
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
        groups=groups,
        px_per_deg=px_per_deg,
        filter=filter_name,
        from_ms=from_ms,
        to_ms=to_ms,
        column=as_column_names(column),
        encoding=encoding,
    )
    result = {
        "output": output,
        **select_fields(imported, *_TOTALS),
        "files": [asdict(file) for file in imported.files],
        "passed_over": imported.passed_over,
    }
    lines = [describe_file(file) for file in imported.files]
    if imported.reference:
        result["reference"] = asdict(imported.reference)
        lines += _describe_reference(imported.reference, output)
        lines += [
            f'To train with it: highlighter new my-study --images "{images}" --reference "{output}"'
        ]
    else:
        for file in imported.files:
            if file.suspect:
                say(f"Suspect: {file.file}: {file.suspect}")
        lines += [f"Saved {imported.rows:,} {imported.kind} in {output}."]
    print_result(as_json, result, "\n".join(lines))


def describe_file(file: "FileSummary") -> str:
    rate = f" at {file.rate_hz:.0f} Hz" if file.rate_hz else ""
    lines = [
        f"{file.file}: {file.format}, {file.rows:,} {file.kind}{rate}, {file.share_valid:.1%} "
        f"valid, {format_count(file.trials, 'trial')}, "
        f"{format_count(len(file.observers), 'observer')}, in {file.pixels} pixels."
    ]
    return "\n".join(lines + [f"  Left out: {n:,} {why}." for why, n in file.left_out.items()])


def _describe_reference(reference: "ReferenceSummary", output: Path) -> list[str]:
    left_over = {
        "Observers who are not in the table of groups": reference.observers_not_in_groups,
        "Observers without gaze": reference.observers_without_gaze,
        "Images without gaze": reference.images_without_gaze,
        "Trials without fixations": reference.trials_without_fixations,
        "Trials left out for poor gaze": reference.trials_left_out_for_poor_gaze,
    }
    how = f"found by the filter '{reference.filter}'" if reference.filter else "ready-made"
    people = itemise(f"{count} {group}" for group, count in reference.observers.items())
    return [
        *(f"{title}: {itemise(names, 20)}." for title, names in left_over.items() if names),
        f"Saved {output}: {reference.fixations:,} fixations, {how}, on "
        f"{format_count(reference.stimuli, 'image')}. Observers: {people}.",
    ]
