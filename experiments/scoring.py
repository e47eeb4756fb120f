"""Scoring a study: choosing its recordings, and making the tables in `results`."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from experiments.participants import REAL
from experiments.study import Study
from experiments.viewings import Viewing, scored_viewings
from highlighter.errors import InputError, listing
from highlighter.expertise.density import ModelSettings
from highlighter.expertise.scorer import Scale, Scorer
from highlighter.expertise.scoring import with_provenance
from highlighter.fixations.trial import FILTER_NAME, fixation_table
from highlighter.recording.recovery import EmptyJournalError
from highlighter.recording.store import load_recording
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


class _Session(NamedTuple):
    """What is kept of a recording, so that memory does not grow with its samples."""

    path: Path
    arrival: int
    images: pd.DataFrame
    viewings: list[Viewing]


def score_study(
    study: Study, model: str = "default", progress: Callable[[list[Path]], Iterable[Path]] = iter
) -> Results:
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


def _chosen_viewings(
    study: Study, scorable: set[str], progress: Callable[[list[Path]], Iterable[Path]]
) -> list[Viewing]:
    """Use the real sessions where there are any, else the rehearsals."""
    by_kind: dict[bool, dict[str, _Session]] = {True: {}, False: {}}
    for path in progress(study.recordings()):
        try:
            recording = load_recording(path)
        except EmptyJournalError:
            log.warning("%s holds no data, and is left out.", path)
            continue
        code, is_real = recording.session["participant"], recording.session["source"] == REAL
        if code in by_kind[is_real]:
            raise InputError(
                f"{study.sessions} holds two recordings of '{code}'; one is {path.name}. "
                "Move the copy elsewhere, or it would count twice."
            )
        viewings = scored_viewings(recording, scorable)
        by_kind[is_real][code] = _Session(
            path, recording.session["arrival"], recording.images, viewings
        )

    if by_kind[True] and by_kind[False]:
        log.warning("Rehearsals are left out beside real sessions: %s.", listing(by_kind[False]))
    sessions = by_kind[True] or by_kind[False]
    for session in sessions.values():
        _require_same_images(study, session.images, session.path)
    arrivals = Counter(session.arrival for session in sessions.values())
    if twins := [code for code, session in sessions.items() if arrivals[session.arrival] > 1]:
        log.warning("Run in two copies of the study, these share assignments: %s.", listing(twins))
    if not sessions:
        raise InputError(
            f"{study.folder} has no sessions yet. Use `highlighter run` or `highlighter simulate`."
        )
    if not (viewings := [viewing for each in sessions.values() for viewing in each.viewings]):
        raise InputError("Nothing can be scored: name the protocol's test phases pre and post.")
    return viewings


def _require_same_images(study: Study, images: pd.DataFrame, path: Path) -> None:
    """Another study's `pair_01` is another image, and would be scored against the wrong gaze."""
    if changed := study.changed_images(images):
        raise InputError(
            f"{path} was recorded with other images than the study now has: {listing(changed)}. "
            "Put the original images back, or move the recording to its own study."
        )
