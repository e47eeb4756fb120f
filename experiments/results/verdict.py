"""Whether a session's data are fit to use."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

import numpy as np
import pandas as pd

from experiments.results.brightness_shift import BrightnessShift, measure_brightness_shift
from experiments.results.focus import describe_lost_focus
from experiments.results.following import Following, measure_following
from experiments.results.step_fixations import FixationFinder
from experiments.results.validations import (
    Validations,
    is_of_completed_trial,
    measure_drift_deg,
    select_completed_trials,
    select_validations,
)
from experiments.results.viewings import NO_GAZE, Viewing, find_viewings, measure_shares_valid
from experiments.study.visits import count_visits, read_visits
from highlighter.geometry import is_at_distance
from highlighter.recording.calibrations import MAX_VALIDATION_LOSS
from highlighter.recording.launches import read_launches
from highlighter.recording.model import COMPLETED, REAL, Recording, list_rows
from highlighter.recording.old_formats import complete_launches, complete_steps, complete_trials
from highlighter.tracking.rate import MOST_WANDER

MIN_SHARE_VALID = 0.75
MAX_ERROR_DEG = 1.5  # Here most cues time out.
MAX_SHARE_BAD = 0.25  # Of the cues, or of a phase's trials.
MAX_SHARE_DROPPED = 0.01
_RATE_TOLERANCE = 0.1


@dataclass(frozen=True)
class Verdict:
    """A visit's size and quality, over its completed trials, and what is wrong with it.

    A session's verdict is that of the visits which have begun, taken together.
    """

    samples: int
    trials: int
    trials_left: int
    share_valid: float | None  # While an image was up.
    accuracy_deg: list[tuple[str, float | None]]  # Each validation's stored reason, and its error.
    cues: int
    timeouts: int
    following: Following  # Of replayed cues, which are not among `cues` and make no fault.
    frames: int
    dropped_frames: int
    faults: list[str]  # Why the trials so far are not fit to use.
    remarks: list[str]
    brightness_shift: BrightnessShift | None  # Measured if the background is unlike the images.

    @property
    def usable(self) -> bool:
        return not self.faults and not self.trials_left


def judge(recording: Recording) -> Verdict:
    """Give the verdict on a session, finished or not."""
    finder = FixationFinder(recording)
    return combine_verdicts(judge_visits(finder), finder)


def judge_visits(finder: FixationFinder) -> dict[int, Verdict]:
    """Give the verdict on the first visit and on each other that has begun, by their numbers."""
    recording = finder.recording
    if count_visits(recording) == 1:
        return {1: _judge_trials(recording, finder)}
    visits = read_visits(recording)
    begun = [each.number for each in visits if each.began_utc or each.number == 1]
    return {number: _judge_trials(_select_visit(recording, number), finder) for number in begun}


def combine_verdicts(verdicts: Mapping[int, Verdict], finder: FixationFinder) -> Verdict:
    """Give the figures over all visits, with each visit's faults, which an average could hide."""
    if count_visits(finder.recording) == 1:
        return verdicts[1]
    return replace(
        _judge_trials(finder.recording, finder),
        trials_left=sum(each.trials_left for each in verdicts.values()),
        faults=[f"in visit {n}, {fault}" for n, each in verdicts.items() for fault in each.faults],
        remarks=[f"Visit {n}: {text}" for n, each in verdicts.items() for text in each.remarks],
    )


def _select_visit(recording: Recording, number: int) -> Recording:
    launches, trials = complete_launches(recording.launches), complete_trials(recording.trials)
    own = recording.select_launches(launches["launch"][launches["visit"] == number].tolist())
    return replace(own, trials=trials[trials["visit"] == number])  # Launch 1 planned them all.


