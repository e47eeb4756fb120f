"""An anonymous export: it gives the study's result again, and holds nothing private."""

import getpass
import gzip
import json
import re
import shlex
import socket
from dataclasses import replace
from datetime import datetime, timezone

import numpy as np
import pandas as pd
import pytest
from PIL import Image, PngImagePlugin

import analysis
import experiments
from experiments.create.creation import create_study
from experiments.create.materials import Materials
from experiments.protocol.files import read_whole_protocol
from experiments.simulation import participant
from experiments.study.folder import Study
from experiments.study.history import read_history, record_change
from experiments.study.manifest import Manifest, Rig
from highlighter.geometry import Screen
from highlighter.recording.hdf5 import write_hdf5
from tests.support.bids import require_valid
from tests.support.manual import examples
from tests.support.studies import plain_pair
from tests.support.tiny_studies import read_files, run

TEST = """
sets = ["seen"]
steps = [{ show = "image", duration_ms = 1200 }, { show = "text", rated = true }]
"""
PROTOCOL = f"""
name = "tiny" # By Professor Quirrell.
max_cues = 2
conditions = [{{ name = "expert", trainers = "expert", scanpaths = "own" }}]
sets = {{ trained = 1 }}
fixed_sets = {{ seen = ["Okonkwo_1961", "Lindqvist_1974"] }}
judgement = {{ answers = ["normal", "abnormal"], keys = ["n", "a"] }}
rating = {{ levels = 5, of = "positive" }}
[phases.about]
form = [{{ name = "remark", text = "Anything else?", kind = "text" }}]
[phases.pre]{TEST}
[phases.training]
instructions = ["Press SPACE to start."]
sets = ["trained"]
steps = [{{ show = "image", cued = true }}]
[phases.post]{TEST}
"""
IMAGES = ["Okonkwo_1961", "Lindqvist_1974", "Abernathy_1958"]
OBSERVERS = {
    "expert": ["Dr Haddad", "Dr Voss", "Dr Ito", "E4"],
    "novice": ["Pia Roth", "Tom Eng", "Al Wu", "N4"],
}
CODES = ["Zoë Marsh", "KLM-0412"]
EPOCH_MS = 1_799_000_000_000
PRIVATE = [
    *("Okonkwo", "Lindqvist", "Abernathy", "Haddad", "Voss", "Dr Ito", "Roth", "Tom Eng", "Al Wu"),
    *(
        "Marsh",
        "KLM",
        "Yusuf",
        "MRN55",
        "TPSP1-0102",
        "Quirrell",
        "my migraine",
        "Jenny",
        "seizure",
    ),
    *("secret-share", "PatientTag"),
]


def make_reference():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            **{"observer": name, "group": group, "stimulus": image, "trial": f"{image}.dcm"},
            **{"onset_ms": EPOCH_MS + 300 * number, "duration_ms": 250},
            **{"x": random.normal(middle, 30), "y": random.normal(200, 40)},
            **{"source": "X:/secret-share/gaze.tsv", "recorded_by": "Jenny"},
        }
        for (group, names), middle in zip(OBSERVERS.items(), (200, 440), strict=True)
        for name in names
        for image in IMAGES
        for number in range(5)
    )


def add_private_device(study, code):
    """Record a session whose tracker names itself, and whose clocks count from 1970."""
    recording = run(study, code)
    details = json.dumps({"model": "Spark", "serial_number": "TPSP1-0102"})
    notice = {"launch": 1, "t_ms": 5.0, "event": "tracker", "detail": "TPSP1-0102 X:/secret-share"}
    tables = recording.tables | {
        "launches": recording.launches.assign(tracker_details=details),
        "samples": recording.samples.assign(ticks=recording.samples["t_ms"] + EPOCH_MS),
        "log": pd.concat([recording.log, pd.DataFrame([notice])], ignore_index=True),
    }
    for name, table in tables.items():
        times = table.filter(regex="^(t|onset|offset|started)_ms$")
        tables[name] = table.assign(**(times + EPOCH_MS))
    study.recording_path(code).unlink()
    write_hdf5(replace(recording, **tables), study.recording_path(code))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    home = tmp_path_factory.mktemp("private")
    (home / "tiny.toml").write_text(PROTOCOL, encoding="utf-8")
    stimuli = [
        replace(plain_pair(n, (640, 400)), name=name, lesion=f"MRN55{n}", truth=truth, split_x=None)
        for n, (name, truth) in enumerate(zip(IMAGES, ["normal", *["abnormal"] * 2], strict=True))
    ]
    rig = Rig(lighting="Jenny's lamp", serial="TPSP1-0102")
    manifest = Manifest(
        seed=1, synthetic_images=False, screen_measured=True, screen=Screen(), rig=rig
    )
    materials = Materials(stimuli, reference=make_reference())
    protocol = read_whole_protocol(str(home / "tiny.toml"))
    study = create_study(home / "study", manifest, protocol, materials)
    study.regions_path.write_text(
        f"stimulus,region,shape,x,y,radius\n{IMAGES[0]},rib,circle,320,200,150"
    )
    mask, tags = np.zeros((200, 320), np.uint8), PngImagePlugin.PngInfo()
    mask[40:160, 60:200] = 255
    tags.add_text("PatientTag", IMAGES[1])
    (study.images / "masks").mkdir()
    Image.fromarray(mask).save(study.images / "masks" / f"{IMAGES[1]}_nodule.png", pnginfo=tags)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(participant, "fill_in", lambda field: "my migraine\r")
        for code in CODES:
            add_private_device(study, code)
        run(study, "Yusuf")
    experiments.withdraw_participant(study.folder, "Yusuf", reason="a seizure")
    record_change(study, "regroup", "Moved Dr Voss from novice to expert.")
    return Study.open(study.folder)


