import shutil

import pytest

import experiments
from experiments.results.observers import load_recorded_reference
from experiments.study.folder import Study
from experiments.study.history import read_history
from experiments.study.participants import enrol, read_register
from experiments.study.slots import Share
from highlighter import InputError
from highlighter.geometry import Screen
from tests.support.tiny_studies import make_tiny_study, read_files, run, run_and_stop

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.fixture
def other(study, tmp_path):
    experiments.split_study(study.folder, tmp_path / "pc2")
    return Study.open(tmp_path / "pc2")


@pytest.mark.parametrize("begun", [(0, 0), (1, 1), (3, 8), (4, 2)])
def test_every_slot_has_one_pc_however_often_the_study_is_split(begun):
    first, second = Share().divide(begun[0], 1)
    shares = [second, *first.divide(begun[1], 2)]
    assert sorted(each.pc for each in shares) == [1, 2, 3, 4]
    assert [sum(each.has(slot) for each in shares) for slot in range(40)] == [1] * 40
    assert all(shares[1].has(slot) for slot in range(begun[0]))


def test_each_pc_fills_whole_slots_and_measures_its_own_pace(observers, tmp_path):
    study = make_tiny_study(tmp_path / "pc1", seed=4, reference=load_recorded_reference(observers))
    other = Study(experiments.split_study(study.folder, tmp_path / "pc2").copies[1].folder)
    assigner = study.planner.assigner
    assert not assigner.find_condition(2).has_cues  # PC 2's first place has to wait.
    cued, control = (run(other, code).session for code in ("B1", "B2"))
    assert [(each["arrival"], each["condition"]) for each in (cued, control)] == [
        (3, "expert"),
        (2, "uncued"),
    ]
    assert experiments.merge_studies(study.folder, other.folder).recordings == ["B1", "B2"]
    assert [enrol(study, code, "real", coming=["A1", "A3"]).arrival for code in ("A1", "A2")] == [
        *(0, 1)
    ]
    assert enrol(study, "A3", "real", coming=["A1"]).arrival == 4


def test_merging_brings_everything_once_and_leaves_the_other_folder_alone(study, other, cli):
    run(other, "B1", group="novice")
    run_and_stop(other, "B2", group="novice")
    experiments.withdraw_participant(other.folder, "N1")
    experiments.correct_group(other.folder, "E2", "novice")
    experiments.score_study(study.folder)
    theirs = read_files(other.folder)

    done = experiments.merge_studies(study.folder, other.folder)
    assert (done.recordings, done.withdrawn, done.amended) == (["B1", "B2"], ["N1"], ["E2"])
    assert done.notes == []
    assert read_files(study.sessions) == read_files(other.sessions)
    assert read_files(study.results) == {}
    assert [each.command for each in read_history(study)] == ["split", "regroup", "merge"]
    ours = read_files(study.folder)
    assert "already has all" in cli("merge", study.folder, other.folder).out
    assert (read_files(study.folder), read_files(other.folder)) == (ours, theirs)

    assert "began on another PC" in cli("run", study.folder, "B2", "--tracker", "sim").err
    run(other, "B2")
    experiments.correct_group(study.folder, "E2", "expert")
    study.recording_path("N1").unlink()  # Consent is withdrawn.
    done = experiments.merge_studies(study.folder, other.folder)
    assert (done.recordings, done.amended) == (["B2"], [])
    assert not study.journal_path("B2").exists() and not study.recording_path("N1").exists()


def test_a_code_that_both_pcs_used_needs_a_new_one_and_keeps_it(study, other, cli):
    run(study, "P1", group="expert")
    run_and_stop(other, "P1", group="novice")
    files = read_files(study.folder)
    assert '--rename "P1=P1b"' in cli("merge", study.folder, other.folder).err
    assert "another session" in cli("merge", study.folder, other.folder, "--rename", "P1=p01").err
    assert read_files(study.folder) == files
    shutil.copytree(other.journal_path("P1"), study.journal_path("P1"))
    assert "two computers used the code" in cli("score", study.folder).err
    shutil.rmtree(study.journal_path("P1"))

    assert cli("merge", study.folder, other.folder, "--rename", "P1=B1").status == 0
    run(other, "P1")
    assert experiments.merge_studies(study.folder, other.folder).recordings == ["B1"]
    assert study.recording_path("B1").read_bytes() == other.recording_path("P1").read_bytes()
    study.register_path.unlink()
    assert {"B1", "P1"} <= {each.participant for each in read_register(study)}
    groups = experiments.score_study(study.folder).fixations.groupby("observer")["group"].first()
    assert (groups["P1"], groups["B1"]) == ("expert", "novice")


def test_a_session_that_went_on_at_both_pcs_or_is_damaged_changes_nothing(study, other):
    run_and_stop(other, "N2")
    run_and_stop(study, "N2")
    files = read_files(study.folder)
    with pytest.raises(InputError, match="went on in both folders"):
        experiments.merge_studies(study.folder, other.folder)
    path = other.recording_path("E1")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"E1\.h5"):
        experiments.merge_studies(study.folder, other.folder)
    assert read_files(study.folder) == files


def test_another_design_or_rig_must_be_accepted_and_is_recorded(study, other):
    changed = {"seed": 9, "screen": Screen(distance_cm=80)}
    other.save_manifest(other.manifest.model_copy(update=changed))
    run(other, "B1", group="novice")
    with pytest.raises(InputError, match=r"B1 had another design.*seed \(was 9\), px_per_deg"):
        experiments.merge_studies(study.folder, other.folder)
    experiments.merge_studies(study.folder, other.folder, accept_changes=True)
    assert "Accepted differences: seed" in read_history(study)[-1].detail


def test_pasting_one_folder_over_the_other_loses_nobody_and_stops_the_next_session(study, other):
    run(other, "B1", group="novice")
    enrol(study, "A1", "real", "novice")
    run(study, "A1")
    shutil.copytree(other.folder, study.folder, dirs_exist_ok=True)
    assert len({each.arrival for each in read_register(study)}) == len(study.list_recordings()) == 6
    with pytest.raises(InputError, match="pasted over"):
        enrol(study, "A2", "real", "novice")


def test_a_copy_is_never_made_in_the_study_or_over_anything(study, other, cli, tmp_path):
    files = read_files(study.folder)
    assert "overlaps" in cli("split", study.folder, study.folder / "pc3").err
    assert "exists" in cli("split", study.folder, tmp_path / "a", other.folder).err
    assert "Split the study on PC 1" in cli("split", other.folder, tmp_path / "b").err
    assert "the study itself" in cli("merge", study.folder, study.folder).err
    assert read_files(study.folder) == files and not (tmp_path / "a").exists()
