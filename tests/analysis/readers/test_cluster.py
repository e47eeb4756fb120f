import json

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from analysis.readers import grouping
from analysis.readers.clustering import cluster_embeddings, read_embeddings
from highlighter.errors import InputError

KINDS = np.arange(45) % 3
SETTINGS = "--k", 3, "--perplexity", 8


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(45, 6)) + 12 * np.eye(6)[KINDS]
    frame = pd.DataFrame(values, columns=list("abcdef"))
    return frame.assign(image=[f"{index:03}" for index in range(45)])


def test_planted_kinds_are_found_in_any_order_of_rows_and_columns(table):
    found = cluster_embeddings(table, k=3, perplexity=8)
    assert list(found) == ["image", "cluster", "x", "y"]
    assert set(found["cluster"]) == {1, 2, 3}
    assert len(set(zip(found["cluster"], KINDS, strict=True))) == 3
    backwards = cluster_embeddings(table.iloc[::-1, ::-1], k=3, perplexity=8)
    pd.testing.assert_frame_equal(backwards[::-1].reset_index(drop=True), found, check_exact=True)


def test_only_the_thesis_clusters_change_with_the_seed():
    values = np.random.default_rng(0).normal(size=(120, 60))
    table = pd.DataFrame(values).assign(image=range(120))
    points = table[["image"]].assign(x=values[:, 0], y=values[:, 1])

    def cluster(seed, as_thesis):
        return cluster_embeddings(table, 12, 30, seed, points, as_thesis=as_thesis)["cluster"] - 1

    assert cluster(0, False).equals(cluster(1, False))
    assert adjusted_rand_score(cluster(0, True), cluster(1, True)) < 1
    published = KMeans(12, init="random", n_init=10, random_state=1).fit_predict(values[:, :2])
    assert cluster(1, True).tolist() == published.tolist()


def test_kinds_are_found_from_a_sample_of_many_images(table, monkeypatch):
    monkeypatch.setattr(grouping, "TREE_IMAGES", 10)
    found = grouping.group_by_values(table[list("abcdef")].to_numpy(), 3)
    assert adjusted_rand_score(found, KINDS) == 1


def test_the_map_is_reused_only_while_it_is_the_same(cli, table, tmp_path):
    file, output, fresh = tmp_path / "e.parquet", tmp_path / "c.csv", tmp_path / "fresh.csv"

    def is_reused(output, *options):
        ran = cli("readers", "cluster", file, "-o", output, "--json", *SETTINGS, *options)
        return json.loads(ran.out)["map_reused"]

    table.to_parquet(file)
    assert not is_reused(output)
    assert is_reused(output, "--k", 5)
    assert not is_reused(fresh, "--k", 5)
    assert output.read_bytes() == fresh.read_bytes()
    assert not is_reused(fresh, "--seed", 2**40)
    table.assign(a=table["b"]).to_parquet(file)
    assert not is_reused(output)


def test_files_are_named_from_the_outputs_folder(cli, table, tmp_path):
    (tmp_path / "out").mkdir()
    table.assign(file="images/" + table["image"] + ".jpg").to_csv(tmp_path / "e.csv")
    ran = cli("readers", "cluster", tmp_path / "e.csv", "-o", tmp_path / "out/c.csv", *SETTINGS)
    assert "compared by 6 values" in ran.out  # The row numbers are no feature.
    first = pd.read_csv(tmp_path / "out/c.csv", dtype=str).iloc[0]
    assert (first["image"], first["file"]) == ("000", "../images/000.jpg")


@pytest.mark.parametrize(("count", "copies"), [(45, 1), (4, 1), (12, 10)])
def test_too_few_images_get_settings_that_work(cli, table, tmp_path, count, copies):
    few = pd.concat([table[:count]] * copies).assign(image=range(count * copies))
    few.to_csv(tmp_path / "e.csv", index=False)
    command = "readers", "cluster", tmp_path / "e.csv", "-o", tmp_path / "c.csv"
    refused = cli(*command)
    assert refused.status == 1
    ran = cli(*command, *refused.err.partition("Try ")[2].rstrip(".\n").split())
    assert (ran.status, ran.err) == (0, "")


@pytest.mark.parametrize("name", ["e.csv", "labels.csv"])
def test_no_other_file_is_overwritten(cli, table, tmp_path, name):
    table.to_csv(tmp_path / "e.csv", index=False)
    (tmp_path / "labels.csv").write_text("image,cluster,x,y\na,1,0,0\n")
    before = (tmp_path / name).read_bytes()
    ran = cli("readers", "cluster", tmp_path / "e.csv", "-o", tmp_path / name, *SETTINGS)
    assert (ran.status, (tmp_path / name).read_bytes()) == (1, before)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("c,,3", "line 4: u is empty"),
        ("c,3 mm,3", "line 4: u is '3 mm'"),
        ("c,inf,3", "line 4: u is 'inf'"),
        ("a,3,3", "line 4: image is 'a'"),
    ],
)
def test_a_bad_cell_is_named(tmp_path, row, cause):
    (tmp_path / "e.csv").write_text(f"image,u,v\na,1,1\nb,2,2\n{row}\n")
    with pytest.raises(InputError, match=cause):
        read_embeddings(tmp_path / "e.csv")


def test_text_is_left_out_and_a_ruling_column_is_noted(cli, table, tmp_path):
    table.assign(dx="nevus", patient=np.arange(45) * 1000).to_csv(tmp_path / "e.csv", index=False)
    ran = cli("readers", "cluster", tmp_path / "e.csv", "-o", tmp_path / "c.csv", *SETTINGS)
    assert "no features: dx" in ran.err
    assert "'patient' varies so much" in ran.err
