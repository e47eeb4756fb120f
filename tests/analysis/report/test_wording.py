"""The kinds of fault that made a report's sentences wrong, or unfit for a paper."""

import math

import pandas as pd
import pytest

from analysis.report.intervals import describe_bars, describe_effects
from analysis.report.numbers import format_on_scale
from analysis.report.phrases import count_among, format_range, join_words, name_all
from analysis.report.readers.inputs import make_inputs_section
from highlighter.notes import collect_notes, notes_for
from highlighter.outcomes import OUTCOMES


@pytest.mark.parametrize("outcome", OUTCOMES.values(), ids=OUTCOMES)
def test_every_measure_has_a_unit_or_a_scale(outcome):
    text = format_on_scale(0.43, outcome, "n = 2")
    assert text.startswith(f"0.43 {outcome.unit}")
    assert outcome.unit or text.startswith("0.43 (n = 2), on a scale")


@pytest.mark.parametrize(
    ("words", "joined"), [("", ""), ("a", "a"), ("ab", "a and b"), ("abc", "a, b and c")]
)
def test_a_list_ends_with_and(words, joined):
    assert join_words(words) == joined


def test_a_noun_agrees_with_its_list():
    assert name_all("set", "a") == "the set “a”"
    assert name_all("set", "ab") == "the sets “a” and “b”"


def test_a_range_is_given_only_if_its_ends_read_differently():
    assert format_range([0.56], 2, "°") == format_range([0.561, 0.558], 2, "°") == ""
    assert format_range([0.6, 0.561], 2, "°") == " (range 0.56 to 0.60°)"


@pytest.mark.parametrize(
    ("values", "promises", "explains"),
    [([0.1, 0.2], True, False), ([0.1, math.nan], True, True), ([math.nan] * 2, False, True)],
)
def test_a_caption_promises_only_what_is_there_and_says_why(values, promises, explains):
    table = pd.DataFrame({"p": values, "d": values})
    effects, bars = describe_effects(table), describe_bars(table["p"])
    assert ("CI is" in effects) == ("effect size" in effects) == ("95%" in bars) == promises
    assert ("two participants" in effects) == ("two participants" in bars) == explains


def test_inputs_are_named_without_their_folders_and_counted(tmp_path):
    steps = pd.DataFrame({"reads": [1200, 1], "readers": [3, 1], "images": [400, 1]})
    inputs = {"the diagnoses": tmp_path / "reads.csv", "the clusters": None}
    assert (
        make_inputs_section(inputs, steps)
        .blocks[0]
        .text.startswith(
            "The diagnoses came from the file “reads.csv”. The diagnoses hold 1,200 reads of 400 "
            "images by 3 readers. The analysis used 1 read of 1 image by 1 reader."
        )
    )


def test_notes_can_be_collected_from_one_package():
    with collect_notes() as every, collect_notes("highlighter.expertise") as on_gaze:
        notes_for("highlighter.expertise.scorer")("gaze")
        notes_for("experiments.results.corrections")("answers")
    assert (every, on_gaze) == (["gaze", "answers"], ["gaze"])


@pytest.mark.parametrize(
    ("count", "total", "words"),
    [(0, 1, "no cue"), (1, 1, "the only cue"), (1, 3, "1 of 3 cues"), (3, 3, "all 3 cues")],
)
def test_a_part_of_a_whole_reads_as_english(count, total, words):
    assert count_among(count, total, "cue") == words
