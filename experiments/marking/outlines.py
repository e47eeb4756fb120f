"""Making the experts' finished outlines the study's regions.

A region is whatever any expert outlined. Outlines that overlap are one region, so a finding that
several experts outlined counts once.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

from experiments.marking.model import Marks, list_outlines
from experiments.results.derived_files import list_outdated_results
from experiments.study.folder import Study
from experiments.study.history import record_change
from highlighter.errors import itemise
from highlighter.files.replacing import replace_together
from highlighter.notes import notes_for
from highlighter.regions import Polygon, Region, write_regions
from highlighter.regions.reading import find_regions

add_note = notes_for(__name__)

_TABLE = "regions.csv"


def adopt_outlines(study: Study, experts: Sequence[Marks]) -> None:
    """Write the outlines to `marks`, and to `images` unless the regions there are the lab's own."""
    regions = [each for name in study.stimuli["stimulus"] for each in join_outlines(name, experts)]
    copy, used = study.marks / _TABLE, study.images / _TABLE
    own = [path for path in find_regions(study.images) if not _is_same(path, copy)]
    outdated = [copy]
    with replace_together(study.folder, outdated) as folder:
        draft = Study(folder)
        for each in (draft.marks, draft.images):
            each.mkdir()
        write_regions(regions, draft.marks / _TABLE)
        is_changed = not _is_same(draft.marks / _TABLE, used) if regions else used.exists()
        if is_changed and not own:
            write_regions(regions, draft.images / _TABLE)
            record_change(draft, "mark", _describe(regions, experts))
            outdated += [used, *list_outdated_results(study)]
    if own and regions:
        add_note(
            f"The study has regions of its own, which stay as they are. To use the outlines in "
            f"their place, move {itemise(own)} elsewhere, and copy {copy} into {study.images}."
        )
    if disputed := [name for name in study.stimuli["stimulus"] if _is_disputed(name, experts)]:
        add_note(
            f"On {itemise(disputed)}, not every expert outlined the same findings. A finding is a "
            "region if at least one expert outlined it."
        )


def join_outlines(stimulus: str, experts: Sequence[Marks]) -> Iterator[Region]:
    for number, group in enumerate(_group_outlines(stimulus, experts), start=1):
        yield Region(stimulus, f"marked-{number}", tuple(shape for _, shape in group))


def _group_outlines(stimulus: str, experts: Sequence[Marks]) -> list[list[tuple[int, Polygon]]]:
    """Return the groups of outlines that overlap, each outline with its expert's index."""
    drawn = [
        (index, Polygon(outline.points))
        for index, marks in enumerate(experts)
        for outline in list_outlines(marks, stimulus)
    ]
    if not drawn:
        return []
    reaches = [[_reaches_into(one, other) for _, other in drawn] for _, one in drawn]
    count, labels = connected_components(np.array(reaches), directed=False)
    return [[drawn[at] for at in np.flatnonzero(labels == label)] for label in range(count)]


def _reaches_into(one: Polygon, other: Polygon) -> bool:
    # A hand's outline has so many corners that one lies in any other that it overlaps.
    x, y = np.array(one.points).T
    return bool(other.holds(x, y).any())


def _is_disputed(stimulus: str, experts: Sequence[Marks]) -> bool:
    groups = _group_outlines(stimulus, experts)
    return any(len({index for index, _ in group}) < len(experts) for group in groups)


def _is_same(path: Path, other: Path) -> bool:
    return path.is_file() and other.is_file() and path.read_bytes() == other.read_bytes()


def _describe(regions: Sequence[Region], experts: Sequence[Marks]) -> str:
    images = len({region.stimulus for region in regions})
    return (
        f"The regions were set to the experts' outlines (experts: {len(experts)}, regions: "
        f"{len(regions)}, images with a region: {images}). Outlines that overlap are one region."
    )
