"""The options of the commands that read another program's gaze: `import` and `fixations`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Screen = Annotated[
    str | None,
    Option(
        metavar="WxH",
        help="Give the screen's size in pixels, such as 1920x1080, if the file does not state it.",
    ),
]
All = Annotated[
    bool,
    Option(
        "--all",
        help="Keep every sample, also those of the calibration. Positions are then in screen "
        "pixels.",
    ),
]
Images = Annotated[
    Path | None, Option(metavar="DIR", help="Give the folder of the images that were shown.")
]
ImageAt = Annotated[
    str | None,
    Option(
        metavar="PLACE",
        help="Say where the images were on the screen: centre, fit or fill. Or give their left "
        "edge, top edge and size in pixels, as in 320,60,1280x960.",
    ),
]
Stimulus = Annotated[
    str | None,
    Option(metavar="NAME", help="Name the image that was shown, if the file does not name it."),
]
Units = Annotated[
    Literal["screen", "fraction", "image", "image-fraction", "pix", "height", "norm", "deg"] | None,
    Option(
        metavar="NAME",
        help="Say what x and y are measured in: screen or image for pixels, and fraction or "
        "image-fraction for values from 0 to 1. PsychoPy's pix, height, norm and deg also work.",
    ),
]
LostAt = Annotated[
    str | None,
    Option(
        metavar="X,Y",
        help="Give the position that the file has when the eyes were lost, such as 0,0.",
    ),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="OURS=THEIRS",
        help="Use this if a column has another name in your file, as in --column x=GazeX. If "
        "the file has no header, give the column's number, as in --column x=1. Repeat it for "
        "each such column.",
    ),
]
Valid = Annotated[
    list[str] | None,
    Option(
        metavar="TEST",
        help='Say which gaze is good, as in --valid "confidence>=0.6". Other gaze counts as '
        "lost. You can repeat this option.",
    ),
]
Rows = Annotated[
    list[str] | None,
    Option(
        metavar="TEST",
        help="Read only the rows that pass a test, as in --rows Type=SMP. You can repeat this "
        "option.",
    ),
]
TimeUnit = Annotated[
    str | None,
    Option(
        metavar="UNIT", help="Give the unit of the file's times and durations: s, ms, us or ns."
    ),
]
Origin = Annotated[
    Literal["top-left", "bottom-left"] | None,
    Option(
        metavar="CORNER", help="Name the corner in which x and y are 0: top-left or bottom-left."
    ),
]
TrialStart = Annotated[
    str | None,
    Option(
        metavar="TEXT",
        help='Give the first words of the message that starts each trial, such as "picture on".',
    ),
]
TrialEnd = Annotated[
    str | None,
    Option(
        metavar="TEXT",
        help='Give the first words of the message that ends each trial, such as "picture off".',
    ),
]
