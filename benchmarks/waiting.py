"""The commands that a lab waits for, beside release 0.3.0, on 36 sessions of the paper's design.

Each version works on a study that it made itself. The targets are for two cores.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.timing import show, show_load, timed

RELEASE = "c85b531"
SESSIONS = 36
TARGETS = {"simulate": 1.6, "status": 2.5, "export": 2.5, "report": 1.3}
STATUS_RUNS = 3  # It is so short that one run would mostly measure chance.

CHECKOUT = Path(__file__).parents[1]


def run(_study):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not _unpack_release(folder / "release"):
            print(f"Waiting is not measured: it needs git, and the commit {RELEASE} in this clone.")
            return True
        versions = {folder / "release": folder / "then", CHECKOUT: folder / "now"}
        for code, work in versions.items():
            # Or the version that has never run would be timed as Python compiles it.
            packages = ("experiments", "highlighter", "analysis", "stimuli")
            subprocess.run([sys.executable, "-m", "compileall", "-q", *packages], cwd=code)
            _time_command(code, "new", work / "study", "--seed", 2016)
        met = [_compare(command, target, versions) for command, target in TARGETS.items()]
    show_load()
    return all(met)


def _unpack_release(folder):
    archive = folder.with_suffix(".zip")
    command = ["git", "archive", "--output", archive, RELEASE]
    if (
        not shutil.which("git")
        or subprocess.run(command, cwd=CHECKOUT, capture_output=True).returncode
    ):
        return False
    shutil.unpack_archive(archive, folder)
    return True


def _compare(command, target, versions):
    times_s = {code: [] for code in versions}
    for _ in range(STATUS_RUNS if command == "status" else 1):
        for code, work in versions.items():
            options = {"simulate": ["--participants", SESSIONS], "export": [work / "bids"]}
            times_s[code].append(
                _time_command(code, command, work / "study", *options.get(command, []))
            )
    then_s, now_s = map(median, times_s.values())
    figure = f"{then_s / now_s:.2f} x: {now_s:.1f} s, from {then_s:.1f} s"
    return show(f"{command}, against 0.3.0 ({target} x)", figure, then_s / now_s >= target)


def _time_command(code, *arguments):
    """With -m, Python takes the packages from the working folder before the installed ones."""
    command = [sys.executable, "-m", "experiments", *map(str, arguments)]
    wall_s, ran = timed(subprocess.run, command, cwd=code, capture_output=True, text=True)
    if ran.returncode:
        raise RuntimeError(f"{arguments} failed in {code}:\n{ran.stderr}")
    return wall_s
