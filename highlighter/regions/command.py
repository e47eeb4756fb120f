"""`measure_regions`, for any table of fixations."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd

from highlighter.arguments import (
    as_column_names,
    as_optional_path,
    make_argument_error,
    require_optional_texts,
)
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import find_origin
from highlighter.files.outputs import require_output
from highlighter.notes import Result, carries_notes, notes_for
from highlighter.regions.measures import MEASURES, tabulate_regions
from highlighter.regions.model import Regions
from highlighter.regions.reading import read_regions
from highlighter.tables import FIXATIONS, REGIONS, STIMULI, write_table
from highlighter.tables.clicked_places import refuse_marks
from highlighter.tables.column_option import require_gaze_columns
from highlighter.tables.given import TableOrPath, as_table_or_path, load_table
from highlighter.tables.image_names import respell_stimuli
from highlighter.tables.labels import VIEWING, list_label_columns
from highlighter.tables.marks import require_image_pixels
from highlighter.tables.positions import require_plausible_positions

add_note = notes_for(__name__)

MOST_MARGIN_DEG = 20  # Beyond this, it was typed in pixels.
_LONG_ROWS = 100_000
# A study's results have these columns too, but in another order. Headings may be in quotes.
_OUR_HEADER = re.compile(rb"\W*observer\W+stimulus\W+(trial\W+)?region\W+first_fixation_ms")


@dataclass(frozen=True, eq=False)
class RegionMeasures(Result):
    """The result of `measure_regions`.

    Attributes
    ----------
    table : DataFrame
        A row for each trial and region, visited or not: `observer, stimulus, region,
        first_fixation_ms, dwell_ms, fixations, visits`. `trial` and other labels of a trial are
        kept. `first_fixation_ms` is NaN where no fixation was in the region.
    origin : str
        Where the fixations came from: "recorded", "simulated", or another kind of rehearsal.
    output : Path or None
        Where the table was saved.
    notes : list of str
    """

    table: pd.DataFrame
    origin: str
    output: Path | None


@carries_notes
def measure_regions(
    fixations: TableOrPath,
    regions: TableOrPath,
    stimuli: TableOrPath,
    *,
    output: str | Path | None = None,
    margin_deg: float = 0,
    column: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> RegionMeasures:
    """Measure the gaze in regions of interest, as `highlighter regions` does.

    Parameters
    ----------
    fixations : DataFrame or path
        `observer, stimulus, onset_ms, duration_ms, x, y`, in pixels from the image's top left, and
        `trial` if someone saw an image twice.
    regions : DataFrame or path
        A table of circles, rectangles and polygons, or a folder of masks. See
        docs/how-to/regions.md.
    stimuli : DataFrame or path
        `stimulus, width, height, px_per_deg`, in pixels.
    output : path, optional
        A CSV file to save the table in. Only an earlier table of this kind is ever replaced.
    margin_deg : float
        A fixation that is at most this far outside a region counts as in it.
    column : dict, optional
        For files whose columns have other names: from our names to theirs, as in {"x": "GazeX"}.
    encoding : str, optional
        The files' text encoding, if it is misjudged.

    Returns
    -------
    RegionMeasures
        With the measures as `table`, and `notes`.

    Raises
    ------
    InputError
        If an argument or a table is wrong, or no fixation is on an image that has a region.
    """
    _require_margin(margin_deg)
    require_optional_texts(encoding=encoding)
    column = as_column_names(column)
    require_gaze_columns(column, {**FIXATIONS.kinds, **REGIONS.kinds})
    path = as_optional_path("output", output)
    if path is not None:
        require_output(path, [".csv"], _is_earlier_output)

    images = load_table("stimuli", stimuli, STIMULI, column, encoding)
    areas = read_regions(as_table_or_path("regions", regions), images, column, encoding)
    gaze = _prepare(load_table("fixations", fixations, FIXATIONS, column, encoding), images)
    _check_stimuli(gaze, areas)
    _note_onsets(gaze)
    # The group is the observer's, and tells no trials apart.
    others = [name for name in list_label_columns(gaze) if name not in (*VIEWING, "group")]
    others += ["source"] if "source" in gaze else []
    keys = [name for name in VIEWING if name in gaze]
    table = tabulate_regions(gaze, areas, keys + others, margin_deg)
    table = table[[*keys, "region", *MEASURES, *others]]
    if path is not None:
        write_table(table, path, is_long=len(table) > _LONG_ROWS)
    return RegionMeasures(table, find_origin(gaze), path)


def _is_earlier_output(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_OUR_HEADER.match(file.read(200)))


def _require_margin(margin_deg: object) -> None:
    if not (isinstance(margin_deg, Real) and 0 <= float(margin_deg) <= MOST_MARGIN_DEG):
        fix = f"Give the margin in degrees, from 0 to {MOST_MARGIN_DEG}."
        raise make_argument_error("margin_deg", margin_deg, fix)


def _prepare(fixations: pd.DataFrame, stimuli: pd.DataFrame) -> pd.DataFrame:
    """Spell the stimuli as their table does, and blank the positions that mark lost gaze."""
    require_image_pixels(fixations, "the fixations")
    refuse_marks(fixations, "the fixations")
    codes, typed = fixations["stimulus"].factorize()
    names = respell_stimuli(typed, stimuli["stimulus"])
    named = fixations.assign(stimulus=pd.Index([names[each] or each for each in typed]).take(codes))
    rows = np.arange(len(named))
    seen = require_plausible_positions(named.assign(row=rows), stimuli, "the fixations")
    return named.assign(x=named["x"].where(np.isin(rows, seen["row"]), math.nan))


def _check_stimuli(fixations: pd.DataFrame, regions: Regions) -> None:
    shown = list(fixations["stimulus"].unique())
    if not regions.indices.keys() & shown:
        raise InputError(
            f"The fixations are on {itemise(shown, 3)}, but the regions are on "
            f"{itemise(regions.indices, 3) or 'no image'}. Use the same names in all the tables."
        )
    if unknown := [name for name in shown if name not in regions.px_per_deg]:
        add_note(
            f"The stimuli table lacks {itemise(unknown)}. Trials on those images are left out."
        )
    if bare := [n for n in shown if n in regions.px_per_deg and n not in regions.indices]:
        add_note(f"There is no region on {itemise(bare)}. Trials on those images are left out.")


def _note_onsets(fixations: pd.DataFrame) -> None:
    if "onset_ms" not in fixations or fixations["onset_ms"].isna().any():
        add_note(
            "Some fixations have no onset_ms. The rows of their trials are assumed to be in order "
            "of time. In those trials, first_fixation_ms can be empty although the region was "
            "fixated."
        )
