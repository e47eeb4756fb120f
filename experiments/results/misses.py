"""Why a finding was missed: an error of search, of recognition or of decision, after Kundel."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from experiments.protocol.region_settings import RegionSettings
from experiments.results.answer_tables import Answers, SessionAnswers
from experiments.results.recorded_session import RecordedSession
from experiments.results.step_fixations import StepGaze, StepKey
from experiments.results.viewings import NO_GAZE
from experiments.study.folder import Study
from highlighter.eyes import select_eye_px
from highlighter.fixations.trial import ShownImage
from highlighter.regions.errors import LEAST_FIXATING, LEAST_VALID, UNKNOWN, class_miss
from highlighter.tables.names import respell_names

_LABELS = [
    *("observer", "group", "source", "condition", "phase", "set"),
    *("trial", "attempt", "stimulus", "truth", "response"),
]
_COLUMNS = [*_LABELS, "region", "dwell_ms", "error", "reason"]
_NO_REGION = "the image has no region"


def class_wrong_answers(
    session: RecordedSession, answers: SessionAnswers | None, study: Study, filter_name: str
) -> pd.DataFrame | None:
    """Return a row for each wrong answer without cues, and each region of its image."""
    regions, settings = study.regions, study.protocol.regions
    if regions is None or answers is None:
        return None
    uncued = [name for name, phase in session.protocol.phases.items() if not phase.is_cued]
    wrong = answers.table[(answers.table["correct"] == 0) & answers.table["phase"].isin(uncued)]
    names = respell_names(wrong["stimulus"], study.stimuli["stimulus"])
    rows = []
    for trial, stimulus in zip(wrong[_LABELS].to_dict("records"), names, strict=True):
        if not (own := regions.list_on(stimulus)):
            rows.append(trial | {"region": "", "error": UNKNOWN, "reason": _NO_REGION})
            continue
        keys = _list_steps_before_answer(session, trial["trial"], trial["attempt"])
        gaze = session.finder.find(keys, filter_name)
        reason = _describe_loss([session.finder.shown[key] for key in keys], gaze, settings)
        if reason:
            rows += [trial | {"region": r.name, "error": UNKNOWN, "reason": reason} for r in own]
            continue
        _, duration_ms, x, y = np.concatenate([each.fixations for each in gaze]).T
        for region in own:
            is_near = region.holds(x, y, settings.radius_deg * regions.px_per_deg[stimulus])
            dwell_ms = round(duration_ms[is_near].sum(), 3)  # Or 30 samples may be 499.99999 ms.
            error = class_miss(dwell_ms, settings.decision_dwell_ms)
            found = {"region": region.name, "dwell_ms": dwell_ms, "error": error, "reason": ""}
            rows.append(trial | found)
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"dwell_ms": float})


def gather_misses(
    sessions: Iterable[pd.DataFrame | None], answers: Answers | None
) -> pd.DataFrame | None:
    """Keep the wrong answers that missed a finding. Return None if none could have been classed."""
    tables = [table for table in sessions if table is not None]
    if not tables or answers is None or answers.table.empty:
        return None
    wrong = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    positive = answers.task.positive
    misses = wrong[wrong["truth"] == positive if positive else wrong["reason"] != _NO_REGION]
    return misses if misses["group"].any() else misses.drop(columns="group")


def _list_steps_before_answer(session: RecordedSession, trial: int, attempt: int) -> list[StepKey]:
    """Return the tracked steps that showed the image, up to the one that took the answer."""
    steps, responses = (
        table[(table["trial"] == trial) & (table["attempt"] == attempt)]
        for table in (session.recording.steps, session.recording.responses)
    )
    last = responses["step"][responses["answer"] != ""].min()
    numbers = steps["step"][(steps["shows"] == "image") & (steps["step"] <= last)]
    keys, shown = [StepKey(trial, attempt, number) for number in numbers], session.finder.shown
    return keys if all(key in shown and shown[key].rate_hz > 0 for key in keys) else []


def _describe_loss(shown: list[ShownImage], gaze: list[StepGaze], settings: RegionSettings) -> str:
    """Say why a look at a region could have gone unrecorded, or nothing.

    It asks nothing about the regions, or the misses that keep a class would be a biased sample.
    """
    if not shown:
        return NO_GAZE
    durations_ms = [each.duration_ms for each in shown]
    valid = np.average([each.quality.share_valid for each in gaze], weights=durations_ms)
    if valid < LEAST_VALID:
        return f"{1 - valid:.0%} of the gaze was lost"
    if (loss_ms := max(map(_measure_longest_loss_ms, shown))) > settings.longest_loss_ms:
        return f"gaze was lost for {loss_ms:.0f} ms without a break"
    fixating = sum(each.fixations[:, 1].sum() for each in gaze) / sum(durations_ms)
    if fixating < LEAST_FIXATING:
        return f"fixations on the image fill only {fixating:.0%} of the time"
    return ""


def _measure_longest_loss_ms(shown: ShownImage) -> float:
    samples = shown.select_samples()
    is_valid = np.isfinite(select_eye_px(samples, "both")).all(axis=1)
    return float(np.diff(samples[is_valid, 0], prepend=0, append=shown.duration_ms).max())
