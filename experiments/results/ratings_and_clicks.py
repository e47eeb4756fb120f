"""What a study's ratings and clicks say about each case."""

import pandas as pd

from analysis.judgements.roc import sign_confidence
from analysis.judgements.task import Task
from experiments.protocol.response_settings import Click, Rating
from experiments.study.folder import Study
from highlighter.errors import itemise
from highlighter.notes import notes_for
from highlighter.tables.names import respell_names

add_note = notes_for(__name__)


def find_suspicion(
    trials: pd.DataFrame, scale: Rating, own_task: Task, task: Task
) -> "pd.Series[float]":
    """Return each rating as a number that rises toward the positive answer of the study's `task`.

    The scale of one session rose toward that of its `own_task`, which an edit may have swapped.
    """
    rating, response = trials["rating"], trials["response"]
    if scale.of == "positive":
        return rating if own_task.positive == task.positive else scale.levels + 1 - rating
    negative, positive = task.true_answers
    return sign_confidence(rating, response.map({negative: -1, positive: 1}), response != "")


def get_click_margin_deg(study: Study) -> float:
    return (study.protocol.click or Click()).margin_deg


def judge_clicks(trials: pd.DataFrame, study: Study, task: Task) -> pd.DataFrame:
    """Add `has_finding`, and `localised` where there is a region to hit. No click is a failure.

    In a study without regions, no trial is left.
    """
    if trials.empty:
        return trials
    if (regions := study.regions) is None:
        add_note(
            "The clicks are not scored, since the study has no regions. Add images/regions.csv."
        )
        return trials[:0]
    stimulus = respell_names(trials["stimulus"], study.stimuli["stimulus"])
    has_region = stimulus.isin(regions.indices)
    has_finding = trials["truth"] == task.positive if task.positive else has_region
    if len(bare := stimulus[has_finding & ~has_region].unique()):
        add_note(
            "These images have no region, so they are left out of localisation: "
            f"{itemise(sorted(bare))}."
        )
    margin_deg = get_click_margin_deg(study)
    is_hit = regions.is_in_any(stimulus, trials["click_x"], trials["click_y"], margin_deg)
    localised = pd.Series(is_hit, trials.index, float).where(has_finding & has_region)
    return trials.assign(has_finding=has_finding, localised=localised)
