"""The report's section on regions of interest, and its paragraph in Methods."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.report.blocks import (
    COLOURS,
    PALE_GREY,
    Block,
    Chart,
    Gallery,
    Picture,
    Section,
    Table,
    Text,
)
from analysis.report.gaze.maps import Backdrop
from analysis.report.numbers import format_count
from analysis.report.study.facts import RegionFacts, StudyFacts
from highlighter.regions.errors import ERRORS, LEAST_FIXATING, LEAST_VALID, UNKNOWN

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CELL = ["condition", "phase"]
_MEASURES = {
    "region_fixated": "Share of trials with a fixation",
    "region_first_fixation_ms": "Time to first fixation (ms)",
    "region_dwell_ms": "Dwell (ms)",
    "region_fixations": "Fixations",
    "region_visits": "Visits",
}
_HEADINGS = {"condition": "Condition", "phase": "Phase", "participants": "Participants"}
_KINDS = (*ERRORS, UNKNOWN)
_SHOWN_STIMULI = 4


def report_regions(facts: StudyFacts) -> list[Section]:
    if (regions := facts.regions) is None:
        return []
    blocks: list[Block] = [Text(_introduce(facts, regions))]
    if "region_fixated" in facts.scores:
        caption = (
            "Gaze in the regions per trial, as means over participants and image sets. A visit is "
            "a run of successive fixations in a region. If no region was fixated within "
            f"{regions.search_limit_ms:,.0f} ms, that limit counts as the time to the first "
            "fixation."
        )
        blocks.append(Table("region_means", _average(facts), caption, _HEADINGS | _MEASURES))
    if pictures := list(_draw_regions(facts, regions)):
        caption = (
            "Regions, outlined in orange, on the most viewed images that have any. Each dot is a "
            f"fixation in a test, and is blue if it is {_say_how_near(regions)} a region. Check "
            "here that the outlines lie where they should."
        )
        blocks.append(Gallery(pictures, caption, "regions"))
    if regions.misses is not None:
        blocks += _report_misses(facts, regions, regions.misses)
    return [Section("Regions of interest", blocks)]


def describe_regions(facts: StudyFacts) -> str:
    """Return the paragraph for Methods."""
    if (regions := facts.regions) is None:
        return ""
    near = _say_how_near(regions)
    text = f"""
        {_count_regions(facts, regions)} For each trial with such an image, we measured the time to
        the first fixation {near} any region, the total duration and the number of such fixations,
        and the number of visits (runs of successive such fixations). A fixation that continued
        from the fixation cross was not counted. The time to the first fixation was restricted to
        {regions.search_limit_ms:,.0f} ms, and a trial with no such fixation was given that time.
    """
    if regions.misses is None:
        return text
    return f"""{text}
        Missed findings were classified following Kundel, Nodine and Carmody (1978), by the total
        duration of the fixations within {regions.radius_deg:g}° of the region before the answer.
        A miss was a search error if there was no such fixation, a recognition error if they lasted
        under {regions.decision_dwell_ms:g} ms, and otherwise a decision error. A miss was not
        classified if gaze was lost for over {regions.longest_loss_ms:g} ms at once or for over
        {1 - LEAST_VALID:.0%} of the time, or if fixations filled under {LEAST_FIXATING:.0%} of the
        time.
    """


def _say_how_near(regions: RegionFacts) -> str:
    return f"within {regions.margin_deg:g}° of" if regions.margin_deg else "in"


def _count_regions(facts: StudyFacts, regions: RegionFacts) -> str:
    return (
        f"The study had {format_count(len(regions.outlined.all), 'region')} of interest, on "
        f"{len(regions.outlined.indices)} of its {len(facts.images.stimuli)} images."
    )


def _introduce(facts: StudyFacts, regions: RegionFacts) -> str:
    return (
        f"{_count_regions(facts, regions)} Here all regions of an image count as one. The file "
        "regions.csv has each region separately. A fixation counts if it is "
        f"{_say_how_near(regions)} a region. This section only describes the data, and tests "
        "nothing."
    )


def _average(facts: StudyFacts) -> pd.DataFrame:
    scores = facts.scores[facts.scores["observer"].isin(facts.roster.analysed)]
    scores = scores.dropna(subset="region_fixated")
    people = scores.groupby([*_CELL, "observer"], sort=False)[list(_MEASURES)].mean()
    cells = people.groupby(_CELL, sort=False)
    means = cells.mean().assign(participants=cells.size()).reset_index()
    return means.sort_values("condition", kind="stable")


def _draw_regions(facts: StudyFacts, regions: RegionFacts) -> Iterator[tuple[str, Picture]]:
    outlined, fixations = regions.outlined, facts.fixations
    fixations = fixations[fixations["stimulus"].isin(outlined.indices)]
    viewers = fixations.groupby("stimulus")["observer"].nunique()
    for name in viewers.nlargest(_SHOWN_STIMULI).index:
        rows = fixations[fixations["stimulus"] == name]
        is_inside = outlined.is_in_any(rows["stimulus"], rows["x"], rows["y"], regions.margin_deg)
        backdrop = Backdrop(facts.images.load(name), outlined.px_per_deg[name])
        points_px = rows[["x", "y"]].to_numpy()
        label = f"{name}: {is_inside.sum():,} of {len(rows):,} fixations count"
        yield label, backdrop.draw_regions(outlined.list_on(name), points_px, is_inside)


def _report_misses(facts: StudyFacts, regions: RegionFacts, misses: pd.DataFrame) -> list[Block]:
    heading = Text("Why findings were missed", "heading")
    if misses.empty:
        return [heading, Text("No finding was missed.")]
    counts = (
        pd.get_dummies(misses["error"])
        .reindex(columns=_KINDS, fill_value=False)
        .groupby([misses[name] for name in _CELL])
        .sum()
        .assign(first_trial=misses.groupby(_CELL)["trial"].min())
        .sort_values(["condition", "first_trial"])
        .drop(columns="first_trial")
        .reset_index()
    )
    explanation = (
        f"In a search error, no fixation came within {regions.radius_deg:g}° of the region. In a "
        f"recognition error, gaze was that near for under {regions.decision_dwell_ms:g} ms in all. "
        "In a decision error, it was that near for longer. The kind of error is unknown if too "
        "much gaze was lost, or if the image has no region. The counts depend strongly on these "
        "two limits."
    )
    headings = {name: name.capitalize() for name in (*_CELL, *_KINDS)}
    caption = "Missed findings, pooled over participants. The file misses.csv has a row for each."
    size_in = (8, 1.2 + 0.3 * len(counts))
    return [
        heading,
        Text(explanation + _describe_chance(facts, regions)),
        Chart("misses", partial(_draw_misses, counts), caption, size_in),
        Table(
            "miss_counts",
            counts,
            "The counts of the figure above, as numbers.",
            headings,
            is_folded=True,
        ),
    ]


def _describe_chance(facts: StudyFacts, regions: RegionFacts) -> str:
    """Say how much gaze would come near a finding with nothing there to draw it."""
    outlined, fixations = regions.outlined, facts.fixations
    plain = fixations[~fixations["stimulus"].isin(outlined.indices)]
    if plain.empty or not outlined.indices:
        return ""
    # Each fixation is tried on one image with a region, which take turns.
    stimuli = np.resize(list(outlined.indices), len(plain))
    share = outlined.is_in_any(stimuli, plain["x"], plain["y"], regions.radius_deg).mean()
    return (
        f" Gaze can also come near a finding by chance. On images with no region, {share:.0%} of "
        "fixations fell that near to where another image has its region. The higher that share, "
        "the more often a search error is wrongly counted as a recognition or decision error."
    )


def _draw_misses(counts: pd.DataFrame, figure: "Figure") -> None:
    from matplotlib.ticker import MaxNLocator

    axes = figure.subplots()
    rows, left = np.arange(len(counts)), np.zeros(len(counts))
    for kind, colour in zip(_KINDS, (*COLOURS[: len(ERRORS)], PALE_GREY), strict=True):
        axes.barh(rows, counts[kind], left=left, color=colour, label=kind.capitalize())
        left = left + counts[kind].to_numpy()
    axes.set_yticks(rows, counts["condition"] + ", " + counts["phase"])
    axes.invert_yaxis()
    axes.set_xlabel("Missed findings")
    axes.set_xlim(0, 1.05 * left.max())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside upper center", ncols=len(_KINDS))
