"""The public functions, called from Python as a lab's script would call them."""

import inspect
import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import experiments
from experiments.cli import app
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from highlighter import InputError, score_fixations
from highlighter.processes import make_python_command
from tests.support.paths import ROOT
from tests.support.studies import plain_pair

FUNCTIONS = {
    "demo": "run_demo",
    "new": "new_study",
    "prints": "make_prints",
    "mark": "mark_images",
    "check": "check_study",
    "run": "run_session",
    "status": "judge_sessions",
    "withdraw": "withdraw_participant",
    "replace-reference": "replace_reference",
    "regroup": "correct_group",
    "merge": "merge_studies",
    "backup": "back_up_study",
    "simulate": "simulate",
    "score": "score_study",
    "report": "report_study",
    "export": "export_study",
    "replay": "replay_trial",
    "power": "estimate_power",
}
WHOLE_STUDY = """
import json, experiments as e
prints = e.make_prints("prints", matching=2, different=1)
made = e.new_study("s", protocol="quick", images=prints.folder, screen=(1920, 1200), seed=3)
added = e.simulate("s", participants=3)
movie = e.replay_trial("s/sessions/sim001.h5", output="trial.gif", width_px=400)
withdrawn = e.withdraw_participant("s", "sim003", reason="left early")
status = e.judge_sessions("s")
scored = e.score_study("s")
report = e.report_study("s")
exported = e.export_study("s", "bids")
pilot = e.estimate_power("s").pilot
for name in e.__all__:
    getattr(e, name)
print(json.dumps({
    "made": [made.stimuli, made.reference, made.synthetic_images],
    "added": added.participants,
    "movie": [movie.participant, movie.source, movie.width_px, movie.movie.is_file()],
    "withdrawn": [withdrawn.withdrawn, *(each.withdrawn for each in status.sessions)],
    "scored": sorted(set(scored.scores["observer"])),
    "report": ["simulated" in report.label.lower(), report.path.is_file()],
    "exported": list(exported.participants["code"]),
    "pilot": [pilot.n, pilot.sources],
    "loaded": sorted({"typer", "click", "experiments.cli"} & set(sys.modules)),
}))
"""


