"""The usual way to cue by gaze: PsychoPy's stimuli, and ioHub asked on every frame."""

import math
import socket

from PIL import Image

from benchmarks.meter import Meter

FRAMES = 1500
_SETTLING_FRAMES = 60


def plain_loop(image_path):
    from psychopy import visual
    from psychopy.iohub import launchHubServer

    window = visual.Window(fullscr=True, units="pix", color="black", checkTiming=False)
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {"name": "tracker", "runtime_settings": {"sampling_rate": 50}}
    devices = {"eyetracker.hw.mouse.EyeTracker": settings}
    hub = launchHubServer(window=window, udp_port=port, **devices)
    try:
        tracker = hub.getDevice("tracker")
        tracker.setRecordingState(True)
        pixels = Image.open(image_path)
        image = visual.ImageStim(window, pixels, size=pixels.size, interpolate=False)
        cue = visual.GratingStim(window, tex=None, mask="gauss", size=80, pos=(99, 99), color="red")
        meter, events, hits, cue_px = Meter(), 0, 0, tuple(cue.pos)
        for frame in range(-_SETTLING_FRAMES, FRAMES):
            gaze_px = tracker.getLastGazePosition()
            events += len(tracker.getEvents()) * (frame >= 0)
            hits += gaze_px is not None and math.dist(gaze_px, cue_px) < 50
            image.draw()
            cue.draw()
            meter.flip(window.flip, counts=frame >= 0)
        return meter.figures() | {"events_per_frame": events / FRAMES}
    finally:
        hub.quit()
        window.close()
