"""How numbers read in a report."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from highlighter.outcomes import Outcome

_MINUS = "−"


def format_number(value: float) -> str:
    """Return it with two decimals. From 100 up it has none, and under 0.01 it has two digits."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞" if value > 0 else f"{_MINUS}∞"
    size = abs(value)
    text = f"{value:,.0f}" if size >= 100 else f"{value:.2g}" if 0 < size < 0.01 else f"{value:.2f}"
    return text.replace("-", _MINUS)


def format_count(count: int, noun: str) -> str:
    """Return it as in "1 trial" or "2 trials"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def format_p(p: float) -> str:
    """Return it as in a sentence: "p = .032" or "p < .001"."""
    return "p < .001" if p < 0.001 else f"p = {p:.3f}".replace(" 0.", " .")


def format_interval(estimate: float, low: float, high: float) -> str:
    return f"{format_number(estimate)} (95% CI {format_number(low)} to {format_number(high)})"


def format_on_scale(value: float, outcome: Outcome, details: str = "") -> str:
    """Return a value of a measure with its unit or scale, and any details in brackets."""
    parts = format_number(value), outcome.unit, details and f"({details})"
    return ", ".join(filter(None, [" ".join(filter(None, parts)), outcome.scale]))


def format_cell(value: object, column: str) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}".replace("-", _MINUS)
    if not isinstance(value, Real):
        return "" if value is None or value is pd.NA else str(value)
    is_p = column == "p" or column.startswith("p_") or column.endswith("_p")
    if is_p and not math.isnan(value):
        return format_p(float(value)).removeprefix("p ").removeprefix("= ")
    return format_number(float(value))


def blank_unknown(row: Mapping[Any, object]) -> dict[str, object]:
    """Return a row for JSON, with None for what is NaN or infinite."""
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in row.items()
    }
