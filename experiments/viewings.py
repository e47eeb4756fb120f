"""A recording's viewings: cleaned, filtered, and dropped where the paper drops them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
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


def viewings_of(recording: Recording, trials: pd.DataFrame, shows: str = "image") -> list[Viewing]:
    """Return, for each of these trials, the gaze on its first step that `shows` this."""
    session = recording.session
    person = {"observer": session["participant"]}
    person |= {name: session.get(name, "") for name in ("source", "condition", "trainer")}
    images = recording.images.set_index("stimulus").to_dict("index")
    launches = recording.launches.set_index("launch").to_dict("index")
    shown = recording.steps[recording.steps["shows"] == shows]
    key = ["trial", "attempt"]
    steps = shown.drop_duplicates(key).set_index(key).to_dict("index")
    samples = {
        launch: np.asfortranarray(rows.sort_values("t_ms", kind="stable")[list(GAZE_COLUMNS)])
        for launch, rows in recording.samples[["launch", *GAZE_COLUMNS]].groupby("launch")
    }

    viewings = []
    for trial in trials[trials["kind"] == "stimulus"].to_dict("records"):
        viewing = Viewing(person | {name: trial[name] for name in _TRIAL_LABELS})
        if trial["status"] != COMPLETED:
            viewing.reason = trial["status"]
        elif step := steps.get((trial["trial"], trial["attempt"])):
            image, launch = images[trial["stimulus"]], launches[trial["launch"]]
            gaze, viewing.fixations = trial_fixations(
                samples.get(trial["launch"], np.empty((0, len(GAZE_COLUMNS)))),
                (step["onset_ms"], step["offset_ms"]),
                (step["image_left_px"], step["image_top_px"]),
                (image["width"], image["height"]),
                launch["px_per_deg"],
                launch["tracker_rate_hz"],
            )
            viewing.share_valid, viewing.share_off = gaze.share_valid, gaze.share_off
            viewing.reason = gaze.fault
            if not gaze.fault and not len(viewing.fixations):
                viewing.reason = "no fixations found: the gaze may be too noisy for the filter"
        else:
            continue
        viewings.append(viewing)
    return viewings


def scored_viewings(recording: Recording, scorable: set[str]) -> list[Viewing]:
    viewings = viewings_of(recording, recording.trials[recording.trials["phase"].isin(TEST_PHASES)])
    for viewing in viewings:
        if not viewing.reason and viewing.labels["stimulus"] not in scorable:
            viewing.reason = "the reference lacks experts or novices on this stimulus"
    _drop_partners(viewings)
    return viewings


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
