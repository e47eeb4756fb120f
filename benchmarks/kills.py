"""Sessions killed with SIGKILL at random moments, and then opened, resumed and scored."""

import shutil
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random
from subprocess import Popen

from benchmarks.timing import command_cost, show, show_load
from experiments.results.study_scores import score_sessions
from experiments.study.folder import Study
from tests.support import crashes
from tests.support.studies import make_study

SESSIONS = 200
_AIMS = ("start", "calibration", "trial", "between", "anywhere", "build", "trial", "build stage")
_TWICE_EVERY, _COMMANDS_EVERY = 5, 41
_BUILD_MS = 80  # About what this session's file takes.


def _moment(aim, whole, random):
    """Choose a moment of the launch that `whole` ends with."""
    last = f"launch == {whole.launches['launch'].max()}"
    trials = whole.steps.query(last).groupby("trial").agg({"onset_ms": "min", "offset_ms": "max"})
    onsets_ms, offsets_ms = trials.T.to_numpy()
    end_ms = offsets_ms[-1]
    dots_ms = whole.targets.query(last)[["onset_ms", "offset_ms"]].to_numpy()
    spans_ms = {
        "start": [(0, 1000)],
        "calibration": [(0, onsets_ms[0]), *dots_ms],
        "trial": list(zip(onsets_ms, offsets_ms, strict=True)),
        "between": [
            span
            for span in zip(offsets_ms, onsets_ms[1:], strict=False)
            if span[1] - span[0] < 1000
        ],
        "anywhere": [(0, end_ms)],
        "build": [(end_ms, end_ms + _BUILD_MS)],
    }
    if aim == "build stage":
        return random.choice(crashes.BUILD_STAGES)
    return random.uniform(*random.choice(spans_ms[aim] or spans_ms["anywhere"]))


def _kill(study, seed, aim, random):
    whole = crashes.unharmed(study, seed)
    status, messages, last_ms = crashes.strike(study, seed, _moment(aim, whole, random), Popen.kill)
    assert status == -9, messages
    return crashes.loss_ms(crashes.kept(study), whole, last_ms)


def _use_commands(study):
    command_cost("status", study.folder)
    if (crashes.kept(study).steps["shows"] == "image").any():
        (path,) = study.list_recordings()
        first = crashes.kept(study).steps.query("shows == 'image'")["trial"].iloc[0]
        command_cost("replay", path, "--trial", first, "--width-px", 400)
        command_cost("score", study.folder)


def _session(template, seed):
    """Return each kill's loss, the count of broken trials, and the fault if there was one."""
    study, random = Study(shutil.copytree(template, template.with_name(f"{seed}"))), Random(seed)
    losses_ms = []
    try:
        losses_ms.append(_kill(study, seed, _AIMS[seed % len(_AIMS)], random))
        if seed % _TWICE_EVERY == 0 and crashes.kept(study).unfinished_trials:
            losses_ms.append(_kill(study, seed, random.choice(_AIMS), random))
        if seed % _COMMANDS_EVERY == 2:
            _use_commands(study)
        recording = crashes.resume(study, seed)
        crashes.assert_scores_leave_out_broken_trials(recording, score_sessions(study).trials)
    except Exception:
        return losses_ms, 0, f"Seed {seed}: {traceback.format_exc()}"
    return losses_ms, Counter(recording.trials["status"])["interrupted"], ""


def run(folder, sessions=SESSIONS):
    (home := folder.with_name("kills")).mkdir()
    template = make_study(home / "template", protocol="quick").folder
    with ProcessPoolExecutor(3) as pool:  # A victim mostly waits for real time to pass.
        results = pool.map(partial(_session, template), range(sessions))
        losses_ms, broken, faults = zip(*results, strict=True)
    print(*filter(None, faults), sep="\n", end="")
    losses_ms, good = [loss for each in losses_ms for loss in each], faults.count("")
    met = [
        show(
            "Killed sessions that open, resume and score", f"{good} of {sessions}", not any(faults)
        ),
        show("Kills, and trials that they broke", f"{len(losses_ms)} and {sum(broken)}"),
        show("Most gaze lost (under 1 s)", f"{max(losses_ms):.0f} ms", max(losses_ms) < 1000),
    ]
    show_load()
    return all(met)
