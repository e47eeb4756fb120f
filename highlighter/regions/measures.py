"""Time to first fixation, dwell, fixations and visits, for each trial and region."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from highlighter.aliases import Floats, Indices
from highlighter.notes import notes_for
from highlighter.regions.model import Regions

add_note = notes_for(__name__)

MEASURES = ("first_fixation_ms", "dwell_ms", "fixations", "visits")


def tabulate_regions(
    fixations: pd.DataFrame, regions: Regions, keys: Sequence[str], margin_deg: float = 0
) -> pd.DataFrame:
    """Return `keys`, `region` and `MEASURES` for each trial and each region of its stimulus.

    `keys` are the columns that name a trial, with `observer` and `stimulus` among them. Trials
    keep the order in which they first appear.
    """
    trial = _number_trials(fixations, keys)
    onset_ms = fixations.reindex(columns=["onset_ms"]).to_numpy(np.float64)[:, 0]
    order = _order_in_time(trial, onset_ms)
    trial, onset_ms = trial[order], onset_ms[order]
    x, y, duration_ms = (
        fixations[name].to_numpy(np.float64)[order] for name in ("x", "y", "duration_ms")
    )
    trials = fixations[list(keys)].iloc[order[np.diff(trial, prepend=-1) != 0]]
    _note_repeats(trials, trial, onset_ms, duration_ms)
    codes, stimuli = trials["stimulus"].factorize()
    shown = pd.Categorical.from_codes(codes[trial], stimuli)
    hits = regions.find_hits(shown, x, y, margin_deg)

    # The table has a block of rows for each trial, in which each region has its place.
    own = [regions.indices.get(stimulus, []) for stimulus in stimuli]
    sizes = np.array([len(each) for each in own], np.intp)
    listed = np.array([index for each in own for index in each], np.intp)
    place_of = np.zeros(len(regions.all), np.intp)
    place_of[listed] = _count_within(sizes)
    blocks = sizes[codes]
    row = (blocks.cumsum() - blocks)[trial[hits.points]] + place_of[hits.regions]
    region = listed[(sizes.cumsum() - sizes)[codes].repeat(blocks) + _count_within(blocks)]

    is_first = np.diff(row, prepend=-1) != 0
    starts_visit = is_first | (np.diff(hits.points, prepend=-1) != 1)
    first_ms = np.full(len(region), np.nan)
    first_ms[row[is_first]] = onset_ms[hits.points[is_first]]
    table: pd.DataFrame = trials.iloc[np.arange(len(trials)).repeat(blocks)].reset_index(drop=True)
    return table.assign(
        region=pd.Index([each.name for each in regions.all]).take(region),
        first_fixation_ms=first_ms,
        dwell_ms=np.bincount(row, duration_ms[hits.points], len(region)).astype(np.float64),
        fixations=np.bincount(row, minlength=len(region)),
        visits=np.bincount(row[starts_visit], minlength=len(region)),
    )


def _number_trials(fixations: pd.DataFrame, keys: Sequence[str]) -> Indices:
    groups = fixations.groupby(list(keys), sort=False, dropna=False, observed=True)
    return np.asarray(groups.ngroup(), np.intp)


def _order_in_time(trial: Indices, onset_ms: Floats) -> Indices:
    """Return the rows by trial and onset. A trial that lacks any onset keeps its rows' order."""
    lacks_onset = np.bincount(trial, np.isnan(onset_ms))[trial] > 0
    # Complex numbers sort by their real part first, and faster than np.lexsort does.
    return np.argsort(trial + 1j * np.where(lacks_onset, 0, onset_ms), kind="stable")


def _note_repeats(
    trials: pd.DataFrame, trial: Indices, onset_ms: Floats, duration_ms: Floats
) -> None:
    """Note the trials in which a fixation starts before the last is half over."""
    is_early = (np.diff(trial) == 0) & (np.diff(onset_ms) < duration_ms[:-1] / 2)
    if len(mixed := np.unique(trial[1:][is_early])):
        observer, stimulus = trials.iloc[mixed[0]][["observer", "stimulus"]]
        add_note(
            f"Fixations overlap in time in {len(mixed):,} of {len(trials):,} trials, for example "
            f"for {observer} on {stimulus}. If someone saw an image twice, both viewings are now "
            "measured as one. To separate them, add a column `trial`."
        )


def _count_within(sizes: Indices) -> Indices:
    """Return 0, 1, 2, 0, 1 for the sizes 3 and 2."""
    return np.asarray(np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes))
