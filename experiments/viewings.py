"""A recording's pre and post trials: cleaned, filtered, and dropped where the paper drops them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from experiments.protocol import TEST_PHASES
from highlighter.fixations import roads2016
from highlighter.fixations.trial import trial_fixations
from highlighter.recording.model import COMPLETED, NOT_RUN, Recording
from highlighter.trackers.base import GAZE_COLUMNS

_TRIAL_LABELS = ("phase", "set", "block", "trial", "attempt", "stimulus", "status")


@dataclass
class Viewing:
    """One attempt at one trial."""

    labels: dict[str, Any]
    fixations: NDArray[np.float64] = field(
        default_factory=lambda: np.empty((0, len(roads2016.COLUMNS)))
    )
    share_valid: float = np.nan
    share_off: float = np.nan
    reason: str = ""  # Why it is left out of the scores.


def scored_viewings(recording: Recording, scorable: set[str]) -> list[Viewing]:
    session, trials = recording.session, recording.trials
    person = {"observer": session["participant"]}
    person |= {name: session[name] for name in ("source", "condition", "trainer")}
    images = recording.images.set_index("stimulus").to_dict("index")
    launches = recording.launches.set_index("launch").to_dict("index")
    shown = recording.steps[recording.steps["shows"] == "image"]
    key = ["trial", "attempt"]
    steps = shown.drop_duplicates(key).set_index(key).to_dict("index")
    samples = {
        launch: np.asfortranarray(rows.sort_values("t_ms", kind="stable")[list(GAZE_COLUMNS)])
        for launch, rows in recording.samples[["launch", *GAZE_COLUMNS]].groupby("launch")
    }

    viewings = []
    tests = trials[trials["phase"].isin(TEST_PHASES) & (trials["kind"] == "stimulus")]
    for trial in tests.to_dict("records"):
        viewing = Viewing(person | {name: trial[name] for name in _TRIAL_LABELS})
        viewings.append(viewing)
        if trial["status"] != COMPLETED:
            viewing.reason = trial["status"]
            continue
        step, image = steps[trial["trial"], trial["attempt"]], images[trial["stimulus"]]
        launch = launches[trial["launch"]]
        gaze, viewing.fixations = trial_fixations(
            samples.get(trial["launch"], np.empty((0, len(GAZE_COLUMNS)))),
            (step["onset_ms"], step["offset_ms"]),
            (step["image_left_px"], step["image_top_px"]),
            (image["width"], image["height"]),
            launch["px_per_deg"],
            launch["tracker_rate_hz"],
        )
        viewing.share_valid, viewing.share_off = gaze.share_valid, gaze.share_off
        viewing.reason = gaze.fault or _other_fault(viewing, scorable)
    _drop_partners(viewings)
    return viewings


def _other_fault(viewing: Viewing, scorable: set[str]) -> str:
    if not len(viewing.fixations):
        return "no fixations found: the gaze may be too noisy for the filter"
    if viewing.labels["stimulus"] not in scorable:
        return "the reference lacks experts or novices on this stimulus"
    return ""


def _drop_partners(viewings: list[Viewing]) -> None:
    """Pre and post must rest on the same stimuli. Only a trial's last attempt counts."""
    last_attempts = {viewing.labels["trial"]: viewing for viewing in viewings}.values()
    dropped = {_pair(viewing): viewing for viewing in last_attempts if viewing.reason}
    for viewing in last_attempts:
        if not viewing.reason and (partner := dropped.get(_pair(viewing))):
            fate = NOT_RUN if partner.reason == NOT_RUN else "dropped"
            viewing.reason = f"its {partner.labels['phase']} partner was {fate}"


def _pair(viewing: Viewing) -> tuple[str, int]:
    return viewing.labels["stimulus"], viewing.labels["block"]
