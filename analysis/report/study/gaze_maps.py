"""Density maps and scanpaths over the study's images, chosen by fixed rules and not by eye."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count

import pandas as pd

from analysis.report.blocks import Gallery, Picture, Section
from analysis.report.gaze.maps import Backdrop
from analysis.report.study.facts import StudyFacts
from analysis.stats.design import Phases
from highlighter.expertise.reference import find_origin
from highlighter.expertise.threads import use_one_thread
from highlighter.sources import MARKS

_MAPPED_STIMULI = 4
_SIGMA_DEG = 0.75

_LabelledPicture = tuple[str, Picture]


@use_one_thread
def draw_gaze_maps(facts: StudyFacts) -> list[Section]:
    scales = facts.images.stimuli.set_index("stimulus")["px_per_deg"].to_dict()

    @cache
    def load_backdrop(stimulus: str) -> Backdrop:
        return Backdrop(facts.images.load(stimulus), scales[stimulus])

    def show_densities(rank: int, name: str) -> Gallery:
        caption = (
            f"Where fixations fell on {name}, one of the most viewed images. Each map is smoothed "
            f"with a Gaussian (σ = {_SIGMA_DEG}°) and scaled to its own peak, which is yellow."
        )
        pictures = list(_draw_densities(facts, name, load_backdrop(name)))
        return Gallery(pictures, caption, f"density_{rank}", is_folded=rank > 1)

    fixations = facts.fixations[facts.fixations["phase"].isin(facts.primary.design.phases)]
    names = fixations.groupby("stimulus")["observer"].nunique().nlargest(_MAPPED_STIMULI).index
    with ThreadPoolExecutor() as pool:  # Most of the time goes to Pillow, which lets others run.
        densities = pool.map(show_densities, count(1), names)
        blocks = [*_show_scanpaths(facts, fixations, load_backdrop), *densities]
    return [Section("Where they looked", blocks)] if blocks else []


def _show_scanpaths(
    facts: StudyFacts, fixations: pd.DataFrame, load_backdrop: Callable[[str], Backdrop]
) -> list[Gallery]:
    pairs, phases = facts.primary.pairs, facts.primary.design.phases
    typical = _choose_typical_observers(pairs[pairs["observer"].isin(facts.roster.in_gaze)])
    pictures = [
        picture
        for observer in typical
        for picture in _draw_scanpaths(fixations, observer, phases, load_backdrop)
    ]
    caption = (
        "Scanpaths of one participant from each condition: the one whose change was the median. "
        "The colour goes from purple at the first fixation to yellow at the last, and a larger "
        "disc is a longer fixation."
    )
    return [Gallery(pictures, caption, "scanpaths")] if pictures else []


def _choose_typical_observers(pairs: pd.DataFrame) -> list[str]:
    """Return the participant with the median change in each condition."""
    changes = pairs.groupby(["condition", "observer"])["change"].mean()
    return [
        each.sort_values().index[(len(each) - 1) // 2][1] for _, each in changes.groupby(level=0)
    ]


def _draw_scanpaths(
    fixations: pd.DataFrame, observer: str, phases: Phases, load_backdrop: Callable[[str], Backdrop]
) -> Iterator[_LabelledPicture]:
    """Draw pre and post on one stimulus: that of the last trial in the last set by name."""
    own = fixations[fixations["observer"] == observer]
    own = own[own.groupby("stimulus")["phase"].transform("nunique") == len(phases)]
    if own.empty:
        return
    last = own.sort_values(["set", "trial"]).iloc[-1]
    stimulus = last["stimulus"]
    own = own[own["stimulus"] == stimulus]
    for phase in phases:
        rows = own[own["trial"] == own["trial"][own["phase"] == phase].min()]
        points_px, durations_ms = rows[["x", "y"]].to_numpy(), rows["duration_ms"].to_numpy()
        label = f"{observer} ({last['condition']}), {phase}, {stimulus} ({last['set']})"
        yield label, load_backdrop(stimulus).draw_scanpath(points_px, durations_ms)


def _draw_densities(
    facts: StudyFacts, stimulus: str, backdrop: Backdrop
) -> Iterator[_LabelledPicture]:
    """Draw each group of the reference, and each condition before and after training."""
    reference = facts.reference[facts.reference["stimulus"] == stimulus]
    fixations = facts.fixations[facts.fixations["stimulus"] == stimulus]
    parts = [(f"Reference {group}s", rows) for group, rows in reference.groupby("group")]
    if find_origin(facts.reference) == MARKS:  # A density would pass them off as gaze.
        parts = []
    for condition, rows in fixations.groupby("condition"):
        parts += [
            (f"{condition}, {phase}", rows[rows["phase"] == phase])
            for phase in facts.primary.design.phases
        ]
    for label, rows in parts:
        picture = backdrop.draw_density(rows[["x", "y"]].to_numpy(), _SIGMA_DEG)
        yield f"{label} (n = {rows['observer'].nunique()})", picture
