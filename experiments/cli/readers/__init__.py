"""The `readers` commands, for studies of those who diagnose skin lesions."""

import typer

from experiments.cli.help import Command, Group
from experiments.cli.readers.analyse import analyse
from experiments.cli.readers.cluster import cluster
from experiments.cli.readers.demo import demo
from experiments.cli.readers.embed import embed
from experiments.cli.readers.handout import handout
from experiments.cli.readers.plan import plan

readers = typer.Typer(
    cls=Group,
    no_args_is_help=True,
    help="""Find the blind spots of people who diagnose images, and train them.

    A blind spot is a kind of image on which one reader makes more errors than expected. Begin with
    the demonstration. With your own data, use `embed`, `cluster` and `analyse`, in that order.

    Example: highlighter readers demo my-demo
    """,
)
for command in (demo, embed, cluster, analyse, handout, plan):
    readers.command(cls=Command)(command)
