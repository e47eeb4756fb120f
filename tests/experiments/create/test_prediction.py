"""Studies whose cues are predicted, with a stand-in for the network."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import experiments
from experiments.lab.readiness import FAILED, OK
from experiments.lab.readiness.materials import check_reference
from experiments.protocol.files import parse_protocol, read_whole_protocol
from experiments.study.cue_sources import list_design_changes
from experiments.study.folder import Study
from highlighter import InputError
from highlighter.recording.store import load_outline
from tests.support.prediction import make_spotted_images, use_stand_in_network

SEEN, UNSEEN = ({f"image_{n:02}" for n in numbers} for numbers in (range(8), range(8, 14)))
PREDICTED = '{ name = "model", trainers = "expert", scanpaths = "predicted" }'
OWN = '{ name = "real", trainers = "expert", scanpaths = "own" }'
CONTROL = '{ name = "none", trainers = "expert", scanpaths = "none", paced_by = "model" }'
PROTOCOL = """
name = "fresh"
least_image_px = 400
conditions = [CONDITIONS]
sets = { trained = 4, transfer = 2 }
[phases.pre]
sets = ["transfer"]
steps = [{ show = "image", duration_ms = 1000 }]
[phases.training]
instructions = ["This is where an expert looked."]
sets = ["trained"]
blocks = 2
deal = true
steps = [{ show = "image", cued = true, duration_ms = 700 }]
[phases.post]
sets = ["transfer"]
steps = [{ show = "image", duration_ms = 1000 }]
"""


def write_protocol(path, *conditions, text=PROTOCOL):
    path.write_text(text.replace("CONDITIONS", ", ".join(conditions)))
    return path


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Images of 200×150 px, the gaze of two experts on 8 of them, and a study made of those."""
    lab = tmp_path_factory.mktemp("lab")
    gaze, stimuli, images = make_spotted_images(14, 8, 2, (200, 150))
    (lab / "images").mkdir()
    for name, pixels in images.items():
        Image.fromarray(pixels).save(lab / f"images/{name}.png")
    stimuli.to_csv(lab / "images/stimuli.csv", index=False)
    gaze.to_csv(lab / "experts.csv", index=False)
    drawn = gaze.assign(
        stimulus=gaze["stimulus"].map(dict(zip(sorted(SEEN), sorted(UNSEEN), strict=False)))
    )
    drawn.dropna().assign(source="predicted").to_csv(lab / "earlier.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HIGHLIGHTER_CACHE", str(lab / "cache"))
        use_stand_in_network(patch)
        make(lab, lab / "study", PREDICTED, CONTROL)
    return lab


def make(lab, folder, *conditions, text=PROTOCOL, **options):
    protocol = write_protocol(folder.with_suffix(".toml"), *conditions, text=text)
    options = {"images": lab / "images", "reference": lab / "experts.csv"} | options
    experiments.new_study(folder, protocol=protocol, **options)
    return Study.open(folder)


def assign_first_slot(study):
    assignments = map(study.planner.assigner.assign, range(len(study.protocol.conditions)))
    return {each.condition: each for each in assignments}


def test_each_block_is_cued_on_fresh_images_and_at_their_own_spots(lab):
    study = Study.open(lab / "study")
    assert set(study.predicted["stimulus"]) == UNSEEN
    assert set(study.reference["stimulus"]) == SEEN
    slot = assign_first_slot(study)
    plans = {name: study.planner.compile_trials(each) for name, each in slot.items()}
    cued, control = ([t for t in plans[n] if t.labels.scanpath_of] for n in ("model", "none"))
    assert [each.labels.block for each in cued] == [1, 1, 2, 2]
    assert len({each.labels.stimulus for each in cued} & UNSEEN) == 4
    assert set(slot["model"].sets["transfer"]) < SEEN
    assert [each.labels for each in control] == [each.labels for each in cued]
    counts = [len(each.steps[0].scene.cues_px) for each in cued]
    assert [each.steps[0].absent_cues.count for each in control] == counts
    assert not any("expert" in step.scene.text for each in plans["model"] for step in each.steps)

    # The images were enlarged twice. The red spots cover 2% of each.
    reds = [
        study.image_files.load(each.labels.stimulus)[y, x, 0]
        for each in cued
        for x, y in each.steps[0].scene.cues_px[1:]
    ]
    assert np.mean(np.array(reds) > 200) > 0.4


