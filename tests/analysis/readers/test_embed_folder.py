"""Reading photographs and keeping their table, with a stand-in network that needs no torch."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from analysis.readers.embedding.store import open_journal
from analysis.readers.photographs import read_photograph
from analysis.report.readers.examples import make_thumbnail
from highlighter.errors import InputError
from highlighter.processes import make_python_command
from tests.support.embedding import MeanColour, embed


def paint(path, red):
    path.parent.mkdir(exist_ok=True, parents=True)
    Image.new("RGB", (8, 8), (red, 1, 2)).save(path, "PNG")


@pytest.fixture
def images(tmp_path):
    for red in range(6):
        paint(tmp_path / "images" / f"00{red}.png", red)
    return tmp_path / "images"


@pytest.mark.parametrize("name", ["e.parquet", "e.csv"])
def test_no_image_is_embedded_twice(images, tmp_path, name):
    output, reds = tmp_path / name, {f"00{red}": red for red in range(6)}
    assert embed(images, output) == (6, reds)
    first = output.read_bytes()
    assert embed(images, output) == (0, reds)
    assert output.read_bytes() == first

    paint(images / "000.png", 100)
    paint(images / "new.png", 200)
    shutil.copy(images / "new.png", images / "copy.png")
    (images / "001.png").rename(images / "moved.png")
    (images / "002.png").unlink()
    del reds["001"], reds["002"]
    assert embed(images, output) == (2, reds | {"000": 100, "new": 200, "copy": 200, "moved": 1})
    assert sorted(path.name for path in tmp_path.iterdir()) == [name, "images"]


@pytest.mark.parametrize(
    ("function", "call", "left"),
    [("EmbeddingJournal.add", 3, 2), ("os.fsync", 1, 0), ("files.sync_folder", 1, 0)],
)
def test_a_killed_run_resumes(images, tmp_path, function, call, left):
    output = tmp_path / "e.parquet"
    code = f"""
import itertools, os, pathlib
from analysis.readers.embedding.store import EmbeddingJournal
from highlighter.files import writing as files
from tests.support.embedding import embed
real, calls = {function}, itertools.count(1)
{function} = lambda *given: os._exit(9) if next(calls) == {call} else real(*given)
embed(*map(pathlib.Path, sys.argv[1:]))
"""
    assert subprocess.run(make_python_command(f"exec({code!r})", images, output)).returncode == 9
    with pytest.raises(InputError, match="was made with mean colour"):
        embed(images, output, "another")
    assert embed(images, output) == (left, {f"00{red}": red for red in range(6)})
    assert list(tmp_path.glob("e.*")) == [output]


def test_a_second_run_at_once_is_refused(images, tmp_path):
    with open_journal(tmp_path / "e.csv", "mean colour"), pytest.raises(InputError, match="let it"):
        embed(images, tmp_path / "e.csv")


def test_nothing_is_mixed_or_overwritten(images, tmp_path):
    output, theirs = tmp_path / "e.csv", tmp_path / "labels.csv"
    embed(images, output)
    theirs.write_text("image,truth\na,benign\n")
    paint(tmp_path / "other/x.png", 50)
    shutil.copy(images / "000.png", tmp_path / "other")
    before = output.read_bytes(), theirs.read_bytes()
    for arguments, cause in [
        ((images, output, "another"), "was made with mean colour, and this run has another"),
        ((tmp_path / "other", output), "holds images that are not in"),
        ((images, theirs), "did not write it"),
        ((images, tmp_path / "e.npy"), "End the name"),
        ((images, tmp_path / "none/e.csv"), "Make it first"),
        ((tmp_path / "none", output), "is no folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            embed(*arguments)
    assert (output.read_bytes(), theirs.read_bytes()) == before


def test_names_stay_apart(tmp_path):
    files = ["a.JPG", "b.png", "b.tif", "one/c.png", "two/c.png", "two/é.png", "._a.JPG"]
    for red, file in enumerate(files):
        paint(tmp_path / "images" / file, red)
    names = ["a", "b.png", "b.tif", "one/c.png", "two/c.png", "é"]
    assert embed(tmp_path / "images", tmp_path / "e.csv")[1] == dict(
        map(reversed, enumerate(names))
    )


def test_broken_files_are_named_and_the_rest_go_on(cli, images, tmp_path, monkeypatch):
    monkeypatch.setattr("experiments.api.readers.embed._load_network", lambda *_: MeanColour())
    Image.effect_noise((200, 200), 50).save(images / "cut.jpg")
    (images / "cut.jpg").write_bytes((images / "cut.jpg").read_bytes()[:3000])
    for name in ("empty.png", "empty too.png"):
        (images / name).touch()
    ran = cli("readers", "embed", images, "-o", tmp_path / "e.csv", "--json")
    result = json.loads(ran.out)
    assert (ran.status, result["images"], len(result["broken"])) == (0, 6, 3)
    assert all(name in ran.err for name in ("cut.jpg", "empty.png", "empty too.png"))

    for path in images.glob("00*"):
        path.unlink()
    assert "No image in" in cli("readers", "embed", images, "-o", tmp_path / "f.csv").err
    assert not list(tmp_path.glob("f.csv*"))


def test_without_torch_one_line_says_what_to_install(cli, images, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    monkeypatch.delitem(sys.modules, "analysis.readers.embedding.networks", raising=False)
    ran = cli("readers", "embed", images, "-o", tmp_path / "e.csv")
    assert (ran.status, ran.err.count("\n")) == (1, 1)
    assert 'pip install ".[derm]"' in ran.err


RAMP = np.tile(np.linspace(0, 255, 48).astype(np.uint8), (32, 1))
GREY = Image.fromarray(RAMP)


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("grey.jpg", GREY),
        ("16-bit.png", Image.fromarray(RAMP.astype(np.uint16) * 257)),
        ("12-bit.tif", Image.fromarray(RAMP.astype(np.uint16) * 16)),
        ("float.tif", Image.fromarray(RAMP.astype(np.float32) / 255)),
        ("alpha.png", Image.merge("LA", [Image.new("L", GREY.size, 255), GREY])),
        ("palette.png", GREY.convert("RGB").quantize()),
        ("cmyk.jpg", GREY.convert("RGB").convert("CMYK")),
    ],
)
def test_every_kind_of_pixel_becomes_the_same_rgb(tmp_path, name, image):
    image.save(tmp_path / name)
    found = np.asarray(make_thumbnail(tmp_path / name, 48), int)
    np.testing.assert_allclose(found, np.dstack([RAMP] * 3), atol=3)


@pytest.mark.parametrize("name", ["side.jpg", "side.png", "side.tif"])
def test_a_photograph_on_its_side_is_turned_upright(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6  # To be turned clockwise.
    Image.fromarray(np.rot90(RAMP)).save(tmp_path / name, exif=exif)
    np.testing.assert_allclose(
        np.asarray(make_thumbnail(tmp_path / name, 48), int)[..., 0], RAMP, atol=3
    )


def test_a_huge_jpeg_is_never_decoded_whole(tmp_path):
    Image.new("RGB", (6000, 4000), "red").save(tmp_path / "huge.jpg")
    assert read_photograph(tmp_path / "huge.jpg", 448).size == (750, 500)
    assert make_thumbnail(tmp_path / "huge.jpg", 90).size == (90, 60)
