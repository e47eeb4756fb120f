"""What a scoring model is, and loading one by its name. The models are in `models/`.

A model only gives log likelihood ratios (LLRs), which are positive for gaze like the novices'.
From those, shared code makes the scale, the cut, the test of separation and the narrowed scores.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import pandas as pd

from highlighter.aliases import Flags, Floats
from highlighter.errors import InputError, itemise
from highlighter.expertise import models
from highlighter.expertise.arrays import ReferenceArrays
from highlighter.expertise.scales import Scale
from highlighter.kinds import list_kinds, load_kind
from highlighter.settings import Settings


class ScoringRules(NamedTuple):
    """The safeguards that shared code adds to a model's LLRs; see docs/methods/expertise.md."""

    drops_cross_fixation: bool = True  # The fixation left over from the cross is not scored.
    leaves_out_own_gaze: bool = True  # For someone who is also in the reference.
    calibrates_cut: bool = True  # The cut is midway between the groups, and otherwise at LLR = 0.
    requires_separation: bool = True  # There is no `expertise` unless the permutation test passes.
    uses_credit: bool = True  # `expertise` is bounded, and it and `divergence` take the credit.
    uses_manner: bool = False  # It scores how the eye moves. Very few fixations then lose credit.


class Model(Settings):
    """A way to tell experts' gaze from novices'. Its fields are its parameters.

    The shortest way to write one is to extend `FeatureModel`. No method may use an observer's own
    fixations to score them, where it says that they are left out. An LLR is NaN if it cannot be
    found, as when a group has nobody left.
    """

    densities: ClassVar[str]  # For Methods. It completes "the log likelihood ratio under ...".
    rules: ClassVar[ScoringRules] = ScoringRules()

    @abstractmethod
    def score_fixations(
        self, fixations: pd.DataFrame, reference: ReferenceArrays, without: Sequence[str]
    ) -> Floats:
        """Return the LLR of each fixation. It is NaN on an image that only one group saw.

        The column `viewing` numbers the trials. The columns `without`, which are at most two, name
        the observers of the reference who are left out for that row.
        """

    @abstractmethod
    def score_labellings(self, reference: ReferenceArrays, labellings: Flags) -> Floats:
        """Return each observer's mean LLR, with themself left out, under each labelling.

        A labelling is a row that says which of `reference.observers` count as novices. The result
        has the same shape.
        """

    @abstractmethod
    def score_splits(self, reference: ReferenceArrays) -> Floats:
        """Return each observer's mean LLR, with themself, one expert and one novice left out.

        The shape is (experts, novices, observers): the first two say which pair is left out.
        """

    def find_anchors(self, reference: ReferenceArrays, group_means: Scale) -> Scale:
        """Return the LLRs at which `expertise` is 0 and 1.

        `group_means` are those of the reference's observers, each scored with themself left out.
        """
        return group_means

    def describe_parameters(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.model_dump().items())

    def describe_fit(self) -> str:
        """Complete the sentence "The model ..." in the report of a validation."""
        parameters = self.describe_parameters()
        return f"compares {self.densities}" + (f" ({parameters})" if parameters else "")


def list_models() -> list[str]:
    return list_kinds(models.__name__)


def load_model(name: str, parameters: Mapping[str, float] | None = None) -> Model:
    """Return the model, with any `parameters` in place of its own."""
    model: Model = load_kind(models.__name__, name, "model").MODEL
    own, given = model.model_dump(), dict(parameters or {})
    if unknown := [f"--{key.replace('_', '-')}" for key in given if key not in own]:
        raise InputError(f"The model '{name}' takes no {itemise(unknown)}. Leave that out.")
    return model.parse(own | given, "The model")
