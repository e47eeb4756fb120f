"""The training itself, block by block."""

import pandas as pd

from analysis.stats.inference import find_critical_t

COURSE = {
    "cues": "Cues per trial",
    "trial_s": "Viewing time (s)",
    "time_to_hit_ms": "Time to reach a cue (ms)",
    "timeouts_percent": "Timeouts (% of cues)",
}
_REPLAY_COURSE = {
    "followed_percent": "Replay followed (% of cues)",
    "lag_ms": "Lag behind the replay (ms)",
}
_PER_TRIAL = ["cues", "timeouts", "time_to_hit_ms", "replayed", "followed", "lag_ms"]


def list_measures(course: pd.DataFrame) -> dict[str, str]:
    """Return the heading of each column to show. Those of a replay need one in the study."""
    return COURSE | _REPLAY_COURSE if course["followed_percent"].notna().any() else COURSE


def average_blocks(training: pd.DataFrame) -> pd.DataFrame:
    """Return the mean of the participants' means, each with the `_margin` of its 95% interval.

    `step` counts the blocks on through several cued phases.
    """
    if training.empty:
        return pd.DataFrame()
    keys = ["condition", "step", "phase", "block"]
    order = pd.Series(pd.factorize(training["phase"])[0], training.index)
    trials = training.astype(dict.fromkeys(_PER_TRIAL, float)).assign(
        step=training.groupby([order, "block"]).ngroup() + 1, trial_s=training["duration_ms"] / 1000
    )
    people = trials.groupby([*keys, "observer"])[[*_PER_TRIAL, "trial_s"]].mean()
    people["timeouts_percent"] = 100 * people["timeouts"] / (people["cues"] - people["replayed"])
    people["followed_percent"] = 100 * people["followed"] / people["replayed"]
    grouped = people.groupby(keys)
    table = grouped.size().to_frame("n")
    for name in COURSE | _REPLAY_COURSE:
        table[name] = grouped[name].mean()
        t = [find_critical_t(n - 1) for n in grouped[name].count()]
        table[f"{name}_margin"] = grouped[name].sem() * t
    return table.reset_index()


def tabulate_viewing_times(training: pd.DataFrame) -> pd.DataFrame:
    """Return, by condition, how long its participants saw images in training."""
    if training.empty:
        return pd.DataFrame()
    seconds = training.assign(trial_s=training["duration_ms"] / 1000)
    people = seconds.groupby(["condition", "observer"])["trial_s"].agg(["size", "mean", "sum"])
    return (
        people.groupby("condition")
        .agg(
            n=("size", "size"),
            trials=("size", "mean"),
            trial_s=("mean", "mean"),
            total_s=("sum", "mean"),
            total_sd_s=("sum", "std"),
        )
        .round({"total_sd_s": 6})  # Replays of one length differ only by rounding.
        .reset_index()
    )