def _judge_trials(recording: Recording, finder: FixationFinder) -> Verdict:
    validated = select_validations(recording)
    validations = validated.table
    done = select_completed_trials(recording)
    shares_valid = pd.Series(measure_shares_valid(finder, done), dtype=float)
    events = recording.events[is_of_completed_trial(recording, recording.events)]
    cues, timeouts = (int((events["event"] == name).sum()) for name in ("cue_shown", "cue_timeout"))
    frames, dropped = _count_frames(recording)

    is_real = recording.session["source"] == REAL  # A rehearsal waives the rig.
    stated_cm = dict(
        zip(recording.launches["launch"], recording.launches["screen_distance_cm"], strict=True)
    )
    seated = validations.assign(screen_distance_cm=[stated_cm[n] for n in validations["launch"]])
    faults = list(find_validation_faults(seated, is_real=is_real))
    if (share_valid := float(shares_valid.mean())) < MIN_SHARE_VALID:
        faults.append(f"under {MIN_SHARE_VALID:.0%} of samples are valid")
    uncued = find_viewings(finder, done[done["scanpath_of"] == ""])
    # With no validation there was no tracker to drift: a mouse need not visit the cross.
    drift_deg = measure_drift_deg(recording) if len(validations) else {}
    faults += [*_find_phase_faults(uncued, drift_deg), *_find_rate_faults(recording)]
    has_stimuli = (recording.trials["kind"] == "stimulus").any()  # A visit may be a form alone.
    if done.empty and has_stimuli and not recording.unfinished_trials:
        faults.append("no trial that counts was completed")
    if timeouts > MAX_SHARE_BAD * cues:
        faults.append(f"over {MAX_SHARE_BAD:.0%} of cues timed out")
    if is_real and dropped > MAX_SHARE_DROPPED * frames:
        faults.append(f"over {MAX_SHARE_DROPPED:.0%} of frames were dropped")

    errors_deg = [None if np.isnan(each) else each for each in validations["accuracy_deg"]]
    shift = measure_brightness_shift(recording)
    return Verdict(
        samples=len(recording.samples),
        trials=len(done),
        trials_left=len(recording.unfinished_trials),
        share_valid=None if np.isnan(share_valid) else share_valid,
        accuracy_deg=list(zip(validations["reason"], errors_deg, strict=True)),
        cues=cues,
        timeouts=timeouts,
        following=measure_following(events),
        frames=frames,
        dropped_frames=dropped,
        faults=faults,
        remarks=[*_list_remarks(recording, validated), *_describe_shift(shift)],
        brightness_shift=shift,
    )


def find_validation_faults(validations: pd.DataFrame, *, is_real: bool) -> Iterator[str]:
    """Judge rows of `calibrations`, with their launches' columns. One that passed has no fault."""
    # A protocol may set its pass mark above ours, and what passed on the day stays passed.
    if (validations["accuracy_deg"][validations["fault"] != ""] > MAX_ERROR_DEG).any():
        yield f"the tracker's error was over {MAX_ERROR_DEG:g}° in a validation"
    if (validations["data_loss"] > MAX_VALIDATION_LOSS).any():
        yield "the eyes were lost in a validation, so the accuracy is not known"
    ratio = (validations["distance_cm"] / validations["screen_distance_cm"]).dropna()
    if is_real and len(ratio) and not is_at_distance(float(ratio.median()), 1):
        yield "the eyes were not at the stated distance, so sizes in degrees are wrong"


def _find_phase_faults(
    viewings: list[Viewing], drift_deg: Mapping[tuple[int, int], float]
) -> Iterator[str]:
    for phase in dict.fromkeys(each.labels.phase for each in viewings):
        own = [each for each in viewings if each.labels.phase == phase]
        most, of_all = MAX_SHARE_BAD * len(own), f"of the {len(own)} {phase} trials"
        if (count := sum(each.reason not in ("", NO_GAZE) for each in own)) > most:
            yield f"{count} {of_all} cannot be scored"
        errors_deg = (drift_deg.get((each.labels.trial, each.labels.attempt), 0) for each in own)
        if (count := sum(error_deg > MAX_ERROR_DEG for error_deg in errors_deg)) > most:
            yield f"gaze was over {MAX_ERROR_DEG:g}° off at the cross in {count} {of_all}"


