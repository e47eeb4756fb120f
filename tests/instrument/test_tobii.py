import sys

import numpy as np
import pytest

from highlighter import InputError
from highlighter.trackers import tobii
from highlighter.trackers.base import GAZE_COLUMNS
from tests import fake_tobii


@pytest.fixture
def native():
    native = fake_tobii.install()
    native.reset()
    return native


def test_gaze_arrives_in_screen_pixels_with_all_that_was_sent(native):
    device = tobii.Tobii()
    with device.streaming((1920, 1200)) as tracker:
        tracker.poll()
        native.deliver(fake_tobii.gaze_data(16_667, left=(0.25, 0.75), right=None))
        native.deliver(fake_tobii.gaze_data(33_333) | {"left_gaze_point_validity": 0})
        first, second = tracker.poll()
        assert tracker.poll() == []
    assert native.deliver is None
    np.testing.assert_array_equal(first[:5], (16.667, 480, 900, np.nan, np.nan))
    np.testing.assert_array_equal(second[:5], (33.333, np.nan, np.nan, 480, 600))
    sent = dict(zip(GAZE_COLUMNS + tracker.info.extra_columns, first, strict=True))
    assert sent["device_time_stamp"] == 1_700_000_000_016_667
    assert sent["right_gaze_origin_in_user_coordinate_system_z"] == 635
    assert (tracker.info.rate_hz, device.display_width_cm) == (60, 51.7)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"serials": []}, "No Tobii was found"),
        ({"serials": ["SIM-1", "SIM-2"]}, "Several .* SIM-1, simulated SIM-2"),
        ({"statuses": {"subscribe_to": 201}}, "EyeTrackerLicenseError"),
        ({"statuses": {"get_display_area": 204}}, "EyeTrackerConnectionFailedError"),
        ({"on_subscribe": lambda: None}, "sends no gaze"),
    ],
)
def test_a_device_that_cannot_record_is_explained(native, monkeypatch, fault, message):
    monkeypatch.setattr(tobii, "FIRST_SAMPLE_TIMEOUT_S", 0.05)
    vars(native).update(fault)
    with pytest.raises(InputError, match=message), tobii.Tobii().streaming((1920, 1200)):
        pass


def test_without_the_sdk_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "tobii_research", None)
    with pytest.raises(InputError, match=r'pip install "\.\[lab\]"'):
        tobii.Tobii()
