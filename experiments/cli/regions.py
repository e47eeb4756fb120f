"""`regions`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import format_table, print_result
from highlighter.arguments import as_column_names

_SHOWN_ROWS = 10


def regions(
    fixations: Annotated[
        Path, Argument(metavar="FIXATIONS", help="This is the table of fixations.")
    ],
    regions: Annotated[
        Path,
        Option(
            metavar="PATH", help="Give the regions, as a table of shapes or as a folder of masks."
        ),
    ],
    stimuli: Annotated[Path, Option(metavar="TABLE", help=options.STIMULI_HELP)],
    output: Annotated[
        Path, Option("--output", "-o", metavar="CSV", help="Name the table to write.")
    ],
    margin_deg: Annotated[
        float,
        Option(
            metavar="M",
            help="Also count fixations that are up to this many degrees outside a region.",
        ),
    ] = 0,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Measure how soon and how long people looked at regions of interest.

    The command writes a table with one row for each trial and region. You need no study.

    Example: highlighter regions fixations.csv --regions regions.csv --stimuli stimuli.csv -o
    dwell.csv
    """
    from highlighter import measure_regions
    from highlighter.sources import SIMULATED

    measured = measure_regions(
        fixations,
        regions,
        stimuli,
        output=output,
        margin_deg=margin_deg,
        column=as_column_names(column),
        encoding=encoding,
    )
    table = measured.table
    rows, fixated = len(table), int((table["fixations"] > 0).sum())
    lines = [f"The fixations are {SIMULATED}."] if measured.origin == SIMULATED else []
    lines += [
        format_table(table.loc[:, :"visits"], _SHOWN_ROWS),
        f"Saved {output}, with a row for each trial and region. The region was looked at in "
        f"{fixated:,} of {rows:,} rows.",
    ]
    result = {"output": output, "origin": measured.origin, "rows": rows, "fixated": fixated}
    print_result(as_json, result, "\n".join(lines))
