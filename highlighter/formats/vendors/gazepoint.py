"""The exports of Gazepoint Analysis, and logs of the Open Gaze API, which has the same fields."""

from dataclasses import replace

import numpy as np

from highlighter.errors import InputError
from highlighter.formats.headings import FLAG, expand_eyes, expand_point
from highlighter.formats.matching import find_headings
from highlighter.formats.messages import find_spans, label_spans
from highlighter.formats.model import Format, Message, RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.values import find_changes
from highlighter.tables.sheets import Sheet

_CLOCKS = "TIME(date)|TIME|Time (in secs)"
_SECONDS = dict.fromkeys((*_CLOCKS.split("|"), "FPOGS", "FPOGD"), 1000.0)
_RUNS = {"stimulus": "MEDIA_NAME|MEDIA_ID"}
_NO_MESSAGE = ("", "0")


def _tell_by_rows(sheet: Sheet) -> Format:
    """Tell the two exports apart. Both have every column, but only samples repeat a fixation."""
    fixation = find_headings(["FPOGID", "FPOGS"], sheet.headings)
    if not all((fixation, *(find_headings([name], sheet.headings) for name in ("FPOGX", "FPOGD")))):
        return SAMPLES
    kept = sorted({*fixation, *find_headings(_RUNS["stimulus"].split("|"), sheet.headings)})
    for cells in sheet.read_blocks(kept):
        is_new = find_changes(cells.frame.dropna(how="all"))
        return FIXATIONS if len(is_new) and is_new.mean() > 0.9 else SAMPLES
    return SAMPLES


def _follow_messages(gaze: RawGaze, options: ImportOptions, _preamble: str) -> RawGaze:
    """Take the trials from the column USER, if the user says so or no other column gives them."""
    is_labelled = bool({"stimulus", "trial"} & set(gaze.runs))
    if "message" not in gaze.runs or (
        is_labelled and not (options.trial_start or options.trial_end)
    ):
        return gaze
    # The clock starts again with each medium, and a span needs one that runs on.
    t_ms, run = gaze.rows["t_ms"].to_numpy(), gaze.rows["run"].to_numpy()
    steps_ms = np.diff(t_ms, prepend=t_ms[0])
    restarts = (steps_ms < 0) & (np.diff(run, prepend=0) != 0)
    t_ms = t_ms + np.cumsum(np.where(restarts, np.median(abs(steps_ms)) - steps_ms, 0))
    starts_ms = t_ms[np.searchsorted(run, gaze.runs.index)]
    texts = gaze.runs["message"]
    is_sent = find_changes(texts.to_frame()) & ~texts.isin(_NO_MESSAGE).to_numpy()
    messages: list[Message] = list(zip(starts_ms[is_sent], texts[is_sent], strict=True))
    spans = find_spans(messages, options, gaze.source)
    if "stimulus" in gaze.runs:
        at = np.searchsorted(starts_ms, [span.start_ms for span in spans], "right") - 1
        shown = zip(spans, gaze.runs["stimulus"].to_numpy()[at], strict=True)
        spans = [replace(span, stimulus=span.stimulus or name) for span, name in shown]
    return label_spans(gaze.assign(t_ms=t_ms), spans)


def _keep_last_rows(gaze: RawGaze, _options: ImportOptions, _preamble: str) -> RawGaze:
    """Keep each fixation's last row. In the rows of its samples it is still moving and growing."""
    if "onset_ms" not in gaze.rows:
        raise InputError(
            f"{gaze.source} has Gazepoint's fixations, but not the column FPOGS, which says when "
            "each began. Export it again with that column."
        )
    viewing = np.cumsum(find_changes(gaze.runs))[gaze.rows["run"]]
    is_first = find_changes(gaze.rows[["onset_ms"]].assign(viewing=viewing))
    gaze = gaze.leave_out(~np.roll(is_first, -1), "further rows of the same fixation")
    # Only Gazepoint Analysis names media, and it counts from the start of each.
    return replace(gaze, format=replace(gaze.format, onsets_restart="stimulus" in gaze.runs))


# While gaze is lost, the last position is repeated and its flag reads 0.
SAMPLES = Format(
    "Gazepoint",
    "samples",
    Units.SCREEN_FRACTION,
    _RUNS
    | {"t_ms": _CLOCKS, "validity": "BPOGV", "message": "USER|USER_DATA"}
    | expand_point("BPOG{axis}")
    | expand_eyes("{eye[0]}POG{axis}", "{eye[0]}POGV"),
    _SECONDS,
    FLAG,
    names_scenes=True,
    settle=_tell_by_rows,
    finish=_follow_messages,
    own_texts=("message",),
)
FIXATIONS = Format(
    SAMPLES.name,
    "fixations",
    Units.SCREEN_FRACTION,
    _RUNS
    | {"onset_ms": "FPOGS", "duration_ms": "FPOGD", "row_type": "FPOGV"}
    | expand_point("FPOG{axis}"),
    _SECONDS,
    gaze_row="1",
    needs=("onset_ms",),
    names_scenes=True,
    finish=_keep_last_rows,
)

FORMATS = SAMPLES, FIXATIONS
