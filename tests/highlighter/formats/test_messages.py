"""Trials from messages, and their stimuli from variables."""

from math import inf

import pandas as pd
import pytest

from highlighter.errors import InputError
from highlighter.formats.messages import NEVER, TrialSpan, find_spans, label_spans
from highlighter.formats.model import Format, RawGaze
from highlighter.formats.options import ImportOptions, Units
from highlighter.formats.trial_variables import (
    name_stimuli,
    refuse_other_columns,
    tabulate_variables,
)

MESSAGES = [(1, "TRIALID 7"), (2, "start_trial"), (3, "trial end"), (4, "key"), (5, "trial two")]


@pytest.mark.parametrize(
    ("options", "own", "spans"),
    [
        ({}, [], [TrialSpan(2, 3)]),
        ({}, [("TRIALID", NEVER)], [TrialSpan(1, inf, trial="7")]),
        ({"trial_end": "key"}, [], [TrialSpan(2, 4)]),
        ({"trial_start": "trial ", "trial_end": "trial end"}, [], [TrialSpan(5, inf, trial="two")]),
    ],
)
def test_options_come_before_a_formats_marks_and_those_before_the_usual(options, own, spans):
    assert find_spans(MESSAGES, ImportOptions(**options), "file", own) == spans


def test_an_end_with_no_start_is_refused():
    with pytest.raises(InputError, match="--trial-end needs --trial-start"):
        find_spans([(1, "key")], ImportOptions(trial_end="key"), "file")


def test_a_fixation_is_of_the_span_of_its_recording_in_which_it_begins():
    rows = pd.DataFrame({"onset_ms": [0, 10, 20, 0, 10], "run": [0, 0, 0, 1, 1]})
    form = Format("made up", "fixations", Units.SCREEN_PX, {})
    gaze = RawGaze("file", form, form.units, rows, pd.DataFrame({"recording": ["a", "b"]}))
    spans = [TrialSpan(10, 20, "x", recording="a"), TrialSpan(0, 5, "y", recording="b")]
    gaze = label_spans(gaze, spans)
    assert gaze.runs["stimulus"][gaze.rows["run"]].tolist() == ["", "x", "", "y", ""]


def test_variables_may_be_logged_before_or_after_each_trial():
    spans = [TrialSpan(10, 20), TrialSpan(30, 40)]
    logged = [
        (5, "cue", "a.png"),
        (21, "Face", "c.png"),
        (25, "cue", "b.png"),
        (41, "Face", "d.png"),
    ]
    table = tabulate_variables(spans, logged)
    assert table.to_dict("list") == {"cue": ["a.png", "b.png"], "Face": ["c.png", "d.png"]}
    assert name_stimuli(spans, table, ImportOptions(), "file") == spans
    named = name_stimuli(spans, table, ImportOptions(columns={"stimulus": "face"}), "file")
    assert [span.stimulus for span in named] == ["c.png", "d.png"]


def test_a_format_with_fixed_columns_refuses_others():
    with pytest.raises(InputError, match="Leave out --column for x"):
        refuse_other_columns(ImportOptions(columns={"stimulus": "a", "x": "b"}), "file", "ioHub")
