"""`report`."""

from typing import TYPE_CHECKING

import experiments
from experiments.cli import options
from experiments.cli.output import print_result
from highlighter.expertise.models import DEFAULT_MODEL
from highlighter.fixations.filters import DEFAULT_FILTER

if TYPE_CHECKING:
    from experiments.api.reporting import ReportedStudy


def report(
    study: options.StudyFolder,
    filter: options.Filter = DEFAULT_FILTER,
    model: options.Model = DEFAULT_MODEL,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Test whether the training worked, and write a report.

    The command scores the study, and writes report.html with its figures and tables in the study's
    folder `results`. Open that file in a browser.

    Example: highlighter report my-study
    """
    made = experiments.report_study(study, filter=filter, model=model, seed=seed)
    print_result(as_json, list_report_fields(made), describe_report(made))


def list_report_fields(made: "ReportedStudy") -> dict[str, object]:
    """Return what --json prints of a report."""
    return {**made.summary, "report": made.path, "label": made.label}


def describe_report(made: "ReportedStudy") -> str:
    label = [f"{made.label}."] if made.label else []
    return "\n".join([*label, made.answer, *made.remarks, f"The report is {made.path}"])
