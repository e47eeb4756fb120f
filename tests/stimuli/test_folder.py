from pathlib import PureWindowsPath

import numpy as np
import pytest
from PIL import Image

from highlighter.errors import InputError
from stimuli.folder import read_folder
from stimuli.images import read_image
from stimuli.saving import write_folder
from stimuli.stimulus import Landmark, Stimulus

PAIRS = "stimulus,left,right,match\n"


def noise(*shape):
    return np.random.default_rng(shape).integers(0, 190, shape, dtype=np.uint8)


def fill(folder, files):
    for name, content in files.items():
        if isinstance(content, str):
            (folder / name).write_text(content)
        else:
            Image.fromarray(content).save(folder / name)
    return folder


def test_finished_images_come_in_name_order_and_other_files_are_ignored(tmp_path):
    files = {"B.TIF": noise(9, 8, 3), "a.1.png": noise(5, 6), "._a.png": "", "Thumbs.db": ""}
    (fill(tmp_path, files) / "old.png").mkdir()
    first, second = read_folder(tmp_path)
    assert (first.name, second.name) == ("a.1", "B")
    np.testing.assert_array_equal(second.pixels, noise(9, 8, 3))
    assert (first.split_x, first.match, first.px_per_deg) == (None, None, None)
    assert first.landmarks[0].kind == "peak"


def test_an_image_is_decoded_only_when_its_turn_comes(tmp_path):
    stimuli = read_folder(fill(tmp_path, {"a.png": noise(5, 6), "b.png": "broken"}))
    assert next(stimuli).name == "a"
    with pytest.raises(InputError, match=r"b\.png"):
        next(stimuli)


def test_prints_are_centred_pixel_for_pixel_on_their_paper(tmp_path):
    left, right = noise(100, 40), noise(51, 61)
    left[:5] = 240
    table = PAIRS + "p,LEFT,right.BMP,different"
    fill(tmp_path, {"left.png": left, "Right.bmp": right, "Pairs.CSV": table, "spare.png": ""})
    (pair,) = read_folder(tmp_path)
    expected = np.full((1050, 1680), 240)
    expected[475:575, 400:440], expected[499:550, 1229:1290] = left, right
    np.testing.assert_array_equal(pair.pixels, expected)
    assert (pair.name, pair.split_x) == ("p", 840)
    assert pair.match is False


def test_the_canvas_grows_and_takes_colour(tmp_path):
    wide, tall = noise(10, 901), noise(1100, 11, 3)
    fill(tmp_path, {"a.png": wide, "b.png": tall, "mine.txt": PAIRS + "p,a,b,yes"})
    fill(tmp_path, {"stimuli.csv": "stimulus,px_per_deg\np,40"})
    (pair,) = read_folder(tmp_path, tmp_path / "mine.txt")
    assert (pair.size_px, pair.split_x, pair.px_per_deg) == ((1802, 1100), 901, 40)
    np.testing.assert_array_equal(pair.pixels[545:555, :901], np.dstack([wide] * 3))
    np.testing.assert_array_equal(pair.pixels[:, 1346:1357], tall)


