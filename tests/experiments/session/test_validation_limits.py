"""What the operator is told on the day is what the verdict says later."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.results.verdict import find_validation_faults
from experiments.session.attempt import VALIDATION_PLACES, Attempt, TargetGaze, scale_to_screen
from highlighter.geometry import Screen
from highlighter.recording.model import make_table

SCREEN = Screen()
DOTS = st.tuples(st.floats(0, 0.6), st.floats(0, 1.2))  # The loss, and the error over the mark.


def validate(dots, max_error_deg, rate_hz, distance_share, *, omits):
    attempt = Attempt(max_error_deg, stated_distance_cm=SCREEN.distance_cm)
    attempt.distance_cm = distance_share * SCREEN.distance_cm
    t_ms = np.arange(0, 700, 1000 / rate_hz)
    for at_px, (loss, error) in zip(scale_to_screen(VALIDATION_PLACES, SCREEN), dots, strict=True):
        gaze_px = np.add(at_px, (error * max_error_deg * SCREEN.px_per_deg, 0))
        samples = np.column_stack([t_ms, np.tile(gaze_px, (len(t_ms), 2))])
        lost = round(loss * len(t_ms))
        samples[:lost, 1:] = math.nan
        sent = samples[lost:] if omits else samples
        attempt.validated.append(TargetGaze.measure(at_px, (0, 700), sent, SCREEN, rate_hz))
    return attempt


def judge_stored(attempt):
    row = {"launch": 1, "calibration": 1, "before_trial": 1, "fault": attempt.fault}
    row |= {"distance_cm": attempt.distance_cm, **attempt.average_quality("both")._asdict()}
    stored = make_table("calibrations", [row]).assign(screen_distance_cm=SCREEN.distance_cm)
    return list(find_validation_faults(stored, is_real=True))


@settings(max_examples=120)
@given(
    dots=st.lists(DOTS, min_size=4, max_size=4),
    max_error_deg=st.sampled_from([0.5, 1, 1.5, 3, 10]),
    rate_hz=st.sampled_from([30, 33, 60, 120]),
    distance_share=st.sampled_from([math.nan, 0.89, 0.91, 1, 1.09, 1.11]),
    omits=st.booleans(),
)
def test_a_validation_that_passed_never_fails_the_verdict(
    dots, max_error_deg, rate_hz, distance_share, omits
):
    attempt = validate(dots, max_error_deg, rate_hz, distance_share, omits=omits)
    assert attempt.fault or not judge_stored(attempt)


def test_each_limit_fails_both_the_validation_and_the_verdict():
    good = validate([(0.2, 0.9)] * 4, 3, 60, 1.09, omits=True)
    assert (good.fault, judge_stored(good)) == ("", [])
    for attempt, shown, judged in (
        (validate([(0.3, 0)] * 4, 1, 60, 1, omits=True), "data loss is 31%", "eyes were lost"),
        (validate([(0, 2)] * 4, 1, 60, 1, omits=False), "The average error is", "error was over"),
        (
            validate([(0, 0)] * 4, 1, 60, 1.2, omits=False),
            "76 cm from the screen",
            "stated distance",
        ),
    ):
        (fault,) = judge_stored(attempt)
        assert shown in attempt.fault
        assert judged in fault
