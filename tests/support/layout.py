"""Checking a page on a phone, and on paper by reading the PDF that Chromium prints."""

import re
import unicodedata

import pytest

from tests.support.browser import opened

PHONE_PX = 390
_A4_PX = 688  # Between its margins.

# A figure is cut if it reaches beyond the window, or beyond anything around it that scrolls.
_CUT_FIGURES = """[...document.querySelectorAll("img, canvas, svg[role=img]")].filter(figure => {
  const { left, right, width } = figure.getBoundingClientRect();
  for (let around = figure.parentElement; around && width; around = around.parentElement) {
    const box = around.getBoundingClientRect();
    if (left < box.left - 1 || right > box.right + 1) return true;
  }
}).map(figure => figure.alt ?? figure.ariaLabel)"""
_WRONG_HINTS = """[...document.querySelectorAll("table")].filter(table => {
  const window = table.closest(".scroll") ?? table.parentElement;
  const hint = getComputedStyle(table.parentElement, "::before");
  const isHinted = hint.content.includes("Scroll") && parseFloat(hint.paddingBottom) > 10;
  const hidden = window.scrollWidth - window.clientWidth;
  return isHinted ? hidden === 0 : hidden > 2;
}).map(table => table.rows[0].textContent)"""
_CUT_CELLS = """[...document.querySelectorAll("td, th")]
  .filter(cell => cell.scrollWidth > cell.clientWidth + 1).map(cell => cell.textContent)"""
_ROWS = """[...document.querySelectorAll("table")].map(t => [...t.rows].map(r => r.textContent))"""
_LEADING = "h1, h2, h3, h4, summary, figcaption:first-child, thead, .part"


def check_layout(path):
    """Fail if a phone or a printer would lose anything. Return each paper's pages, as text."""
    with opened(path, PHONE_PX) as page:
        return check_open_page(page)


def check_open_page(page):
    """Do the same as a test's last use of a page, which saves starting another browser."""
    page.set_viewport_size({"width": PHONE_PX, "height": 900})
    papers = {paper: _print(page, paper) for paper in ("A4", "Letter")}  # Still folded.
    tables = [list(map(_squeeze, rows)) for rows in page.evaluate(_ROWS)]
    headings = tuple(filter(None, map(_squeeze, page.locator(_LEADING).all_text_contents())))
    for paper, pages in papers.items():
        _require_tables(tables, pages, paper)
        for number, text in enumerate(pages, 1):
            text = text.removesuffix(f"{number}of{len(pages)}")
            assert not text.endswith(headings), f"A heading ends page {number} of {paper}."

    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate(_CUT_FIGURES) == [], "A figure is cut on a phone."
    assert page.evaluate(_CUT_CELLS) == [], "A cell's text is cut on a phone."
    assert page.evaluate(_WRONG_HINTS) == [], "A hint to scroll is missing, or needless."
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_PX

    # Chromium shrinks all that it prints if anything is too wide, and others cut it off.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": _A4_PX, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") <= _A4_PX
    assert page.evaluate(_CUT_FIGURES) == [], "A figure is cut on paper."
    return papers


def _print(page, paper):
    pdfium = pytest.importorskip("pypdfium2")
    with pdfium.PdfDocument(page.pdf(format=paper)) as document:
        return [_squeeze(each.get_textpage().get_text_bounded()) for each in document]


def _require_tables(tables, pages, paper):
    """Find each row whole on one page, in order, and its table's headings on the same page."""
    number = start = 0
    for headings, *rows in tables:
        for row in rows:
            while (found := pages[number].find(row, start)) < 0 or headings not in pages[number]:
                number, start = number + 1, 0
                assert number < len(pages), f"{paper} lacks a part of {row!r} under {headings!r}."
            start = found + len(row)


def _squeeze(text):
    """Keep only letters, digits and stops, since lines break anywhere and fonts join letters."""
    return re.sub(r"[^\w.]", "", unicodedata.normalize("NFKC", text))
