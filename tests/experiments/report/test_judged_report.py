"""Answers, from sessions to `score` and `report`."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from experiments.report import assembly, gathering
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from experiments.study.manifest import Plan
from highlighter.expertise import held_out, scorer
from highlighter.expertise.reference_files import write_reference
from highlighter.recording.model import REAL
from highlighter.trackers.none import NoTracker
from tests.support.judged_studies import DIAGNOSIS, JUDGED, PLANNED, study_of
from tests.support.layout import check_layout
from tests.support.studies import run_with


def test_answers_follow_gaze_and_the_uncued_are_the_control(tmp_path, cli):
    study = study_of(tmp_path, JUDGED, ("same", "different"))
    for code in "ab":
        simulate_session(study, code)
    made = assembly.write_study_report(study)
    assert made.report.title.endswith("did training change gaze?")
    found = made.summary["judgements"]
    assert made.summary["control"] == found["against_control"]["control"] == "uncued"

    answers = pd.read_csv(study.results / "answers.csv").query("condition == 'expert'")
    right = (answers["response"] == answers["truth"]).groupby(answers["phase"]).mean()
    assert found["sets"]["all sets"]["gain"] == pytest.approx(right["post"] - right["pre"])
    trials = pd.read_csv(study.results / "tables/cued_trials.csv").groupby("condition")
    assert trials["cues"].min()["expert"] > trials["cues"].max()["uncued"] == 0
    times = pd.read_csv(study.results / "tables/viewing_times.csv").set_index("condition")
    assert times["total_s"].to_dict() == pytest.approx(
        (trials["duration_ms"].sum() / 1000).to_dict()
    )


def counted(monkeypatch, name, *modules):
    calls, work = [], getattr(modules[0], name)
    for module in modules:
        monkeypatch.setattr(module, name, lambda *given: calls.append(given) or work(*given))
    return calls


def test_a_planned_study_leads_with_answers_though_no_gaze_can_be_scored(
    tmp_path, cli, monkeypatch
):
    study = study_of(tmp_path, PLANNED)
    reference = study.reference.query("stimulus == 'pair_01'").drop(columns="source")
    write_reference(reference, None, study.reference_path)
    plan = Plan(reader="R7", weak_clusters=("3",), control_clusters=("5",))
    study.save_manifest(study.manifest.model_copy(update={"plan": plan, "screen_measured": True}))
    run_with(Study.open(study.folder), lambda devices: devices, "R7", REAL)

    permutations = counted(monkeypatch, "assess_separation", held_out)
    read_history = gathering.read_history
    monkeypatch.setattr(
        gathering,
        "read_history",
        lambda study: scorer.add_note("A doubt about gaze") or read_history(study),
    )
    result = json.loads(cli("report", study.folder, "--json").out)
    assert len(permutations) == 2  # Our model, and the paper's.
    assert result["answer"].startswith("The reader's accuracy in the weak clusters")
    assert {name: row["n"] for name, row in result["judgements"]["sets"].items()} == {
        "all sets": 5,
        "control": 3,
        "weak": 2,
    }
    page = (study.results / "report.html").read_text("utf-8")
    assert "did accuracy rise in the clusters planned for R7" in page
    assert "all of one true class" in page
    check_layout(study.results / "report.html")
    assert "trained clusters" not in page
    assert set(pd.read_csv(study.results / "tables/accuracy.csv")["n_counts"]) == {
        "pairs of answers"
    }
    header, rest = page.split("</header>")
    assert "A doubt about gaze" in rest.partition("Cautions about gaze")[2]
    assert "A doubt about gaze" not in header
    assert "A doubt about gaze" in result["cautions"]

    (study.results / "judgements.csv").unlink()
    assert cli("score", study.folder).status == 0
    table = pd.read_csv(study.results / "judgements.csv")
    assert set(table.dropna(subset="d_prime")["set"]) == {"all sets", "control"}


def test_diagnoses_are_scored_without_gaze_and_reported_elsewhere(tmp_path, cli):
    study = study_of(tmp_path, DIAGNOSIS)
    run_with(study, lambda devices: replace(devices, tracker=NoTracker()), group="novice")
    assert "none of it is usable" in cli("score", study.folder).out
    assert pd.read_csv(study.results / "judgements.csv")["answers"].tolist() == [6]
    assert "highlighter readers analyse" in cli("report", study.folder).err
