"""Starting another Python, and setting up a process that is ours alone."""

import gc
import sys


def collect_garbage_seldom() -> None:
    """By default Python 3.11 looks for garbage after 700 new objects, which slows every import."""
    gc.set_threshold(10_000)


def make_python_command(code: str, *arguments: object) -> list[str]:
    """Return a command that runs `code`, with `sys` imported, on this process's libraries.

    It is isolated, or a user's `analysis.py` or `signal.py` in the working folder would be
    imported in place of ours or Python's.
    """
    folders = [each for each in sys.path if isinstance(each, str)]  # A script may add a Path.
    program = f"import sys; sys.path[:] = {folders!a}; {code}"
    return [sys.executable, "-I", "-c", program, *map(str, arguments)]
