"""How well a reference's own experts and novices are told apart when they are held out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from highlighter.errors import InputError
from highlighter.expertise.manner_summary import MannerSummary, summarise_manner
from highlighter.expertise.model import Model, list_models, load_model
from highlighter.expertise.models import DEFAULT_MODEL
from highlighter.expertise.paper.comparison import PaperModels, compare_paper_models
from highlighter.expertise.reference import EXPERT, NOVICE, find_origin
from highlighter.expertise.scales import Scale
from highlighter.expertise.scorer import Scorer
from highlighter.expertise.separation import Separation
from highlighter.expertise.splits import Accuracy, measure_accuracy, tabulate_splits
from highlighter.expertise.threads import use_one_thread
from highlighter.expertise.trial_measures import TrialMeasurer
from highlighter.notes import notes_for

add_note = notes_for(__name__)


class ModelComparison(NamedTuple):
    """The chosen model, beside the default and any that also scores how the eye moves."""

    models: pd.DataFrame  # `model` and the fields of `Accuracy`, with the chosen model first.
    manner: MannerSummary


@dataclass(frozen=True)
class CrossValidation:
    """What holding out every pair of one expert and one novice showed.

    Attributes
    ----------
    model_name : str
    model : Model
        Its fields are its parameters.
    origin : str
        "recorded", "simulated", or another kind of rehearsal.
    observers : DataFrame
        `observer, group, llr, expertise`, each scored without their own fixations.
    stimuli : int
        How many both groups saw.
    splits : DataFrame
        A row for each pair: `expert, novice, expert_llr, novice_llr, threshold_llr`.
    accuracy : Accuracy
        The shares, from 0 to 1, of pairs in the right order and of observers in the right class.
    separation : Separation
        The permutation test, with its `p`.
    anchors : Scale
        The mean LLR of held-out novices and of held-out experts.
    scale_fault : str
        Why there is no `expertise`, or "" if there is.
    threshold_llr : float
        The cut. A score above it is classed as a novice's.
    limitations : list of str
        What the validation had to leave out or assume.
    paper_models : PaperModels or None
        Table A1 and the paper's other models, if they were asked for.
    comparison : ModelComparison or None
        The accuracy of other `models`, and each measure's effect size in `manner.effects`.
    """

    model_name: str
    model: Model
    origin: str
    observers: pd.DataFrame
    stimuli: int
    splits: pd.DataFrame
    accuracy: Accuracy
    separation: Separation
    anchors: Scale
    scale_fault: str
    threshold_llr: float
    limitations: list[str]
    paper_models: PaperModels | None
    comparison: ModelComparison | None

    @property
    def experts(self) -> int:
        return int((self.observers["group"] == EXPERT).sum())

    @property
    def novices(self) -> int:
        return int((self.observers["group"] == NOVICE).sum())

    @property
    def separates(self) -> bool:
        """Whether the groups differ reliably, and scores can be given as `expertise`."""
        return self.separation.separates and not self.scale_fault


class TooFewObservers(InputError):
    """The reference can be used, but nobody can be held out of it."""


def require_novices(reference: pd.DataFrame) -> None:
    if not (reference["group"] == NOVICE).any():
        raise TooFewObservers(
            "The reference has only experts. Add novices, so that two groups can be compared."
        )


@use_one_thread
def cross_validate(
    scorer: Scorer, *, all_models: bool = False, compares: bool = False
) -> CrossValidation:
    """Validate a scorer's reference and model, leaving out every pair of an expert and a novice."""
    measurer, held_out = scorer.measurer, scorer.held_out
    reference, is_calibrated = measurer.whole_reference, scorer.model.rules.calibrates_cut
    require_novices(reference)
    splits = _score_splits(scorer)
    limitations = []
    if unshared := reference["stimulus"].nunique() - len(measurer.scorable):
        limitations.append(f"Left out: {unshared} of the stimuli, which only one group saw.")
    if not is_calibrated:
        splits["threshold_llr"] = 0.0
    elif splits["threshold_llr"].isna().any():
        limitations.append(
            "Where only one observer is left in a group, the cut between experts and novices "
            "cannot be estimated. An LLR of 0 is used as the cut."
        )
    for note in limitations:
        add_note(note)

    observers = measurer.members[["group", "llr"]].assign(expertise=np.nan)
    if not held_out.fault:
        credit = held_out.give_credit(measurer.members)
        earned_llr = measurer.members["earned_llr"]
        observers["expertise"] = held_out.convert_to_expertise(earned_llr, credit)
    accuracy = measure_accuracy(splits, is_calibrated=is_calibrated)
    return CrossValidation(
        model_name=scorer.model_name,
        model=scorer.model,
        origin=find_origin(reference),
        observers=observers.reset_index(),
        stimuli=len(measurer.scorable),
        splits=splits,
        accuracy=accuracy,
        separation=held_out.separation,
        anchors=held_out.anchors,
        scale_fault=held_out.fault,
        threshold_llr=held_out.find_cut_llr(),
        limitations=limitations,
        paper_models=compare_paper_models(measurer.arrays) if all_models else None,
        comparison=_compare_models(scorer, accuracy) if compares else None,
    )


def _compare_models(scorer: Scorer, accuracy: Accuracy) -> ModelComparison:
    """The other models get no permutation test, which takes most of the time."""
    measurer, found = scorer.measurer, {scorer.model_name: accuracy}
    for name in list_models():
        model = load_model(name)
        if name not in found and (name == DEFAULT_MODEL or model.rules.uses_manner):
            if model.rules.drops_cross_fixation != measurer.model.rules.drops_cross_fixation:
                measurer = TrialMeasurer(model, measurer.whole_reference, measurer.stimuli)
            splits = tabulate_splits(measurer.arrays, model.score_splits(measurer.arrays))
            found[name] = measure_accuracy(splits, is_calibrated=model.rules.calibrates_cut)
    models = pd.DataFrame({"model": name, **each._asdict()} for name, each in found.items())
    return ModelComparison(models, summarise_manner(measurer.arrays))


def _score_splits(scorer: Scorer) -> pd.DataFrame:
    """Return the splits in which both held-out observers can be scored. There must be one."""
    arrays, splits = scorer.measurer.arrays, pd.DataFrame()
    if arrays.images:
        splits = tabulate_splits(arrays, scorer.model.score_splits(arrays))
        splits = splits.dropna(subset=["expert_llr", "novice_llr"], ignore_index=True)
    if splits.empty:
        raise TooFewObservers(
            "The reference is too small to validate. It needs at least two experts and two "
            "novices who saw the same stimulus."
        )
    return splits
