"""Which cases return, and what ends practice."""

import pytest

from experiments.protocol.files import parse_protocol
from experiments.protocol.mastery_settings import Mastery
from experiments.trials.practice import require_masterable
from highlighter import InputError
from tests.support.answering import WORDS
from tests.support.practising import practise

EVEN = WORDS * 30
MOSTLY_BENIGN = (*["benign"] * 9, "malignant") * 6


def test_a_missed_case_returns_after_ever_more_new_ones():
    _, shown = practise(Mastery(return_after=2), EVEN[:10], lambda place, _: place != 1)
    assert shown == [0, 1, 2, 3, 1, 4, 5, 6, 7, 1, 8, 9]


def test_a_case_that_is_right_on_its_return_does_not_come_again():
    _, shown = practise(Mastery(), EVEN, lambda place, is_new: place != 0 or not is_new)
    assert shown.count(0) == 2


def test_it_ends_as_soon_as_the_level_is_reached():
    course, shown = practise(Mastery(level=0.8, returns=0), EVEN, lambda place, _: place >= 10)
    assert course.is_mastered
    assert shown == list(range(26))  # The last 20 then hold two misses of each answer.


@pytest.mark.parametrize(
    ("truths", "is_right"),
    [
        (EVEN, lambda _, is_new: not is_new),  # They remember every case, and learn nothing.
        (EVEN, lambda place, _: EVEN[place] == "malignant"),
        (MOSTLY_BENIGN, lambda place, _: MOSTLY_BENIGN[place] == "benign"),
        (["benign"] * 30 + ["malignant"] * 10, lambda place, _: place < 30),
    ],
)
def test_neither_memory_nor_one_answer_reaches_mastery(truths, is_right):
    assert not practise(Mastery(), truths, is_right)[0].is_mastered


def test_returns_count_toward_the_limit():
    course, shown = practise(Mastery(most_trials=25), EVEN, lambda *_: False)
    assert len(shown) == 25 > course.new_cases


def test_cases_that_nobody_could_master_are_refused():
    with pytest.raises(InputError, match=r"5 of each true answer, .* has 36 benign and 4 mal"):
        require_masterable("p", Mastery(), MOSTLY_BENIGN[:40], WORDS)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ('steps = [{ show = "image", judged = true }]', "mastery needs feedback"),
        ("blocks = 2", "Remove blocks"),
        ("mastery.most_trials = 10", "so nobody could reach mastery"),
        ("mastery.level = 80", "level"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(change, fault):
    with pytest.raises(InputError, match=fault):
        parse_protocol(f'based_on = "practice"\nphases.practice.{change}', "own")
