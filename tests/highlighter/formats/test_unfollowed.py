"""An option is followed or refused, and never passed over in silence."""

import pytest

from highlighter import import_gaze
from highlighter.errors import InputError
from tests.support import exports

SAMPLES = [{"t_ms": step * 10, "x": 0.25, "y": 0.5 + step / 100} for step in range(20)]


@pytest.fixture
def pro_lab(tmp_path):
    return exports.write(tmp_path / "lab.tsv", exports.pro_lab_rows())


@pytest.fixture
def plain(tmp_path):
    return exports.write(tmp_path / "plain.tsv", SAMPLES)


@pytest.fixture
def titta(tmp_path):
    point = "left_gaze_point_on_display_area"
    rows = [
        {"system_time_stamp": step * 10**4, f"{point}_x": 0.5, f"{point}_y": 0.5}
        for step in range(20)
    ]
    messages = [{"system_time_stamp": us, "msg": "go"} for us in (0, 10**5)]
    exports.write(tmp_path / "titta_msg.tsv", messages)
    return exports.write(tmp_path / "titta.tsv", rows)


@pytest.mark.parametrize(
    ("file", "options", "option"),
    [
        ("pro_lab", {"trial_start": "go"}, "--trial-start"),
        ("plain", {"trial_end": "stop", "all": True}, "--trial-end"),
        ("pro_lab", {"stimulus": "a"}, "--stimulus"),
        ("pro_lab", {"screen": "800x600", "image_at": "fill"}, "--screen"),
        ("pro_lab", {"all": True, "image_at": "fill"}, "--image-at"),
        ("pro_lab", {"column": {"px_per_deg": "Ungrouped"}}, "--column px_per_deg"),
        ("plain", {"column": {"trial": "Block"}}, "--column trial"),
        ("plain", {"column": {"observer": "Who"}}, "--column observer"),
    ],
)
def test_an_option_that_a_file_cannot_follow_is_refused(request, file, options, option):
    with pytest.raises(InputError, match=f"^{option} cannot be followed"):
        import_gaze(request.getfixturevalue(file), **options)


def test_an_option_may_agree_with_the_file(tmp_path):
    pro_lab = exports.write(tmp_path / "lab.tsv", exports.pro_lab_rows(stimuli=["a"]))
    agreeing = {"screen": "1920x1080", "stimulus": "A", "origin": "top-left"}
    assert import_gaze(pro_lab, **agreeing).table.equals(import_gaze(pro_lab).table)


def test_among_several_files_an_option_may_be_for_the_others(pro_lab, titta, plain):
    options = {"trial_start": "go", "screen": "1920x1080", "all": True}
    imported = import_gaze([pro_lab, titta], **options)
    assert [file.trials for file in imported.files] == [2, 2]
    assert any("--trial-start is used only for the other files" in note for note in imported.notes)
    with pytest.raises(InputError, match=r"plain\.tsv.*Import that file by itself"):
        import_gaze([plain, titta], **options)


def test_all_takes_the_size_for_positions_on_an_image(plain):
    table = import_gaze(plain, all=True, units="image-fraction", image_at="10,10,800x600").table
    assert table.loc[0, ["x", "y"]].tolist() == [200, 300]
