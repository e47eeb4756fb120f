"""How a protocol groups its phases into visits to the lab."""

from collections.abc import Sequence

from pydantic import Field

from experiments.protocol.texts import Text
from highlighter.errors import itemise, suggest
from highlighter.settings import Settings


class Visit(Settings):
    """The phases that a participant does in one sitting."""

    phases: tuple[str, ...] = Field(min_length=1)
    least_gap_hours: float = Field(default=0, ge=0, le=100_000)  # Since the visit before it ended.
    end_text: Text | None = None  # Without it, the protocol's.


def check_visits(visits: Sequence[Visit], phases: Sequence[str]) -> None:
    """Raise ValueError unless the visits hold each phase once, in the protocol's order."""
    listed = [name for visit in visits for name in visit.phases]
    for name in listed:
        if name not in phases:
            raise ValueError(
                f"[[visits]] names the phase '{name}', but there is no such phase. "
                + suggest(name, phases)
            )
        if listed.count(name) > 1:
            raise ValueError(
                f"[[visits]] names the phase '{name}' twice. To repeat a phase, copy it under "
                "another name."
            )
    if missing := [name for name in phases if name not in listed]:
        raise ValueError(
            f"[[visits]] leaves out {itemise(missing)}. Put each phase in a visit. To remove a "
            "phase, copy a study's protocol.toml, and delete the phase's settings there."
        )
    if listed != list(phases):
        raise ValueError(
            "[[visits]] has the phases in another order than the rest of the file. Their order "
            f"there is {', '.join(phases)}. Use the same order in both places."
        )
    if visits[0].least_gap_hours:
        raise ValueError(
            "the first visit has least_gap_hours, but that is the time to wait before a visit. "
            "Move it to the visit that must wait."
        )