def test_the_label_reaches_the_recording_the_report_and_the_export(lab, cli, tmp_path):
    study = Study.open(shutil.copytree(lab / "study", tmp_path / "study"))
    experiments.simulate(study.folder, participants=1)
    recording = load_outline(study.list_recordings()[0])
    assert recording.session["reference"] == "predicted"
    assert recording.session["trainer"] in ("predicted-e0", "predicted-e1")
    assert "predicted by a model" in cli("status", study.folder).out
    assert cli("report", study.folder).status == 0
    page = " ".join(next(study.results.rglob("*.html")).read_text("utf-8").split())
    assert "cued along a predicted scanpath from the same image" in page
    assert f"was {study.manifest.prediction.quality.model_bits:.2f} bits" in page
    assert cli("export", study.folder, tmp_path / "bids").status == 0
    tables = tmp_path / "bids/derivatives/highlighter"
    assert set(pd.read_csv(tables / "predicted.csv")["source"]) == {"predicted"}
    assert set(pd.read_csv(tables / "reference.csv")["source"]) == {"recorded"}

    assert not list_design_changes(study, recording)
    study.predicted.iloc[1:].to_csv(study.predicted_path, index=False)
    assert list_design_changes(Study.open(study.folder), recording) == ["reference"]


def test_an_earlier_table_needs_no_network_and_real_cues_get_the_same_tests(lab, tmp_path):
    study = make(lab, tmp_path / "study", OWN, PREDICTED, predicted=lab / "earlier.csv")
    given = pd.read_csv(lab / "earlier.csv")
    assert np.allclose(study.predicted[["x", "y"]], 2 * given[["x", "y"]], atol=0.1)
    slot = assign_first_slot(study)
    assert slot["real"].sets["transfer"] == slot["model"].sets["transfer"]
    assert set(slot["real"].sets["trained"]) < SEEN
    assert set(slot["model"].predicted) == set(slot["model"].sets["trained"]) < UNSEEN
    assert not slot["real"].predicted


def test_a_fixed_image_keeps_its_real_scanpath(lab, tmp_path):
    fixed = 'sets = { transfer = 2 }\nfixed_sets = { trained = ["image_00", "image_09"] }'
    text = PROTOCOL.replace("sets = { trained = 4, transfer = 2 }", fixed)
    study = make(lab, tmp_path / "study", PREDICTED, text=text, predicted=lab / "earlier.csv")
    assignment = study.planner.assigner.assign(0)
    assert assignment.predicted == ["image_09"]
    assert assignment.stand_ins in ({"image_00": "e0"}, {"image_00": "e1"})


def test_a_model_that_knows_nothing_makes_no_study(lab, tmp_path, monkeypatch):
    use_stand_in_network(monkeypatch)
    gaze, names = pd.read_csv(lab / "experts.csv"), sorted(SEEN)
    gaze["stimulus"] = gaze["stimulus"].map(dict(zip(names, np.roll(names, 1), strict=True)))
    gaze.to_csv(tmp_path / "shuffled.csv", index=False)
    with pytest.raises(InputError, match=r"not clearly better.*No study was made"):
        make(lab, tmp_path / "study", PREDICTED, reference=tmp_path / "shuffled.csv")
    assert not (tmp_path / "study").exists()


def test_too_few_images_are_refused_before_the_network_runs(lab, tmp_path, monkeypatch):
    network = use_stand_in_network(monkeypatch)
    with pytest.raises(InputError, match=r"on 7 images with predicted scanpaths, .* only 6"):
        make(lab, tmp_path / "a", PREDICTED, text=PROTOCOL.replace("trained = 4", "trained = 7"))
    assert network.count == 0


@pytest.mark.parametrize(
    ("condition", "option", "table", "fault"),
    [
        (PREDICTED, "predicted", "experts.csv", "do not have the source predicted"),
        (OWN, "predicted", "earlier.csv", "Leave --predicted out"),
        (PREDICTED, "reference", None, "fixations with --reference"),
    ],
)
def test_materials_that_do_not_fit_are_refused(lab, tmp_path, condition, option, table, fault):
    with pytest.raises(InputError, match=fault):
        make(lab, tmp_path / "study", condition, **{option: table and lab / table})


