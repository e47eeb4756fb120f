"""Scanpaths and density maps, drawn as SVG over a stimulus."""

from collections.abc import Iterable

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import NDArray
from PIL import Image

from analysis.report.blocks import COLOURS, Picture
from analysis.report.data_uris import encode_jpeg, encode_png
from highlighter.aliases import Flags, Floats
from highlighter.regions import Region

_SIDE_PX = 1200  # At most, of the stimulus: 300 dots an inch, in a panel of a figure's file.
_UNITS = 1200  # Along the longer side, so that marks are as large on every stimulus.
_MAP_CELLS = 400  # Along the longer side. A map is smooth, and more would show nothing.
_FADE = 0.45  # Toward white, so that the marks stand out from black ridges.
_FULL_AT_SHARE = 0.25  # Of the peak density, from where the colour is at its most opaque.


class Backdrop:
    """A faded copy of a stimulus. Points are in the pixels of the original."""

    def __init__(self, pixels: NDArray[np.uint8], px_per_deg: float) -> None:
        image = Image.fromarray(pixels)
        self._scale = _UNITS / max(image.size)
        self._units_per_deg = px_per_deg * self._scale
        self._size = _scale_size(image.size, self._scale)
        self._cells = _scale_size(self._size, _MAP_CELLS / _UNITS)
        image.thumbnail((_SIDE_PX, _SIDE_PX))
        faded = image.point(lambda level: round(level + _FADE * (255 - level)))
        self._uri = encode_jpeg(faded)

    def draw_density(self, points_px: Floats, sigma_deg: float) -> Picture:
        """Colour a Gaussian density, relative to its own peak."""
        points = points_px * self._scale
        points = points[((points >= 0) & (points <= self._size)).all(axis=1)]
        sigma, kernels = sigma_deg * self._units_per_deg, []
        for places, side, cells in zip(points.T, self._size, self._cells, strict=True):
            centres = (np.arange(cells) + 0.5) * side / cells
            kernels.append(np.exp(-0.5 * (np.subtract.outer(centres, places) / sigma) ** 2))
        across, down = kernels
        return self.draw_map(down @ across.T)

    def draw_map(self, values: NDArray[np.floating]) -> Picture:
        """Colour a grid of any size that covers the image, relative to its own peak."""
        grid = Image.fromarray((values / (values.max() or 1)).astype(np.float32))
        share = np.asarray(grid.resize(self._cells, Image.Resampling.BILINEAR))
        levels = np.linspace(0, 1, 256)
        rgba = colormaps["inferno"](0.3 + 0.7 * levels, bytes=True)
        rgba[:, 3] = 220 * np.minimum(levels / _FULL_AT_SHARE, 1)
        return self._add_marks(self._draw_layer(np.rint(255 * share.clip(0, 1)), rgba.tobytes()))

    def draw_regions(
        self, regions: Iterable[Region], points_px: Floats, is_inside: Flags
    ) -> Picture:
        """Outline what each region holds, over a dot for each fixation."""
        marks = [
            _draw_disc(x, y, 6, f'fill="{COLOURS[0] if inside else "black"}"')
            for (x, y), inside in zip(self._scale * points_px, is_inside, strict=True)
        ]
        outlines = np.zeros(self._size[::-1], bool)
        for region in regions:
            self._outline(region, outlines)
        clear_and_orange = bytes.fromhex(f"{COLOURS[1][1:]}00{COLOURS[1][1:]}ff")
        return self._add_marks(*marks, self._draw_layer(outlines, clear_and_orange))

    def draw_scanpath(self, points_px: Floats, durations_ms: Floats) -> Picture:
        """Join the fixations, from purple to yellow. A disc's area follows its duration."""
        points = self._scale * points_px
        colours = list(map(to_hex, colormaps["viridis"](np.linspace(0, 1, len(points)))))
        lines = [
            f'<path d="M{x:.1f} {y:.1f}L{next_x:.1f} {next_y:.1f}" stroke="{colour}" '
            'stroke-width="5.5"/>'
            for (x, y), (next_x, next_y), colour in zip(points, points[1:], colours, strict=False)
        ]
        radii = np.minimum(0.75 * np.sqrt(durations_ms), 38)
        discs = [
            _draw_disc(x, y, radius, f'fill="{colour}" stroke="black" stroke-width="2"')
            for (x, y), radius, colour in zip(points, radii, colours, strict=True)
        ]
        return self._add_marks(*lines, *discs)

    def _outline(self, region: Region, outlines: Flags) -> None:
        """Set a band around the region. Only the part of the picture near it is looked at."""
        from scipy.ndimage import binary_dilation

        band = 7
        boxes = self._scale * np.array([shape.box for shape in region.shapes])
        left, top = (boxes[:, :2].min(axis=0) - band - 2).clip(0, self._size).astype(int)
        right, bottom = (boxes[:, 2:].max(axis=0) + band + 2).clip(0, self._size).astype(int)
        rows, columns = (np.mgrid[top:bottom, left:right] + 0.5) / self._scale
        # Half a pixel more, or a small region could fall between the picture's pixels.
        held = region.holds(columns.ravel(), rows.ravel(), 0.75 / self._scale).reshape(rows.shape)
        outlines[top:bottom, left:right] |= binary_dilation(held, iterations=band) & ~held

    def _draw_layer(self, levels: Floats | Flags, rgba_palette: bytes) -> str:
        layer = Image.fromarray(levels.astype(np.uint8))
        layer.putpalette(rgba_palette, "RGBA")
        width, height = self._size
        return (
            f'<image width="{width}" height="{height}" preserveAspectRatio="none" '
            f'xlink:href="{encode_png(layer)}"/>'
        )

    def _add_marks(self, *marks: str) -> Picture:
        return Picture(self._uri, *self._size, "".join(marks))


def _scale_size(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _draw_disc(x: float, y: float, radius: float, style: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" {style}/>'
