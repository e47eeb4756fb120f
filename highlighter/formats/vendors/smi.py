"""SMI's logs of samples and of events, from the IDF tools or older versions of BeGaze."""

import re
from bisect import bisect_left
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from highlighter.formats.headings import MICROSECOND_MS, expand_eyes, expand_point
from highlighter.formats.log_lines import Lines, SortedLines
from highlighter.formats.logs import Log, LogFormat, read_log
from highlighter.formats.messages import NEVER, TrialSpan
from highlighter.formats.model import TIME, RawGaze
from highlighter.formats.one_eye import keep_one_eye
from highlighter.formats.options import ImportOptions, Units
from highlighter.notes import notes_for
from highlighter.tables.sheets import Sheet, TextSheet

add_note = notes_for(__name__)

# A message that is a file's name announces a stimulus, and starts its trial.
_MEDIA = r".*\.(?:jpe?g|png|bmp|gif|tiff?|wmf|avi|wmv|mpe?g|mp4|mkv|mov|asf|rtf|pdf)$"
_SUBJECT = r'^[# "]*Subject:[ \t,;"]*([^\t,;"\n]*)'
_AT_ONCE_MS = 100  # The command that counts up the trial comes just before or after the message.
_SACCADE_CELLS = 24  # More than a saccade's line has, which is wider than the fixations' header.


def _read_samples(sheet: Sheet, form: LogFormat, options: ImportOptions) -> RawGaze:
    log = read_log(sheet, form, options, _sort_samples)
    # Where the codes of validity are known, 0 is lost. SMI's other trackers may not set them.
    if log.gaze.rows["x"].isna().all():
        columns = {role: name for role, name in form.columns.items() if "validity" not in role}
        log = read_log(sheet, replace(form, columns=columns), options, _sort_samples)
        if log.gaze.rows["x"].notna().any():
            add_note(f"{sheet.source} rates every sample 0, so its validity is not used.")
    return _add_experiment(log, options)


def _sort_samples(lines: Lines) -> SortedLines:
    is_gaze, is_message = (lines.is_word("row_type", word) for word in ("SMP", "MSG"))
    place = max(lines.places["row_type"], lines.places.get("trial", 0)) + 1
    return SortedLines(is_gaze, is_message, lines.get_texts("t_ms"), _get_words(lines, place))


def _get_words(lines: Lines, place: int) -> object:
    return pc.replace_substring_regex(lines.get_texts(place), r"(?i)^\s*# Message:", "")


def _read_events(sheet: Sheet, form: LogFormat, options: ImportOptions) -> RawGaze:
    if isinstance(sheet, TextSheet):
        headings = [*sheet.headings, *[""] * (_SACCADE_CELLS - len(sheet.headings))]
        sheet = replace(sheet, layout=replace(sheet.layout, headings=headings))
    log = read_log(sheet, form, options, _sort_events)
    runs = log.gaze.runs.copy()
    eyes = runs.pop("block").str.split().str[-1]
    gaze = keep_one_eye(replace(log.gaze, runs=runs), eyes)
    gaze = gaze.assign(duration_ms=gaze.rows["duration_ms"] * MICROSECOND_MS)
    return _add_experiment(replace(log, gaze=gaze), options)


def _sort_events(lines: Lines) -> SortedLines:
    is_gaze, is_message = lines.match(0, r"^\s*Fixation\b"), lines.is_word(0, "UserEvent")
    return SortedLines(is_gaze, is_message, lines.get_texts("onset_ms"), _get_words(lines, 4))


def _add_experiment(log: Log, options: ImportOptions) -> RawGaze:
    """Add the screen, the participant and the trials."""
    log = log.state_screen("Calibration Area")
    if "observer" not in log.gaze.runs:
        runs = log.gaze.runs.assign(observer=log.find_stated(_SUBJECT)[0].str.strip().fillna(""))
        log = replace(log, gaze=replace(log.gaze, runs=runs.astype({"observer": object})))
    usual = log.find_spans(replace(options, trial_end=None))
    is_shown = any(re.match(_MEDIA, text, re.I) for own in log.messages.values() for _, text in own)
    if not is_shown or (usual and all(span.stimulus for span in usual)):
        return log.label_trials(log.find_spans(options), options)
    shown = _find_shown(log, replace(options, trial_start=None))
    if options.trial_start:
        return log.label_trials(_name_by_shown(log.find_spans(options), shown), options)
    return log.label_trials(_end_with_trials(shown, log.gaze), options)


def _find_shown(log: Log, options: ImportOptions) -> list[TrialSpan]:
    spans = log.find_spans(options, [(f"(?={_MEDIA})", NEVER)])
    return [replace(span, stimulus=span.stimulus or span.trial, trial="") for span in spans]


def _name_by_shown(spans: list[TrialSpan], shown: list[TrialSpan]) -> list[TrialSpan]:
    """Give each trial the first stimulus announced in it, or else the last one before it."""
    keys, named = [(int(each.recording), each.start_ms) for each in shown], []
    for span in spans:
        index = bisect_left(keys, (int(span.recording), span.start_ms))
        near = [*shown[index : index + 1], *shown[max(index - 1, 0) : index]]
        own = (e for e in near if e.recording == span.recording and e.start_ms < span.end_ms)
        named.append(replace(span, stimulus=span.stimulus or next((e.stimulus for e in own), "")))
    return named


def _end_with_trials(spans: list[TrialSpan], gaze: RawGaze) -> list[TrialSpan]:
    """End each stimulus where the column Trial counts up, if no other stimulus comes first."""
    if "trial" not in gaze.runs:
        return spans
    firsts_ms = gaze.rows[TIME[gaze.format.kind]].groupby(gaze.rows["run"]).min()
    trials = [gaze.runs["recording"], gaze.runs["trial"]]
    starts_ms = pd.Series(firsts_ms, gaze.runs.index).groupby(trials).min().dropna()
    edges = {name: np.sort([*own, np.inf]) for name, own in starts_ms.groupby(level=0)}
    ended = []
    for span in spans:
        own = edges.get(span.recording, np.array([np.inf]))[1:]
        later = own[own.searchsorted(span.start_ms + _AT_ONCE_MS) :]
        ended.append(replace(span, end_ms=min([span.end_ms, *later[:1]])))
    return ended


_LABELS = {"t_ms": "Time", "row_type": "Type", "trial": "Trial|Set", "media": "Stimulus"}
_SAMPLES = LogFormat(
    "SMI samples",
    "samples",
    Units.SCREEN_PX,
    _LABELS | expand_eyes("{eye[0]} POR {axis} [px]", "{eye[0]} Validity"),
    {"Time": MICROSECOND_MS},
    {str(code): code != 0 for code in range(-1, 10)},
    lost_at=0,
    needs=("row_type",),
    names_scenes=True,
    priority=1,
    read=_read_samples,
)
_BINOCULAR_SAMPLES = replace(_SAMPLES, columns=_LABELS | expand_point("B POR {axis} [px]"))
_EVENTS = LogFormat(
    "SMI events",
    "fixations",
    Units.SCREEN_PX,
    # The type of event, which names the eye, passes as the block until an eye is chosen.
    {"onset_ms": "Start", "duration_ms": "Duration", "trial": "Trial", "block": "Event Type"}
    | expand_point("Location {axis}"),
    {"Start": MICROSECOND_MS},
    lost_at=0,
    needs=("onset_ms", "block"),
    marks=("Dispersion X",),
    names_scenes=True,
    priority=1,
    read=_read_events,
)
FORMATS = _BINOCULAR_SAMPLES, _SAMPLES, _EVENTS
