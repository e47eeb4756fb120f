import re

import pytest

from tests.support.commands import PROGRAM, list_commands, parse_command

COMMANDS = list_commands()


def read_help(name, capsys):
    PROGRAM.main([*name.split()[1:], "--help"], "highlighter", standalone_mode=False)
    return capsys.readouterr().out


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_whole_examples_that_parse_and_no_types(name, capsys):
    text = read_help(name, capsys)
    examples = re.findall(r"^  Example: (.*)\n\n", text, re.M)
    assert len(examples) == text.count("Example:") > 0
    for line in examples:
        assert line.startswith(name)
        parse_command(line)
    assert not re.search(r"[<{]|None|\w-\n", text)


def test_the_lists_of_commands_give_each_purpose_in_full(capsys):
    for name, group in COMMANDS.items():
        for word, command in getattr(group, "commands", {}).items():
            purpose = command.help.splitlines()[0]
            assert f" {word} {purpose}" in " ".join(read_help(name, capsys).split())


def test_an_option_shows_its_default_or_that_it_is_required(capsys):
    text = " ".join(read_help("highlighter regions", capsys).split())
    assert "regions FIXATIONS --regions PATH --stimuli TABLE -o CSV [OPTIONS]" in text
    assert "-o, --output CSV Name the table to write. This option is required." in text
    assert "outside a region. The default is 0." in text


def test_a_wrong_choice_gets_the_choices_and_no_jargon(cli):
    refused = cli("regroup", "my-study", "E1", "resident")
    assert refused.status == 2
    assert "'GROUP': 'resident' is not one of 'expert', 'novice'" in refused.err
