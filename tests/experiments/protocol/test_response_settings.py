"""Mistakes in a protocol's judgement, rating, click and forms."""

import pytest

from experiments.protocol.files import parse_protocol
from highlighter import InputError
from tests.support.asking_studies import PROTOCOL

JUDGED = '    { show = "image", judged = true },\n'
FEEDBACK = '    { show = "feedback", duration_ms = 100 },\n'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"a", "i"]', '"a"]', "Each answer also needs a key"),
        ('right = ["inconclusive"]', 'right = ["unsure"]', "'unsure' is not among"),
        ('right = ["inconclusive"]', 'right = ["inconclusive", "normal"]', "fewer than two"),
        ('judgement.never_right = ["inconclusive"]', "", "more than two answers can be true"),
        ('judgement.keys = ["n", "a", "i"]', "", "needs keys"),
        ("rating.levels = 5", "", "rated = true go together"),
        ("rating.levels = 5", "rating.levels = 10", "less than or equal to 9"),
        ("rating.levels = 5", 'rating.of = "answer"', "rated step of phases.second needs an"),
        ('stop_key = "q"', 'stop_key = "5"', "another use"),
        ('after = ["abnormal"]', 'after = ["abnorml"]', "Did you mean 'abnormal'"),
        ('"image", clicked', '"text", clicked', 'clicked step must have show = "image"'),
        ("clicked = true", "clicked = true, rated = true", "a step for each"),
        (JUDGED, JUDGED + FEEDBACK, "must come after the last response"),
        ('declines = ["no"]', 'declines = ["No"]', "not one of the choices"),
        ('declines = ["no"]', 'declines = ["no"], optional = true', "consent cannot be optional"),
        ('kind = "number", ', "", 'kind = "number" can have most'),
        ("most = 60", "least = 70, most = 60", "no range"),
        ('name = "years"', 'name = "Comment"', "two questions"),
        ('name = "years"', 'name = "group"', "their own column"),
        ("[phases.end]", '[phases.end]\nsets = ["first"]', "Remove sets"),
        ('"example.jpg"', '"../example.jpg"', "only the file's name"),
        ("picture =", "pictur =", "Did you mean 'picture'"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    assert PROTOCOL.count(old) == 1
    with pytest.raises(InputError, match=message):
        parse_protocol(PROTOCOL.replace(old, new), "own.toml")


def test_a_rating_needs_no_judged_step_no_keys_and_no_tracker():
    text = PROTOCOL
    for line in JUDGED, FEEDBACK, 'judgement.keys = ["n", "a", "i"]':
        text = text.replace(line, "")
    protocol = parse_protocol(text.replace('after = ["abnormal"]', 'nothing_key = "Enter"'), "own")
    assert not protocol.needs_gaze
    assert {"Surely abnormal", "Do you agree?", "Like this."} <= set(protocol.texts)
    assert protocol.click.question.endswith("ENTER: nothing to mark")
