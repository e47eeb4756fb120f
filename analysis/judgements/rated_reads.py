"""A user's own table of rated reads, checked and put in the form that ROC curves need."""

from collections.abc import Sequence

import pandas as pd

from analysis.judgements.roc import Curve, sign_confidence
from highlighter.errors import InputError, itemise, suggest
from highlighter.notes import notes_for
from highlighter.tables import Kind, Schema, conform
from highlighter.tables.answer_words import assign_sides, parse_answer

add_note = notes_for(__name__)

_SOURCE = "The table of reads"
_READS = Schema(
    {"reader": Kind.NAME, "truth": Kind.LABEL, "rating": Kind.NUMBER, "response": Kind.LABEL},
    optional=("truth", "rating", "response"),
    aliases={"reader": "observer"},
)
_OURS = {*_READS.kinds, *Curve._fields, "is_positive", "suspicion"}
_OURS |= {"positives", "negatives", "readers", "auc"}


def prepare_reads(
    reads: pd.DataFrame, groups: Sequence[str], positive: str | None, *, is_of_answer: bool
) -> pd.DataFrame:
    """Return `groups`, `reader`, `is_positive` and `suspicion` of the reads that have a truth."""
    _require_groups(reads, groups)
    kinds = {**_READS.kinds, **dict.fromkeys(groups, Kind.NAME)}
    table = conform(
        reads, Schema(kinds, (*_READS.optional, *groups), aliases=_READS.aliases), _SOURCE
    )
    needed = ["truth", "rating", *(["response"] if is_of_answer else [])]
    if lacking := [name for name in needed if name not in table]:
        raise InputError(f"{_SOURCE} lacks {itemise(lacking)}. It needs reader, {itemise(needed)}.")
    truth = table["truth"].map(parse_answer)
    if truth[truth != ""].nunique() < 2:
        raise InputError(
            f"{_SOURCE} has fewer than two true answers. A ROC curve needs positive and negative "
            "cases."
        )
    side, _ = assign_sides(table["truth"].unique(), positive, "the column truth")
    suspicion = _sign_ratings(table, side) if is_of_answer else table["rating"]
    if left_out := int(((truth == "") | suspicion.isna()).sum()):
        add_note(f"{left_out:,} of {len(table):,} reads are left out: they lack {itemise(needed)}.")
    table = table.assign(is_positive=truth.map(side) == 1, suspicion=suspicion)
    return table.loc[truth != "", [*groups, "reader", "is_positive", "suspicion"]]


def _require_groups(reads: pd.DataFrame, groups: Sequence[str]) -> None:
    for name in groups:
        if name not in reads:
            known = map(str, reads.columns)
            raise InputError(f"`by` names '{name}', which is no column. {suggest(name, known)}")
        if name in _OURS or groups.count(name) > 1:
            raise InputError(f"The reads cannot be grouped by '{name}' there. Take it out of `by`.")


def _sign_ratings(table: pd.DataFrame, side: dict[str, int]) -> "pd.Series[float]":
    response, rating = table["response"].map(parse_answer), table["rating"]
    if (rating <= 0).any():
        raise InputError(
            f"{_SOURCE} has a rating of {rating.min():g}. Confidence in one's own answer must be "
            "above 0, so add the same number to every rating."
        )
    said = response.map(side)
    if said.isna().all():
        raise InputError(
            f"{_SOURCE} has no response that is one of its true answers, {itemise(side)}. Use "
            "the same words in both columns."
        )
    if others := sorted(set(response[said.isna()]) - {""}):
        add_note(
            f"The response {itemise(others)} is never true, so it ranks between the positive and "
            "the negative answer."
        )
    return sign_confidence(rating, 2.0 * said - 1, response != "")
