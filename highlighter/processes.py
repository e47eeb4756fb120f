"""Starting another Python."""

import sys


def python_command(code: str, *arguments: object) -> list[str]:
    """Return a command that runs `code`, with `sys` imported, on this process's libraries.

    It is isolated, or a user's `analysis.py` or `signal.py` in the working folder would be
    imported in place of ours or Python's.
    """
    program = f"import sys; sys.path[:] = {sys.path!a}; {code}"
    return [sys.executable, "-I", "-c", program, *map(str, arguments)]
