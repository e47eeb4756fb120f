"""The words for a primary test that was edited after sessions had begun."""

from collections.abc import Sequence

from analysis.report.numbers import format_count
from analysis.stats.design import Edit


def describe_edits(edits: Sequence[Edit]) -> str:
    changes = "; ".join(
        f"the {setting} from “{was}” to “{now}”, "
        f"after {format_count(sessions, 'session')} had begun"
        for setting, was, now, sessions in edits
    )
    return (
        f"The primary test was edited after data were collected: {changes}. The results follow the "
        "edited test. If that test was chosen after looking at the data, the results are "
        "exploratory, and the chance of a false claim may be above 5%."
    )
