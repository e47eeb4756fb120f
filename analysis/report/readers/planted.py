"""The section that compares the weaknesses planted in simulated readers with those found."""

from analysis.readers.planted import PlantedWeaknesses
from analysis.report.blocks import Block, Table, Text

_HEADINGS = {"reader": "Reader", "cluster": "Cluster", "weakness": "Planted", "found": "Flagged"}
_HEADINGS |= {"planted_points": "True bias", "bias_points": "Estimate", "reads": "Reads"}
_HEADINGS |= {"kind": "Kind"}


def describe_planted(weaknesses: PlantedWeaknesses) -> str:
    return (
        f"The profiles found {weaknesses.found} of the {weaknesses.planted} planted weaknesses, "
        f"and flagged {weaknesses.false} where none was planted."
    )


def present_planted(weaknesses: PlantedWeaknesses) -> list[Block]:
    table = Table(
        "planted",
        weaknesses.cells[list(_HEADINGS)].astype({"reads": "Int64"}),
        "Each weakness that was planted or flagged, in percentage points of accuracy.",
        _HEADINGS,
        is_folded=True,
    )
    confounds = (
        "A planted weakness is one that the simulation gave to a reader on purpose. The simulated "
        "readers also differ in ability, criterion, lapses of attention and number of reads, and "
        "they remember their answers. None of that is a blind spot."
    )
    return [Text(f"{describe_planted(weaknesses)} {confounds}"), table]
