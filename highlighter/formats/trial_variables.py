"""Naming each trial's stimulus from the variables that an experiment saves for it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.formats.messages import TrialSpan
from highlighter.formats.options import ImportOptions
from highlighter.notes import notes_for
from highlighter.tables.cells import as_text
from highlighter.tables.image_names import is_image_file

add_note = notes_for(__name__)

Variable = tuple[float, str, str]  # When it was logged in milliseconds, its name and its value.

_NOT_OF_GAZE = ("stimulus", "observer", "group")


def tabulate_variables(spans: Sequence[TrialSpan], logged: Iterable[Variable]) -> pd.DataFrame:
    """Return a row for each span of one recording, with "" for a variable that it lacks.

    A value belongs to the trial that began last, since most programs log it at the trial's end.
    A variable that is logged before the first trial, and not in or after the last, looks ahead.
    """
    by_name: dict[str, list[tuple[float, str]]] = {}
    for t_ms, name, value in logged:
        by_name.setdefault(name, []).append((t_ms, value.strip()))
    starts_ms, columns = np.array([span.start_ms for span in spans]), {}
    for name, values in by_name.items():
        rows = np.searchsorted(starts_ms, [t_ms for t_ms, _ in values], "right") - 1
        if rows.min() < 0 and rows.max() < len(spans) - 1:
            rows += 1
        found = dict(zip(rows.tolist(), (value for _, value in values), strict=True))
        columns[name] = [found.get(row, "") for row in range(len(spans))]
    return pd.DataFrame(columns, range(len(spans)), dtype=object)


def name_stimuli(
    spans: Sequence[TrialSpan], variables: pd.DataFrame, options: ImportOptions, source: str
) -> list[TrialSpan]:
    """Name the stimuli by `--column stimulus=NAME`, or by the only variable that holds images.

    `variables` has a row for each span. Names are compared without regard to letter case.
    """
    variables = variables.rename(columns=str.lower)
    variables = variables.loc[:, ~variables.columns.duplicated()].map(as_text)
    chosen = (options.columns or {}).get("stimulus", "").lower()
    if chosen and (chosen not in variables or len(variables) != len(spans) or not spans):
        raise InputError(
            f"{source} has no variable '{chosen}' with a value for each of its "
            f"{len(spans)} trials. Its variables are {itemise(variables.columns, 20) or 'none'}."
        )
    if not chosen and (len(variables) != len(spans) or all(map(_names_image, spans))):
        return list(spans)
    if not (chosen := chosen or _find_image_variable(variables, source)):
        return list(spans)
    shown = zip(spans, variables[chosen], strict=True)
    return [replace(span, stimulus=name or span.stimulus) for span, name in shown]


def _names_image(span: TrialSpan) -> bool:
    return is_image_file(span.stimulus)


def _find_image_variable(variables: pd.DataFrame, source: str) -> str:
    images = {
        tuple(values): str(name)  # Two variables that agree are as good as one.
        for name, values in variables.items()
        if any(values) and all(is_image_file(value) for value in values if value)
    }
    if len(images) > 1:
        add_note(
            f"{source} has several variables that name images: {itemise(images.values())}. "
            "To take the stimuli from one of them, give --column stimulus=NAME."
        )
    return next(iter(images.values())) if len(images) == 1 else ""


def refuse_other_columns(options: ImportOptions, source: str, program: str) -> None:
    """Refuse each `--column` but the stimulus, for a format whose columns are fixed."""
    if observer := (options.columns or {}).get("observer"):  # It may be meant for another table.
        add_note(f"{source} has no column '{observer}' for the observer.")
    if others := [ours for ours in options.columns or {} if ours not in _NOT_OF_GAZE]:
        raise InputError(
            f"{source} is a file of {program}, whose columns are known. "
            f"Leave out --column for {itemise(others)}."
        )
