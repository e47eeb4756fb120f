"""Importing large made-up exports: Pro Lab's beside pandas, and EyeLink's beside pymovements."""

import json
import subprocess
import sys
from importlib.util import find_spec

import numpy as np

from benchmarks.timing import command_cost, show, timed
from tests.support.exports import PRO_LAB_HEADINGS, pro_lab_row

SIZE_BYTES = 10**9
RATE_HZ, TRIAL_ROWS, TRIALS = 300, 1500, 40
# A child's peak memory starts from its parent's, so a small process stands between.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
PANDAS = (
    "import sys, time, pandas; start = time.perf_counter(); "
    "pandas.read_csv(sys.argv[1], sep='\\t', decimal=','); print(time.perf_counter() - start)"
)
ASC_BYTES, ASC_TRIAL_MS = 10**8, 5000
PYMOVEMENTS = (
    "import sys, time, pymovements; start = time.perf_counter(); "
    "rows = len(pymovements.gaze.from_asc(sys.argv[1]).samples); "
    "print(rows, time.perf_counter() - start)"
)


def write_export(path):
    """Write every column that Pro Lab exports by default, and return the count of samples."""
    rng, count = np.random.default_rng(0), 0
    gaze = rng.integers(300, 900, (TRIAL_ROWS, 4))
    rows = [
        pro_lab_row("{1}", "{2}", "{3}", "{0}", None if rng.random() < 0.05 else eyes, rng)
        for eyes in gaze
    ]
    templates = ["\t".join(row.get(name, "") for name in PRO_LAB_HEADINGS) + "\r\n" for row in rows]
    with path.open("wb") as file:
        file.write(("\t".join(PRO_LAB_HEADINGS) + "\r\n").encode())
        while file.tell() < SIZE_BYTES:
            observer, trial = divmod(count // TRIAL_ROWS, TRIALS)
            times_us = (count + np.arange(TRIAL_ROWS)) * 10**6 // RATE_HZ
            lines = (
                template.format(f"P{observer:03}", t_us // 1000, t_us, f"image{trial}")
                for template, t_us in zip(templates, times_us.tolist(), strict=True)
            )
            file.write("".join(lines).encode())
            count += TRIAL_ROWS
    return count


def run(folder):
    return all([run_pro_lab(folder), run_eyelink(folder)])


def run_pro_lab(folder):
    export, table = folder.with_name("export.tsv"), folder.with_name("samples.csv")
    count = write_export(export)
    command = sys.executable, "-m", "experiments", "import", export, "-o", table, "--json"
    ours_s, printed = timed(subprocess.check_output, [sys.executable, "-c", PEAK, *command])
    pandas_s = float(
        subprocess.check_output([sys.executable, "-W", "ignore", "-c", PANDAS, export])
    )
    export.unlink()
    table.unlink()

    result, peak = printed.splitlines()
    peak_mb = int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6
    is_fast = json.loads(result)["rows"] == count and pandas_s >= 1.5 * ours_s
    figure = f"{ours_s:.1f} s, {pandas_s / ours_s:.1f} x pandas"
    return all(
        [
            show(f"`import`, 1 GB from Pro Lab, {count:,} samples (1.5 x)", figure, is_fast),
            show("Its peak memory (under 1,000 MB)", f"{peak_mb:.0f} MB", peak_mb < 1000),
        ]
    )


def write_asc(path, eyes, size_bytes=ASC_BYTES):
    """Write trials at 1,000 Hz, with a blink, events and messages. Return the count of samples."""
    rng, count, names = np.random.default_rng(0), 0, "\t".join(eyes)
    rows = []
    for step, points in enumerate(rng.uniform(100, 1000, (ASC_TRIAL_MS, len(eyes), 2))):
        cells = (f"\t{x:7.1f}\t{y:7.1f}\t 1042.0" for x, y in points)
        values = "\t   .\t   .\t    0.0" * len(eyes) if step // 150 == 9 else "".join(cells)
        rows.append(f"{values}\t.{'..' * len(eyes)}\n")
    with path.open("w", newline="") as file:
        file.write("** TYPE: EDF_FILE BINARY EVENT SAMPLE TAGGED\n")
        while file.tell() < size_bytes:
            start = 10**6 + 2 * count
            file.write(
                f"MSG\t{start} TRIALID {count // ASC_TRIAL_MS}\n"
                f"MSG\t{start} RECCFG CR 1000 2 1 {''.join(eye[0] for eye in eyes)}\n"
                f"MSG\t{start} GAZE_COORDS 0.00 0.00 1919.00 1079.00\n"
                f"START\t{start} \t{names}\tSAMPLES\tEVENTS\n"
                f"SAMPLES\tGAZE\t{names}\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n"
            )
            for first in range(0, ASC_TRIAL_MS, 250):
                t = start + first
                file.writelines(f"SFIX {eye[0]}   {t}\n" for eye in eyes)
                file.write("".join(f"{t + step}{rows[first + step]}" for step in range(250)))
                ending = f"{t}\t{t + 249}\t250\t  500.0\t  500.0\t   1042\n"
                file.writelines(f"EFIX {eye[0]}   {ending}" for eye in eyes)
            end = start + ASC_TRIAL_MS
            file.write(f"END\t{end} \tSAMPLES\tEVENTS\tRES\t  40.00\t  40.00\n")
            file.write(f"MSG\t{end} TRIAL_RESULT 0\n")
            count += ASC_TRIAL_MS
    return count


def run_eyelink(folder):
    """Compare our whole command, which also writes a table, with pymovements' reading alone."""
    export, table, met = folder.with_name("P01.asc"), folder.with_name("samples.csv"), []
    for eyes in (["LEFT"], ["LEFT", "RIGHT"]):
        count = write_asc(export, eyes)
        ours_s, peak_mb = command_cost("import", export, "-o", table)
        is_whole = table.read_bytes().count(b"\n") == count + 1
        what = f"`import`, 100 MB of ASC, {count:,} samples, {len(eyes)}-eyed (5 x)"
        if find_spec("pymovements"):
            command = sys.executable, "-W", "ignore", "-c", PYMOVEMENTS, export
            rows, theirs_s = map(float, subprocess.check_output(command).split())
            figure = f"{ours_s:.1f} s, {theirs_s / ours_s:.1f} x pymovements"
            met.append(show(what, figure, is_whole and rows == count and theirs_s >= 5 * ours_s))
        else:
            show(what, f"{ours_s:.1f} s; pymovements is absent")
        met.append(show("Its peak memory (under 1,000 MB)", f"{peak_mb:.0f} MB", peak_mb < 1000))
        export.unlink()
        table.unlink()
    return all(met)
