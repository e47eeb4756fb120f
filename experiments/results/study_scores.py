"""Scoring a study: choosing its recordings, and making the tables in `results`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analysis.stats.design import CELL, Design, Edit
from analysis.training.lasting import OtherTest
from experiments.protocol.settings import Protocol
from experiments.results.answer_tables import (
    Answers,
    Responses,
    SessionAnswers,
    gather_responses,
    read_answers,
)
from experiments.results.cohort import map_included_sessions
from experiments.results.comparisons import Comparer, find_kind, join_scores
from experiments.results.conditions import list_protocols, tabulate_conditions
from experiments.results.form_answers import (
    FormRow,
    read_forms,
    tabulate_participants,
    write_participants,
)
from experiments.results.further_measures import TrialMeasures, list_further_measures
from experiments.results.misses import class_wrong_answers, gather_misses
from experiments.results.pre_post import (
    ATTEMPT_LABELS,
    PrePostViewing,
    find_pre_post_viewings,
    tabulate_trials,
)
from experiments.results.primary_test import choose_default_measure, list_edits, read_contrast
from experiments.results.recorded_session import RecordedSession
from experiments.results.region_tables import RegionTables, tabulate_study_regions
from experiments.results.step_fixations import GazeQuality
from experiments.results.trainers import require_same_groups
from experiments.results.viewings import MARKS, tabulate_fixations
from experiments.study.folder import Study
from experiments.study.outcomes import find_primary_fault
from highlighter.aliases import Progress
from highlighter.errors import InputError
from highlighter.expertise.measures import PARTS
from highlighter.expertise.models import DEFAULT_MODEL
from highlighter.expertise.reference import find_reference_origin
from highlighter.expertise.reference_files import refilter_reference
from highlighter.expertise.scales import Scale
from highlighter.expertise.scorer import Scorer
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.outcomes import OUTCOMES
from highlighter.recording.model import COMPLETED, NOT_RUN, REAL
from highlighter.tables import write_table

_ATTEMPT = ["observer", "trial", "attempt"]


@dataclass(frozen=True)
class StudyScores:
    """The tables that `score` writes, and what they were made from."""

    scores: pd.DataFrame  # One row for each participant, phase and set.
    trials: pd.DataFrame  # One row for each attempt at a trial of a test.
    fixations: pd.DataFrame  # Of the trials that count.
    reference: pd.DataFrame
    scale: Scale | None
    responses: Responses
    regions: RegionTables
    protocols: dict[str, Protocol]  # What each participant took, in the order that they began.
    participants: pd.DataFrame | None  # Their entries in forms.
    measure: str  # That of the primary test.
    design: Design  # By the conditions in the recorded protocols.
    other_tests: list[OtherTest]
    edits: list[Edit]

    @property
    def answers(self) -> Answers | None:
        return self.responses.answers

    @property
    def tests(self) -> list[str]:
        """The phases that were scored, in their order."""
        return _order_phases(self.trials)

    @property
    def trials_so_far(self) -> pd.DataFrame:
        """All but those of a test that is still to come, and their partners, which wait for it."""
        trials, (first, second) = self.trials, self.design.phases
        observer, phase = trials["observer"], trials["phase"]
        is_unbegun = (trials["status"] == NOT_RUN).groupby([observer, phase]).transform("all")
        has_visits = observer.map({code: p.has_visits for code, p in self.protocols.items()})
        is_to_come = is_unbegun & (has_visits | ~phase.isin(self.design.phases))
        is_waiting = (phase == first) & observer.isin(observer[is_to_come & (phase == second)])
        return trials[~is_to_come & ~is_waiting]

    @property
    def dropped(self) -> pd.DataFrame:
        """The trials so far whose gaze is not scored."""
        return self.trials_so_far.query("reason != ''")

    @property
    def quality(self) -> pd.DataFrame:
        """Each participant's means over their completed test trials, dropped or not."""
        trials = self.trials.assign(is_dropped=self.trials["reason"] != "")
        grouped = trials[trials["status"] == COMPLETED].groupby(["observer", "source", "condition"])
        means = {
            name: (name, "mean")
            for name in (*GazeQuality._fields, "accuracy_deg", "drift_deg", "fixations")
        }
        return grouped.agg(
            trials=("trial", "size"), dropped=("is_dropped", "sum"), **means
        ).reset_index()

    @property
    def provenance(self) -> str:
        """A line that names the sessions, the reference and the filter behind the scores."""
        people = self.scores.drop_duplicates("observer")
        counts = ", ".join(f"{n} {source}" for source, n in people["source"].value_counts().items())
        if REAL not in set(people["source"]):
            counts += " and no real ones"
        made = self.scores.iloc[0]
        reference = made["reference"]
        if made.get("reference_filter", made["filter"]) != made["filter"]:
            reference += " (ready-made fixations)"
        if len(levels := sorted(set(people.get("learning", ())) - {""})) > 1:
            counts += f", with mixed --learning ({', '.join(levels)})"
        return f"Sessions: {counts}. Reference: {reference}. Filter: {made['filter']}."

    def write(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        write_table(self.scores, folder / "scores.csv")
        write_table(self.trials, folder / "trials.csv")
        write_table(self.fixations, folder / "fixations.csv")
        write_table(self.quality, folder / "quality.csv")
        write_participants(self.participants, folder)
        self.responses.write(folder)
        self.regions.write(folder)


class SessionToScore(NamedTuple):
    """All that scoring keeps of a recording."""

    participant: str
    started_utc: str
    protocol: Protocol
    viewings: list[PrePostViewing]
    answers: SessionAnswers | None
    wrong_answers: pd.DataFrame | None  # Each with its kind of error, if there are regions.
    forms: FormRow


class Scoring:
    """One way to score a study: a model, and a filter for its participants and its reference.

    Marks give no model, so a study whose reference is marks, or that has none, has no `scorer`.
    """

    def __init__(self, study: Study, model: str, filter_name: str, seed: int = 0) -> None:
        if fault := find_primary_fault(study):
            raise InputError(fault)
        self.filter_name, self._study = filter_name, study
        self.reference, self.scorer = study.reference, None
        if study.scores_gaze:
            self.reference = refilter_reference(
                study.reference, study.reference_path, study.stimuli, filter_name
            )
            self.scorer = Scorer(self.reference, study.stimuli, model, seed=seed)

    def find_viewings(self, session: RecordedSession) -> list[PrePostViewing]:
        study = self._study
        scorable = self.scorer.measurer.scorable if self.scorer else set(study.stimuli["stimulus"])
        return find_pre_post_viewings(session, study.protocol, scorable, self.filter_name)

    def extract(self, session: RecordedSession) -> SessionToScore:
        """Take from a recording all that `score` needs."""
        require_same_groups(self._study, session.recording)
        answers = read_answers(session, self._study)
        return SessionToScore(
            session.participant,
            session.started_utc,
            session.protocol,
            self.find_viewings(session),
            answers,
            class_wrong_answers(session, answers, self._study, self.filter_name),
            read_forms(session),
        )

    def score(self, sessions: Sequence[SessionToScore]) -> StudyScores:
        study, today = self._study, self._study.protocol
        responses = gather_responses(study, [each.answers for each in sessions])
        viewings = [viewing for each in sessions for viewing in each.viewings]
        fixations, trials = self._score_trials(viewings, without=None)
        scores = self._average(trials)
        default_measure = choose_default_measure(study, scores)
        measure, phases = today.primary.measure or default_measure, today.primary_phases

        of_model = self._measure_by_model(trials)
        kinds = list_further_measures(study, responses.answers, fixations)
        trials = self.scorer.add_measures(trials) if self.scorer else trials
        for kind in kinds:
            scores = join_scores(scores, kind, phases)
            trials = trials.merge(kind.trials[[*_ATTEMPT, *kind.columns]], how="left", on=_ATTEMPT)
        main = of_model if OUTCOMES[measure].is_of_model else find_kind(kinds, measure)
        comparer = Comparer(study, measure, main, fixations, self.scorer)
        scores = comparer.join_checks(scores, phases)

        oldest_first = sorted(sessions, key=lambda each: each.started_utc)
        protocols = {each.participant: each.protocol for each in oldest_first}
        conditions = tabulate_conditions(*list_protocols(protocols, set(scores["observer"])))
        misses = gather_misses([each.wrong_answers for each in sessions], responses.answers)
        return StudyScores(
            scores=self._add_provenance(scores),
            trials=self._add_provenance(trials.drop(columns=list(MARKS))),
            fixations=fixations,
            reference=self.reference,
            scale=self.scorer.scale if self.scorer else None,
            responses=responses,
            regions=tabulate_study_regions(study, fixations, misses),
            protocols=protocols,
            measure=measure,
            design=Design.from_conditions(conditions, scores, read_contrast(today)),
            other_tests=list(comparer.compare_others(phases, _order_phases(trials))),
            edits=list_edits(today, [*protocols.values()], conditions, scores, default_measure),
            participants=tabulate_participants(each.forms for each in sessions),
        )

    def score_for_comparison(
        self, viewings: Sequence[PrePostViewing], *, without_trainer: bool = False
    ) -> pd.DataFrame:
        """Return the model's scores alone, without the slow scores of narrowed gaze."""
        _, trials = self._score_trials(viewings, without="trainer" if without_trainer else None)
        return self._add_provenance(self._average(trials))

    def _score_trials(
        self, viewings: Sequence[PrePostViewing], without: str | None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the scored fixations, and the trials with the parts of their scores."""
        if not viewings:
            raise InputError(
                "Nothing can be scored, because the sessions have no test. A test is a phase that "
                "shows images with no cues and no feedback. Practice and phases with scored = "
                "false do not count."
            )
        fixations = tabulate_fixations(
            [each.viewing for each in viewings], (*ATTEMPT_LABELS, *MARKS)
        )
        fixations, trials = fixations.assign(filter=self.filter_name), tabulate_trials(viewings)
        if self.scorer:
            fixations, parts = self.scorer.measurer.measure(fixations, without=without)
            parts = parts[["observer", "trial", *PARTS]].assign(reason="")
            trials = trials.merge(parts, how="left")
        if not trials["learning"].any():  # Only simulated participants have it.
            trials = trials.drop(columns="learning")
        return fixations, trials

    def _measure_by_model(self, trials: pd.DataFrame) -> TrialMeasures:
        counted = trials[trials["reason"] == ""]
        return TrialMeasures(counted, (), lambda rows: self._average(rows).set_index(CELL))

    def _average(self, trials: pd.DataFrame) -> pd.DataFrame:
        people = trials.filter(["observer", "trainer", "source", "learning"]).drop_duplicates()
        place = trials["phase"].map(_order_phases(trials).index)
        cells = trials.assign(place=place).sort_values(["observer", "place", "set"])
        if self.scorer:
            return self.scorer.average_trials(cells, CELL).merge(people)
        counted = cells.assign(trials=cells["reason"] == "").groupby(CELL, sort=False)["trials"]
        return counted.sum().reset_index().merge(people)

    def _add_provenance(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.assign(filter=self.filter_name)
        if self.scorer:
            return self.scorer.add_provenance(table)
        return table.assign(reference=find_reference_origin(self.reference))


def _order_phases(trials: pd.DataFrame) -> list[str]:
    return list(trials.groupby("phase")["trial"].min().sort_values().index)


def score_sessions(
    study: Study,
    model: str = DEFAULT_MODEL,
    filter_name: str = DEFAULT_FILTER,
    progress: Progress = iter,
    seed: int = 0,
) -> StudyScores:
    """Score the sessions that count. Nothing is written."""
    scoring = Scoring(study, model, filter_name, seed)
    return scoring.score(map_included_sessions(study, scoring.extract, progress))
