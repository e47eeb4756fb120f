"""Writing a report: `report.html`, `tables/` and `figures/`."""

import base64
import hashlib
import io
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from analysis.report.atlas import pack_atlas
from analysis.report.blocks import COLOURS, Atlas, Block, Chart, Gallery, Picker, Report, Table
from analysis.report.columns import MOST_ROWS, split_table
from analysis.report.data_uris import encode_jpeg, make_data_uri
from analysis.report.folder import PAGE, list_report_files, require_replaceable, write_index
from analysis.report.gallery import draw_figure, draw_panels
from analysis.report.picker import pack_picker
from analysis.report.templates import make_environment
from highlighter import __version__
from highlighter.files.replacing import replace_together
from highlighter.files.writing import atomic_write
from highlighter.tables import write_table

_LONG_ROWS = 20_000  # From here on, the quick writer saves seconds.
_SCRIPTS = {Picker: "picker.js", Atlas: "atlas.js"}
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": matplotlib.cycler(color=COLOURS),  # type: ignore[attr-defined,unused-ignore]
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "legend.frameon": False,
    "savefig.dpi": 160,  # For photographs, and for points too many to draw one by one.
    "text.parse_math": False,  # A name with a $ in it is no formula.
    "svg.fonttype": "none",  # Text stays text, to be edited and in any script.
    "svg.hashsalt": "highlighter",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],  # Alike in width, so labels keep their room.
}


def write_report(report: Report, folder: Path, command: str = "report") -> Path:
    """Replace this command's earlier report, with all its tables and figures or not at all."""
    require_replaceable(folder, command)
    with replace_together(folder, list_report_files(folder)) as draft:
        draft_report(report, draft, command)
    return folder / PAGE


def draft_report(report: Report, folder: Path, command: str = "report") -> None:
    """Write it into a draft, for a command that has other files to replace along with it."""
    writer = _Writer(report.label)
    sections = [(each.title, list(map(writer.render, each.blocks))) for each in report.sections]
    template = make_environment().get_template("page.html")
    # The page's policy lets this one script run, by its hash, and none at all if no block needs it.
    kinds = {type(block) for each in report.sections for block in each.blocks}
    needed = [name for kind, name in _SCRIPTS.items() if kind in kinds]
    script = "".join(files(__package__).joinpath(name).read_text("utf-8") for name in needed)
    page = template.render(
        report=report,
        sections=sections,
        version=__version__,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )

    tables = {f"tables/{name}.csv": frame for name, frame in writer.tables.items()}
    charts = {f"figures/{name}.svg": svg for name, svg in writer.charts.items()}
    write_index(folder, command, [*tables, *charts])
    with atomic_write(folder / PAGE) as temporary:
        temporary.write_text(page, encoding="utf-8")
    for name in ("tables", "figures"):
        (folder / name).mkdir(exist_ok=True)
    for name, frame in tables.items():
        write_table(frame, folder / name, is_long=len(frame) >= _LONG_ROWS)
    for name, svg in charts.items():
        with atomic_write(folder / name) as temporary:
            temporary.write_bytes(svg)


class _Writer:
    """Turns blocks into what the template shows, and collects the files that go beside it."""

    def __init__(self, label: str) -> None:
        self.tables: dict[str, pd.DataFrame] = {}
        self.charts: dict[str, bytes] = {}
        self._label = label

    def render(self, block: Block) -> dict[str, Any]:
        shown: dict[str, Any] = {"type": type(block).__name__, "block": block}
        if isinstance(block, Table):
            self._keep(block.name, block.frame)
            shown |= {"parts": split_table(block), "more": max(len(block.frame) - MOST_ROWS, 0)}
        elif isinstance(block, Chart):
            shown["uri"] = make_data_uri(self._draw_chart(block), "image/svg+xml")
        elif isinstance(block, Gallery):
            shown["panels"] = draw_panels(block)
            self.charts[block.name] = draw_figure(block, self._label)
        elif isinstance(block, Picker):
            self._keep(block.name, block.frame)
            shown |= pack_picker(block, list(map(encode_jpeg, block.pictures["picture"])))
        elif isinstance(block, Atlas):
            shown |= pack_atlas(block)
        return shown

    def _keep(self, name: str, frame: pd.DataFrame) -> None:
        self.tables[name] = frame.assign(label=self._label) if self._label else frame

    def _draw_chart(self, chart: Chart) -> bytes:
        svg = io.BytesIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # The reader's fonts draw it.
            figure = Figure(figsize=chart.size_in, layout="constrained", dpi=72)
            FigureCanvasSVG(figure)  # So that text is measured as it will be drawn.
            chart.draw(figure)
            if self._label:
                figure.suptitle(self._label, x=0.995, ha="right", fontsize="small", color="#a33")
            # Laid out here, or `savefig` would draw it all once more to do so.
            ConstrainedLayoutEngine().execute(figure)
            figure.set_layout_engine(None)
            figure.savefig(svg, format="svg", metadata={"Date": None})
        self.charts[chart.name] = svg.getvalue()
        return svg.getvalue()
