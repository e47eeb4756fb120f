"""A gallery's pictures as SVG: one by one for the page, and as one figure for its file."""

import hashlib
import math
from html import escape
from textwrap import wrap

from analysis.report.blocks import Gallery

_PANEL_PT, _GAP_PT, _LINE_PT = 288, 8, 12  # A panel is 4 inches wide.
_ACROSS = 2  # Pictures come in pairs, such as before and after.
_LETTERS_IN_A_LINE = 52


def draw_panels(gallery: Gallery) -> list[str]:
    """Return what is inside each picture's `svg`. Pictures of one stimulus share one copy of it."""
    ids: dict[str, str] = {}
    panels = []
    for _, picture in gallery.pictures:
        if picture.backdrop in ids:
            backdrop = f'<use xlink:href="#{ids[picture.backdrop]}"/>'
        else:
            # By its content, so that two studies' figures can be pasted into one document.
            digest = hashlib.sha256(picture.backdrop.encode()).hexdigest()
            ids[picture.backdrop] = f"{gallery.name}-{digest[:12]}"
            backdrop = (
                f'<image id="{ids[picture.backdrop]}" width="{picture.width}" '
                f'height="{picture.height}" preserveAspectRatio="none" '
                f'xlink:href="{picture.backdrop}"/>'
            )
        panels.append(backdrop + picture.marks)
    return panels


def draw_figure(gallery: Gallery, label: str) -> bytes:
    """Return an SVG file of all the pictures, each under its label."""
    width = _ACROSS * (_PANEL_PT + _GAP_PT) + _GAP_PT
    parts = [_write(label, width - _GAP_PT, _LINE_PT, 'text-anchor="end" fill="#a33"')]
    top = bottom = _LINE_PT if label else 0
    cells = list(zip(gallery.pictures, draw_panels(gallery), strict=True))
    for start in range(0, len(cells), _ACROSS):
        row = cells[start : start + _ACROSS]
        titles = [wrap(title, _LETTERS_IN_A_LINE) for (title, _), _ in row]
        top = bottom + _GAP_PT + _LINE_PT * max(map(len, titles))
        for column, ((_, picture), panel) in enumerate(row):
            left = _GAP_PT + column * (_PANEL_PT + _GAP_PT)
            for rise, line in enumerate(reversed(titles[column])):
                parts.append(_write(line, left, top - 4 - rise * _LINE_PT))
            scale = _PANEL_PT / max(picture.width, picture.height)
            parts.append(
                f'<svg x="{left}" y="{top}" width="{scale * picture.width:.2f}" '
                f'height="{scale * picture.height:.2f}" '
                f'viewBox="0 0 {picture.width} {picture.height}">{panel}</svg>'
            )
            bottom = max(bottom, top + math.ceil(scale * picture.height))
    height = bottom + _GAP_PT
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" '
        'font-family="DejaVu Sans, Verdana, sans-serif" font-size="9">'
        f'<rect width="{width}" height="{height}" fill="white"/>'
    )
    return "\n".join([opening, *parts, "</svg>\n"]).encode()


def _write(text: str, x: float, y: float, style: str = "") -> str:
    allowed = "".join(letter if letter.isprintable() else " " for letter in text)  # In XML.
    return f'<text x="{x}" y="{y}" {style}>{escape(allowed)}</text>' if text else ""
