"""How fast a study's cued participants go, so that those without cues can look for as long."""

from contextlib import suppress

import pandas as pd

from experiments.compiling import Paces
from experiments.participants import REAL, Entry, is_withdrawn, read_register
from experiments.study import Study
from highlighter.errors import InputError
from highlighter.recording.model import COMPLETED, Recording
from highlighter.recording.store import load_outline

_MOST_SESSIONS = 12  # Enough for a steady mean, and quick to open.


def is_uncued(study: Study, entry: Entry) -> bool:
    return study.assigner.condition(entry.arrival).scanpaths == "none"


def paces(study: Study, entry: Entry) -> Paces:
    """Return the means of the nearest finished sessions with the same trainers' own scanpaths."""
    if not is_uncued(study, entry):
        return {}
    wanted = study.assigner.condition(entry.arrival).trainers, "own"
    peers = [
        peer
        for peer in read_register(study)
        for condition in [study.assigner.condition(peer.arrival)]
        if (condition.trainers, condition.scanpaths) == wanted
        and (peer.source == REAL) == (entry.source == REAL)
        and study.recording_path(peer.participant).exists()
        and not is_withdrawn(study, peer.participant)
    ]
    peers.sort(key=lambda peer: abs(peer.arrival - entry.arrival))
    found = []
    for peer in peers[:_MOST_SESSIONS]:
        with suppress(InputError):  # The checks have named it, and it must keep nobody waiting.
            found.append(_cued_steps(load_outline(study.recording_path(peer.participant))))
    if not found:
        return {}
    sums = pd.concat(found).groupby(["phase", "block"])[["offset_ms", "onset_ms", "cues"]].sum()
    ms_per_cue = (sums["offset_ms"] - sums["onset_ms"]) / sums["cues"]
    return dict(zip(sums.index, ms_per_cue, strict=True))


def _cued_steps(recording: Recording) -> pd.DataFrame:
    done = recording.trials[recording.trials["status"] == COMPLETED]
    shown = recording.events[recording.events["event"] == "cue_shown"]
    cues = shown.groupby(["trial", "attempt", "step"]).size().reset_index(name="cues")
    return recording.steps.merge(cues).merge(done[["trial", "attempt", "phase", "block"]])
