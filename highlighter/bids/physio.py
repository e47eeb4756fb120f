"""A run's samples: a file for each eye, and one for their mean."""

import re

import numpy as np
import pandas as pd

from highlighter.aliases import Floats
from highlighter.bids.files import (
    JsonObject,
    describe_column,
    format_numbers,
    write_json,
    write_numbers,
)
from highlighter.bids.run import Run
from highlighter.bids.terms import (
    CYCLOPEAN,
    EYETRACK,
    NOMINAL_RATE,
    OMITTED,
    ON_SCREEN,
    TIMESTAMP,
    X,
    Y,
)
from highlighter.bids.timing import RegularRows
from highlighter.eyes import select_eye_px
from highlighter.notes import notes_for
from highlighter.recording.model import list_rows
from highlighter.recording.old_formats import complete_steps
from highlighter.tracking.driver import describe_tracker

add_note = notes_for(__name__)

RECORDINGS = {"left": "recording-eye1", "right": "recording-eye2", "both": "recording-eye3"}

_SIDES = ("left", "right")
_MOST_SLIP_MS = 250.0  # Late stamps, and the rounding of gaps to whole rows, give far less.
# What the first three columns say already.
_REPEATS = re.compile(r"launch|t_ms|time|system_time_stamp|(gaze_)?[xy]|gaze_point_.*")
# By ioHub's EyeTrackerConstants.
_IOHUB_PUPILS = {77: ("diameter", "mm"), 71: ("diameter", "arbitrary"), 70: ("area", "arbitrary")}

Signals = dict[
    str, tuple[Floats, JsonObject]
]  # Each column's values, and its entry in the sidecar.


def find_recorded_eyes(run: Run) -> list[str]:
    """Return the eyes that get a file. Fixations are found in the last."""
    if not len(run.gaze):
        return []
    left, right = (select_eye_px(run.gaze, side) for side in _SIDES)
    tracker = describe_tracker(run.launch.tracker)
    if tracker.may_give_one_point and np.array_equal(left, right, equal_nan=True):
        return ["both"]
    seen = [side for side in _SIDES if np.isfinite(select_eye_px(run.gaze, side)).any()]
    return seen if len(seen) == 1 else [*_SIDES, "both"]


def write_physio(run: Run, eyes: list[str]) -> None:
    rows = RegularRows.from_times(run.gaze[:, 0], run.launch.tracker_rate_hz)
    if rows.open_gaps:
        add_note(
            f"{run.folder.name}, run {run.launch.number}: time jumps by hours, so "
            f"{rows.open_gaps} of its gaps are not filled with rows. Take each row's time from "
            "the column timestamp."
        )
    changes = _list_rate_changes(run)
    if changes or (rows.slip_ms > _MOST_SLIP_MS and not rows.open_gaps):
        add_note(
            f"{run.folder.name}, run {run.launch.number}: the tracker's rate changed, so one "
            "SamplingFrequency does not describe all of its rows. Take each row's time from the "
            "column timestamp."
        )
    origin = "The run's first sample"
    if run.is_dated:
        origin += f", at t_ms = {run.origin_ms:.3f} in the recording"
    timestamp = describe_column(
        "When the sample was captured. An omitted sample has a row of n/a and a time in between.",
        "s",
    ) | {"Origin": origin}
    # Rounded times would tip a filter's ties, so the fixations would differ from the study's.
    seconds = format_numbers(run.to_seconds(rows.t_ms), is_exact=True)
    for eye in eyes:
        signals = _list_gaze_signals(run, eye)
        if eye in _SIDES or len(eyes) == 1:
            signals |= _list_extra_signals(run.recording.samples, eye if eye in _SIDES else "left")
        columns = {TIMESTAMP: seconds}
        columns |= {
            name: format_numbers(rows.spread(values)) for name, (values, _) in signals.items()
        }
        write_numbers(columns, run.make_path(f"{RECORDINGS[eye]}_physio.tsv.gz"))
        is_mean = eye == "both" and len(eyes) > 1
        sidecar = {
            "TaskName": run.task,
            "PhysioType": EYETRACK,
            "RecordedEye": eye if eye in _SIDES else CYCLOPEAN,
            "SampleCoordinateSystem": ON_SCREEN,
            "SamplingFrequency": round(rows.rate_hz, 6),
            NOMINAL_RATE: run.launch.tracker_rate_hz,
            "SamplingFrequencyChanges": changes or None,
            "MaximalTimestampDeviation": round(rows.slip_ms / 1000, 6),
            # After a change of rate, the rows of n/a are no count of what was omitted.
            OMITTED: None if changes else len(rows.t_ms) - len(run.gaze),
            "UnfilledGaps": rows.open_gaps or None,
            "StartTime": 0,
            "RawDataFilters": "Mean of the eyes; one stands in for two" if is_mean else None,
            **_describe_device(run),
            **_describe_calibration(run, eye),
            "Columns": list(columns),
            TIMESTAMP: timestamp,
            **{name: entry for name, (_, entry) in signals.items()},
        }
        write_json(sidecar, run.make_path(f"{RECORDINGS[eye]}_physio.json"))


