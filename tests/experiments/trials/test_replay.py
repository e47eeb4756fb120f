"""Conditions with cues and texts of their own, and the replay of an expert's gaze."""

from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd
import pytest

from analysis.report.study.cues import describe_cues
from analysis.stats.design import Design
from analysis.training.course import average_blocks
from experiments.create.gaps import note_gaps
from experiments.lab.readiness import NOTE
from experiments.lab.readiness.flashing import check_flashing
from experiments.protocol.cue_settings import Cue
from experiments.protocol.files import parse_protocol
from experiments.report.protocol_facts import gather_protocol_facts
from experiments.report.session_facts import tabulate_training
from experiments.results.conditions import tabulate_conditions
from experiments.results.verdict import judge
from experiments.session.progress import SessionProgress
from experiments.simulation.sessions import simulate_session
from experiments.simulation.viewer import Traits
from experiments.trials.replay_times import schedule_replay
from highlighter.errors import InputError
from highlighter.notes import collect_notes

SHORT = """based_on = "quick"
max_cues = 12
calibration.halfway = false
phases.pre.steps = [{ show = "image", duration_ms = 100 }]
phases.post.steps = [{ show = "image", duration_ms = 100 }]
"""
STAGES = """[phases.training]
blocks = 2
stages = [{ instructions = ["One"], cue = { style = "overlay", slowdown = 2 }, count = 3 }, {}]
"""


def condition(name, settings="", scanpaths="own"):
    lines = f'name = "{name}"', 'trainers = "expert"', f'scanpaths = "{scanpaths}"', settings
    return "\n".join(["[[conditions]]", *lines, ""])


REPLAY = condition("replay", 'cue = { style = "spotlight", pace = "replay" }')
EXPERT, NONE = condition("expert"), condition("none", scanpaths="none")


def compile_by_condition(study):
    assignments = map(study.planner.assigner.assign, range(len(study.protocol.conditions)))
    return {each.condition: study.planner.compile_trials(each) for each in assignments}


def list_cued(trials):
    return [step.scene for trial in trials for step in trial.steps if step.scene.cues_px]


def list_texts(trials):
    training = (trial for trial in trials if trial.labels.phase == "training")
    return [trial.steps[0].scene.text for trial in training if not trial.has_picture]


@pytest.mark.parametrize(
    ("onsets_ms", "durations_ms", "expected_ms"),
    [
        ([9000, 9240, 10_000], [200, 300, 100], [(0, 480), (480, 1080), (2000, 2200)]),
        ([nan, 5, 9], [200, 300, 100], [(0, 400), (400, 1000), (1000, 1200)]),
        ([0, 0, 0], [200, 300, 100], [(0, 400), (400, 1000), (1000, 1200)]),
        ([0, 5, 9], [nan, nan, nan], [(0, 700), (700, 1400), (1400, 2100)]),
    ],
)
def test_a_replay_keeps_the_times_that_the_reference_has(onsets_ms, durations_ms, expected_ms):
    cue = Cue(pace="replay", slowdown=2, hold_ms=700)
    times_ms = schedule_replay(np.array(onsets_ms, float), np.array(durations_ms, float), cue)
    assert np.array_equal(times_ms, expected_ms)


def test_conditions_share_places_and_stages_but_not_looks_or_texts(study_with):
    own = 'instructions = ["Own"]\nphases.training.stage_instructions = [[], ["Two"]]'
    study = study_with(SHORT + STAGES + REPLAY + EXPERT + condition("told", own))
    plans = compile_by_condition(study)
    replayed, cued = list_cued(plans["replay"]), list_cued(plans["expert"])
    assert [scene.cues_px for scene in replayed] == [scene.cues_px for scene in cued]
    assert [len(scene.cue_times_ms) for scene in replayed] == [3, 3, 12, 12]
    assert [scene.cue.style for scene in cued] == ["overlay", "overlay", "tint", "tint"]
    assert {scene.cue.style for scene in replayed} == {"spotlight"}
    assert not any(scene.cue_times_ms for scene in cued)
    slow = next(scene for scene in replayed if scene.picture == replayed[-1].picture)
    assert np.allclose(slow.cue_times_ms, 2 * np.array(replayed[-1].cue_times_ms[:3]), atol=0.2)

    assert "red spot" in list_texts(plans["expert"])[0] and list_texts(plans["expert"])[1] == "One"
    assert ["does not wait" in text for text in list_texts(plans["replay"])] == [True]
    assert list_texts(plans["told"]) == ["Own", "Two"]

    methods = describe_cues(gather_protocol_facts(study.protocol, study))
    of_replay, of_cues = methods.split("In “expert” and “told”, a cue was a Gaussian tint")
    assert "round spotlight" in of_replay and "at 2 times the recorded times" in of_replay
    assert "A cue disappeared once" in of_cues and "A cue went once" not in of_replay
    assert "up to the first 12" in of_replay


