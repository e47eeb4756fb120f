"""Making a reference of exports and a table of their observers' groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from highlighter.bids import participants
from highlighter.errors import InputError
from highlighter.expertise.reference import WHOLE_IMAGE_PERIOD, is_on_image
from highlighter.fixations.detection import find_fixations
from highlighter.fixations.plausibility import list_implausibilities
from highlighter.fixations.quality import find_trial_faults
from highlighter.fixations.splitting import split_trials
from highlighter.formats.batch import join_exports, replace_table
from highlighter.formats.model import TIME
from highlighter.formats.observers import name_as_in_groups
from highlighter.formats.reading import Export
from highlighter.notes import notes_for
from highlighter.tables import Kind, Schema, read_table
from highlighter.tables.labels import VIEWING, fold_into_trial, list_label_columns
from highlighter.tables.marks import require_image_pixels
from highlighter.tables.missing import blank_placeholders
from highlighter.tables.positions import require_plausible_positions
from highlighter.tables.predicted import refuse_predicted

add_note = notes_for(__name__)

GROUPS = Schema(
    {"observer": Kind.NAME, "group": Kind.LABEL},
    ("group",),
    unique="observer",
    aliases={"observer": participants.ID},
)
_SOON_MS = 1000  # A first fixation starts within this of its trial's start.


@dataclass(frozen=True)
class ReferenceSummary:
    """What a reference that was made of exports holds, and what did not go into it.

    Attributes
    ----------
    fixations : int
        How many there are.
    filter : str or None
        The filter that found them, or None if they came ready-made.
    observers : dict
        The number of observers in each group.
    stimuli : int
        The number of images that have fixations.
    observers_not_in_groups, observers_without_gaze, images_without_gaze : list of str
        The names that were left over on either side.
    trials_without_fixations, trials_left_out_for_poor_gaze : list of str
        Each trial's observer, stimulus and label, and what was wrong with its gaze.
    """

    fixations: int
    filter: str | None
    observers: dict[str, int]
    stimuli: int
    observers_not_in_groups: list[str]
    observers_without_gaze: list[str]
    images_without_gaze: list[str]
    trials_without_fixations: list[str]
    trials_left_out_for_poor_gaze: list[str]


@dataclass(frozen=True)
class ImportedReference:
    fixations: pd.DataFrame
    samples: pd.DataFrame | None  # None if the exports held fixations.
    summary: ReferenceSummary


def read_groups(path: Path, columns: Mapping[str, str], encoding: str | None) -> dict[str, str]:
    """Return each observer's group. Those with none are not part of the reference."""
    table = read_table(path, GROUPS, columns=columns, encoding=encoding)
    if "group" not in table:
        raise InputError(f"{path} has no column group. Add it, or give --column group=NAME.")
    known = participants.read_participants(path.parent)  # Our export calls sub-P01 by the code P01.
    observers = [known.get(name, {}).get("observer", name) for name in table["observer"]]
    return dict(zip(observers, blank_placeholders(table["group"], "group"), strict=True))


def make_reference(
    exports: Sequence[Export],
    groups: Mapping[str, str],
    stimuli: pd.DataFrame,
    filter_name: str,
    window_ms: tuple[float, float],
) -> ImportedReference:
    """Join the exports of the observers who have a group, and find the fixations in samples.

    `stimuli` has `stimulus, width, height, px_per_deg`, by the names that the exports use.
    """
    if not window_ms[0] < window_ms[1]:
        raise InputError("The time window is empty. Give a --to-ms that is above --from-ms.")
    named, unlisted = name_as_in_groups(exports, groups)
    for export in named:
        refuse_predicted(export.table, str(export.path))
        require_image_pixels(export.table, str(export.path))
        if export.suspect:
            raise InputError(f"{export.path} is suspect. {export.suspect}")
    table = join_exports([_cut_to_window(export, window_ms) for export in named])
    if "trial" not in table:
        table["trial"] = "1"
    table = fold_into_trial(table.astype(dict.fromkeys(list_label_columns(table), str)))
    table = table.drop(columns="group", errors="ignore")
    table.insert(1, "group", table["observer"].map(groups))
    if table.empty:
        raise InputError(
            f"No gaze lies between {max(window_ms[0], 0):g} and {window_ms[1]:g} ms from a "
            "trial's start. Widen --from-ms and --to-ms."
        )

    if exports[0].kind == "samples":
        samples = _add_scale(table, stimuli)
        fixations, poor = _find_clean_fixations(samples, stimuli, filter_name)
        samples = samples[~_index_viewings(samples).isin(list(poor))].reset_index(drop=True)
    else:
        plausible = require_plausible_positions(table, stimuli, "the exports")
        samples, fixations, poor = None, plausible.assign(filter=""), {}
    if fixations.empty or not is_on_image(fixations, stimuli).any():
        raise InputError(
            "No fixation was found on any image, which is suspect. Check --px-per-deg, --screen "
            "and --image-at, and that --images holds the images that were shown."
        )
    viewed, fixated = (set(_index_viewings(each).unique()) for each in (table, fixations))
    with_gaze, by_group = set(fixations["observer"]), fixations.groupby("group")["observer"]
    summary = ReferenceSummary(
        fixations=len(fixations),
        filter=fixations["filter"].iloc[0] or None,
        observers={str(group): int(count) for group, count in by_group.nunique().items()},
        stimuli=fixations["stimulus"].nunique(),
        observers_not_in_groups=unlisted,
        observers_without_gaze=[name for name in groups if groups[name] and name not in with_gaze],
        images_without_gaze=sorted(set(stimuli["stimulus"]) - set(fixations["stimulus"])),
        trials_without_fixations=[" ".join(each) for each in sorted(viewed - fixated - set(poor))],
        trials_left_out_for_poor_gaze=[f"{' '.join(each)} ({why})" for each, why in poor.items()],
    )
    return ImportedReference(fixations, samples, summary)


