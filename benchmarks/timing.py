"""Timing a call or a command, and printing a result."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from highlighter.processes import python_command


def timed(function, *arguments, **options):
    """Return the wall time in seconds, and the result."""
    start_s = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start_s, result


def command_s(*arguments):
    command = [sys.executable, "-m", "experiments", *map(str, arguments)]
    return timed(subprocess.run, command, check=True, capture_output=True)[0]


def apart(function, *arguments, environment=None):
    """Call a function in a new process. Its arguments arrive as text, and its result as JSON."""
    code = (
        f"import json, pathlib; from {function.__module__} import {function.__name__} as work; "
        "pathlib.Path(sys.argv[1]).write_text(json.dumps(work(*sys.argv[2:])))"
    )
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result.json"
        command = python_command(code, result, *arguments)
        ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=1800)
        if ran.returncode:
            raise RuntimeError(f"{function.__name__} failed:\n{ran.stdout}{ran.stderr}")
        return json.loads(result.read_text())


def show(what, figure, met=None):
    print(f"{what:<66}{figure:<34}{'' if met is None else 'met' if met else 'MISSED'}", flush=True)
    return met is None or bool(met)


def show_load():
    show("Load average of the last minute", f"{os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
