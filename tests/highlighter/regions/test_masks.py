import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageFilter

from highlighter import InputError
from highlighter.notes import collect_notes
from highlighter.regions import read_regions

STIMULI = pd.DataFrame({"stimulus": ["im1", "im10"], "width": 120, "height": 80, "px_per_deg": 10})
Y, X = np.mgrid[:80, :120]
DISC, BOX = np.hypot(X - 35, Y - 40) < 22, (X >= 80) & (X < 110) & (Y >= 10) & (Y < 30)
WHITE = (255 * DISC).astype(np.uint8)
BLACK = np.zeros_like(WHITE)
PHOTOGRAPH = np.random.default_rng(0).integers(0, 256, (80, 120, 3), np.uint8)


def read(folder, **images):
    """Return the pixels of each region, by its stimulus and name."""
    for name, image in images.items():
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(folder / name)
    x, y = X.ravel() + 0.5, Y.ravel() + 0.5
    regions = read_regions(folder, STIMULI).all
    return {(each.stimulus, each.name): each.holds(x, y).reshape(X.shape) for each in regions}


def paint(indices, *colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette([level for colour in colours for level in colour])
    return image


def compress(pixels, tmp_path):
    Image.fromarray(pixels).save(tmp_path / "lossy.jpg")
    with Image.open(tmp_path / "lossy.jpg") as image:
        return np.array(image)


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("im1.png", DISC),
        ("im1.png", DISC.astype(np.uint8)),
        ("IM01.PNG", WHITE),
        ("im1.jpg", WHITE),
        ("im1.jpg", np.dstack([WHITE, BLACK, BLACK])),
        ("im1.jpg.png", np.dstack([BLACK, BLACK, WHITE])),
        ("im1_mask.png", 65535 * DISC.astype(np.uint16)),
        ("mask-im1.tif", DISC.astype(np.float32)),
        ("im1.png", np.dstack([BLACK, BLACK, BLACK, WHITE])),
        ("im1.png", np.dstack([~BLACK, ~BLACK, ~BLACK, WHITE // 3])),
        ("im1.png", np.dstack([WHITE, WHITE, WHITE, ~BLACK])),
        ("im1.png", np.dstack([PHOTOGRAPH, WHITE])),
        ("im1.png", paint(DISC, (0, 0, 0), (128, 0, 0))),
        ("im1.png", paint(~DISC, (255, 255, 255), (0, 0, 0))),
        ("im1.png", WHITE.repeat(3, axis=0).repeat(2, axis=1)),
    ],
)
def test_a_mask_of_any_kind_gives_its_pixels(tmp_path, name, image):
    found = read(tmp_path, **{name: image})
    assert list(found) == [("im1", "mask")]
    assert (found["im1", "mask"] == DISC).all()


def test_soft_edges_and_the_ringing_of_a_former_jpeg_are_no_regions(tmp_path):
    (folder := tmp_path / "masks").mkdir()
    soft = Image.fromarray(WHITE).filter(ImageFilter.GaussianBlur(2))
    found = read(folder, **{"im1.png": compress(WHITE, tmp_path), "im10.png": soft})
    assert [(pixels != DISC).sum() < 25 for pixels in found.values()] == [True, True]


@pytest.mark.parametrize(
    ("image", "names"),
    [
        ((DISC + 2 * BOX).astype(np.uint8), ("1", "2")),
        ((128 * DISC + 255 * BOX).astype(np.uint8), ("128", "255")),
        ((300 * DISC + 4000 * BOX).astype(np.uint16), ("300", "4000")),
        (paint(DISC + 2 * BOX, (0, 0, 0), (9, 0, 0), (0, 9, 0)), ("1", "2")),
        (np.dstack([WHITE, 255 * BOX.astype(np.uint8), BLACK]), ("#ff0000", "#00ff00")),
    ],
)
def test_each_value_of_a_label_image_is_a_region(tmp_path, image, names):
    found = read(tmp_path, **{"im1.png": image})
    assert len(found) == 2
    assert (found["im1", names[0]] == DISC).all()
    assert (found["im1", names[1]] == BOX).all()


def test_files_are_matched_by_whole_names_and_an_empty_mask_is_no_region(tmp_path):
    files = {"im1_left lung.png": DISC, "im1-heart.png": BOX, "im10.jpg": BLACK, "im1_2.png": BOX}
    with collect_notes() as notes:
        assert set(read(tmp_path, **files)) == {("im1", "left lung"), ("im1", "heart")}
    assert "no stimulus has their name: im1_2.png" in notes[0]


def test_a_mask_may_be_named_like_the_file_of_its_stimulus(tmp_path):
    Image.fromarray(BOX).save(tmp_path / "scan_7_mask.png")
    stimuli = STIMULI.assign(file=["", "images\\scan_7.jpg"])
    assert [region.stimulus for region in read_regions(tmp_path, stimuli).all] == ["im10"]


def test_a_margin_is_the_distance_to_the_nearest_pixel(tmp_path):
    Image.fromarray(BOX[::2, ::2]).save(tmp_path / "im1.png")
    x, y = [113, 114, 75, 74.9, np.nan], [34, 34, 20, 20, 20]
    is_in = read_regions(tmp_path, STIMULI).is_in_any(["im1"] * 5, x, y, margin_deg=0.5)
    assert is_in.tolist() == [True, False, True, False, False]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"im1.png": PHOTOGRAPH}, "cannot be read as a mask"),
        ({"im1.jpg": PHOTOGRAPH}, "cannot be read as a mask"),
        ({"im1.jpg": (128 * DISC + 255 * BOX).astype(np.uint8)}, "cannot be read as a mask"),
        ({"im1.png": WHITE.T}, "Rotate the mask"),
        ({"im1.png": WHITE, "im1.jpg": WHITE}, "Keep one"),
        ({"im2.png": WHITE}, "Name each mask like its image"),
    ],
)
def test_masks_that_could_mislead_are_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, **files)


def test_a_black_region_on_white_is_noted(tmp_path):
    with collect_notes() as notes:
        read(tmp_path, **{"im1.png": ~WHITE})
    assert "make it black" in notes[0]
