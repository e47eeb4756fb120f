"""The HDF5 file of PsychoPy's ioHub: its samples, its window and its trials."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from highlighter.errors import InputError
from highlighter.formats import hdf5
from highlighter.formats.containers import Container
from highlighter.formats.headings import expand_eyes, expand_point
from highlighter.formats.messages import TrialSpan, find_spans, label_spans
from highlighter.formats.model import SCREEN, Format, NothingToImport, RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.rows import read_frame
from highlighter.formats.trial_variables import name_stimuli, refuse_other_columns

_ROOT = "data_collection"
_SAMPLE_TABLES = ("BinocularEyeSampleEvent", "GazepointSampleEvent", "MonocularEyeSampleEvent")
_WANTED = r"session_id|filter_id|time|status|(left_|right_)?gaze_[xy]"
_WINDOWS = (  # As ioHub logs it today, and as its first examples sent it in a message.
    r"Registered Win.*'size': \D*(\d+)\D+(\d+).*?'units': '(\w+)'",
    r"Stimulus Screen.*Size \(pixels\): \D*(\d+)\D+(\d+).*CoordType: (\w+)",
)
_UNITS = {"pix": Units.PIX, "height": Units.HEIGHT, "norm": Units.NORM, "deg": Units.DEG}
_SAMPLES = Format(
    "PsychoPy ioHub HDF5",
    "samples",
    Units.PIX,
    {"t_ms": "time", "recording": "session_id"}
    | expand_eyes("{eye}_gaze_{axis}", "{eye}_status")
    | expand_point("gaze_{axis}"),
    {"time": 1000},
    {str(code): code < 2 for code in range(26)},  # Now 2 for lost; once Tobii's 0 to 4.
)


def read_file(path: Path, options: ImportOptions) -> RawGaze | None:
    with hdf5.open_hdf5(path) as file:
        if _ROOT not in file:
            return None
        refuse_other_columns(options, str(path), "ioHub")
        gaze = read_frame(_read_samples(file, str(path)), _SAMPLES, str(path))
        return _add_experiment(gaze, file, options)


FORMATS = (Container("ioHub", hdf5.SIGNATURE, read_file, hdf5.SUFFIXES),)


def _read_samples(file: Any, source: str) -> pd.DataFrame:
    tables = [_read_dataset(file, f"events/eyetracker/{name}", _WANTED) for name in _SAMPLE_TABLES]
    samples = max(tables, key=len)
    if samples.empty:
        raise NothingToImport(
            f"{source} is an ioHub file with no eye samples. In the experiment, start the "
            "tracker's recording, and keep its sample events among those that are saved."
        )
    # An event filter saves its own copy of each sample.
    samples = samples[samples["filter_id"] == samples["filter_id"].min()]
    samples = samples.sort_values(["session_id", "time"], kind="stable")
    status = samples["status"].to_numpy()
    # With two eyes, the tens are the left's and the units the right's.
    of_eyes = [np.where(status, 2, 0)] * 2 if "gaze_x" in samples else divmod(status, 10)
    return pd.DataFrame(samples.assign(left_status=of_eyes[0], right_status=of_eyes[1]))


def _add_experiment(gaze: RawGaze, file: Any, options: ImportOptions) -> RawGaze:
    """Add the window's size and units, the sessions' names and the trials."""
    messages = _read_dataset(file, "events/experiment/MessageEvent", "session_id|time|text")
    logged = _read_dataset(file, "events/experiment/LogEvent", "text")
    texts = "\n".join([*logged.get("text", []), *messages.get("text", [])])
    window = next(filter(None, (re.search(pattern, texts) for pattern in _WINDOWS)), None)
    units, runs = window[3] if window else None, gaze.runs.copy()
    if not options.units and units not in _UNITS:
        cause = f"has gaze in '{units}'" if units else "does not say its window's units"
        raise InputError(
            f"{gaze.source} {cause}. Give --units pix, height, norm or deg, as the experiment's "
            "window had. For cm, give --units deg, and the pixels in 1 cm as --px-per-deg."
        )
    if window and "'useRetina': True" not in texts:  # There the gaze is in other, larger pixels.
        runs[SCREEN] = float(window[1]), float(window[2])
    if runs["recording"].nunique() > 1:
        sessions = _read_dataset(file, "session_meta_data", "session_id|code")
        codes = dict(zip(sessions["session_id"].astype(str), sessions["code"], strict=True))
        runs["observer"] = runs["recording"].map(codes).fillna(runs["recording"])

    spans = []
    for session in runs["recording"].unique():
        own = messages[messages["session_id"] == int(session)] if len(messages) else messages
        timed = [(float(row["time"]) * 1000, row["text"]) for row in own.to_dict("records")]
        marked = find_spans(timed, options, gaze.source)
        marked = _apply_conditions(marked, file, int(session), options, gaze.source)
        spans += [replace(span, recording=session) for span in marked]
    return label_spans(replace(gaze, runs=runs, units=_UNITS.get(units or "", Units.PIX)), spans)


def _apply_conditions(
    spans: list[TrialSpan], file: Any, session: int, options: ImportOptions, source: str
) -> list[TrialSpan]:
    """Take times and images from the table of condition variables, where there is one."""
    names = list(file[_ROOT].get("condition_variables", []))
    table = _read_dataset(file, f"condition_variables/{names[-1]}") if names else pd.DataFrame()
    table = table.rename(columns=str.lower)
    table = table.loc[:, ~table.columns.duplicated()]
    if "session_id" in table:
        table = table[table["session_id"].astype(str) == str(session)]
    is_chosen = options.trial_start or options.trial_end
    if {"trial_start", "trial_end"} <= set(table) and len(table) and not is_chosen:
        times_ms = table[["trial_start", "trial_end"]].astype(float).to_numpy() * 1000
        spans = [TrialSpan(start, end) for start, end in times_ms]
    return name_stimuli(spans, table, options, source)


def _read_dataset(file: Any, name: str, wanted: str = ".*") -> pd.DataFrame:
    table = file[_ROOT].get(name)
    if table is None or not len(table):
        return pd.DataFrame()
    fields = [field for field in table.dtype.names if re.fullmatch(wanted, field)]
    rows = table.fields([field for field in fields if not table.dtype[field].shape])[:]
    return pd.DataFrame(
        {
            field: np.char.decode(rows[field], "utf-8", "replace")
            if rows.dtype[field].kind == "S"
            else rows[field]
            for field in rows.dtype.names
        }
    )
