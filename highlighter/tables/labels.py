"""The columns that tell one trial from another."""

import numpy as np
import pandas as pd

from highlighter.aliases import Indices
from highlighter.tables.schema import SAMPLES

PERSON = ("observer", "participant", "subject")
LABELS = (
    *(name for name, kind in SAMPLES.kinds.items() if not kind.is_number),
    *PERSON[1:],
    *("session", "task", "recording", "run", "block", "attempt"),
)
VIEWING = ("observer", "stimulus", "trial")  # All that names a trial in a reference.


def list_label_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if str(name).lower() in LABELS]


def number_viewings(table: pd.DataFrame) -> Indices:
    """Give the rows that share all their labels one number."""
    if not (names := list_label_columns(table)):
        return np.zeros(len(table), np.intp)
    groups = table.groupby(names, sort=False, dropna=False, observed=True)
    return np.asarray(groups.ngroup(), np.intp)


def fold_into_trial(table: pd.DataFrame) -> pd.DataFrame:
    """Put into `trial` each other label that it takes to tell the viewings apart."""
    # A period is a part of a trial, and the group is the observer's.
    others = [
        name for name in list_label_columns(table) if name not in (*VIEWING, "period", "group")
    ]
    for name in reversed(others):
        key = [each for each in VIEWING if each in table]
        if table.duplicated(key).sum() > table.duplicated([*key, name]).sum():
            own = "-" + table["trial"].astype(str) if "trial" in table else ""
            table = table.assign(trial=f"{name}-" + table[name].astype(object).map(str) + own)
    return table