def _list_rate_changes(run: Run) -> list[JsonObject]:
    """Return the first step at each new rate. The change came in the calibration before it."""
    steps = complete_steps(run.recording)
    changed = steps[steps["tracker_rate_hz"].diff().fillna(0) != 0]
    return [
        {"Onset": round(run.to_seconds(onset_ms), 6), NOMINAL_RATE: rate_hz}
        for onset_ms, rate_hz in zip(changed["onset_ms"], changed["tracker_rate_hz"], strict=True)
    ]


def _list_gaze_signals(run: Run, eye: str) -> Signals:
    x, y = select_eye_px(run.gaze, eye).T
    return {
        X: (
            x,
            describe_column("Gaze, rightwards from the screen's left edge.", "pixel"),
        ),
        Y: (
            y,
            describe_column("Gaze, downwards from the screen's top edge.", "pixel"),
        ),
    }


def _list_extra_signals(samples: pd.DataFrame, side: str) -> Signals:
    """Return the pupil's size, and the tracker's other fields on this eye or on neither."""
    fields: dict[str, Floats] = {
        name.removeprefix(f"{side}_"): samples[name].to_numpy(np.float64)
        for name in samples.columns
        if name.startswith(f"{side}_") or not name.startswith(_SIDES)
    }
    # A field is all NaN if only another launch had it, and all 0 if ioHub does not support it.
    fields = {
        name: values
        for name, values in fields.items()
        if not _REPEATS.fullmatch(name) and np.nan_to_num(values).any()
    }
    signals: Signals = {}
    if pupil := _find_pupil_field(fields):
        name, measure, units = pupil
        size = fields.pop(name)
        entry = describe_column(f"The pupil's {measure}.", units)
        signals["pupil_size"] = np.where(size > 0, size, np.nan), entry
    as_sent = describe_column("As the tracker sent it, in its own units.")
    return signals | {name: (values, as_sent) for name, values in fields.items()}


def _find_pupil_field(fields: dict[str, Floats]) -> tuple[str, str, str] | None:
    """Return the field that has the pupil's size, what it measures, and its units."""
    if "pupil_diameter" in fields:
        return "pupil_diameter", "diameter", "mm"
    for code, (measure, units) in _IOHUB_PUPILS.items():
        for name in ("pupil_measure1", "pupil_measure2"):
            if name in fields and code in fields.get(f"{name}_type", ()):
                return name, measure, units
    return None


def _describe_device(run: Run) -> JsonObject:
    tracker = describe_tracker(run.launch.tracker)
    details = run.launch.tracker_details
    versions = {
        "firmware": details.get("firmware_version"),
        "runtime": details.get("runtime_version"),
        "SDK": details.get("sdk_version"),
        "ioHub": details.get("iohub_class"),
    }
    return {
        "Manufacturer": tracker.name_maker(details),
        "ManufacturersModelName": tracker.exported_model or details.get("model"),
        "DeviceSerialNumber": details.get("serial_number"),
        "SoftwareVersions": ", ".join(f"{name} {v}" for name, v in versions.items() if v),
    }


def _describe_calibration(run: Run, eye: str) -> JsonObject:
    """Return the fields on calibration. The errors are those at the validation dots."""
    attempts = list_rows(run.recording.calibrations, "kind", "decision")
    if not attempts:  # It is not a count of 0: old recordings did not store calibrations.
        return {}
    targets = list_rows(
        run.recording.targets, "kind", "calibration", "eye", "x", "y", "accuracy_deg"
    )
    done = [a for a in attempts if a["kind"] == "calibration" and a["decision"] != "interrupted"]
    dots = dict.fromkeys((t["x"], t["y"]) for t in targets if t["kind"] == "calibration")
    counted = set(run.validations["calibration"])
    errors_deg = pd.Series(
        [t["accuracy_deg"] for t in targets if t["calibration"] in counted and t["eye"] == eye],
        dtype=float,
    )
    fields: JsonObject = {
        "CalibrationCount": len(done),
        "AverageCalibrationError": errors_deg.mean(),
        "MaximalCalibrationError": errors_deg.max(),
    }
    if dots:
        fields["CalibrationType"] = f"{len(dots)}-point"
        fields["CalibrationPosition"] = list(dots)
        fields["CalibrationUnit"] = "pixel"
    return fields
