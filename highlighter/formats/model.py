"""The description of a program's format, and the gaze of a file before it is converted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from highlighter.aliases import Flags
from highlighter.errors import InputError
from highlighter.formats.options import ImportOptions, Units
from highlighter.tables.labels import LABELS
from highlighter.tables.sheets import Sheet

RowKind = Literal["samples", "fixations"]
Pixels = Literal["screen", "image"]  # Whose pixels a position is in.
Message = tuple[float, str]  # Milliseconds on the samples' clock, and the text.

EYES = ("left", "right")
TIME = {"samples": "t_ms", "fixations": "onset_ms"}
# A run is a stretch of rows in which these stay the same. `media` is a stimulus's file.
RUN_TEXTS = (*LABELS, "media", "resolution")
SCREEN = ["screen_width", "screen_height"]
CORNER = ["image_left", "image_top"]  # On the screen.
SHOWN = ["shown_width", "shown_height"]
ORIGINAL = ["original_width", "original_height"]
RUN_NUMBERS = (*SCREEN, *CORNER, *SHOWN, *ORIGINAL)


class NothingToImport(InputError):
    """A file with no gaze, or no trials. Among many files, it is named and passed over."""


class NoExport(NothingToImport):
    """A file of no known format. In a folder that is to be expected."""


@dataclass(frozen=True)
class MessageFile:
    """A second file beside an export, whose timed messages mark the trials."""

    find_path: Callable[[Path], Path]  # Takes the export's path.
    read: Callable[[Path, str | None], list[Message]]  # Takes the export's path and encoding.


@dataclass(frozen=True)
class Format:
    """The columns of one program's table.

    `columns` gives the headings of each role, best first, with | between them. Beyond the
    columns of our tables and of runs, the roles are:

    - `left`, `right`: an eye's point in one cell, as "(x, y)";
    - `validity`, `left_validity`, `right_validity`: a word among the field `validity`, which rates
      the point `x`, `y` or an eye's;
    - `row_type`: says `gaze_row` in the rows that we want;
    - `event`, `mouse`: filled in rows that are no samples;
    - `index`: a fixation's number, where a fixation fills a row for each of its samples.

    Headings are matched whatever their letter case and punctuation, so common ones such as
    Timestamp and GazePointX fit many programs. A format that has only such headings needs `marks`.
    """

    name: str
    kind: RowKind
    units: Units
    columns: Mapping[str, str]
    # Milliseconds in a tick of the clocks whose heading gives no unit. Others are told by the rate.
    ticks_ms: Mapping[str, float] = field(default_factory=dict)
    validity: Mapping[str, bool] = field(default_factory=dict)
    lost_at: float | None = None  # What both x and y read when the eye is lost.
    gaze_row: str = ""
    needs: tuple[str, ...] = ()  # Roles beyond a time and a point.
    # Headings that only this program writes, with | between them. A file must have one of each
    # item. A space in a mark must be in the heading too: "Gaze point" is not "GazePoint".
    # After =, a mark must be spelled exactly, letter case included.
    marks: tuple[str, ...] = ()
    foreign: str = ""  # Headings, written like marks, that show a file to be another program's.
    refusal: str = ""  # For an export with no gaze, known by its marks: what to do instead.
    onsets_restart: bool = False  # Whether they already count from each trial's start.
    message_file: MessageFile | None = None  # It is read if the table itself labels no trials.
    # Whether a stimulus may be a web page or a whole screen. If the file gives it no place, the
    # gaze stays in the screen's pixels until --images or --image-at asks for the image's.
    names_scenes: bool = False
    # Returns the format to use, where the rows and not the headings tell two exports apart.
    settle: Callable[[Sheet], "Format"] | None = None
    # Does what is peculiar to the program. Takes the gaze, the options and the lines above the
    # header. The roles that only it needs are in `runs` if texts, and in `rows` if numbers.
    finish: Callable[["RawGaze", ImportOptions, str], "RawGaze"] | None = None
    own_texts: tuple[str, ...] = ()
    own_numbers: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()  # What a folder is searched for, beyond the usual tables.
    priority: int = 0  # If formats of two programs fit a file, the higher is taken.


@dataclass(frozen=True)
class RawGaze:
    """A file's gaze in its own coordinates, with times in milliseconds.

    `runs` has a row for each stretch of `rows` with the same labels. Its columns are those of
    RUN_TEXTS and RUN_NUMBERS that the file gives, and `start_ms` if it says when each began. The
    column `run` of `rows` is the number of that row.
    """

    source: str
    format: Format
    units: Units
    rows: pd.DataFrame
    runs: pd.DataFrame
    left_out: Mapping[str, int] = field(default_factory=dict)  # Rows, by the reason.
    is_plain: bool = False  # A table in our form, whose labels and times are kept as they are.
    has_exact_times: bool = False  # Whether their last digits must not be rounded away.
    has_messages: bool = False  # Whether --trial-start could choose its trials.

    def assign(self, **columns: ArrayLike) -> "RawGaze":
        """Return a copy whose rows have these columns. The others, which are long, are shared."""
        rows = self.rows.copy(deep=False)
        for name, values in columns.items():
            rows[name] = np.asarray(values)
        return replace(self, rows=rows)

    def drop_own_columns(self) -> "RawGaze":
        """Return a copy without the roles that only the format's `finish` needs."""
        rows = self.rows.drop(columns=list(self.format.own_numbers), errors="ignore")
        runs = self.runs.drop(columns=list(self.format.own_texts), errors="ignore")
        return replace(self, rows=rows, runs=runs)

    def leave_out(self, is_left_out: Flags, reason: str) -> "RawGaze":
        """Return a copy without these rows, which counts them under `reason`."""
        if not is_left_out.any():
            return self
        rows = self.rows[~is_left_out].reset_index(drop=True)
        return replace(self, rows=rows, left_out={**self.left_out, reason: int(is_left_out.sum())})
