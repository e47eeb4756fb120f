"""`regroup`, `split`, `merge` and `backup`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import experiments
from experiments.cli import options
from experiments.cli.output import describe_removal, print_result, select_fields
from highlighter.errors import InputError, itemise

if TYPE_CHECKING:
    from experiments.upkeep.second_folder import CopyState


def regroup(
    study: options.StudyFolder,
    observer: Annotated[
        str, Argument(metavar="OBSERVER", help="This is the person's code, such as E03.")
    ],
    group: Annotated[
        Literal["expert", "novice"],
        Argument(
            metavar="GROUP",
            case_sensitive=False,
            help="This is the correct group: expert or novice.",
        ),
    ],
    as_json: options.Json = False,
) -> None:
    """Correct whether someone is an expert or a novice.

    The correction is saved in the study, and the recording is not changed. Results that are now out
    of date are removed.

    Example: highlighter regroup observers E03 novice
    """
    done = experiments.correct_group(study, observer, group)
    lines = [f"Moved '{done.observer}' from {done.former_group} to {done.group}."]
    if done.removed:
        lines.append(describe_removal(done.removed))
    fields = select_fields(done, "observer", "former_group", "group", "removed")
    print_result(as_json, fields, "\n".join(lines))


def split(
    study: options.StudyFolder,
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="Name one new folder for each further PC.")
    ],
    as_json: options.Json = False,
) -> None:
    """Copy a study, so that several PCs can run it at the same time.

    The command writes one new folder for each further PC. Each PC gets its own share of the places
    for participants. Use `highlighter merge` to bring the recordings together.

    Example: highlighter split my-study my-study-pc2
    """
    copies = experiments.split_study(study, *folders).copies
    lines = [
        f"PC {each.pc} has {each.folder}, with the slots {itemise(each.next_slots)} and so on."
        for each in copies
    ]
    lines.append(
        "Move each new folder to its PC, and run `highlighter check` on it there. Give each PC "
        "its own participant codes, such as A01 and B01. Later, `highlighter merge` puts the "
        "recordings together."
    )
    print_result(as_json, {"copies": [asdict(each) for each in copies]}, "\n".join(lines))


def merge(
    study: options.StudyFolder,
    other: Annotated[
        Path, Argument(metavar="OTHER", help="This is the other PC's copy of the study.")
    ],
    rename: Annotated[
        list[str] | None,
        Option(
            metavar="OLD=NEW",
            help="If both PCs used the same code, give the other PC's participant a new one, "
            "as in --rename P01=P01b. You can repeat this option.",
        ),
    ] = None,
    accept_changes: Annotated[
        bool,
        Option(
            "--accept-changes",
            help="Also take sessions that were run with another design or with other equipment.",
        ),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Copy the recordings of another PC into a study.

    Use this after `highlighter split`. Each copy is verified, and the other PC's folder is not
    changed.

    Example: highlighter merge my-study my-study-pc2
    """
    codes = dict(map(_split_codes, rename or ()))
    done = experiments.merge_studies(study, other, rename=codes, accept_changes=accept_changes)
    lists = {
        "Recordings copied and verified": done.recordings,
        "Withdrawn on the other PC, and now here too": done.withdrawn,
        "With a corrected group or a new code": done.amended,
    }
    lines = [f"{words}: {itemise(each, 40)}." for words, each in lists.items() if each]
    text = "\n".join(lines) or f"{study} already has all the sessions of {other}."
    print_result(as_json, select_fields(done, "recordings", "withdrawn", "amended"), text)


def _split_codes(typed: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in typed.partition("="))
    if not (old and new):
        raise InputError(
            f"--rename {typed} lacks a code. Give the old code and the new one, as in --rename "
            "P01=P01b."
        )
    return old, new


def backup(
    study: options.StudyFolder,
    to: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Name the folder for the copy. It must exist, and should be on another disk.",
        ),
    ] = None,
    stop: Annotated[
        bool, Option("--stop", help="Stop making copies. The copy that exists is kept.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Copy a study to a second folder, and verify the copy.

    Name the folder once, with --to. From then on, the study is also copied there after each session
    or visit.

    Example: highlighter backup my-study --to E:/copies
    """
    from experiments.upkeep.second_folder import describe_copy

    copy = experiments.back_up_study(study, to=to, stop=stop).copy
    text = "No more copies are made. Any earlier copy is kept."
    if copy:
        done = (
            f"Copied and verified: {itemise(copy.copied)}."
            if copy.copied
            else "Nothing new was copied."
        )
        text = f"{done}\n{describe_copy(copy)}"
    print_result(as_json, {"copy": list_copy_fields(copy)}, text)
    sys.exit(1 if copy and not copy.is_complete else 0)


def list_copy_fields(copy: "CopyState | None") -> dict[str, object] | None:
    """Return what --json prints of the copy in the second folder."""
    return asdict(copy) | {"is_complete": copy.is_complete} if copy else None
