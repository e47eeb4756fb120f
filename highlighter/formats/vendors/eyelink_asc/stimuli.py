"""The stimulus of each trial, from IMGLOAD messages and trial variables."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf

from highlighter.formats.messages import TrialSpan
from highlighter.formats.model import Message
from highlighter.formats.options import ImportOptions
from highlighter.formats.trial_variables import Variable, name_stimuli, tabulate_variables
from highlighter.formats.vendors.eyelink_asc.images import ShownImage, find_images
from highlighter.notes import notes_for

add_note = notes_for(__name__)

Images = list[ShownImage]

_VARIABLE = re.compile(r"(?:!V\s+TRIAL_VAR|var)\s+(\S+)\s*(.*)")
_LISTS = re.compile(r"(?:!V\s+)?TRIAL_VAR_(LABELS|DATA)\s+(.*)")


def find_stimuli(
    spans: Sequence[TrialSpan], messages: Sequence[Message], options: ImportOptions, source: str
) -> tuple[list[TrialSpan], list[Images]]:
    """Return the spans with their stimuli named, and the images that each one loaded."""
    frames = _find_frames(spans, messages)
    described = _select(frames, messages)
    images = _assign_images(frames, described)
    variables = tabulate_variables(frames, _find_variables(described))
    spans = name_stimuli(_name_by_images(spans, images), variables, options, source)
    _note_unnamed(spans, images, source)
    return spans, images


def _find_frames(spans: Sequence[TrialSpan], messages: Sequence[Message]) -> Sequence[TrialSpan]:
    """Return the time whose messages describe each span: its TRIALID's, if it has its own."""
    ids_ms = [t_ms for t_ms, text in messages if text.upper().startswith("TRIALID")]
    places = [bisect_right(ids_ms, span.start_ms) - 1 for span in spans]
    if -1 in places or len(set(places)) < len(places):
        return [
            TrialSpan(*ends_ms) for ends_ms in pairwise([*(span.start_ms for span in spans), inf])
        ]
    ids_ms.append(inf)
    return [TrialSpan(ids_ms[place], ids_ms[place + 1]) for place in places]


def _select(frames: Sequence[TrialSpan], messages: Sequence[Message]) -> list[Message]:
    """Leave out the messages between frames. They describe trials that were not chosen."""
    starts_ms = [frame.start_ms for frame in frames]
    return [
        (t_ms, text)
        for t_ms, text in messages
        if (place := bisect_right(starts_ms, t_ms) - 1) < 0 or t_ms < frames[place].end_ms
    ]


def _find_variables(messages: Sequence[Message]) -> Iterator[Variable]:
    labels: list[str] = []
    for t_ms, text in messages:
        if found := _VARIABLE.match(text):
            yield t_ms, found[1], found[2].strip('"')
        elif (found := _LISTS.match(text)) and found[1] == "LABELS":
            labels = found[2].split()
        elif found and len(values := found[2].split()) == len(labels):
            yield from ((t_ms, *pair) for pair in zip(labels, values, strict=True))


def _assign_images(frames: Sequence[TrialSpan], messages: Sequence[Message]) -> list[Images]:
    """Return each frame's images. As variables do, they look ahead if the first comes early."""
    loaded, starts_ms = list(find_images(messages)), [frame.start_ms for frame in frames]
    places = [bisect_right(starts_ms, t_ms) - 1 for t_ms, _ in loaded]
    looks_ahead = bool(places) and places[0] < 0 and places[-1] < len(frames) - 1
    images: list[dict[ShownImage, None]] = [{} for _ in frames]
    for place, (_, image) in zip(places, loaded, strict=True):
        if place + looks_ahead >= 0:
            images[place + looks_ahead][image] = None
    return [list(own) for own in images]


def _name_by_images(spans: Sequence[TrialSpan], images: Sequence[Images]) -> Sequence[TrialSpan]:
    if any(len(own) > 1 for own in images):
        return spans
    return [
        # With --trial-start "!V IMGLOAD", the rest of that message is no name for the trial.
        replace(span, stimulus=own[0].name, trial="" if own[0].name in span.trial else span.trial)
        if own
        else span
        for span, own in zip(spans, images, strict=True)
    ]


def _note_unnamed(spans: Sequence[TrialSpan], images: Sequence[Images], source: str) -> None:
    unnamed = sum(not span.stimulus for span in spans)
    if unnamed == len(spans) and any(images):
        add_note(
            f"{source} loads several images in one trial, so none is taken for its stimulus. If "
            'they were shown in turn, give --trial-start "!V IMGLOAD". If a variable names the '
            "stimulus, give --column stimulus=NAME."
        )
    elif 0 < unnamed < len(spans):
        add_note(
            f"{source}: {unnamed} of the {len(spans)} trials name no image, so they count as time "
            "between trials. --all keeps their gaze."
        )
