"""`readers cluster`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import print_result
from experiments.readers import DEFAULT_K, DEFAULT_PERPLEXITY
from highlighter.arguments import as_column_names


def cluster(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="This is the table from `readers embed`, or any table with a column `image` "
            "and columns of numbers.",
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="CSV", help="Name the table of clusters to write.")
    ],
    k: Annotated[
        int, Option("--k", min=2, metavar="N", help="Say how many clusters to make, from 2 up.")
    ] = DEFAULT_K,
    perplexity: Annotated[
        float,
        Option(
            min=1,
            metavar="N",
            help="Set the perplexity of the t-SNE map. It is about the number of similar "
            "images that decide the place of each image.",
        ),
    ] = DEFAULT_PERPLEXITY,
    thesis: Annotated[
        bool,
        Option(
            "--thesis",
            help="Find the clusters on the map, as Vignoud (2023) does. They then depend on "
            "the seed.",
        ),
    ] = False,
    seed: options.Seed = 0,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Sort images into clusters of images that look alike.

    The command writes a table with each image's cluster and its place on a map. Give that table to
    `readers analyse` with --clusters.

    Example: highlighter readers cluster embeddings.parquet -o clusters.csv
    """
    from experiments import cluster_images

    result = cluster_images(
        file,
        output=output,
        k=k,
        perplexity=perplexity,
        thesis=thesis,
        seed=seed,
        column=as_column_names(column),
        encoding=encoding,
    )
    summary = {
        "output": result.output,
        "images": len(result.table),
        "values": result.values,
        "clusters": result.clusters,
        "smallest_cluster": result.smallest_cluster,
        "largest_cluster": result.largest_cluster,
        "perplexity": perplexity,
        "thesis": thesis,
        "seed": seed,
        "map_reused": result.map_reused,
    }
    text = (
        f"Saved {result.output}: {len(result.table):,} images in {result.clusters} clusters, "
        f"with {result.smallest_cluster:,} to {result.largest_cluster:,} images in each. "
        f"The images were compared by {result.values:,} values."
    )
    print_result(as_json, summary, text)