def test_the_stimuli_table_names_files_and_an_unlisted_one_is_mentioned(tmp_path, caplog):
    table = "stimulus,file,px_per_deg\nmole,A,30\nc,,31"
    images = dict.fromkeys(["a.png", "b.png", "c.png"], noise(5, 6))
    stimuli = read_folder(fill(tmp_path, {**images, "stimuli.csv": table}))
    assert [(s.name, s.px_per_deg) for s in stimuli] == [("b", None), ("c", 31), ("mole", 30)]
    assert "no row for b.png" in caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"Thumb.jpg": ""}, "Thumb.jpg, thumb.png would have the same name"),
        ({"pairs.csv": PAIRS + "p,thumb,thumbs,no"}, "'thumbs'.*Did you mean 'thumb.png'"),
        ({"pairs.csv": PAIRS + "p,thumb,thumb,no", "thumb.tif": ""}, "could be thumb.png, thumb"),
        ({"7.png": "", "007.png": ""}, "both '007' and '7' as stimulus"),
        ({"pairs.csv": PAIRS + "p,thumb,scan,no", "scan.nii": ""}, "cannot be read: scan.nii"),
        ({"pairs.csv": "", "pairs.xlsx": ""}, "more than one pairs table"),
        (
            {
                "pairs.csv": PAIRS + "p,thumb,thumb,no",
                "stimuli.csv": "stimulus,px_per_deg,match\np,30,yes",
            },
            "disagree on whether 'p' is a match",
        ),
        ({"stimuli.csv": "stimulus,px_per_deg\ngone,30"}, "names 'gone'.*no such image"),
        ({"landmarks.csv": "stimulus,kind,x,y\ngone,core,1,1"}, "landmarks.csv names gone"),
    ],
)
def test_faults_in_names_are_raised_before_any_image_is_decoded(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_folder(fill(tmp_path, {"thumb.png": "broken", **files}))


@pytest.mark.parametrize(
    ("name", "start"),
    [(f"b.{end}", b"") for end in ("HEIC", "webp", "gif", "jp2", "nii.gz", "pgm")]
    + [("b.png.crdownload", b"\x89PNG\r\n")],
)
@pytest.mark.parametrize("others", [{}, {"a.png": noise(5, 6)}])
def test_an_image_that_cannot_be_read_is_refused_by_name(tmp_path, name, start, others):
    (fill(tmp_path, others) / name).write_bytes(start)
    with pytest.raises(InputError, match=f"cannot be read: {name}.*Save each image as a PNG"):
        read_folder(tmp_path)


def test_an_original_beside_its_copy_and_files_that_are_no_images_are_passed_over(tmp_path):
    others = [
        "A.dcm",
        "Thumbs.db",
        "desktop.ini",
        "notes.txt",
        "consent.pdf",
        "._b.heic",
        "LICENSE",
    ]
    fill(tmp_path, {"a.png": noise(5, 6), "b.jfif": noise(5, 6), **dict.fromkeys(others, "text")})
    assert [each.name for each in read_folder(tmp_path)] == ["a", "b"]


def test_tables_find_their_images_once_excel_has_stripped_the_zeros(tmp_path):
    files = {"001.png": noise(5, 6), "002.png": noise(5, 7)}
    files |= {"stimuli.csv": "stimulus,px_per_deg\n1,30\n2,31"}
    fill(tmp_path, files | {"landmarks.csv": "stimulus,kind,x,y\n2,core,1,1"})
    first, second = read_folder(tmp_path)
    assert (first.name, first.px_per_deg, second.name) == ("001", 30, "002")
    assert second.landmarks == (Landmark("core", 1, 1),)
    (pair, _) = read_folder(fill(tmp_path, {"pairs.csv": PAIRS + "02,1,2,no\n1,1,1,yes"}))
    assert (pair.name, pair.px_per_deg, pair.landmarks) == ("02", 31, second.landmarks)


def test_deep_images_share_one_mapping_which_travels_with_them(tmp_path, caplog):
    tissue = np.full((40, 40), 3900, np.uint16)
    marked = tissue.copy()
    marked[:4, :4] = 8000
    fill(tmp_path, {"a.png": tissue, "b.tif": marked, "c.png": noise(5, 6)})
    a, b, c = read_folder(tmp_path)
    assert a.pixels[9, 9] == b.pixels[9, 9] == round(3900 / 8191 * 255)
    assert caplog.text.count("0 as black and 8191 as white") == 1
    np.testing.assert_array_equal(c.pixels, noise(5, 6))
    np.testing.assert_array_equal(next(read_folder(tmp_path, only={"a"})).pixels, a.pixels)
    write_folder([a, b, c], tmp_path / "copy", 40)
    assert [each.levels for each in read_folder(tmp_path / "copy")] == [(0, 8191), (0, 8191), None]

    marked[:4, :4] = 65535
    with pytest.raises(InputError, match=r"a\.png is nearly black.*values in b\.tif"):
        list(read_folder(fill(tmp_path, {"b.tif": marked})))


def test_a_missing_or_empty_folder(tmp_path):
    with pytest.raises(InputError, match="gone cannot be opened"):
        read_folder(tmp_path / "gone")
    with pytest.raises(InputError, match="has no images"):
        read_folder(tmp_path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"stimuli.csv": "stimulus,px_per_deg,width,height\na,30,6,50"}, "height as 50, not 5"),
        ({"stimuli.csv": "stimulus,px_per_deg,split_x\na,30,840"}, "split_x cannot be 840"),
        ({"landmarks.csv": "stimulus,kind,x,y\na,core,1,9"}, r"no point \(1, 9\)"),
    ],
)
def test_a_table_that_does_not_fit_its_image_is_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=f"'a' .* is 6×5 px.*{message}"):
        list(read_folder(fill(tmp_path, {"a.png": noise(5, 6), **files})))


def test_what_is_written_is_read_back_whatever_its_name(tmp_path):
    names = ["pair_01", "PAIR_01", "../x", "CON", "nul.a", ".hid", "a:b?", "=1", "007", "é" * 300]
    names += ["pair_01.png", "pair_01_2"]
    marks = (Landmark("delta", 1 / 3, 2), Landmark("core", 4, 0.1))
    written = [
        Stimulus(name, noise(5, 6 + i), marks, 3, i % 2 == 0) for i, name in enumerate(names)
    ]
    written.append(Stimulus("colour", noise(5, 6, 3), marks, px_per_deg=20.5))
    write_folder(iter(written), folder := tmp_path / "images", 37)

    files = [file.name for file in folder.iterdir()]
    assert list(tmp_path.iterdir()) == [folder]
    assert "pair_01.png" in files
    assert len({file.lower() for file in files}) == len(written) + 2
    assert not any(PureWindowsPath(f).is_reserved() or set(f) & set(":?") for f in files)
    found = {stimulus.name: stimulus for stimulus in read_folder(folder, allows_twins=True)}
    assert len(found) == len(written)
    for old in written:
        new = found[old.name]
        np.testing.assert_array_equal(new.pixels, old.pixels)
        assert (new.landmarks, new.split_x, new.match) == (old.landmarks, old.split_x, old.match)
        assert new.px_per_deg == (old.px_per_deg or 37)


def test_real_prints_are_kept_whole_and_have_peaks_on_both(shared, tmp_path):
    prints = shared / "data" / "prints"
    fill(tmp_path, {"p.csv": PAIRS + "p,card_01_r_thumb_plain,card_01_r_thumb_rolled,same"})
    (pair,) = read_folder(prints, tmp_path / "p.csv")
    plain = read_image(prints / "card_01_r_thumb_plain.png")
    np.testing.assert_array_equal(pair.pixels[255:795, 224:616], plain)
    assert 40 <= len(pair.landmarks) <= 120
    assert 10 < sum(mark.x < 840 for mark in pair.landmarks) < len(pair.landmarks) - 10
    for mark in pair.landmarks:
        x, y = int(mark.x), int(mark.y)
        assert pair.pixels[y - 16 : y + 16, x - 16 : x + 16].std() > 15
