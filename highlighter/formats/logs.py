"""A log: a table of gaze with messages among its rows, and a report above its header."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from highlighter.aliases import Floats
from highlighter.errors import InputError, itemise
from highlighter.formats import clocks
from highlighter.formats.known import list_table_formats
from highlighter.formats.log_lines import GazeLines, Lines, OtherLines, SortedLines, SortLines
from highlighter.formats.matching import find_headings
from highlighter.formats.messages import Marks, TrialSpan, find_spans_by_recording, label_spans
from highlighter.formats.model import SCREEN, TIME, Format, Message, RawGaze
from highlighter.formats.options import ImportOptions
from highlighter.formats.recognition import Recogniser
from highlighter.formats.rows import NOT_GAZE, read_rows
from highlighter.formats.trial_variables import Variable, name_stimuli, tabulate_variables
from highlighter.notes import notes_for
from highlighter.tables import tidy_name
from highlighter.tables.sheets import Sheet

add_note = notes_for(__name__)

_VARIABLE = re.compile(r"var (\S+) (.*)")  # As PyGaze logs one, whichever tracker it drives.
_OF_MESSAGES = "event", "row_type", "message_type", "message_time"  # Roles that only sort lines.
_RATING = r"^\s*(\d|true|false)"
_WORDS = r"\s\pL"
_SIZE = r"\W*([0-9]{1,6})(?:\.0)?[\sx,;\"]+([0-9]{1,6})"


@dataclass(frozen=True)
class LogFormat(Format):
    """A format whose table is a log.

    Where other programs write the same headings, `top` is a pattern that only this one has in the
    header or above it.
    """

    read: Callable[[Sheet, "LogFormat", ImportOptions], RawGaze] = field(kw_only=True)
    top: str = ""


def read_known_log(sheet: Sheet, form: LogFormat, options: ImportOptions) -> RawGaze | None:
    """Read a log with the headings of `form`. Return None if it is no known program's after all."""
    top = "\t".join([sheet.preamble, *sheet.headings])
    for other in (other for own in list_table_formats() for other in own):
        is_alike = (other.columns, other.marks) == (form.columns, form.marks)
        if is_alike and isinstance(other, LogFormat) and re.search(other.top, top, re.IGNORECASE):
            return other.read(sheet, other, options)
    return None


@dataclass(frozen=True)
class Log:
    """A log's gaze, and by recording its timed messages and all its words."""

    gaze: RawGaze
    messages: dict[str, list[Message]]
    words: dict[str, str]  # The report above the recording's header, and then its messages.

    def find_stated(self, pattern: str) -> pd.DataFrame:
        """Return the pattern's groups for each run, from its recording or else an earlier one."""
        words = pd.Series(self.words, dtype=object)
        found = words.str.extract(pattern, re.IGNORECASE | re.MULTILINE).astype("string").ffill()
        return found.loc[self.gaze.runs["recording"]].set_axis(self.gaze.runs.index)

    def state_screen(self, name: str) -> "Log":
        """Return a copy that has the screen's size from the line with this name."""
        runs = self.gaze.runs.copy()
        runs[SCREEN] = self.find_stated(name + _SIZE).astype(float)
        return replace(self, gaze=replace(self.gaze, runs=runs))

    def find_spans(self, options: ImportOptions, own: Sequence[Marks] = ()) -> list[TrialSpan]:
        return find_spans_by_recording(self.messages, options, self.gaze.source, own)

    def label_trials(self, spans: Sequence[TrialSpan], options: ImportOptions) -> RawGaze:
        """Make a trial of each span, unless columns label the trials and no option overrules."""
        gaze, columns = self.gaze, options.columns or {}
        is_chosen = bool(options.trial_start or options.trial_end)
        if is_chosen and "trial" in columns:
            raise InputError(
                f"{gaze.source}: take the trials from --column trial, or from the messages of "
                "--trial-start and --trial-end, but not from both."
            )
        if "media" in gaze.runs:
            spans = [replace(span, stimulus="") for span in spans] if is_chosen else []
        else:
            if not spans and "trial" not in columns:
                self._offer_messages()
            spans = [] if "trial" in columns else spans
            spans = name_stimuli(spans, self._tabulate_variables(spans), options, gaze.source)
        return label_spans(gaze, spans)

    def _offer_messages(self) -> None:
        if texts := {
            repr(text[:40]): 0 for own in self.messages.values() for _, text in own if text
        }:
            add_note(
                f"No message in {self.gaze.source} is known to start a trial. If one does, give "
                f"its first words as --trial-start. The file has {itemise(texts, 6)}."
            )

    def _tabulate_variables(self, spans: Sequence[TrialSpan]) -> pd.DataFrame:
        rows = []
        for recording, own in groupby(spans, lambda span: span.recording):
            found = ((t_ms, _VARIABLE.match(text)) for t_ms, text in self.messages[recording])
            logged: list[Variable] = [(t_ms, each[1], each[2]) for t_ms, each in found if each]
            table = tabulate_variables(list(own), logged)
            rows += [dict(zip(table, row, strict=True)) for row in table.to_numpy()]
        return pd.DataFrame(rows, range(len(spans)))


