"""`readers plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import print_result, select_fields
from experiments.readers import DEFAULT_PLAN_PROTOCOL
from highlighter.arguments import as_column_names
from highlighter.errors import itemise

if TYPE_CHECKING:
    from experiments.api.readers.plan import TrainingPlan

_JSON_FIELDS = (
    "study",
    "reader",
    "weak_clusters",
    "kinds",
    "control_clusters",
    "contrast_clusters",
    "trained",
    "practised",
    "weak",
    "control",
    "seen_before",
    "lacking",
    "predicted",
    "reference",
    "cautions",
)


def plan(
    diagnoses: Annotated[
        Path,
        Argument(
            metavar="DIAGNOSES",
            help="This is a study or a table of diagnoses, as for `readers analyse`.",
        ),
    ],
    reader: Annotated[
        str,
        Argument(metavar="READER", help="This is the code of the reader to train, such as R07."),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="STUDY", help="Name a new folder for the study.")
    ],
    clusters: options.StudyClusters = None,
    cluster: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Train this cluster, in place of the reader's weak clusters. You can repeat "
            "this option.",
        ),
    ] = None,
    reference: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="Give a study or a table with the experts' gaze, from which the cues come. "
            "Without this, the study's own experts are used.",
        ),
    ] = None,
    images: Annotated[
        Path | None,
        Option(metavar="DIR", help="Give the folder of images, if the diagnoses are in a table."),
    ] = None,
    protocol: Annotated[
        str,
        Option(
            metavar="NAME_OR_FILE",
            help="Give lesions to train with experts' cues, or practice to train with feedback "
            "and no tracker. You can also give your own TOML file.",
        ),
    ] = DEFAULT_PLAN_PROTOCOL,
    fit: options.Fit = False,
    predict: Annotated[
        bool,
        Option(
            "--predict",
            help="If too few images have an expert's gaze, fill the training with predicted gaze.",
        ),
    ] = False,
    embeddings: options.Embeddings = None,
    positive: options.Positive = None,
    never_right: options.NeverRight = None,
    truth: options.Truth = None,
    expert: options.Expert = "expert",
    novice: options.Novice = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Make a study that trains one reader in their blind spots.

    The command writes a new study, with a test before and after the training. Run it with
    `highlighter run`. The first example trains with experts' cues, and the second with feedback.

    Example: highlighter readers plan my-readers R07 -o train-R07

    Example: highlighter readers plan my-readers R07 -o practise-R07 --protocol practice
    """
    from experiments import plan_training

    made = plan_training(
        diagnoses,
        reader,
        output=output,
        clusters=clusters,
        cluster=cluster,
        reference=reference,
        images=images,
        protocol=protocol,
        fit=fit,
        predict=predict,
        embeddings=embeddings,
        positive=positive,
        never_right=never_right or (),
        truth=truth,
        expert=expert,
        novice=novice,
        column=as_column_names(column),
        encoding=encoding,
        seed=seed,
    )
    print_result(as_json, select_fields(made, *_JSON_FIELDS), _describe(made))


def _describe(made: "TrainingPlan") -> str:
    weak = itemise(f"{cluster} ({kind})" for cluster, kind in made.kinds.items())
    lines = [f"Made {made.study} for {made.reader}."]
    if made.trained:
        lines.append(f"  Training  {len(made.trained)} images of {weak}")
    if mastery := made.mastery:
        lent = f", with some of {itemise(made.contrast_clusters)}" if made.contrast_clusters else ""
        lines += [
            f"  Practice  up to {len(made.practised)} images of {weak}{lent}",
            f"  Mastery   {100 * mastery.level:g}% right for each true answer in the last "
            f"{mastery.window} new images; at most {mastery.most_trials} trials",
        ]
    control = f", and {len(made.control)} of {itemise(made.control_clusters)}"
    lines.append(
        f"  Tests     {len(made.weak)} other lesions of the weak clusters"
        f"{control if made.control else ''}; the reader has seen {made.seen_before} of these"
    )
    if made.lacking:
        lines.append(
            f"{len(made.lacking)} images lack an expert's scanpath, and are listed in "
            f"{made.lacking_path}: {itemise(made.lacking)}."
        )
    elif made.trained:
        lines.append("Every image of those clusters has an expert's scanpath.")
    tracker = "" if made.trained else " --tracker none"
    command = f'Next: highlighter run "{made.study}" "{made.reader}"{tracker}'
    return "\n".join([*lines, *made.cautions, command])
