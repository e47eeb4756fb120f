"""Scoring a study: choosing its recordings, and making the tables in `results`."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from experiments.cohort import Progress, chosen
from experiments.participants import REAL
from experiments.readiness.changes import differences, recorded_design
from experiments.study import Study
from experiments.verdict import cross_errors, in_force
from experiments.viewings import QUALITY, Viewing, scored_viewings
from highlighter.errors import InputError, listing
from highlighter.expertise.reference_files import filtered_alike
from highlighter.expertise.scorer import MEASURES, Scale, Scorer
from highlighter.expertise.scoring import with_provenance
from highlighter.fixations.trial import fixation_table
from highlighter.recording.model import COMPLETED, Recording
from highlighter.tables import write_table

log = logging.getLogger(__name__)

_CELL = ["observer", "condition", "phase", "set"]


@dataclass(frozen=True)
class Results:
    scores: pd.DataFrame
    trials: pd.DataFrame
    fixations: pd.DataFrame  # Of the trials that count.
    scale: Scale | None

    @property
    def dropped(self) -> pd.DataFrame:
        return self.trials[self.trials["reason"] != ""]

    @property
    def quality(self) -> pd.DataFrame:
        """Each participant's means over their completed pre and post trials, dropped or not."""
        trials = self.trials.assign(is_dropped=self.trials["reason"] != "")
        grouped = trials[trials["status"] == COMPLETED].groupby(["observer", "source", "condition"])
        means = {
            name: (name, "mean") for name in (*QUALITY, "accuracy_deg", "drift_deg", "fixations")
        }
        return grouped.agg(
            trials=("trial", "size"), dropped=("is_dropped", "sum"), **means
        ).reset_index()

    @property
    def provenance(self) -> str:
        """Say what the numbers rest on, for wherever they show."""
        people = self.scores.drop_duplicates("observer")
        counts = ", ".join(f"{n} {source}" for source, n in people["source"].value_counts().items())
        kind = "Sessions" if REAL in set(people["source"]) else "No real sessions. Rehearsals"
        made = self.scores.iloc[0]
        ready_made = " (ready-made fixations)" * (made["reference_filter"] != made["filter"])
        reference = f"{made['reference']}{ready_made}"
        return f"{kind}: {counts}. Reference: {reference}. Filter: {made['filter']}."

    def write(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for name in ("scores", "trials", "fixations", "quality"):
            write_table(getattr(self, name), folder / f"{name}.csv")


def score_study(
    study: Study, model: str = "default", filter_name: str = "default", progress: Progress = iter
) -> Results:
    reference = filtered_alike(study.reference, study.reference_path, study.stimuli, filter_name)
    scorer = Scorer(reference, study.stimuli, model)
    viewings = _chosen_viewings(study, scorer.stimuli, filter_name, progress)

    columns = ["observer", "source", "condition", "phase", "set", "trial", "stimulus"]
    fixations = fixation_table(
        [
            ({name: v.labels[name] for name in columns}, v.fixations[: 0 if v.reason else None])
            for v in viewings
        ]
    ).assign(filter=filter_name)
    # A session's gaze is never part of its study's reference, whatever the codes.
    measured = scorer.measured(fixations, leave_out_own=False)
    means = measured.groupby(["observer", "trial"], as_index=False)[MEASURES].mean()
    trials = pd.DataFrame(
        [
            v.labels | {"fixations": len(v.fixations), **v.quality, "reason": v.reason}
            for v in viewings
        ]
    ).merge(means.assign(reason=""), how="left")
    trials["expertise"] = scorer.expertise(trials["llr"])

    people = trials[["observer", "trainer", "source"]].drop_duplicates()
    cells = trials.sort_values(["observer", "phase", "set"], ascending=[True, False, True])
    scores = scorer.scores(cells, _CELL).merge(people)

    def labelled(table: pd.DataFrame) -> pd.DataFrame:
        return with_provenance(table.assign(filter=filter_name), model, scorer.settings, reference)

    return Results(labelled(scores), labelled(trials), fixations, scorer.scale)


def _chosen_viewings(
    study: Study, scorable: set[str], filter_name: str, progress: Progress
) -> list[Viewing]:
    def keep(recording: Recording) -> tuple[dict[str, Any], list[Viewing]]:
        viewings = scored_viewings(recording, scorable, filter_name)
        validations = in_force(recording)
        after_deg = dict(zip(validations["reason"], validations["accuracy_deg"], strict=True))
        drift_deg = cross_errors(recording).set_index(["trial", "attempt"])["drift_deg"].to_dict()
        for viewing in viewings:
            attempt = viewing.labels["trial"], viewing.labels["attempt"]
            viewing.labels["drift_deg"] = drift_deg.get(attempt, math.nan)
            viewing.labels["accuracy_deg"] = after_deg.get(
                f"after {viewing.labels['phase']}", math.nan
            )
        return recording.session | {"plan": ""}, viewings

    sessions = chosen(study, keep, progress)
    first, *others = (session for session, _ in sessions)
    design = recorded_design(first)
    changed = {each["participant"]: differences(design, recorded_design(each)) for each in others}
    if codes := [code for code, names in changed.items() if names]:
        log.warning(
            "%s had another design than %s, in %s. All are scored together.",
            *(listing(codes), first["participant"], listing(changed[codes[0]])),
        )
    if not (viewings := [viewing for _, each in sessions for viewing in each]):
        raise InputError("Nothing can be scored: name the protocol's test phases pre and post.")
    return viewings