def read_log(sheet: Sheet, form: Format, options: ImportOptions, sort: SortLines) -> Log:
    """Read a log whose lines `sort` tells apart."""
    own = Recogniser(sheet.source, {}).find_places(form, sheet.headings)
    places, time = _find_places(sheet, form, options), TIME[form.kind]
    if places[time] != own.get(time):
        raise InputError(
            f"The messages in {sheet.source} are on the clock '{form.columns[time]}' of "
            f"{form.name}. Keep that column, and leave out --column {time}."
        )
    lines = GazeLines.take_from(sheet, own, time, sort)
    places = {role: place for role, place in places.items() if role not in _OF_MESSAGES}
    gaze = read_rows(lines, form, places | {"recording": len(sheet.headings)})
    left_out = Counter(gaze.left_out) + Counter({NOT_GAZE[form.kind]: lines.others.unknown})
    tick_ms = clocks.parse_tick_ms(sheet.headings[own[time]]) or form.ticks_ms[form.columns[time]]
    return _add_messages(replace(gaze, left_out=left_out), lines.others, tick_ms)


def _add_messages(gaze: RawGaze, others: OtherLines, tick_ms: float) -> Log:
    found = pd.concat(others.messages, ignore_index=True)
    if len(found) and not any(map(str.strip, found["text"])):
        add_note(
            f"The messages in {gaze.source} have no text, so they mark no trials. If a column "
            "was deleted or moved, use the original file."
        )
    t_ms = _time_messages(found, gaze.rows[TIME[gaze.format.kind]].to_numpy(), tick_ms)
    words = {str(number): [report] for number, report in enumerate(others.reports[:-1])}
    messages: dict[str, list[Message]] = {recording: [] for recording in words}
    for number, at_ms, text in zip(found["recording"], t_ms, found["text"], strict=True):
        words[str(number)].append(text)
        messages[str(number)].append((at_ms, tidy_name(text)))
    texts = {recording: "\n".join(each).replace("\r", "\n") for recording, each in words.items()}
    return Log(gaze, messages, texts)


def _time_messages(found: pd.DataFrame, rows_ms: Floats, tick_ms: float) -> Floats:
    t_ms, below = found["ticks"] * tick_ms, found["rows"].to_numpy(int)
    # A message that shares its time with the row above it came after that row.
    is_tied = (below > 0) & (t_ms == rows_ms.take(below - 1, mode="clip"))
    t_ms = t_ms.mask(is_tied, np.nextafter(t_ms, np.inf))
    # One that was logged before the tracker's clock was known takes the time of what follows.
    following_ms = np.fmin(t_ms.bfill(), rows_ms.take(below, mode="clip"))
    return np.where(np.isfinite(t_ms), t_ms, following_ms)


def _find_places(sheet: Sheet, form: Format, options: ImportOptions) -> dict[str, int]:
    """Find the columns. A stimulus that is no column is left for the trials' variables."""
    columns = dict(options.columns or {})
    if not find_headings([columns.get("stimulus", "")], sheet.headings, keep_unit=True):
        columns.pop("stimulus", None)
    places = Recogniser(sheet.source, columns).find_places(form, sheet.headings)
    # As `media`, it still names the stimuli where messages mark the trials.
    return {"media" if role == "stimulus" else role: place for role, place in places.items()}


def sort_tobii_lines(lines: Lines) -> SortedLines:
    """Sort the lines of the scripts that borrow Tobii Studio's headings.

    A message is in the column Event, or else beside its time in a line with no gaze.
    """
    has_gaze = lines.match("left_validity", _RATING) | lines.match("right_validity", _RATING)
    has_gaze |= lines.has_number("left_x") & lines.has_number("left_y")
    has_event = lines.is_filled("event")
    beside = lines.get_texts(lines.places["t_ms"] + 1)
    texts = pc.if_else(has_event, lines.get_texts("event"), beside)
    is_message = lines.has_number("t_ms") & (has_event | ~has_gaze)
    # A variable's text may go on in the next line, and begin there with a number.
    is_message[is_message] = ~Lines(lines.frame[is_message], lines.places).match("t_ms", _WORDS)
    return SortedLines(has_gaze, is_message, lines.get_texts("t_ms"), texts)
