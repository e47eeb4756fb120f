"""EyeLink's ASC files, made up with the quirks of real ones."""

import gzip
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from highlighter import import_gaze
from highlighter.errors import InputError
from highlighter.formats.vendors.eyelink_asc import lines

EXAMPLE = Path(__file__).parents[2] / "fixtures/exports/eyelink.asc"
HEAD = "** CONVERTED FROM a.edf using edfapi 4.2\n**\n\nMSG\t10 DISPLAY_COORDS 0 0 1919 1079\n"
CALIBRATION = (
    "MSG\t20 !CAL\n>>>>>>> CALIBRATION (HV9,P-CR) FOR LEFT: <<<<<<<<<\n\t  -65     6   -72     7\n"
    "227.35 -1.5024  153.47 -0.1679 -0.22845\nINPUT\t30\t127\n"
)
NAN = np.nan


def record(start, eyes="LEFT", tail="\t...", kind="GAZE", inside=""):
    """Ten samples at 500 Hz. The left eye's x counts from 100, and the right's from 200."""
    points = {"LEFT": "\t  10{0}.5\t  300.0\t  900.0", "RIGHT": "\t  20{0}.5\t  -40.0\t  800.0"}
    row = "".join(points[eye] for eye in eyes.split()) + tail
    return (
        f"START\t{start} \t{eyes}\tSAMPLES\tEVENTS\nPRESCALER\t1\nPUPIL\tAREA\n"
        f"SAMPLES\t{kind}\t{eyes}\tRATE\t 500.00\tTRACKING\tCR\tFILTER\t2\nSFIX L   {start}\n"
        + "".join(f"{start + 2 * step}{row.format(step)}\n" for step in range(10))
        + f"{inside}END\t{start + 19} \tSAMPLES\tEVENTS\tRES\t  40.00\t  40.00\n"
    )


def say(t_ms, *texts):
    return "".join(f"MSG\t{t_ms} {text}\n" for text in texts)


def make_trial(start, inside="", after=()):
    before = say(start - 500, f"TRIALID {start // 1000}")
    return before + record(start, inside=inside) + say(start + 30, *after, "TRIAL_RESULT 0")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "P1.asc"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return import_gaze(path, **options)

    return read


def get_firsts(result, *columns):
    return result.table.drop_duplicates("trial")[list(columns)].to_numpy().tolist()


def test_the_example_gives_its_known_values():
    result = import_gaze(EXAMPLE)
    assert (result.format, result.rows, result.rate_hz) == ("EyeLink ASC", 250, 250)
    assert (result.trials, result.share_valid, result.notes) == (2, 0.9, [])
    assert result.table[["x", "y"]].median().tolist() == pytest.approx([898.4, 649.0])


@pytest.mark.parametrize(
    "tail",
    [
        "",
        "\t  127.0\tI.R",
        "\t   1.5\t  -2.5\t  38.20\t  37.10\t  127.0\t...",
        "\t... \t 4717.0\t 3908.0\t  599.6 .............",
        "\t... \t   .\t   .\t   . M............",
    ],
)
def test_columns_after_the_pupil_change_nothing(read, tail):
    table = read(HEAD + CALIBRATION + record(1000, "RIGHT", tail)).table
    assert table[["t_ms", "x", "y"]].to_numpy().tolist() == [
        [2 * step, 200.5 + step, -40] for step in range(10)
    ]


def test_each_block_has_its_own_eyes(read):
    both = record(2000, "LEFT RIGHT", "\t.....")
    both = both.replace("2002\t  101.5\t  300.0\t  900.0", "2002\t   .\t   .\t    0.0")
    result = read(HEAD + record(1000) + CALIBRATION + both + record(3000, "RIGHT"))
    np.testing.assert_array_equal(
        result.table.loc[[0, 10, 11, 20], ["x", "left_x", "right_x"]],
        [[100.5, 100.5, NAN], [150.5, 100.5, 200.5], [201.5, NAN, 201.5], [200.5, NAN, 200.5]],
    )
    assert (result.trials, result.rows, result.files[0].left_out) == (3, 30, {})


@pytest.mark.parametrize("mark", [".", "NaN", "9999", "100000000.0"])
def test_every_mark_of_lost_gaze_is_no_position(read, mark):
    text = record(1000).replace("103.5\t  300.0\t  900.0", f"{mark}\t{mark}\t    0.0")
    assert np.flatnonzero(read(text).table["x"].isna()).tolist() == [3]


