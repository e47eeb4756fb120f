"""Timing a call or a command, and printing a result."""

import subprocess
import sys
import time


def timed(function, *arguments, **options):
    """Return the wall time in seconds, and the result."""
    start_s = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start_s, result


def command_s(*arguments):
    command = [sys.executable, "-m", "experiments", *map(str, arguments)]
    return timed(subprocess.run, command, check=True, capture_output=True)[0]


def show(what, figure, met=None):
    print(f"{what:<62}{figure:<34}{'' if met is None else 'met' if met else 'MISSED'}", flush=True)
    return met is None or bool(met)
