"""`readers demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from experiments.cli import options
from experiments.cli.output import print_result
from experiments.cli.readers.summary import describe_report, list_report_fields
from experiments.readers import DEFAULT_DEMO_FOLDER


def demo(
    folder: Annotated[
        Path, Argument(metavar="[DIR]", help="Name a new folder for the demonstration.")
    ] = Path(DEFAULT_DEMO_FOLDER),
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Watch the search for blind spots on simulated readers.

    The command makes synthetic images and simulated readers with known blind spots, and then looks
    for those. It writes the images, the tables and the report in a new folder.

    Example: highlighter readers demo my-demo
    """
    from experiments import run_readers_demo

    result = run_readers_demo(folder, seed=seed)
    counts = {
        "planted_weaknesses": result.weaknesses.planted,
        "found_weaknesses": result.weaknesses.found,
        "false_weaknesses": result.weaknesses.false,
    }
    print_result(
        as_json,
        list_report_fields(result) | counts,
        describe_report(result, result.weaknesses_answer),
    )
