"""All that happened in a run, as one table in order of time."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import tomlkit
from numpy.typing import ArrayLike

from highlighter.bids.files import (
    Columns,
    JsonObject,
    describe_column,
    drop_unknown,
    format_rows,
    split_columns,
    write_json,
    write_rows,
)
from highlighter.bids.run import Run
from highlighter.bids.terms import SESSION_SOURCE, SOFTWARE
from highlighter.recording.model import STEP_KEY

_ATTEMPT = ("trial", "attempt")
_KINDS = {
    "trial": "An attempt at a trial, from its first step to its last.",
    "text": "A step that shows words.",
    "form": "A step that shows a question of a form. The entry is not exported.",
    "cross": "A step that shows a cross at the screen's centre.",
    "blank": "A step that shows nothing.",
    "image": "A step that shows the whole image.",
    "left": "A step that shows the image up to split_x.",
    "right": "A step that shows the image from split_x on.",
    "response": "A key was pressed, or the image was clicked.",
    "cue_shown": "A cue appeared.",
    "cue_replayed": "A cue of a replay appeared. It does not wait for gaze, and cannot time out.",
    "cue_dark": "It went dark in its flashing.",
    "cue_lit": "It lit up again.",
    "cue_hit": "The sample with which gaze had rested on it long enough; in a replay, perhaps "
    "just after it had gone.",
    "cue_timeout": "It was not looked at in time.",
    "cue_removed": "It was taken away.",
    "drift": "The end of a cross, and where gaze had rested.",
    "calibration": "The start of a calibration, with the result of its validation.",
    "validation": "The start of a validation alone, with its result.",
    "calibration_target": "While gaze on a calibration dot was collected; a row for each eye.",
    "validation_target": "While gaze on a validation dot was measured; a row for each eye.",
    "log": "A pause, an operator's choice, or a report from the tracker.",
}
COLUMNS = {
    "onset": describe_column("From the run's first sample, as is the samples' timestamp.", "s"),
    "duration": describe_column("It is n/a where no end was recorded.", "s"),
    "trial_type": describe_column("The kind of event.", levels=_KINDS),
    "trial": describe_column("The trial's number in the session."),
    "attempt": describe_column("A trial that broke off is repeated, perhaps in the next run."),
    "step": describe_column(
        "The step's number in its trial; 0 is the notice that the session goes on."
    ),
    "status": describe_column("Whether that attempt was completed or interrupted."),
    "phase": describe_column("The protocol's phase."),
    "block": describe_column("The block within the phase."),
    "set": describe_column("The stimulus's set, such as trained or transfer."),
    "stimulus": describe_column("The stimulus's name."),
    "scanpath_of": describe_column(
        "The stimulus on which the cued scanpath was made or predicted."
    ),
    "match": describe_column("Whether the two prints of the stimulus are of the same source."),
    "stim_file": describe_column("The image, shown pixel for pixel on the background."),
    "image_left_px": describe_column("The image's left edge on the screen.", "pixel"),
    "image_top_px": describe_column("The image's top edge on the screen.", "pixel"),
    "split_x": describe_column(
        "Where the right print begins, from the image's left edge.", "pixel"
    ),
    "ended_by": describe_column(
        "What ended the step: time, key, click, gaze, cues, operator, participant or silence."
    ),
    "key": describe_column("The key that was pressed."),
    "answer": describe_column("What that key meant, in a judgement."),
    "asked": describe_column("What the step asked for: an answer, a rating, a click or any key."),
    "rating": describe_column("The level that was chosen on the protocol's scale, from 1."),
    "truth": describe_column(
        "The right answer to the trial's judgement, with any later correction."
    ),
    "response_time": describe_column("From the onset of the step to the key or the click.", "s"),
    "cue": describe_column("The cue's number in its step."),
    "x": describe_column("Rightwards from the screen's left edge.", "pixel"),
    "y": describe_column("Downwards from the screen's top edge.", "pixel"),
    "x_deg": describe_column("Gaze, rightwards from the cross.", "deg"),
    "y_deg": describe_column("Gaze, downwards from the cross.", "deg"),
    "calibration": describe_column("The number of the calibration or validation in its run."),
    "reason": describe_column("Why it was made."),
    "decision": describe_column("What came of it."),
    "distance_cm": describe_column("From the eyes to the screen's centre, by the tracker.", "cm"),
    "target": describe_column("The dot's number."),
    "eye": describe_column("The eye that the figures are of: left, right, or both for their mean."),
    "samples_used": describe_column("How many samples of that dot the tracker's calibration used."),
    "accuracy_deg": describe_column("The angle between the dot and the mean gaze.", "deg"),
    "rms_s2s_deg": describe_column("The RMS of the steps between samples.", "deg"),
    "std_deg": describe_column("The standard deviation of gaze.", "deg"),
    "data_loss": describe_column("The share of the expected samples that were not valid."),
    "message": describe_column("The words shown, why a validation failed, or what was logged."),
}


def write_events(run: Run, stimuli: pd.DataFrame) -> None:
    """Write events.tsv. `stimuli` has `stimulus`, `stim_file`, and perhaps `match`, `split_x`."""
    lines, onsets = [], []
    for kind, part in _list_event_tables(run, stimuli):
        onset_ms = part["onset_ms"].astype(np.float64)
        duration_ms = np.asarray(part.get("offset_ms", np.nan), np.float64) - onset_ms
        onsets.append(run.to_seconds(onset_ms))
        kinds = np.broadcast_to(np.array(kind, object), len(onset_ms))
        timed = part | {"onset": onsets[-1], "duration": duration_ms / 1000, "trial_type": kinds}
        lines += format_rows(timed, list(COLUMNS), exact="onset")
    order = np.argsort(np.concatenate(onsets), kind="stable").tolist()
    write_rows([lines[row] for row in order], list(COLUMNS), run.make_path("events.tsv"))
    write_json(_make_sidecar(run) | COLUMNS, run.make_path("events.json"))


def _list_event_tables(run: Run, stimuli: pd.DataFrame) -> Iterator[tuple[ArrayLike, Columns]]:
    """Yield each kind of event, and its rows with `onset_ms`. Ties keep this order."""
    recording, by_name = run.recording, stimuli.set_index("stimulus")
    trials, steps = split_columns(recording.trials), split_columns(recording.steps)
    trials |= split_columns(by_name.filter(["match"]).reindex(trials["stimulus"]))
    steps |= split_columns(by_name.filter(["split_x", "stim_file"]).reindex(steps["stimulus"]))
    steps = _join(steps, trials, ["launch", *_ATTEMPT])
    attempts = _list_keys(steps, _ATTEMPT)
    last_rows = {attempt: row for row, attempt in enumerate(attempts)}
    first_rows = {attempt: row for row, attempt in reversed([*enumerate(attempts)])}
    firsts = [first_rows[attempt] for attempt in last_rows]
    spans = {name: steps[name][firsts] for name in (*trials, "onset_ms")}
    yield "trial", spans | {"offset_ms": steps["offset_ms"][[*last_rows.values()]]}

    texts = {
        (trial["number"], number): step["scene"]["text"]
        for trial in run.plan
        for number, step in enumerate(trial["steps"], start=1)
    }
    words = [texts.get(each, "") for each in _list_keys(steps, ["trial", "step"])]
    yield steps["shows"], steps | {"message": np.array(words, object)}

    context = {name: steps[name] for name in (*STEP_KEY, *trials, "image_left_px", "image_top_px")}
    cues, keys, drift = (
        _join(_add_onsets(table), context, list(STEP_KEY))
        for table in (recording.events, recording.responses, recording.drift)
    )
    yield cues["event"], cues | _place_on_screen(cues, "x", "y")
    keys["response_time"] = keys["rt_ms"] / 1000
    yield "response", keys | _place_on_screen(keys, "click_x", "click_y")
    yield "drift", drift

    tried, targets = split_columns(recording.calibrations), split_columns(recording.targets)
    yield tried["kind"], tried | {"onset_ms": tried["t_ms"], "message": tried["fault"]}
    yield [f"{kind}_target" for kind in targets["kind"]], targets
    log = _add_onsets(recording.log)
    entries = [": ".join(filter(None, each)) for each in _list_keys(log, ["event", "detail"])]
    yield "log", log | {"message": np.array(entries, object)}


def _list_keys(table: Columns, names: Sequence[str]) -> list[tuple[Any, ...]]:
    return list(zip(*(table[name].tolist() for name in names), strict=True))


def _join(table: Columns, other: Columns, key: Sequence[str]) -> Columns:
    """Give each row the columns of its one partner in `other`. A row that has none is dropped."""
    places = {found: row for row, found in enumerate(_list_keys(other, key))}
    partners = np.array([places.get(own, -1) for own in _list_keys(table, key)], np.intp)
    is_kept = partners >= 0
    partners = partners[is_kept]
    kept = {name: values[is_kept] for name, values in table.items()}
    return kept | {name: values[partners] for name, values in other.items()}


def _place_on_screen(table: Columns, x: str, y: str) -> Columns:
    return {"x": table[x] + table["image_left_px"], "y": table[y] + table["image_top_px"]}


def _add_onsets(table: pd.DataFrame) -> Columns:
    columns = split_columns(table)
    return columns | {"onset_ms": columns["t_ms"], "offset_ms": columns["t_ms"]}


@lru_cache(maxsize=1)  # Each of a study's recordings holds the same text.
def _read_settings(protocol: str) -> JsonObject:
    return tomlkit.parse(protocol).unwrap()  # Its comments are private.


def _make_sidecar(run: Run) -> JsonObject:
    launch, session = run.launch, run.recording.session
    software = launch.software
    width_px, height_px = launch.screen.size_px
    width_m = launch.screen.width_cm / 100
    protocol = _read_settings(session["protocol"])
    phases = protocol["phases"]
    instructions = [  # From the plan, since a condition can have its own.
        trial["steps"][0]["scene"]["text"]
        for trial in run.plan
        for labels in [trial["labels"]]
        if labels["kind"] == "message" and labels["phase"] and not labels["block"]
    ]
    presentation = {
        "ScreenDistance": round(launch.screen.distance_cm / 100, 6),
        "ScreenSize": [round(width_m, 6), round(width_m * height_px / width_px, 6)],
        "ScreenResolution": [width_px, height_px],
        "ScreenOrigin": ["top", "left"],
        "ScreenRefreshRate": round(launch.refresh_hz, 3),
        "HeadStabilization": {"yes": "chin rest", "no": "none"}.get(launch.chin_rest),
        "SoftwareName": SOFTWARE,
        "SoftwareVersion": software["highlighter"],
        "OperatingSystem": software["system"],
    }
    return {
        "TaskName": run.task,
        "TaskDescription": f"Viewing images, in the phases {', '.join(phases)}. See Protocol.",
        "Instructions": "\n\n".join(instructions),
        SESSION_SOURCE: session["source"],
        "StimulusPresentation": drop_unknown(presentation),
        "RoomLighting": launch.lighting,
        "Libraries": software,
        "Protocol": protocol,
    }
