"""The default filter beside pymovements' I-VT and I2MC, from positions in memory to fixations."""

import numpy as np
import pandas as pd

from benchmarks.timing import show, timed
from highlighter import detect_fixations
from tests.support.gaze import PX_PER_DEG, viewing

ROUNDS = 7


def run(_study):
    met = []
    for rate_hz, minutes in ((60, 60), (300, 60), (1000, 20)):
        samples, _ = viewing(rate_hz, 60 * minutes, noise_deg=0.02)
        what = f"{minutes} min at {rate_hz} Hz"
        met.append(_compare(what, samples, "pymovements.Gaze", _pipeline(samples, rate_hz), 3))
        met.append(_compare(what, samples, "pymovements' ivt", _bare([samples], rate_hz), 2))

    samples, _ = viewing(60, 3 * 3000, noise_deg=0.02)
    number = samples.index // 180
    samples["observer"], samples["stimulus"] = (
        np.char.mod(form, each) for form, each in (("P%02d", number // 60), ("im%d", number % 60))
    )
    trials = [rows for _, rows in samples.groupby(number)]
    what = f"{len(trials):,} trials of 3 s at 60 Hz"
    met.append(_compare(what, samples, "pymovements' ivt", _bare(trials, 60), 20))

    samples, _ = viewing(60, 60, noise_deg=0.1)
    met.append(_compare("1 min at 60 Hz", samples, "I2MC", _i2mc(samples, 60), 100))
    return all(met)


def _compare(what, samples, peer, theirs, target):
    """The two take turns, so that they meet the same load. Each one's best round counts."""
    ours_s, theirs_s = [], []
    for _ in range(ROUNDS):
        seconds, found = timed(detect_fixations, samples, PX_PER_DEG)
        ours_s.append(seconds)
        seconds, count = timed(theirs)
        theirs_s.append(seconds)
    ratio = min(theirs_s) / min(ours_s)
    is_same_work = 0.8 < count / len(found) < 1.25
    figure = f"{1000 * min(ours_s):.1f} ms, {ratio:.1f} x {peer}"
    return show(f"Fixations, {what} ({target} x)", figure, is_same_work and ratio >= target)


def _pipeline(samples, rate_hz):
    """pymovements as its tutorials use it, from pixels."""
    import polars
    import pymovements

    table = polars.from_pandas(samples.astype({"t_ms": int}))
    experiment = pymovements.Experiment(1920, 1080, 50.9, 28.6, 61, "upper left", rate_hz)

    def count():
        gaze = pymovements.Gaze(table, experiment, time_column="t_ms", pixel_columns=["x", "y"])
        gaze.pix2deg()
        gaze.pos2vel("smooth")
        gaze.detect("ivt")
        return len(gaze.events)

    return count


def _bare(trials, rate_hz):
    """Its NumPy functions, on arrays that are already split and in degrees: its quickest way."""
    from pymovements.events import ivt
    from pymovements.transforms.numpy import pos2vel

    arrays = [(t[["x", "y"]].to_numpy() / PX_PER_DEG, t["t_ms"].to_numpy(int)) for t in trials]
    return lambda: sum(
        len(ivt(pos2vel(gaze_deg, sampling_rate=rate_hz, method="smooth"), timesteps=t_ms))
        for gaze_deg, t_ms in arrays
    )


def _i2mc(samples, rate_hz):
    from I2MC import I2MC

    gaze = pd.DataFrame({"time": samples.t_ms, "average_X": samples.x, "average_Y": samples.y})
    screen = {"xres": 1920, "yres": 1080, "scrSz": [50.9, 28.6], "disttoscreen": 61}
    options = screen | {"freq": rate_hz, "missingx": np.nan, "missingy": np.nan}
    options |= {"downsamples": [2], "downsampFilter": False}
    return lambda: len(I2MC(gaze.copy(), dict(options), logging=False)[0]["startT"])
