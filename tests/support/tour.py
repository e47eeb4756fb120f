"""A German session in which everything goes wrong once, so that it passes every screen."""

import math
import re
import string
from concurrent.futures import Future
from dataclasses import replace

import tomlkit

from experiments.protocol.screen_texts import ENGLISH
from experiments.simulation.viewer import Traits
from highlighter.tracking.base import Head
from highlighter.tracking.calibration import Fit
from tests.support.paths import ROOT
from tests.support.studies import Assistant

STEADY = Traits(blinks_per_min=1e-6, one_eye_losses_per_min=1e-6, offset_deg=(0, 0))
STOP_KEY = "q"
_PARTICIPANTS_KEYS = {*string.ascii_lowercase, *string.digits, "space", "return"} - {STOP_KEY}


def write_german_protocol():
    """Return the manual's German protocol, cut short."""
    document = tomlkit.parse(
        (ROOT / "docs/how-to/german.toml").read_text(encoding="utf-8")
    ).unwrap()
    document |= {"based_on": "quick", "stop_key": STOP_KEY}
    document["calibration"] |= {"halfway": False, "crosses_in_a_row": 1, "timeouts_in_a_row": 1}
    document["phases"]["training"] |= {"blocks": 3, "breaks_after_blocks": [1]}
    return tomlkit.dumps(document)


def make_pattern(text):
    """Return a pattern for the text, with figures in its placeholders and no `{cause}`."""
    parts = re.split(r"\{\w+\}", text.replace("{cause}", "").strip())
    return r"[\d.,% ]+".join(map(re.escape, parts))


def _lose(sample):
    return sample[0], *[math.nan] * 4


def shift(sample, by_px):
    t_ms, left_x, left_y, right_x, right_y = sample
    return t_ms, left_x + by_px, left_y, right_x + by_px, right_y


def shift_top_left(sample, screen, by_deg):
    is_there = sample[1] < 0.35 * screen.width_px and sample[2] < 0.4 * screen.height_px
    return shift(sample, by_deg * screen.px_per_deg * is_there)


class Guide(Assistant):
    """The operator who leads the tour, with a monitor of their own or without."""

    is_open = False

    def __init__(self, devices, protocol, *, has_view):
        super().__init__(_lead, devices)
        self.is_open, self.protocol, self.is_done = has_view, protocol, False
        self.distort = lambda sample: sample
        self.is_plugged = True
        poll = devices.tracker.poll
        devices.tracker.poll = lambda: [self.distort(each) for each in poll() if self.is_plugged]

    def reads(self, name):
        pattern = make_pattern(
            getattr(ENGLISH if self.is_open else self.protocol.screen_texts, name)
        )
        yield from self.until(lambda: re.search(pattern, self.text))

    def answers(self, name, key):
        yield from self.reads(name)
        if self.is_open:
            before = self.text
            self._pressed += _PARTICIPANTS_KEYS
            yield from self.waits(100)
            assert self.text == before, "A participant's key answered for the operator."
            key = "ctrl+" + key.replace("space", "g")
        yield from self.presses(key)


def _lead(me):
    yield from _seat(me)
    yield from _fail_to_fit(me)
    yield from _fail_to_validate(me)
    yield from _interrupt_trials(me)
    me.is_done = True


def _seat(me):
    tracker, seated = me.devices.tracker, me.devices.tracker.head
    for head, name in (
        (Head(), "eyes_not_seen"),
        (Head((0.4, 0.5), (0.6, 0.5), 90), "move_closer"),
        (Head((0.4, 0.5), (0.6, 0.5), 40), "move_back"),
        (Head((0.8, 0.5), (0.95, 0.5)), "move_left"),
        (Head((0.05, 0.5), (0.2, 0.5)), "move_right"),
        (Head((0.4, 0.05), (0.6, 0.05)), "sit_lower"),
        (Head((0.4, 0.95), (0.6, 0.95)), "sit_higher"),
    ):
        tracker.head = lambda head=head: head
        yield from me.reads(name)
    tracker.head, me.is_plugged = seated, False
    yield from me.reads("no_samples")
    me.is_plugged = True
    yield from me.answers("well_placed", "space")


def _fail_to_fit(me):
    device, slow = me.devices.tracker.calibrator, Future()
    compute, device.compute = device.compute, lambda: slow
    yield from me.reads("tracker_busy")
    slow.set_result(Fit("The tracker's own words."))
    yield from me.answers("fit_failed", "r")

    slow, used = Future(), dict(compute().result().samples_used)
    used.popitem()
    slow.set_result(Fit(samples_used=used))
    yield from me.reads("points_missed")
    device.compute = compute
    yield from me.answers("points_missed", "return")


def _fail_to_validate(me):
    screen = me.devices.display.screen
    for name, distort in (
        ("eyes_lost", _lose),
        ("mean_loss", lambda sample: _lose(sample) if sample[0] % 100 < 35 else sample),
        ("mean_error", lambda sample: shift(sample, 2 * screen.px_per_deg)),
        ("noise", lambda sample: shift(sample, 1.5 * screen.px_per_deg * math.sin(sample[0] / 6))),
        ("point_error", lambda sample: shift_top_left(sample, screen, 2.7)),
    ):
        me.distort = distort
        yield from me.answers(name, "v")
    me.distort = lambda sample: sample
    tracker, seated = me.devices.tracker, me.devices.tracker.head
    tracker.head = lambda: Head((0.4, 0.5), (0.6, 0.5), 90)
    yield from me.answers("wrong_distance", "v")
    tracker.head = seated
    yield from me.answers("good", "space")


def _interrupt_trials(me):
    yield from me.until(lambda: me.scene.cross)
    me.distort = lambda sample: shift(sample, 3 * me.devices.display.screen.px_per_deg)
    yield from me.reads("drift")
    me.distort = lambda sample: sample
    yield from me.answers("drift", "a")

    yield from me.until(lambda: me.lit == 0)
    yield from me.presses("escape", "f2")
    yield from me.answers("stop_question", "space")
    yield from me.answers("paused", "space")

    yield from me.until(lambda: me.lit == 0)
    me.is_plugged = False
    me.devices.tracker.notices = iter([["The tracker's own words."], *[[]] * 10**5]).__next__
    yield from me.reads("tracker_silent")
    me.is_plugged = True
    yield from me.answers("tracker_back", "space")

    yield from me.until(lambda: me.lit == 0)
    me.distort = _lose
    yield from me.waits(7000)
    me.distort = lambda sample: sample
    yield from me.answers("timeouts", "a")

    yield from me.presses(STOP_KEY)
    yield from me.sees(me.protocol.stop_text)


def add_guide(devices, protocol, *, has_view):
    return replace(devices, operator=Guide(devices, protocol, has_view=has_view))
