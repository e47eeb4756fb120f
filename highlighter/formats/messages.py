"""Trials from timed messages, for the programs that do not label each sample."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np
import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.formats.model import Message, RawGaze
from highlighter.formats.names import CALIBRATION
from highlighter.formats.options import ImportOptions
from highlighter.notes import notes_for
from highlighter.tables.image_names import is_image_file

add_note = notes_for(__name__)

_REST = r"(?![a-z])[\s:_=]*(.*)"
_STIMULUS = r"onset|stim(?:ulus)?[ _]?on(?:set)?", r"offset|stim(?:ulus)?[ _]?off(?:set)?"
_TRIAL = r"trial[ _]?start|start[ _]?trial", r"trial[ _]?(?:end|stop)|(?:end|stop)[ _]?trial"
_SETUP = r"(?:calibration|validation)_start", r"(?:calibration|validation)_(?:stop|end)"


@dataclass(frozen=True)
class TrialSpan:
    """The time between the messages that open and close one trial."""

    start_ms: float
    end_ms: float
    stimulus: str = ""
    trial: str = ""
    recording: str = ""


def find_spans(messages: Sequence[Message], options: ImportOptions, source: str) -> list[TrialSpan]:
    """Return the stimuli's spans, else the trials', else those of the calibration."""
    if options.trial_start:
        end = re.escape(options.trial_end) if options.trial_end else "(?!)"
        pairs = _pair_messages(messages, re.escape(options.trial_start), end, rest=r"[\s:_=]*(.*)")
        if not pairs:
            raise InputError(
                f"No message in {source} starts with '{options.trial_start}'. It has "
                f"{itemise(dict.fromkeys(repr(text[:40]) for _, text in messages), 12) or 'none'}."
            )
    elif pairs := _pair_messages(messages, *_STIMULUS):
        if all(name for _, _, name in pairs):
            return [TrialSpan(start, end, stimulus=name) for start, end, name in pairs]
    else:
        pairs = _pair_messages(messages, *_TRIAL)
    return [
        TrialSpan(start, end, stimulus=name)
        if is_image_file(name)
        else TrialSpan(start, end, trial=name)
        for start, end, name in pairs
    ] or [TrialSpan(start, end, CALIBRATION) for start, end, _ in _pair_messages(messages, *_SETUP)]


def _pair_messages(
    messages: Iterable[Message], start: str, end: str, rest: str = _REST
) -> list[tuple[float, float, str]]:
    """Pair each start with the next end or start, and give what the start goes on to say."""
    pairs: list[tuple[float, float, str]] = []
    for t_ms, text in sorted(messages, key=lambda message: message[0]):
        opening = re.match(f"(?:{start}){rest}", text.strip(), re.IGNORECASE)
        closes = opening or re.match(f"(?:{end}){rest}", text.strip(), re.IGNORECASE)
        if closes and pairs and pairs[-1][1] == inf:
            pairs[-1] = pairs[-1][0], t_ms, pairs[-1][2]
        if opening:
            pairs.append((t_ms, inf, opening[1]))
    return pairs


def label_spans(gaze: RawGaze, spans: Sequence[TrialSpan]) -> RawGaze:
    """Label the samples of each span as one trial. Those outside every span get no label."""
    gaze = replace(gaze, has_messages=True)
    if not spans:
        return gaze
    run, t_ms = gaze.rows["run"].to_numpy().copy(), gaze.rows["t_ms"].to_numpy()
    before = gaze.runs.reindex(columns=gaze.runs.columns.union(["recording"]), fill_value="")
    added, empty = [], 0
    for number, span in enumerate(spans, start=1):
        own = np.flatnonzero(before["recording"] == span.recording)
        inside = np.flatnonzero((t_ms >= span.start_ms) & (t_ms < span.end_ms))
        inside = inside[np.isin(run[inside], own)]
        if not inside.size:
            empty += span.stimulus != CALIBRATION
            continue
        trial = "" if span.stimulus == CALIBRATION else span.trial or str(number)
        labels = {"stimulus": span.stimulus, "trial": trial, "start_ms": span.start_ms}
        added.append({**before.iloc[run[inside[0]]].to_dict(), **labels})
        run[inside] = len(before) + len(added) - 1
    if empty:
        add_note(f"{gaze.source}: {empty} of the {len(spans)} trials have no samples.")
    runs = pd.concat([before.assign(stimulus="", trial=""), pd.DataFrame(added)], ignore_index=True)
    if all(span.stimulus == CALIBRATION for span in spans):
        runs = runs.drop(columns="trial")
    return replace(gaze.assign(run=run), runs=runs)
