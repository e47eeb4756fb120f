"""The `highlighter` command. Each command imports its work when it runs, so help comes at once."""

import atexit
import gc
import sys

import typer

from experiments.cli import (
    demo,
    export,
    marking,
    participants,
    references,
    replay,
    reports,
    rig,
    scores,
    sessions,
    studies,
    upkeep,
)
from experiments.cli.expertise import score_table
from experiments.cli.fixations import fixations
from experiments.cli.help import Command, Group
from experiments.cli.imports import import_files
from experiments.cli.output import fail, print_notes, say
from experiments.cli.power import power
from experiments.cli.prediction import predict
from experiments.cli.readers import readers
from experiments.cli.regions import regions
from experiments.cli.validation import validate
from experiments.cli.windows import prepare_arguments
from highlighter import __version__
from highlighter.errors import InputError, StoppedError
from highlighter.files.writing import describe_os_error
from highlighter.processes import tune_memory
from highlighter.terminal import PLAIN_SIGNS

app = typer.Typer(
    cls=Group,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (  # In the order of use.
    demo.demo,
    studies.prints,
    studies.new,
    marking.mark,
    sessions.simulate,
    power,
    rig.check,
    sessions.run,
    participants.status,
    upkeep.backup,
    participants.withdraw,
    upkeep.regroup,
    references.replace_reference,
    upkeep.split,
    upkeep.merge,
    scores.score,
    reports.report,
    replay.replay,
    export.export,
):
    app.command(cls=Command)(command)
app.command("import", cls=Command)(import_files)
app.command(cls=Command)(fixations)
app.command(cls=Command)(regions)

tables = typer.Typer(
    cls=Group,
    no_args_is_help=True,
    help="""Test a reference, score any fixations, or predict experts' gaze.

    These commands work on tables of fixations, so you need no study. A reference is the gaze of
    experts, and usually of novices too.

    Example: highlighter expertise validate reference.csv --stimuli stimuli.csv
    """,
)
tables.command("validate", cls=Command)(validate)
tables.command("score", cls=Command)(score_table)
tables.command("predict", cls=Command)(predict)
app.add_typer(tables, name="expertise")
app.add_typer(readers, name="readers")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"highlighter {__version__}")
        raise typer.Exit


@app.callback()
def _read_common_options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """highlighter runs eye-tracking studies that train novices to look like experts.

    If you are new here, begin with the demonstration. It needs no tracker.

    Example: highlighter demo

    A real study takes the commands `new`, `check`, `run` and `report`, in that order. Add --help
    to any command to see what it does.

    Example: highlighter new --help

    The manual begins at docs/index.md, in the folder from which you installed highlighter.
    """


def main() -> None:
    tune_memory()
    atexit.register(gc.freeze)  # Or Python spends a third of a second on garbage as it ends.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors=PLAIN_SIGNS)
    try:
        # Given the arguments, typer leaves them alone. On Windows it would expand each as a
        # pattern, and read gaze1.csv in place of gaze[1].csv.
        with print_notes():
            app(prepare_arguments(sys.argv[1:]), prog_name="highlighter")
    except StoppedError as stop:
        say(str(stop))
        sys.exit(1)
    except InputError as error:
        fail(str(error))
    except MemoryError:
        fail(
            "The computer has too little memory for this. Close other programs, or use fewer or "
            "smaller files."
        )
    except OSError as error:
        fail(describe_os_error(error))
