"""The section on ratings: ROC curves and their areas."""

from functools import partial
from textwrap import fill
from typing import TYPE_CHECKING

from analysis.judgements.roc import Curve, RocTables, measure_aucs, tabulate_roc
from analysis.report.blocks import COLOURS, GREY, Block, Chart, Section, Table, Text
from analysis.report.judgements.facts import ResponseFacts
from analysis.report.judgements.over_tests import PERSON, order_rows, show_contrasts, show_means
from highlighter.errors import itemise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NAMES = {"auc": "AUC"}
_DASHES = (":", "-", "--", "-.")  # So that tests differ in print without colour too.
_PANEL_IN = 2.9


def make_ratings_section(facts: ResponseFacts) -> Section:
    roc = tabulate_roc(order_rows(facts.rated, facts), PERSON[2], PERSON[:2])
    blocks: list[Block] = [Text(_explain_auc(facts))]
    if len(lacking := roc.readers.loc[roc.readers["auc"].isna(), "observer"].unique()):
        why = (
            f"An AUC is missing for {itemise(lacking)}, because it needs ratings of both positive "
            "and negative images."
        )
        blocks.append(Text(why, "caution"))
    if len(roc.means):
        blocks += _show_curves(roc, facts)
    return Section("Ratings and ROC curves", blocks)


def _show_curves(roc: RocTables, facts: ResponseFacts) -> list[Block]:
    labels = {"observer": "Participant", "condition": "Condition", "phase": "Test"}
    counts = {"positives": "Positive images", "negatives": "Negative images"}
    rates = {"false_alarm_rate": "False alarm rate", "hit_rate": "Hit rate"}
    return [
        Chart(
            "roc",
            partial(_draw_curves, roc, facts),
            "ROC curves, with their AUC in the legend. Thin lines are participants. Thick lines "
            "are their averages, computed so that the area under each is the mean AUC. Guessing "
            "gives the grey diagonal.",
            (max(8, _PANEL_IN * roc.means["condition"].nunique()), 3.5),
        ),
        show_means(
            "auc",
            roc.readers.set_index(PERSON),
            _NAMES,
            facts,
            "The mean over participants of the empirical AUC, each from all their ratings in "
            "that test.",
        ),
        *show_contrasts("auc_changes", facts.rated, measure_aucs, _NAMES, facts, facts.later_tests),
        Table(
            "auc_by_participant",
            roc.readers,
            "Each participant's AUC.",
            labels | counts | _NAMES,
            is_folded=True,
        ),
        Table(
            "roc_points",
            roc.curves,
            "The points of each participant's ROC curve.",
            labels | rates,
            is_folded=True,
        ),
    ]


def _explain_auc(facts: ResponseFacts) -> str:
    negative, positive = facts.task.true_answers
    text = (
        f"The area under the ROC curve (AUC) is the chance that an image that is “{positive}” is "
        f"rated as more likely “{positive}” than one that is “{negative}”. A tie counts half, and "
        "guessing gives 0.5."
    )
    if "answer" not in facts.rated_of:
        return f"{text} Only the ratings are used for this, and not the answers."
    between = "".join(f", then “{answer}”" for answer in facts.task.never_right[:1])
    return (
        f"{text} Where participants rated how sure they were of their own answer, the images are "
        f"put in order from a sure “{negative}” to an unsure one{between}, and then from an unsure "
        f"“{positive}” to a sure one."
    )


def _draw_curves(roc: RocTables, facts: ResponseFacts, figure: "Figure") -> None:
    """Draw a panel for each condition, and in it a curve for each test."""
    conditions = list(roc.means["condition"].unique())
    panels = figure.subplots(1, len(conditions), sharey=True, squeeze=False)[0]
    for row in roc.means.to_dict("records"):
        axes, place = panels[conditions.index(row["condition"])], facts.tests.index(row["phase"])
        colour, dashes = COLOURS[place % len(COLOURS)], _DASHES[place % len(_DASHES)]
        people, mean = (
            table[(table["condition"] == row["condition"]) & (table["phase"] == row["phase"])]
            for table in (roc.curves, roc.mean_curves)
        )
        for _, own in people.groupby("observer"):
            axes.plot(*Curve._fields, data=own, color=colour, linewidth=0.5, alpha=0.2, label="")
        # A legend leaves out a label that begins with an underscore.
        label = f" {row['phase']}: {row['auc']:.2f} (n = {row['readers']})"
        axes.plot(*Curve._fields, data=mean, color=colour, linewidth=2, ls=dashes, label=label)
    for axes, condition in zip(panels, conditions, strict=True):
        axes.axline((0, 0), (1, 1), color=GREY, linewidth=0.7, zorder=0)
        axes.set(title=fill(condition, 24), xlabel="False alarm rate", aspect="equal")
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        axes.legend(loc="lower right", fontsize=8)
    panels[0].set_ylabel("Hit rate")
