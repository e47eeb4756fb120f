"""`expertise validate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import format_table, list_rows, print_result
from highlighter.arguments import as_column_names
from highlighter.expertise.models import DEFAULT_MODEL

if TYPE_CHECKING:
    from highlighter.expertise.paper.comparison import PaperModels
    from highlighter.expertise.validation import CrossValidation, ModelComparison


def validate(
    reference: Annotated[
        Path,
        Argument(
            metavar="REFERENCE",
            help="This is a study, or a table of experts' and novices' fixations.",
        ),
    ],
    stimuli: Annotated[
        Path | None,
        Option(metavar="TABLE", help=f"{options.STIMULI_HELP} A study does not need this."),
    ] = None,
    expert: options.Expert = "expert",
    novice: options.Novice = None,
    model: options.Model = DEFAULT_MODEL,
    all_models: Annotated[
        bool,
        Option(
            "--all-models",
            help="Also test the other models of Roads et al. (2016), such as those of their "
            "Table A1.",
        ),
    ] = False,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            help="Name the report's folder. Without this, reference.csv gets the folder "
            "reference-validation, and a study gets results/validation.",
        ),
    ] = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Test whether the experts and the novices of a reference look differently.

    Do this before you rely on scores of expertise. The command prints its answer, and writes a
    report in a folder.

    Example: highlighter expertise validate observers

    Example: highlighter expertise validate reference.csv --stimuli stimuli.csv
    """
    from experiments import validate_reference

    found = validate_reference(
        reference,
        stimuli=stimuli,
        expert=expert,
        novice=novice,
        model=model,
        all_models=all_models,
        output=output,
        column=as_column_names(column),
        encoding=encoding,
        seed=seed,
    )
    tables = _format_comparison(found.validation.comparison)
    tables += _format_paper_models(found.validation.paper_models)
    lines = [found.answer, *found.cautions, *tables, f"Report: {found.path}"]
    result = {"answer": found.answer, **_format_json(found.validation), "report": found.path}
    print_result(as_json, result, "\n".join(lines))


def _format_comparison(comparison: "ModelComparison | None") -> list[str]:
    if comparison is None:
        return []
    return [
        "\nAccuracy on the same held-out pairs:",
        format_table(comparison.models.rename(columns=lambda name: name.removesuffix("_accuracy"))),
        "\nHow the eyes move. Cohen's d is for novices minus experts, with its 95% interval:",
        format_table(comparison.manner.effects),
        "",
    ]


def _format_paper_models(models: "PaperModels | None") -> list[str]:
    if models is None:
        return []
    lines = [
        "Accuracy. Every column but the last divides the groups at LLR = 0, as the paper does:"
    ]
    for table in (models.table_a1, models.sketched_table):
        shown = table.loc[:, :"calibrated_accuracy"]
        lines += [
            format_table(shown.rename(columns=lambda name: name.removesuffix("_accuracy"))),
            "",
        ]
    return [*lines, *(model.note for model in models.sketched.values() if model.note)]


def _format_json(found: "CrossValidation") -> dict[str, object]:
    import pandas as pd

    def blank_nan(values: Mapping[str, object]) -> dict[str, object]:
        return list_rows(pd.DataFrame([values]))[0]

    figures = {
        "model": found.model_name,
        **found.model.model_dump(),
        "reference": found.origin,
        "experts": found.experts,
        "novices": found.novices,
        "splits": len(found.splits),
        **found.accuracy._asdict(),
        "p": found.separation.p,
        "separates": found.separates,
        "threshold_llr": found.threshold_llr,
        **found.anchors._asdict(),
    }
    result = blank_nan(figures)
    if comparison := found.comparison:
        for row in list_rows(comparison.models[1:]):
            result[str(row.pop("model"))] = row
        result["measures"] = list_rows(comparison.manner.effects)
    if (models := found.paper_models) is None:
        return result
    sketched = {name: blank_nan(model.columns) for name, model in models.sketched.items()}
    return {**result, "models": list_rows(models.table_a1), **sketched}
