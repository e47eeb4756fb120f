import json
from math import nan
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from analysis.report.gaze.trace import find_lost_spans_ms
from experiments import find_fixations
from experiments.results.step_fixations import FixationFinder
from experiments.results.viewings import find_viewings
from highlighter import InputError, load_recording
from highlighter.fixations.filtering import COLUMNS
from highlighter.fixations.splitting import split_trials
from tests.support.gaze import held
from tests.support.paths import FIXTURES

SESSIONS = FIXTURES / "format-1/sessions"
TRIAL = held(60, (300, 0), (200, nan), (300, 5), (200, 1))


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    both = pd.concat(TRIAL.assign(observer="P1", recording=name) for name in ("am", "pm"))

    def on(*options, samples=both):
        samples.to_csv("samples.csv", index=False)
        return cli("fixations", "samples.csv", "-o", "out.csv", "--px-per-deg", 40, *options)

    return on


def test_a_table_gives_fixations_quality_and_a_plot_again_and_again(run):
    for name in ("tobii", "default"):
        done = run("--filter", name, "--quality", "q.csv", "--plot", "p.png", "--trial", "pm")
        assert done.status == 0 and "p.png: observer P1, recording pm" in done.out
        assert set(pd.read_csv("out.csv")["filter"]) == {name}
    found = pd.read_csv("out.csv")
    assert found["recording"].tolist() == ["am"] * 3 + ["pm"] * 3
    np.testing.assert_allclose(found["onset_ms"], [0, 500, 800] * 2)
    np.testing.assert_allclose(pd.read_csv("q.csv")[["fixations", "data_loss"]], [(3, 0.2)] * 2)
    with Image.open("p.png") as picture:
        shades = np.asarray(picture.convert("RGB"))[picture.height // 2].tolist()
    fixated, lost = (shades.count(colour) for colour in ([211, 238, 221], [187] * 3))
    assert lost / (lost + fixated) == pytest.approx(0.2, abs=0.02)
    result = json.loads(run("--json").out)
    assert (result["fixations"], result["suspect"]) == (6, [])
    assert result["observers"][0]["effective_rate_hz"] == pytest.approx(48)


def test_python_gives_the_commands_tables_and_writes_only_if_asked(run, tmp_path):
    assert run("--quality", "q.csv").status == 0
    before = set(tmp_path.iterdir())
    found = find_fixations("samples.csv", px_per_deg=40)
    assert set(tmp_path.iterdir()) == before
    for table, name in ((found.table, "out.csv"), (found.trial_quality, "q.csv")):
        assert table.to_csv(index=False).splitlines() == Path(name).read_text().splitlines()
    assert (len(found.table), found.trials, found.suspect, found.file.rows) == (6, 2, [], 120)
    drawn = find_fixations("samples.csv", px_per_deg=40, plot="p.png", trial="pm")
    assert drawn.plotted.name == "observer P1, recording pm" and Path("p.png").is_file()
    for name, value in {"plot_from_ms": -1, "filter": "best", "px_per_deg": 0}.items():
        with pytest.raises(InputError, match=name.replace("_", ".")):
            find_fixations("samples.csv", plot="p.png", **{name: value})


def test_runs_whose_clocks_restart_stay_apart(run):
    assert run(samples=pd.concat(TRIAL.assign(run=number) for number in (1, 2))).status == 0
    assert pd.read_csv("out.csv")["run"].tolist() == [1, 1, 1, 2, 2, 2]


def test_the_plot_shades_omitted_samples_too():
    for samples in (TRIAL, TRIAL.dropna()):
        np.testing.assert_allclose(find_lost_spans_ms(split_trials(samples).batch), [(300, 200)])


@pytest.mark.parametrize(
    "options", [("-o", "mine.csv"), ("--quality", "mine.csv"), ("--plot", "mine.png")]
)
def test_other_files_are_never_overwritten(run, options):
    Path(options[1]).write_bytes(text := b"onset_ms,duration_ms,x,y,filter\r\n0,99,1,1,default\r\n")
    assert "did not write it" in run(*options).err
    assert Path(options[1]).read_bytes() == text and not Path("out.csv").exists()


@pytest.mark.parametrize(
    ("options", "samples", "message"),
    [
        ((), TRIAL / [1000, 1, 1], "No fixations were found. t_ms goes up by 0.017"),
        ((), pd.concat(TRIAL.assign(day=n) for n in (1, 2)), "--column trial=NAME"),
        (("--plot", "p.png", "--trial", "trial=2"), TRIAL.assign(trial=1), "No trial matches"),
        (("--plot", "p.png", "--plot-from-ms", 5000), TRIAL, "past the end"),
        (("--trial", 1), TRIAL, "Add --plot"),
        (("--quality", "out.csv"), TRIAL, "its own name"),
        ((), TRIAL.rename(columns={"t_ms": "duration_ms"}).dropna(), "already holds fixations"),
    ],
)
def test_faults_are_named_and_nothing_is_written(run, options, samples, message):
    done = run(*options, samples=samples)
    assert done.status == 1 and message in done.err
    assert not Path("out.csv").exists()


def test_absurd_fixations_are_called_suspect(run):
    done = run("--json", samples=TRIAL / [1, 1920, 1080])
    assert "Suspect" in done.err and "shares of the screen" in json.loads(done.out)["suspect"][0]


def test_stimuli_give_the_scale_and_the_edges(run, cli):
    TRIAL.assign(stimulus="cat").to_csv("samples.csv", index=False)
    Path("stimuli.csv").write_text("stimulus,width,height,px_per_deg\ncat,600,600,40\n")
    assert cli("fixations", "samples.csv", "--stimuli", "stimuli.csv", "-o", "out.csv").status == 0
    assert pd.read_csv("out.csv")["x"].tolist() == [500, 540]


@pytest.mark.parametrize("name", ["sim001.h5", "sim002.journal"])
def test_a_recording_gives_the_fixations_that_are_scored(cli, tmp_path, name):
    assert "simulated" in cli("fixations", SESSIONS / name, "-o", tmp_path / "out.csv").out
    found, recording = pd.read_csv(tmp_path / "out.csv"), load_recording(SESSIONS / name)
    scored = np.concatenate(
        [one.fixations for one in find_viewings(FixationFinder(recording), recording.trials)]
    )
    np.testing.assert_allclose(found[list(COLUMNS)], scored, atol=1e-6)
    assert set(found["source"]) == {"simulated"}


def test_a_recording_refuses_the_options_of_an_export(cli, tmp_path):
    given = ["--trial-start", "go", "--valid", "a=1", "--all", "-o", tmp_path / "out.csv"]
    done = cli("fixations", SESSIONS / "sim001.h5", *given)
    assert done.status != 0
    assert "Leave out --all, --valid, --trial-start." in " ".join(done.err.split())


def test_an_export_is_read(cli, shared, tmp_path):
    export = shared / "data/gaze/formats/prolab_300hz_comma.tsv"
    done = cli("fixations", export, "--all", "--px-per-deg", 36, "-o", tmp_path / "a.csv", "--json")
    assert json.loads(done.out)["observers"][0]["rate_hz"] == pytest.approx(300, rel=0.01)
