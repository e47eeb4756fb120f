"""Scores for any table of fixations."""

import logging
from typing import NamedTuple

import pandas as pd

from highlighter.arguments import require_seed, require_tables, require_texts
from highlighter.errors import InputError, listing
from highlighter.expertise.density import ModelSettings
from highlighter.expertise.reference import (
    EXPERT,
    origin,
    prepare_reference,
    trial_keys,
    unit_doubt,
    whole_image_period,
)
from highlighter.expertise.reference_files import filter_of
from highlighter.expertise.scorer import INTERVALS, MEASURES, Scale, Scorer
from highlighter.tables import FIXATIONS, REFERENCE, STIMULI, conform
from highlighter.tables.marks import require_image_pixels

log = logging.getLogger(__name__)

_DESIGN_COLUMNS = ("condition", "phase", "set")  # Pooling pre with post would hide the effect.
_RESULTS = {*MEASURES, *INTERVALS, "expertise", "trials", "resembles"}
_PER_FIXATION = {*FIXATIONS.kinds, *_RESULTS} - {"group"}


class Scores(NamedTuple):
    table: pd.DataFrame
    scale: Scale | None


def score_fixations(
    fixations: pd.DataFrame,
    reference: pd.DataFrame,
    stimuli: pd.DataFrame,
    *,
    model: str = "default",
    sigma_deg: float | None = None,
    uniform: float | None = None,
    expert: str = EXPERT,
    novice: str | None = None,
    seed: int = 0,
) -> Scores:
    """Score each observer against a reference of experts and novices.

    The default model scores an observer who is also in the reference with their own fixations
    left out of it. `roads2016` uses the whole reference for everyone, as the paper does.
    """
    require_tables(fixations=fixations, reference=reference, stimuli=stimuli)
    require_texts(model=model, expert=expert, novice="" if novice is None else novice)
    require_seed(seed)
    fixations = whole_image_period(conform(fixations, FIXATIONS, "fixations"), "the fixations")
    require_image_pixels(fixations, "the fixations")
    reference = prepare_reference(conform(reference, REFERENCE, "reference"), expert, novice)
    stimuli = conform(stimuli, STIMULI, "stimuli")
    scorer = Scorer(reference, stimuli, model, sigma_deg=sigma_deg, uniform=uniform, seed=seed)

    measured = scorer.measured(fixations, leave_out_own=model == "default")
    keys = ["observer", *(name for name in _DESIGN_COLUMNS if name in fixations)]
    by_trial = measured.groupby([*keys, *trial_keys(fixations)[1:]], sort=False, dropna=False)
    trials = by_trial[MEASURES].mean().reset_index()
    _report_unscored(trials, scorer.main_measure)
    _report_doubts(fixations[fixations["stimulus"].isin(scorer.stimuli)], reference, stimuli, model)

    scores = scorer.scores(trials, keys)
    scores["resembles"] = scorer.resembles(scores)
    table = pd.concat([scores, _constant_columns(fixations, keys)], axis=1)
    return Scores(with_provenance(table, model, scorer.settings, reference), scorer.scale)


def with_provenance(
    table: pd.DataFrame, model: str, settings: ModelSettings, reference: pd.DataFrame
) -> pd.DataFrame:
    made_from = {"reference": origin(reference), "reference_filter": filter_of(reference)}
    return table.assign(model=model, **settings.model_dump(), **made_from)


def _constant_columns(fixations: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the extra columns that describe an observer, such as `group`: one row a score."""
    extra = [name for name in fixations.columns if name not in {*_PER_FIXATION, *keys}]
    grouped = fixations.groupby(keys, sort=False, dropna=False)
    constant = [name for name in extra if (grouped[name].nunique() <= 1).all()]
    return grouped[constant].first().reset_index(drop=True)


def _report_unscored(trials: pd.DataFrame, measure: str) -> None:
    unscored = trials["stimulus"][trials[measure].isna()]
    names = listing(unscored.unique())
    if len(unscored) == len(trials):
        raise InputError(
            f"Nothing can be scored: the reference lacks other experts or novices on {names}. "
            "Check that the stimuli are spelled alike in both tables."
        )
    if len(unscored):
        log.warning(
            "%d of %d trials are left out: the reference lacks other experts or novices on %s.",
            *(len(unscored), len(trials), names),
        )


def _report_doubts(
    fixations: pd.DataFrame, reference: pd.DataFrame, stimuli: pd.DataFrame, model: str
) -> None:
    for name, table in (("the fixations", fixations), ("the reference", reference)):
        if doubt := unit_doubt(table, stimuli):
            log.warning("Check that x and y are image pixels: in %s, %s.", name, doubt)
    if shared := sorted(set(fixations["observer"].unique()) & set(reference["observer"].unique())):
        treatment = (
            "each is scored with their own fixations left out of it"
            if model == "default"
            else "their own fixations flatter their scores; --model default leaves them out"
        )
        log.warning("Also in the reference: %s. So %s.", listing(shared), treatment)
