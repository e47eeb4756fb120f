"""The section on readers' ratings: ROC curves, and the tables for iMRMC."""

import re
from functools import partial
from textwrap import fill
from typing import TYPE_CHECKING

from analysis.judgements.imrmc import ImrmcTable
from analysis.judgements.reader_ratings import GROUPS, ReaderRatings
from analysis.judgements.roc import Curve, RocTables
from analysis.report.blocks import COLOURS, GREY, Block, Chart, Table, Text
from analysis.report.readers.answers import name_columns
from highlighter.errors import itemise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DASHES = ("-", "--", ":", "-.")  # So that conditions differ in print without colour too.
_ACROSS, _MOST_PANELS = 3, 12


def describe_ratings(ratings: ReaderRatings) -> str:
    """Return the mean AUCs as one sentence."""
    if (means := ratings.roc.means).empty:
        return "No reader has an AUC, which needs rated images of both classes."
    areas = [
        f"{row['auc']:.3f}{f' in {name}' if (name := _name_group(row)) else ''}"
        for row in means.to_dict("records")
    ]
    if len(areas) > 4:
        return (
            f"The ratings give mean AUCs from {means['auc'].min():.3f} to "
            f"{means['auc'].max():.3f}, in {len(areas)} groups of reads."
        )
    return f"The ratings give a mean AUC of {'; '.join(areas)}."


def present_ratings(ratings: ReaderRatings, answers: tuple[str, str]) -> list[Block]:
    roc, (negative, positive) = ratings.roc, answers
    ranks = "by their rating alone"
    if ratings.of == "answer":
        ranks = f"from a sure “{negative}”, through the unsure answers, to a sure “{positive}”"
    blocks: list[Block] = [
        Text(
            f"{describe_ratings(ratings)} The area under the ROC curve (AUC) is the chance that an "
            f"image that is “{positive}” is rated as more likely “{positive}” than one that is "
            f"“{negative}”. A tie counts half, and guessing gives 0.5. Images are ranked {ranks}."
        )
    ]
    if len(lacking := roc.readers.loc[roc.readers["auc"].isna(), "reader"].unique()):
        why = (
            f"An AUC is missing for {itemise(lacking)}, because it needs rated images of both "
            "classes."
        )
        blocks.append(Text(why, "caution"))
    if roc.means.empty:
        return blocks
    panels = min(roc.means["substudy"].nunique(), _MOST_PANELS)
    counts = {"reader": "Reader", "positives": "Positive reads", "negatives": "Negative reads"}
    rates = {"reader": "Reader", "false_alarm_rate": "False alarm rate", "hit_rate": "Hit rate"}
    return [
        *blocks,
        Chart(
            "roc",
            partial(_draw_curves, roc),
            "ROC curves. Thin lines are readers. Thick lines are their averages, computed so that "
            "the area under each is the mean AUC in the legend. Guessing gives the diagonal.",
            (8, 4 if panels == 1 else 3 * -(-panels // _ACROSS)),
        ),
        Table(
            "auc",
            roc.means.assign(rounded=roc.means["auc"].map("{:.3f}".format)),
            "The mean over readers of the empirical AUC.",
            name_columns(roc.means, {"readers": "Readers", "rounded": "Mean AUC"}),
        ),
        Table(
            "auc_by_reader",
            roc.readers,
            "Each reader's AUC.",
            name_columns(roc.readers, counts | {"auc": "AUC"}),
            is_folded=True,
        ),
        Table(
            "roc_points",
            roc.curves,
            "The points of each reader's ROC curve.",
            name_columns(roc.curves, rates),
            is_folded=True,
        ),
        *_present_imrmc(ratings.imrmc),
    ]


def _present_imrmc(exports: dict[str, ImrmcTable]) -> list[Block]:
    names = [f"imrmc_{re.sub(r'[^A-Za-z0-9-]+', '_', each)[:40]}".rstrip("_") for each in exports]
    if len({name.lower() for name in names}) < len(names):
        names = [f"{name}_{number}" for number, name in enumerate(names, 1)]
    blocks: list[Block] = [
        Text("Comparing conditions with iMRMC", "heading"),
        Text(
            "This report gives no interval or test for an AUC. Both must allow for the choice of "
            "readers and of cases, as the FDA's R package iMRMC does. Each table below has "
            f'its layout. In R, run: iMRMC::doIMRMC(read.csv("tables/{names[0]}.csv"))'
        ),
    ]
    for name, (substudy, export) in zip(names, exports.items(), strict=True):
        caption = f"{substudy or 'The ratings'} for iMRMC, with each {export.case} as a case."
        if export.repeats:
            caption += (
                f" iMRMC takes only one read of a case by each reader, so {export.repeats:,} "
                "repeats are left out, and its AUCs can differ from those above."
            )
        blocks.append(Table(name, export.table, caption, is_folded=True))
    return blocks


def _name_group(row: dict[object, object]) -> str:
    return ", ".join(str(row[name]) for name in GROUPS if row[name])


def _draw_curves(roc: RocTables, figure: "Figure") -> None:
    """Draw a panel for each substudy, and in it a curve for each condition."""
    substudies = list(roc.means["substudy"].unique())[:_MOST_PANELS]
    conditions, across = sorted(roc.means["condition"].unique()), min(len(substudies), _ACROSS)
    for number, substudy in enumerate(substudies, 1):
        axes = figure.add_subplot(-(-len(substudies) // across), across, number)
        for row in roc.means[roc.means["substudy"] == substudy].to_dict("records"):
            place = conditions.index(row["condition"])
            colour, dashes = COLOURS[place % len(COLOURS)], _DASHES[place % len(_DASHES)]
            people, mean = (
                table[(table["substudy"] == substudy) & (table["condition"] == row["condition"])]
                for table in (roc.curves, roc.mean_curves)
            )
            for _, own in people.groupby("reader"):
                axes.plot(*Curve._fields, data=own, color=colour, lw=0.5, alpha=0.2, label="")
            # A legend leaves out a label that begins with an underscore.
            label = f" {row['condition'] or 'AUC'}: {row['auc']:.3f}"
            axes.plot(*Curve._fields, data=mean, color=colour, lw=2, ls=dashes, label=label)
        axes.axline((0, 0), (1, 1), color=GREY, linewidth=0.7, zorder=0)
        axes.set(title=fill(substudy, 24), xlabel="False alarm rate", ylabel="Hit rate")
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
        axes.legend(loc="lower right", fontsize=8)
