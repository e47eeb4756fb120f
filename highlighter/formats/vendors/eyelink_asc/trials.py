"""The trials of an ASC file, with the image of each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf, nan

import numpy as np

from highlighter.formats.messages import TrialSpan, find_spans, label_spans
from highlighter.formats.model import CORNER, SCREEN, SHOWN, Message, RawGaze
from highlighter.formats.names import CALIBRATION
from highlighter.formats.options import ImportOptions
from highlighter.formats.vendors.eyelink_asc.images import NOWHERE
from highlighter.formats.vendors.eyelink_asc.log import Block, Log
from highlighter.formats.vendors.eyelink_asc.stimuli import Images, find_stimuli
from highlighter.notes import notes_for

add_note = notes_for(__name__)

# Data Viewer's marks, and those of PyGaze and OpenSesame.
_MARKS = ("TRIALID", "TRIAL[ _]RESULT|TRIAL OK"), ("start_trial", "(?:stop|end)_trial")
_SHOWN = r"(?:image|picture|stim|stimulus)[ _]?"
# Many experiments send SYNCTIME as they start to record, so it comes second.
_ONSETS = rf"{_SHOWN}on(?:set)?(?![a-z])", r"(?:DISPLAY[ _]ON|SYNCTIME)(?:\s|$)"
_OFFSET = rf"(?:{_SHOWN}off(?:set)?|DISPLAY[ _]OFF|blank[ _]screen)(?![a-z])"
_OF_TRACKER = re.compile(
    r"!(CAL|CMD|MODE)|VALIDATE |DRIFTCORRECT |RECCFG |ELCL|THRESHOLDS |(GAZE|DISPLAY)_COORDS"
    r"|CAMERA_LENS|PUPIL_DATA_TYPE|TRACKER_TIME|RETRACE_INTERVAL|ENVIRONMENT "
)


def label_trials(gaze: RawGaze, log: Log, options: ImportOptions) -> RawGaze:
    """Label the trials that the messages mark, or else take each block for a trial."""
    typed = tuple(words.lower() for words in (options.trial_start, options.trial_end) if words)
    messages = [
        (t_ms, text)
        for t_ms, text in sorted(log.messages, key=lambda message: message[0])
        if not _OF_TRACKER.match(text) or text.lower().startswith(typed)
    ]
    blocks = [block for block in log.blocks if block.has_start]
    spans = find_spans(messages, options, log.source, _MARKS)
    if all(span.stimulus == CALIBRATION for span in spans):
        spans = _span_blocks(blocks)
    spans, images = find_stimuli(spans, messages, options, log.source)
    if not options.trial_start:
        spans = _start_with_recording(spans, blocks)
        spans = _narrow_to_display(spans, messages, options, log.source)
    gaze = label_spans(gaze, spans)
    if options.keep_all or options.image_at or not any(images):
        return gaze
    return _place_images(gaze, spans, images, options)


def _span_blocks(blocks: Sequence[Block]) -> list[TrialSpan]:
    """A block's last sample may have the time of its END, so a span lasts until the next block."""
    starts_ms = [block.start_ms for block in blocks]
    return [TrialSpan(*ends_ms) for ends_ms in pairwise([*starts_ms, inf])]


def _start_with_recording(spans: Sequence[TrialSpan], blocks: Sequence[Block]) -> list[TrialSpan]:
    """TRIALID often comes before a drift check, seconds ahead of the trial's first sample."""
    ends_ms, started = [block.end_ms for block in blocks], []
    for span in spans:
        place = bisect_right(ends_ms, span.start_ms)
        start_ms = blocks[place].start_ms if place < len(blocks) else -inf
        is_later = span.start_ms < start_ms < span.end_ms
        started.append(replace(span, start_ms=start_ms) if is_later else span)
    return started


def _narrow_to_display(
    spans: Sequence[TrialSpan], messages: Sequence[Message], options: ImportOptions, source: str
) -> list[TrialSpan]:
    """Cut each trial of an image to the time when that was on the screen, if messages give it."""

    def find_times_ms(pattern: str) -> list[float]:
        mark = re.compile(pattern, re.IGNORECASE)
        return [*(t_ms for t_ms, text in messages if mark.match(text)), inf]

    def find_next(times_ms: list[float], t_ms: float) -> float:
        return times_ms[bisect_left(times_ms, t_ms)]

    onsets_ms = [find_times_ms(pattern) for pattern in _ONSETS]
    offsets_ms = [inf] if options.trial_end else find_times_ms(_OFFSET)
    narrowed, late = [], 0
    for span in spans:
        following = (find_next(times_ms, span.start_ms) for times_ms in onsets_ms)
        onset_ms = next((t_ms for t_ms in following if t_ms < span.end_ms), None)
        if onset_ms is not None and (span.stimulus or options.stimulus):
            end_ms = min(find_next(offsets_ms, onset_ms + 1), span.end_ms)
            narrowed.append(replace(span, start_ms=onset_ms, end_ms=end_ms))
        else:
            narrowed.append(span)
            late += onset_ms is not None and onset_ms > span.start_ms
    if late and not options.keep_all:
        add_note(
            f"{source} names no image, so its trials are kept whole. To start them at a message "
            "such as SYNCTIME or DISPLAY_ON, name it with --trial-start."
        )
    return narrowed


def _place_images(
    gaze: RawGaze, spans: Sequence[TrialSpan], images: Sequence[Images], options: ImportOptions
) -> RawGaze:
    """Give each run the place of its stimulus, if exactly one IMGLOAD of its trial names it."""
    runs, boxes = gaze.runs.copy(), []
    images_at = {span.start_ms: own for span, own in zip(spans, images, strict=True)}
    for run in runs.to_dict("records"):
        own = [i for i in images_at.get(run["start_ms"], []) if i.is_called(run["stimulus"])]
        width, height = run[SCREEN[0]], run[SCREEN[1]]
        screen_px = (width, height) if width > 0 else options.screen_px or (nan, nan)
        boxes.append(own[0].find_box(screen_px, options) if len(own) == 1 else NOWHERE)
    runs[[*CORNER, *SHOWN]] = np.array(boxes, float)
    return replace(gaze, runs=runs)
