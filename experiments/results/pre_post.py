"""The viewings of the scored phases, and which of them count."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from experiments.protocol.settings import Protocol
from experiments.results.primary_test import list_scored_phases
from experiments.results.recorded_session import RecordedSession
from experiments.results.simulated_learning import read_learning
from experiments.results.validations import measure_drift_deg
from experiments.results.viewings import MARKS, Viewing, find_viewings
from highlighter.recording.model import NOT_RUN

NOT_IN_REFERENCE = "the reference lacks experts or novices on this stimulus"

ATTEMPT_LABELS = (
    "observer",
    "source",
    "condition",
    "trainer",
    "phase",
    "set",
    "block",
    "trial",
    "attempt",
    "stimulus",
)


class PrePostViewing(NamedTuple):
    viewing: Viewing
    slot: int
    learning: str  # A simulated participant's `--learning`.
    drift_deg: float  # The error at the cross before it.
    accuracy_deg: float  # The error in the validation after its phase.


def find_pre_post_viewings(
    session: RecordedSession, today: Protocol, scorable: Collection[str], filter_name: str
) -> list[PrePostViewing]:
    """Return every attempt at a trial of a test. `today` is the study's protocol as it is now."""
    recording = session.recording
    trials = recording.trials[
        recording.trials["phase"].isin(list_scored_phases(session.protocol, today))
    ]
    viewings = [
        each
        if each.reason or each.labels.stimulus in scorable
        else replace(each, reason=NOT_IN_REFERENCE)
        for each in find_viewings(session.finder, trials, filter_name)
    ]
    learning = read_learning(recording)
    drift_deg = measure_drift_deg(recording)
    return [
        PrePostViewing(
            each,
            session.slot,
            learning,
            drift_deg.get((each.labels.trial, each.labels.attempt), math.nan),
            session.validations.accuracy_after_deg.get(each.labels.phase, math.nan),
        )
        for each in _drop_partners(viewings, today.primary_phases)
    ]


def tabulate_trials(viewings: Sequence[PrePostViewing]) -> pd.DataFrame:
    """Return one row for each viewing: its labels, its quality, and any reason to leave it out."""
    return pd.DataFrame(
        {
            **viewing.labels.select((*ATTEMPT_LABELS, "status", *MARKS)),
            "slot": slot,
            "learning": learning,
            "drift_deg": drift_deg,
            "accuracy_deg": accuracy_deg,
            "fixations": len(viewing.fixations),
            **viewing.quality._asdict(),
            "reason": viewing.reason,
        }
        for viewing, slot, learning, drift_deg, accuracy_deg in viewings
    )


def _drop_partners(viewings: list[Viewing], phases: Collection[str]) -> list[Viewing]:
    """Drop each viewing in the two primary `phases` whose partner in the other is dropped.

    They must rest on the same stimuli. Only a trial's last attempt can be a partner. Any other test
    is paired when it is compared, so what it lacks costs these two nothing.
    """
    last_attempts = {v.labels.trial: v for v in viewings if v.labels.phase in phases}
    dropped = {(v.labels.stimulus, v.labels.block): v for v in last_attempts.values() if v.reason}
    paired = []
    for viewing in viewings:
        labels = viewing.labels
        partner = dropped.get((labels.stimulus, labels.block))
        if partner and not viewing.reason and viewing is last_attempts.get(labels.trial):
            fate = NOT_RUN if partner.reason == NOT_RUN else "dropped"
            paired.append(
                replace(
                    viewing, reason=f"the same image was {fate} in the phase {partner.labels.phase}"
                )
            )
        else:
            paired.append(viewing)
    return paired
