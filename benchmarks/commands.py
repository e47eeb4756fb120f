"""Every command, and the Python function that the manual gives for it, at three sizes.

Each runs in a process of its own. A command is timed whole, and a function without its imports
and the reading of its arguments. At ten times the usual size, either may take 12 times as much.
"""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.imports import write_asc
from benchmarks.long_exports import FORMATS, write_long_export
from benchmarks.timing import apart, command_cost, own_peak_mb, show, show_load
from highlighter import load_recording
from tests.support.gaze import PX_PER_DEG, viewing

SMALL, USUAL, TENFOLD = SIZES = range(3)
MOST_GROWTH = 12
# Each observer is scored against every other, so ten times as many are a hundred times the work.
QUADRATIC = {"expertise validate"}
LIMITS_S = {
    ("--help", SMALL): 0.3,
    ("fixations", SMALL): 1.5,
    ("expertise score", SMALL): 2,
    ("report", USUAL): 20,
}


def command(name, *arguments):
    return name, command_cost(*name.split(), *arguments)


def rename(name, measured):
    return name, measured[1]


def function(name, *paths):
    return f"  {name}()", apart(_call, name, *paths)


def _call(name, *paths):
    import analysis
    import highlighter

    work = getattr(analysis if name.startswith("analyse") else highlighter, name)
    arguments = [pd.read_csv(path) if path.endswith(".csv") else path for path in paths]
    options = {"px_per_deg": PX_PER_DEG} if name == "detect_fixations" else {}
    start_s = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start_s, own_peak_mb()


def images(size, folder, _study):
    """4, 28 and 280 pairs of prints."""
    yield command("--help")
    yield command("prints", folder / "prints", "--matching", (2, 26, 278)[size], "--seed", size)
    protocol = "quick" if size == SMALL else "roads2016"
    yield command("new", folder / "study", "--images", folder / "prints", "--protocol", protocol)


def sessions(size, folder, study):
    """3, 36 and 360 sessions of the paper's design."""
    study = shutil.copytree(
        study, folder / "study", ignore=shutil.ignore_patterns("*.h5", "*.json")
    )
    yield command("simulate", study, "--participants", (3, 36, 360)[size], "--seed", size)
    recording = study / "sessions/sim001.h5"
    yield command("status", study)
    yield function("load_recording", recording)
    yield command("score", study)
    yield command("report", study)
    yield function("analyse_training", study / "results/scores.csv")
    if size != SMALL:  # One a condition is no pilot.
        yield command("power", study)
    yield command("export", study, folder / "bids")
    yield rename(
        "import, that export", command("import", folder / "bids", "-o", folder / "a.parquet")
    )
    yield command("replay", recording)
    (folder / "copies").mkdir()
    yield command("backup", study, "--to", folder / "copies")
    yield command("split", study, folder / "second")
    yield command("merge", study, folder / "second")
    pd.read_csv(study / "reference.csv")[:-1].to_csv(folder / "reference.csv", index=False)
    yield command("replace-reference", study, folder / "reference.csv")
    yield command("withdraw", study, "sim001")


def tables(size, folder, study):
    """1 min, 3 h and 30 h of samples at 60 Hz; the fixations of 8, 24 and 240 observers."""
    samples, _ = viewing(60, 60 * (1, 180, 1800)[size], seed=size)
    samples["stimulus"] = samples.index // 600
    samples.round(2).to_csv(path := folder / "samples.csv", index=False)
    yield command("import", path, "-o", folder / "imported.csv")
    yield command("fixations", path, "--px-per-deg", PX_PER_DEG, "-o", folder / "found.csv")
    yield function("detect_fixations", path)

    reference, stimuli = study / "reference.csv", study / "images/stimuli.csv"
    rng, own = np.random.default_rng(size), pd.read_csv(reference)
    fixations = pd.concat(
        own.assign(
            observer=own["observer"] + f"-{copy}",
            x=rng.normal(own["x"], 30),
            y=rng.normal(own["y"], 30),
        )
        for copy in range(10 if size == TENFOLD else 1)
    )
    first = fixations.drop_duplicates("observer").groupby("group").head(4 if size == SMALL else 999)
    fixations[fixations["observer"].isin(first["observer"])].to_csv(path, index=False)
    given = "--reference", reference, "--stimuli", stimuli
    yield command("expertise score", path, *given, "-o", folder / "scores.csv")
    yield function("score_fixations", path, reference, stimuli)
    yield command("expertise validate", path, "--stimuli", stimuli, "-o", folder / "validation")
    circles = pd.read_csv(stimuli)[["stimulus"]].assign(region="a", shape="circle", x=400, y=400)
    circles.assign(radius=100).to_csv(regions := folder / "regions.csv", index=False)
    given = "--regions", regions, "--stimuli", stimuli
    yield command("regions", path, *given, "-o", folder / "dwell.csv")


