"""Totals, rows pasted twice and joined files give the clean table's result, or are refused."""

import numpy as np
import pandas as pd
import pytest

from analysis.readers.clustering import read_embeddings
from analysis.readers.reads import as_diagnoses
from highlighter import InputError, detect_fixations
from highlighter.tables import FIXATIONS, conform, read_clusters
from tests.support.exports import read_export
from tests.support.gaze import PX_PER_DEG, viewing

PASTINGS = {
    "whole": lambda table: pd.concat([table, table]),
    "sorted": lambda table: pd.concat([table, table]).sort_index(),
    "a part": lambda table: pd.concat([table, table[len(table) // 4 : len(table) // 2]]),
}
pastings = pytest.mark.parametrize("pasted", PASTINGS.values(), ids=list(PASTINGS))
SAMPLES = pd.concat(
    [viewing(120, 3, seed=n)[0].round(3).assign(observer=f"P{n}") for n in range(2)],
    ignore_index=True,
)[["observer", "t_ms", "x", "y"]]
VENDORS = {
    "observer": "Participant name",
    "t_ms": "Recording timestamp [ms]",
    "x": "Gaze point X [DACS px]",
    "y": "Gaze point Y [DACS px]",
}
formats = pytest.mark.parametrize("headings", [{}, VENDORS], ids=["plain", "Pro Lab"])


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return save


def csv(table, headings=None):
    return table.rename(columns=headings or {}).to_csv(index=False, lineterminator="\n")


def assert_is_clean(path):
    export = read_export(path, keep_all=True)
    pd.testing.assert_frame_equal(export.table[list(SAMPLES)].astype(SAMPLES.dtypes), SAMPLES)
    assert export.rate_hz == pytest.approx(120, rel=1e-3)


@pastings
@formats
def test_samples_pasted_twice_are_imported_once(saved, pasted, headings):
    assert_is_clean(saved(csv(pasted(SAMPLES), headings)))


@pastings
def test_samples_pasted_twice_give_the_same_fixations(pasted):
    found, wanted = (detect_fixations(each, PX_PER_DEG) for each in (pasted(SAMPLES), SAMPLES))
    pd.testing.assert_frame_equal(found, wanted)


def test_samples_that_share_a_millisecond_and_a_pixel_by_chance_are_kept(saved):
    samples = viewing(2000, 3, noise_deg=0.005)[0].round()
    assert samples.duplicated().mean() > 0.2
    assert len(read_export(saved(csv(samples))).table) == len(samples)


@pastings
@pytest.mark.parametrize("left_out", [[], ["onset_ms"]])
def test_fixations_pasted_twice_count_once(pasted, left_out):
    table = viewing(60, 20)[1].assign(observer="P1", stimulus="a").drop(columns=left_out)
    found, wanted = (conform(each, FIXATIONS, "The table") for each in (pasted(table), table))
    pd.testing.assert_frame_equal(found, wanted)


def test_a_stare_and_chance_repeats_are_no_copies_even_beside_copies():
    table = viewing(60, 20)[1].assign(observer="P1", stimulus="a").drop(columns="onset_ms")
    table.iloc[9] = table.iloc[3]
    table = pd.concat([table, table.assign(observer="P2", x=400, y=300, duration_ms=200)])
    for given in (table, pd.concat([table, table])):
        assert len(conform(given, FIXATIONS, "The table")) == len(table)


def reads(seed=0, mistakes=0.2):
    names = pd.MultiIndex.from_product([["A", "B", "C"], range(120)], names=["reader", "image"])
    table = names.to_frame(index=False).assign(truth=lambda table: table["image"] % 2)
    is_wrong = np.random.default_rng(seed).random(len(table)) < mistakes
    return table.assign(response=table["truth"] ^ is_wrong)


@pastings
def test_reads_pasted_twice_are_refused(pasted):
    with pytest.raises(InputError, match="pasted twice"):
        as_diagnoses(pasted(reads()))


@pytest.mark.parametrize("mistakes", [0, 0.02, 0.2])
def test_a_second_reading_in_the_same_order_is_no_copy(mistakes):
    twice = pd.concat([reads(0, mistakes), reads(1, mistakes)])
    for table in (twice, twice.sort_index(), twice.sort_values("reader", kind="stable")):
        assert len(as_diagnoses(table)) == 720


def test_a_column_can_say_that_the_same_answers_were_given_again():
    assert len(as_diagnoses(pd.concat([reads().assign(session=n) for n in (1, 2)]))) == 720


@formats
@pytest.mark.parametrize(
    "row",
    [
        "Total,99999,5,5",
        "TOTAL:,,,\n,,,",
        "Sum,9,,\nAverage,3,,",
        "Total (n = 720),99999,5,5",
        "Mean,1500,900,500\nSD,99999,5,5\nCount,720,720,720",
    ],
)
def test_a_total_is_no_sample(saved, headings, row):
    assert_is_clean(saved(f"{csv(SAMPLES, headings)}{row}\n"))


@pytest.mark.parametrize("read", [read_clusters, read_embeddings])
@pytest.mark.parametrize(
    "row", ["Total,6,60,600", "Grand Total,3,3,3", "mean,2,20,200\nSD,1,10,100", "Total,3 kinds,,"]
)
def test_a_total_is_no_image(saved, read, row):
    text = "image,cluster,x,y\na,1,10,100\ntotal,2,20,200\nc,3,30,300\n"
    assert list(read(saved(f"{text}{row}\n"))["image"]) == ["a", "total", "c"]
    assert len(read(saved(f"{text}average,1,77,5\nmax,3,30,300\n"))) == 5


@pytest.mark.parametrize("word", ["NAN", "Null", " NaN ", "nOnE"])
def test_a_row_with_no_time_is_no_sample(saved, word):
    assert_is_clean(saved(f"{csv(SAMPLES, VENDORS)}P1,{word},5,5\n"))


@formats
def test_files_joined_with_their_byte_order_marks_are_one_table(saved, headings):
    parts = (part[["t_ms", "x", "y", "observer"]] for _, part in SAMPLES.groupby("observer"))
    assert_is_clean(saved("".join(f"\ufeff{csv(part, headings)}" for part in parts) + "\x1a"))


@pytest.mark.parametrize(
    "mark", [(0, 0), (-1, -1), (-32768, -32768), (-9999, -9999), (-32768, 540), (-1920, -1080)]
)
def test_a_mark_for_lost_gaze_is_no_place(saved, mark):
    lost = SAMPLES.copy()
    lost.loc[100:140, ["x", "y"]] = np.nan
    marked = lost.fillna(dict(zip("xy", mark, strict=True)))
    wanted = detect_fixations(lost, PX_PER_DEG)
    pd.testing.assert_frame_equal(detect_fixations(marked, PX_PER_DEG), wanted)
    np.testing.assert_array_equal(read_export(saved(csv(marked))).table["x"], lost["x"])


def test_gaze_that_rests_at_the_origin_is_kept(saved):
    samples = viewing(120, 3, noise_deg=0.02)[0].sub([0, 960, 540]).round()
    assert (samples[["x", "y"]] == 0).all(axis="columns").sum() >= 3
    np.testing.assert_array_equal(read_export(saved(csv(samples))).table["x"], samples["x"])


def test_gaze_that_a_tracker_held_still_left_of_the_centre_is_kept(saved):
    samples = SAMPLES[["t_ms", "x", "y"]][:360].sub([0, 2000, 2000])
    samples.loc[100:140, ["x", "y"]] = samples.loc[99, ["x", "y"]].to_numpy()
    assert read_export(saved(csv(samples))).table["x"].notna().all()


@pytest.mark.parametrize("factor", [0.001, 1000])
def test_one_observers_times_in_another_unit_are_refused(factor):
    samples = SAMPLES.copy()
    samples.loc[samples["observer"] == "P1", "t_ms"] *= factor
    with pytest.raises(InputError, match=r"not in milliseconds in 1 of 2 trials\. In observer P1"):
        detect_fixations(samples, PX_PER_DEG)


def test_twins_in_a_dataframe_of_samples_are_refused():
    with pytest.raises(InputError, match="both 'p01' and 'P1'"):
        detect_fixations(SAMPLES.replace({"P0": "p01"}), PX_PER_DEG)


def test_one_observers_samples_in_shares_of_the_screen_are_refused():
    samples = SAMPLES.copy()
    samples.loc[samples["observer"] == "P1", ["x", "y"]] /= [1920, 1080]
    with pytest.raises(InputError, match="0 to 1 in 1 of 2 trials, such as observer P1"):
        detect_fixations(samples, PX_PER_DEG)


def test_among_many_who_read_a_few_images_twice_one_may_answer_alike():
    first, second = (reads(seed).query("image < 30") for seed in (0, 1))
    second.loc[:29] = first.loc[:29]
    assert len(as_diagnoses(pd.concat([first, second]))) == 180
