"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from highlighter.errors import InputError

StudyFolder = Annotated[Path, Argument(metavar="STUDY", help="The study's folder.")]
Seed = Annotated[int, Option(min=0, max=2**63 - 1, help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Model = Annotated[
    Literal["default", "roads2016"],
    Option(help="default leaves an observer's own data out of the reference; roads2016 does not."),
]
Expert = Annotated[str, Option(metavar="GROUP", help="The reference's group of experts.")]
Novice = Annotated[
    str | None,
    Option(metavar="GROUP", help="Its novices, if not called novice and not the only others."),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="OURS=THEIRS", help="A column with another name. Repeatable."),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The tables' text encoding, if it is misjudged.")
]


def column_names(typed: list[str] | None) -> dict[str, str]:
    names = {}
    for text in typed or ():
        ours, _, theirs = (part.strip() for part in text.partition("="))
        if not theirs:
            raise InputError(f"--column {text} lacks a name. Write, say, --column x=GazeX.")
        names[ours.lower()] = theirs
    return names


def screen_size_px(typed: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,6})\s*[xX×*]\s*(\d{1,6})\s*", typed)):
        raise InputError(f"--screen {typed} is no size. Write it as --screen 1920x1080.")
    return int(found[1]), int(found[2])
