"""The manual's example of a model that is no kernel density, as the only change to the program."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from experiments.simulation.sessions import simulate_session
from experiments.study.folder import Study
from highlighter.expertise import models
from highlighter.expertise.reference_files import write_reference
from highlighter.expertise.scorer import Scorer
from highlighter.expertise.validation import cross_validate
from tests.support import oracles
from tests.support.drop_in import drop_in
from tests.support.manual import example_with
from tests.support.references import simulated
from tests.support.studies import make_study

MODEL = "--model", "durations"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    source = example_with("MODEL =")
    folder = tmp_path_factory.mktemp("program")
    return drop_in(folder, "highlighter/expertise/models/durations.py", source)


def succeed(run, *arguments):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def quicken_experts(fixations, share=0.6):
    is_expert = fixations["group"] == "expert"
    return fixations.assign(duration_ms=fixations["duration_ms"] * np.where(is_expert, share, 1))


def expect_llr(own, reference):
    """The mean over trials, with the observer's own fixations left out of the reference."""
    others = reference[~reference["observer"].isin(own["observer"])]
    expert, novice = (
        stats.norm(*stats.norm.fit(np.log1p(rows["duration_ms"]))).logpdf(
            np.log1p(own["duration_ms"])
        )
        for _, rows in others.groupby("group")
    )
    return pd.Series(novice - expert).groupby(own["stimulus"].to_numpy()).mean().mean()


def expect_llrs(fixations, reference):
    return pd.Series(
        {name: expect_llr(own, reference) for name, own in fixations.groupby("observer")}
    )


def save(folder, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in tables]


def test_it_scores_a_table_on_a_held_out_scale(run, tmp_path):
    """The groups look at the same places, so only their durations tell them apart."""
    everyone, stimuli = simulated(6, 6, images=4, fixations=20, difference=0, missing=0.2)
    everyone = quicken_experts(everyone)
    reference = everyone[~everyone["observer"].isin(["e5", "n5"])]
    ours, theirs, images = save(tmp_path, everyone=everyone, reference=reference, stimuli=stimuli)
    command = "expertise", "score", ours, "--reference", theirs, "--stimuli", images
    command += "-o", tmp_path / "scores.csv", *MODEL

    scores = pd.DataFrame(succeed(run, *command)["scores"]).set_index("observer")
    assert scores["llr"].to_dict() == pytest.approx(expect_llrs(everyone, reference).to_dict())
    members = scores.drop(["e5", "n5"])
    assert members.groupby("group")["expertise"].mean().tolist() == pytest.approx([1, 0])
    assert scores["resembles"].tolist() == scores["group"].tolist()
    assert scores.loc["e5", ["model", "least_sd"]].tolist() == ["durations", 0.05]
    assert "sigma_deg" not in scores

    refused = run(*command, "--sigma-deg", 2)
    assert refused.returncode == 1
    assert "The model 'durations' takes no --sigma-deg" in refused.stderr


def test_it_is_validated_on_every_split_and_labelling(run, tmp_path):
    reference, stimuli = simulated(4, 3, missing=0.2, seed=2)
    reference = quicken_experts(reference, 0.85)
    table, images = save(tmp_path, reference=reference, stimuli=stimuli)
    output = tmp_path / "report"
    found = succeed(run, "expertise", "validate", table, "--stimuli", images, "-o", output, *MODEL)

    splits = pd.read_csv(output / "tables/reference_splits.csv")
    assert len(splits) == 12
    for split in splits.itertuples():
        rest = reference[~reference["observer"].isin([split.expert, split.novice])]
        llrs = expect_llrs(reference, rest)
        training = llrs.drop([split.expert, split.novice])
        cut = training.groupby(training.index.str[0]).mean().mean()
        expected = [llrs[split.expert], llrs[split.novice], cut]
        assert [split.expert_llr, split.novice_llr, split.threshold_llr] == pytest.approx(expected)

    gaps = {}
    for novices in itertools.combinations(sorted(set(reference["observer"])), 3):
        groups = np.where(reference["observer"].isin(novices), "novice", "expert")
        llrs = expect_llrs(reference, reference.assign(group=groups))
        gaps[novices] = stats.pointbiserialr(llrs.index.isin(novices), llrs).statistic
    assert found["p"] == pytest.approx(
        np.mean([gap >= gaps["n0", "n1", "n2"] for gap in gaps.values()])
    )
    page = (output / "report.html").read_text("utf-8")
    assert "The model (durations) compares log-normal densities" in page


def test_it_scores_and_reports_a_study(run, tmp_path):
    study = make_study(tmp_path / "study", protocol="quick")
    few = study.reference[study.reference["observer"].str[-2:] <= "05"]  # Fewer labellings.
    reference = quicken_experts(few).drop(columns=["after_cross", "filter"], errors="ignore")
    write_reference(reference, None, study.reference_path)
    simulate_session(Study.open(study.folder), "sim001")

    succeed(run, "score", study.folder, *MODEL)
    scores = pd.read_csv(study.results / "scores.csv")
    assert scores[["expertise", "expertise_if_pulled_to_centre"]].notna().all(axis=None)
    fixations = pd.read_csv(study.results / "fixations.csv").dropna(subset="llr")
    for score in scores.itertuples():
        own = fixations[(fixations["phase"] == score.phase) & (fixations["set"] == score.set)]
        assert score.llr == pytest.approx(expect_llr(own, reference))

    assert succeed(run, "report", study.folder, *MODEL)["measure"] == "expertise"
    pd.testing.assert_frame_equal(pd.read_csv(study.results / "scores.csv"), scores)
    page = (study.results / "report.html").read_text("utf-8")
    assert "log likelihood ratio under log-normal densities" in page
    assert "least_sd = 0.05" in page
    assert "kernel" not in page.lower()


def test_a_kernel_model_with_other_parameters_is_one_line(tmp_path, monkeypatch):
    (tmp_path / "wide.py").write_text(
        "from highlighter.expertise.kernel_model import KernelModel\n"
        "MODEL = KernelModel(sigma_deg=2, uniform=0.1)"
    )
    monkeypatch.setattr(models, "__path__", [*models.__path__, str(tmp_path)])
    reference, stimuli = simulated(5, 4, 2, 12, difference=2, seed=1)
    split = cross_validate(Scorer(reference, stimuli, "wide")).splits.iloc[5]
    rest = reference[~reference["observer"].isin([split["expert"], split["novice"]])]
    for group in ("expert", "novice"):
        own = reference[reference["observer"] == split[group]]
        expected = oracles.llr(own, rest, stimuli, sigma_deg=2, uniform=0.1)
        assert split[f"{group}_llr"] == pytest.approx(expected)
