"""Scores for any table of fixations."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from highlighter.arguments import (
    as_column_names,
    as_optional_path,
    require_optional_texts,
    require_seed,
    require_texts,
)
from highlighter.errors import InputError, itemise
from highlighter.expertise.cross import AFTER_CROSS
from highlighter.expertise.identity import FROM_STUDY, find_members
from highlighter.expertise.manner_summary import note_manner
from highlighter.expertise.measures import INTERVALS, MEASURES
from highlighter.expertise.model import ScoringRules
from highlighter.expertise.models import DEFAULT_MODEL
from highlighter.expertise.narrowing import add_narrowed_scores
from highlighter.expertise.reference import (
    EXPERT,
    find_origin,
    keep_whole_image_period,
    match_stimuli,
    prepare_reference,
)
from highlighter.expertise.reference_files import find_filter_name, refilter_reference
from highlighter.expertise.scales import Scale
from highlighter.expertise.scorer import Scorer
from highlighter.files.outputs import require_marked_output
from highlighter.fixations.filtering import list_filters
from highlighter.notes import Result, carries_notes, notes_for
from highlighter.tables import (
    FIXATIONS,
    REFERENCE,
    STIMULI,
    Schema,
    write_table,
)
from highlighter.tables.column_option import require_gaze_columns
from highlighter.tables.given import TableOrPath, load_table
from highlighter.tables.marks import require_image_pixels

add_note = notes_for(__name__)

_HEADER_MARK = ",llr,expertise,trials,"  # By which an earlier table of scores is known.
_DESIGN_COLUMNS = ("condition", "phase", "set")  # Pooling pre with post would hide the effect.
_RESULTS = {*MEASURES, *INTERVALS, "trials", "resembles", "separates"}
_PER_FIXATION = {*FIXATIONS.kinds, *_RESULTS, AFTER_CROSS, FROM_STUDY} - {"group"}


@dataclass(frozen=True, eq=False)
class FixationScores(Result):
    """The result of `score_fixations`.

    Attributes
    ----------
    table : DataFrame
        A row for each observer, and for each `condition`, `phase` and `set` if the fixations have
        those. `expertise` is 0 for the mean novice and 1 for the mean expert. `llr` is in natural
        logarithms, and `distance_deg` and `spread_deg` in degrees.
        docs/methods/expertise.md has all columns.
    scale : Scale or None
        The mean LLR of held-out novices and experts, as `novice_llr` and `expert_llr`. It is None
        if the reference gives no `expertise`, and a note then says why.
    fixations_origin, reference_origin : str
        "recorded", "simulated", or another kind of rehearsal.
    output : Path or None
        Where the table was saved.
    notes : list of str
    """

    table: pd.DataFrame
    scale: Scale | None
    fixations_origin: str
    reference_origin: str
    output: Path | None


@carries_notes
def score_fixations(
    fixations: TableOrPath,
    reference: TableOrPath,
    stimuli: TableOrPath,
    *,
    output: str | Path | None = None,
    model: str = DEFAULT_MODEL,
    sigma_deg: float | None = None,
    uniform: float | None = None,
    expert: str = EXPERT,
    novice: str | None = None,
    column: Mapping[str, str] | None = None,
    encoding: str | None = None,
    seed: int = 0,
) -> FixationScores:
    """Score each observer against a reference of experts and novices, as `expertise score` does.

    Parameters
    ----------
    fixations : DataFrame or path
        `observer, stimulus, duration_ms, x, y`, in pixels from the image's top left.
    reference : DataFrame or path
        The same columns and `group`. If it is given by its path and its samples lie beside it, it
        goes through the filter that found `fixations`.
    stimuli : DataFrame or path
        `stimulus, width, height, px_per_deg`, in pixels.
    output : path, optional
        A CSV file to save the table in. Only an earlier table of scores is ever replaced.
    model : str
        "default" scores someone who is also in the reference without their own fixations.
        "roads2016" uses the whole reference for everyone, as the paper does. "combined" adds how
        the eye moves to the default.
    sigma_deg : float, optional
        The kernels' standard deviation in degrees, if not the model's own.
    uniform : float, optional
        The weight of the uniform density, from 0 to 1, if not the model's own.
    expert : str
        The reference's group of experts.
    novice : str, optional
        Its group of novices, if that is not called "novice" and is not the only other group.
    column : dict, optional
        For files whose columns have other names: from our names to theirs, as in {"x": "GazeX"}.
    encoding : str, optional
        The files' text encoding, if it is misjudged.
    seed : int
        Fixes the shuffles of the permutation test.

    Returns
    -------
    FixationScores
        With the scores as `table`, and `scale` and `notes`.

    Raises
    ------
    InputError
        If an argument or a table is wrong, or nothing can be scored.
    """
    require_texts(model=model, expert=expert)
    require_optional_texts(novice=novice, encoding=encoding)
    require_seed(seed)
    column = as_column_names(column)
    path = as_optional_path("output", output)
    require_marked_output(path, ".csv", _HEADER_MARK)

    def load(name: str, table: TableOrPath, schema: Schema) -> pd.DataFrame:
        require_gaze_columns(column, schema.kinds)
        return load_table(name, table, schema, column, encoding)

    scored = keep_whole_image_period(load("fixations", fixations, FIXATIONS), "the fixations")
    require_image_pixels(scored, "the fixations")
    known = prepare_reference(load("reference", reference, REFERENCE), expert, novice)
    images = load("stimuli", stimuli, STIMULI)
    scored = match_stimuli(scored, images, "the fixations")
    known = match_stimuli(known, images, "the reference")
    if find_filter_name(scored) in list_filters() and not isinstance(reference, pd.DataFrame):
        known = refilter_reference(known, Path(reference), images, find_filter_name(scored))
    else:
        _note_filters(scored, known)
    typed = {"sigma_deg": sigma_deg, "uniform": uniform}
    parameters = {name: value for name, value in typed.items() if value is not None}
    scorer = Scorer(known, images, model, parameters=parameters, seed=seed)
    table = scorer.add_provenance(_score_observers(scored, scorer))
    if path is not None:
        write_table(table, path)
    return FixationScores(table, scorer.scale, find_origin(scored), find_origin(known), path)


def _score_observers(fixations: pd.DataFrame, scorer: Scorer) -> pd.DataFrame:
    keys = ["observer", *(name for name in _DESIGN_COLUMNS if name in fixations)]
    trials = scorer.measurer.measure(fixations, keys).trials
    _check_unscored(trials, scorer.base_measure)
    members = find_members(fixations, scorer.measurer.reference)
    _note_members(list(members), scorer.model.rules)
    if scorer.model.rules.uses_manner:
        note_manner(scorer.measurer.select_scored(fixations), scorer.measurer.arrays, keys)

    scores = scorer.average_trials(trials, keys)
    scores.insert(len(scores.columns) - 1, "resembles", scorer.classify(scores, members))
    scores = add_narrowed_scores(scores, fixations, scorer, keys)
    return pd.concat([scores, _find_constant_columns(fixations, keys)], axis=1)


def _find_constant_columns(fixations: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the extra columns that describe an observer, such as `group`: one row a score."""
    extra = [name for name in fixations.columns if name not in {*_PER_FIXATION, *keys}]
    grouped = fixations.groupby(keys, sort=False, dropna=False)
    constant = [name for name in extra if (grouped[name].nunique() <= 1).all()]
    return grouped[constant].first().reset_index(drop=True)


