"""The program's commands, as they are declared."""

import shlex

import typer

from experiments.cli import app

PROGRAM = typer.main.get_command(app)


def list_commands(command=PROGRAM, name="highlighter"):
    """Return each command and each group of commands, by its full name."""
    found = {name: command}
    for word, each in getattr(command, "commands", {}).items():
        found |= list_commands(each, f"{name} {word}")
    return found


def parse_command(line):
    """Check a command's name, options and arguments, without running it."""
    command, words = PROGRAM, shlex.split(line, comments=True)[1:]
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    if not {"--help", "--version"} & set(words):
        assert not hasattr(command, "commands"), line
        command.make_context(line, words)
