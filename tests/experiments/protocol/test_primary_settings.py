"""What [primary] can name, and which phases are scored."""

import pytest

from experiments.protocol.comparison import SessionSettings, list_differences
from experiments.protocol.files import parse_protocol
from highlighter import InputError

CONDITIONS = """name = "own"
conditions = [
    { name = "expert", trainers = "expert", scanpaths = "own" },
    { name = "uncued", trainers = "expert", scanpaths = "none" },
]
sets = { a = 2, b = 2 }
"""
FREE = '{ show = "image", duration_ms = 500 }'
PHASES = f"""
[phases]
warm_up = {{ sets = ["b"], steps = [{FREE}], practice = true }}
before = {{ sets = ["a"], steps = [{FREE}] }}
training = {{ sets = ["a"], steps = [{{ show = "image", cued = true }}] }}
after = {{ sets = ["a"], steps = [{FREE}] }}
others = {{ sets = ["b"], steps = [{FREE}], scored = false }}
new_images = {{ sets = ["b"], steps = [{FREE}] }}
"""


def parse(primary="", phases=PHASES):
    return parse_protocol(f"{CONDITIONS}primary = {{ {primary} }}\n{phases}", "own.toml")


def test_each_phase_without_help_is_a_test_and_those_around_the_training_are_compared():
    assert parse().test_phases == ["before", "after", "new_images"]
    assert parse().primary_phases == ("before", "after")


@pytest.mark.parametrize(
    ("primary", "message"),
    [
        ('treatment = "expret"', "primary.treatment is 'expret'.*Did you mean 'expert'"),
        ('control = "none"', "primary.control is 'none', which is not among the conditions"),
        ('treatment = "expert", control = "expert"', "both the treatment and the control"),
        ('phases = ["before", "aftr"]', "names 'aftr'.*Did you mean 'after'"),
        ('phases = ["before"]', "name two phases"),
        ('phases = ["after", "before"]', r'Write \["before", "after"\]'),
        ('phases = ["before", "training"]', "phases.training is compared in the primary test, so"),
        ('phases = ["before", "others"]', "scored = false"),
        ('phases = ["before", "new_images"]', "share no set"),
        ('measure = "speed"', "'speed' is not a measure. Use one of: expertise"),
        ('measure = "AUC"', "needs a step with rated = true in phases.before"),
        ('measure = "accuracy"', "needs a step with judged = true"),
    ],
)
def test_a_test_that_could_not_be_run_is_refused(primary, message):
    with pytest.raises(InputError, match=message):
        parse(primary)


def test_the_analysis_is_no_part_of_a_sessions_design():
    edited = parse('measure = "llr"', PHASES.replace(", scored = false", ""))
    assert not list_differences(*(SessionSettings(each, 1, None) for each in (parse(), edited)))
