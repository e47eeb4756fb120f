import argparse
import platform
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import (
    ceiling,
    classes,
    commands,
    conclusions,
    embedding,
    fixations,
    frames,
    gaze_errors,
    imports,
    judgements,
    kills,
    memory,
    models,
    practice,
    prediction,
    primary_tests,
    prints,
    profiles,
    readers,
    regions,
    risk,
    scoring,
    simulation,
    thesis,
    tobii_models,
    verdicts,
    waiting,
)
from benchmarks.timing import timed

PARTS = commands.PARTS | {
    "frames": frames.run,
    "cue-styles": frames.run_looks,
    "fast-tracker": frames.run_fast_tracker,
    "tobii-models": tobii_models.run,
    "memory": memory.run,
    "practice": practice.run,
    "kills": kills.run,
    "simulation": simulation.run,  # After those, since it adds sessions to the study.
    "waiting": waiting.run,
    "scoring": scoring.run,
    "models": models.run,
    "fixations": fixations.run,
    "regions": regions.run,
    "prints": prints.run,
    "imports": imports.run,
    "embedding": embedding.run,
    "prediction": prediction.run,
    "conclusions": conclusions.run,
    "primary-tests": primary_tests.run,
    "ceiling": ceiling.run,
    "judgements": judgements.run,
    "readers": readers.run,
    "profiles": profiles.run,
    "verdicts": verdicts.run,
    "thesis": thesis.run,
    "classes": classes.run,
    "risk": risk.run,
    "gaze-errors": gaze_errors.run,
}
# What `make bench` runs: the speeds that users feel, and fewer kills and simulated studies.
SHORT = {
    **{name: PARTS[name] for name in ("frames", "waiting", "scoring", "fixations", "regions")},
    "imports": imports.run,
    **{
        name: partial(PARTS[name], sizes=[commands.SMALL])
        for name in ("commands-images", "commands-tables")
    },
    "kills": partial(kills.run, sessions=16),
    "simulation": simulation.run,
    "ceiling": partial(ceiling.run, studies=50),
    "judgements": partial(judgements.run, studies=50),
    "split-halves": lambda _study: readers.split_half(),
}

parser = argparse.ArgumentParser(description="Exits with 1 if a target is missed.")
which = parser.add_mutually_exclusive_group()
which.add_argument("--all", action="store_true", help="run every part in full, for some hours")
which.add_argument("--only", choices=PARTS, nargs="+", metavar="PART", help=", ".join(PARTS))
asked = parser.parse_args()
chosen = {name: run for name, run in PARTS.items() if asked.all or name in (asked.only or ())}

print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
missed = []
with tempfile.TemporaryDirectory() as folder:
    study = Path(folder) / "study"
    new = [sys.executable, "-m", "experiments", "new", study, "--seed", "2016"]
    subprocess.run(new, check=True, stdout=subprocess.DEVNULL)
    for name, run in (chosen or SHORT).items():
        print(f"\n{name}", flush=True)
        wall_s, is_met = timed(run, study)
        print(f"({wall_s:.0f} s)")
        missed += [] if is_met else [name]
sys.exit(f"\nTargets were missed in: {', '.join(missed)}." if missed else 0)