def _check_unscored(trials: pd.DataFrame, measure: str) -> None:
    unscored = trials["stimulus"][trials[measure].isna()]
    names = itemise(unscored.unique())
    if len(unscored) == len(trials):
        raise InputError(
            "Nothing can be scored, because the reference has too few other experts or novices "
            f"who saw {names}. Check that the stimuli are spelled alike in both tables."
        )
    if len(unscored):
        add_note(
            f"{len(unscored)} of {len(trials)} trials are left out, because the reference has too "
            f"few other experts or novices who saw {names}."
        )


def _note_filters(fixations: pd.DataFrame, reference: pd.DataFrame) -> None:
    ours, theirs = (
        sorted(set(table["filter"].fillna("")) - {""}) if "filter" in table else []
        for table in (fixations, reference)
    )
    if ours and ours != theirs:
        add_note(
            f"The two tables come from different filters: {itemise(ours)} for the fixations, and "
            f"{itemise(theirs) or 'an unknown one'} for the reference. Filters differ in how many "
            "fixations they find. If the reference has a file of samples beside it, give the "
            "reference as a path. Its fixations are then found again with the same filter."
        )


def _note_members(names: list[str], rules: ScoringRules) -> None:
    if not names:
        return
    treatment = (
        "each is scored with their own fixations left out of it"
        if rules.leaves_out_own_gaze
        else (
            "their own fixations make their scores look too much like their own group's. Give "
            "--model default to leave those fixations out"
        )
    )
    add_note(f"Also in the reference: {itemise(sorted(names))}. So {treatment}.")
