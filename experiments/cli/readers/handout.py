"""`readers handout`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import print_result, select_fields
from highlighter.arguments import as_column_names


def handout(
    diagnoses: Annotated[
        Path,
        Argument(
            metavar="DIAGNOSES",
            help="This is a study or a table of diagnoses, as for `readers analyse`.",
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Name the folder for the pages.")
    ],
    reader: Annotated[
        str | None,
        Argument(
            metavar="[READER]",
            help="This is the reader's code, such as R07. Leave it out to get a page for every "
            "reader.",
        ),
    ] = None,
    clusters: options.StudyClusters = None,
    images: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Give the folder of images, to show examples of each cluster. You do not need "
            "this if the study or the table of clusters says where they are.",
        ),
    ] = None,
    embeddings: options.Embeddings = None,
    positive: options.Positive = None,
    never_right: options.NeverRight = None,
    truth: options.Truth = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Write a page that shows one reader their own results.

    The command writes one page for each reader, to print from a browser. A page shows no other
    reader's profile.

    Example: highlighter readers handout my-readers R07 -o handouts
    """
    from experiments import write_handouts

    made = write_handouts(
        diagnoses,
        reader,
        output=output,
        clusters=clusters,
        images=images,
        embeddings=embeddings,
        positive=positive,
        never_right=never_right or (),
        truth=truth,
        column=as_column_names(column),
        encoding=encoding,
    )
    first, *others = made.pages.values()
    wrote = f"Wrote {first}. It names {'a' if made.with_weak_spot else 'no'} blind spot."
    if others:
        wrote = (
            f"Wrote {len(made.pages):,} pages in {made.folder}. A blind spot is named on "
            f"{len(made.with_weak_spot):,} of them."
        )
    lines = [f"{made.label}."] if made.label else []
    lines += wrote, "Print from a browser, and give each reader only their own page."
    fields = select_fields(made, "folder", "pages", "with_weak_spot", "label")
    print_result(as_json, fields, "\n".join(lines))
