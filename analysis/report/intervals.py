"""What a caption says of intervals and tests. It promises only those that are there."""

import pandas as pd

INTERVAL_HEADINGS = {"low": "95% CI from", "high": "to"}
AGAINST_HEADINGS = {"control": "Compared with", "n": "n", "n_control": "n (other)"}

_NEED = "at least two participants in a condition, whose values are not all the same"


def describe_tests(table: pd.DataFrame) -> str:
    """Return sentences on the columns `low`, `high` and `p`."""
    is_tested = table.reindex(columns=["p"])["p"].notna()
    if not is_tested.any():
        return f"There are no confidence intervals or p values, because they need {_NEED}."
    given = "CI is the confidence interval of the change, and p is two-sided."
    return given if is_tested.all() else f"{given} Where they are missing, the test needed {_NEED}."


def describe_effects(table: pd.DataFrame) -> str:
    """Return the same for a table that also has the effect size `d`."""
    tested = table[table["d"].notna()]
    if tested.empty:
        return describe_tests(table)
    is_between = "n_control" in tested and tested["n_control"].notna().any()
    return (
        f"{describe_tests(table)} The effect size d is the change divided by the "
        f"{'pooled ' if is_between else ''}SD of the participants' changes."
    )


def describe_bars(ends: "pd.Series[float]") -> str:
    """Return a sentence on a figure's error bars, from one end of each."""
    if ends.isna().all():
        return f"There are no error bars, because they need {_NEED}."
    given = "The error bars are 95% confidence intervals."
    return given if ends.notna().all() else f"{given} A point has one only if there are {_NEED}."
