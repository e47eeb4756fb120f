"""Whether a study comes back whole from its BIDS export."""

import numpy as np
import pandas as pd

from experiments import find_fixations
from experiments.results.cohort import map_included_sessions
from experiments.results.observers import find_all_viewings
from experiments.results.viewings import find_viewings, tabulate_fixations
from highlighter import import_gaze

LABELS = ["observer", "trial", "stimulus", "phase", "set", "source", "after_cross"]
NUMBERS = ["onset_ms", "duration_ms", "x", "y"]


def require_same_fixations(study, dataset, folder, filter_name="default"):
    """Import it with no option, and compare its fixations with those of the recordings."""

    def tabulate(session):
        if study.protocol.is_training_study:
            viewings = find_viewings(session.finder, session.recording.trials, filter_name)
        else:
            viewings = find_all_viewings(session, filter_name)
        # A viewing with poor gaze is not scored, but it is imported.
        kept = [type(each)(each.labels, each.fixations) for each in viewings if len(each.fixations)]
        return tabulate_fixations(kept, labels)

    labels = LABELS if study.protocol.is_training_study else [*LABELS, "group", "period"]
    own = pd.concat([each for each in map_included_sessions(study, tabulate) if len(each)])
    imported = import_gaze(dataset, output=folder / "samples.parquet")
    found = find_fixations(folder / "samples.parquet", filter=filter_name).table
    found, own = (
        each.astype(dict.fromkeys(labels, str)).sort_values([*labels, "onset_ms"])
        for each in (found, own)
    )
    assert len(own) > 5
    assert found[labels].to_numpy().tolist() == own[labels].to_numpy().tolist()
    np.testing.assert_allclose(found[NUMBERS], own[NUMBERS].astype(float), atol=0.01, rtol=0)
    return imported
