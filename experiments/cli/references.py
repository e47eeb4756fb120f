"""`replace-reference`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import experiments
from experiments.cli import options
from experiments.cli.output import describe_removal, format_groups, print_result, select_fields
from highlighter.arguments import as_column_names


def replace_reference(
    study: options.StudyFolder,
    reference: Annotated[
        Path,
        Argument(
            metavar="REFERENCE",
            help="This is the study in which you recorded the experts, or a table of their "
            "fixations.",
        ),
    ],
    images: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="If the table's x and y are not in the pixels of the study's own images, give "
            "the folder of the images that they refer to.",
        ),
    ] = None,
    scoring_only: Annotated[
        bool,
        Option(
            "--scoring-only",
            help="Use the new reference only for the scores. The cues stay as they are.",
        ),
    ] = False,
    expert: options.Expert = "expert",
    novice: options.Novice = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Give a study a new reference of experts and novices.

    Use this when you have recorded another expert, for example. The earlier reference is kept in
    the study. Results that are now out of date are removed.

    Example: highlighter replace-reference my-study observers
    """
    from highlighter.expertise.reference import describe_origin

    done = experiments.replace_reference(
        study,
        reference,
        images=images,
        scoring_only=scoring_only,
        expert=expert,
        novice=novice,
        column=as_column_names(column),
        encoding=encoding,
    )
    lines = [
        f"The reference is now the {describe_origin(done.reference)} of "
        f"{format_groups(done.observers)}.",
        f"The earlier one is kept in {done.kept}.",
        "The cues stay as they were."
        if scoring_only
        else (
            "Anyone who has begun keeps their cues, and so do the other participants of their "
            "slot, who see the same images. The new cues start with the next slot."
        ),
    ]
    if done.removed:
        lines.append(describe_removal(done.removed))
    fields = select_fields(done, "reference", "observers", "kept", "removed")
    print_result(as_json, fields, "\n".join(lines))
