"""What a report is made of. All text is plain: the page escapes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import pandas as pd

from analysis.stats.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito's.
GREY, PALE_GREY = "#6b7680", "#d5dbe1"
SYNTHETIC = "Synthetic images"  # A report's label, where the people were real.


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["plain", "heading", "caution"] = "plain"


@dataclass(frozen=True, eq=False)
class Table:
    """A table on the page. It is also written, whole and unrounded, to `tables/NAME.csv`.

    On the page, a column named `p`, or beginning `p_` or ending `_p`, is shown as a p value.
    """

    name: str
    frame: pd.DataFrame
    caption: str
    headings: Mapping[str, str] = field(default_factory=dict)  # If given, only these columns show.
    is_folded: bool = False


@dataclass(frozen=True)
class Chart:
    """A figure on the page, and in `figures/NAME.svg`. `draw` fills one in the page's style."""

    name: str
    draw: Callable[["Figure"], None]
    caption: str
    size_in: tuple[float, float] = (8, 3.6)


@dataclass(frozen=True)
class Picture:
    """Marks over a stimulus, as `gaze.maps.Backdrop` draws them."""

    backdrop: str  # An address that holds the image.
    width: int  # In the units of the marks.
    height: int
    marks: str  # SVG elements, which hold no text.


@dataclass(frozen=True, eq=False)
class Gallery:
    """Pictures on the page, each with its label. They are also one figure in `figures/NAME.svg`."""

    pictures: Sequence[tuple[str, Picture]]
    caption: str
    name: str
    is_folded: bool = False


@dataclass(frozen=True, eq=False)
class Picker:
    """A list to choose from, and the chosen one's profile: an estimate for each of many items.

    `frame` has a row for each choice and item, and is also written to `tables/NAME.csv`. Its `flag`
    is a key of `flags`, or empty. A flagged item is shown with its pictures.
    """

    name: str
    frame: pd.DataFrame
    caption: str
    choice: str  # The column that names the choices.
    item: str  # The one that names the items.
    estimate: tuple[str, str, str]  # Those of the estimate, and of the ends of its interval.
    axis: str  # What the estimate is.
    unit: str
    headings: Mapping[str, str]  # The columns of numbers to list beside it.
    flags: Mapping[str, str]  # A heading for the flag of low estimates, then for that of high ones.
    # A row for each flagged row of `frame`, with its index: `word` for the list, and `sentence`.
    details: pd.DataFrame
    choices: pd.DataFrame  # In the list's order: the `choice` column, `label` and `summary`.
    first: str  # The choice that the page opens with.
    points: pd.DataFrame  # A map: the `item` column, `x` and `y`. It may have no rows.
    pictures: pd.DataFrame  # The `item` column, `label`, and `picture` (an Image).
    remarks: pd.DataFrame  # The `choice` column, `picture` (a row number there), and `remark`.
    no_remark: str  # What stands under the other pictures.


@dataclass(frozen=True, eq=False)
class AtlasLayer:
    title: str
    unit: str  # As it follows a number, with any space.
    values: Floats  # A row for each choice, and a column for each point. They are shown rounded.
    low: int  # The ends of the colour scale. This one is 0, or minus the other.
    high: int


@dataclass(frozen=True, eq=False)
class Atlas:
    """A list to choose from, and maps whose points take their colours from the chosen one."""

    caption: str
    choice: str  # What is chosen.
    choices: Sequence[str]
    first: int  # The place of the choice that the page opens with.
    points: pd.DataFrame  # `label`, `x` and `y`.
    names: pd.DataFrame  # The same, of words to write on each map.
    layers: Sequence[AtlasLayer]


Block = Text | Table | Chart | Gallery | Picker | Atlas


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    answer: str  # One sentence.
    sections: Sequence[Section]
    label: str = ""  # Such as "Simulated data". It marks the page, and every figure and table.
    cautions: Sequence[str] = ()  # What the answer must be read with.
