"""Who sees which words between trials, whose keys count, and the repair of a calibration."""

import re
from dataclasses import replace

import pytest

from experiments.lab.seating import guide_into_view
from experiments.protocol.files import parse_protocol
from experiments.protocol.screen_texts import ENGLISH
from experiments.session import screens
from experiments.session.attempt import Attempt
from experiments.session.interruptions import Stopped
from highlighter.display.shapes import LEFT_EYE, RIGHT_EYE, Disc, Label, Line
from highlighter.errors import InputError
from highlighter.geometry import Screen
from highlighter.tracking.calibration import Fit
from tests.support import tour
from tests.support.studies import Assistant, assisted, run_with

HEAD_ADVICE = {"well_placed", "eyes_not_seen", "sit_lower", "sit_higher"} | {
    f"move_{where}" for where in ("closer", "back", "left", "right")
}


def note_texts(display):
    """Return a set that gains every text that the participant's display is given."""
    texts, draw, sketch = set(), display.draw, display.sketch

    def noting_draw(scene, lit):
        texts.add(scene.text)
        draw(scene, lit)

    def noting_sketch(shapes):
        texts.update(shape.text for shape in shapes if isinstance(shape, Label))
        sketch(shapes)

    display.draw, display.sketch = noting_draw, noting_sketch
    return texts


def take_out(texts, shown):
    """Return which of the texts were shown, and the words that remain without them."""
    found, rest = set(), "|".join(shown)
    for text in sorted(filter(None, texts), key=len, reverse=True):
        rest, count = re.subn(tour.make_pattern(text), "|", rest)
        found |= {text} if count else set()
    return found, set(re.findall(r"[^\W\d]{2,}", rest))  # One letter is a key.


@pytest.mark.parametrize("has_view", [False, True])
def test_a_german_session_shows_the_participant_only_the_protocols_words(study_with, has_view):
    study, seen = study_with(tour.write_german_protocol()), {}
    protocol = study.protocol

    class Idle(Assistant):
        is_open = has_view

    def change(devices):
        devices = tour.add_guide(devices, protocol, has_view=has_view)
        seen.update(guide=devices.operator, shown=note_texts(devices.display))
        idle = Idle(lambda _: iter(()), devices)
        guide_into_view(replace(devices, operator=idle), protocol, "p")  # Before the session.
        assert idle.status.title == "p" and protocol.calibration.text in idle.text
        return devices

    recording = run_with(study, change, traits=tour.STEADY)
    assert seen["guide"].is_done
    found, strays = take_out(protocol.texts, seen["shown"])
    assert strays == set()
    english = parse_protocol('based_on = "expert"', "expert")
    assert found & set(english.texts) <= {"ESC"}

    names = {name for name, text in protocol.screen_texts if text in found}
    assert names == (HEAD_ADVICE if has_view else set(dict(ENGLISH)))
    assert recording.calibrations["fault"][0].startswith(
        "The tracker's own words. The tracker keeps"
    )


def test_the_session_falls_back_to_one_screen_when_the_view_dies(study_with):
    class Watching(Assistant):
        is_open = True

    def script(me):
        shown = note_texts(me.devices.display)
        yield from me.sees("CTRL+G: accept")
        assert "One moment, please." in shown and ENGLISH.good not in shown
        me.is_open = False
        yield from me.sees("SPACE: accept")
        assert ENGLISH.good in shown
        yield from me.presses("r")  # The plain keys work now, and so do those with Ctrl.
        yield from me.presses("escape", "ctrl+y")

    with pytest.raises(Stopped):
        run_with(study_with(), lambda devices: replace(devices, operator=Watching(script, devices)))


def test_with_one_monitor_a_first_escape_shows_until_the_trial_ends(study_with):
    def script(me):
        yield from me.until(lambda: me.lit == 0)
        yield from me.presses("escape")
        assert me.scene.cues_px
        while me.scene.cues_px:
            assert "To stop sooner, press Escape again" in me.text
            yield
        yield from me.sees("Stop the session?")
        yield from me.presses("space")
        yield from me.until(lambda: me.scene.picture)
        assert "Escape" not in me.text

    recording = run_with(study_with(), assisted(script), traits=tour.STEADY)
    assert recording.log["event"].tolist() == ["stop banner shown", "stop declined"]
    assert set(recording.trials["status"]) == {"completed"}


@pytest.mark.parametrize(("points", "nearest"), [(5, [(192, 120)]), (9, [(192, 120), (192, 600)])])
def test_enter_mends_an_error_in_one_corner(study_with, points, nearest):
    collected = []

    def off_until_redone(devices):
        tracker, screen = devices.tracker, devices.display.screen
        poll, collect = tracker.poll, tracker.calibrator.collect
        tracker.calibrator.collect = lambda at_px: collected.append(at_px) or collect(at_px)
        tracker.poll = lambda: [
            tour.shift_top_left(sample, screen, 2.7 if collected.count((192, 120)) < 2 else 0)
            for sample in poll()
        ]
        return devices

    def script(me):
        yield from me.sees("The error at one point is 2.")
        yield from me.presses("return")
        yield from me.sees("Good.")
        assert "ENTER" not in me.text  # A result that passes has nothing marked.

    study = study_with(
        f'based_on = "quick"\ncalibration = {{ points = {points}, halfway = false }}'
    )
    recording = run_with(study, assisted(script, off_until_redone), traits=tour.STEADY)
    assert recording.calibrations["decision"].tolist()[:2] == ["redo points", "accepted"]
    assert sorted(collected[points:]) == nearest


def test_gaze_at_a_calibration_point_is_drawn_where_the_tracker_gives_it():
    screen, at_px = Screen(), (192, 120)
    fit = Fit(samples_used={at_px: (2, 0)}, gaze_px={at_px: ([(242, 120), (342, 120)], [])})
    shapes = screens.draw_review(screen, ENGLISH, Attempt(1, [at_px], fit=fit), ())
    drawn = [shape for shape in shapes if not isinstance(shape, Label)]
    *dots, line = [shape for shape in drawn if shape.rgb in (LEFT_EYE, RIGHT_EYE)]
    assert [type(shape) for shape in (*dots, line)] == [Disc, Disc, Line]
    assert line.to_px == pytest.approx((line.from_px[0] + 0.58 * 100, line.from_px[1]))


def test_a_translated_placeholder_is_refused():
    text = 'based_on = "quick"\nscreen_texts.timeouts = "{Anzahl} Flecken verpasst."'
    with pytest.raises(InputError, match=r"timeouts.*place of \{Anzahl\}. Use \{count\}"):
        parse_protocol(text, "german.toml")