def _find_rate_faults(recording: Recording) -> Iterator[str]:
    """Look for a tracker that ran faster than was measured, which would hide lost samples.

    A slower one needs no check here, since it shows as lost samples.
    """
    stated_hz = {n: each.tracker_stated_rate_hz for n, each in read_launches(recording).items()}
    steps = list_rows(
        complete_steps(recording), "launch", "stimulus", "tracker_rate_hz", "onset_ms", "offset_ms"
    )
    # Only the images count, so nothing that happens after the last of them can spoil a session.
    shown = (step for step in steps if step["stimulus"])
    # A calibration can change the rate, so each stretch with one rate is taken alone.
    for (launch, rate_hz), stretch in groupby(shown, itemgetter("launch", "tracker_rate_hz")):
        onsets_ms, offsets_ms = np.array([(s["onset_ms"], s["offset_ms"]) for s in stretch]).T
        span_ms = onsets_ms.min(), np.fmax.reduce(offsets_ms)
        within_ms = recording.select_samples(launch, ["t_ms"], span_ms)
        starts = np.flatnonzero(np.diff(np.floor(within_ms[:, 0] / 5000))) + 1  # Of each 5 s.
        most_hz = np.diff([0, *starts.tolist(), len(within_ms)]).max() / 5
        # Off its stated rate, a tracker is timed in each viewing, so its wander hides nothing.
        tolerance = _RATE_TOLERANCE if rate_hz == stated_hz[launch] else MOST_WANDER
        if most_hz > (1 + tolerance) * rate_hz:
            yield f"the tracker's sampling rate rose from {rate_hz:g} Hz to {most_hz:.0f} Hz"


def _list_remarks(recording: Recording, validations: Validations) -> Iterator[str]:
    trials = list_rows(recording.trials, "kind", "scanpath_of", "phase", "trial", "status")
    uncued = [each for each in trials if each["kind"] == "stimulus" and not each["scanpath_of"]]
    unfinished = recording.unfinished_trials
    for phase in dict.fromkeys(each["phase"] for each in uncued):
        own = [each for each in uncued if each["phase"] == phase]
        has_begun = any(each["status"] == COMPLETED for each in own)
        is_over = has_begun and unfinished.isdisjoint(each["trial"] for each in own)
        if is_over and len(validations.table) and phase not in validations.accuracy_after_deg:
            yield f"The accuracy was not validated after the phase {phase}."
    if remark := describe_lost_focus(recording):
        yield remark
    yield from recording.log["detail"][recording.log["event"] == "tracker"].unique()[:5]


def _describe_shift(shift: BrightnessShift | None) -> Iterator[str]:
    if shift is None:
        return
    if shift.size_deg is None or shift.accuracy_deg is None:
        yield "The eyes were lost, so the shift of gaze at the images' brightness is not known."
        return
    yield (
        f"On a screen as bright as the images, the measured gaze shifted by {shift.size_deg:.2f} "
        f"deg. Its error was then {shift.accuracy_deg:.2f} deg."
    )
    if shift.accuracy_deg > MAX_ERROR_DEG:
        yield f"That error is over {MAX_ERROR_DEG:g} deg, so gaze on the images may be inaccurate."


def _count_frames(recording: Recording) -> tuple[int, int]:
    """Count the refreshes in the completed trials, and those for which no new frame was ready."""
    steps, flips = recording.steps, recording.flips
    is_counted = is_of_completed_trial(recording, steps) & (steps["shows"] != "text").to_numpy()
    frames = dropped = 0
    for launch in list_rows(recording.launches, "launch", "refresh_hz"):
        t_ms = flips["t_ms"].to_numpy()[flips["launch"].to_numpy() == launch["launch"]]
        is_own = is_counted & (steps["launch"].to_numpy() == launch["launch"])
        spans_ms = np.column_stack([steps["onset_ms"], steps["offset_ms"]])[is_own]
        refreshes = np.maximum(np.rint(np.diff(t_ms) * launch["refresh_hz"] / 1000), 1)
        so_far = np.append(0, refreshes.cumsum())
        first, last = np.searchsorted(t_ms, spans_ms).clip(max=len(refreshes)).T
        first = np.minimum(first, last)
        count = int((so_far[last] - so_far[first]).sum())
        frames, dropped = frames + count, dropped + count - int((last - first).sum())
    return frames, dropped
