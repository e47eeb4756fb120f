"""No result outlives its data, none holds someone who was withdrawn, and a user's files stay."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from experiments.report.assembly import write_study_report
from experiments.report.private_paths import hide_folder
from experiments.results.derived_files import ResultsWriter
from experiments.results.withdrawal import withdraw
from experiments.session.interruptions import Stopped
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from experiments.study.participants import is_withdrawn
from highlighter import InputError
from tests.support.locks import contents, open_in_excel
from tests.support.paths import FIXTURES
from tests.support.studies import make_study, run_with, stop_at

USERS = ["notes.txt", "answers.csv", "ann_talk.mp4", "tables/mine.csv", "figures/mine.svg"]
USERS += ["mixed_model.R"]  # Once it is there it is theirs, and it names no participant.
MINE = dict.fromkeys(USERS, b"mine")


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    study = make_study(tmp_path_factory.mktemp("stale") / "study", 3, "quick", size_px=(840, 525))
    for code in ("ann", "ann_trial1", "bob"):
        simulate_session(study, code)
    for name in USERS:
        (study.results / name).parent.mkdir(parents=True, exist_ok=True)
        (study.results / name).write_bytes(b"mine")
    write_study_report(study)
    return study


@pytest.fixture
def study(reported, tmp_path):
    return Study.open(shutil.copytree(reported.folder, tmp_path / "ada-the-assistant" / "study"))


def observers(study):
    return set(pd.read_csv(study.results / "scores.csv")["observer"])


@pytest.mark.usefixtures("blank_figures")
def test_withdraw_and_undo_leave_only_the_users_files(study, cli):
    recordings = contents(study.sessions)
    cli("score", study.folder)
    assert {"report.html", "pre_post.png", "tables/scores.csv"} < set(contents(study.results))
    result = json.loads(cli("withdraw", study.folder, "ann", "--json").out)
    assert contents(study.results) == MINE
    assert str(study.results / "report.html") in result["removed"]

    cli("score", study.folder)
    assert observers(study) == {"ann_trial1", "bob"}
    assert cli("withdraw", study.folder, "ann", "--undo").status == 0
    assert contents(study.results) == MINE
    assert contents(study.sessions) == recordings


def test_withdraw_removes_their_movies_in_the_study_and_no_others(study, cli, tmp_path):
    def replay(*options):
        return cli("replay", study.recording_path("ann"), "--trial", 3, "--width-px", 400, *options)

    # As 0.3.0 left them, with no record of whom they show.
    theirs, others = (f"{code}_trial3_attempt1.mp4" for code in ("ann", "ann_trial1"))
    for name in (theirs, others):
        (study.results / name).write_bytes(b"movie")
    assert replay("-o", study.folder / "clip.mp4").status == 0
    shutil.copy(study.folder / "clip.mp4", tmp_path / "outside.mp4")

    assert "movies outside the study" in cli("withdraw", study.folder, "ann").out
    assert {path.name for path in tmp_path.rglob("*.mp4")} == {
        others,
        "ann_talk.mp4",
        "outside.mp4",
    }
    assert "'ann' is withdrawn" in replay().err


@pytest.mark.parametrize("name", ["scores.csv", "tables/quality.csv"])
@pytest.mark.parametrize("command", [["withdraw", "ann"], ["score", "--filter", "roads2016"]])
@pytest.mark.usefixtures("blank_figures")
def test_a_locked_file_is_named_and_nothing_changes(study, cli, name, command):
    before = contents(study.results)
    with open_in_excel(study.results / name):
        failed = cli(command[0], study.folder, *command[1:])
    assert failed.status == 1
    assert str(study.results / name) in failed.err
    assert contents(study.results) == before
    assert not is_withdrawn(study, "ann")


@pytest.mark.usefixtures("blank_figures")
def test_a_report_that_meets_a_locked_table_changes_nothing(study, cli):
    before = contents(study.results)
    study.recording_path("bob").unlink()
    with open_in_excel(study.results / "tables/scores_wide.csv"):
        assert "scores_wide.csv" in cli("report", study.folder).err
    assert contents(study.results) == before


@pytest.mark.usefixtures("blank_figures")
def test_score_removes_a_report_only_if_it_disagrees(study, cli):
    cli("score", study.folder)
    assert (study.results / "report.html").exists()
    study.recording_path("bob").unlink()
    assert "earlier report was removed" in cli("score", study.folder).err
    ours = {"scores.csv", "trials.csv", "fixations.csv", "quality.csv", "pre_post.png"}
    assert set(contents(study.results)) == ours | set(USERS)


@pytest.mark.usefixtures("blank_figures")
def test_a_users_file_with_one_of_our_names_is_kept(study, cli):
    (study.results / "quality.csv").write_bytes(b"image,quality")
    assert "did not make" in cli("score", study.folder).err
    assert cli("withdraw", study.folder, "ann").status == 0
    assert contents(study.results) == MINE | {"quality.csv": b"image,quality"}


@pytest.mark.parametrize("command", [["score"], ["report"], ["withdraw", "bob"]])
def test_what_an_earlier_version_left_after_withdrawing_everyone_goes(study, cli, command):
    for code in ("ann", "ann_trial1", "bob"):
        study.withdrawal_path(code).write_text("2027-01-02 \n")
    (study.results / "bob_trial3_attempt1.mp4").write_bytes(b"movie")
    done = cli(command[0], study.folder, *command[1:])
    assert ("are withdrawn" in done.err) == (command[0] != "withdraw")
    assert contents(study.results) == MINE


def test_a_withdrawal_during_scoring_stops_its_results(study):
    writer = ResultsWriter(study)
    withdraw(study, "ann")
    with pytest.raises(InputError, match="was running"), writer.replace_results() as draft:
        (draft / "scores.csv").write_text("ann")
    assert contents(study.results) == MINE


@pytest.mark.usefixtures("blank_figures")
def test_withdraw_removes_the_reports_on_readers_and_on_a_recorded_reference(cli, tmp_path):
    folder = shutil.copytree(FIXTURES / "format-3-diagnosis", tmp_path / "study")
    stored = set(contents(folder))
    assert cli("readers", "analyse", folder).status == 0
    assert cli("expertise", "validate", folder).status == 0
    shutil.copytree(folder / "results/validation", folder / "chosen with -o")
    assert cli("score", folder).status == 0
    assert (folder / "results/report.html").exists()  # It is another command's.

    assert cli("withdraw", folder, "n1").status == 0
    now = {name for name in contents(folder) if not name.startswith(".locks")}
    assert now == stored - {"results/answers.csv"} | {"sessions/n1.withdrawn"}


def test_no_reason_or_path_reaches_the_results_or_an_export(study, cli, tmp_path):
    with pytest.raises(Stopped):
        run_with(study, stop_at(9000), "cut")
    (segment,) = study.journal_path("cut").iterdir()
    segment.write_bytes(segment.read_bytes()[:-7])
    study.journal_path("empty").mkdir()
    cli("withdraw", study.folder, "bob", "--reason", "epileptic seizure")
    assert cli("report", study.folder).status == 0
    assert cli("export", study.folder, tmp_path / "bids").status == 0
    assert "cut short" in (study.results / "report.html").read_text("utf-8")
    for data in (contents(study.results) | contents(tmp_path / "bids")).values():
        assert b"epileptic" not in data
        assert b"ada-the-assistant" not in data


@pytest.mark.parametrize("folder", [Path("s"), Path("../ada/s"), Path("s").absolute()])
def test_a_note_names_a_file_from_the_study_on(folder):
    note = hide_folder(f"{folder / 'sessions' / 'a.h5'} is short.", folder)
    assert note == f"{Path('sessions/a.h5')} is short."
