"""What a frame costs us in the real window, and what else happens during a trial."""

import gc
import shutil
import time
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from benchmarks.timing import show
from experiments.protocol_files import whole_protocol_text
from experiments.session import lab
from experiments.study import Study
from highlighter.clock import system_clock_ms
from highlighter.display.base import BLANK
from highlighter.display.window import Window
from tests import oracles


@contextmanager
def watching(frames, slow_work):
    """For each frame with an image, note the CPU time from the last flip to this one."""
    flip, draw, state = Window.flip, Window.draw, {"since_s": 0.0, "scene": BLANK}

    def noting_draw(window, scene, lit):
        state["scene"] = scene
        draw(window, scene, lit)

    def timed_flip(window):
        if state["scene"].picture:
            frames.append(1000 * (time.thread_time() - state["since_s"]))
        flip(window)
        # A virtual screen has no refresh to wait for, and flat out the caches would flatter us.
        time.sleep(-time.perf_counter() % (1 / 60))
        state["since_s"] = time.thread_time()

    def noted(what, function):
        def call(*arguments, **options):
            slow_work.append((what, system_clock_ms()))
            return function(*arguments, **options)

        return call

    from PIL import Image
    from psychopy.visual import basevisual

    upload = basevisual.TextureMixin._createTexture
    with (
        patch.object(Window, "flip", timed_flip),
        patch.object(Window, "draw", noting_draw),
        patch.object(Image, "open", noted("decode", Image.open)),
        patch.object(basevisual.TextureMixin, "_createTexture", noted("upload", upload)),
    ):
        gc.callbacks.append(noted("collection", lambda phase, info: None))
        yield
        gc.callbacks.pop()


def run(folder):
    study = Study(shutil.copytree(folder, folder.with_name("frames")))
    protocol = whole_protocol_text("quick").replace("trained = 2", "trained = 4")
    study.protocol_path.write_text(protocol, encoding="utf-8")
    frames, slow_work = [], []
    with watching(frames, slow_work):
        recording = lab.run_in_window(study, "bench", "sim")

    trials = recording.steps.groupby("trial").agg({"onset_ms": "min", "offset_ms": "max"})
    inside = [what for what, t in slow_work if any(on <= t < off for on, off in trials.to_numpy())]
    saw_each_kind = len({what for what, _ in slow_work}) == 3
    median_ms, worst_ms = np.percentile(frames, [50, 99])
    late = oracles.flips_late(recording)
    return all(
        [
            show(f"CPU per frame, median of {len(frames)}", f"{median_ms:.2f} ms"),
            show("CPU per frame, 99th percentile (under 1 ms)", f"{worst_ms:.2f} ms", worst_ms < 1),
            show(
                "Cues removed on the flip that the rule names",
                f"{(late == 0).sum()} of {len(late)}",
                not late.any(),
            ),
            show(
                "Decodes, uploads and collections inside a trial",
                f"{len(inside)} of {len(slow_work)}",
                saw_each_kind and not inside,
            ),
        ]
    )
