"""A recording's viewings: who looked at which image in which trial, and their gaze."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.protocol.phase_settings import HALVES
from experiments.results.step_fixations import FixationFinder, GazeQuality, StepKey
from highlighter.aliases import Floats
from highlighter.expertise.cross import AFTER_CROSS
from highlighter.expertise.identity import FROM_STUDY
from highlighter.expertise.reference import WHOLE_IMAGE_PERIOD
from highlighter.eyes import select_eye_px
from highlighter.fixations.filtering import COLUMNS
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.fixations.trial import stack_fixations
from highlighter.recording.model import COMPLETED, Recording, Row, list_rows
from highlighter.recording.old_formats import read_group
from highlighter.tracking.base import GAZE_COLUMNS

NO_GAZE = "no tracker"  # Why a viewing is left out, where nothing went wrong.
MARKS = (AFTER_CROSS, FROM_STUDY)  # What scoring must know of a viewing, in every table of gaze.

_NO_FIXATIONS = "no fixations found: the gaze may be too noisy for the filter"
_SAMPLE_LABELS = ("observer", "source", "condition", "phase", "set", "stimulus", "trial", *MARKS)
_PERIODS = {half: half for half in HALVES} | {"image": WHOLE_IMAGE_PERIOD}  # By what a step shows.


class ViewingLabels(NamedTuple):
    """Who viewed what, and when. Each field is named as its column in the tables of gaze."""

    observer: str
    source: str
    group: str  # Only in a study that records a reference.
    condition: str
    trainer: str
    phase: str
    set: str
    block: int
    trial: int
    attempt: int
    stimulus: str
    period: str  # Whether the whole image was up, or one of its halves.
    status: str
    after_cross: int  # 1 if a fixation cross came straight before it.
    from_study: int = 1

    def select(self, columns: Iterable[str]) -> dict[str, object]:
        """Return these labels as a row for a table."""
        return {name: getattr(self, name) for name in columns}


@dataclass(frozen=True, eq=False)
class Viewing:
    """The gaze on an image in one attempt at one trial."""

    labels: ViewingLabels
    fixations: Floats = field(default_factory=lambda: np.empty((0, len(COLUMNS))))
    quality: GazeQuality = field(default_factory=GazeQuality)
    reason: str = ""  # Why it is left out of the scores, or "" if it counts.


def find_viewings(
    finder: FixationFinder,
    trials: pd.DataFrame,
    filter_name: str = DEFAULT_FILTER,
    shows: str = "image",
) -> list[Viewing]:
    """Find the fixations of each of these trials, on its first step that `shows` this."""
    labelled = list(_label_viewings(finder.recording, trials, shows))
    found = iter(finder.find([key for _, key in labelled if key], filter_name))
    viewings = []
    for labels, key in labelled:
        if key is None:
            reason = NO_GAZE if labels.status == COMPLETED else labels.status
            viewings.append(Viewing(labels, reason=reason))
        else:
            fixations, quality, fault = next(found)
            reason = fault or ("" if len(fixations) else _NO_FIXATIONS)
            viewings.append(Viewing(labels, fixations, quality, reason))
    return viewings


def measure_shares_valid(finder: FixationFinder, trials: pd.DataFrame) -> list[float]:
    """Return the share of valid samples of each trial that has gaze, without finding fixations."""
    labelled = _label_viewings(finder.recording, trials, "image")
    images = (finder.shown[key] for _, key in labelled if key)
    return [image.clean_samples(image.select_samples()).share_valid for image in images]


def tabulate_fixations(viewings: Sequence[Viewing], columns: Sequence[str]) -> pd.DataFrame:
    """Return one row for each fixation of the viewings that count, with these labels in front."""
    if not viewings:
        return pd.DataFrame(columns=list(columns))
    # A viewing that is left out still gives each column its type.
    return stack_fixations(
        [(v.labels.select(columns), v.fixations[:0] if v.reason else v.fixations) for v in viewings]
    )


def tabulate_samples(recording: Recording) -> pd.DataFrame:
    """Return the completed viewings as a table of samples, in each image's pixels and time."""
    images, viewed = FixationFinder(recording).shown, []
    for labels, key in _label_viewings(recording, recording.trials, "image"):
        if key is not None:
            row = labels.select(_SAMPLE_LABELS) | {"px_per_deg": images[key].px_per_deg}
            viewed.append((row, images[key].select_samples()))
    return stack_samples(viewed)


def stack_samples(viewed: Sequence[tuple[Mapping[str, object], Floats]]) -> pd.DataFrame:
    """Return one row a sample, with its viewing's labels in front."""
    labels = pd.DataFrame([labels for labels, _ in viewed])
    table = labels.loc[labels.index.repeat([len(rows) for _, rows in viewed])]
    values = np.concatenate([rows for _, rows in viewed] or [np.empty((0, len(GAZE_COLUMNS)))])
    x, y = select_eye_px(values, "both").T
    return table.reset_index(drop=True).assign(
        **dict(zip(GAZE_COLUMNS, values.T, strict=True)), x=x, y=y
    )


def _label_viewings(
    recording: Recording, trials: pd.DataFrame, shows: str
) -> Iterator[tuple[ViewingLabels, StepKey | None]]:
    """Yield each trial's labels, and its step if it was completed with a tracker."""
    session = recording.session
    launches = list_rows(recording.launches, "launch", "tracker_rate_hz")
    rates_hz = {row["launch"]: row["tracker_rate_hz"] for row in launches}
    step_of: dict[tuple[int, int], Row] = {}
    last_shown: dict[tuple[int, int], str] = {}
    for step in list_rows(recording.steps, "trial", "attempt", "step", "shows"):
        attempt = step["trial"], step["attempt"]
        if step["shows"] == shows:
            step_of.setdefault(attempt, step | {"follows": last_shown.get(attempt)})
        last_shown[attempt] = step["shows"]
    for trial in (row for row in list_rows(trials) if row["kind"] == "stimulus"):
        step = step_of.get((trial["trial"], trial["attempt"]), {})
        labels = ViewingLabels(
            observer=session["participant"],
            source=session["source"],
            group=read_group(recording),
            condition=session["condition"],
            trainer=session["trainer"],
            phase=trial["phase"],
            set=trial["set"],
            block=trial["block"],
            trial=trial["trial"],
            attempt=trial["attempt"],
            stimulus=trial["stimulus"],
            period=_PERIODS[shows],
            status=trial["status"],
            after_cross=int(step.get("follows") == "cross"),
        )
        if trial["status"] != COMPLETED or not rates_hz[trial["launch"]]:
            yield labels, None
        elif step:
            yield labels, StepKey(labels.trial, labels.attempt, step["step"])
