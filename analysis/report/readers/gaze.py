"""The section on gaze and errors."""

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.readers.findings import ReaderFindings
from analysis.readers.gaze.findings import DISTANCE, EXPERTISE, GazeFindings
from analysis.report.blocks import COLOURS, GREY, Block, Chart, Table, Text
from analysis.report.numbers import format_count, format_interval, format_p

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GAZE_TITLES = {EXPERTISE: "Gaze expertise", DISTANCE: "Distance to experts (°)"}

_FEW_READERS = 20
_MOST_VECTOR_POINTS = 3000
_VERDICTS = {
    "less_expert": "Readers' gaze is less like the experts' in their weak clusters: {size}. This "
    "is an association, and does not show that gaze causes the errors, or that training it will "
    "help.",
    "more_expert": "Readers' gaze is more like the experts' in their weak clusters, and not less: "
    "{size}. This is an association, and shows no cause.",
    "inconclusive": "Inconclusive on gaze: {size}. This neither shows nor rules out that readers' "
    "gaze is less like the experts' in their weak clusters.",
}
_METHOD = (
    "The test correlates a reader's gaze on half of a cluster's lesions with their accuracy on the "
    "other half. It first removes what is due to the images, the reader's group, the reader's "
    "overall levels, and how long each image was viewed. The correlation r runs from −1 to 1, and "
    "is positive if gaze is less like the experts' where a reader makes more errors. Both measures "
    "are noisy, so r is nearer to zero than the true correlation, especially with few images in a "
    "cluster."
)


def describe_association(gaze: GazeFindings) -> str:
    test = gaze.association
    if test is None:
        return f"These data cannot test whether gaze goes with errors. {gaze.why_untested}"
    size = (
        f"r = {format_interval(test.r, test.low, test.high).removesuffix(')')}, {format_p(test.p)}"
    )
    return _VERDICTS[test.verdict].format(size=f"{size}, {test.readers:,} readers)")


def list_gaze_cautions(gaze: GazeFindings) -> list[str]:
    """Return what the result on gaze must be read with."""
    cautions, test = [], gaze.association
    if gaze.why_no_expertise:
        cautions.append(
            "The measure is the distance to the experts' fixations, where less is more like them. "
            f"There is no expertise score: {gaze.why_no_expertise}"
        )
    cautions += gaze.notes
    if test and test.verdict == "inconclusive" and test.readers < _FEW_READERS:
        cautions.append(
            f"With fewer than {_FEW_READERS} readers, the test often misses a real link."
        )
    return cautions


def present_gaze(findings: ReaderFindings, gaze: GazeFindings) -> list[Block]:
    measure = gaze.measure
    profiles = findings.profiles[
        ["reader", "cluster", "reads", "accuracy", "expected_accuracy", "bias_points", "flag"]
    ]
    cells = findings.readers[["reader", "group"]].merge(profiles).merge(gaze.cells)
    headings = {"reader": "Reader", "group": "Group", "cluster": "Cluster", "reads": "Reads"}
    headings |= {"accuracy": "Accuracy", "bias_points": "Bias", "flag": "Flag"}
    headings |= {
        "viewings": "Trials with gaze",
        measure.name: GAZE_TITLES[measure],
        "relative_gaze": "Gaze minus expected",
    }
    if not cells["group"].any():
        del headings["group"]
    reference = (
        f"Gaze is scored against a reference of {format_count(gaze.experts, 'expert')} and "
        f"{format_count(gaze.novices, 'novice')}. Nobody is scored against their own gaze."
    )
    if measure == EXPERTISE:
        reference += " In gaze expertise, the average novice scores 0 and the average expert 1."
    return [
        Text(describe_association(gaze)),
        *(Text(note, "caution") for note in list_gaze_cautions(gaze)),
        Text(f"{_METHOD} {reference}" if gaze.association else reference),
        Chart(
            "gaze",
            partial(_draw, cells, gaze),
            "Each point is one reader in one cluster. The left panel shows the values as measured, "
            "so skilled readers and easy clusters can make a slope by themselves. In the right "
            "panel, what is expected of that reader on those images has been subtracted from both. "
            "Unlike the test, the figure takes gaze and accuracy from the same trials.",
            (8, 3.9),
        ),
        Table(
            "gaze",
            cells,
            "Gaze and accuracy, for each reader and cluster. The bias is in percentage points of "
            "accuracy. The expected gaze is predicted from the reader, the images and the time "
            "within each trial.",
            headings,
            is_folded=True,
        ),
    ]


def _draw(cells: pd.DataFrame, gaze: GazeFindings, figure: "Figure") -> None:
    raw, relative = figure.subplots(1, 2)
    surplus_points = 100 * (cells["accuracy"] - cells["expected_accuracy"])
    kinds = [
        ("", "not flagged", "#8b959e", "."),
        ("strong", "strong cluster", COLOURS[0], "^"),
        ("weak", "weak cluster", COLOURS[1], "v"),
    ]
    for flag, label, colour, marker in kinds:
        if len(rows := cells[cells["flag"] == flag]):
            style: dict[str, Any] = {"color": colour, "marker": marker, "alpha": 0.8, "s": 24}
            style |= {"linewidths": 0, "rasterized": len(rows) > _MOST_VECTOR_POINTS}
            raw.scatter(rows["accuracy"], rows[gaze.measure.name], label=label, **style)
            relative.scatter(surplus_points[rows.index], rows["relative_gaze"], **style)
    raw.set(title="As measured", xlabel="Accuracy", ylabel=GAZE_TITLES[gaze.measure])
    relative.set(title="Minus what is expected", xlabel="Accuracy (percentage points)")
    relative.set_ylabel(GAZE_TITLES[gaze.measure])
    for line in (relative.axhline, relative.axvline):
        line(0, color=GREY, linewidth=0.8, zorder=0)
    if surplus_points.isna().all():
        relative.clear()
        relative.set_axis_off()
        relative.text(0.5, 0.5, "Too few data to say what is expected", ha="center", color=GREY)
    figure.legend(loc="outside lower center", ncols=len(kinds))
