import math
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from experiments.results.study_scores import score_sessions
from experiments.session.interruptions import Stopped
from experiments.simulation.sessions import simulate_session
from highlighter import InputError, score_fixations
from highlighter.recording.model import REAL
from highlighter.trackers.mouse import MouseTracker
from tests.support import oracles
from tests.support.studies import run_with, stop_at


def looking(gaze_px_at):
    return lambda d: replace(d, tracker=MouseTracker(lambda: gaze_px_at(d.clock()), d.clock))


def test_a_known_gaze_gets_the_score_of_the_equations(study_with):
    study = study_with()
    run_with(study, looking(lambda t_ms: (620.0, 475.0)))
    results = score_sessions(study, "roads2016")
    assert results.fixations[["x", "y"]].drop_duplicates().to_numpy().tolist() == [[500, 400]]
    assert results.fixations["duration_ms"].between(2950, 3001).all()
    assert len(results.scores) == 4
    for score in results.scores.itertuples():
        trials = results.trials[
            (results.trials["phase"] == score.phase) & (results.trials["set"] == score.set)
        ]
        fixations = trials[["stimulus"]].assign(x=500.0, y=400.0)
        assert score.llr == pytest.approx(
            oracles.llr(fixations, study.reference, study.stimuli), abs=1e-9
        )


@pytest.mark.parametrize(
    ("gaze_px", "reason"),
    [((math.nan, math.nan), "of samples invalid"), ((10.0, 10.0), "off the stimulus")],
)
def test_a_bad_trial_is_dropped_with_its_partner(study_with, gaze_px, reason):
    study = study_with()
    run_with(study, looking(lambda t_ms: gaze_px if 4000 < t_ms < 6000 else (620.0, 475.0)))
    results = score_sessions(study)
    pre, post = results.dropped.to_dict("records")
    assert reason in pre["reason"]
    assert post["reason"] == "the same image was dropped in the phase pre"
    assert pre["stimulus"] == post["stimulus"]
    assert results.dropped["llr"].isna().all()
    assert results.scores["trials"].sum() == 4
    assert pre["stimulus"] not in set(results.fixations["stimulus"])


def test_an_interrupted_attempt_is_listed_and_its_repeat_counts(study_with):
    study = study_with()
    with pytest.raises(Stopped):
        run_with(study, stop_at(9000))
    assert score_sessions(study).dropped["reason"].tolist() == [
        *("the same image was not run in the phase post", "interrupted"),
        *["not run"] * 4,
    ]
    simulate_session(study, "p")
    results = score_sessions(study)
    assert results.dropped["reason"].tolist() == ["interrupted"]
    assert results.scores["trials"].sum() == 6


def test_the_fixations_that_are_written_give_the_same_scores(study_with):
    study = study_with()
    for code in ("007", "8"):
        simulate_session(study, code)
    results = score_sessions(study)
    again = score_fixations(results.fixations, study.reference, study.stimuli).table
    both = pd.merge(results.scores, again, on=["observer", "phase", "set"])
    assert len(both) == 8
    assert both["expertise_x"].tolist() == pytest.approx(both["expertise_y"].tolist())


def test_rehearsals_count_only_until_there_is_a_real_session(study_with):
    study = study_with()
    simulate_session(study, "practice")
    assert score_sessions(study).provenance.startswith("Sessions: 1 simulated and no real ones.")
    study.reference = study.reference.drop(columns="source")
    study.manifest = study.manifest.model_copy(update={"screen_measured": True})
    run_with(study, lambda devices: devices, "P01", REAL)
    results = score_sessions(study)
    assert set(results.scores["observer"]) == {"P01"}
    assert results.provenance == "Sessions: 1 real. Reference: recorded. Filter: default."


def test_a_copied_or_damaged_recording_is_named(study_with):
    study = study_with()
    simulate_session(study, "p")
    copy = shutil.copy(study.recording_path("p"), study.recording_path("p - Copy"))
    with pytest.raises(InputError, match="two recordings of 'p'"):
        score_sessions(study)
    copy.write_bytes(copy.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"p - Copy\.h5 cannot be read"):
        score_sessions(study)
