"""Which rows make a trial, whose it is, and of which image."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from highlighter.errors import itemise
from highlighter.formats.model import ORIGINAL, TIME, NothingToImport, RawGaze
from highlighter.formats.names import get_file_stem, is_placeholder, strip_folders
from highlighter.formats.options import ImportOptions
from highlighter.formats.values import find_changes
from highlighter.tables import tidy_name
from highlighter.tables.image_names import respell_stimuli
from highlighter.tables.names import refuse_twins

# Samples may come a little out of order. A clock that goes back by more has started again.
_RESTART_MS = {"samples": 100, "fixations": 0}


def label_runs(gaze: RawGaze, options: ImportOptions) -> RawGaze:
    """Give each run an observer, a stimulus, a trial, and a `reason` if it is no trial."""
    gaze = gaze if gaze.is_plain else _split_at_restarts(gaze)
    runs = gaze.runs.copy()
    blank = pd.Series("", runs.index)
    name = get_file_stem(Path(gaze.source))
    runs["observer"] = runs.get("observer", blank).replace("", name)
    media = runs.get("media", blank)
    stimuli = runs.get("stimulus", blank).mask(runs.get("stimulus", blank) == "", media)
    runs["reason"] = ""
    if not gaze.is_plain:
        stimuli = stimuli.map(strip_folders(stimuli.unique()))
        is_setup = stimuli.map(is_placeholder).astype(bool)
        runs.loc[is_setup, "reason"] = "rows of '" + stimuli + "'"
        for labels in (runs.get("trial", blank), stimuli.mask(is_setup, "")):
            if (labels != "").any():
                runs.loc[(labels == "") & ~is_setup, "reason"] = "rows between trials"
        if is_setup.any() and "start_ms" not in runs:
            # The program labels what it shows, so nothing was shown in the rows that it left blank.
            unnamed = (stimuli == "") & (options.stimulus is None)
            runs.loc[unnamed, "reason"] = "rows between trials"
    if options.stimulus:
        unnamed = (stimuli == "") & (runs["reason"] == "")
        runs["is_named_by_option"] = unnamed
        stimuli = stimuli.mask(unnamed, tidy_name(options.stimulus))
    runs["stimulus"] = stimuli
    if not gaze.is_plain:
        _number_trials(runs)
        runs = runs.drop(columns="recording", errors="ignore")  # `trial` now tells them apart.
    if options.images is not None and not options.keep_all:
        _match_images(runs, media, options, gaze.source)
    elif options.images is not None:  # No row is left out, but positions on an image need its size.
        sized = runs.assign(reason="all")
        _match_images(sized, media, options, gaze.source)
        runs[ORIGINAL] = sized[ORIGINAL].fillna(runs.reindex(columns=ORIGINAL))
    return replace(gaze, runs=runs)


def keep_trials(gaze: RawGaze) -> RawGaze:
    """Leave out the rows that are of no trial, and count time from each trial's start."""
    runs, kind = gaze.runs, gaze.format.kind
    if TIME[kind] in gaze.rows and not gaze.is_plain and not gaze.format.onsets_restart:
        gaze = _count_from_trial_start(gaze)
    counts = pd.Series(np.bincount(gaze.rows["run"], minlength=len(runs)))
    reasons = counts.groupby(runs["reason"], sort=False).sum().drop("", errors="ignore")
    left_out = {
        **gaze.left_out,
        **{str(why): int(count) for why, count in reasons.items() if count},
    }
    is_kept = (runs["reason"] == "").to_numpy()[gaze.rows["run"]]
    if not is_kept.any():
        lacks_images = "lacks_image" in runs and counts[runs["lacks_image"]].any()
        check = "Check the images' names. " if lacks_images else ""
        raise NothingToImport(
            f"{gaze.source} holds no trial, only "
            f"{itemise(f'{count:,} {why}' for why, count in left_out.items())}. "
            f"{check}To keep all its {kind}, in screen pixels, add --all."
        )
    rows = gaze.rows if is_kept.all() else gaze.rows[is_kept].reset_index(drop=True)
    gaze = replace(gaze, rows=rows, left_out=left_out)
    if kind == "fixations":
        gaze = gaze.leave_out(rows["x"].isna().to_numpy(), "fixations with no position")
        if gaze.rows.empty:
            raise NothingToImport(
                f"No fixation in the trials of {gaze.source} has both x and y. "
                "Export it again with its positions."
            )
    return gaze


