"""One file from another program, as a table of samples or of fixations."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from highlighter.errors import InputError
from highlighter.formats import clocks
from highlighter.formats.model import LABELS, Options, RowKind
from highlighter.formats.opening import find_gaze
from highlighter.formats.placement import move, placement
from highlighter.formats.trials import labelled, only_trials


@dataclass(frozen=True)
class Export:
    path: Path
    format: str
    kind: RowKind
    table: pd.DataFrame  # Its labels are categoricals.
    pixels: str  # Whose its positions are: the "image"'s or the "screen"'s.
    rate_hz: float | None
    trials: int
    left_out: dict[str, int]  # Rows, by the reason.
    names_observer: bool  # If not, the observer is called by the file's name.
    times_from_trial_start: bool

    def summary(self) -> dict[str, Any]:
        table = self.table
        return {
            "file": str(self.path),
            "format": self.format,
            "kind": self.kind,
            "rows": len(table),
            "rate_hz": self.rate_hz and round(self.rate_hz, 2),
            "share_valid": round(float(table["x"].notna().mean()), 4) if len(table) else 0.0,
            "trials": self.trials,
            "observers": list(table["observer"].unique()),
            "stimuli": [name for name in table.get("stimulus", table["x"][:0]).unique() if name],
            "pixels": self.pixels,
            "left_out": self.left_out,
        }

    def describe(self) -> str:
        found = self.summary()
        rate = f" at {self.rate_hz:.0f} Hz" if self.rate_hz else ""
        counts = {"trial": self.trials, "observer": len(found["observers"])}
        sizes = ", ".join(f"{n:,} {word}{'s' * (n != 1)}" for word, n in counts.items())
        lines = [
            f"{self.path}: {self.format}, {found['rows']:,} {self.kind}{rate}, "
            f"{found['share_valid']:.1%} valid, {sizes}, in {self.pixels} pixels."
        ]
        return "\n".join(lines + [f"  Left out: {n:,} {why}." for why, n in self.left_out.items()])


def read_export(path: Path | str, **choices: Any) -> Export:
    """Read a file of any known format, or a plain table. The keywords are `Options`' fields."""
    options = Options(**choices)
    if options.px_per_deg is not None and not 0 < options.px_per_deg < np.inf:
        raise InputError(f"--px-per-deg is {options.px_per_deg:g}. Give a number above 0, say 40.")
    if options.screen_px and not all(options.screen_px):
        raise InputError("The screen has no pixels. Give its size, as in --screen 1920x1080.")
    found = find_gaze(Path(path), options)
    names_observer = "observer" in found.runs and bool((found.runs["observer"] != "").any())
    kind = found.format.kind
    rate_hz = clocks.rate_hz(found.rows["t_ms"].to_numpy()) if kind == "samples" else None
    found = labelled(found, options)
    place = placement(found, options)
    if not options.keep_all:
        found = only_trials(found)
    move(found, place)

    table, run = found.rows, found.rows.pop("run").to_numpy()
    if options.px_per_deg and kind == "samples":
        table["px_per_deg"] = options.px_per_deg * place.zoom[run]
    is_used = np.bincount(run, minlength=len(found.runs)) > 0
    runs = found.runs[is_used]
    labels = [name for name in LABELS if name in runs and (runs[name] != "").any()]
    for name in reversed(labels):
        words = pd.Categorical(runs[name].astype(str))
        table.insert(0, name, pd.Series(words.take((np.cumsum(is_used) - 1)[run])))
    return Export(
        Path(path),
        found.format.name,
        kind,
        table,
        place.pixels,
        rate_hz,
        len(runs.loc[runs["reason"] == "", labels].drop_duplicates()),
        dict(found.left_out),
        names_observer,
        not (found.is_plain or options.keep_all),
    )
