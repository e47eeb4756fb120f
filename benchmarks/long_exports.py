"""Other programs' files of any length, made by repeating the small made-up ones at later times."""

import re

from tests.support.paths import ROOT

_FOLDER = ROOT / "tests/fixtures/exports"
_SCREEN = "--screen", "1920x1080"
# For each file: how far each of its clocks moves in one repeat, by column, and the options.
FORMATS = {
    "smi_samples.txt": ({0: 1_000_000}, ["--all"]),
    "pygaze_tobii.tsv": ({0: 2500}, []),
    "pygaze_eyetribe.tsv": ({1: 2000}, []),
    "psychopy_tobii_controller.tsv": ({0: 2000}, []),
    "gazepoint_all_gaze.csv": ({2: 120, 3: 2, 4: 20_000_000}, [*_SCREEN, "--all"]),
    "imotions.txt": ({5: 1000}, ["--all"]),
    "pupil_gaze_positions.csv": ({0: 1}, _SCREEN),
    "xyt_spaces.txt": ({2: 1000}, ["--column", "t_ms=time"]),
}
_SEPARATORS = {".csv": ",", "xyt_spaces.txt": " "}


def write_long_export(name, folder, rows):
    """Write a file of about so many rows, and return its path."""
    path, steps = folder / name, FORMATS[name][0]
    separator = _SEPARATORS.get(name) or _SEPARATORS.get(path.suffix, "\t")
    lines = [line.split(separator) for line in (_FOLDER / name).read_text().splitlines()]
    timed = [number for number, cells in enumerate(lines) if _find_clocks(cells, steps)]
    first, last = timed[0], timed[-1] + 1
    with path.open("w") as file:
        file.writelines(separator.join(cells) + "\n" for cells in lines[:first])
        for repeat in range(max(rows // (last - first), 1)):
            for cells in map(list, lines[first:last]):
                for place, step in _find_clocks(cells, steps).items():
                    decimals = len(cells[place].partition(".")[2])
                    cells[place] = f"{float(cells[place]) + repeat * step:.{decimals}f}"
                file.write(separator.join(cells) + "\n")
        file.writelines(separator.join(cells) + "\n" for cells in lines[last:])
    return path


def _find_clocks(cells, steps):
    shift = cells[0] == "MSG"  # EyeTribe's messages have one more cell before the time.
    moved = {place + shift: step for place, step in steps.items() if place + shift < len(cells)}
    return {place: step for place, step in moved.items() if re.fullmatch(r"[\d.]+", cells[place])}
