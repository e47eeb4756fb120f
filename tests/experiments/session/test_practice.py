"""Sessions of practice to mastery, with no reference and no tracker."""

import shutil
from dataclasses import replace
from random import Random

import pytest

import experiments
from experiments.protocol.response_settings import Judgement
from experiments.results.recorded_answers import tabulate_answers
from experiments.session.interruptions import Stopped
from experiments.simulation.judging import Judge
from experiments.study.folder import Study
from highlighter.trackers.none import NoTracker
from tests.support.lesion_studies import diagnosis_study
from tests.support.studies import assisted, run_with

BRIEF = """
sets = { transfer = 2, practised = 12 }
[phases.practice]
mastery = { window = 8, return_after = 2 }
steps = [{ show = "image", judged = true }, { show = "feedback", duration_ms = 400 }]
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return diagnosis_study(tmp_path_factory.mktemp("practice") / "study", 14, BRIEF, "practice")


@pytest.fixture
def study(made, tmp_path):
    return Study.open(shutil.copytree(made.folder, tmp_path / "study"))


def launch(study, code, monkeypatch, key, stop_after=None):
    """Run a reader who always presses one key, and maybe stop during a miss's feedback."""

    def script(me):
        for _ in range(stop_after or 0):
            yield from me.until(lambda: "Not correct" not in me.text)
            yield from me.sees("Not correct")
        if stop_after:
            yield from me.presses("escape", "escape", "y")

    monkeypatch.setattr(Judge, "choose_answer_key", lambda *_: key)
    monkeypatch.setattr("experiments.simulation.participant._DECIDING_MS", 50)
    devices = assisted(script, lambda devices: replace(devices, tracker=NoTracker()))
    return run_with(study, devices, code, source="real")


def test_a_resumed_session_keeps_its_queue_and_is_reported(study, made, tmp_path, monkeypatch):
    twin = Study.open(shutil.copytree(made.folder, tmp_path / "twin"))
    whole = tabulate_answers(launch(twin, "p", monkeypatch, "m"))
    with pytest.raises(Stopped):
        launch(study, "p", monkeypatch, "m", stop_after=2)
    assert experiments.judge_sessions(study.folder).sessions[0].practice[0].outcome == "unfinished"
    with pytest.raises(Stopped):  # The repeated trial is now right, but its first answer stands.
        monkeypatch.setattr(Judge, "choose_answer_key", lambda *_: "b")
        run_with(study, assisted(stop_at_feedback), source="real")
    resumed = tabulate_answers(launch(study, "p", monkeypatch, "m"))
    columns = ["trial", "stimulus", "block", "response"]
    assert resumed[columns].equals(whole[columns])
    assert set(whole["truth"][whole["block"] > 1]) == {"benign"}

    (session,) = experiments.judge_sessions(study.folder).sessions
    assert session.verdict.usable
    assert (session.practice[0].outcome, session.practice[0].new_cases) == ("limit reached", 12)
    page = experiments.report_study(study.folder).path.read_text(encoding="utf-8")
    assert f"took {len(whole) - 4} trials, and no participant reached mastery." in page
    assert "There was no reference" in page


def stop_at_feedback(me):
    yield from me.sees("Correct")
    yield from me.presses("escape", "escape", "y")


@pytest.mark.parametrize(("learning", "learns"), [(0, False), (1, True)])
def test_a_simulated_reader_learns_only_the_kind_whose_feedback_they_read(learning, learns):
    truths = {str(number): "benign" for number in range(150)}
    judgement = Judgement(answers=("benign", "malignant"))

    def answer(cluster, text):
        judge = Judge(judgement, truths, None, Random(0), learning)
        for name in list(truths)[:50]:
            judge.read_caption(name, cluster, text, "malignant")
        return sum(judge.form_impression(n, [], "a").answer == "benign" for n in list(truths)[50:])

    untaught = answer("a", "B: benign")
    assert answer("b", "Not correct: the answer is benign") == untaught
    assert (answer("a", "Not correct: the answer is benign") > untaught) == learns
