"""A `diagnosis` study as the input of `readers analyse`."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.readers.findings import Unanswerable
from analysis.readers.reads import read_diagnoses
from experiments.create.creation import create_study
from experiments.create.materials import Materials
from experiments.protocol.files import read_whole_protocol
from experiments.readers.diagnoses import DiagnosisSources
from experiments.readers.gaze import GazeSources, load_diagnoses_with_gaze, load_gaze
from experiments.readers.same_images import require_same_pictures
from experiments.session.interruptions import Stopped
from experiments.study.folder import Study
from experiments.study.manifest import Manifest
from highlighter.errors import InputError
from highlighter.geometry import Screen
from highlighter.tables import write_table
from highlighter.trackers.none import NoTracker
from stimuli.stimulus import Landmark, Stimulus
from tests.support.layout import check_layout
from tests.support.studies import run_with, stop_at

pytestmark = pytest.mark.filterwarnings("error:constrained_layout")
IMAGES, PRACTICE = 8, 2


def load(study):
    return load_diagnoses_with_gaze(DiagnosisSources(study.folder), GazeSources())


def untracked(devices):
    return replace(devices, tracker=NoTracker())


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Rehearsals by an expert, by a novice who stops early, and by one with no tracker."""
    text = read_whole_protocol("diagnosis").replace("practice = 10", f"practice = {PRACTICE}")
    # Against both the alphabet and the usual meaning, so that only the protocol can settle it.
    text = text.replace('["benign", "malignant"]', '["yes", "no"]')
    names, spot = [f"spot{n}" for n in range(IMAGES)], (Landmark("minutia", 300, 300),)
    spots = [Stimulus(n, np.full((600, 800), 200 + i, np.uint8), spot) for i, n in enumerate(names)]
    table = pd.DataFrame({"image": names, "truth": ["yes", "no"] * 4, "lesion": [*"abcdabcd"]})
    clusters = table[["image"]].assign(cluster=[*"11221122"])
    manifest = Manifest(seed=1, synthetic_images=True, screen_measured=False, screen=Screen())
    materials = Materials(spots, labels=table, clusters=clusters)
    study = create_study(tmp_path_factory.mktemp("dx") / "study", manifest, text, materials)
    run_with(study, lambda devices: devices, "E", "mouse", "expert")
    with pytest.raises(Stopped):
        run_with(study, stop_at(35_000), "N", "mouse", "novice")
    run_with(study, untracked, "U", "mouse", "novice")
    return study


@pytest.fixture
def study(recorded, tmp_path):
    return Study.open(shutil.copytree(recorded.folder, tmp_path / "study"))


def test_a_study_reads_as_its_table_would(study, tmp_path):
    diagnoses = load(study).diagnoses
    counts = diagnoses["reader"].value_counts()
    assert 0 < counts["N"] < counts["E"] == counts["U"] == IMAGES - PRACTICE
    write_table(diagnoses, tmp_path / "reads.csv")
    table = read_diagnoses(tmp_path / "reads.csv", positive="no")
    pd.testing.assert_frame_equal(diagnoses, table, check_categorical=False, atol=0.01)
    assert list(diagnoses["truth"].cat.categories) == ["yes", "no"]
    assert {"lesion", "rt_ms", "source", "group"} < set(diagnoses)


def test_a_study_needs_no_option_and_rehearsals_are_labelled(cli, study):
    ran = cli("readers", "analyse", study.folder, "--json")
    assert ran.status == 0, ran.err
    result = json.loads(ran.out)
    assert (result["label"], result["positive"], result["gaze"]) == ("Rehearsals", "no", None)
    assert "needs 8 readers" in result["why_no_gaze"]
    cells = pd.read_csv(study.results / "tables" / "gaze.csv")
    assert (set(cells["reader"]), set(cells["label"])) == ({"N"}, {"Rehearsals"})
    assert "data:image/jpeg" in (study.results / "report.html").read_text(encoding="utf-8")
    check_layout(study.results / "report.html")


def test_real_sessions_meet_no_rehearsal(study, recorded):
    run_with(study, lambda devices: devices, "P", "real", "novice")
    diagnosed = load(study)
    assert set(diagnosed.diagnoses["reader"]) == {"P"}
    with pytest.raises(Unanswerable, match="--group expert"):
        load_gaze(diagnosed, GazeSources())
    with pytest.raises(InputError, match="no real reference"):
        load_gaze(diagnosed, GazeSources(reference=recorded.folder))


def test_a_reference_is_brought_to_the_studys_names_and_pixels(study, recorded, tmp_path):
    diagnosed = load(study)
    own = load_gaze(diagnosed, GazeSources())
    for name, table, sizes in (("r", own.reference, "x y"), ("s", own.stimuli, "width height")):
        halved = {column: table[column] / 2 for column in sizes.split()}
        write_table(table.assign(stimulus=table["stimulus"] + ".jpg", **halved), tmp_path / name)
    moved = load_gaze(diagnosed, GazeSources(None, tmp_path / "r", tmp_path / "s")).reference
    assert moved["stimulus"].tolist() == own.reference["stimulus"].tolist()
    np.testing.assert_allclose(moved[["x", "y"]], own.reference[["x", "y"]], atol=0.02)

    shutil.copy(study.image_files.paths["spot0"], study.image_files.paths["spot1"])
    with pytest.raises(InputError, match=r"other pictures .*: spot1"):
        require_same_pictures(study, recorded)


def test_what_a_study_lacks_is_said(cli, study, template):
    for name in ("E.h5", "N.journal"):
        shutil.move(study.sessions / name, study.folder)
    with pytest.raises(Unanswerable, match="No session has gaze"):
        load_gaze(load(study), GazeSources())
    study.clusters_path.unlink()
    assert "highlighter readers cluster" in cli("readers", "analyse", study.folder).err
    assert "asks for no answers" in cli("readers", "analyse", template.folder).err
