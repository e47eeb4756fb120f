"""The samples of all blocks as one table, or else the fixations of one eye."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from highlighter.aliases import Floats
from highlighter.errors import InputError
from highlighter.fixations.eyes import average_eye_columns
from highlighter.formats.model import EYES, SCREEN, Format, NothingToImport, RawGaze
from highlighter.formats.options import Units
from highlighter.formats.vendors.eyelink_asc.log import Block, Fixation, Log
from highlighter.formats.vendors.eyelink_asc.samples import spread_repeats
from highlighter.notes import notes_for

add_note = notes_for(__name__)

_SAMPLES = Format("EyeLink ASC", "samples", Units.SCREEN_PX, {}, names_scenes=True)
_FIXATIONS = replace(_SAMPLES, kind="fixations")
_Columns = dict[str, Floats]


def gather_gaze(log: Log) -> RawGaze:
    """Return the gaze in pixels from the screen's top left, with a run for each block."""
    count = sum(block.count_samples() for block in log.blocks)
    broken_lines = log.sample_lines - count
    if broken_lines > max(count, 1):
        raise InputError(
            f"{log.source}: {broken_lines:,} lines of samples cannot be read, as when a "
            "spreadsheet has saved the file. Convert the EDF file again with edf2asc."
        )
    left_out = Counter({"lines that are no whole sample": broken_lines})
    if count:
        blocks = [block for block in log.blocks if block.count_samples()]
        _require_screen_gaze(blocks, "SAMPLES", log.source)
        keeps_eyes = any(len(block.eyes) == 2 for block in blocks)
        parts = [_join_samples(block, keeps_eyes=keeps_eyes) for block in blocks]
    elif blocks := [block for block in log.blocks if block.fixations]:
        _require_screen_gaze(blocks, "EVENTS", log.source)
        parts, left_out["fixations of the other eye"] = _choose_fixations(blocks, log.source)
    else:
        raise NothingToImport(
            f"{log.source} is an EyeLink ASC file with no samples and no fixations. Convert the "
            "EDF file again with edf2asc and no options. If that adds none, nothing was recorded."
        )
    run = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part["x"]) for part in parts])
    columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    rows = pd.DataFrame(columns | {"run": run}, copy=False)
    runs = pd.DataFrame(_find_screens_px(blocks, log.source), columns=SCREEN, dtype=float)
    form = _SAMPLES if count else _FIXATIONS
    return RawGaze(log.source, form, form.units, rows, runs, +left_out)


def _require_screen_gaze(blocks: Sequence[Block], kind: str, source: str) -> None:
    stated = {block.data_types.get(kind) for block in blocks}
    if others := sorted(stated & {"HREF", "PUPIL", "RAW"}, key=str):
        raise InputError(
            f"{source} has {kind.lower()} of the type {others[0]}, which are not positions on the "
            "screen. Convert the EDF file again with edf2asc -sg -eg, or choose Gaze in EDF "
            "Converter."
        )
    if stated == {None}:
        add_note(
            f"{source} does not say what its positions are, so they are taken for gaze on the "
            "screen. To keep the settings and the trials, convert it with edf2asc and no options."
        )


def _join_samples(block: Block, *, keeps_eyes: bool) -> _Columns:
    t_ms, *axes = map(np.concatenate, zip(*(part.result() for part in block.samples), strict=True))
    block.samples.clear()  # They would double the memory.
    points = [_move_to_screen(block, *axes[first : first + 2]) for first in range(0, len(axes), 2)]
    columns = {"t_ms": spread_repeats(t_ms), **points[0]}
    if not keeps_eyes:
        return columns
    of_eye, lost = dict(zip(block.eyes, points, strict=False)), np.full(len(t_ms), np.nan)
    eyes = {f"{eye}_{axis}": of_eye.get(eye, {}).get(axis, lost) for eye in EYES for axis in "xy"}
    if len(points) == 2:  # The noise in a mean's last digits would only make the table larger.
        columns |= {axis: mean.round(6) for axis, mean in average_eye_columns(eyes).items()}
    return columns | eyes


def _choose_fixations(blocks: Sequence[Block], source: str) -> tuple[list[_Columns], int]:
    """Return each block's fixations of one eye, and how many the other eye had."""
    fixated_ms = dict.fromkeys("RL", 0.0)
    for each in (each for block in blocks for each in block.fixations if not np.isnan(each.x)):
        fixated_ms[each.eye] += each.duration_ms
    best = max(fixated_ms, key=lambda eye: fixated_ms[eye])
    parts, others = [], 0
    for block in blocks:
        chosen = [each for each in block.fixations if each.eye == best] or block.fixations
        others += len(block.fixations) - len(chosen)
        columns = dict(zip(Fixation._fields[1:], np.array([f[1:] for f in chosen]).T, strict=True))
        parts.append(columns | _move_to_screen(block, columns["x"], columns["y"]))
    if others:
        add_note(
            f"{source} has the fixations of both eyes. Those of the "
            f"{'left' if best == 'L' else 'right'} eye are kept, since they cover more time."
        )
    return parts, others


def _move_to_screen(block: Block, x: Floats, y: Floats) -> _Columns:
    if block.prescaler != 1:
        x, y = x / block.prescaler, y / block.prescaler
    if coords := block.coords.get("GAZE"):
        x = _count_from_edge(x, coords.left, coords.right)
        y = _count_from_edge(y, coords.top, coords.bottom)
    return {"x": x, "y": y}


def _count_from_edge(values: Floats, near: float, far: float) -> Floats:
    """An experiment may put the origin at the screen's centre, or let y run upwards."""
    if near > far:
        return near - values
    return values - near if near < 0 else values


def _find_screens_px(blocks: Sequence[Block], source: str) -> list[tuple[float, float]]:
    stated = [sorted({coords.size_px for coords in block.coords.values()}) for block in blocks]
    if differing := next((sizes for sizes in stated if len(sizes) > 1), None):
        sizes = " and ".join(f"{width}x{height}" for width, height in differing)
        add_note(
            f"{source}: GAZE_COORDS and DISPLAY_COORDS give different screens, {sizes}. The gaze "
            "is not rescaled. Check it, and give --screen if the screen's size is asked for."
        )
    return [sizes[0] if len(sizes) == 1 else (np.nan, np.nan) for sizes in stated]
