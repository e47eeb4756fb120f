"""Tables that are described by --column, --valid, --rows, --time-unit and --origin."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from highlighter import import_gaze
from highlighter.errors import InputError
from highlighter.tables.numbered import is_number
from tests.support import exports

EXPORTS = Path(__file__).parents[2] / "fixtures" / "exports"
NUMBERED = {"x": "1", "y": "2", "t_ms": "3"}
ROWS = [(400.25 + step, 300.5, step * 10) for step in range(20)]


@pytest.fixture
def read(tmp_path):
    def read_lines(lines, **options):
        (path := tmp_path / "P01.txt").write_text("\n".join(lines) + "\n")
        return import_gaze(path, **options)

    return read_lines


def make_lines(separator=",", rows=ROWS):
    return [separator.join(map(str, row)) for row in rows]


def list_rows(imported):
    return list(imported.table[["x", "y", "t_ms"]].itertuples(index=False, name=None))


@pytest.mark.parametrize(
    ("name", "column"), [("xyt_no_header.csv", NUMBERED), ("xyt_spaces.txt", {"t_ms": "time"})]
)
def test_the_sample_files_give_their_values(name, column):
    imported = import_gaze(EXPORTS / name, column=column)
    assert (imported.rows, round(imported.rate_hz), imported.trials) == (60, 60, 1)
    assert imported.table[["x", "y"]].median().tolist() == pytest.approx([700.9, 500.55])


@pytest.mark.parametrize("above", [[], ["My experiment", ""], ["across{0}down{0}clock"]])
@pytest.mark.parametrize(
    ("separator", "mark"), [(",", "."), (", ", "."), (";", ","), ("\t", ","), ("   ", ",")]
)
def test_numbered_columns_lose_no_row(read, above, separator, mark):
    lines = [line.replace(".", mark) for line in make_lines(separator)]
    assert list_rows(read([a.format(separator) for a in above] + lines, column=NUMBERED)) == ROWS


@pytest.mark.parametrize(("first", "x"), [("1,2,3", 1), ("NaN,NaN,3", np.nan), (",,3", np.nan)])
def test_a_first_row_is_not_taken_for_the_header(read, first, x):
    imported = read([first, *make_lines()[1:]], column=NUMBERED)
    np.testing.assert_equal(imported.table["x"].tolist(), [x] + [row[0] for row in ROWS[1:]])


def test_a_damaged_first_row_is_refused(read):
    with pytest.raises(InputError, match="line 1: x is '#DIV/0!'"):
        read(["#DIV/0!,300,0", *make_lines()[1:]], column=NUMBERED)


def test_the_numbers_that_pandas_writes_stay_headings(read):
    assert (
        list_rows(read(["0,1,2", *make_lines()], column={"x": "0", "y": "1", "t_ms": "2"})) == ROWS
    )


def test_a_workbook_needs_no_header(tmp_path):
    pytest.importorskip("openpyxl")
    pd.DataFrame(ROWS).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    assert list_rows(import_gaze(tmp_path / "a.xlsx", column=NUMBERED)) == ROWS


@pytest.mark.parametrize("separator", [",", " "])
def test_the_advice_for_no_header_is_to_number_the_columns(read, separator):
    with pytest.raises(InputError, match=r"no header.*400.25, 300.5, 0.*--column t_ms=1"):
        read(make_lines(separator))


def test_spaces_part_cells_but_not_inside_quotes(read):
    lines = [f'  {line}  "big cat"' for line in make_lines("   ")]
    imported = read(["# x y t_ms stimulus", *lines])
    assert (list_rows(imported), imported.files[0].stimuli) == (ROWS, ["big cat"])
    with pytest.raises(InputError, match="'x', 'y', 'time'"):
        read(["x y time", *make_lines(" ")])


def test_a_missing_cell_between_spaces_is_refused(read):
    with pytest.raises(InputError, match="line 22 has 2 of 3 cells"):
        read(["t_ms x y", *make_lines(" "), "200    300"])


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("has_header", [True, False])
def test_other_rows_may_have_any_shape(read, separator, has_header):
    lines = make_lines(separator, [(*row, "SMP") for row in ROWS])
    lines[5:5] = ["START", separator.join(["a", "b", "9", "MSG", 'a "key', "more"])]
    header = [separator.join(["a", "b", "c", "Type"])] * has_header
    imported = read(header + lines, column=NUMBERED, rows="Type=smp" if has_header else "4=SMP")
    assert list_rows(imported) == ROWS
    assert imported.files[0].left_out == {"rows that do not meet --rows": 2}


def test_a_bad_cell_keeps_its_line_among_other_rows(read):
    with pytest.raises(InputError, match="line 4: x is 'oops'"):
        read(["k,t_ms,x,y", "S,0,1,1", "hello", "S,10,oops,1"], rows="k=S")


@pytest.mark.parametrize(
    ("valid", "good"),
    [
        ("q>=0.6", [1, 2]),
        ("q=1", [2]),
        ("Q == true", [2]),
        ("q=0|0.6", [0, 1]),
        ("q!=0", [1, 2, 3]),
        (["q>0", "q<1"], [1]),
    ],
)
def test_gaze_that_is_not_valid_is_lost(read, valid, good):
    lines = ["t_ms;x;y;q", "0;5;5;0", "10;6;6;0,6", "20;7;7;1,0", "30;8;8;"]
    table = read(lines, valid=valid).table
    assert (len(table), list(table.dropna(subset="x").index)) == (4, good)


@pytest.mark.parametrize(
    ("names", "valid"),
    [("a,b", ["left:a=1", "right:b=1"]), ("okLeft,right_ok", ["okLeft=1", "right_ok=1"])],
)
def test_each_eye_may_have_its_own_validity(read, names, valid):
    flags = ["1,1", "0,1", "1,0", "0,0"]
    lines = [f"{n * 10},15,5,10,5,20,5,{each}" for n, each in enumerate(flags)]
    table = read([f"t_ms,x,y,left_x,left_y,right_x,right_y,{names}", *lines], valid=valid).table
    np.testing.assert_equal(table["x"].tolist(), [15, 20, 10, np.nan])


def test_a_column_of_validity_that_is_not_used_gets_a_note(read):
    lines = ["t_ms,x,y,GazeValid", "0,5,5,1", "10,6,6,0"]
    assert '--valid "GazeValid=1"' in read(lines).notes[0]
    assert not read(lines, valid="GazeValid=1").notes


@pytest.mark.parametrize(
    ("unit", "row"), [("s", "{},0.2"), ("s,ms", "{},200"), ("us", "{}000000,200000")]
)
def test_the_unit_of_time_holds_for_onsets_and_durations(read, unit, row):
    lines = ["start,length,x,y", *(f"{row.format(n)},{n}00,50" for n in (1, 2))]
    table = read(lines, column={"onset_ms": "start", "duration_ms": "length"}, time_unit=unit).table
    assert table[["onset_ms", "duration_ms"]].to_numpy().tolist() == [[1000, 200], [2000, 200]]


@pytest.mark.parametrize(
    ("point", "options"),
    [("0.25,0.1", {"units": "fraction"}), ("200,60", {"units": "screen"}), ("200,60", {})],
)
def test_y_may_count_from_the_bottom(read, point, options):
    lines = ["t_ms,x,y", f"0,{point}", f"10,{point}"]
    imported = read(lines, origin="bottom-left", screen="800x600", **options)
    assert (list_rows(imported)[0], imported.pixels) == ((200, 540, 0), "screen")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"valid": "confidence"}, "all in quotes"),
        ({"valid": "q>high"}, "needs a number"),
        ({"valid": "quality=1"}, "no column 'quality' for --valid"),
        ({"valid": "y=7"}, "all its gaze would be lost. That column has '300.5'"),
        ({"rows": "y=7"}, "No row of .* meets --rows y=7"),
        ({"time_unit": "min"}, "Give s, ms, us or ns"),
        ({"time_unit": "s"}, "0.1 samples a second"),
        ({"origin": "middle"}, "top-left or bottom-left"),
        ({"origin": "bottom-left"}, "images' heights"),
        ({"origin": "bottom-left", "units": "pix", "screen": "800x600"}, "screen's centre"),
    ],
)
def test_a_description_that_cannot_hold_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(["x,y,t_ms", *make_lines()], **options)


def test_a_known_export_follows_valid_and_rows_but_keeps_its_clock(tmp_path):
    path = exports.write(tmp_path / "a.tsv", exports.pro_lab_rows())
    imported = import_gaze(
        path, rows="Presented Stimulus name=a", valid="Gaze point Y [DACS px]<400", time_unit="us"
    )
    assert (imported.rows, imported.share_valid) == (60, 0.5)
    with pytest.raises(InputError, match="Leave out --time-unit"):
        import_gaze(path, time_unit="ms")


def test_a_column_with_no_heading_can_be_numbered(read):
    lines = [f"{t_ms},{x},{y}" for x, y, t_ms in ROWS]
    assert list_rows(read([",x,y", *lines], column={"t_ms": "1"})) == ROWS


def test_a_row_that_is_no_sample_leads_to_the_option_for_it(read):
    with pytest.raises(InputError, match=r"line 2: t_ms is 'MSG'.*--rows"):
        read(["t_ms,x,y", "MSG,1,2", "0,1,2"])


def test_a_long_row_of_digits_is_no_number():
    """A pattern that can split the digits in many ways would hang on this."""
    assert not is_number("9" * 500_000 + ":")
