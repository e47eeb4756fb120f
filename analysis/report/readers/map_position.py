"""The section that replicates the thesis's tests of position on the map."""

import pandas as pd

from analysis.readers.findings import ReaderFindings
from analysis.report.blocks import Block, Table, Text
from analysis.report.readers.maps import select_mapped_images

_MEASURES = {"accuracy": "Accuracy", "reader_sd": "SD over readers"}
_ROWS = {"among": "Among", "measure": "Measure"}
_TRENDS = _ROWS | {"clusters": "Clusters", "r": "r with x", "p": "p"}
_TRENDS |= {"plane_r": "R, any direction", "plane_p": "p"}
_TRENDS |= {"image_r": "r over images", "image_p": "p (too small)"}
_SIDES = _ROWS | {"left_clusters": "Clusters left", "right_clusters": "Clusters right"}
_SIDES |= {"left_mean": "Mean left", "right_mean": "Mean right", "t": "t", "p": "p"}
_SIDES |= {"image_p": "p over images (too small)"}


def present_map_position(findings: ReaderFindings) -> list[Block]:
    found, negative = findings.map_position, findings.answers[0]
    if select_mapped_images(findings).empty:
        return []
    if not found:
        return [Text(f"The thesis's tests cannot be run. {findings.why_no_map_position}")]

    def reword(table: pd.DataFrame) -> pd.DataFrame:
        among = {"negative": f"Mostly “{negative}”", "all": "All clusters"}
        return table.assign(
            among=table["among"].map(among), measure=table["measure"].map(_MEASURES)
        )

    too_few = ""
    if "negative" not in set(found.trends["among"]):
        too_few = f" Here too few clusters are mostly “{negative}” to test them alone."
    return [
        Text(
            "Section 3.1 of the thesis asks whether the map shows what readers find hard. Among "
            "the mostly benign images, it correlates the x coordinate with accuracy and with its "
            "SD over readers, and compares a left and a right group with t-tests. The tables give "
            f"those tests on these data.{too_few}"
        ),
        Text(
            "Do not trust a p over images, which the thesis seems to use. It repeats a cluster's "
            "value for each of its images, so it is usually significant even when the position "
            "means nothing. A p over clusters is also too small if neighbouring clusters are "
            "merely alike. The direction of x depends on the map's random seed, so its sign means "
            "nothing. The SD must be small where accuracy is high, so it is not separate evidence. "
            "None of these tests is about a reader's own bias.",
            "caution",
        ),
        Table(
            "replication_map_position",
            reword(found.trends),
            "Replication: Pearson's r with the x of each cluster's middle. R is from a regression "
            "on x and y, and stays the same if the map is turned.",
            _TRENDS,
        ),
        Table(
            "replication_map_sides",
            reword(found.sides),
            "Replication: Student's t-tests. The thesis chose its groups by eye. Here the map is "
            "divided at the x that makes each side most compact, without looking at accuracy.",
            _SIDES,
        ),
    ]
