"""A score for each fixation that a reader made on an image which they diagnosed."""

import numpy as np
import pandas as pd

from analysis.readers.findings import Unanswerable
from analysis.readers.gaze.findings import DISTANCE, EXPERTISE, GazeMeasure, ReaderGaze
from analysis.readers.panel import ReaderPanel
from analysis.readers.scored_reads import Reads
from highlighter.errors import itemise
from highlighter.expertise.measures import PARTS
from highlighter.expertise.reference import list_trial_keys
from highlighter.expertise.scorer import Scorer
from highlighter.tables.image_names import match_images
from highlighter.tables.names import respell_names

_CELL = ["observer", "cluster"]
_POOREST_SHARE = 0.05  # Of all viewings.


def score_reader_fixations(
    gaze: ReaderGaze, reads: Reads, seed: int
) -> tuple[pd.DataFrame, GazeMeasure, str]:
    """Return the fixations with scores, their measure, and why that is not expertise, if so.

    Nobody is scored against their own gaze. `cell_score` is the reader's score in the cluster. The
    test adds up each fixation's `score`, so that one is linear in the LLR.
    """
    scorer = Scorer(gaze.reference, gaze.stimuli, seed=seed)
    codes, stimuli = gaze.fixations["stimulus"].factorize()
    images = match_images(stimuli, reads.image_names.tolist())[codes]
    clustered = gaze.fixations.assign(cluster=np.where(images < 0, -1, reads.cluster_of[images]))
    measured, trials = scorer.measurer.measure(clustered, ["cluster"])
    cells = trials.groupby(_CELL)[PARTS].mean()
    credit = scorer.held_out.give_credit(cells)
    measured = scorer.measurer.select_scored(measured).join(credit.rename("credit"), on=_CELL)

    if fault := scorer.held_out.fault:
        measure, scores, of_cells = DISTANCE, measured[DISTANCE.name], cells[DISTANCE.name]
    else:
        measure = EXPERTISE
        scores = scorer.held_out.anchors.convert_to_expertise(measured["llr"])
        of_cells = scorer.held_out.convert_to_expertise(cells["earned_llr"], credit)
    measured = measured.assign(score=scores).join(of_cells.rename("cell_score"), on=_CELL)
    return _discount_stares(measured, measure), measure, fault


def _discount_stares(fixations: pd.DataFrame, measure: GazeMeasure) -> pd.DataFrame:
    """Where a reader looked too little in a cluster, move their scores toward the poorest."""
    viewings = fixations.groupby(list_trial_keys(fixations), dropna=False)["score"].mean()
    poorest = measure.sign * (measure.sign * viewings).quantile(_POOREST_SHARE)
    lost = (1 - fixations["credit"]) * (fixations["score"] - poorest)
    return fixations.assign(score=fixations["score"] - lost)


def keep_answered(fixations: pd.DataFrame, reads: Reads) -> tuple[pd.DataFrame, list[str]]:
    """Return the fixations with a score and an answer, and notes on the rest.

    The columns are reader and image (indexes into names), viewing, order (within it, from 0),
    duration_ms, score and cell_score.
    """
    if "onset_ms" in fixations:
        fixations = fixations.sort_values("onset_ms", kind="stable")
    viewings = fixations.groupby(list_trial_keys(fixations), dropna=False)
    codes, stimuli = fixations["stimulus"].factorize()
    readers = respell_names(fixations["observer"], reads.reader_names)
    table = fixations.filter(["duration_ms", "score", "cell_score"]).assign(
        reader=reads.reader_names.get_indexer(pd.Index(readers)),
        image=match_images(stimuli, reads.image_names.tolist())[codes],
        viewing=viewings.ngroup().to_numpy(),
        order=viewings.cumcount().to_numpy(),
    )
    panel = ReaderPanel.from_reads(reads)
    answered = table.merge(pd.DataFrame({"reader": panel.reader, "image": panel.image}))
    if answered.empty:
        raise Unanswerable(
            "No fixation is of a reader on an image that they diagnosed. The fixations name "
            f"{itemise(fixations['observer'].unique(), 3)} on {itemise(stimuli, 3)}, and the "
            f"diagnoses {itemise(reads.reader_names, 3)} on {itemise(reads.image_names, 3)}. "
            "Use the same names in both."
        )
    kept = answered[np.isfinite(answered["score"])]
    if kept.empty:
        raise Unanswerable(
            "No gaze can be scored: the reference has nobody else on the images that were read, "
            f"such as {itemise(stimuli, 3)}. It needs an expert on them, beside the reader."
        )
    counts = [each["viewing"].nunique() for each in (table, answered, kept)]
    reasons = ("with no scored answer", "with images on which the reference has no other observers")
    notes = [
        f"Trials {reason} are left out of the analysis of gaze: {count:,} of {counts[0]:,}."
        for reason, count in zip(reasons, -np.diff(counts), strict=True)
        if count
    ]
    if len(without := reads.reader_names[np.setdiff1d(reads.reader, kept["reader"])]):
        notes.append(f"Readers with no scored gaze, {len(without):,} in all: {itemise(without)}.")
    return kept, notes