@pytest.mark.parametrize("stamp", [lambda t: f"{t:.1f}", lambda t: str(int(t))])
def test_2000_hz_has_half_milliseconds(read, stamp):
    t_ms = 1000.5 + np.arange(40) / 2
    rows = "".join(f"{stamp(t)}\t  {t:.1f}\t  3.0\t 9.0\t...\n" for t in t_ms)
    result = read(f"START\t1000 \tLEFT\tSAMPLES\n{rows}", all=True)
    assert (result.rate_hz, result.table["t_ms"].tolist()) == (2000, t_ms.tolist())


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("cp1252") + b"MSG\t5000 \x81\xff\n" + b"\0" * 99,
        lambda text: gzip.compress(text.encode()),
        lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text).encode(),
        lambda text: text.replace("\t", "  ").encode(),
        lambda text: text[text.index("MSG") :].encode(),
    ],
)
def test_a_file_gives_the_same_however_it_was_saved(read, save, monkeypatch):
    text = HEAD + "".join(make_trial(t, say(t, "!V IMGLOAD FILL Bär.png")) for t in (1000, 2000))
    expected = read(text).table
    monkeypatch.setattr(lines, "CHUNK_BYTES", 150)
    pd.testing.assert_frame_equal(read(save(text)).table, expected)
    assert set(expected["stimulus"]) == {"Bär.png"}


@pytest.mark.parametrize("end", ["10", "1018\t  109.5\t  30", "1018\t  109.5\t  30\n"])
def test_a_line_that_is_cut_off_is_left_out(read, end):
    result = read(record(1000).partition("1018\t")[0] + end)
    assert (result.rows, result.files[0].left_out) == (9, {"lines that are no whole sample": 1})


def test_samples_with_no_other_line_are_told_by_their_flags(read):
    result = read("".join(re.findall(r"(?m)^\d.*\n", record(1000, "LEFT RIGHT", "\t....."))))
    assert (result.rows, result.table["x"][0]) == (10, 150.5)
    assert "does not say what its positions are" in result.notes[0]


def test_one_eye_of_two_is_not_mixed_with_its_velocity(read):
    text = record(1000, tail="\t  1.5\t  2.5\t  38.0\t  37.0\t...").replace("LEFT", "LEFT\tRIGHT")
    assert get_firsts(read(text), "x", "y") == [[100.5, 300]]


def test_a_table_made_from_samples_is_no_asc_file(read):
    rows = "".join(f"7\t{4 * step}\t10\t20\t...\n" for step in range(20))
    result = read("observer\tt_ms\tx\ty\tflags\n" + rows)
    assert result.table.loc[0, ["x", "y"]].tolist() == [10, 20]


def test_events_give_the_fixations_of_one_eye(read):
    result = read(
        "START\t1000 \tLEFT\tRIGHT\tSAMPLES\tEVENTS\nEVENTS\tGAZE\tLEFT\tRIGHT\n"
        "EFIX L   1010\t1108\t100\t  10.0\t  20.0\t   900\n"
        "EFIX R   1012\t1210\t200\t  -11.5\t  21.0\t   900\t  38.0\t  37.0\n"
        "EFIX R   1300\t1400\t102\t   .\t   .\t   0\nEND\t1500\n"
        "START\t2000 \tLEFT\tEVENTS\nEFIX L   2005\t2100\t96\t  30.0\t  40.0\t   900\n"
        "EFIX L   2200\t2300\t102\t  30.0\t  4"
    )
    rows = result.table[["trial", "onset_ms", "duration_ms", "x", "y"]].to_numpy().tolist()
    assert rows == [["1", 12, 200, -11.5, 21], ["2", 5, 96, 30, 40]]
    assert "right eye are kept" in result.notes[0]


@pytest.mark.parametrize("message", ["!V IMGLOAD CENTER a.png 960 540", "!V TRIAL_VAR image a.png"])
def test_an_image_with_no_place_leaves_the_gaze_on_the_screen(read, message):
    result = read(HEAD + make_trial(1000, after=[message]))
    assert (result.pixels, result.files[0].stimuli) == ("screen", ["a.png"])


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (record(1000, kind="HREF"), {}, "type HREF.*edf2asc -sg"),
        (record(1000) + record(2000, kind="PUPIL"), {}, "type PUPIL"),
        ("", {}, "no samples and no fixations"),
        (record(2000) + record(1000), {}, "clock goes back"),
        (record(1000).replace(".5\t", ".5;"), {}, "10 lines of samples cannot be read"),
        (record(1000), {"column": {"x": "xp"}}, "Leave out --column"),
        (make_trial(1000), {"trial_start": "go"}, "starts with 'go'. It has 'TRIALID 1'"),
    ],
)
def test_what_cannot_be_read_right_is_refused(read, text, options, said):
    with pytest.raises(InputError, match=said):
        read(HEAD + text, **options)


def test_a_file_over_the_limit_is_refused_even_if_packed(read, monkeypatch):
    monkeypatch.setattr(lines, "MAX_BYTES", 500)
    with pytest.raises(InputError, match="once unpacked, over the limit"):
        read(gzip.compress((HEAD + record(1000)).encode()))


def test_an_origin_at_the_centre_is_moved_to_the_top_left(read):
    text = say(10, "GAZE_COORDS -960.00 540.00 960.00 -540.00") + record(1000)
    assert get_firsts(read(text), "x", "y") == [[960 + 100.5, 540 - 300]]


def test_trials_count_from_their_recording_and_other_blocks_are_left_out(read):
    result = read(HEAD + record(100) + make_trial(1000, say(1004, "SYNCTIME")) + make_trial(2000))
    assert get_firsts(result, "trial", "t_ms", "x") == [["1", 0, 100.5], ["2", 0, 100.5]]
    assert result.files[0].left_out == {"rows between trials": 10}
    assert "kept whole" in result.notes[0]