@pytest.fixture(scope="module")
def anonymous(study):
    return experiments.export_study(study.folder, study.folder.with_name("bids"), anonymous=True)


def read_everything(folder):
    """Return each file's name and contents as one text, with what is compressed unpacked."""
    files = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    unpack = {".gz": gzip.decompress}
    return "\n".join(
        f"{name}\n{unpack.get(path.suffix, bytes)(path.read_bytes()).decode(errors='replace')}"
        for name, path in files.items()
    )


def test_no_byte_of_an_anonymous_export_is_private(study, anonymous):
    text, today = read_everything(anonymous.dataset), datetime.now(timezone.utc)
    places = [str(study.folder.parent), getpass.getuser() + "/", socket.gethostname()]
    assert [each for each in (*PRIVATE, *places) if each in text] == []
    dates = rf"{today:%Y-%m-%d}|\d{{4}}-\d\d-\d\d|(?<![\d.])\d{{10}}|\de\+(09|1\d)"
    assert re.findall(dates, text) == []
    assert [path.name for path in anonymous.dataset.rglob("*.png")] == [
        f"{pd.read_csv(anonymous.key).set_index('name')['exported_as'][IMAGES[1]]}_nodule.png"
    ]
    assert len({path.stat().st_mtime_ns for path in anonymous.dataset.rglob("*.*")}) == 1
    assert not [note for note in anonymous.notes if "still has" in note]
    assert "It leaves out the participants' codes" in read_history(study)[-1].detail
    require_valid(anonymous.dataset)


def test_each_thing_is_left_out_alone_and_typed_text_always(study, cli, tmp_path):
    done = cli("export", study.folder, tmp_path / "b", "--leave-out", "Image-names,serials")
    assert "The dataset holds the participants' codes" in done.out
    text = read_everything(tmp_path / "b")
    assert {each for each in PRIVATE if each in text} == {
        *("Haddad", "Voss", "Dr Ito", "Roth", "Tom Eng", "Al Wu", "Marsh", "KLM")
    }
    assert str(EPOCH_MS)[:8] in text and len(read_files(tmp_path / "b/stimuli")) == 3
    assert "Give any of codes" in cli("export", study.folder, tmp_path, "--leave-out", "names").err


def test_the_documented_commands_give_the_scores_from_the_export_alone(
    study, anonymous, cli, monkeypatch
):
    real_names = pd.read_csv(anonymous.key).set_index("exported_as")["name"]
    readme = (anonymous.dataset / "README").read_text(encoding="utf-8")
    commands = re.findall(r"^    highlighter (.*)", readme, re.MULTILINE)
    assert any(commands[0] in each for each in examples("sh", "share-data"))
    scored, cell = experiments.score_study(study.folder), ["observer", "phase", "set"]
    monkeypatch.chdir(anonymous.dataset / "derivatives" / "highlighter")
    assert [cli(*shlex.split(each)).status for each in commands] == [0, 0, 0]

    def read(name):
        table = pd.read_csv(name)
        return table.assign(observer=table["observer"].map(real_names))

    measures = ["expertise", "llr", "distance_deg", "divergence", "spread_deg"]
    expected = scored.scores.set_index(cell).sort_index()
    assert expected[measures].notna().all(axis=None)
    for name in ("my-scores.csv", "scores.csv"):
        found = read(name).set_index(cell).sort_index()
        assert np.allclose(found[measures], expected[measures], rtol=1e-9)
    for name, image in zip(("my-regions.csv", "my-masks.csv"), IMAGES, strict=False):
        own = scored.fixations[scored.fixations["stimulus"] == image]
        is_held = study.regions.is_in_any(own["stimulus"], own["x"], own["y"])
        assert read(name)["fixations"].sum() == is_held.sum() > 0
    again, first = (
        analysis.analyse_training(each).within for each in (read("my-scores.csv"), scored.scores)
    )
    pd.testing.assert_frame_equal(again, first)
    rated = analysis.analyse_ratings(read("answers.csv"), by=["phase", "set"], positive="abnormal")
    aucs = rated.readers.rename(columns={"reader": "observer"}).set_index(cell).sort_index()
    assert aucs["auc"].tolist() == expected["auc"].tolist()
