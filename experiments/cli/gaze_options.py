"""The options of the commands that read another program's gaze: `import` and `fixations`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Screen = Annotated[
    str | None, Option(metavar="WxH", help="The screen in pixels, if the file does not say.")
]
All = Annotated[
    bool, Option("--all", help="Keep every sample, calibration included, in screen pixels.")
]
Images = Annotated[Path | None, Option(metavar="DIR", help="The images that were shown.")]
ImageAt = Annotated[
    str | None,
    Option(metavar="PLACE", help="Where they were: centre, fit, fill or LEFT,TOP,WxH."),
]
Stimulus = Annotated[str | None, Option(metavar="NAME", help="The image, if the file names none.")]
Units = Annotated[
    Literal["screen", "fraction", "image", "image-fraction", "pix", "height", "norm", "deg"] | None,
    Option(
        metavar="NAME", help="Of x and y: screen, fraction, or PsychoPy's pix, height, norm, deg."
    ),
]
LostAt = Annotated[
    str | None, Option(metavar="X,Y", help="What the file writes for lost gaze, such as 0,0.")
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="OURS=THEIRS",
        help="A column's other name, or its number, as in x=GazeX or x=1. Repeatable.",
    ),
]
Valid = Annotated[
    list[str] | None,
    Option(metavar="TEST", help='Which gaze is good, such as "confidence>=0.6". Repeatable.'),
]
Rows = Annotated[
    list[str] | None,
    Option(metavar="TEST", help="Which rows to read, such as Type=SMP. Repeatable."),
]
TimeUnit = Annotated[
    str | None, Option(metavar="UNIT", help="Of times and durations: s, ms, us or ns.")
]
Origin = Annotated[
    Literal["top-left", "bottom-left"] | None,
    Option(metavar="CORNER", help="Where x and y are 0: top-left or bottom-left."),
]
TrialStart = Annotated[
    str | None, Option(metavar="TEXT", help="How the message that starts each trial begins.")
]
TrialEnd = Annotated[str | None, Option(metavar="TEXT", help="The same for a trial's end.")]
