"""The `readers` commands, for studies of those who diagnose skin lesions."""

import typer

readers = typer.Typer(no_args_is_help=True, help="Find each skin-lesion reader's blind spots.")
