"""Trials from timed messages, for the programs that do not label each sample."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from operator import itemgetter

import numpy as np
import pandas as pd

from highlighter.aliases import Indices
from highlighter.errors import InputError, itemise
from highlighter.formats.model import TIME, Message, RawGaze
from highlighter.formats.names import CALIBRATION
from highlighter.formats.options import ImportOptions
from highlighter.notes import notes_for
from highlighter.tables.image_names import is_image_file

add_note = notes_for(__name__)

Marks = tuple[str, str]  # Patterns for how the messages begin that open and close a trial.

NEVER = "(?!)"  # The end of a trial that lasts until the next one starts.
_REST = r"[\s:_=]*(.*)"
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


def find_spans(
    messages: Sequence[Message], options: ImportOptions, source: str, own: Sequence[Marks] = ()
) -> list[TrialSpan]:
    """Return the spans that the options choose, else the stimuli's, trials' or calibration's.

    A format's `own` marks are tried before those, in order. They hold no capturing group.
    """
    return find_spans_by_recording({"": messages}, options, source, own)


def find_spans_by_recording(
    messages: Mapping[str, Sequence[Message]],
    options: ImportOptions,
    source: str,
    own: Sequence[Marks] = (),
) -> list[TrialSpan]:
    """Do as `find_spans`, with the same marks for all the recordings, each on its own clock."""
    ordered = {name: sorted(each, key=itemgetter(0)) for name, each in messages.items()}
    texts = [text.strip() for each in ordered.values() for _, text in each]

    def pair(start: str, end: str) -> list[TrialSpan]:
        return [span for name in ordered for span in _pair(ordered[name], start, end, name)]

    end = _find_given(options.trial_end, texts, source)
    if start := _find_given(options.trial_start, texts, source):
        return _name_stimuli(pair(start, end or NEVER))
    for marks in (*own, _STIMULUS, _TRIAL):
        if spans := pair(_as_word(marks[0]), end or _as_word(marks[1])):
            are_stimuli = marks is _STIMULUS and all(span.trial for span in spans)
            return _name_stimuli(spans, are_stimuli=are_stimuli)
    if end:
        raise InputError(
            f"No message in {source} is known to start a trial, so --trial-end needs "
            f"--trial-start too. The file has {_list_texts(texts)}."
        )
    return [replace(span, stimulus=CALIBRATION, trial="") for span in pair(*map(_as_word, _SETUP))]


def _as_word(pattern: str) -> str:
    return f"(?:{pattern})(?!(?<=[a-z])[a-z])"


def _find_given(words: str | None, texts: Sequence[str], source: str) -> str:
    """Return the pattern for the words of an option, which some message must begin with."""
    if not words:
        return ""
    pattern = re.compile(re.escape(words), re.IGNORECASE)
    if not any(map(pattern.match, texts)):
        raise InputError(
            f"No message in {source} starts with '{words}'. It has {_list_texts(texts)}."
        )
    return pattern.pattern


def _list_texts(texts: Iterable[str]) -> str:
    return itemise(dict.fromkeys(repr(text[:40]) for text in texts), 12) or "none"


def _pair(messages: Iterable[Message], start: str, end: str, recording: str) -> list[TrialSpan]:
    """Pair each start with the next end or start. What the start goes on to say names the trial."""
    opens, closes = re.compile(start + _REST, re.IGNORECASE), re.compile(end, re.IGNORECASE)
    spans: list[TrialSpan] = []
    for t_ms, text in messages:
        opening, closing = opens.match(text.strip()), closes.match(text.strip())
        if opening and closing and closing.end() > opening.start(1):
            opening = None  # As "trial end" is, where the trials start with "trial".
        if (opening or closing) and spans and spans[-1].end_ms == inf:
            spans[-1] = replace(spans[-1], end_ms=t_ms)
        if opening:
            spans.append(TrialSpan(t_ms, inf, trial=opening[1], recording=recording))
    return spans


def _name_stimuli(spans: Iterable[TrialSpan], *, are_stimuli: bool = False) -> list[TrialSpan]:
    return [
        replace(span, stimulus=span.trial, trial="")
        if are_stimuli or is_image_file(span.trial)
        else span
        for span in spans
    ]


def label_spans(gaze: RawGaze, spans: Sequence[TrialSpan]) -> RawGaze:
    """Label the rows of each span as one trial. Those outside every span get no label.

    A fixation belongs to the span in which it begins.
    """
    gaze = replace(gaze, has_messages=True)
    if not spans:
        return gaze
    run = gaze.rows["run"].to_numpy().copy()
    before = gaze.runs.reindex(columns=gaze.runs.columns.union(["recording"]), fill_value="")
    parents, labels, empty = [], [], 0
    for number, (span, inside) in enumerate(_find_rows(gaze, before["recording"], spans), start=1):
        inside = inside[run[inside] < len(before)]  # Where two overlap, the first keeps its rows.
        if not inside.size:
            empty += span.stimulus != CALIBRATION
            continue
        trial = "" if span.stimulus == CALIBRATION else span.trial or str(number)
        labels.append((span.stimulus, trial, span.start_ms))
        parents.append(run[inside[0]])
        run[inside] = len(before) + len(labels) - 1
    if empty:
        add_note(f"{gaze.source}: {empty} of the {len(spans)} trials have no {gaze.format.kind}.")
    added = before.iloc[parents].reset_index(drop=True)
    added = added.assign(**pd.DataFrame(labels, columns=["stimulus", "trial", "start_ms"]))
    unlabelled = before.assign(stimulus="", trial="", start_ms=before.get("start_ms", np.nan))
    runs = pd.concat([unlabelled, added] if labels else [unlabelled], ignore_index=True)
    if all(span.stimulus == CALIBRATION for span in spans):
        runs = runs.drop(columns="trial")
    return replace(gaze.assign(run=run), runs=runs)


def _find_rows(
    gaze: RawGaze, recordings: "pd.Series[str]", spans: Iterable[TrialSpan]
) -> Iterator[tuple[TrialSpan, Indices]]:
    """Yield each span with the rows of its recording that lie in it."""
    codes, names = pd.factorize(recordings)
    of_rows, t_ms = codes[gaze.rows["run"]], gaze.rows[TIME[gaze.format.kind]].to_numpy()
    order = np.arange(len(t_ms))
    if len(names) > 1 or not (t_ms[1:] >= t_ms[:-1]).all():
        order = np.lexsort((t_ms, of_rows))
        of_rows, t_ms = of_rows[order], t_ms[order]
    edges = np.searchsorted(of_rows, np.arange(len(names) + 1))
    stretches = {name: slice(*edges[code : code + 2]) for code, name in enumerate(names)}
    for span in spans:
        own = stretches.get(span.recording, slice(0))
        first, last = np.searchsorted(t_ms[own], [span.start_ms, span.end_ms])
        yield span, order[own][first:last]
