"""Damages files at random. A reader must take each, or refuse it with an InputError."""

import argparse
import gzip
import io
import logging
import random
import re
import shutil
import signal
import tempfile
import time
import traceback
import warnings
import zipfile
from pathlib import Path

from experiments.protocol.files import read_whole_protocol
from highlighter import InputError
from highlighter.formats.batch import join_exports
from highlighter.formats.options import ImportOptions
from highlighter.formats.reading import read_export
from highlighter.recording.store import load_recording
from highlighter.tables import FIXATIONS, read_table
from tests.support.exports import pro_lab_rows, write

ROOT = Path(__file__).parents[1]
MOST_CPU_S = 5  # For one case. Slower ones count as faults.
ODD = (
    *("", " ", "\0", "\r", "\n", "\t", ",", ";", '"', "'", "=", "[", "]", "{", "}", "\\", "#", "."),
    *("0", "-1", "1e308", "-1e308", "1e-320", "9" * 30, "9" * 5000, "nan", "inf", "1,234", "1.234"),
    *("true", "2024-02-30", "é", "\ufeff", "“a”", "²", "\u0661", "\u2028", "[]", "{}", "[" * 2000),
    *("x", "trial", "run", "observer", "Calibration", "(1, 2)", "a.b", "phases", "all"),
)
CHOICES = {"screen_px": (1920, 1080), "keep_all": True, "image_at": "fit", "stimulus": "a"}
CHOICES |= {"images": {"a": (800, 600)}, "lost_at": (0, 0), "px_per_deg": 40}
# Most files refuse these, so they are given seldom.
RARE_CHOICES = {"trial_start": "start", "trial_end": "stop", "units": "fraction", "time_unit": "s"}
RARE_CHOICES |= {"origin": "bottom-left", "columns": {"stimulus": "image"}}
NUMBERED = {"x": "1", "y": "2", "t_ms": "3"}


def damaged(data, rng):
    if data.startswith(b"\x1f\x8b") and rng.random() < 0.9:
        return gzip.compress(damaged(gzip.decompress(data), rng))
    if data.startswith(b"PK") and rng.random() < 0.8:  # Else its checksums would catch it all.
        old, new = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
        chosen = rng.choice([name for name in old.namelist() if "theme" not in name])
        with zipfile.ZipFile(new, "w") as book:
            for name in old.namelist():
                book.writestr(
                    name, (damaged(old.read(name), rng) if name == chosen else old.read(name))
                )
        return new.getvalue()
    if b"\0\0\0" in data:
        changed = bytearray(data[: rng.choice([None, None, rng.randrange(len(data))])] or b"\0")
        for _ in range(rng.choice([1, 3, 30])):
            changed[int(len(changed) * rng.random() ** 2)] = rng.choice(
                [0, 255, rng.randrange(256)]
            )
        return bytes(changed)
    for _ in range(rng.choice([1, 1, 2, 5])):
        parts = re.split(rng.choice([rb"(\n)", rb"([\t,;\n])", rb"([^\w.])", rb"( = |\n)"]), data)
        at, other = (2 * int(len(parts) / 2 * rng.random() ** rng.choice([1, 4])) for _ in "12")
        new = rng.choice([rng.choice(ODD).encode()] * 4 + [parts[other], rng.randbytes(2)])
        match rng.randrange(8):
            case 0:
                del parts[at : rng.choice([at + 2, None])]
            case 1:
                parts = [new if part == parts[at] else part for part in parts[:20_000]]
            case 2:
                parts[at] += new
            case _:
                parts[at] = new
        data = b"".join(parts)[: 10**6]
    return data


def read(reader, path, rng):
    if reader == "table":
        read_table(path, FIXATIONS)
    elif reader == "export":
        choices = {name: value for name, value in CHOICES.items() if rng.random() < 0.5}
        choices |= {name: value for name, value in RARE_CHOICES.items() if rng.random() < 0.04}
        if path.name.startswith("xyt"):
            choices["columns"] = NUMBERED if "no_header" in path.name else {"t_ms": "time"}
        export = read_export(path, ImportOptions(**choices))
        export.summarise(), join_exports([export, export])
    elif reader == "protocol":
        read_whole_protocol(str(path))
    else:
        load_recording(path.parent if path.suffix == ".bin" else path)


def samples(reader, folder):
    if reader == "protocol":
        return sorted(ROOT.glob("experiments/protocol/shipped/*.toml"))
    if reader == "recording":
        return sorted(ROOT.glob("tests/fixtures/format-2/sessions/**/*.[bh][i5]*"))
    if reader == "export":
        return [write(folder / "lab.tsv", pro_lab_rows()[115:130])]
    table = read_table(ROOT / "tests/fixtures/format-2/reference.csv", FIXATIONS)[:8].round(2)
    table.to_csv(folder / "a.csv", index=False)
    table.to_csv(folder / "b.csv", index=False, sep=";", decimal=",", quoting=2)
    table.to_excel(folder / "c.xlsx", index=False)
    table.to_parquet(folder / "d.parquet")
    return sorted(folder.iterdir())


def list_companions(source):
    """Return the files that are read together. In BIDS, they are all those of a participant."""
    is_bids = source.name.startswith("sub-")
    return sorted(source.parent.glob(f"{source.name.split('_')[0]}_*")) if is_bids else [source]


def give_up(_signal, _frame):
    raise SystemExit(f"It took over {MOST_CPU_S} s.")  # No reader catches this.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", choices=["table", "export", "protocol", "recording"])
    parser.add_argument("minutes", type=float, help="of CPU time")
    parser.add_argument(
        "files", nargs="*", type=Path, help="samples to start from, in place of ours"
    )
    asked, folder = parser.parse_args(), Path(tempfile.mkdtemp(prefix="fuzz-"))
    logging.disable()
    signal.signal(signal.SIGPROF, give_up)
    warnings.simplefilter("error", RuntimeWarning)
    sources, rng = asked.files or samples(asked.reader, folder), random.Random()
    print(f"The case at hand, and one for each fault, are in {folder}", flush=True)
    (folder / "case").mkdir()
    end_s, faults, cases, refused = time.process_time() + asked.minutes * 60, set(), 0, 0
    while time.process_time() < end_s:
        source, cases = rng.choice(sources), cases + 1
        copies = [Path(shutil.copy(file, folder / "case")) for file in list_companions(source)]
        path, victim = folder / "case" / source.name, rng.choice(copies)
        victim.write_bytes(damaged(victim.read_bytes(), rng))
        signal.setitimer(signal.ITIMER_PROF, MOST_CPU_S)
        try:
            read(asked.reader, path, rng)
        except InputError:
            refused += 1
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A panic in a Rust library is no Exception.
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "site-packages" not in frame.filename]
            place = next(
                f"{f.filename}:{f.lineno}"
                for f in ours[::-1]
                if str(ROOT) in f.filename and f.name != "give_up"
            )
            if (fault := f"{type(error).__name__} at {place}") not in faults:
                faults.add(fault)
                kept = shutil.copytree(folder / "case", folder / str(cases))
                print(f"{fault}: {str(error)[:150]!r} {kept.name}", flush=True)
        for copy in copies:
            copy.unlink()
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{cases:,} cases, {refused:,} refused, {len(faults)} kinds of fault")
    return bool(faults)


if __name__ == "__main__":
    raise SystemExit(main())