def _index_viewings(table: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[list(VIEWING)])


def _add_scale(samples: pd.DataFrame, stimuli: pd.DataFrame) -> pd.DataFrame:
    of_image = samples["stimulus"].map(stimuli.set_index("stimulus")["px_per_deg"])
    scale = samples.get("px_per_deg", of_image).fillna(of_image)
    if scale.isna().any():
        raise InputError(
            "Fixations are found in degrees. Give --px-per-deg N: the screen's pixels per cm "
            "× the eyes' distance in cm / 57.3."
        )
    return samples.assign(px_per_deg=scale)


def _find_clean_fixations(
    samples: pd.DataFrame, stimuli: pd.DataFrame, filter_name: str
) -> tuple[pd.DataFrame, dict[tuple[str, ...], str]]:
    """Return the good viewings' fixations, and what is wrong with each of the others."""
    scales = samples.groupby("stimulus", as_index=False)[["px_per_deg"]].median()
    trials = split_trials(samples, stimuli=stimuli.drop(columns="px_per_deg").merge(scales))
    found = find_fixations(trials, filter_name)
    if suspect := list_implausibilities(trials, len(found)):
        raise InputError(f"The reference is suspect, and was not written. {' '.join(suspect)}")
    faults = pd.Series(find_trial_faults(trials), _index_viewings(trials.labels))
    if "period" in trials.labels:  # Only the period that is used can spoil a viewing.
        periods = trials.labels["period"]
        is_used = periods.isin([WHOLE_IMAGE_PERIOD, ""]) | (periods.nunique() == 1)
        faults = faults[is_used.to_numpy()]
    poor: dict[Any, str] = faults[faults != ""].to_dict()
    found = found[~_index_viewings(found).isin(list(poor))].reset_index(drop=True)
    if found.empty:
        first = next(iter(poor.values()))
        raise InputError(
            f"Every trial has poor gaze, which is suspect: the first has {first}. "
            "Check the tracking, --screen and --image-at."
        )
    return found, poor


def _count_from_trial_start(export: Export) -> pd.DataFrame:
    """Count a plain table's times from each trial's first row, unless its onsets do already."""
    table, time = export.table, TIME[export.kind]
    if export.times_from_trial_start or time not in table or table[time].isna().all():
        return table
    trials = table.groupby(list_label_columns(table), observed=True)[time]
    if export.kind == "fixations":
        if (trials.min().dropna() < _SOON_MS).mean() >= 0.75:
            return table
        add_note(f"{export.path}: onsets now count from each trial's first fixation.")
    return table.assign(**{time: table[time] - trials.transform("min")})


def _cut_to_window(export: Export, window_ms: tuple[float, float]) -> Export:
    """Keep the samples in the window, or the fixations that start in it."""
    table = _count_from_trial_start(export)
    if window_ms == (-inf, inf):
        return replace_table(export, table)
    times_ms = table.get(TIME[export.kind])
    if times_ms is None or times_ms.isna().any():
        raise InputError(
            f"{export.path} does not say when each fixation began, so it cannot be cut to a time "
            "window. Export it with timestamps, or leave out --from-ms and --to-ms."
        )
    return replace_table(export, table[times_ms.between(*window_ms, inclusive="left")])
