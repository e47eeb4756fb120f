"""The section on which answer is given to which class, where there are more than two."""

from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.readers.classes.tallies import AnswerTallies
from analysis.report.blocks import Block, Chart, Table, Text
from analysis.stats.arrays import divide

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NUMBERED = 24  # Answers. With more, a square has no room for its number.


def name_columns(frame: pd.DataFrame, headings: dict[str, str]) -> dict[str, str]:
    """Return the headings, after those of the substudy and the condition where they have names."""
    labels = [name for name in ("substudy", "condition") if name in frame and frame[name].any()]
    return {name: name.capitalize() for name in labels} | headings


def describe_never_right(tallies: AnswerTallies) -> str:
    readers, shares = tallies.readers, tallies.readers["share_never_right"]
    return (
        f"Readers said {_quote_never_right(tallies)} on "
        f"{readers['never_right'].sum() / readers['reads'].sum():.0%} of reads, from "
        f"{shares.min():.0%} for one reader to {shares.max():.0%} for another. That is a habit and "
        "not a blind spot, so the accuracies, tests and profiles use only the other reads."
    )


def _quote_never_right(tallies: AnswerTallies) -> str:
    return " or ".join(f"“{answer}”" for answer in tallies.never_right)


def present_answers(tallies: AnswerTallies) -> list[Block]:
    counts, readers = tallies.counts, tallies.readers
    never = _quote_never_right(tallies)
    headings = {"reader": "Reader", "reads": "Reads", "right": "Right", "wrong": "Wrong"}
    blocks: list[Block] = [
        Chart(
            "answers",
            partial(_draw_shares, counts),
            "For each true class, the percentage of reads that got each answer, over all readers. "
            "A confusion that all readers share does not count as anyone's own blind spot.",
            (8, min(1.6 + 0.36 * len(counts), 9)),
        ),
        Table(
            "answers",
            counts.rename(columns=lambda answer: f"Said {answer}").reset_index(names="True class"),
            "The same as the figure above, in numbers of reads.",
            is_folded=len(counts) > 4,
        ),
    ]
    if never:
        headings |= {"never_right": f"Said {never}", "share_never_right": "As a share"}
        caution = (
            "A reader who decides only on easy images has a high accuracy, so read the accuracy "
            "together with this share."
        )
        blocks.append(Text(f"{describe_never_right(tallies)} {caution}"))
    shown = {"reader": "Reader", "truth": "True class", "response": "Answer", "reads": "Reads"}
    return [
        *blocks,
        Table(
            "reader_answers",
            readers,
            "Each reader's answers. Accuracy is the share of right answers, among the answers that "
            "name a class.",
            name_columns(readers, headings | {"accuracy": "Accuracy"}),
            is_folded=len(readers) > 15,
        ),
        Table(
            "reader_answers_by_class",
            tallies.by_reader,
            "What each reader answered to each class.",
            name_columns(tallies.by_reader, shown | {"share": "Share of the class"}),
            is_folded=True,
        ),
    ]


def _draw_shares(counts: pd.DataFrame, figure: "Figure") -> None:
    axes = figure.subplots()
    percent = 100 * divide(counts.to_numpy(), counts.to_numpy().sum(axis=1, keepdims=True))
    # By the square root, so that small confusions still show beside the right answers.
    axes.pcolormesh(np.sqrt(percent), cmap="Blues", vmin=0, vmax=10, edgecolors="white")
    if len(counts.columns) <= _MOST_NUMBERED:
        for row, column in np.argwhere(percent > 0):
            value = percent[row, column]
            text, colour = "<1" if value < 1 else f"{value:.0f}", "white" if value > 36 else "black"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=8)
    classes, answers = ([shorten(n, 28, placeholder="…") for n in each] for each in counts.axes)
    axes.set_yticks(np.arange(len(classes)) + 0.5, classes)
    angle, side = (45, "right") if len(answers) > 4 else (0, "center")
    axes.set_xticks(np.arange(len(answers)) + 0.5, answers, rotation=angle, ha=side)
    axes.set(xlabel="Answer", ylabel="True class", ylim=(len(classes), 0))
    axes.spines[:].set_visible(False)
