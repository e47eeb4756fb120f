"""`new` and `prints`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import experiments
from experiments.cli import options
from experiments.cli.help import list_choices
from experiments.cli.output import format_groups, print_result, select_fields
from experiments.protocol import DEFAULT_PROTOCOL, list_shipped_protocols
from highlighter.arguments import as_column_names
from highlighter.sources import MARKS, SIMULATED

if TYPE_CHECKING:
    from experiments.api.creating import NewStudy


def new(
    study: options.StudyFolder,
    protocol: Annotated[
        str | None,
        Option(
            metavar="NAME_OR_FILE",
            help="Give your own TOML file, or name a ready-made protocol: "
            f"{list_choices(list_shipped_protocols())}. The default is {DEFAULT_PROTOCOL}.",
        ),
    ] = None,
    images: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Give the folder of your images. Without this, synthetic images are made.",
        ),
    ] = None,
    pairs: options.Pairs = None,
    truth: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="Give a table with the columns `image` and `truth`, which holds the correct "
            "answers. You need it if the protocol asks for answers.",
        ),
    ] = None,
    clusters: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="Give a table with the columns `image` and `cluster`, for the `readers` commands.",
        ),
    ] = None,
    regions: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="Give regions of interest, as a table of shapes or as a folder of masks.",
        ),
    ] = None,
    reference: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="Give the study in which you recorded your experts, or a table of their "
            "fixations. Without this, the experts are simulated.",
        ),
    ] = None,
    predicted: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="Give the table from `expertise predict`, to show cues on images that no "
            "expert has seen.",
        ),
    ] = None,
    screen: Annotated[
        str | None,
        Option(
            metavar="WxH",
            help="Give the screen's size in pixels, such as 1920x1080. Without this, it is the "
            "size in the reference's study, or else 1920x1200.",
        ),
    ] = None,
    screen_width_cm: options.ScreenWidth = None,
    distance_cm: options.Distance = None,
    fit: options.Fit = False,
    window: options.Window = None,
    expert: options.Expert = "expert",
    novice: options.Novice = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Make a new study.

    The command makes a folder with the study's images, protocol and reference. The reference is the
    experts' gaze, from which the cues come. With no options, you get synthetic fingerprints and
    simulated experts, with which you can try everything.

    Example: highlighter new my-study

    Example: highlighter new my-study --images my-images --reference fixations.csv
    """
    made = experiments.new_study(
        study,
        protocol=protocol,
        images=images,
        pairs=pairs,
        truth=truth,
        clusters=clusters,
        regions=regions,
        reference=reference,
        predicted=predicted,
        screen=screen,
        screen_width_cm=screen_width_cm,
        distance_cm=distance_cm,
        fit=fit,
        window=window,
        expert=expert,
        novice=novice,
        column=as_column_names(column),
        encoding=encoding,
        seed=seed,
    )
    fields = select_fields(made, "study", "protocol", "conditions", "stimuli", "synthetic_images")
    fields |= select_fields(made, "reference", "observers", "px_per_deg")
    fields |= select_fields(made, "predicted", "predicted_gain_bits")
    print_result(as_json, fields, _describe_study(made))


def _describe_study(made: "NewStudy") -> str:
    images = "synthetic images" if made.synthetic_images else "images"
    groups = format_groups(made.observers)
    reference = (
        f"a {made.reference} reference of {groups}" if made.reference else "no observers yet"
    )
    if made.reference == MARKS:
        reference = f"the marks of {groups}"
    if lacks_reference := made.reference and not made.observers:
        reference = "no reference, which practice does not need"
    group_option = " --group expert" if made.needs_group else ""
    lines = [
        f"Made {made.study}: protocol {made.protocol}, {made.stimuli} {images}, and {reference}."
    ]
    if made.predicted:
        lines.append(
            f"{made.predicted} images have predicted scanpaths. These come from a model, and not "
            "from a person's gaze."
        )
    if gain_bits := made.predicted_gain_bits:
        lines.append(
            "On images that it had not learnt from, the model predicted gaze better than a map "
            f"that only favours the centre. Its gain was {gain_bits:.2f} bits a fixation."
        )
    if made.reference == SIMULATED and made.observers:
        lines.append("No person's gaze is in this reference, so use the study only to try things.")
    tracker = "none --rehearsal" if lacks_reference else "mouse"
    lines.append("A whole session can be long, and Escape stops it at any time.")
    lines.append(f'Try it: highlighter run "{made.study}" test1 --tracker {tracker}{group_option}')
    return "\n".join(lines)


def prints(
    folder: Annotated[Path, Argument(metavar="DIR", help="Name a new folder for the images.")],
    matching: Annotated[
        int,
        Option(
            min=1,
            max=1000,
            metavar="N",
            help="Say how many pairs show the same finger twice, from 1 to 1000.",
        ),
    ] = 26,
    different: Annotated[
        int,
        Option(
            min=0,
            max=1000,
            metavar="N",
            help="Say how many pairs show two different fingers, from 0 to 1000.",
        ),
    ] = 2,
    hard: Annotated[
        bool,
        Option(
            "--hard",
            help="Make the different fingers hard to tell apart. They then differ only in "
            "their minutiae, which are small details of the ridges.",
        ),
    ] = False,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Make synthetic pairs of fingerprints.

    The command writes the images and a table of their landmarks in a new folder. You can give that
    folder to `highlighter new` with --images.

    Example: highlighter prints my-prints --matching 40 --different 10
    """
    made = experiments.make_prints(
        folder, matching=matching, different=different, hard=hard, seed=seed
    )
    fields = select_fields(made, "folder", "matching", "different") | {"synthetic": True}
    print_result(as_json, fields, f"Made {made.pairs} synthetic pairs in {made.folder}.")
