"""The questions about the rig that `check` and `run` ask in the terminal."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from experiments.api.missing_rig import complete_rig
from experiments.cli.output import say
from experiments.lab.stated_rig import RigFacts, TrackerChoice, list_facts_to_ask, read_saved_facts
from experiments.study.folder import Study
from highlighter.arguments import parse_length_cm, parse_screen_size
from highlighter.display.monitors import NoWindowError, list_monitors
from highlighter.errors import InputError


class _Question(NamedTuple):
    text: str
    parse: Callable[[str], Any]
    default: str  # As it would be typed. It is empty if there is none.


def ask_before_session(folder: Path, choice: TrackerChoice, *, rehearsal: bool) -> None:
    """Ask for what a real session still lacks, if somebody is at the keyboard."""
    if sys.stdin.isatty():
        complete_rig(folder, choice, partial(ask_for_rig, folder, RigFacts()), rehearsal=rehearsal)


def ask_for_rig(folder: Path, given: RigFacts, *, ask_again: bool = False) -> RigFacts:
    """Return the given facts together with the answers, as far as anybody answers."""
    saved = read_saved_facts(Study.open(folder))
    names = list_facts_to_ask(saved, given, ask_again=ask_again)
    sizes = _list_monitor_sizes() if {"monitor", "screen"} & set(names) else {}
    with suppress(EOFError):  # Saving the rig refuses it if the screen's geometry is missing.
        for name in names:
            if name != "monitor" or len(sizes) > 1:
                question = _word_questions(saved, sizes, given.monitor or saved.monitor)[name]
                given = replace(given, **{name: _ask(question)})
    return given


def _word_questions(
    saved: RigFacts, sizes: dict[int, str], monitor: int | None
) -> dict[str, _Question]:
    found = ", ".join(f"{number} is {size}" for number, size in sizes.items())
    saved_size = "{}x{}".format(*saved.screen) if saved.screen else ""
    return {
        "monitor": _Question(
            f"Which monitor is the participant's? ({found})",
            partial(_parse_monitor, sizes),
            str(monitor),
        ),
        "screen": _Question(
            "What is that monitor's full resolution? (such as 1920x1080)",
            parse_screen_size,
            sizes.get(monitor or 1, saved_size),
        ),
        "screen_width_cm": _Question(
            "How wide is its picture, without the frame? (in cm)",
            parse_length_cm,
            str(saved.screen_width_cm or ""),
        ),
        "distance_cm": _Question(
            "How far are the eyes from the screen? (in cm)",
            parse_length_cm,
            str(saved.distance_cm or ""),
        ),
        "chin_rest": _Question(
            "Is there a chin rest? (yes or no)",
            _parse_yes_or_no,
            {True: "yes", False: "no", None: ""}[saved.chin_rest],
        ),
        "lighting": _Question(
            "How is the room lit? (such as: dim, no daylight)", str, saved.lighting or ""
        ),
    }


def _ask(question: _Question) -> Any:
    """Ask until the answer is valid. Raise EOFError if the input ends and there is no default."""
    shown_default = f" [{question.default}]" if question.default else ""
    while True:
        print(f"{question.text}{shown_default}: ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line:
            say("")
            if not question.default:
                raise EOFError
        try:
            if typed := line.strip() or question.default:
                return question.parse(typed)
        except InputError as error:
            if not sys.stdin.isatty():  # The next line is meant for the next question.
                raise
            say(str(error))


def _list_monitor_sizes() -> dict[int, str]:
    with suppress(NoWindowError):  # The checks report it.
        return {each.number: "{}x{}".format(*each.size_px) for each in list_monitors()}
    return {}


def _parse_monitor(sizes: dict[int, str], typed: str) -> int:
    if typed not in map(str, sizes):
        raise InputError(f"Type a number from 1 to {len(sizes)}.")
    return int(typed)


def _parse_yes_or_no(typed: str) -> bool:
    for word, answer in (("yes", True), ("no", False)):
        if word.startswith(typed.casefold()):
            return answer
    raise InputError("Type yes or no.")
