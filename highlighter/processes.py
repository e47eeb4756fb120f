"""Starting another Python, and setting up a process that is ours alone."""

import gc
import sys


def tune_memory() -> None:
    """Make Python and the system spend less time on memory that is soon needed again."""
    gc.set_threshold(200_000)  # Python 3.11 looks for garbage after 700 new objects.
    # Once it has freed a block this large, glibc keeps the memory of one recording for the next,
    # and does not ask the system for each page again. See M_MMAP_THRESHOLD in mallopt(3).
    bytes(30 * 2**20)


def make_python_command(code: str, *arguments: object) -> list[str]:
    """Return a command that runs `code`, with `sys` imported, on this process's libraries.

    It is isolated, or a user's `analysis.py` or `signal.py` in the working folder would be
    imported in place of ours or Python's.
    """
    folders = [each for each in sys.path if isinstance(each, str)]  # A script may add a Path.
    program = f"import sys; sys.path[:] = {folders!a}; {code}"
    return [sys.executable, "-I", "-c", program, *map(str, arguments)]