def test_a_reference_without_durations_is_replayed_at_the_stated_time(study_with):
    study = study_with(SHORT + REPLAY)
    path = study.folder / "reference.csv"
    pd.read_csv(path).assign(duration_ms=0).to_csv(path, index=False)
    study = type(study)(study.folder)
    scene = list_cued(compile_by_condition(study)["replay"])[0]
    assert scene.cue_times_ms[:2] == ((0, 800), (800, 1600))
    methods = describe_cues(gather_protocol_facts(study.protocol, study))
    assert "As no durations were known, each stayed for 800 ms." in methods
    assert "recorded pace" not in methods


@pytest.mark.parametrize(
    ("conditions", "setters", "compared"),
    [
        (REPLAY + EXPERT + NONE, ["expert"], ("expert", "none")),
        (REPLAY + EXPERT + NONE + 'paced_by = "replay"', ["replay"], ("expert", "none")),
        (REPLAY + NONE, ["replay"], ("replay", "none")),
        (REPLAY + EXPERT, [], ("expert", "replay")),
    ],
)
def test_cues_that_wait_set_the_pace_and_are_the_treatment(conditions, setters, compared):
    protocol = parse_protocol(SHORT + conditions, "p")
    assert [each.name for each in protocol.list_pace_setters(protocol.conditions[-1])] == setters
    table = tabulate_conditions(protocol)
    design = Design.from_conditions(table, table)
    assert (design.first, design.control) == compared and design.tests_training


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        (condition("a", "cue.slow_down = 2"), "condition 'a': 'slow_down' .* mean 'slowdown'"),
        (condition("a", 'cue = { style = "dot", size = "spread" }'), "has one size"),
        (condition("a", "cue.gap_ms = 9", "none"), "shows no cues"),
        (condition("a", 'paced_by = "a"'), "only for scanpaths"),
        (EXPERT + NONE + 'paced_by = "none"', "no condition with cues"),
        (condition("a", 'phases.pre.instructions = ["x"]'), "cued phases are: training"),
        (condition("a", 'phases.training.stage_instructions = [["x"]]'), "has 0 stages"),
    ],
)
def test_a_mistake_in_a_condition_is_named(study_with, conditions, words):
    with pytest.raises(InputError, match=words):
        study_with(SHORT + conditions).planner.cues.check()


def test_a_large_fast_cue_gets_a_note(study_with):
    fast = condition("fast", 'cue = { style = "dot", radius_deg = 3, on_ms = 50, period_ms = 100 }')
    offers = list(study_with(SHORT + EXPERT + REPLAY + fast).planner.cues.make_all())
    assert not list(check_flashing(offers[:2], 40))
    (check,) = check_flashing(offers, 40)
    assert check.status == NOTE and "'fast' is large, and can flash 10 times" in check.detail


@pytest.mark.parametrize(("notice_chance", "least", "most"), [(1, 80, 100), (0, 0, 50)])
def test_following_is_measured_and_never_demanded(study_with, notice_chance, least, most):
    study = study_with(SHORT + REPLAY)
    traits = replace(Traits(), notice_chance=notice_chance)
    recording = simulate_session(study, "p", traits=traits)
    plan = compile_by_condition(study)["replay"]
    training, verdict = tabulate_training(recording), judge(recording)

    planned_ms = [scene.cue_times_ms[-1][1] for scene in list_cued(plan)]
    assert list(training["duration_ms"]) == pytest.approx(planned_ms, abs=9)
    cued = [trial for trial in plan if list_cued([trial]) and not trial.before]
    left_ms = SessionProgress(plan, cued[-1:]).left_ms
    assert left_ms == pytest.approx(1000 + planned_ms[-1])  # With the cross.
    assert (verdict.cues, verdict.timeouts, verdict.following.replayed) == (0, 0, 24)
    assert not any("time" in fault for fault in verdict.faults)
    assert "timeouts" not in set(recording.calibrations["reason"])

    (course,) = average_blocks(training).itertuples()
    assert course.followed_percent == pytest.approx(100 * verdict.following.followed / 24)
    assert least <= course.followed_percent <= most
    assert np.isnan(course.timeouts_percent)
    assert not notice_chance or 150 < verdict.following.lag_ms < 400


def test_new_says_if_a_replay_is_cut_or_its_control_has_another_pace(study_with):
    study = study_with(SHORT + 'primary.treatment = "replay"\n' + REPLAY + EXPERT + NONE)
    with collect_notes() as notes:
        note_gaps(study)
    assert notes[-2].endswith("first 12 fixations are cued. A replay ends there too.")
    assert notes[-1].endswith('give it paced_by = "replay".')
