"""`readers analyse` and `readers demo`, as they are typed."""

import json

import pandas as pd
import pytest

from analysis.readers.simulation import ReaderStudyDesign, simulate_readers
from highlighter.tables import write_table
from tests.support.browser import opened
from tests.support.layout import check_open_page


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The arguments for one reader of two images, each in a cluster of its own."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reads.csv").write_text("who,image,response\nA,a.jpg,pale\nA,b.jpg,pale\n")
    (tmp_path / "truth.csv").write_text("image,truth\na,pale\nb,dark\n")
    (tmp_path / "clusters.csv").write_text("image,cluster\na,1\nb,2\n")
    given = "--clusters clusters.csv --truth truth.csv --positive dark --column reader=who"
    return ["readers", "analyse", "reads.csv", *given.split()]


def result_of(run):
    assert run.status == 0, run.err
    return json.loads(run.out)


def test_the_demo_finds_what_was_planted(cli, tmp_path):
    result = result_of(cli("readers", "demo", tmp_path / "demo", "--json"))
    assert (result["verdict"], result["simulated"]) == ("idiosyncratic", True)
    assert result["found_weaknesses"] >= result["planted_weaknesses"] / 2
    assert not result["control_failed"] and result["holding"]["early_to_late"]["is_shown"]
    planted = pd.read_csv(tmp_path / "demo" / "tables" / "planted.csv")
    assert (planted["weakness"] & planted["found"]).sum() == result["found_weaknesses"]
    assert planted["found"].sum() == result["weak_clusters"]
    assert result["report"] == str(tmp_path / "demo" / "report.html")
    with opened(tmp_path / "demo" / "report.html") as page:
        assert page.text_content(".answer") == result["answer"]
        assert page.locator(".flagged .weak img").count() >= 6
        check_open_page(page)
    assert "nothing is ever overwritten" in cli("readers", "demo", tmp_path / "demo").err


def test_a_study_too_small_for_any_test_still_gets_its_report(cli, tiny, tmp_path):
    for _ in range(2):  # The second replaces the first.
        result = result_of(cli(*tiny, "-o", "out", "--json"))
    assert (result["verdict"], result["positive"]) == ("untestable", "dark")
    assert {result[name] for name in ("idiosyncrasy_p", "tau2", "within_r", "between_r")} == {None}
    assert result["steps"][0]["reads"] == 2
    with opened(tmp_path / "out" / "report.html", 390) as page:
        assert "accuracy 0.50" in page.text_content(".picker .summary")
        assert "The map" not in page.text_content("nav")
        assert "The diagnoses came from the file “" in page.inner_text("main")
        assert tmp_path.name not in page.content()
        assert not page.is_visible("canvas")
        assert "imulated" not in page.inner_text("body")


def test_mistakes_are_refused_before_the_long_work(cli, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("experiments.api.readers.report.analyse_readers", pytest.fail)
    (tmp_path / "report.html").write_text("mine")
    assert "not a report that highlighter made" in cli(*tiny, "-o", ".").err
    assert (tmp_path / "report.html").read_text() == "mine"
    (tmp_path / "other.jpg").touch()
    assert "none of the clustered images" in cli(*tiny, "-o", "out", "--images", ".").err
    assert not (tmp_path / "out").exists()


@pytest.mark.usefixtures("blank_figures")
def test_a_real_export_is_read_as_it_comes(cli, shared, tmp_path):
    folder = shared / "data" / "derm" / "diagnosus"
    reads, clusters = folder / "Network_248easy_responses.csv", folder / "images.csv"
    given = ("--clusters", clusters, "--column", "cluster=family", "-o", tmp_path, "--json")
    result = result_of(cli("readers", "analyse", reads, *given))
    assert (result["readers_tested"], result["simulated"]) == (60, False)
    assert result["idiosyncrasy_p"] < 0.005
    assert result["tau2"] == pytest.approx(0.14, abs=0.02)


@pytest.mark.usefixtures("blank_figures")
def test_real_images_go_to_a_report(cli, shared, tmp_path, monkeypatch):
    pytest.importorskip("timm")
    hub = pytest.importorskip("huggingface_hub")
    if not hub.try_to_load_from_cache("timm/efficientnet_b0.ra_in1k", "model.safetensors"):
        pytest.skip("the pretrained weights have not been downloaded")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)
    folder = shared / "data" / "derm" / "ham10000"
    result_of(cli("readers", "embed", folder / "images", "-o", "embeddings.parquet", "--json"))
    result_of(
        cli("readers", "cluster", "embeddings.parquet", "-o", "clusters.csv", "--k=6", "--json")
    )
    labels = pd.read_csv(folder / "labels.csv").rename(columns={"lesion_id": "lesion"})
    images = pd.read_csv("clusters.csv").merge(labels[["image", "truth", "lesion"]])
    design = ReaderStudyDesign(
        readers=40, reads_per_reader=400, weaknesses_per_reader=1, weakness_points=35
    )
    write_table(simulate_readers(design, images=images).diagnoses, tmp_path / "reads.csv")

    result = result_of(
        cli("readers", "analyse", "reads.csv", "--clusters=clusters.csv", "-o", "out", "--json")
    )
    assert (result["verdict"], result["simulated"]) == ("idiosyncratic", True)
    assert result["steps"][3]["images"] == 150
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert page.count("data:image/jpeg") == 6 * 6
