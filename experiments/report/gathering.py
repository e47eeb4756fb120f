"""From a study's recordings, each read once, to the facts of its report."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

import pandas as pd

from analysis.report.study.facts import (
    ChangeFacts,
    CueSourceFacts,
    HeldOutFacts,
    ImageFacts,
    PlanFacts,
    PredictionFacts,
    RegionFacts,
    StudyFacts,
)
from analysis.report.study.roster import Roster, SessionFacts
from analysis.report.training.findings import describe_training
from analysis.training.statistics import compute_training_statistics
from experiments.report.other_scorings import OtherViewings, begin_other_scorings
from experiments.report.private_paths import hide_folder
from experiments.report.protocol_facts import gather_protocol_facts
from experiments.report.response_facts import analyse_answers, gather_response_facts
from experiments.report.roster import take_roster
from experiments.report.session_facts import gather_session_facts, tabulate_training
from experiments.results.cohort import map_included_sessions
from experiments.results.conditions import list_protocols, tabulate_conditions
from experiments.results.practice import PracticeResult, read_practice
from experiments.results.primary_test import read_contrast
from experiments.results.recorded_session import RecordedSession
from experiments.results.region_measures import find_search_limit_ms
from experiments.results.study_scores import Scoring, SessionToScore, StudyScores
from experiments.study.cue_sources import find_earlier_number, find_recorded_source
from experiments.study.folder import Study
from experiments.study.history import read_history
from highlighter.aliases import Progress
from highlighter.expertise.validation import CrossValidation, TooFewObservers, cross_validate
from highlighter.notes import collect_notes, mute_notes
from highlighter.recording.old_formats import list_predicted
from stimuli.saving import find_stored_levels, find_stored_windows


class _SessionToReport(NamedTuple):
    to_score: SessionToScore
    other_viewings: OtherViewings
    training_trials: pd.DataFrame
    facts: SessionFacts
    cue_source: CueSourceFacts | None
    as_planned: Study  # With the reference that gave its cues.
    practice: list[PracticeResult]


def gather_study_facts(
    study: Study, model: str, filter_name: str, seed: int, progress: Progress
) -> tuple[StudyScores, StudyFacts]:
    """Score and test a training study. Return its scores, and all that its page is told."""
    with collect_notes() as notes, collect_notes("highlighter.expertise") as notes_on_gaze:
        history = tuple(ChangeFacts(**each.model_dump()) for each in read_history(study))
        scoring = Scoring(study, model, filter_name, seed)
        with begin_other_scorings(study, scoring, model, seed) as others:
            extract = partial(_extract, study=study, scoring=scoring, find_others=others.extract)
            sessions = map_included_sessions(study, extract, progress)
            validation = _validate_reference(scoring)
            scored = scoring.score([each.to_score for each in sessions])
            other_scores = others.score([each.other_viewings for each in sessions])

    roster = take_roster(study, [each.facts for each in sessions], scored)
    codes = {each.observer for each in roster.described_sessions}
    described = [each for each in sessions if each.facts.observer in codes]
    first = min(described or sessions, key=lambda each: each.to_score.started_utc)
    protocols = list_protocols(scored.protocols, codes)
    conditions = tabulate_conditions(*protocols)
    training = pd.concat([each.training_trials for each in sessions])
    training = training[training["observer"].isin(roster.analysed)].reset_index(drop=True)
    statistics = compute_training_statistics(
        scored.scores,
        scored.fixations,
        training,
        study.stimuli,
        measure=scored.measure,
        conditions=conditions,
        trials=scored.trials,
        contrast=read_contrast(study.protocol),
        other_tests=scored.other_tests,
        edits=scored.edits,
        seed=seed,
    )
    return scored, StudyFacts(
        name=study.folder.resolve().name,
        plan=_gather_plan(study),
        images=_gather_images(study),
        protocol=gather_protocol_facts(protocols[0], first.as_planned),
        has_protocol_changed=len(protocols) > 1,
        conditions=conditions,
        roster=roster,
        history=history,
        scores=scored.scores,
        trials=scored.trials,
        fixations=scored.fixations,
        quality=scored.quality,
        training_trials=training,
        practice=_tabulate_practice(described),
        scores_without_trainer=other_scores.without_trainer,
        papers_scores=other_scores.papers,
        reference=scored.reference,
        cue_sources=tuple(each.cue_source for each in described if each.cue_source),
        prediction=_gather_prediction(study),
        validation=validation,
        primary=describe_training(statistics),
        answers=analyse_answers(study, scored, conditions, roster),
        responses=gather_response_facts(study, scored),
        regions=_gather_regions(study, scored.regions.misses, roster),
        notes=tuple(dict.fromkeys(hide_folder(note, study.folder) for note in notes)),
        notes_on_gaze=frozenset(hide_folder(note, study.folder) for note in notes_on_gaze),
    )


def _extract(
    session: RecordedSession,
    study: Study,
    scoring: Scoring,
    find_others: Callable[[RecordedSession], OtherViewings],
) -> _SessionToReport:
    return _SessionToReport(
        scoring.extract(session),
        find_others(session),
        tabulate_training(session.recording),
        gather_session_facts(session, study.manifest),
        _gather_cue_source(session, study),
        find_recorded_source(study, session.recording),
        read_practice(session),
    )


def _tabulate_practice(sessions: list[_SessionToReport]) -> pd.DataFrame:
    rows = [
        {"observer": each.facts.observer, "condition": each.facts.condition} | asdict(result)
        for each in sessions
        for result in each.practice
    ]
    return pd.DataFrame(rows, columns=None if rows else ["phase", "outcome"])


def _gather_cue_source(session: RecordedSession, study: Study) -> CueSourceFacts | None:
    recorded = session.recording.session
    if not recorded["trainer"] or list_predicted(session.recording):
        return None
    return CueSourceFacts(
        observer=session.participant,
        condition=recorded["condition"],
        origin=recorded["reference"],
        earlier=find_earlier_number(study, session.recording),
    )


def _gather_prediction(study: Study) -> PredictionFacts | None:
    if not (made := study.manifest.prediction):
        return None
    quality = HeldOutFacts(**made.quality.model_dump()) if made.quality else None
    return PredictionFacts(learnt_from=made.learnt_from, network=made.network, quality=quality)


def _validate_reference(scoring: Scoring) -> CrossValidation | TooFewObservers | None:
    if scoring.scorer is None:
        return None
    try:
        with mute_notes():  # The page's section on the reference gives them.
            return cross_validate(scoring.scorer)
    except TooFewObservers as fault:
        return fault


def _gather_plan(study: Study) -> PlanFacts | None:
    if not (plan := study.manifest.plan):
        return None
    return PlanFacts(**plan.model_dump(exclude={"planted_clusters"}))


def _gather_regions(
    study: Study, misses: pd.DataFrame | None, roster: Roster
) -> RegionFacts | None:
    if study.regions is None:
        return None
    protocol = study.protocol
    settings = protocol.regions.model_dump() | {"search_limit_ms": find_search_limit_ms(protocol)}
    if misses is not None:
        misses = misses[misses["observer"].isin({s.observer for s in roster.described_sessions})]
    return RegionFacts(outlined=study.regions, misses=misses, **settings)


def _gather_images(study: Study) -> ImageFacts:
    return ImageFacts(
        stimuli=study.stimuli,
        load=study.image_files.load,
        are_synthetic=study.manifest.synthetic_images,
        levels=find_stored_levels(study.stimuli),
        windows=find_stored_windows(study.stimuli),
    )
