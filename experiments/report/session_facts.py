"""What the report is told about one session, apart from its fixations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.report.study.roster import LaunchFacts, SessionFacts
from experiments.report.visit_facts import gather_visit_facts
from experiments.results.following import tabulate_cues
from experiments.results.recorded_session import RecordedSession
from experiments.results.simulated_learning import read_learning
from experiments.study.manifest import Manifest
from highlighter.recording.calibrations import HALFWAY, OVERRULED
from highlighter.recording.launches import read_launches
from highlighter.recording.model import COMPLETED, REAL, SKIPPED, Recording
from highlighter.recording.old_formats import complete_steps
from highlighter.tracking.driver import SIMULATED_TRACKER

_ATTEMPT = ["trial", "attempt"]


def tabulate_training(recording: Recording) -> pd.DataFrame:
    """Return one row for each completed trial with cues, or with their time and no cues."""
    trials = recording.trials[recording.trials["status"] == COMPLETED]
    cues = tabulate_cues(recording.events).groupby(_ATTEMPT)
    figures = cues.agg(
        cues=("cue_shown", "size"),
        timeouts=("cue_timeout", "count"),
        time_to_hit_ms=("to_hit_ms", "median"),
        replayed=("cue_replayed", "count"),
        followed=("lag_ms", "count"),
        lag_ms=("lag_ms", "median"),
    )
    counts = ["cues", "timeouts", "replayed", "followed"]
    steps = recording.steps[recording.steps["shows"] == "image"]
    steps = steps.assign(duration_ms=steps["offset_ms"] - steps["onset_ms"])
    table = (
        trials.loc[trials["scanpath_of"] != "", ["phase", "block", "stimulus", *_ATTEMPT]]
        .join(figures, on=_ATTEMPT)
        .fillna(dict.fromkeys(counts, 0))
        .astype(dict.fromkeys(counts, int) | {"time_to_hit_ms": float, "lag_ms": float})
        .merge(steps.groupby(_ATTEMPT, as_index=False)[["duration_ms"]].sum())
    )
    session = recording.session
    return table.assign(observer=session["participant"], condition=session["condition"])


def gather_session_facts(session: RecordedSession, manifest: Manifest) -> SessionFacts:
    recording, verdict, validations = session.recording, session.verdict, session.validations.table
    attempts, trials = recording.calibrations, recording.trials
    calibrations = attempts[attempts["kind"] == "calibration"]
    shifts = filter(None, (each.brightness_shift for each in session.visit_verdicts.values()))
    figures = [(each.grey, each.size_deg, each.accuracy_deg) for each in shifts]
    means = pd.DataFrame(figures, columns=range(3), dtype=float).mean()  # NaN if there is none.
    shift_grey, shift_deg, shifted_accuracy_deg = means
    return SessionFacts(
        observer=session.participant,
        source=recording.session["source"],
        condition=recording.session["condition"],
        learning=read_learning(recording),
        launches=tuple(_gather_launches(recording, manifest)),
        visits=tuple(gather_visit_facts(session)),
        trials_left=verdict.trials_left,
        has_practice=any(phase.mastery for phase in session.protocol.phases.values()),
        left_early=bool(((trials["status"] == SKIPPED) & (trials["kind"] == "stimulus")).any()),
        calibrations=len(calibrations),
        was_calibrated_halfway=HALFWAY in set(calibrations["reason"]),
        overruled_validations=int((attempts["decision"] == OVERRULED).sum()),
        accuracy_deg=validations["accuracy_deg"].mean(),
        rms_s2s_deg=validations["rms_s2s_deg"].mean(),
        shift_grey=shift_grey,
        shift_deg=shift_deg,
        shifted_accuracy_deg=shifted_accuracy_deg,
        cues=verdict.cues,
        timeouts=verdict.timeouts,
        replayed=verdict.following.replayed,
        followed=verdict.following.followed,
        lag_ms=verdict.following.lag_ms or np.nan,
        dropped_frames=verdict.dropped_frames,
        faults=tuple(verdict.faults),
    )


def _gather_launches(recording: Recording, manifest: Manifest) -> Iterator[LaunchFacts]:
    source, stated = recording.session["source"], manifest.screen
    dots = recording.targets[recording.targets["kind"] == "calibration"]
    steps = complete_steps(recording)
    for number, launch in read_launches(recording).items():
        screen, details, rate_hz = launch.screen, launch.tracker_details, launch.tracker_rate_hz
        own = recording.select_launches([number])
        samples, flips = own.samples, own.flips
        step_rates_hz = steps["tracker_rate_hz"][steps["launch"] == number]
        # Every launch in a window is checked first, and only a simulation can do without one.
        is_checked = number in set(recording.checks["launch"])
        # A session may have been run before the rig was stated, unless it was real and tracked.
        width_cm, distance_cm = screen.width_cm, screen.distance_cm
        is_as_stated = (width_cm, distance_cm) == (stated.width_cm, stated.distance_cm)
        had_stated_rig = is_as_stated or (source == REAL and rate_hz > 0)
        yield LaunchFacts(
            observer=recording.session["participant"],
            source=source,
            tracker=launch.tracker,
            rates_hz=tuple(filter(None, dict.fromkeys([rate_hz, *step_rates_hz]))),
            model=str(details.get("model", "")),
            firmware_version=str(details.get("firmware_version", "")),
            sdk_version=str(details.get("sdk_version", "")),
            eyes=tuple(eye for eye in ("left", "right") if samples[f"{eye}_x"].notna().any()),
            was_calibrated_on_our_dots=number in set(dots["launch"]),
            delay_ms=_measure_delay_ms(samples, flips),
            has_window=is_checked or launch.tracker != SIMULATED_TRACKER,
            screen=screen,
            is_screen_measured=manifest.screen_measured and had_stated_rig,
            refresh_hz=launch.refresh_hz,
            chin_rest=launch.chin_rest,
            lighting=launch.lighting,
            highlighter_version=launch.software.get("highlighter", ""),
            psychopy_version=launch.software.get("psychopy-lib", ""),
        )


def _measure_delay_ms(samples: pd.DataFrame, flips: pd.DataFrame) -> float:
    """Return the median time from a sample to the first flip that had seen it."""
    first_flip = np.searchsorted(flips["samples_seen"], np.arange(len(samples)), side="right")
    is_seen = first_flip < len(flips)
    delays_ms = flips["t_ms"].to_numpy()[first_flip[is_seen]] - samples["t_ms"].to_numpy()[is_seen]
    return float(np.median(delays_ms)) if len(delays_ms) else np.nan
