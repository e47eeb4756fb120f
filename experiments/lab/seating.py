"""Getting a participant into the tracker's view, before its stream can be checked."""

from dataclasses import replace

from experiments.protocol.settings import Protocol
from experiments.session import screens
from experiments.session.devices import Devices
from experiments.session.frame_loop import SILENT_MS
from experiments.session.head_position import advise_head_position
from highlighter.display.base import BLANK
from highlighter.errors import InputError
from highlighter.operator_view.base import STOP_KEY, Status
from highlighter.progress import announce

_FLOWING_MS = 500.0
_LONGEST_GAP_MS = 100.0
_ADVICE = (
    "The session begins when the tracker sees the eyes. Seat the participant, or check the cable."
)


def guide_into_view(devices: Devices, protocol: Protocol, participant: str) -> None:
    """Show the head guide until samples flow. Some trackers send none while they see no eyes."""
    announce("Waiting until the tracker sees the participant. To stop, press Escape.")
    tracker, display, operator = devices.tracker, devices.display, devices.operator
    screen, words, texts = display.screen, protocol.calibration.text, protocol.screen_texts
    status = Status(participant, "Seating", alert=_ADVICE, background_grey=protocol.background_grey)
    # The samples of the present run, which has had no gap, came between the first two times.
    first_ms = last_ms = heard_ms = devices.clock()
    while last_ms - first_ms < _FLOWING_MS:
        head = tracker.head()
        advice = advise_head_position(head, screen, texts)
        shapes = screens.draw_head_guide(screen, texts, words, head, advice)
        if not operator.is_open:
            shapes += screens.draw_keys(screen, texts, {STOP_KEY: texts.stop})
        display.sketch(shapes)
        display.flip()
        samples, now_ms = tracker.poll(), devices.clock()
        operator.tell(replace(status, has_focus=display.has_focus))
        operator.frame(BLANK, None, shapes, samples)
        if STOP_KEY in display.keys([STOP_KEY]) + operator.keys():
            fault = (
                "The session was stopped before it began, since the tracker sent no gaze. Seat the "
                "participant in front of it, and check its cable and, if it needs one, its licence."
            )
            raise InputError(" ".join([fault, *tracker.notices()]))
        if samples:
            last_ms = heard_ms = now_ms
        elif now_ms - last_ms > _LONGEST_GAP_MS:
            first_ms = last_ms = now_ms
        if now_ms - heard_ms > SILENT_MS and not tracker.has_answered():
            tracker.reconnect()
    operator.tell(replace(status, activity="Checking the tracker", alert=""))