def test_no_route_takes_predicted_rows_into_a_reference(lab, cli, tmp_path):
    mixed = pd.concat([pd.read_csv(lab / "experts.csv"), pd.read_csv(lab / "earlier.csv")[:1]])
    mixed = mixed.rename(columns={"source": "Source"}).replace("predicted", "Predicted ")
    table, stimuli = tmp_path / "excel.csv", lab / "images/stimuli.csv"
    mixed.to_csv(table, index=False, sep=";", decimal=",", encoding="utf-8-sig")
    (tmp_path / "groups.csv").write_text("observer,group\ne0,expert\ne1,expert\n")
    study = shutil.copytree(lab / "study", tmp_path / "study")
    shutil.copy(table, study / "reference.csv")
    images, output = ("--images", lab / "images"), ("-o", tmp_path / "out.csv")
    for command in (
        ("new", tmp_path / "new", "--reference", table, *images),
        ("replace-reference", lab / "study", table, *images),
        (
            "expertise",
            "score",
            lab / "experts.csv",
            "--reference",
            table,
            "--stimuli",
            stimuli,
            *output,
        ),
        ("expertise", "validate", table, "--stimuli", stimuli, "-o", tmp_path / "out"),
        ("import", table, "--groups", tmp_path / "groups.csv", *images, *output),
        ("score", study),
    ):
        assert "There is predicted gaze" in cli(*command).err, command


def test_scanpaths_learnt_from_made_up_gaze_stay_so_after_the_reference_is_replaced(lab, tmp_path):
    simulated = tmp_path / "simulated.csv"
    pd.read_csv(lab / "experts.csv").assign(source="simulated").to_csv(simulated, index=False)
    given = {"reference": simulated, "predicted": lab / "earlier.csv"}
    study = make(lab, tmp_path / "study", PREDICTED, **given)
    experiments.replace_reference(study.folder, lab / "experts.csv", images=lab / "images")
    checks = check_reference(Study.open(study.folder), is_waived=False)
    assert [each.status for each in checks] == [OK, FAILED]

    pd.read_csv(lab / "earlier.csv").assign(learnt_from="simulated").to_csv(simulated, index=False)
    study = make(lab, tmp_path / "other", PREDICTED, predicted=simulated)
    assert study.manifest.prediction.learnt_from == "simulated"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("blocks = 4", "blocks = 25", "24 stimuli cannot be divided between 25 blocks"),
        ("[phases.pre]", "[phases.pre]\ndeal = true", "deal is only for a training"),
        ('"expert"', '"novice"', "only experts' scanpaths are predicted"),
    ],
)
def test_a_protocol_that_cannot_work_is_refused(old, new, fault):
    with pytest.raises(InputError, match=fault):
        parse_protocol(read_whole_protocol("predicted").replace(old, new), "mine")


def test_a_plan_fills_in_what_the_experts_did_not_view(lab, cli, tmp_path, monkeypatch):
    """Cluster c0 has one image that the experts viewed. The model learns from all eight."""
    monkeypatch.setenv("HIGHLIGHTER_CACHE", str(lab / "cache"))
    use_stand_in_network(monkeypatch)
    images = shutil.copytree(
        lab / "images", tmp_path / "images", ignore=shutil.ignore_patterns("*.csv")
    )
    for number in (14, 15):
        shutil.copy(images / "image_13.png", images / f"image_{number}.png")
    known = pd.DataFrame(
        {"image": [f"image_{n:02}" for n in range(4, 16)], "cluster": ["c1"] * 3 + ["c0"] * 9}
    )
    known.to_csv(tmp_path / "clusters.csv", index=False)
    reads = known.assign(truth=["benign", "malignant"] * 6, response="benign")
    reads.merge(pd.Series(["r0", "r1", "r2"], name="reader"), how="cross").to_csv(
        tmp_path / "reads.csv", index=False
    )
    (tmp_path / "small.toml").write_text('based_on = "lesions"\nleast_image_px = 0')
    monkeypatch.chdir(tmp_path)
    plan = "readers", "plan", "reads.csv", "r0", "-o", "study", "--clusters", "clusters.csv"
    sources = "--images", images, "--reference", lab / "experts.csv", "--protocol", "small.toml"
    made = json.loads(cli(*plan, *sources, "--cluster", "c0", "--predict", "--json").out)
    assert made["trained"] == ["image_07", *made["predicted"]]
    study = Study.open(tmp_path / "study")
    assert study.planner.assigner.assign(0).predicted == made["predicted"]
    assert (len(made["predicted"]), study.manifest.prediction.quality.images) == (2, 8)
