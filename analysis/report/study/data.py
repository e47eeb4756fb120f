"""The scores and the training trials, as tables for another statistics program."""

import pandas as pd

from analysis.report.blocks import Block, Section, Table, Text
from analysis.report.study.facts import StudyFacts
from highlighter.outcomes import OUTCOMES

_HEADINGS = {
    "observer": "Participant",
    "condition": "Condition",
    "phase": "Phase",
    "set": "Image set",
    "trials": "Trials",
    "expertise": "Expertise",
    "expertise_low": "95% CI from",
    "expertise_high": "to",
    "llr": "Log likelihood ratio",
    "distance_deg": "Distance (°)",
    "divergence": "Divergence",
    "spread_deg": "Spread (°)",
} | {name: outcome.axis for name, outcome in OUTCOMES.items() if not outcome.is_of_model}


def list_data(facts: StudyFacts) -> list[Section]:
    scores, trials = facts.scores, facts.training_trials
    wide = _widen(scores, facts.primary.measure)
    headings = {name: text for name, text in _HEADINGS.items() if name in scores}
    long = "All scores, with one row for each participant, phase and image set (long form, for R)."
    one_each = "The main measure, with one row for each participant (wide form, for JASP or SPSS)."
    cued = "Every training trial of the participants who were analysed."
    tables = [
        Table("scores", scores, long, headings, is_folded=True),
        Table("scores_wide", wide, one_each, is_folded=True),
        Table("cued_trials", trials, cued, is_folded=True),
    ]
    blocks: list[Block] = [
        Text(
            "Each table is also a CSV file, with all its rows and columns and no rounding. The "
            "files are in the folders “tables” and “figures”, beside this page."
        ),
        *(table for table in tables if len(table.frame)),
    ]
    return [Section("Data", blocks)]


def _widen(scores: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return one row for each participant, with a column for each phase and set."""
    wide = scores.pivot(index=["observer", "condition"], columns=["phase", "set"], values=measure)
    names = ["_".join([measure, *cell]) for cell in wide.columns]
    return wide.set_axis(names, axis=1).reset_index()
