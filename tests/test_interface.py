"""The stable names: what they make of plain input, and how they refuse bad input."""

import math
import subprocess
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from PIL import Image

import analysis
import experiments
import highlighter
from analysis import analyse_readers, analyse_training
from highlighter import GazeCue, InputError, Tracker, TrackerInfo
from highlighter.clock import read_system_clock_ms
from highlighter.processes import make_python_command
from highlighter.tracking import own
from tests.support.paths import ROOT
from tests.support.studies import run_with
from tests.support.training_tables import make_scores

SCORES = make_scores({"incongruent": 3, "novice": 4, "expert": 5}, {"expert": 1}, sets=["trained"])


class Scripted(Tracker):
    def __init__(self, *samples, **info):
        self.info = TrackerInfo(**{"kind": "Acme", "rate_hz": 60} | info)
        self.poll = lambda: samples


def polled(*samples, **info):
    return own.Adapter(Scripted(*samples, **info), nullcontext).poll()


def test_the_manual_lists_each_public_name_and_importing_them_loads_no_library():
    page = (ROOT / "docs/reference/functions.md").read_text(encoding="utf-8")
    for package in (highlighter, analysis, experiments):
        for name in package.__all__:
            assert getattr(package, name).__name__ == name
            assert f"`{package.__name__}.{name}`" in page
    code = "import highlighter, analysis, experiments; sys.exit('numpy' in sys.modules)"
    assert subprocess.run(make_python_command(code)).returncode == 0


def test_scores_alone_are_tested_against_the_novices_cues():
    plain = SCORES[["observer", "condition", "phase", "expertise"]].assign(source="simulated")
    wide = plain.pivot(index=["condition", "observer"], columns="phase", values="expertise")
    change = wide["post"] - wide["pre"]
    findings = analyse_training(plain)
    assert findings.summary["verdict"] == "effect"
    expected = scipy.stats.ttest_ind(change["expert"], change["novice"])
    assert findings.summary["effect"]["p"] == pytest.approx(expected.pvalue)
    assert findings.between["control"].tolist() == ["novice", "incongruent"]
    assert "simulated" in findings.cautions[0]


def test_an_own_trackers_samples_become_plain_floats_in_order():
    first = np.float32([1, 2, 3, 4, 5])
    tracker = own.Adapter(
        Scripted(first, first, (0, 1, 1, 1, 1), (2, None, 7, math.inf, 9)), nullcontext
    )
    samples = tracker.poll()
    np.testing.assert_array_equal(samples, [first, [2, *[math.nan] * 4]])
    assert {type(value) for sample in samples for value in sample} == {float}
    assert "went back" in tracker.notices()[0]


def test_the_makers_calibration_runs_with_our_window_aside_and_is_validated(study_with):
    calls = []

    def plugged_in(devices):
        maker = Scripted()
        maker.poll, maker.clock_ms = devices.tracker.poll, devices.clock
        maker.calibrate = lambda: calls.append("calibrate")
        return replace(
            devices, tracker=own.Adapter(maker, lambda: nullcontext(calls.append("hide")))
        )

    recording = run_with(study_with(), plugged_in)
    fitted = recording.calibrations.query("kind == 'calibration'")
    assert calls == ["hide", "calibrate"] * len(fitted)
    assert fitted["accuracy_deg"].iloc[0] < 1


def cue_on(image="image.png", points_px=((5, 5),), px_per_deg=40, size=(50, 50), **settings):
    win = SimpleNamespace(callOnFlip=None, size=size)
    return GazeCue(win, image, points_px, px_per_deg, **settings)


def renamed(**names):
    return SCORES.replace({"condition": names})


READS = pd.DataFrame({"reader": "r", "image": ["a", "b"], "response": ["x", "y"], "truth": "x"})
CLUSTERS = pd.DataFrame({"image": ["a", "b"], "cluster": 1})
FAULTS = {
    "Give a pandas DataFrame": lambda: highlighter.score_fixations([1], SCORES, SCORES),
    "`seed` is -1": lambda: highlighter.score_fixations(SCORES, SCORES, SCORES, seed=-1),
    "`px_per_deg` is 'forty'": lambda: highlighter.detect_fixations(SCORES, "forty"),
    "Give a path": lambda: highlighter.load_recording(None),
    "no condition 'expert'": lambda: analyse_training(renamed(expert="cued")),
    "could be the control": lambda: analyse_training(renamed(novice="rest")),
    "cannot be the control": lambda: analyse_training(SCORES, control="expert"),
    "several rows for": lambda: analyse_training(pd.concat([SCORES, SCORES])),
    "in several conditions": lambda: analyse_training(
        pd.concat([SCORES, renamed(expert="a", novice="b", incongruent="c")])
    ),
    "both pre and post": lambda: analyse_training(SCORES.query("phase == 'pre'")),
    "has none of expertise": lambda: analyse_training(SCORES.iloc[:, :4]),
    "mix real sessions": lambda: analyse_training(SCORES.assign(source=["real", "mouse"] * 12)),
    "answers in The table": lambda: analyse_readers(READS, CLUSTERS, positive="z"),
    "Give a psychopy.visual.Window": lambda: GazeCue(None, "image.png", [(5, 5)], 40),
    "no image at": lambda: cue_on("missing.png"),
    "off the image": lambda: cue_on(points_px=[(-5, 5)]),
    "one .x, y. or more": lambda: cue_on(points_px=(5, 5)),
    "Did you mean 'colour_rgb'": lambda: cue_on(color_rgb=(0, 0, 255)),
    "the window only 9x9": lambda: cue_on(size=(9, 9)),
    "an instance of your subclass": lambda: experiments.record_session("s", "P01", Scripted),
    "`participant` is 1": lambda: experiments.record_session("s", 1, Scripted()),
    "True or False": lambda: experiments.record_session("s", "p", Scripted(), rehearsal="no"),
    "is not a study": lambda: experiments.record_session("s", "P01", Scripted()),
    "`info` is None": lambda: experiments.record_session("s", "P01", Tracker()),
    "names are taken": lambda: polled(kind="Tobii"),
    "`rate_hz` is 0": lambda: polled(rate_hz=0),
    "new and distinct": lambda: polled(extra_columns=("t_ms",)),
    "a number for t_ms, left_x": lambda: polled((1, 2, 3)),
    "off the tracker's `clock_ms`": lambda: polled((1e15, 1, 1, 1, 1)),
    "have `clock_ms` read": lambda: own.require_one_clock([5000, 5001]),
    "`clock_ms` counted": lambda: own.require_fine_clock(lambda: read_system_clock_ms() / 1000),
    "ticks only every": lambda: own.require_fine_clock(
        lambda: read_system_clock_ms() // 15.6 * 15.6
    ),
}


@pytest.mark.parametrize("words", FAULTS)
def test_bad_arguments_get_a_message(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (20, 20)).save("image.png")
    with pytest.raises(InputError, match=words):
        FAULTS[words]()
