"""The responses in a recording, with a row for each trial."""

import pandas as pd

from highlighter.recording.model import (
    ANSWER,
    CLICK,
    COMPLETED,
    PLAIN_KEY,
    RATING,
    Recording,
    list_rows,
)
from highlighter.recording.old_formats import complete_trials, read_group

_TRIAL = ["phase", "set", "block", "trial", "attempt", "stimulus", "truth"]
_ATTEMPT = ["trial", "attempt"]
_VALUES = {RATING: ["rating"], CLICK: ["click_x", "click_y"]}


def tabulate_answers(recording: Recording) -> pd.DataFrame:
    """Return the rows of `tabulate_responses` that have a true answer."""
    rows = tabulate_responses(recording)
    return rows[rows["truth"] != ""].reset_index(drop=True)


def has_responses(recording: Recording) -> bool:
    """Say quickly whether `tabulate_responses` can have any row."""
    trials = list_rows(complete_trials(recording.trials), "trial", "kind", "truth")
    responded = {r["trial"] for r in list_rows(recording.responses, "trial", "step") if r["step"]}
    return any(t["kind"] == "stimulus" and (t["truth"] or t["trial"] in responded) for t in trials)


def tabulate_responses(recording: Recording) -> pd.DataFrame:
    """Return a row for each trial that has a response or asked for one, without the practice.

    The first answer counts even if its trial broke off, because the participant may have seen the
    feedback before a second one. Where time ran out, `response` is empty. `truth` is as it stood on
    the day: `experiments.results.corrections` brings it up to date.
    """
    session, trials = recording.session, complete_trials(recording.trials)
    trials = trials[trials["kind"] == "stimulus"]
    responses = recording.responses
    responses = responses[responses["step"] > 0].merge(trials[_ATTEMPT])
    given = responses.loc[responses["asked"] == ANSWER, [*_ATTEMPT, "answer", "rt_ms"]]
    attempts = trials.merge(given, how="left")
    attempts["response"] = attempts["answer"].fillna("").astype(str)
    rows = _choose_attempts(attempts, responses)
    table = rows[[*_TRIAL, "response"]].assign(correct=mark_correct(rows), rt_ms=rows["rt_ms"])
    # A repeat supplies what the break cut off, but not if the participant changed their answer.
    alike = attempts.merge(rows[["trial", "response"]])
    table = table.join(_tabulate_other_responses(responses.merge(alike[_ATTEMPT])), on="trial")
    person = {
        "observer": session["participant"],
        "source": session["source"],
        "group": read_group(recording),
        "condition": session["condition"],
    }
    return table.assign(**person)[[*person, *table.columns]].reset_index(drop=True)


def mark_correct(rows: pd.DataFrame) -> "pd.Series[float]":
    """Return 1 or 0 for each `response`, and NaN where there is none."""
    return (rows["response"] == rows["truth"]).astype(float).where(rows["response"] != "")


def _choose_attempts(attempts: pd.DataFrame, responses: pd.DataFrame) -> pd.DataFrame:
    """Keep each trial's first attempt that was answered or completed, or else has any response."""
    has_response = pd.MultiIndex.from_frame(attempts[_ATTEMPT]).isin(
        pd.MultiIndex.from_frame(responses[_ATTEMPT])
    )
    is_whole = (attempts["response"] != "") | (attempts["status"] == COMPLETED)
    # Someone who stopped before the question did not let its time run out.
    has_truth = attempts["truth"] != ""
    is_asked = attempts["trial"].isin(responses.loc[responses["asked"] != PLAIN_KEY, "trial"])
    settled = attempts[is_whole & (has_truth | attempts["trial"].isin(responses["trial"]))]
    begun = attempts[has_response & (is_asked | ~has_truth)]
    return pd.concat([settled, begun]).drop_duplicates("trial").sort_values("trial")


def _tabulate_other_responses(responses: pd.DataFrame) -> pd.DataFrame:
    """Return each trial's first rating, click and plain keys, with `trial` as the index."""
    first = responses.drop_duplicates(["trial", "step"]).set_index("trial")
    columns: dict[str, pd.Series] = {}
    for asked, names in _VALUES.items():
        own = first[first["asked"] == asked]
        columns |= {name: own[name] for name in names}
        if len(own):
            columns[f"{asked}_rt_ms"] = own["rt_ms"]
    for step, own in first[first["asked"] == PLAIN_KEY].groupby("step"):
        columns |= {f"step{step}_key": own["key"], f"step{step}_rt_ms": own["rt_ms"]}
    return pd.DataFrame(columns)
