"""From a study or a table of diagnoses to the folder of one reader's training study."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analysis.readers.analyse import profile_and_test_readers
from analysis.readers.findings import Idiosyncrasy
from analysis.readers.risk.holding import Holding
from experiments.create.creation import create_study
from experiments.create.materials import Materials
from experiments.create.originals import Originals
from experiments.create.sources import Sources, inspect_image_folder
from experiments.protocol.files import parse_protocol
from experiments.readers.diagnoses import (
    DiagnosisSources,
    LoadedDiagnoses,
    load_diagnoses,
    match_reader,
)
from experiments.readers.planning.catalogue import build_catalogue, select_image_columns
from experiments.readers.planning.choice import (
    CONTROL,
    PRACTISED,
    TRAINED,
    PlannedSets,
    choose_sets,
    choose_weak_clusters,
    find_kinds,
    mark_targets,
)
from experiments.readers.planning.expert_gaze import SessionGaze, keep_gaze, select_samples
from experiments.readers.planning.protocol import choose_judgement, compose_protocol, find_needs
from experiments.readers.risk import RiskSources, model_risk
from experiments.readers.same_images import require_same_pictures
from experiments.results.cohort import map_included_sessions
from experiments.results.observers import NoExpertError, build_reference, require_reference_study
from experiments.results.recorded_session import RecordedSession
from experiments.simulation.weaknesses import find_planted_clusters
from experiments.study.folder import Study
from experiments.study.manifest import Manifest, Plan
from highlighter.errors import InputError
from highlighter.expertise.reference import EXPERT, find_origin
from highlighter.geometry import Screen
from highlighter.image_folder.listing import find_table
from highlighter.progress import make_progress_bar
from highlighter.tables import REFERENCE, STIMULI, Schema, write_table
from highlighter.tables.image_names import respell_stimuli

LACKING = "lacking_scanpaths.csv"


@dataclass(frozen=True)
class PlanRequest:
    reader: str
    clusters: Sequence[str]  # To train in place of the flagged ones. It may be empty.
    protocol_text: str
    protocol_folder: Path
    fit_to_screen: bool
    predicts: bool  # Whether a model fills in the scanpaths that the training lacks.
    risk: RiskSources
    seed: int


class PlannedStudy(NamedTuple):
    study: Study
    plan: Plan
    choice: PlannedSets
    holding: Holding
    test: Idiosyncrasy | None  # Of all readers, with its shuffled control.
    origin: str  # Of the diagnoses, which may be simulated or rehearsed.


class _ReaderSession(NamedTuple):
    """What a plan needs of one session, beside its diagnoses."""

    reader: str
    shown: set[str]  # Its images, with those of the practice.
    planted_clusters: tuple[str, ...] | None
    gaze: SessionGaze | None  # Only if the experts are in this study too.


class _ExpertMaterials(NamedTuple):
    images: Path  # The folder of the images that the experts saw.
    materials: Materials
    sessions: Sequence[SessionGaze] = ()  # If the reference was recorded in a study.


def plan_study(
    folder: Path, answers: DiagnosisSources, sources: Sources, request: PlanRequest
) -> PlannedStudy:
    """Make one reader's training study in `folder`. Each recording is loaded once."""
    protocol = parse_protocol(request.protocol_text, "The protocol")
    needs = find_needs(protocol, predicts=request.predicts)
    has_own_experts = answers.is_study_at(sources.reference) or (
        needs.cues and not (sources.reference or sources.images)
    )
    with ExitStack() as open_files:

        def extract(session: RecordedSession) -> _ReaderSession:
            return _ReaderSession(
                session.participant,
                set(session.recording.steps["stimulus"]),
                find_planted_clusters(session.recording),
                keep_gaze(session, open_files) if has_own_experts else None,
            )

        diagnosed = load_diagnoses(answers, extract, [*_list_tables(sources), *request.risk.tables])
        reader = match_reader(request.reader, diagnosed.diagnoses)
        profiles, test = profile_and_test_readers(diagnosed.diagnoses, diagnosed.clusters)
        profile = profiles[profiles["reader"] == reader]
        weak = choose_weak_clusters(profile, reader, request.clusters)
        kinds = find_kinds(profile, weak)
        if needs.cues or sources.reference:
            experts = _gather_experts(diagnosed, sources, open_files)
        else:
            experts = _find_images(diagnosed.study, sources)
        if request.predicts and experts.materials.reference is None:
            raise InputError("--predict learns from experts' gaze. Give theirs with --reference.")
        judgement = choose_judgement(diagnosed, protocol)

        own = next((each for each in diagnosed.sessions if each.reader == reader), None)
        reads = diagnosed.diagnoses
        seen = {*reads["image"][reads["reader"] == reader], *(own.shown if own else ())}
        catalogue = build_catalogue(experts.images, diagnosed, seen, sources, judgement)
        catalogue["has_scanpath"] = _has_scanpath(catalogue["stimulus"], experts.materials)
        # The reads' own categories say which answer is positive: a protocol may list it first.
        (positive,) = judgement.select_answers(reads["truth"].cat.categories[-1:])
        catalogue["is_target"] = mark_targets(catalogue, kinds, positive)
        risk, _ = model_risk(reads, diagnosed.clusters, request.risk)
        cases = {"image": catalogue["stimulus"], "truth": catalogue["truth"] == positive}
        catalogue["risk"] = risk.model.predict_errors(pd.DataFrame(cases).assign(reader=reader))
        choice = choose_sets(catalogue, profile, weak, request.seed, needs)
        materials = _keep_chosen(experts, choice, set(catalogue["stimulus"]), sources)
    if materials.reference is None:  # One is simulated, so that the plan can be rehearsed.
        choice = choice._replace(lacking=choice.select(TRAINED))

    plan = Plan(
        reader=reader,
        weak_clusters=tuple(weak),
        control_clusters=tuple(sorted(set(choice.select(CONTROL)["cluster"]))),
        kinds=kinds,
        contrast_clusters=tuple(sorted(set(choice.select(PRACTISED)["cluster"]) - set(weak))),
        planted_clusters=own.planted_clusters if own else None,
    )
    usual = Manifest(seed=0, synthetic_images=False, screen_measured=False, screen=Screen())
    changes = {"seed": request.seed, "plan": plan, "synthetic_images": materials.is_synthetic}
    manifest = (diagnosed.study.manifest if diagnosed.study else usual).model_copy(update=changes)
    text = compose_protocol(request.protocol_text, choice, judgement, needs)
    study = create_study(
        folder,
        manifest,
        text,
        materials,
        fit_to_screen=request.fit_to_screen,
        protocol_folder=request.protocol_folder,
    )
    if len(choice.lacking):
        write_table(choice.lacking[["stimulus", "cluster", "truth"]], folder / LACKING)
    return PlannedStudy(study, plan, choice, risk.holding, test, find_origin(reads))