def _count_from_trial_start(gaze: RawGaze) -> RawGaze:
    rows, runs, time = gaze.rows, gaze.runs, TIME[gaze.format.kind]
    firsts = rows[time].groupby(rows["run"]).min().reindex(runs.index)
    starts = runs.get("start_ms", firsts).fillna(firsts).groupby(runs["viewing"]).transform("min")
    since_ms = rows[time] - starts.to_numpy()[rows["run"]]
    return gaze.assign(**{time: since_ms if gaze.has_exact_times else since_ms.round(4)})


def _split_at_restarts(gaze: RawGaze) -> RawGaze:
    """Make each run one unbroken stretch of rows, and start a new one where the clock restarts."""
    rows, kind = gaze.rows, gaze.format.kind
    restarts = np.zeros(len(rows), bool)
    if TIME[kind] in rows:
        restarts[1:] = np.diff(rows[TIME[kind]]) < -_RESTART_MS[kind]
    starts = restarts | (np.diff(rows["run"], prepend=-1) != 0)
    runs = gaze.runs.iloc[rows["run"].to_numpy()[starts]].reset_index(drop=True)
    gaze = gaze.assign(run=(np.cumsum(starts) - 1).astype(np.int32))
    return replace(gaze, runs=runs.assign(restarts=restarts[starts]))


def _number_trials(runs: pd.DataFrame) -> None:
    """Keep the file's own labels of trials, else count each observer's from 1."""
    identity = runs.filter(["observer", "recording", "stimulus", "trial", "start_ms"])
    runs["viewing"] = np.cumsum(find_changes(identity) | runs["restarts"].to_numpy())
    trials = runs[runs["reason"] == ""].drop_duplicates("viewing").set_index("viewing")
    counted = (trials.groupby("observer").cumcount() + 1).astype(str)
    labels = trials.get("trial", counted).mask(trials.get("trial", counted) == "", counted)
    viewed = [trials[name] for name in ("observer", "stimulus", "period") if name in trials]
    repeat = labels.groupby([*viewed, labels]).cumcount()
    labels = labels.mask(repeat > 0, labels + "#" + (repeat + 1).astype(str))
    runs["trial"] = runs["viewing"].map(labels.to_dict().get).fillna("")


def _match_images(
    runs: pd.DataFrame, media: "pd.Series[str]", options: ImportOptions, source: str
) -> None:
    """Call each stimulus by its image's name, and give it that image's size."""
    images = options.images or {}
    # Two spellings of one name would both be taken for the same image.
    refuse_twins(runs["stimulus"][runs["reason"] == ""].unique(), "stimulus", source)
    matches = []
    for names in (media, runs["stimulus"]):
        short = strip_folders(names.unique())
        found = respell_stimuli(short.values(), images)
        matches.append(names.map({n: found[s] or "" for n, s in short.items()}))
    image = matches[0].mask(matches[0] == "", matches[1])
    unknown = (image == "") & (runs["stimulus"] != "") & (runs["reason"] == "")
    runs["lacks_image"] = unknown
    runs.loc[unknown, "reason"] = "rows of '" + runs["stimulus"] + "', which is not in --images"
    runs["stimulus"] = image.mask(image == "", runs["stimulus"])
    runs[ORIGINAL] = np.array([images.get(name, (np.nan, np.nan)) for name in image], float)
