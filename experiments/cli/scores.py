"""`score`."""

from pathlib import Path
from typing import TYPE_CHECKING

import experiments
from experiments.cli import options
from experiments.cli.expertise import describe_scale
from experiments.cli.output import MOST_ROWS, format_table, list_rows, print_result, select_fields
from highlighter.expertise.models import DEFAULT_MODEL
from highlighter.fixations.filters import DEFAULT_FILTER
from highlighter.outcomes import OUTCOMES

if TYPE_CHECKING:
    from experiments.api.scoring import ScoredStudy, ScoresOverview


def score(
    study: options.StudyFolder,
    filter: options.Filter = DEFAULT_FILTER,
    model: options.Model = DEFAULT_MODEL,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score each participant's gaze and answers in the tests.

    The command prints the means, and writes tables such as scores.csv in the study's folder
    `results`. For statistics and figures, use `highlighter report`.

    Example: highlighter score my-study
    """
    scored = experiments.score_study(study, filter=filter, model=model, seed=seed)
    judgements = [] if scored.mean_judgements is None else list_rows(scored.mean_judgements)
    fields: dict[str, object] = {"results": scored.results}
    if overview := scored.overview:
        fields |= select_fields(overview, "participants", "sources") | {
            "filter": filter,
            "reference": overview.reference,
            "scale": overview.scale and overview.scale._asdict(),
            "measure": overview.measure,
            "phases": overview.phases,
            "summary": list_rows(overview.means),
            "other_tests": {name: list_rows(each) for name, each in overview.other_means.items()},
            "judgements": judgements,
            "dropped": list_rows(overview.dropped),
        }
        lines = _describe_scores(scored, overview)
    else:
        fields["observers"] = list_rows(scored.observers)
        if scored.mean_judgements is not None:
            fields["judgements"] = judgements
        lines = _describe_reference(scored, study)
    print_result(as_json, fields, "\n".join(lines))


def _describe_scores(scored: "ScoredStudy", overview: "ScoresOverview") -> list[str]:
    lines = [overview.provenance, *describe_scale(overview.scale)]
    first, second = overview.phases
    what = "gaze" if OUTCOMES[overview.measure].is_of_model else overview.measure
    for phase, means in ({second: overview.means} | overview.other_means).items():
        if means.empty:
            lines += ["", f"Nobody has {what} scored in both {first} and {phase}."]
        else:
            named = means.rename(columns={"pre": first, "post": phase})
            lines += ["", f"Mean {overview.measure}:", format_table(named)]
    answers = _describe_answers(scored)
    title = "Dropped from the gaze scores" if answers else "Dropped"
    count = f"{title}: {len(overview.dropped)} of {overview.trials} trials."
    waiting = f"Gaze in {first} is scored once {second} has been run."
    lines += [*answers, "", count if overview.trials else waiting]
    if not overview.dropped.empty:
        lines.append(format_table(overview.dropped, MOST_ROWS))
    return [*lines, _list_files(scored)]


def _describe_reference(scored: "ScoredStudy", study: Path) -> list[str]:
    lines = [*_describe_answers(scored), _list_files(scored)]
    if scored.observers.empty:
        return ["No gaze was recorded, or none of it is usable. So there are only answers.", *lines]
    next_step = f'To train with it: highlighter new my-training --reference "{study}"'
    return [format_table(scored.observers), *lines, next_step]


def _list_files(scored: "ScoredStudy") -> str:
    *files, last_file = scored.files
    return f"Saved in {scored.results}: {', '.join(files)} and {last_file}."


def _describe_answers(scored: "ScoredStudy") -> list[str]:
    if scored.mean_judgements is None:
        return []
    return ["", "Answers, as means over participants:", format_table(scored.mean_judgements)]
