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
from experiments.verdict import in_force
from experiments.viewings import Viewing, scored_viewings
from highlighter.errors import InputError, listing
from highlighter.expertise.density import ModelSettings
from highlighter.expertise.scorer import Scale, Scorer
from highlighter.expertise.scoring import with_provenance
from highlighter.fixations.trial import FILTER_NAME, fixation_table
from highlighter.recording.model import Recording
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
    def provenance(self) -> str:
        """Say what the numbers rest on, for wherever they show."""
        people = self.scores.drop_duplicates("observer")
        counts = ", ".join(f"{n} {source}" for source, n in people["source"].value_counts().items())
        kind = "Sessions" if REAL in set(people["source"]) else "No real sessions. Rehearsals"
        return f"{kind}: {counts}. Reference: {self.scores['reference'].iloc[0]}."

    def write(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for name in ("scores", "trials", "fixations"):
            write_table(getattr(self, name), folder / f"{name}.csv")


def score_study(study: Study, model: str = "default", progress: Progress = iter) -> Results:
    scorer = Scorer(study.reference, study.stimuli, ModelSettings())
    viewings = _chosen_viewings(study, scorer.stimuli, progress)

    columns = ["observer", "source", "condition", "phase", "set", "trial", "stimulus"]
    fixations = fixation_table(
        [
            ({name: v.labels[name] for name in columns}, v.fixations[: 0 if v.reason else None])
            for v in viewings
        ]
    )
    # A session's gaze is never part of its study's reference, whatever the codes, so the
    # two models agree here.
    llrs = fixations.assign(llr=scorer.fixation_llrs(fixations, leave_out_own=False))
    trial_llrs = llrs.groupby(["observer", "trial"], as_index=False)["llr"].mean()
    trials = pd.DataFrame(
        [
            v.labels
            | {"fixations": len(v.fixations), "share_valid": v.share_valid}
            | {"share_off": v.share_off, "reason": v.reason}
            for v in viewings
        ]
    ).merge(trial_llrs.assign(reason=""), how="left")
    trials["expertise"] = scorer.expertise(trials["llr"])

    people = trials[["observer", "trainer", "source"]].drop_duplicates()
    cells = trials.sort_values(["observer", "phase", "set"], ascending=[True, False, True])
    scores = scorer.scores(cells, _CELL).merge(people)

    def labelled(table: pd.DataFrame) -> pd.DataFrame:
        table = table.assign(filter=FILTER_NAME)
        return with_provenance(table, model, scorer.settings, study.reference)

    fixations = fixations.assign(filter=FILTER_NAME)
    return Results(labelled(scores), labelled(trials), fixations, scorer.scale)


def _chosen_viewings(study: Study, scorable: set[str], progress: Progress) -> list[Viewing]:
    def keep(recording: Recording) -> tuple[dict[str, Any], list[Viewing]]:
        viewings = scored_viewings(recording, scorable)
        validations = in_force(recording)
        after_deg = dict(zip(validations["reason"], validations["accuracy_deg"], strict=True))
        for viewing in viewings:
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
