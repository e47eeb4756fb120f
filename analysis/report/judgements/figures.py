"""Accuracy before and after, beside its gain."""

from textwrap import fill
from typing import TYPE_CHECKING

import pandas as pd

from analysis.judgements.changes import measure_participants
from analysis.report.blocks import GREY
from analysis.report.judgements.findings import JudgementFindings
from analysis.report.training.figures import PHASE_PLACES, choose_style
from analysis.stats.design import ALL_SETS
from highlighter.expertise.measures import PHASES

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def select_accuracies(findings: JudgementFindings) -> pd.DataFrame:
    within = findings.within
    return within[(within["measure"] == "accuracy") & (within["set"] != ALL_SETS)]


def draw_accuracy(findings: JudgementFindings, figure: "Figure") -> None:
    """Draw a column for each condition and set: its accuracy above, and its gain below."""
    rows, pairs = select_accuracies(findings).to_dict("records"), findings.pairs
    above, below = figure.subplots(2, sharex=True, height_ratios=[3, 2])
    labels = []
    for place, row in enumerate(rows):
        style, x = choose_style(findings.design, row["condition"]), place + PHASE_PLACES
        own = pairs[(pairs["condition"] == row["condition"]) & (pairs["set"] == row["set"])]
        people = 100 * measure_participants(own, findings.task, "accuracy")[PHASES].to_numpy().T
        above.plot(x, people, color=style["color"], linewidth=0.6, alpha=0.3)
        above.plot(x, [100 * row[phase] for phase in PHASES], linewidth=2, **style)
        for at, phase in zip(x, findings.design.phases, strict=True):
            above.text(at, 2, phase, ha="center", size=9)
        below.plot([place] * 2, [100 * row["low"], 100 * row["high"]], color=style["color"])
        below.plot(place, 100 * row["gain"], **style)
        names = ["condition", "set"] if len(findings.design.conditions) > 1 else ["set"]
        labels.append("\n".join(fill(row[name], 14) for name in names))
    guessing = 100 / len(findings.task.true_answers)
    above.axhline(guessing, color=GREY, linewidth=0.7, linestyle=":", zorder=0)
    above.set(ylabel="Right answers (%)", ylim=(0, 103))
    above.tick_params(axis="x", length=0)
    below.axhline(0, color=GREY, linewidth=0.8, zorder=0)
    below.set(ylabel="Gain\n(percentage points)", xlim=(-0.6, len(rows) - 0.4))
    below.set_xticks(range(len(rows)), labels)