@pytest.mark.parametrize("onset", ["1010 5 DISPLAY_ON", "1001 -4 SYNCTIME", "1005 image_onset"])
def test_a_trial_of_an_image_runs_while_it_is_shown(read, onset):
    inside = f"MSG\t{onset}\n" + say(1013, "blank_screen")
    table = read(HEAD + make_trial(1000, inside, ["!V IMGLOAD FILL a.png"])).table
    assert table[["t_ms", "x"]].to_numpy().tolist() == [
        [t, 102.5 + t // 2 + 1] for t in (1, 3, 5, 7)
    ]


@pytest.mark.parametrize(
    ("place", "point"),
    [
        ("FILL {}", [100.5 * 400 / 1920, 300 * 200 / 1080]),
        ("TOP_LEFT {} 50 100", [50.5, 200]),
        ("CENTER {} 250 200", [50.5, 200]),
        ("CENTER  {} 450 300 800 400", [25.25, 100]),
        ("CENTER {}", [100.5 - 760, 300 - 440]),
    ],
)
def test_imgload_gives_the_image_and_its_place(read, tmp_path, place, point):
    (tmp_path / "images").mkdir()
    Image.new("L", (400, 200)).save(tmp_path / "images/my cat 1.png")
    load = "!V IMGLOAD " + place.format(r"..\images\my cat 1.png")
    result = read(HEAD + make_trial(1000, after=[load]), images=tmp_path / "images")
    assert get_firsts(result, "x", "y")[0] == pytest.approx(point)
    assert result.pixels == "image"


def test_several_images_in_a_trial_are_not_guessed_among(read):
    loads = say(1000, "!V IMGLOAD FILL a.png") + say(1010, "!V IMGLOAD TOP_LEFT b.png 100 0")
    text = HEAD + make_trial(1000, loads)
    assert "several images" in (result := read(text)).notes[0]
    assert result.pixels == "screen"
    result = read(text, trial_start="!V IMGLOAD")
    assert get_firsts(result, "stimulus", "trial", "x") == [
        ["a.png", "1", 100.5],
        ["b.png", "2", 5.5],
    ]


def test_variables_stay_with_their_trialid_whatever_starts_the_trial(read):
    text = HEAD + say(20, "TRIAL_VAR_LABELS side kind")
    for start, name in ((1000, "a"), (2000, "b"), (3000, "c")):
        inside = say(start + 2, f"!V TRIAL_VAR picture {name}.jpg")
        inside += say(start + 4, "7 go") * (name != "b")
        text += make_trial(start, inside, [f"!V TRIAL_VAR_DATA left {name}{name}"])
    options = {"trial_start": "7 go", "trial_end": "TRIAL_RESULT", "image_at": "0,0"}
    assert get_firsts(read(text, **options), "stimulus", "x") == [
        ["a.jpg", 102.5],
        ["c.jpg", 102.5],
    ]
    chosen = read(text, column={"stimulus": "kind"}, **options)
    assert chosen.files[0].stimuli == ["aa", "cc"]


def test_pygaze_marks_trials_and_variables_in_its_own_words(read):
    text = HEAD + record(100)
    for start in (1000, 2000):
        ending = say(start + 15, f"var image {start}.png", "stop_trial")
        text += record(start, inside=say(start + 2, "start_trial") + ending)
    result = read(text, image_at="0,0")
    assert get_firsts(result, "stimulus", "x") == [["1000.png", 101.5], ["2000.png", 101.5]]
    assert result.rows == 14


WHOLE = HEAD + make_trial(1000, say(1002, "2 !V IMGLOAD CENTER a.png 9 9 80 80", "SYNCTIME"))
WORDS = st.sampled_from(
    ["", "\n", "\t", ".", ",", "-", "9" * 30, "inf", "\nSTART\t", "\nEND\t1 ", "é"]
)


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(0, len(WHOLE)), st.integers(0, 9), WORDS), max_size=4))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, changes):
    text, path = WHOLE, tmp_path_factory.getbasetemp() / "damaged.asc"
    for place, length, word in changes:
        text = text[:place] + word + text[place + length :]
    path.write_text(text, "utf-8")
    with suppress(InputError):
        table = import_gaze(path, all=True).table
        assert np.isfinite(table["t_ms"]).all()
        assert not np.isinf(table[["x", "y"]]).any(axis=None)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "text", [EXAMPLE.read_text(), record(1000, "LEFT\tRIGHT", "\t.....")], ids=["one", "two"]
)
def test_samples_agree_with_pymovements(read, tmp_path, text):
    pymovements = pytest.importorskip("pymovements")
    ours = read(text, all=True).table
    theirs = pymovements.gaze.from_asc(tmp_path / "P1.asc").samples
    columns = ["left_x", "left_y", "right_x", "right_y"] if "left_x" in ours else ["x", "y"]
    np.testing.assert_array_equal(ours[columns], np.array(theirs["pixel"].to_list(), float))
    np.testing.assert_array_equal(ours["t_ms"], theirs["time"])
