"""What changes a session is a setting that `new` writes. An older study lacks it, and goes on."""

import shutil
from collections import Counter

import pytest

from analysis.report.study.cues import describe_cues
from analysis.report.study.design import describe_pace
from experiments.lab.readiness import OK
from experiments.lab.readiness.changes import Changes
from experiments.protocol.files import parse_protocol, read_whole_protocol
from experiments.report.protocol_facts import gather_protocol_facts
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from experiments.trials.assignment import Assigner
from experiments.trials.model import PLAN
from tests.support.paths import FIXTURES

WHOLE = """name = "own"
conditions = [{ name = "a", trainers = "expert", scanpaths = "own" }]
sets = { trained = 1 }
phases.training = { sets = ["trained"], steps = [{ show = "image", cued = true }] }
"""
THREE = """based_on = "controlled"
conditions = [
    { name = "expert", trainers = "expert", scanpaths = "own" },
    { name = "novice", trainers = "novice", scanpaths = "own" },
    { name = "uncued", trainers = "expert", scanpaths = "none" },
]
"""


def as_new(tmp_path, text):
    (tmp_path / "own.toml").write_text(text, encoding="utf-8")
    return parse_protocol(read_whole_protocol(str(tmp_path / "own.toml")), "own")


def removals(recording):
    steps = (
        step for trial in PLAN.validate_json(recording.session["plan"]) for step in trial.steps
    )
    return {step.scene.cue.remove_on_hit for step in steps if step.scene.cues_px}


@pytest.mark.parametrize(
    "cue",
    [
        "",
        "cue = { gap_ms = 9 }",
        "cue.gap_ms = 9\ncue.on_ms = 99",
        "[cue]\ngap_ms = 9",
        "[cue.colours]",
    ],
)
def test_a_labs_own_file_gets_the_papers_removal_and_methods_say_which(template, tmp_path, cue):
    new, old = as_new(tmp_path, WHOLE + cue), parse_protocol(WHOLE + cue, "old")
    assert new.cue.model_dump() == old.cue.model_dump() | {"remove_on_hit": True}
    assert "50 ms and its first flash was over" in describe_cues(
        gather_protocol_facts(old, template)
    )
    assert "first flash was over if gaze was already there when it appeared" in describe_cues(
        gather_protocol_facts(new, template)
    )


def test_what_a_file_states_is_kept(tmp_path):
    own = as_new(tmp_path, 'based_on = "controlled"\ncued_first = false\ncue.remove_on_hit = false')
    assert not own.cued_first and not own.cue.remove_on_hit


def test_a_new_rating_of_the_positive_names_that_answer_and_an_older_one_stays(tmp_path):
    def ask(lines=""):
        return as_new(tmp_path, f'based_on = "radiology"\n{lines}').rating.text

    assert ask() == 'How likely is it that the correct answer is "abnormal"?'
    assert '"krank"' in ask('judgement.labels = ["gesund", "krank"]')
    assert ask('rating.text = "Wie krank?"') == "Wie krank?"
    assert ask('rating.of = "answer"') == "How sure are you?"
    stored = (FIXTURES / "format-5/protocol.toml").read_text(encoding="utf-8")
    assert parse_protocol(stored, "stored").rating.text == "How sure are you?"


def test_an_older_study_that_is_based_on_a_built_in_gets_neither():
    old = parse_protocol('based_on = "controlled"', "old")
    assert not old.cued_first and not old.cue.remove_on_hit


@pytest.mark.parametrize("name", ["format-1", "format-3"])
def test_an_older_study_keeps_its_cue_though_its_manifest_is_saved_again(tmp_path, name):
    study = Study.open(shutil.copytree(FIXTURES / name, tmp_path / name))
    study.save_manifest(study.manifest)
    assert {
        check.status for check in Changes(study, is_rehearsal=True, is_accepted=False).check_study()
    } == {OK}
    for code in ("sim002", "new"):  # The first is resumed.
        assert removals(simulate_session(study, code)) == {False}


def test_a_new_plan_of_an_older_study_gets_the_papers_removal(cli, tmp_path):
    readers = shutil.copytree(FIXTURES / "format-3-diagnosis", tmp_path / "readers")
    assert cli("readers", "plan", readers, "n1", "--cluster", "a", "-o", tmp_path / "p").status == 0
    assert Study.open(tmp_path / "p").protocol.cue.remove_on_hit


def test_a_control_follows_its_pace_setter_and_all_else_is_left_to_chance(template, tmp_path):
    protocol, slots = as_new(tmp_path, THREE), [Counter(), Counter()]
    for seed in range(300):
        assigner = Assigner(protocol, template.planner.scanpaths, seed, {})
        order = "".join(assigner.find_condition(arrival).name[0] for arrival in range(6))
        slots[0][order[:3]] += 1
        slots[1][order[3:]] += 1
    # Each bound is 3.5 binomial SDs from the expected count.
    assert set(slots[0]) == {"enu", "eun", "neu"}
    assert all(71 < count < 129 for count in slots[0].values())
    assert all(sorted(order) == ["e", "n", "u"] for order in slots[1]) and len(slots[1]) == 6
    assert all(27 < count < 73 for count in slots[1].values())


def test_an_older_study_keeps_its_order_of_conditions(template):
    protocol = parse_protocol('based_on = "controlled"', "old")
    firsts = [
        Assigner(protocol, template.planner.scanpaths, s, {}).find_condition(0).name
        for s in range(8)
    ]
    assert firsts == ["expert"] * 6 + ["uncued"] * 2  # As version 0.3.0 drew them.


def test_methods_mention_a_stated_pace_only_where_it_can_be_used(template, tmp_path):
    new, old = as_new(tmp_path, THREE), parse_protocol(THREE, "old")
    assert "650" not in describe_pace(gather_protocol_facts(new, template).conditions[2].pace)
    assert "650 ms if nobody had finished" in describe_pace(
        gather_protocol_facts(old, template).conditions[2].pace
    )
