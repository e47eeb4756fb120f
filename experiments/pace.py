"""How fast a study's cued participants go, so that those without cues can look for as long."""

from experiments.participants import REAL, Entry, is_withdrawn, read_register
from experiments.study import Study
from highlighter.recording.model import COMPLETED
from highlighter.recording.store import load_outline

_MOST_SESSIONS = 12  # Enough for a steady mean, and quick to open.


def is_uncued(study: Study, entry: Entry) -> bool:
    return study.assigner.condition(entry.arrival).scanpaths == "none"


def ms_per_cue(study: Study, entry: Entry) -> float | None:
    """Return the mean over the nearest finished sessions with the same trainers' own scanpaths."""
    if not is_uncued(study, entry):
        return None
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
    viewed_ms, cues = 0.0, 0
    for peer in peers[:_MOST_SESSIONS]:
        recording = load_outline(study.recording_path(peer.participant))
        done = recording.trials[recording.trials["status"] == COMPLETED][["trial", "attempt"]]
        shown = recording.events[recording.events["event"] == "cue_shown"].merge(done)
        steps = recording.steps.merge(shown[["trial", "attempt", "step"]].drop_duplicates())
        viewed_ms += (steps["offset_ms"] - steps["onset_ms"]).sum()
        cues += len(shown)
    return viewed_ms / cues if cues else None
