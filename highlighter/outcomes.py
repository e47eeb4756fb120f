"""The measures that a study's primary test can name. Each is a column of scores.csv."""

from enum import Enum
from typing import NamedTuple


class Need(Enum):
    """What a study must have to give a measure, in the words of a message."""

    GAZE_MODEL = "experts' gaze as the reference, and not their marks"
    NOVICES = "novices in the reference"
    ANSWERS = "a step with judged = true"
    RATINGS = "a step with rated = true"
    CLICKS = "a step with clicked = true"
    REGIONS = "regions on the images, from `new --regions` or `mark`"
    TWO_TRUTHS = "images of exactly two true classes"


class Outcome(NamedTuple):
    """A measure, and what a report calls it."""

    sign: int  # Of a change that training hopes for.
    needs: tuple[Need, ...]
    noun: str
    unit: str  # As it follows a number. A measure without one has a `scale`.
    scale: str  # A clause that gives a number its meaning, if the unit does not.
    axis: str
    success: str  # What training did, if it worked.

    @property
    def is_of_answers(self) -> bool:
        """Whether it counts whatever the gaze was like."""
        return any(need in self.needs for need in (Need.ANSWERS, Need.RATINGS, Need.CLICKS))

    @property
    def is_of_model(self) -> bool:
        """Whether it compares gaze with the reference's."""
        return Need.GAZE_MODEL in self.needs


OUTCOMES = {
    "expertise": Outcome(
        1,
        (Need.GAZE_MODEL, Need.NOVICES),
        "expertise",
        "",
        "on a scale where the average novice scores 0 and the average expert 1",
        "Expertise (novices 0, experts 1)",
        "made gaze more expert-like",
    ),
    "llr": Outcome(
        -1,
        (Need.GAZE_MODEL, Need.NOVICES),
        "the log likelihood ratio",
        "natural log units",
        "where lower is more like the experts",
        "Log likelihood ratio (novice over expert)",
        "lowered the log likelihood ratio",
    ),
    "divergence": Outcome(
        -1,
        (Need.GAZE_MODEL,),
        "the divergence from the experts",
        "",
        "on a scale from 0 to 1, where lower is more like the experts",
        "Divergence from the experts (0 to 1)",
        "made gaze more like the experts'",
    ),
    "distance_deg": Outcome(
        -1,
        (Need.GAZE_MODEL,),
        "the distance to the experts' fixations",
        "degrees of visual angle",
        "",
        "Mean distance to expert fixations (°)",
        "brought gaze nearer to the experts' fixations",
    ),
    "accuracy": Outcome(
        1,
        (Need.ANSWERS,),
        "the share of right answers",
        "",
        "on a scale where 0 is none right and 1 is all right",
        "Share of right answers",
        "made answers more accurate",
    ),
    "auc": Outcome(
        1,
        (Need.RATINGS, Need.TWO_TRUTHS),
        "the area under the ROC curve",
        "",
        "on a scale where guessing gives 0.5 and perfect ratings give 1",
        "Area under the ROC curve",
        "helped participants to tell the cases apart",
    ),
    "localisation": Outcome(
        1,
        (Need.CLICKS, Need.REGIONS),
        "the share of cases localised",
        "",
        "on a scale where 0 is no case and 1 is every case",
        "Share of cases localised",
        "helped participants to point out the findings",
    ),
    "region_first_fixation_ms": Outcome(
        -1,
        (Need.REGIONS,),
        "the time to first fixate a region",
        "milliseconds",
        "",
        "Time to first fixate a region (ms)",
        "brought gaze to the regions sooner",
    ),
    "region_dwell_ms": Outcome(
        1,
        (Need.REGIONS,),
        "the dwell time on regions",
        "milliseconds per trial",
        "",
        "Dwell time on regions (ms)",
        "kept gaze on the regions for longer",
    ),
    "region_fixations": Outcome(
        1,
        (Need.REGIONS,),
        "the number of fixations on regions",
        "fixations per trial",
        "",
        "Fixations on regions",
        "brought more fixations to the regions",
    ),
    "region_visits": Outcome(
        1,
        (Need.REGIONS,),
        "the number of visits to regions",
        "visits per trial",
        "",
        "Visits to regions",
        "brought gaze to the regions more often",
    ),
}