def _list_tables(sources: Sources) -> list[tuple[Path, Schema]]:
    """Return the tables of gaze and of stimuli that a --column may be meant for."""
    tables = []
    if sources.reference and not sources.reference.is_dir():
        tables.append((sources.reference, REFERENCE))
    if sources.images and (stimuli := find_table(sources.images, "stimuli")):
        tables.append((stimuli, replace(STIMULI, optional=tuple(STIMULI.kinds)[1:])))
    return tables


def _find_images(source: Study | None, sources: Sources) -> _ExpertMaterials:
    """Return the images alone, for a plan that needs no expert."""
    if not (images := sources.images or (source.images if source else None)):
        raise InputError("A table of diagnoses holds no images. Give their folder with --images.")
    return _ExpertMaterials(images, inspect_image_folder(images))


def _gather_experts(
    diagnosed: LoadedDiagnoses[_ReaderSession], sources: Sources, open_files: ExitStack
) -> _ExpertMaterials:
    """Take the experts' gaze from the study or table given, or else from the readers' study."""
    source = diagnosed.study
    sessions = [each.gaze for each in diagnosed.sessions if each.gaze]
    if sources.reference and sources.reference.is_dir():
        recorded = Study.open(sources.reference)
        if source:
            require_same_pictures(source, recorded)
        require_reference_study(recorded)
        sessions = sessions or map_included_sessions(
            recorded, partial(keep_gaze, open_files=open_files), make_progress_bar("Reading")
        )
        return _take_from_study(recorded, sessions)
    if source and sessions:
        require_reference_study(source)
        try:
            return _take_from_study(source, sessions)
        except NoExpertError:
            return _ExpertMaterials(source.images, inspect_image_folder(source.images))
    if sources.images is None:
        raise InputError(
            "The images are needed at the size that the reference's x and y refer to. Give their "
            "folder with --images. Or give --reference a study that the experts took."
        )
    reference, samples = sources.read_reference()
    materials = replace(inspect_image_folder(sources.images), reference=reference, samples=samples)
    return _ExpertMaterials(sources.images, materials)


def _take_from_study(study: Study, sessions: list[SessionGaze]) -> _ExpertMaterials:
    materials = Materials(
        stimuli=(),
        is_synthetic=study.manifest.synthetic_images,
        reference=build_reference(study, (each.viewings for each in sessions)),
        recorded_in=study,
    )
    return _ExpertMaterials(study.images, materials, sessions)


def _has_scanpath(stimuli: "pd.Series[str]", materials: Materials) -> "pd.Series[bool]":
    """Return whether an expert viewed each stimulus. Without a reference, all will be simulated."""
    viewed = _respell_stimuli(materials.reference, set(stimuli))
    return stimuli.isin(
        stimuli if viewed is None else viewed["stimulus"][viewed["group"] == EXPERT]
    )


def _keep_chosen(
    experts: _ExpertMaterials, choice: PlannedSets, names: set[str], sources: Sources
) -> Materials:
    """Return the materials of the chosen images alone. `names` are all that could be chosen."""
    used = pd.concat(choice.sets.values()).rename(columns={"stimulus": "image"})
    chosen, columns = set(used["image"]), select_image_columns(sources)
    originals = Originals(experts.images, None, columns, sources.encoding)
    viewed = _respell_stimuli(experts.materials.reference, names)
    return replace(
        experts.materials,
        stimuli=originals.read(chosen),
        originals=originals,
        whole_reference=experts.materials.reference,
        reference=None if viewed is None else viewed[viewed["stimulus"].isin(chosen)],
        samples=select_samples(experts.sessions, chosen)
        if experts.sessions
        else _respell_stimuli(experts.materials.samples, names),
        labels=used[["image", "truth"]],
        clusters=used[["image", "cluster"]],
    )


def _respell_stimuli(table: pd.DataFrame | None, names: set[str]) -> pd.DataFrame | None:
    """Return the rows on these images, with each stimulus spelled as in `names`."""
    if table is None:
        return None
    called = respell_stimuli(table["stimulus"].unique(), names)
    return table.assign(stimulus=table["stimulus"].map(called)).dropna(subset="stimulus")
