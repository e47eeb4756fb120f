"""`readers analyse` on tables with several classes, ratings or no clusters."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import experiments
from analysis.readers.findings import Unanswerable
from analysis.readers.reads import check_diagnoses
from experiments.readers.ratings import find_ratings
from highlighter import InputError
from tests.support.class_studies import Design, simulate
from tests.support.layout import check_layout


def rated_reads():
    rng = np.random.default_rng(0)
    levels = {
        "substudy": "AB",
        "condition": ["film", "digital"],
        "reader": "xyz",
        "lesion": range(20),
    }
    reads = pd.MultiIndex.from_product(map(list, levels.values()), names=list(levels)).to_frame(
        index=False
    )
    reads["image"], reads["truth"] = (
        reads["lesion"].astype(str) + reads["condition"],
        reads["lesion"] % 2,
    )
    reads["rating"] = (2 * rng.normal(reads["truth"] - 0.5)).round() + 0.5
    return reads.assign(response=(reads["rating"] > 0) * 1)


def test_several_classes_get_a_report_and_refuse_what_needs_two(tmp_path):
    design = Design(classes=3, readers=5, images=50, clusters=2, most_unsure=0.1)
    diagnoses, clusters, _ = simulate(0, design)
    diagnoses.merge(clusters).rename(columns={"cluster": "kind"}).to_csv(
        path := tmp_path / "reads.csv"
    )
    result = experiments.report_readers(path, output=tmp_path / "out", column={"cluster": "kind"})
    assert result.label == "Simulated readers"
    assert result.findings.tests["of"].tolist() == ["confusions", "clusters"]
    assert len(pd.read_csv(tmp_path / "out/tables/confusions.csv")) == 5 * 3 * 2
    with pytest.raises(InputError, match="only those with two can use --images"):
        experiments.report_readers(path, output=tmp_path / "out", images=tmp_path)
    with pytest.raises(InputError, match="3 answers can be true"):
        experiments.plan_training(path, "R1", output=tmp_path / "plan")
    with pytest.raises(InputError, match="more than one cluster"):
        experiments.report_readers(path, output=tmp_path / "out", column={"cluster": "trial"})
    check_layout(tmp_path / "out/report.html")


def test_ratings_without_clusters_give_aucs_and_tables_for_imrmc(tmp_path):
    (reads := rated_reads()).to_csv(tmp_path / "reads.csv", index=False)
    result = experiments.report_readers(tmp_path / "reads.csv", output=tmp_path / "out")
    assert result.findings.verdict == "untestable" and "--clusters" in result.cautions[0]
    ours = result.ratings.readers.set_index(["substudy", "condition", "reader"])["auc"]
    for key, own in reads.groupby(["substudy", "condition", "reader"]):
        assert ours[key] == approx(roc_auc_score(own["truth"], own["rating"]))

    table = pd.read_csv(tmp_path / "out/tables/imrmc_B.csv")
    assert list(table.columns) == ["readerID", "caseID", "modalityID", "score"]
    is_truth = (table["readerID"] == "truth") & (table["modalityID"] == "truth")
    assert table[is_truth].set_index("caseID")["score"].to_dict() == {n: n % 2 for n in range(20)}
    given = reads.loc[reads["substudy"] == "B", ["reader", "lesion", "condition", "rating"]]
    assert table[~is_truth].to_numpy().tolist() == given.to_numpy().tolist()


def test_confidence_in_ones_own_answer_is_not_taken_for_suspicion():
    reads = rated_reads()
    confidence = check_diagnoses(reads.assign(rating=reads["rating"].abs()))
    with pytest.raises(Unanswerable, match="--rating-of answer"):
        find_ratings(confidence, None)
    signed = find_ratings(check_diagnoses(reads), None).roc.means
    assert find_ratings(confidence, "answer").roc.means["auc"].tolist() == approx(
        signed["auc"].tolist()
    )
    with pytest.raises(Unanswerable, match="such as 'high'"):
        find_ratings(check_diagnoses(reads.assign(rating="high")), None)


def test_imrmc_gets_one_read_of_a_case_and_images_where_lesions_would_repeat():
    reads = rated_reads().drop(columns=["substudy", "condition"])
    export = find_ratings(check_diagnoses(reads), None).imrmc[""]
    assert (export.case, export.repeats, len(export.table)) == ("image", 120, 120 + 40)
