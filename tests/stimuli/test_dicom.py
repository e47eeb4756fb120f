from pathlib import Path

import numpy as np
import pandas as pd
import pydicom
import pytest
from pydicom import Dataset

from highlighter.errors import InputError
from highlighter.image_folder.sizes import measure_stimuli
from stimuli.dicom import Window, parse_window, read_dicom
from stimuli.folder import read_folder
from stimuli.saving import find_stored_levels, find_stored_windows, write_folder
from tests.support.dicom_files import TAGS, write_dicom

SAMPLES = Path(pydicom.__file__).parent / "data/test_files"
RAMP = np.arange(4096, dtype=np.uint16).reshape(32, 128)
CT = {"RescaleSlope": 2, "RescaleIntercept": -1024}


def apply_standard(values, centre, width):
    """PS3.3, C.11.2.1.2.1."""
    return np.rint(np.clip((values - (centre - 0.5)) / (width - 1) + 0.5, 0, 1) * 255)


def make_item(**tags):
    item = Dataset()
    item.update(tags)
    return item


def test_the_first_window_applies_after_the_rescale_unless_the_study_has_one(tmp_path):
    windows = {"WindowCenter": [40, -600], "WindowWidth": [400, 1500]}
    path = write_dicom(tmp_path / "a", RAMP, **CT, **windows)
    units = RAMP * 2.0 - 1024
    assert np.array_equal(read_dicom(path).pixels, apply_standard(units, 40, 400))
    assert np.array_equal(read_dicom(path, Window(0, 90)).pixels, apply_standard(units, 0, 90))


def test_an_enhanced_image_has_its_window_and_rescale_in_its_frame(tmp_path):
    shared = make_item(PixelValueTransformationSequence=[make_item(**CT)])
    own = make_item(FrameVOILUTSequence=[make_item(WindowCenter=0, WindowWidth=400)])
    groups = {"SharedFunctionalGroupsSequence": [shared], "PerFrameFunctionalGroupsSequence": [own]}
    pixels = read_dicom(write_dicom(tmp_path / "a", RAMP, **groups)).pixels
    assert np.array_equal(pixels, apply_standard(RAMP * 2.0 - 1024, 0, 400))


@pytest.mark.parametrize("shape", [{}, {"PresentationLUTShape": "INVERSE"}])
def test_monochrome1_is_inverted_once_after_its_window(tmp_path, shape):
    tags = {"WindowCenter": 1000, "WindowWidth": 500, **shape}
    pixels = read_dicom(write_dicom(tmp_path / "a", RAMP, "MONOCHROME1", **tags)).pixels
    assert np.array_equal(pixels, 255 - apply_standard(RAMP, 1000, 500))


def test_a_lookup_table_stands_in_for_a_window(tmp_path):
    table = make_item(LUTDescriptor=[4096, 0, 12])
    table.add_new("LUTData", "OW", (RAMP // 2).tobytes())
    pixels = read_dicom(write_dicom(tmp_path / "a", RAMP, VOILUTSequence=[table])).pixels
    assert np.array_equal(pixels, np.rint(RAMP // 2 * (255 / 4095)))


@pytest.mark.parametrize("window", [{}, {"WindowCenter": 0, "WindowWidth": 0}, {"WindowWidth": ""}])
def test_with_no_usable_window_the_range_is_that_inside_the_padding(tmp_path, window):
    values = np.array([[-2000, 0, 100, 510]], np.int16)
    path = write_dicom(tmp_path / "a", values, bits=16, **window)
    dataset = pydicom.dcmread(path)
    dataset.add_new("PixelPaddingValue", "SS", -2000)
    dataset.save_as(path)
    image = read_dicom(path)
    assert (image.pixels.tolist(), image.windowing) == ([[0, 0, 50, 255]], "range")


@pytest.mark.parametrize(
    "kind", ["RLE", "bigendian", "implicit", "jp2klossless", "jpeg_ls_lossless"]
)
def test_every_encoding_of_an_image_gives_the_same_pixels(kind):
    plain = read_dicom(SAMPLES / "MR_small.dcm").pixels
    assert np.array_equal(read_dicom(SAMPLES / f"MR_small_{kind}.dcm").pixels, plain)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("SC_rgb_rle_2frame.dcm", "has 2 frames"),
        ("reportsi.dcm", "no image"),
        ("MR_truncated.dcm", "cannot be read"),
        ("README.txt", "no DICOM file"),
    ],
)
def test_what_is_no_single_image_is_refused_by_name(name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_dicom(SAMPLES / name)


def test_an_image_that_would_be_shown_wrong_is_refused(tmp_path):
    with pytest.raises(InputError, match="not square"):
        read_dicom(write_dicom(tmp_path / "a", RAMP, PixelSpacing=[0.5, 1]))
    with pytest.raises(InputError, match="blank in its own window"):
        read_dicom(write_dicom(tmp_path / "a", RAMP, WindowCenter=9000, WindowWidth=10))
    with pytest.raises(InputError, match="nothing but black and white"):
        read_dicom(write_dicom(tmp_path / "a", RAMP), Window(-600, 100))


@pytest.mark.parametrize("typed", ["-600,1500.5", "-600, 1500.5", "−600/1500,5", (-600, 1500.5)])
def test_a_window_as_people_type_it(typed):
    assert parse_window(typed) == (-600, 1500.5)


@pytest.mark.parametrize("typed", ["40", "40,5,400", "1500,-600", "lung", "nan,400"])
def test_what_is_no_window_is_refused(typed):
    with pytest.raises(InputError, match="is not a valid window"):
        parse_window(typed)


def test_a_folder_keeps_no_tag_and_says_what_else_may_name_a_patient(tmp_path, caplog):
    (scans := tmp_path / "scans").mkdir()
    write_dicom(scans / "1.2.3", RAMP, BurnedInAnnotation="YES")
    write_dicom(scans / "1.2.4", RAMP)
    write_dicom(scans / "b.DCM", RAMP, AccessionNumber="B.DCM")
    (scans / "DICOMDIR").write_bytes(bytes(128) + b"DICM")
    write_folder(read_folder(scans, window=Window(2048, 4096)), tmp_path / "images", 40)
    stored = b"".join(file.read_bytes() for file in (tmp_path / "images").iterdir())
    assert not any(part.encode() in stored for tag in TAGS.values() for part in tag.split("^"))
    assert "in their pixels: 1.2.3." in caplog.text
    assert "from their tags: b.DCM." in caplog.text
    sizes = measure_stimuli(scans).set_index("stimulus")["width"].to_dict()
    assert sizes == dict.fromkeys(["1.2.3", "1.2.4", "b"], 128)

    write_folder(read_folder(tmp_path / "images"), tmp_path / "again", 40)
    table = pd.read_csv(tmp_path / "again/stimuli.csv")
    assert find_stored_windows(table) == (3, 0, 0, (0, 4095))
    assert find_stored_levels(table) is None
