"""What else than skill could raise each measure, and the scores that allow for it."""

from typing import NamedTuple

from highlighter.expertise.ways import WAYS
from highlighter.outcomes import OUTCOMES

NARROWING = "gaze that only narrowed"


class Check(NamedTuple):
    """A second score in the measure's unit, which one other cause of a gain cannot raise."""

    name: str
    cause: str
    description: str  # Of what is done to allow for the cause.

    @property
    def is_of_narrowing(self) -> bool:
        return self.cause == NARROWING

    def name_column(self, measure: str) -> str:
        return f"{measure}_if_{self.name}"


UNBIASED = Check(
    "unbiased",
    "a greater readiness to give one answer, or to answer at all",
    "removing each participant's bias toward any answer",
)
UNBIASED_TOGETHER = Check(
    "unbiased_together",
    UNBIASED.cause,
    "removing the bias toward any answer from each condition's pooled answers",
)
UNTIED = Check(
    "untied",
    "a finer use of the rating scale",
    "leaving out each pair of cases that got the same rating",
)
EQUALLY_READY = Check(
    "equally_ready",
    "a greater readiness to click",
    "correcting for how freely participants clicked",
)
EQUALLY_LONG = Check(
    "equally_long",
    "a change in viewing time",
    "cutting the two viewings of each image to the same time",
)
EQUALLY_MANY = Check(
    "equally_many",
    "making more fixations everywhere",
    "cutting the two viewings of each image to the same number of fixations",
)
BEYOND_DECOY = Check(
    "beyond_decoy",
    "gaze that only narrowed, widened or sped up",
    "subtracting the same measure on decoy regions (the real ones turned by 180° about the "
    "image's centre)",
)

_CHECKS = {
    "accuracy": (UNBIASED, UNBIASED_TOGETHER),
    "auc": (UNTIED,),
    "localisation": (EQUALLY_READY,),
    "region_first_fixation_ms": (EQUALLY_LONG, BEYOND_DECOY),
    "region_dwell_ms": (EQUALLY_LONG, BEYOND_DECOY),
    "region_fixations": (EQUALLY_LONG, EQUALLY_MANY, BEYOND_DECOY),
    "region_visits": (EQUALLY_LONG, EQUALLY_MANY, BEYOND_DECOY),
}


def list_checks(measure: str) -> tuple[Check, ...]:
    """Return those that a gain in this measure must pass."""
    if OUTCOMES[measure].is_of_model:
        return tuple(Check(way.name, NARROWING, way.description) for way in WAYS)
    return _CHECKS[measure]
