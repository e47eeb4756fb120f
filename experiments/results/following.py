"""How closely a participant followed the cues that were replayed to them."""

from dataclasses import dataclass

import pandas as pd

_CUE = ["trial", "attempt", "step", "cue"]
_EVENTS = ["cue_shown", "cue_replayed", "cue_hit", "cue_timeout"]


@dataclass(frozen=True)
class Following:
    replayed: int
    followed: int  # Those of the replayed cues that were hit.
    lag_ms: float | None  # The median time from such a cue's first flip to its hit.


def tabulate_cues(events: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each cue: the time of each event, and how long it took to be hit.

    That is `to_hit_ms` for a cue that waited, and `lag_ms` for a replayed one.
    """
    firsts = events.drop_duplicates([*_CUE, "event"])
    times_ms = firsts.pivot(index=_CUE, columns="event", values="t_ms").reindex(columns=_EVENTS)
    return times_ms.assign(
        to_hit_ms=times_ms["cue_hit"] - times_ms["cue_shown"],
        lag_ms=times_ms["cue_hit"] - times_ms["cue_replayed"],
    )


def measure_following(events: pd.DataFrame) -> Following:
    if not (events["event"] == "cue_replayed").any():
        return Following(0, 0, None)
    cues = tabulate_cues(events)
    lags_ms = cues["lag_ms"].dropna()
    lag_ms = float(lags_ms.median()) if len(lags_ms) else None
    return Following(int(cues["cue_replayed"].count()), len(lags_ms), lag_ms)
