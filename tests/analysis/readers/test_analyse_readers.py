import re
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from analysis.readers import agreement, calibrated
from analysis.readers.analyse import analyse_readers, profile_and_test_readers
from analysis.readers.simulation import ReaderStudyDesign, simulate_readers
from tests.support.bias_studies import SIZES, panel_of, readers_of, study

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SMALL = SIZES[60] | {"readers": 20}


@pytest.fixture(autouse=True)
def fewer_rounds(monkeypatch):
    monkeypatch.setattr(calibrated, "CONTROL_SHUFFLES", (3, 3))
    monkeypatch.setattr(agreement, "SPLITS", (5, 5))


def test_measures_agree_with_pandas():
    simulated = study(**SMALL)
    found = analyse_readers(simulated.diagnoses, simulated.clusters)
    reads = simulated.diagnoses.astype(str).merge(simulated.clusters[["image", "cluster"]])
    reads["yes"] = reads["response"] == "malignant"
    rates = reads.pivot_table("yes", ["reader", "cluster"], "truth")
    z = norm.ppf(rates.clip(0.01, 0.99))
    ours = found.profiles.set_index(["reader", "cluster"]).loc[rates.index]
    np.testing.assert_allclose(ours["sensitivity"], rates["malignant"])
    np.testing.assert_allclose(ours["specificity"], 1 - rates["benign"], atol=1e-12)
    np.testing.assert_allclose(ours["d_prime"], z[:, 1] - z[:, 0], atol=1e-12)
    np.testing.assert_allclose(ours["criterion"], -z.mean(axis=1), atol=1e-12)
    assert ours["d_prime"].isna().any()
    accuracy = (reads["response"] == reads["truth"]).groupby(reads["reader"]).mean()
    np.testing.assert_allclose(found.readers["accuracy"], accuracy)
    assert found.simulated


def test_the_shortcut_of_the_calibration_tests_gives_the_verdicts_p():
    simulated = study(**SMALL)
    found = analyse_readers(simulated.diagnoses, simulated.clusters)
    assert found.idiosyncrasy.p == calibrated.compute_p(readers_of(panel_of(simulated)))


@pytest.mark.parametrize("readers", [20, 3])
def test_profiles_alone_are_those_of_the_whole_analysis(readers):
    simulated = study(**SMALL | {"readers": readers}, weaknesses_per_reader=1)
    alone, test = profile_and_test_readers(simulated.diagnoses, simulated.clusters)
    whole = analyse_readers(simulated.diagnoses, simulated.clusters)
    assert test == whole.idiosyncrasy
    pd.testing.assert_frame_equal(alone, whole.profiles, check_exact=True)
    assert alone["bias_points"].notna().any() == (readers == 20)


def test_times_groups_and_row_order_leave_the_verdict_alone():
    simulated = study(**SMALL, bias_sd=0.6)
    plain = analyse_readers(simulated.diagnoses.drop(columns="rt_ms"), simulated.clusters)
    groups = np.where(simulated.diagnoses["reader"].cat.codes < 7, "Resident", "dermatologist")
    grouped = analyse_readers(simulated.diagnoses.assign(group=groups)[::-1], simulated.clusters)
    assert plain.verdict == "idiosyncratic"
    assert plain.idiosyncrasy == grouped.idiosyncrasy
    assert grouped.comparison.by == "group"
    assert grouped.replication.split_half["group"].tolist() == ["all", "dermatologist", "resident"]


def test_the_verdict_stands_where_the_thesis_keeps_nobody_and_its_k_works():
    design = SMALL | {"images": 400, "read_count_log_sd": 0.1}
    simulated = study(**design | {"clusters": 60})
    found = analyse_readers(simulated.diagnoses, simulated.clusters)
    assert found.replication is None
    assert found.verdict == "inconclusive"
    assert found.idiosyncrasy.detectable_sd_points > 3
    k = int(re.search(r"leaves nobody.*k = (\d+)", found.why_no_replication)[1])
    simulated = study(**design | {"clusters": k})
    assert analyse_readers(simulated.diagnoses, simulated.clusters).replication


@pytest.mark.parametrize(
    ("design", "change", "why", "why_no_replication"),
    [
        ({"readers": 1}, {}, "this study has 1", "leaves one"),
        (
            {"reads_per_reader": 20, "read_count_log_sd": 0},
            {},
            "40 different images",
            "leaves nobody",
        ),
        ({"readers": 1, "reads_per_reader": 1}, {}, "this study has 0", "need 3 clusters"),
        ({"clusters": 1}, {}, "Use more clusters", "need 3 clusters"),
        ({"clusters": 180}, {}, "Use fewer clusters", "Clustering with k ="),
        ({}, {"lesion": "one"}, "check the lesion column", "leaves nobody"),
        ({}, {"truth": "benign"}, "same reference answer", None),
        ({}, {"response": lambda table: table["truth"]}, "never disagree", "same in every cluster"),
        ({}, {"response": "malignant", "rt_ms": -1}, "never disagree", "leaves no read"),
    ],
)
def test_what_cannot_be_tested_says_why(design, change, why, why_no_replication):
    simulated = study(**SMALL | design)
    found = analyse_readers(simulated.diagnoses.assign(**change), simulated.clusters)
    assert found.verdict == "untestable"
    assert why in found.why_untested
    assert (found.profiles["flag"] == "").all()
    if why_no_replication is None:
        assert np.isfinite(found.replication.within_r)
    else:
        assert found.replication is None
        assert why_no_replication in found.why_no_replication


def analyse_with_errors(count):
    simulated = study(**SMALL)
    reads = simulated.diagnoses
    wrong = reads.index[reads["response"] != reads["truth"]][:count]
    reads["response"] = reads["response"].where(reads.index.isin(wrong), reads["truth"])
    return analyse_readers(reads, simulated.clusters)


def test_one_error_is_too_few_to_test():
    found = analyse_with_errors(1)
    assert (found.verdict, found.idiosyncrasy) == ("untestable", None)
    assert "needs 20 wrong answers in all, and this study has 1." in found.why_untested


def test_nearly_perfect_readers_give_numbers():
    found = analyse_with_errors(30)
    assert found.verdict == "inconclusive"
    assert np.isfinite(astuple(found.idiosyncrasy)).all()


def test_simulated_readers_have_the_thesis_accuracy_and_can_read_given_images():
    reads = study(reads_per_reader=500).diagnoses
    assert (reads["response"] == reads["truth"]).mean() == pytest.approx(0.78, abs=0.02)
    assert (reads["truth"] == "malignant").mean() == pytest.approx(0.427, abs=0.02)
    images = pd.DataFrame({"image": list("abcd"), "cluster": [1, 1, 2, 2], "truth": [0, 1, 0, 1]})
    design = ReaderStudyDesign(readers=3, reads_per_reader=50, repeats=False)
    given = simulate_readers(design, 1, images)
    assert len(given.diagnoses) == 12
    assert set(given.diagnoses["image"][given.diagnoses["truth"] == "malignant"]) == {"b", "d"}
    assert given.diagnoses.equals(simulate_readers(design, 1, images).diagnoses)