def formats(size, folder, _study):
    """3,000, 100,000 and a million rows of each program's file."""
    rows, table = (3000, 100_000, 1_000_000)[size], folder / "samples.csv"
    write_asc(path := folder / "P01.asc", ["LEFT", "RIGHT"], size_bytes=60 * rows)
    yield rename("import, eyelink", command("import", path, "-o", table))
    for name, (_, options) in FORMATS.items():
        path = write_long_export(name, folder, rows)
        yield rename(f"import, {path.stem}", command("import", path, *options, "-o", table))


def diagnoses(size, folder, _study):
    """5,000, 758,000 and 7.6 million reads."""
    from tests.support.bias_studies import study

    design = {"readers": 20, "reads_per_reader": 250, "images": 300, "clusters": 10}
    if size != SMALL:
        readers = 1173 * (10 if size == TENFOLD else 1)
        design = {"readers": readers, "reads_per_reader": 646, "read_count_log_sd": 1.75}
    simulated, reads, clusters = study(size, **design), folder / "d.csv", folder / "c.csv"
    simulated.diagnoses.to_csv(reads, index=False)
    simulated.clusters.to_csv(clusters, index=False)
    yield command("readers analyse", reads, "--clusters", clusters, "-o", folder / "report")
    yield function("analyse_readers", reads, clusters)
    reader = simulated.diagnoses["reader"].mode()[0]
    yield command("readers handout", reads, reader, "--clusters", clusters, "-o", folder / "pages")
    ratings = np.random.default_rng(size).integers(1, 6, len(simulated.diagnoses))
    simulated.diagnoses.assign(rating=ratings).to_csv(reads, index=False)
    yield function("analyse_ratings", reads)


def loop(size, folder, _study):
    """2, 20 and 200 readers of 360 lesions, with gaze."""
    study = folder / "study"
    yield command("new --protocol diagnosis", study, "--seed", size)
    yield command("simulate", study, "--participants", (2, 20, 200)[size])
    yield command("readers analyse", study)
    yield command("readers plan", study, "sim002", "--cluster", "blue", "-o", folder / "plan")
    is_expert = load_recording(study / "sessions/sim002.h5").session["group"] == "expert"
    yield command("regroup", study, "sim002", "novice" if is_expert else "expert")


def embeddings(size, folder, _study):
    """300, 7,818 and 78,180 images of 1,280 values."""
    rng, count = np.random.default_rng(size), (300, 7818, 78_180)[size]
    kinds = rng.standard_normal((100, 30))[rng.integers(100, size=count)]
    values = rng.normal(kinds, 0.7) @ rng.standard_normal((30, 1280))
    table = pd.DataFrame(values.astype(np.float32)).add_prefix("e")
    table.assign(image=table.index.astype(str)).to_parquet(path := folder / "e.parquet")
    yield command("readers cluster", path, "-o", folder / "clusters.csv")


def demos(size, folder, _study):
    """They have one size."""
    if size == USUAL:
        yield command("demo", folder / "demo", "--no-window")
        yield command("readers demo", folder / "readers")


def part(steps):
    def run(study, sizes=SIZES):
        costs = {}
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                for name, cost in steps(size, Path(folder), study):
                    costs.setdefault(name, {})[size] = cost
        print(f"Small, usual and tenfold: {steps.__doc__}")
        met = [_shown(name, by_size) for name, by_size in costs.items()]
        show_load()
        return all(met)

    return run


def _shown(name, costs):
    cells = ("{:7.2f} s {:5.0f} MB".format(*costs[size]) if size in costs else "" for size in SIZES)
    most = MOST_GROWTH * (10 if name in QUADRATIC else 1), MOST_GROWTH
    is_met = TENFOLD not in costs or (np.divide(costs[TENFOLD], costs[USUAL]) <= most).all()
    is_met &= all(cost[0] <= LIMITS_S.get((name, size), np.inf) for size, cost in costs.items())
    return show(f"{name:<36}" + "".join(f"{cell:<22}" for cell in cells), "", is_met)


PARTS = {
    f"commands-{steps.__name__}": part(steps)
    for steps in (images, sessions, tables, formats, diagnoses, loop, embeddings, demos)
}
