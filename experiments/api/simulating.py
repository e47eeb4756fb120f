"""`simulate`."""

from dataclasses import dataclass
from numbers import Real
from pathlib import Path

from experiments.simulation import DEFAULT_LEARNING, MOST_PARTICIPANTS, weaknesses
from experiments.simulation.sessions import simulate_sessions
from experiments.study.folder import Study
from highlighter.arguments import as_path, as_seed, require_whole_number
from highlighter.errors import InputError
from highlighter.notes import Result, carries_notes, notes_for
from highlighter.progress import show_progress

add_note = notes_for(__name__)

_PER_CONDITION, _READERS = 12, 20


@dataclass(frozen=True)
class SimulatedSessions(Result):
    """The sessions that `simulate` added. They are no evidence about people.

    Attributes
    ----------
    study, sessions : Path
        The study's folder, and the folder of its recordings.
    participants : list of str
        The new participants' codes.
    learning : float
        As given.
    planted : dict of str to tuple of str, or None
        Each new reader's weak clusters. It is None unless the study records a reference and has
        clusters.
    """

    study: Path
    sessions: Path
    participants: list[str]
    learning: float
    planted: dict[str, tuple[str, ...]] | None


@carries_notes
def simulate(
    study: str | Path,
    *,
    participants: int | None = None,
    learning: float = DEFAULT_LEARNING,
    seed: int = 0,
    until_visit: int | None = None,
) -> SimulatedSessions:
    """Add simulated sessions to a study, with no window, as `highlighter simulate` does.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    participants : int, optional
        How many to add, up to 10,000. Without it, 12 for each condition, or 20 readers.
    learning : float
        How much they learn from cues and from feedback, from 0 (not at all) to 1.
    seed : int
        The same seed gives the same sessions.
    until_visit : int, optional
        Stop after this visit. A later call takes these participants further before it adds others.

    Returns
    -------
    SimulatedSessions
    """
    if not (isinstance(learning, Real) and 0 <= learning <= 1):
        raise InputError("--learning must be a number from 0 to 1.")
    if participants is not None:
        require_whole_number("participants", participants, 1, MOST_PARTICIPANTS)
    opened, learning = Study.open(as_path("study", study)), float(learning)
    protocol = opened.protocol
    if until_visit is not None:
        require_whole_number("until_visit", until_visit, 1, len(protocol.schedule))
        until_visit = int(until_visit)
    usual = _READERS if protocol.default_group else _PER_CONDITION
    count = participants or usual * len(protocol.conditions)
    finishing = simulate_sessions(opened, count, as_seed(seed), learning, until_visit)
    codes = list(show_progress(finishing, "Simulating", count))

    planted = None
    if opened.clusters and not protocol.is_training_study:
        planted = {code: weaknesses.read_planted_clusters(opened, code) or () for code in codes}
    elif protocol.default_group:
        add_note(f"There is no {opened.clusters_path}, so these readers have no weak clusters.")
    return SimulatedSessions(opened.folder, opened.sessions, codes, learning, planted)
