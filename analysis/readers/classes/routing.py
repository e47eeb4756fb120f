"""Keeping a third answer away from the analyses that know only two.

In a checked table of diagnoses, the categories of `truth` are the classes. Those of `response` are
the same, followed by any answers that are never right.
"""

import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for

add_note = notes_for(__name__)


def list_classes(diagnoses: pd.DataFrame) -> list[str]:
    return list(diagnoses["truth"].cat.categories)


def list_never_right(diagnoses: pd.DataFrame) -> list[str]:
    return list(diagnoses["response"].cat.categories[len(list_classes(diagnoses)) :])


def has_several_classes(diagnoses: pd.DataFrame) -> bool:
    return len(list_classes(diagnoses)) > 2


def keep_decisive(diagnoses: pd.DataFrame) -> pd.DataFrame:
    """Empty the responses that are never right, so that a habit of giving one is no weakness."""
    if not (never := list_never_right(diagnoses)):
        return diagnoses
    response = diagnoses["response"]
    if len(others := response[response.isin(never)]):
        add_note(
            f"{len(others):,} of {len(response):,} answers are {itemise(others.unique())}. That "
            "is never right, but it is not a confusion of two classes either. So the tests and "
            "profiles leave those reads out, like reads with no answer."
        )
    return diagnoses.assign(response=response.cat.remove_categories(never))


def keep_two_answers(diagnoses: pd.DataFrame) -> pd.DataFrame:
    """Return the diagnoses with a negative and a positive answer only, or raise InputError."""
    if has_several_classes(diagnoses):
        classes = list_classes(diagnoses)
        raise InputError(
            f"In these diagnoses {len(classes)} answers can be true ({itemise(classes)}), and "
            "this needs two. `highlighter readers analyse` (`report_readers` in Python) reports "
            "which classes each reader confuses. For anything else, give a table in which "
            "response and truth have two classes, such as one class and all the rest."
        )
    return keep_decisive(diagnoses)
