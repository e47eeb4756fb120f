"""Tables that are hard to fit, and pictures of gaze, whatever report they are in."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from analysis.report.blocks import Chart, Gallery, Report, Section, Table, Text
from analysis.report.columns import split_table
from analysis.report.gaze.maps import Backdrop
from analysis.report.writing import write_report
from highlighter.regions import Region
from highlighter.regions.shapes import Circle
from tests.support.browser import opened
from tests.support.layout import check_layout

MEASURES = pd.DataFrame({f"measure_{n}": -1000.0 * n - np.arange(70) for n in range(1, 21)})


def list_headings(frame):
    return [[each.heading for each in part] for part in split_table(Table("", frame, ""))]


def test_each_part_of_a_wide_table_says_whose_rows_it_has():
    people = pd.DataFrame({"observer": [f"P{n // 2}" for n in range(70)], "phase": ["a", "b"] * 35})
    parts = list_headings(people.join(MEASURES))
    assert len(parts) > 1
    assert all(part[:2] == ["observer", "phase"] for part in parts)
    assert [name for part in parts for name in part[2:]] == list(MEASURES)

    parts = list_headings(people[["phase"]].join(MEASURES))
    assert {part[0] for part in parts} == {"Row"}
    assert [name for part in parts for name in part[1:]] == ["phase", *MEASURES]


def test_a_blank_column_is_left_out_unless_all_are():
    frame = pd.DataFrame({"n": [1], "low": [np.nan]})
    assert (list_headings(frame), list_headings(frame[:0])) == ([["n"]], [["n", "low"]])


def test_wide_tables_long_words_and_tall_figures_fit(tmp_path):
    long = pd.DataFrame({"W" * 90: ["x" * 200, "y"], "why": "So it goes. " * 30, "p": 0.0123})
    blocks = [
        Text("Use `highlighter <power>` first.", "caution"),
        Table("wide", MEASURES, "Wide", is_folded=True),
        Table("long", long.join(MEASURES), "Long"),
        Text("A tall figure", "heading"),
        Chart("tall", lambda figure: figure.subplots(), "Tall", (8, 30)),
    ]
    sections = [Section(f"Section {n}", [Text("Some words. " * 9 * n)]) for n in range(1, 12)]
    path = write_report(Report("Title", "", [Section("Hard", blocks), *sections]), tmp_path)
    assert "Use <code>highlighter &lt;power&gt;</code> first." in path.read_text("utf-8")
    check_layout(path)


def test_marks_lie_where_the_gaze_was_on_the_page_and_in_the_file(tmp_path):
    backdrop, point = Backdrop(np.full((1000, 2000), 255, np.uint8), 40), np.array([[1500.0, 250]])
    region = Region("image", "spot", (Circle(1500, 250, 80),))
    pictures = [
        ("<path>\x01!", backdrop.draw_scanpath(point, np.array([400.0]))),
        ("map", backdrop.draw_density(np.r_[point, [[-5, 900]]], 1)),
        ("region", backdrop.draw_regions([region], point[:0], np.zeros(0, bool))),
    ]
    path = write_report(Report("", "", [Section("", [Gallery(pictures, "", "gaze")])]), tmp_path)
    figure = (tmp_path / "figures/gaze.svg").read_text("utf-8")
    assert "<path> !" in ElementTree.fromstring(figure).itertext()
    assert figure.count("image/jpeg") == 1
    with opened(path) as page:
        shots = [each.screenshot() for each in page.locator(".gallery svg").all()]
        page.set_content(figure)
        for x, y in ((8, 20), (304, 20), (8, 184)):  # In points.
            panel = np.array([x, y, 288, 144]) * 4 / 3 + [8, 8, 0, 0]  # The page has a margin.
            clip = dict(zip(("x", "y", "width", "height"), panel.tolist(), strict=True))
            shots.append(page.screenshot(clip=clip))
    for shot in shots:
        is_marked = np.ptp(np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")), axis=2) > 40
        centre = np.argwhere(is_marked).mean(axis=0) / is_marked.shape
        assert centre == pytest.approx([0.25, 0.75], abs=0.015)
