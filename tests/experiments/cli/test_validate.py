import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from analysis.report.reference.wording import list_cautions, write_answer
from experiments import validate_reference
from highlighter import InputError
from highlighter.expertise.scales import Scale
from tests.support.layout import check_layout
from tests.support.paths import FIXTURES
from tests.support.references import simulated


@pytest.fixture
def validate(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(reference, stimuli, *options):
        reference.to_csv("mine.csv", index=False)
        stimuli.to_csv("stimuli.csv", index=False)
        return cli("expertise", "validate", "mine.csv", "--stimuli", "stimuli.csv", *options)

    return run


def test_all_models_are_reported_and_simulated_data_says_so(validate):
    found = json.loads(validate(*simulated(5, 4, missing=0.2), "--all-models", "--json").out)
    assert found["separates"]
    assert min(found["rank_accuracy"], found["class_accuracy"]) > 0.8
    assert [(row["weighting"], row["parameters"], row["fits"]) for row in found["models"]] == [
        (weighting, count, 20) for weighting in ("equal", "duration") for count in (2, 3, 4)
    ]
    for name in ("spatiotemporal", "relative_fixation", "coarse_fine"):
        assert 0 < found[name]["rank_accuracy"] <= 1
    page = Path("mine-validation/report.html").read_text(encoding="utf-8")
    assert "Simulated reference" in page
    assert "Table A1" in page
    check_layout(Path("mine-validation/report.html"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("experts", [2, 4])
def test_groups_of_two_are_validated_but_too_small_to_test(validate, experts):
    reference, stimuli = simulated(experts, 2, missing=0.4)
    result = validate(reference.drop(columns="onset_ms"), stimuli, "--all-models", "--json")
    found = json.loads(result.out)
    assert "too small" in found["answer"]
    assert (found["splits"], found["separates"]) == (2 * experts, False)
    assert found["models"][0]["rank_accuracy"] is None
    assert "three observers" in result.err


def test_groups_that_are_alike_are_not_said_to_separate(validate):
    assert "does not reliably separate" in validate(*simulated(6, 6, difference=0)).out


@pytest.mark.usefixtures("blank_figures")
def test_groups_that_differ_but_score_in_the_wrong_order_are_explained(tmp_path):
    for name, table in zip(("mine.csv", "stimuli.csv"), simulated(4, 4), strict=True):
        table.to_csv(tmp_path / name, index=False)
    found = validate_reference(
        tmp_path / "mine.csv", stimuli=tmp_path / "stimuli.csv", output=tmp_path / "report"
    ).validation
    assert found.separates
    swapped = replace(found, anchors=Scale(-0.1, 0.2), scale_fault="the order is wrong.")
    assert "whose gaze differs (permutation p = ." in write_answer(swapped)
    assert "cannot score expertise" in write_answer(swapped)
    assert "experts (mean LLR 0.20) look more like novices" in " ".join(list_cautions(swapped))


@pytest.mark.parametrize(("novices", "message"), [(0, "Add novices"), (1, "two novices")])
def test_too_few_novices_are_explained(validate, novices, message):
    result = validate(*simulated(3, novices))
    assert result.status == 1
    assert message in result.err


def test_only_an_earlier_report_is_replaced(validate):
    assert [validate(*simulated(2, 2)).status for _ in range(2)] == [0, 0]
    Path("mine-validation/report.html").write_text("mine")
    assert "choose a new folder" in validate(*simulated(2, 2)).err
    assert Path("mine-validation/report.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["format-2", "format-2-reference"])
def test_a_study_stands_for_its_reference(cli, tmp_path, name):
    study = shutil.copytree(FIXTURES / name, tmp_path / "study")
    assert "The simulated reference" in cli("expertise", "validate", study).out
    assert (study / "results/validation/report.html").is_file()


def test_python_gets_what_the_command_prints(validate):
    reference, stimuli = simulated(5, 4)
    reference = reference[(reference["stimulus"] != "s2") | (reference["group"] == "expert")]
    printed = json.loads(
        validate(reference.rename(columns={"x": "X1"}), stimuli, "--column", "x=X1", "--json").out
    )
    found = validate_reference("mine.csv", stimuli="stimuli.csv", column={"x": "X1"}, output="own")
    assert found.path == Path("own/report.html")
    assert found.path.is_file()
    assert (found.answer, found.validation.separation.p) == (printed["answer"], printed["p"])
    assert (found.validation.experts, found.validation.novices) == (5, 4)
    assert "Left out: 1 of the stimuli, which only one group saw." in found.notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "best"}, "no model 'best'"),
        ({"all_models": "no"}, "True or False"),
        ({"seed": -1}, "whole number"),
        ({}, "give --stimuli"),
    ],
)
def test_python_s_arguments_are_checked(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        validate_reference(tmp_path / "mine.csv", **options)
