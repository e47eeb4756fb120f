import argparse
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import (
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

PARTS = commands.PARTS | {
    "frames": frames.run,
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
    "judgements": judgements.run,
    "readers": readers.run,
    "profiles": profiles.run,
    "verdicts": verdicts.run,
    "thesis": thesis.run,
    "classes": classes.run,
    "risk": risk.run,
    "gaze-errors": gaze_errors.run,
}

parser = argparse.ArgumentParser(description="Exits with 1 if a target is missed.")
parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
only = parser.parse_args().only

print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
with tempfile.TemporaryDirectory() as folder:
    study = Path(folder) / "study"
    new = [sys.executable, "-m", "experiments", "new", study, "--seed", "2016"]
    subprocess.run(new, check=True, stdout=subprocess.DEVNULL)
    met = [run(study) for name, run in PARTS.items() if name in only]
sys.exit(0 if all(met) else 1)
