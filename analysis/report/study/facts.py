"""All that the report is told about a study. experiments/report gathers it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.report.judgements.facts import ResponseFacts
from analysis.report.judgements.findings import JudgementFindings
from analysis.report.study.protocol_facts import ProtocolFacts
from analysis.report.study.roster import Roster
from analysis.report.training.findings import TrainingFindings
from highlighter.expertise.validation import CrossValidation, TooFewObservers
from highlighter.files.images import DeepLevels, DicomWindows
from highlighter.regions import Regions


@dataclass(frozen=True, kw_only=True)
class PlanFacts:
    """Whom a study made by `readers plan` is for, and which clusters of images it compares."""

    reader: str
    weak_clusters: tuple[str, ...]
    control_clusters: tuple[str, ...]
    kinds: Mapping[str, str]  # Of error, by weak cluster. An older plan has none.
    contrast_clusters: tuple[str, ...]  # They lent practice its rarer answer.


@dataclass(frozen=True, kw_only=True)
class ChangeFacts:
    """One entry of the study's history."""

    time_utc: datetime
    command: str
    detail: str


@dataclass(frozen=True, kw_only=True)
class CueSourceFacts:
    """Which reference one participant's cues came from."""

    observer: str
    condition: str
    origin: str  # Such as "recorded" or "marks".
    earlier: int | None  # Its number, if it has since been replaced.


@dataclass(frozen=True, kw_only=True)
class HeldOutFacts:
    """How well a model foretold the experts' gaze on images that it had not learnt from."""

    images: int
    model_bits: float
    centre_bits: float
    gain_low_bits: float
    gain_high_bits: float
    explained: float | None


@dataclass(frozen=True, kw_only=True)
class PredictionFacts:
    """Where the predicted scanpaths came from. Little is known of a table that was made earlier."""

    learnt_from: str
    network: str | None
    quality: HeldOutFacts | None


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageFacts:
    stimuli: pd.DataFrame
    load: Callable[[str], NDArray[np.uint8]]  # Returns the pixels of one stimulus.
    are_synthetic: bool
    levels: DeepLevels | None  # Set if images of more than 8 bits were mapped to 8.
    windows: DicomWindows


@dataclass(frozen=True, eq=False, kw_only=True)
class RegionFacts:
    """The regions of interest, and the settings by which gaze in them was measured."""

    outlined: Regions
    misses: pd.DataFrame | None  # The rows of misses.csv, of those whom Methods describe.
    margin_deg: float
    search_limit_ms: float
    radius_deg: float
    decision_dwell_ms: float
    longest_loss_ms: float


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyFacts:
    name: str
    plan: PlanFacts | None
    images: ImageFacts
    protocol: ProtocolFacts  # The first that those analysed took.
    has_protocol_changed: bool
    conditions: pd.DataFrame  # `condition, trainers, scanpaths`.
    roster: Roster
    history: tuple[ChangeFacts, ...]

    # The tables that `score` writes.
    scores: pd.DataFrame
    trials: pd.DataFrame
    fixations: pd.DataFrame
    quality: pd.DataFrame

    training_trials: pd.DataFrame  # Of those analysed.
    practice: pd.DataFrame  # A row for each of those described, and each phase with mastery.
    scores_without_trainer: pd.DataFrame | None  # This and the next need a measure of the model.
    papers_scores: pd.DataFrame | None  # By the paper's filter and model, if they are others.
    reference: pd.DataFrame
    cue_sources: tuple[CueSourceFacts, ...]  # Of those described who had a real trainer.
    prediction: PredictionFacts | None
    validation: CrossValidation | TooFewObservers | None  # Of the reference. Marks have none.

    primary: TrainingFindings
    answers: JudgementFindings | None  # None if nobody gave any.
    responses: ResponseFacts | None
    regions: RegionFacts | None
    notes: tuple[str, ...]  # What reading and scoring left out, assumed or doubted.
    notes_on_gaze: frozenset[str]  # Those of them that concern only the scores of gaze.
