"""Finding stares: runs of successive fixations that stay in one place."""

import numpy as np
import pandas as pd

from highlighter.aliases import Indices
from highlighter.expertise.ways import STARE_STEP_DEG


def measure_run_lengths(fixations: pd.DataFrame, stimuli: pd.DataFrame) -> Indices:
    """Return, for each fixation, how many in a row were in its place. It is 1 outside a stare.

    The column `viewing` numbers the trials. Without onsets, rows are in the order of time.
    """
    viewings = fixations["viewing"].to_numpy()
    onsets_ms = fixations["onset_ms"] if "onset_ms" in fixations else np.zeros(len(fixations))
    order = np.lexsort((onsets_ms, viewings))
    scales = stimuli.set_index("stimulus")["px_per_deg"].reindex(fixations["stimulus"])
    points_deg = (fixations[["x", "y"]].to_numpy(float) / scales.to_numpy(float)[:, None])[order]
    stays = np.zeros(len(order), bool)
    stays[1:] = np.hypot(*np.diff(points_deg, axis=0).T) < STARE_STEP_DEG
    stays[1:] &= np.diff(viewings[order]) == 0
    runs = np.cumsum(~stays)
    lengths: Indices = np.empty_like(order)
    lengths[order] = np.bincount(runs)[runs]
    return lengths
