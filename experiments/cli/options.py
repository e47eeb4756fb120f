"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from experiments.cli.help import list_choices
from experiments.lab import list_trackers
from highlighter.arguments import MAX_SEED
from highlighter.kinds import list_kinds

_FILTER_NAMES = tuple(list_kinds("highlighter.fixations.filters"))
_MODEL_NAMES = tuple(list_kinds("highlighter.expertise.models"))
FILTERS = list_choices(_FILTER_NAMES)
STIMULI_HELP = "Give a table with the columns `stimulus`, `width`, `height` and `px_per_deg`."

StudyFolder = Annotated[Path, Argument(metavar="STUDY", help="This is the folder of the study.")]
Participant = Annotated[
    str, Argument(metavar="PARTICIPANT", help="This is the participant's code, such as P01.")
]
Seed = Annotated[
    int,
    Option(
        min=0,
        max=MAX_SEED,
        metavar="N",
        help="This number fixes the random choices, so that the same seed gives the same result.",
    ),
]
Json = Annotated[
    bool, Option("--json", help="Print the result as one JSON object, for another program to read.")
]
if TYPE_CHECKING:
    FilterName = str
    ModelName = str
else:
    FilterName = Literal[_FILTER_NAMES]
    ModelName = Literal[_MODEL_NAMES]
Filter = Annotated[
    FilterName,
    Option(
        "--filter",
        metavar="NAME",
        show_default=False,
        help=f"Choose the filter that finds the fixations: {FILTERS}. You seldom need this option.",
    ),
]
Model = Annotated[
    ModelName,
    Option(
        metavar="NAME",
        show_default=False,
        help=f"Choose the model of expertise: {list_choices(_MODEL_NAMES)}. "
        "The default scores where people look, "
        "combined also scores how their eyes move, and roads2016 follows the paper.",
    ),
]
Expert = Annotated[
    str,
    Option(
        metavar="GROUP",
        help="Give the name that the experts have in the reference's column `group`.",
    ),
]
Novice = Annotated[
    str | None,
    Option(
        metavar="GROUP",
        help="Give the name that the novices have in that column. You need this only if there "
        "are over two groups, and none is called novice.",
    ),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="OURS=THEIRS",
        help="Use this if a column has another name in your table, as in --column "
        "observer=subject. Repeat it for each such column.",
    ),
]
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Give the text encoding of your tables, such as cp1252, if letters come out wrong.",
    ),
]
Positive = Annotated[
    str | None,
    Option(
        metavar="ANSWER",
        help="Name the answer that means that the finding is there, such as malignant. You "
        "need this only if highlighter cannot tell.",
    ),
]
NeverRight = Annotated[
    list[str] | None,
    Option(
        metavar="ANSWER",
        help="Name an answer that readers could give but that is never correct, such as "
        '"cannot tell". You can repeat this option.',
    ),
]
Truth = Annotated[
    Path | None,
    Option(
        metavar="CSV",
        help="Give a table with the columns `image` and `truth`, if the diagnoses do not "
        "include the correct answers.",
    ),
]
Pairs = Annotated[
    Path | None,
    Option(
        metavar="TABLE",
        help="If each fingerprint is a file of its own, give a table that says which two "
        "prints make each pair.",
    ),
]
Window = Annotated[
    str | None,
    Option(
        metavar="CENTRE,WIDTH",
        help="Set the grey window of all DICOM images, as in --window 40,400. Without this, "
        "each file's own window is used.",
    ),
]
StudyClusters = Annotated[
    Path | None,
    Option(
        metavar="CSV",
        help="Give a table with the columns `image` and `cluster`. Without this, the study's "
        "clusters.csv is used.",
    ),
]
Embeddings = Annotated[
    Path | None,
    Option(
        metavar="TABLE",
        help="Give the table from `readers embed`. It helps to predict on which images a "
        "reader will make errors.",
    ),
]
PxPerDeg = Annotated[
    float | None,
    Option(
        metavar="N",
        help="Give the number of screen pixels in one degree of visual angle, such as 40.",
    ),
]
Fit = Annotated[bool, Option("--fit", help="Shrink the images that are larger than the screen.")]
ScreenWidth = Annotated[
    float | None,
    Option(
        metavar="CM", help="Give the width of the screen's picture without its frame, such as 52.7."
    ),
]
Distance = Annotated[
    float | None,
    Option(metavar="CM", help="Give the distance from the eyes to the screen, such as 60."),
]
Monitor = Annotated[
    int | None,
    Option(
        min=1,
        metavar="N",
        help="Give the number of the participant's monitor. The main monitor is 1.",
    ),
]
if TYPE_CHECKING:
    TrackerName = str
else:
    TrackerName = Literal[tuple(list_trackers())]
Tracker = Annotated[
    TrackerName | None,
    Option(
        metavar="NAME",
        help=f"Choose the tracker: {list_choices(list_trackers())}. Without this, the study's "
        "saved tracker is used, which is tobii at first. With none, only answers are recorded. "
        "A session with mouse or sim is always a rehearsal.",
    ),
]
Serial = Annotated[
    str | None,
    Option(
        metavar="NUMBER",
        help="If several Tobii trackers are connected, give the serial number of the one to use.",
    ),
]
Licence = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help="Give the licence file, if your Tobii needs one.",
    ),
]
Rate = Annotated[
    float | None,
    Option(
        metavar="HZ",
        help="Set the Tobii's sampling rate, such as 120. Without this, the rate that is saved "
        "or set in the tracker is used.",
    ),
]
IohubConfig = Annotated[
    Path | None,
    Option(
        metavar="YAML",
        exists=True,
        dir_okay=False,
        help="Give the file of settings for the tracker iohub.",
    ),
]
Rehearsal = Annotated[
    bool,
    Option(
        "--rehearsal",
        help="Use this when you are only practising. Checks that matter only for real data "
        "then do not stop you.",
    ),
]
