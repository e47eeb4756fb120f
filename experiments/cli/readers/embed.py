"""`readers embed`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import print_result, say, select_fields
from experiments.readers import DEFAULT_NETWORK, LEAST_SIZE_PX, MOST_SIZE_PX


def embed(
    images: Annotated[
        Path,
        Argument(
            metavar="IMAGES", help="This is the folder of images. Its subfolders are read too."
        ),
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Name the table to write. The name must end in .parquet or .csv.",
        ),
    ],
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Name a pretrained network of the library timm. The default is "
            f"{DEFAULT_NETWORK}.",
        ),
    ] = None,
    checkpoint: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="Give a file with the weights of the network that won the ISIC 2020 "
            "challenge, in place of --model.",
        ),
    ] = None,
    size_px: Annotated[
        int | None,
        Option(
            min=LEAST_SIZE_PX,
            max=MOST_SIZE_PX,
            metavar="N",
            help="Give the size in pixels at which the network sees each image, from "
            f"{LEAST_SIZE_PX} to {MOST_SIZE_PX}. Without this, the network's own size is used.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Describe each image by a list of numbers from a neural network.

    The command writes a table of these embeddings, which `readers cluster` reads. Give the same
    command again to continue after a stop, or to add new images.

    Example: highlighter readers embed lesions -o embeddings.parquet
    """
    from experiments import embed_images

    done = embed_images(images, output=output, model=model, checkpoint=checkpoint, size_px=size_px)
    for message in done.broken.values():
        say(f"Left out: {message}")
    lines = [
        f"Saved {done.output}: {done.images:,} images, each with {done.values:,} values.",
        (
            f"This run embedded {done.embedded:,} of them on the "
            f"{'CPU' if done.device == 'cpu' else 'GPU'}, with the network {done.model}."
        ),
    ]
    if done.broken:
        lines.append(f"Files that cannot be read: {len(done.broken):,}.")
    fields = ("output", "model", "device", "images", "values", "embedded", "broken")
    print_result(as_json, select_fields(done, *fields), "\n".join(lines))