def run_script(code, folder):
    ran = subprocess.run(
        make_python_command(code), cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_a_script_takes_a_study_to_its_report_without_the_command_line(tmp_path):
    assert json.loads(run_script(WHOLE_STUDY, tmp_path)) == {
        "made": [3, "simulated", True],
        "added": ["sim001", "sim002", "sim003"],
        "movie": ["sim001", "simulated", 400, True],
        "withdrawn": [True, False, False, True],
        "scored": ["sim001", "sim002"],
        "report": [True, True],
        "exported": ["sim001", "sim002"],
        "pilot": [2, ["simulated"]],
        "loaded": [],
    }


def test_a_check_and_a_session_load_neither_analysis_nor_the_command_line(study_with, tmp_path):
    """The virtual clock and display stand in for the window, which other tests open."""
    study_with()
    code = """
import experiments as e
from experiments.lab import devices
from experiments.simulation.sessions import simulate_session
devices.Lab._open_window = lambda lab: iter(())
devices.run_in_window = lambda study, code, setup, group: simulate_session(study, code)
rig = {"screen": "1920x1200", "screen_width_cm": 52, "distance_cm": 60}
found = e.check_study("study", tracker="mouse", **rig)
session = e.run_session("study", "P01", tracker="sim").session
e.record_session
print(found.ready, found.is_real, session.participant, session.verdict.trials_left)
print(*{"analysis", "typer", "experiments.cli"} & set(sys.modules))
"""
    assert run_script(code, tmp_path).split() == ["True", "False", "P01", "0"]


@pytest.mark.parametrize("command", FUNCTIONS)
def test_each_function_has_its_commands_options_with_their_defaults(command):
    callbacks = {
        each.name or each.callback.__name__.replace("_", "-"): each.callback
        for each in app.registered_commands
    }
    function = getattr(experiments, FUNCTIONS[command])
    options, arguments = (
        {name: str(each.default) for name, each in inspect.signature(called).parameters.items()}
        for called in (callbacks[command], function)
    )
    assert arguments == {name: options[name] for name in options.keys() - {"as_json", "ask"}}
    described = inspect.getdoc(function).partition("Parameters")[2]
    headings = ", ".join(re.findall(r"^(\w.*) : ", described, re.MULTILINE))
    assert set(headings.split(", ")) == set(arguments)


def copy_stored(name, tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures" / name, tmp_path / name)


def test_the_scores_are_those_in_the_file(tmp_path):
    folder = copy_stored("format-4", tmp_path)
    scored = experiments.score_study(str(folder))
    texts = scored.scores.select_dtypes(exclude=["number", "bool"]).columns
    written = pd.read_csv(folder / "results/scores.csv", converters=dict.fromkeys(texts, str))
    pd.testing.assert_frame_equal(scored.scores, written, check_dtype=False)
    assert sorted(scored.files) == sorted(path.name for path in scored.results.iterdir())


def test_results_with_different_tables_are_not_equal(tmp_path):
    folder = copy_stored("format-4", tmp_path)
    scored = experiments.score_study(folder)
    assert scored != replace(scored, scores=scored.scores.head(0))
    files = folder / "results/fixations.csv", folder / "reference.csv"
    scores = score_fixations(*files, folder / "images/stimuli.csv")
    assert scores != replace(scores, table=scores.table.head(0))


def test_a_result_carries_the_notes_that_the_command_prints(cli, tmp_path):
    recorded = copy_stored("format-2-reference", tmp_path)
    made = experiments.new_study(tmp_path / "a", protocol="quick", reference=recorded, images="x")
    said = cli("new", tmp_path / "b", "--protocol=quick", "--reference", recorded, "--images", "x")
    assert made.notes[0].startswith("--images is not used")
    assert said.err.splitlines() == [f"Note: {note}" for note in made.notes]


def test_a_study_that_records_a_reference_has_fixations_and_no_scores(tmp_path):
    scored = experiments.score_study(copy_stored("format-2-reference", tmp_path))
    assert scored.scores.empty
    assert scored.overview is None
    assert len(scored.fixations) == len(pd.read_csv(scored.results / "fixations.csv")) > 0
    assert "expert" in set(scored.observers["group"])


@pytest.mark.usefixtures("blank_figures")
def test_the_demo_shows_a_session_and_then_reports_a_simulated_study(cli, tmp_path, monkeypatch):
    """It is cut down to blank prints, no window, and one participant in each condition."""
    pairs = [plain_pair(number) for number in range(1, 29)]
    monkeypatch.setattr("experiments.api.demo.make_synthetic_pairs", lambda seed: pairs)
    monkeypatch.setattr("experiments.api.simulating._PER_CONDITION", 1)
    monkeypatch.setattr(
        "experiments.api.demo.run_in_window", lambda study, code, _: simulate_session(study, code)
    )
    shown = cli("demo", tmp_path / "demo", "--json")
    result = json.loads(shown.out)
    assert result["window_session"]["recording"] == str(tmp_path / "demo/quick/sessions/sim001.h5")
    assert "sim001: a simulated session" in shown.err
    assert result["report"] == str(tmp_path / "demo/results/report.html")
    assert result["participants"] == 3
    assert "simulated" in result["label"].lower()


def test_an_effect_size_needs_as_many_participants_as_cohens_table_says():
    found = experiments.estimate_power(effect_size=0.8)
    assert (found.participants_per_condition, found.within.needed, found.pilot) == (26, 15, None)


def test_numpys_numbers_will_do(study_with):
    folder = study_with().folder
    added = experiments.simulate(
        folder, participants=np.int64(1), learning=np.float32(0.5), seed=np.int64(2)
    )
    assert added.participants == ["sim001"]


def test_the_rig_keeps_what_is_not_given_and_a_named_tracker_starts_afresh(study_with, monkeypatch):
    monkeypatch.setattr("experiments.lab.devices.check_all", lambda study, setup: [])
    folder = study_with().folder

    def state(**given):
        experiments.check_study(folder, **given)
        return Study.open(folder).manifest

    state(screen=(1920, 1080), screen_width_cm=53, distance_cm=70, chin_rest=False, serial="T1")
    saved = state(distance_cm=np.int64(65), monitor=np.int64(1), tracker="mouse")
    assert (saved.screen.size_px, saved.screen.width_cm) == ((1920, 1080), 53)
    assert saved.screen.distance_cm == 65
    assert (saved.rig.tracker, saved.rig.serial, saved.rig.chin_rest) == ("tobii", "T1", "no")
    assert state(tracker="tobii").rig.serial is None


@pytest.mark.parametrize(
    ("function", "arguments", "options", "message"),
    [
        ("run_demo", ["study"], {}, "nothing is ever overwritten"),
        ("run_demo", ["new"], {"window": "no"}, "True or False"),
        ("new_study", [3], {}, "Give a path"),
        ("new_study", ["new"], {"seed": -1}, "`seed` is -1"),
        ("new_study", ["new"], {"screen": (1920,)}, "is not a size"),
        ("new_study", ["new"], {"column": {"x": 1}}, "Give a dictionary"),
        ("new_study", ["new"], {"column": "x"}, "lacks a name"),
        ("new_study", ["new"], {"column": "reader=Doctor"}, "'reader' is not one of our columns"),
        ("make_prints", ["study/study.toml/new"], {}, "study.toml is a file"),
        ("validate_reference", ["study"], {"output": "study/study.toml/new"}, "is a file"),
        ("replay_trial", ["P01.h5"], {"output": "study/study.toml/a.gif"}, "is a file"),
        ("make_prints", ["new"], {"matching": 0}, "from 1 to 1000"),
        ("check_study", ["study"], {}, "The rig is not stated"),
        ("check_study", ["study"], {"chin_rest": "no"}, "True or False"),
        ("run_session", ["study", "P01"], {"tracker": "tobbi"}, "There is no tracker 'tobbi'"),
        ("run_session", ["study", "P01"], {"licence": "absent.lic"}, "no such file"),
        ("run_session", ["study", "P01"], {"tracker": "mouse", "group": "x"}, "`group` is 'x'"),
        ("run_session", ["study", "P01"], {"tracker": "mouse", "monitor": 0}, "monitor"),
        ("withdraw_participant", ["study", 7], {}, "Give text"),
        ("simulate", ["study"], {"participants": 0}, "from 1 to 10000"),
        ("simulate", ["study"], {"participants": 1.5}, "whole number"),
        ("simulate", ["study"], {"learning": 2}, "from 0 to 1"),
        ("score_study", ["study"], {"filter": "tobi"}, "There is no filter 'tobi'"),
        ("score_study", ["study"], {"model": "best"}, "There is no model 'best'"),
        ("report_study", ["new"], {}, "is not a study"),
        ("export_study", ["study", "new"], {"filter": "tobi"}, "There is no filter 'tobi'"),
        ("replay_trial", ["P01.h5"], {"width_px": 10}, "from 400 to 3840"),
        ("replay_trial", ["P01.h5"], {"trial": "3"}, "whole number"),
        ("estimate_power", [], {}, "Give a study"),
        ("estimate_power", [], {"effect_size": "large"}, "Give a number"),
    ],
)
def test_a_bad_argument_is_refused_and_changes_nothing(
    study_with, tmp_path, monkeypatch, function, arguments, options, message
):
    study_with()
    monkeypatch.chdir(tmp_path)
    before = {path: path.stat().st_size for path in tmp_path.rglob("*")}
    with pytest.raises(InputError, match=message):
        getattr(experiments, function)(*arguments, **options)
    assert {path: path.stat().st_size for path in tmp_path.rglob("*")} == before
