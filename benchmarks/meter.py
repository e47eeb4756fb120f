"""The CPU time of frames, threads and processes, taken alike for our loop and for PsychoPy's."""

import threading
import time
from collections import Counter

import numpy as np
import psutil

REFRESH_HZ = 60


class Meter:
    def __init__(self):
        self._frames = []  # The main thread's CPU before the flip and in it, and the wall time.
        self._since_s = self._woke_s = 0.0
        self._first = None

    def flip(self, flip, counts=True):
        before_s = time.thread_time()
        flip()
        after_s = time.thread_time()
        if counts and self._first is None:
            self._first = time.perf_counter(), _others_cpu_s()
        elif counts:
            wall_s = time.perf_counter() - self._woke_s
            self._frames.append((before_s - self._since_s, after_s - before_s, wall_s))
        # A virtual screen has no refresh to wait for, and flat out the caches would flatter us.
        time.sleep(-time.perf_counter() % (1 / REFRESH_HZ))
        self._woke_s = time.perf_counter()
        self._since_s = time.thread_time()

    def figures(self):
        """Call it while the other threads and processes are still alive."""
        (first_s, first_cpu_s), now_s = self._first, time.perf_counter()
        work_ms, flip_ms, wall_ms = 1000 * np.transpose(self._frames)
        return {
            "frames": len(work_ms),
            "rate_hz": REFRESH_HZ / np.ceil(wall_ms * REFRESH_HZ / 1000).mean(),
            "work_ms": np.percentile(work_ms, [50, 99]).tolist(),
            "whole_ms": np.percentile(work_ms + flip_ms, [50, 99]).tolist(),
            "shares": {
                name: (cpu_s - first_cpu_s[name]) / (now_s - first_s)
                for name, cpu_s in _others_cpu_s().items()
            },
        }


def _others_cpu_s():
    cpu_s = Counter()
    for thread in threading.enumerate():
        cpu_s[thread.name] += time.clock_gettime(time.pthread_getcpuclockid(thread.ident))
    cpu_s["children"] = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return cpu_s
