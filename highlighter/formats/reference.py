"""Exports and a table of who is expert, as a reference."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path

import pandas as pd

from highlighter.errors import InputError, listing
from highlighter.expertise.reference import on_image
from highlighter.fixations.detection import detect_fixations
from highlighter.formats.batch import joined, with_table
from highlighter.formats.model import LABELS
from highlighter.formats.names import listed_as
from highlighter.formats.reading import Export
from highlighter.tables import Kind, Schema, read_table

log = logging.getLogger(__name__)

GROUPS = Schema({"observer": Kind.NAME, "group": Kind.LABEL}, ("group",), unique="observer")
_VIEWING = ["observer", "stimulus", "trial"]


@dataclass(frozen=True)
class Reference:
    fixations: pd.DataFrame
    samples: pd.DataFrame | None
    left_over: dict[str, list[str]]  # Names, by what they lack.


def read_groups(path: Path, columns: Mapping[str, str], encoding: str | None) -> dict[str, str]:
    """Return each observer's group. Those with none are not part of the reference."""
    own = {name: heading for name, heading in columns.items() if name in GROUPS.kinds}
    table = read_table(path, GROUPS, columns=own, encoding=encoding)
    if "group" not in table:
        raise InputError(f"{path} has no column group. Add it, or give --column group=NAME.")
    return dict(zip(table["observer"], table["group"], strict=True))


def make_reference(
    exports: Sequence[Export],
    groups: Mapping[str, str],
    stimuli: pd.DataFrame,
    filter_name: str = "default",
    window_ms: tuple[float, float] = (-inf, inf),
) -> Reference:
    """`stimuli` has `stimulus, width, height, px_per_deg`, by the names that the exports use."""
    if not window_ms[0] < window_ms[1]:
        raise InputError("The time window is empty. Give a --to-ms that is above --from-ms.")
    named, unlisted = _with_listed_names(exports, groups)
    table = joined([_within(export, window_ms) for export in named])
    if "trial" not in table:
        table["trial"] = "1"
    table = table.astype({name: str for name in LABELS if name in table})
    table = table.drop(columns="group", errors="ignore")
    table.insert(1, "group", table["observer"].map(groups))
    if table.empty:
        raise InputError(
            f"No gaze lies between {max(window_ms[0], 0):g} and {window_ms[1]:g} ms from a "
            "trial's start. Widen --from-ms and --to-ms."
        )

    if exports[0].kind == "samples":
        of_image = table["stimulus"].map(stimuli.set_index("stimulus")["px_per_deg"])
        table["px_per_deg"] = table.get("px_per_deg", of_image).fillna(of_image)
        if table["px_per_deg"].isna().any():
            raise InputError(
                "Fixations are found in degrees. Give --px-per-deg N: the screen's pixels per cm "
                "× the eyes' distance in cm / 57.3."
            )
        scales = table.groupby("stimulus", as_index=False)[["px_per_deg"]].median()
        shown = stimuli.drop(columns="px_per_deg").merge(scales)
        samples, fixations = table, detect_fixations(table, None, filter_name, shown)
    else:
        samples, fixations = None, table.assign(filter="")
    if fixations.empty or not on_image(fixations, stimuli).any():
        raise InputError(
            "No fixation was found on any image, which is suspect. Check --px-per-deg, --screen "
            "and --image-at, and that --images holds the images that were shown."
        )
    viewed, fixated = (
        set(map(tuple, t[_VIEWING].drop_duplicates().to_numpy())) for t in (table, fixations)
    )
    left_over = {
        "observers_not_in_groups": unlisted,
        "observers_without_gaze": [
            n for n in groups if groups[n] and n not in {v[0] for v in fixated}
        ],
        "images_without_gaze": sorted(set(stimuli["stimulus"]) - set(fixations["stimulus"])),
        "trials_without_fixations": [" ".join(viewing) for viewing in sorted(viewed - fixated)],
    }
    return Reference(fixations, samples, left_over)


def _with_listed_names(
    exports: Sequence[Export], groups: Mapping[str, str]
) -> tuple[list[Export], list[str]]:
    """Call each observer as the groups do. Leave out and return those who are not among them."""
    named, unlisted = [], []
    taken: dict[str, str] = {}
    for export in exports:
        table, names = export.table, {}
        if "stimulus" not in table or (table["stimulus"] == "").any():
            raise InputError(
                f"{export.path} does not say which image each trial showed. Name the column "
                "that does with --column stimulus=NAME, or the one image with --stimulus NAME."
            )
        observers = list(table["observer"].unique())
        for observer in observers:
            clues = [export.path.stem, export.path.resolve().parent.name] * (len(observers) == 1)
            # The 2 in Recording2.tsv is not observer 2, if the file names somebody else.
            wordy = [name for name in groups if not (name.isdigit() and export.names_observer)]
            matches = listed_as(observer, groups), *(listed_as(clue, wordy) for clue in clues)
            found = next(filter(None, matches), [])
            if len(found) > 1:
                raise InputError(
                    f"'{observer}' in {export.path} could be {' or '.join(found)} of --groups. "
                    "Write the name there exactly as it is here."
                )
            if not found or not groups[found[0]]:
                unlisted.append(observer)
                continue
            name = names[observer] = found[0]
            # Files such as P1_block1 and P1_block2 are one person's. E1 and N1 are not both '1'.
            if taken.setdefault(name, observer) != observer and (
                export.names_observer or name.isdigit()
            ):
                raise InputError(
                    f"Both '{taken[name]}' and '{observer}' could be '{name}' of --groups. "
                    "Give each a row there, with the name written exactly."
                )
        if names:
            own = table[table["observer"].isin(names)]
            named.append(with_table(export, own.assign(observer=own["observer"].map(names))))
    if not named:
        raise InputError(
            f"None of the exports' observers ({listing(unlisted)}) has a group in --groups, "
            f"which lists {listing(groups)}. Use the same names in both."
        )
    if guessed := [f"'{theirs}' as '{name}'" for name, theirs in taken.items() if name != theirs]:
        log.warning(f"Taking {listing(guessed, 50)}.")
    return named, list(dict.fromkeys(unlisted))


def _within(export: Export, window_ms: tuple[float, float]) -> Export:
    """Keep the samples in the window, or the fixations that start in it."""
    table = export.table
    if export.kind == "samples" and not export.times_from_trial_start:
        trials = table.groupby([name for name in LABELS if name in table], observed=True)
        table = table.assign(t_ms=table["t_ms"] - trials["t_ms"].transform("min"))
    if window_ms == (-inf, inf):
        return with_table(export, table)
    times_ms = table.get("t_ms" if export.kind == "samples" else "onset_ms")
    if times_ms is None or times_ms.isna().any():
        raise InputError(
            f"{export.path} does not say when each fixation began, so it cannot be cut to a time "
            "window. Export it with timestamps, or leave out --from-ms and --to-ms."
        )
    return with_table(export, table[times_ms.between(*window_ms, inclusive="left")])
