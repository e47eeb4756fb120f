import numpy as np
import pytest

from stimuli.fit import fit
from stimuli.stimulus import Landmark, Stimulus


def test_a_stimulus_that_fits_is_not_touched():
    stimulus = Stimulus("a", np.zeros((50, 80), np.uint8), ())
    assert fit(stimulus, (80, 50)) is stimulus
    assert fit(stimulus, (800, 500)) is stimulus


def test_landmarks_stay_on_what_they_mark():
    pixels = np.zeros((1050, 1680), np.uint8)
    pixels[880:920, 1480:1520] = 200
    stimulus = Stimulus("a", pixels, (Landmark("core", 1500, 900),), 840, True, 42)
    small = fit(stimulus, (1366, 768))
    assert small.size_px == (1229, 768)
    y, x = np.mgrid[:768, :1229] + 0.5
    centre = np.average(x, weights=small.pixels), np.average(y, weights=small.pixels)
    assert (small.landmarks[0].x, small.landmarks[0].y) == pytest.approx(centre, abs=0.05)
    assert (small.split_x, small.px_per_deg) == pytest.approx((1229 / 2, 42 * 768 / 1050))
    assert (small.name, small.match, small.landmarks[0].kind) == ("a", True, "core")


def test_a_thin_colour_strip_keeps_a_row():
    small = fit(Stimulus("a", np.zeros((1, 900, 3), np.uint8), ()), (100, 100))
    assert (small.pixels.shape, small.split_x, small.px_per_deg) == ((1, 100, 3), None, None)
