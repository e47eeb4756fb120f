"""images/stimuli.csv owns the true answers, and the protocol owns their spelling."""

import shutil

import pandas as pd
import pytest
from PIL import Image

from experiments.protocol.response_settings import Judgement
from experiments.readers.diagnoses import DiagnosisSources, load_diagnoses
from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from experiments.study.truths import find_truths
from highlighter import InputError
from highlighter.tables.answer_words import assign_sides
from tests.support.lesion_studies import diagnosis_study
from tests.support.paths import FIXTURES

pytestmark = pytest.mark.usefixtures("blank_figures")

OTHER = {"benign": "malignant", "malignant": "benign"}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    study = diagnosis_study(tmp_path_factory.mktemp("corrected") / "study", count=24)
    return study, simulate_session(study, "early").trials.query("kind == 'stimulus'")


@pytest.fixture
def study(made, tmp_path):
    return Study.open(shutil.copytree(made[0].folder, tmp_path / "study"))


def rewrite(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def correct(study, name):
    """Give a stimulus the other true answer, and return that."""
    table = pd.read_csv(study.images / "stimuli.csv").set_index("stimulus")
    table.loc[name, "truth"] = truth = OTHER[table.loc[name, "truth"]]
    table.to_csv(study.images / "stimuli.csv")
    return truth


def scored(study, cli):
    result = cli("score", study.folder)
    assert result.status == 0
    return pd.read_csv(study.results / "answers.csv"), result.err


def test_a_corrected_truth_reaches_earlier_and_later_sessions(made, study, cli, tmp_path):
    name = made[1]["stimulus"].iloc[0]
    before, notes = scored(study, cli)
    assert "corrected" not in notes
    truth = correct(study, name)
    simulate_session(Study.open(study.folder), "late")
    stored = study.recording_path("early").read_bytes()

    answers, notes = scored(study, cli)
    wanted = pd.read_csv(study.images / "stimuli.csv").set_index("stimulus")["truth"]
    assert answers["truth"].tolist() == wanted[answers["stimulus"]].tolist()
    is_right = answers["response"] == answers["truth"]
    assert answers["correct"].tolist() == is_right.tolist()
    assert answers["correct"][0] == 1 - before["correct"][0]
    accuracy = pd.read_csv(study.results / "judgements.csv")["accuracy"]
    assert accuracy.tolist() == is_right.groupby(answers["observer"]).mean().tolist()
    assert f"The feedback showed early the old answer for {name}" in notes

    diagnoses = load_diagnoses(DiagnosisSources(study.folder), lambda _: None).diagnoses
    assert diagnoses["truth"].tolist() == answers["truth"].tolist()
    assert cli("export", study.folder, tmp_path / "bids").status == 0
    (events,) = (tmp_path / "bids/sub-early").rglob("*_events.tsv")
    assert set(pd.read_csv(events, sep="\t").query("stimulus == @name")["truth"]) == {truth}
    assert study.recording_path("early").read_bytes() == stored


def test_a_mistyped_correction_is_refused(study, cli):
    rewrite(study.images / "stimuli.csv", "malignant", "malignat")
    assert "true answers are given as malignat" in cli("score", study.folder).err


def test_a_pair_cannot_have_two_true_answers():
    judgement = Judgement(answers=("Different", "Same"), keys=("d", "s"))
    stimuli = pd.DataFrame({"stimulus": ["a", "b"], "match": [1, 0], "truth": ["same", ""]})
    assert find_truths(stimuli, judgement) == {"a": "Same", "b": "Different"}
    with pytest.raises(InputError, match="truth says that b is 'same'"):
        find_truths(stimuli.assign(truth="same"), judgement)


def test_an_answer_is_shown_stored_and_reported_as_typed(study, cli):
    before, _ = scored(study, cli)
    rewrite(study.protocol_path, '"benign", "malignant"', '"Gefäß", "Rundherd"')
    rewrite(study.images / "stimuli.csv", "benign", "GEFÄSS")
    rewrite(study.images / "stimuli.csv", "malignant", "rundherd")
    recording = simulate_session(Study.open(study.folder), "late")
    assert "M: Rundherd" in recording.session["plan"]
    assert "the answer is Gefäß" in recording.session["plan"]
    assert set(recording.responses["answer"]) == {"", "Gefäß", "Rundherd"}

    answers, notes = scored(study, cli)
    assert set(answers["response"]) == set(answers["truth"]) == {"Gefäß", "Rundherd"}
    assert answers["correct"][: len(before)].equals(before["correct"])
    assert "corrected" not in notes


def test_answers_that_an_old_study_stored_in_lower_case_follow_its_protocol(cli, tmp_path):
    stored = FIXTURES / "format-3-diagnosis"
    study = Study.open(shutil.copytree(stored, tmp_path / "study"))
    before = pd.read_csv(study.results / "answers.csv")
    rewrite(study.protocol_path, '"benign", "malignant"', '"Benign", "Malignant"')
    answers, _ = scored(study, cli)
    assert answers["response"].equals(before["response"].str.title())
    assert answers["correct"].equals(before["correct"])


def test_two_answers_must_differ_in_more_than_case():
    with pytest.raises(ValueError, match="two different answers"):
        Judgement(answers=("Ja", "ja"), keys=("j", "n"))


def test_a_tables_own_words_keep_their_spelling():
    side, names = assign_sides(["{'Rundherd'}", "rundherd", "Normal", ""], "RUNDHERD", "a table")
    assert (side, names) == ({"normal": 0, "rundherd": 1}, ("Normal", "Rundherd"))


def test_a_correction_that_excel_saved_without_leading_zeros_counts(tmp_path, cli):
    images = tmp_path / "images"
    images.mkdir()
    for number in range(1, 13):
        Image.new("L", (700, 40), number).save(images / f"{number:03}.png")
    labels = "".join(f"{number},benign\n" for number in range(1, 13))
    (images / "labels.csv").write_text(f"image,truth\n{labels}")
    assert cli("new", tmp_path / "s", "--protocol", "diagnosis", "--images", images).status == 0
    study = Study.open(tmp_path / "s")
    name = simulate_session(study, "p").trials.query("kind == 'stimulus'")["stimulus"].iloc[0]
    correct(study, int(name))  # pandas drops the zeros as Excel does.
    assert cli("score", study.folder).status == 0
    answers = pd.read_csv(study.results / "answers.csv", dtype=str)
    assert answers.query("truth == 'malignant'")["stimulus"].tolist() == [name]
