"""The two tables that follow measures of responses through all of a study's tests."""

from collections.abc import Mapping, Sequence

import pandas as pd

from analysis.judgements.contrasts import Measurer, tabulate_contrasts
from analysis.report.blocks import Block, Table
from analysis.report.intervals import AGAINST_HEADINGS, INTERVAL_HEADINGS, describe_tests
from analysis.report.judgements.facts import ResponseFacts

PERSON = ["condition", "phase", "observer"]


def order_rows(table: pd.DataFrame, facts: ResponseFacts) -> pd.DataFrame:
    """Sort by condition and then by phase, both as the protocol has them."""
    orders = {"condition": facts.design.conditions, "phase": facts.tests}
    return table.sort_values(
        list(orders), key=lambda column: column.map(orders[str(column.name)].index), kind="stable"
    )


def show_means(
    name: str, people: pd.DataFrame, names: Mapping[str, str], facts: ResponseFacts, caption: str
) -> Table:
    """Average the measures that `names` names, from a table whose index is `PERSON`."""
    grouped = people[list(names)].dropna(how="all").groupby(level=PERSON[:2])
    means = grouped.mean().assign(n=grouped.size()).reset_index()
    headings = {"condition": "Condition", "phase": "Test", "n": "n", **names}
    if facts.has_unlike_tests:
        caption += " The tests show different sets of images, so some may be harder than others."
    return Table(name, order_rows(means, facts), caption, headings)


def show_contrasts(
    name: str,
    trials: pd.DataFrame,
    measure: Measurer,
    names: Mapping[str, str],
    facts: ResponseFacts,
    later: Sequence[str],
) -> list[Block]:
    """Return the table of changes. What the primary test covers is left to its own sections."""
    design = facts.design
    rows = tabulate_contrasts(trials, measure, design, design.phases[0], later)
    is_primary = (rows["measure"] == facts.primary_measure) & (
        (rows["control"] == (design.control or "")) | (rows["phase"] == design.phases[1])
    )
    rows = rows[rows["measure"].isin(names) & ~is_primary]
    if rows.empty:
        return []
    headings = {"phase": "Test", "measure": "Measure"} | AGAINST_HEADINGS
    headings |= {"gain": "Change"} | INTERVAL_HEADINGS
    less = ", minus that in the condition it is compared with" if rows["control"].any() else ""
    caption = (
        f"The change in “{design.first}” since “{design.phases[0]}”{less}. It uses the images "
        f"that were in both tests. {describe_tests(rows)} These comparisons are secondary, and "
        "are not corrected for multiple comparisons, so they claim no effect."
    )
    rows = rows.assign(measure=rows["measure"].map(names))
    return [Table(name, rows, caption, headings | {"p": "p"})]
