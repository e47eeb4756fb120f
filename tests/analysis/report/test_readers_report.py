"""The page, as a browser shows it."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

from analysis.readers.analyse import analyse_readers
from analysis.readers.simulation import ReaderStudyDesign, simulate_readers
from analysis.report.readers.assembly import build_reader_report
from analysis.report.readers.examples import choose_examples, find_missed_images
from analysis.report.readers.maps import draw_relative_accuracy
from analysis.report.readers.verdict import describe_verdict, list_cautions
from analysis.report.writing import write_report
from stimuli.lesions import FAMILIES, make_synthetic_lesions, paint, tabulate_features
from tests.support.browser import opened

ODD = ["<script>alert(1)</script>", "</script>", "=1+1", "<!--<script>", "$\\frac{$ \x0b李"]
STUDY = ReaderStudyDesign(
    readers=24, reads_per_reader=500, images=240, clusters=6, weaknesses_per_reader=1
)


@pytest.fixture(scope="module")
def findings():
    simulated = simulate_readers(STUDY.model_copy(update={"weakness_points": 45}))
    readers = {f"reader0{number}": name for number, name in enumerate(ODD, 1)}
    clusters = {str(number): name for number, name in enumerate(ODD)}
    diagnoses = simulated.diagnoses.astype({"reader": str}).replace({"reader": readers})
    return analyse_readers(diagnoses, simulated.clusters.replace({"cluster": clusters}))


@pytest.fixture(scope="module")
def files(findings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    files = {name: folder / f"{name}.png" for name in findings.images["image"]}
    for shade, path in enumerate(files.values()):
        Image.new("RGB", (24, 16), (shade, shade * 37 % 256, shade * 91 % 256)).save(path)
    return files


@pytest.fixture(scope="module")
def path(findings, files, tmp_path_factory):
    return write_report(build_reader_report(findings, files), tmp_path_factory.mktemp("report"))


def test_the_picker_shows_each_readers_own_profile_and_names_stay_text(findings, path):
    reads = findings.reader_images.set_index(["reader", "image"])["accuracy"]
    cluster_of = findings.images.set_index("image")["cluster"]
    remarks = {0: "Missed", 1: "Read correctly", None: "Not read"}
    with opened(path, 390) as page:
        assert page.locator("script").count() == 2
        assert page.locator(".flagged .weak").count() == findings.readers["weak_clusters"].max() > 0
        for reader in [*ODD[:3], "reader24"]:
            page.select_option("select", index=findings.readers["reader"].tolist().index(reader))
            assert page.text_content("option:checked").startswith(reader)
            own = findings.profiles[findings.profiles["reader"] == reader].set_index("cluster")
            rows = page.eval_on_selector_all(
                ".picker tbody tr", "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
            )
            assert {row[0] for row in rows} == {*ODD, "5"}
            for name, _, estimate, span, flag, count, accuracy, *_ in rows:
                shown = [float(text.replace("−", "-")) for text in (estimate, *span.split(" to "))]
                expected = own.loc[name, ["bias_points", "low_points", "high_points"]].tolist()
                assert shown == pytest.approx(expected, abs=0.051)
                word = own["kind"][name].replace("both", "misses and over-calls")
                assert (flag, int(count)) == (word or own["flag"][name], own["reads"][name])
                assert float(accuracy) == pytest.approx(own.loc[name, "accuracy"], abs=0.0051)
            assert page.locator(".flagged .weak").count() == (own["flag"] == "weak").sum()

            page.locator(".picker tbody button").first.click()
            captions = page.locator(".picker tbody figcaption").all_text_contents()
            assert len(captions) == 6
            for caption in captions:
                image = caption.rpartition(": ")[2]
                assert cluster_of[image] == rows[0][0]
                remark = remarks.get(reads.get((reader, image)), "Sometimes missed")
                assert caption.startswith(remark)


def test_a_reader_who_misses_is_shown_only_positive_images(findings):
    misses = replace(findings, profiles=findings.profiles.assign(kind="misses"))
    missed = find_missed_images(misses).merge(findings.images, on="image")
    assert len(missed) and set(missed["truth"]) == {1}


@pytest.mark.parametrize(("images", "cause"), [(8, "only 8 images"), (60, "small or rare")])
def test_a_verdict_that_names_nobody_says_why(findings, images, cause):
    profiles = findings.profiles.assign(flag="", images=images, weak_probability=0.43)
    nobody = replace(findings, profiles=profiles, readers=findings.readers.assign(weak_clusters=0))
    assert re.search(f"No reader is flagged.*43%.*{cause}", list_cautions(nobody)[0])
    inconclusive = replace(nobody, idiosyncrasy=replace(findings.idiosyncrasy, p=0.5))
    assert list_cautions(inconclusive)[0].startswith("No reader is flagged")
    assert not any("No reader is flagged" in caution for caution in list_cautions(findings))


def test_names_stay_text_in_the_files_and_all_are_labelled(path):
    for table in path.parent.glob("tables/*.csv"):
        cells = pd.read_csv(table, dtype=str, keep_default_na=False)
        assert set(cells["label"]) == {"Simulated readers"}
        assert not any(cell.startswith("=") for cell in cells.to_numpy().flat)
    profiles = pd.read_csv(path.parent / "tables" / "profiles.csv")
    assert {"'=1+1", "</script>"} <= set(profiles["reader"]) & set(profiles["cluster"])
    figures = {
        figure.stem: "".join(ElementTree.parse(figure).getroot().itertext())
        for figure in path.parent.glob("figures/*.svg")
    }
    assert all("Simulated readers" in text for text in figures.values())
    assert "</script>" in figures["map_clusters"]
    for name in ("experiment_1", "experiment_2", "experiment_3", "replication_thresholds"):
        assert "also fires without any bias" in figures[name]
    assert not re.search(r"\bp [=<]", figures["replication_thresholds"])


def test_each_picture_is_embedded_once_and_the_map_has_some(path):
    pictures = re.findall(r'data:image/jpeg[^"]+', path.read_text(encoding="utf-8"))
    assert len(pictures) == len(set(pictures)) == 6 * 6
    assert (path.parent / "figures" / "map.svg").read_text(encoding="utf-8").count("<image") > 3


def test_no_significance_reads_inconclusive_with_what_could_be_found(findings):
    sizes = {"sd_points": 1.2, "sd_points_low": 0, "sd_points_high": 3.4}
    test = replace(findings.idiosyncrasy, p=0.06, detectable_sd_points=4.5, **sizes)
    sentence = describe_verdict(replace(findings, idiosyncrasy=test))
    assert re.match(
        r"Inconclusive.* 1\.2 percentage points.*0\.0 to 3\.4, p = \.060.* 4\.5 points", sentence
    )
    negative = replace(test, tau2=-0.2, tau2_low=-0.3, tau2_high=-0.1)
    assert "(95% CI −0.30 to −0.10)" in describe_verdict(replace(findings, idiosyncrasy=negative))


def test_a_failed_control_withholds_the_claim(findings):
    test = replace(findings.idiosyncrasy, control_failed=False)
    assert describe_verdict(replace(findings, idiosyncrasy=test)).startswith(
        "Readers have blind spots"
    )
    failed = replace(findings, idiosyncrasy=replace(test, control_failed=True))
    assert describe_verdict(failed).startswith("Doubtful")
    assert "Do not trust" in list_cautions(failed)[0]


def test_broken_and_lost_photographs_are_left_out(findings, files, tmp_path):
    broken, lost = choose_examples(findings, files)["image"][:2]
    (tmp_path / "broken.jpg").write_bytes(b"no picture")
    faults = {broken: tmp_path / "broken.jpg", lost: tmp_path / "lost.jpg"}
    chosen = choose_examples(findings, files | faults)
    assert len(chosen) == 35
    assert not set(faults) & set(chosen["image"])


def test_lesions_are_seeded_and_alike_at_every_size():
    lesions = make_synthetic_lesions(24, seed=3)
    assert lesions == make_synthetic_lesions(24, seed=3) != make_synthetic_lesions(24, seed=4)
    assert {(each.family, each.truth) for each in lesions} == {
        (name, truth) for name, (truth, _) in FAMILIES.items()
    }
    assert tabulate_features(lesions).shape == (24, 11)
    small, other = (paint(lesion, (151, 100)).astype(int) for lesion in lesions[:2])
    large = np.asarray(Image.fromarray(paint(lesions[0], (604, 400))).reduce(4))
    assert np.abs(small - large).mean() < 2 < 5 < np.abs(small - other).mean()


def test_after_back_the_name_is_that_of_the_profile(findings, path):
    with opened(path) as page:
        summaries = {}
        for index in range(4):
            page.select_option("select", index=index)
            summaries[page.text_content("option:checked")] = page.text_content(".picker .summary")
        assert len(set(summaries.values())) == 4
        other = page.context.browser.new_page()  # Our own may ask for the report only once.
        other.goto(page.url)
        first = other.text_content("option:checked"), other.text_content(".picker .summary")
        other.select_option("select", label=next(name for name in summaries if name != first[0]))
        other.goto("about:blank")
        other.go_back()
        shown = other.text_content("option:checked"), other.text_content(".picker .summary")
        assert shown in (first, *summaries.items())


def test_fig_5_6_has_only_the_images_that_each_reader_read(findings):
    figure, readers = Figure(), ["reader24", "reader23"]
    draw_relative_accuracy(findings, readers, figure)
    dots = figure.axes[0].collections[0]
    is_second = dots.get_offsets()[:, 0] > 1.1
    overall = findings.clusters.set_index("cluster")["accuracy"]
    for reader, is_own in zip(readers, (~is_second, is_second), strict=True):
        seen = findings.reader_images[findings.reader_images["reader"] == reader]
        own = findings.profiles[findings.profiles["reader"] == reader].set_index("cluster")
        expected = (own["accuracy"] - overall)[seen["cluster"].astype(str)]
        assert len(seen) < len(findings.images)
        assert sorted(dots.get_array()[is_own]) == pytest.approx(sorted(expected))


def test_the_page_has_each_rule_for_pairs_and_warns_of_the_thesis_tests(findings, path):
    page = path.read_text(encoding="utf-8")
    assert len(findings.pairing.rules) == 4
    for row in findings.pairing.rules.itertuples():
        assert f"{100 * row.caught:.1f} ({100 * row.caught_low:.1f}" in page
        assert f"{100 * row.overturned:.1f} ({100 * row.overturned_low:.1f}" in page
    assert "promises no benefit" in page
    assert "Do not trust a p over images" in page
    pairs = pd.read_csv(path.parent / "tables" / "pairs.csv")
    assert {"'=1+1", "</script>"} <= set(pairs["reader"]) & set(pairs["second_reader"])


def test_a_report_without_a_map_says_why(findings):
    unmapped = replace(findings, images=findings.images.drop(columns=["x", "y"]))
    assert "columns x and y" in build_reader_report(unmapped, {}).sections[0].blocks[-1].text
