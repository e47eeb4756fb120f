"""Made-up stimuli and studies."""

from contextlib import nullcontext

import numpy as np

from experiments.creation import create_study
from experiments.protocol_files import whole_protocol_text
from experiments.session.launch import run_session
from experiments.simulation.participant import simulated_devices
from experiments.study import Manifest
from highlighter.clock import VirtualClock
from highlighter.display.headless import HeadlessDisplay
from highlighter.geometry import Screen
from stimuli.stimulus import Landmark, Stimulus


def plain_pair(number, size_px=(1680, 1050)):
    """A blank pair with a core, a delta and 60 minutiae on each side."""
    width, height = size_px
    rng = np.random.default_rng(number)
    places = rng.uniform((0.05, 0.08), (0.45, 0.92), (62, 2))
    places[:2] = rng.uniform((0.18, 0.35), (0.32, 0.65), (2, 2))
    kinds = ["core", "delta"] + ["minutia"] * 60
    landmarks = tuple(
        Landmark(kind, (x + side) * width, y * height)
        for side in (0, 0.5)
        for kind, (x, y) in zip(kinds, places, strict=True)
    )
    pixels = np.full((height, width), 255 - number, np.uint8)
    return Stimulus(f"pair_{number:02d}", pixels, landmarks, width / 2)


def make_study(folder, count=4, protocol="roads2016", seed=1, size_px=(1680, 1050), **options):
    manifest = Manifest(seed=seed, synthetic_images=True, screen_measured=False, screen=Screen())
    pairs = (plain_pair(number, size_px) for number in range(1, count + 1))
    return create_study(folder, manifest, whole_protocol_text(protocol), pairs, **options)


def run_with(study, change, participant="p", source="simulated", **options):
    """Simulate a session, on devices that `change` has altered."""
    clock = VirtualClock()
    display = HeadlessDisplay(study.manifest.screen, clock, 60)
    options = {"seed": 0, "learning": 0.5} | options
    devices = change(simulated_devices(study, participant, display=display, clock=clock, **options))
    return run_session(study, participant, source, lambda: nullcontext(devices))


def stop_at(t_ms):
    def change(devices):
        keys = devices.display.keys
        devices.display.keys = lambda wanted: ["escape"] if devices.clock() > t_ms else keys(wanted)
        return devices

    return change
