"""`score`."""

from typing import TYPE_CHECKING, Any

from experiments.cli import options
from experiments.cli.expertise import scale_text
from experiments.cli.output import as_text, progress, records, report

if TYPE_CHECKING:
    from experiments.study import Study

_MOST_ROWS = 40


def score(
    folder: options.StudyFolder,
    filter_name: options.Filter = "default",
    model: options.Model = "default",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score a study's pre and post trials, into its results folder.

    Example: highlighter score my-study
    """
    from experiments.study import Study

    study = Study.open(folder)
    if study.protocol.records_reference and study.protocol.judgement:
        report(as_json, *_tabulate_diagnoses(study, filter_name))
    elif study.protocol.records_reference:
        report(as_json, *_tabulate_reference(study, filter_name))
    else:
        report(as_json, *_score(study, model, filter_name, seed))


def _tabulate_reference(study: "Study", filter_name: str) -> tuple[dict[str, Any], str]:
    from experiments.observers import observed
    from highlighter.tables import write_table

    tables = observed(study, filter_name, lambda paths: progress(paths, "Reading"))
    study.results.mkdir(exist_ok=True)
    for name in ("fixations", "answers"):
        write_table(getattr(tables, name), study.results / f"{name}.csv")
    counts = tables.fixations.groupby(["source", "group"])["observer"].nunique()
    people = counts.reset_index(name="observers")
    text = (
        f"{as_text(people)}\nIn {study.results}: fixations.csv and answers.csv.\n"
        f'To train with it: highlighter new my-training --reference "{study.folder}"'
    )
    return {"results": study.results, "observers": records(people)}, text


def _tabulate_diagnoses(study: "Study", filter_name: str) -> tuple[dict[str, Any], str]:
    """The answers need no gaze, and a session may have had no tracker."""
    from analysis.judgements.tables import mean_measures
    from experiments.answers import gathered
    from experiments.cohort import chosen
    from experiments.judgements import answers_of
    from experiments.reporting.notes import notes_muted
    from highlighter.errors import InputError

    with notes_muted():  # Reading the gaze gives the same notes.
        answers = gathered(
            study, chosen(study, answers_of, lambda paths: progress(paths, "Reading"))
        )
    if answers is None:
        return _tabulate_reference(study, filter_name)
    try:
        result, text = _tabulate_reference(study, filter_name)
    except InputError:
        result, text = {"results": study.results, "observers": []}, "No trial has usable gaze."
    study.results.mkdir(exist_ok=True)
    answers.write(study.results)
    groups = answers.table[["observer", "source", "group"]].drop_duplicates()
    means = mean_measures(answers.judgements.merge(groups), ["source", "group"])
    lines = [text, "", "Answers, as means over participants:", as_text(means)]
    lines += [f"In {study.results}: answers.csv and judgements.csv."]
    return result | {"judgements": records(means)}, "\n".join(lines)


def _score(study: "Study", model: str, filter_name: str, seed: int) -> tuple[dict[str, Any], str]:
    from analysis.judgements.tables import mean_measures
    from analysis.training import pre_post
    from experiments.scoring import score_study

    results = score_study(study, model, filter_name, lambda paths: progress(paths, "Scoring"), seed)
    results.write(study.results)
    pre_post.plot(results.scores, results.provenance, study.results / "pre_post.png")
    summary, measure = pre_post.summarise(results.scores), pre_post.measure_of(results.scores)
    dropped = results.dropped[["observer", "phase", "trial", "stimulus", "reason"]]

    lines = [results.provenance, *scale_text(results.scale), ""]
    lines += (
        [f"Mean {measure}:", as_text(summary)]
        if len(summary)
        else ["Nobody has gaze scored in both pre and post."]
    )
    accuracy, files = [], "scores.csv, trials.csv, fixations.csv, quality.csv, pre_post.png"
    if results.answers:
        means = mean_measures(results.answers.judgements, ["condition"])
        lines += ["", "Answers, as means over participants:", as_text(means)]
        accuracy, files = records(means), f"{files}, answers.csv, judgements.csv"
    lines += [
        "",
        f"Dropped{' for gaze' * bool(accuracy)}: {len(dropped)} of {len(results.trials)} trials.",
    ]
    lines += [as_text(dropped, _MOST_ROWS)] if len(dropped) else []
    lines += [f"In {study.results}: {files}."]
    result = {
        "results": study.results,
        "participants": results.scores["observer"].nunique(),
        "sources": sorted(results.scores["source"].unique()),
        "filter": filter_name,
        "reference": results.scores["reference"].iloc[0],
        "scale": results.scale and results.scale._asdict(),
        "measure": measure,
        "summary": records(summary),
        "judgements": accuracy,
        "dropped": records(dropped),
    }
    return result, "\n".join(lines)
