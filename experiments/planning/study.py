"""From a study or a table of diagnoses to the folder of one reader's training study."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import tomlkit

from analysis.readers.analyse import reader_profiles
from analysis.readers.lesions import joined, without_placeholders
from experiments.creation import create_study
from experiments.diagnoses import Diagnosed
from experiments.manifest import Manifest, Plan
from experiments.observers import NoExpertError
from experiments.phase_settings import Judgement
from experiments.planning.choice import CONTROL, TRAINED, WEAK, Choice, choose, weak_clusters
from experiments.protocol import TEST_PHASES
from experiments.protocol_files import parse_protocol, parse_toml
from experiments.same_images import require_same_pictures
from experiments.simulation import weaknesses
from experiments.sources import Materials, Sources, of_study
from experiments.study import Study
from experiments.truths import read_labels, truths
from highlighter.aliases import Progress
from highlighter.errors import InputError, suggestion
from highlighter.expertise.reference import EXPERT
from highlighter.geometry import Screen
from highlighter.image_names import image_called, places
from highlighter.recording.store import load_outline
from highlighter.tables import write_table
from stimuli.folder import read_folder, stimulus_names
from stimuli.saving import is_synthetic

log = logging.getLogger(__name__)

LACKING = "lacking_scanpaths.csv"


class Planned(NamedTuple):
    study: Study
    choice: Choice


def plan_study(
    folder: Path,
    diagnosed: Diagnosed,
    reader: str,
    sources: Sources,
    protocol_text: str,
    clusters: Sequence[str] = (),
    fit_to_screen: bool = False,
    seed: int = 0,
    progress: Progress = iter,
) -> Planned:
    source, readers = diagnosed.study, list(diagnosed.diagnoses["reader"].unique())
    if reader not in readers:
        raise InputError(f"There are no diagnoses by '{reader}'. {suggestion(reader, readers)}")
    profiles = reader_profiles(diagnosed.diagnoses, diagnosed.clusters)
    profile = profiles[profiles["reader"] == reader]
    weak = weak_clusters(profile, reader, clusters)

    images, materials = _materials(source, sources, progress)
    judgement = _judgement(diagnosed, protocol_text)
    catalogue = _catalogue(images, diagnosed, reader, sources, judgement)
    viewed = _with_stimuli(materials.reference, set(catalogue["stimulus"]))
    by_experts = (
        catalogue["stimulus"] if viewed is None else viewed["stimulus"][viewed["group"] == EXPERT]
    )
    choice = choose(
        catalogue.assign(has_scanpath=catalogue["stimulus"].isin(by_experts)), profile, weak, seed
    )
    used = pd.concat(choice.sets.values()).rename(columns={"stimulus": "image"})
    if viewed is None:  # One is simulated, so that the plan can be rehearsed.
        choice = choice._replace(lacking=choice.sets[TRAINED])

    plan = Plan(
        reader=reader,
        weak_clusters=tuple(weak),
        control_clusters=tuple(sorted(set(choice.sets[CONTROL]["cluster"]))),
        planted_clusters=weaknesses.recorded(source, reader) if source else None,
    )
    usual = Manifest(seed=seed, synthetic_images=False, screen_measured=False, screen=Screen())
    changes = {"seed": seed, "plan": plan, "synthetic_images": materials.is_synthetic}
    materials = replace(
        materials,
        stimuli=read_folder(images, encoding=sources.encoding, only=set(used["image"])),
        reference=None if viewed is None else viewed[viewed["stimulus"].isin(used["image"])],
        samples=_with_stimuli(materials.samples, set(catalogue["stimulus"])),
        labels=used[["image", "truth"]],
        clusters=used[["image", "cluster"]],
    )
    manifest = (source.manifest if source else usual).model_copy(update=changes)
    text = _protocol(protocol_text, choice, judgement)
    study = create_study(folder, manifest, text, materials, fit_to_screen)
    if len(choice.lacking):
        write_table(choice.lacking[["stimulus", "cluster", "truth"]], folder / LACKING)
    return Planned(study, choice)


def _materials(
    source: Study | None, sources: Sources, progress: Progress
) -> tuple[Path, Materials]:
    """Return the folder of the images that the experts saw, and their gaze."""
    if sources.reference and sources.reference.is_dir():
        recorded = Study.open(sources.reference)
        if source:
            require_same_pictures(source, recorded)
        return recorded.images, of_study(recorded, progress)
    if source and not (sources.reference or sources.images):
        try:
            return source.images, of_study(source, progress)
        except NoExpertError:
            return source.images, Materials((), source.manifest.synthetic_images)
    if sources.images is None:
        raise InputError(
            "Give the images with --images, at the size that the reference's x and y refer to; "
            "or give a study that experts took with --reference."
        )
    return sources.images, Materials((), is_synthetic(sources.images), *sources.reference_tables())


def _judgement(diagnosed: Diagnosed, protocol_text: str) -> Judgement:
    """The reader answers as they did before."""
    own = parse_protocol(protocol_text, "The protocol")
    if not own.judgement or not own.cued_count or set(TEST_PHASES) - set(own.phases):
        raise InputError(
            f"The protocol '{own.name}' cannot serve a plan, which needs cues, and answers in "
            'phases named pre and post. Start your file with based_on = "lesions".'
        )
    if diagnosed.study and diagnosed.study.protocol.judgement:
        return diagnosed.study.protocol.judgement
    negative, positive = diagnosed.diagnoses["truth"].cat.categories
    if {negative, positive} == set(own.judgement.answers):
        return own.judgement
    return Judgement(answers=(negative, positive), keys=("left", "right"))


def _catalogue(
    images: Path, diagnosed: Diagnosed, reader: str, sources: Sources, judgement: Judgement
) -> pd.DataFrame:
    """Return the images that have a cluster and a true answer."""
    names, reads = stimulus_names(images, sources.encoding), diagnosed.diagnoses
    tables = [reads.dropna(subset="truth").drop_duplicates("image"), diagnosed.clusters]
    if study := diagnosed.study:
        stimuli = study.stimuli.rename(columns={"stimulus": "image"})
        tables.insert(0, stimuli.assign(truth=stimuli["image"].map(study.truths)))
    if sources.truth:
        tables.insert(0, read_labels(sources.truth, sources.columns, sources.encoding))

    def column(table: pd.DataFrame, name: str) -> "pd.Index[str]":
        values = table[name].astype(object).fillna("") if name in table else [""] * len(table)
        return pd.Index([*values, ""])[places(names, list(table["image"]))]

    lesions = joined(*(without_placeholders(column(each, "lesion"), "lesion") for each in tables))
    given = zip(*(column(each, "truth") for each in tables), strict=True)
    seen = list(reads["image"][reads["reader"] == reader])
    for path in study.recordings() if study else ():  # Practice is among no diagnoses.
        seen += list(load_outline(path).steps["stimulus"]) if path.stem == reader else []
    own = pd.DataFrame({"image": sorted(set(seen))})
    found = pd.DataFrame({"stimulus": names, "cluster": column(diagnosed.clusters, "cluster")})
    found = found.assign(lesion=lesions, truth=[next(filter(None, each), "") for each in given])
    found["is_seen"] = found["lesion"].isin(lesions[column(own, "image") != ""])
    found = found[(found["cluster"] != "") & (found["truth"] != "")]
    return found.assign(truth=found["stimulus"].map(truths(found, judgement)))


def _with_stimuli(table: pd.DataFrame | None, names: set[str]) -> pd.DataFrame | None:
    if table is None:
        return None
    called = {typed: image_called(typed, names) for typed in table["stimulus"].unique()}
    return table.assign(stimulus=table["stimulus"].map(called)).dropna(subset="stimulus")


def _protocol(text: str, choice: Choice, judgement: Judgement) -> str:
    protocol = parse_protocol(text, "The protocol")
    document: Any = parse_toml(text, "The protocol")
    document["conditions"] = tomlkit.array(
        '[{ name = "expert", trainers = "expert", scanpaths = "own" }]'
    )
    for table in ("sets", "fixed_sets"):
        document.pop(table, None)
    document["judgement"] = judgement.model_dump(mode="json", exclude_unset=True)
    for name in protocol.phases:
        document["phases"][name]["sets"] = [WEAK, CONTROL] if name in TEST_PHASES else [TRAINED]
    document["fixed_sets"] = {
        name: tomlkit.item(list(rows["stimulus"])).multiline(True)
        for name, rows in choice.sets.items()
    }
    return tomlkit.dumps(document)
