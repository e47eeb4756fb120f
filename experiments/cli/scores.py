"""`score` and `expertise score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from experiments.cli import options
from experiments.cli.output import as_text, progress, records, report
from highlighter.errors import InputError

if TYPE_CHECKING:
    from experiments.study import Study
    from highlighter.expertise.scorer import Scale

_MOST_ROWS = 40


def score(
    folder: options.StudyFolder,
    filter_name: options.Filter = "default",
    model: options.Model = "default",
    as_json: options.Json = False,
) -> None:
    """Score a study's pre and post trials, into its results folder.

    Example: highlighter score my-study
    """
    from experiments.study import Study

    study = Study.open(folder)
    if study.protocol.records_reference:
        report(as_json, *_tabulate_reference(study, filter_name))
    else:
        report(as_json, *score_and_describe(study, model, filter_name))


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


def score_and_describe(
    study: "Study", model: str = "default", filter_name: str = "default"
) -> tuple[dict[str, Any], str]:
    from analysis.training import pre_post
    from experiments.scoring import score_study

    results = score_study(study, model, filter_name, lambda paths: progress(paths, "Scoring"))
    results.write(study.results)
    pre_post.plot(results.scores, results.provenance, study.results / "pre_post.png")
    summary, measure = pre_post.summarise(results.scores), pre_post.measure_of(results.scores)
    dropped = results.dropped[["observer", "phase", "trial", "stimulus", "reason"]]

    lines = [results.provenance, *_scale_text(results.scale), ""]
    lines += (
        [f"Mean {measure}:", as_text(summary)]
        if len(summary)
        else ["Nobody has both pre and post."]
    )
    lines += ["", f"Dropped: {len(dropped)} of {len(results.trials)} trials."]
    lines += [as_text(dropped, _MOST_ROWS)] if len(dropped) else []
    lines += [
        f"In {study.results}: scores.csv, trials.csv, fixations.csv, quality.csv, pre_post.png."
    ]
    result = {
        "results": study.results,
        "participants": results.scores["observer"].nunique(),
        "sources": sorted(results.scores["source"].unique()),
        "filter": filter_name,
        "reference": results.scores["reference"].iloc[0],
        "scale": results.scale and results.scale._asdict(),
        "measure": measure,
        "summary": records(summary),
        "dropped": records(dropped),
    }
    return result, "\n".join(lines)


def score_table(
    fixations: Annotated[Path, Argument(metavar="FIXATIONS", help="The fixations to score.")],
    reference: Annotated[Path, Option(metavar="TABLE", help="Experts' and novices' fixations.")],
    stimuli: Annotated[Path, Option(metavar="TABLE", help="Each image's size and px_per_deg.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="CSV", help="Where to write the scores.")
    ],
    model: options.Model = "default",
    sigma_deg: Annotated[float, Option(help="The kernels' standard deviation.")] = 0.5,
    uniform: Annotated[float, Option(help="The weight of the uniform density.")] = 1e-148,
    expert: options.Expert = "expert",
    novice: options.Novice = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Score anyone's fixations against experts and novices.

    Example: highlighter expertise score mine.csv --reference reference.csv --stimuli stimuli.csv
    -o scores.csv
    """
    from highlighter.expertise.reference import SIMULATED, is_simulated, prepare_reference
    from highlighter.expertise.reference_files import filter_of, filtered_alike
    from highlighter.expertise.scoring import score_fixations
    from highlighter.fixations.filters import FILTERS
    from highlighter.tables import FIXATIONS, REFERENCE, STIMULI, read_table, write_table

    _require_scores_file(output)
    names = options.column_names(column)
    tables = [
        read_table(path, schema, columns=names, encoding=encoding)
        for path, schema in ((fixations, FIXATIONS), (reference, REFERENCE), (stimuli, STIMULI))
    ]
    tables[1] = prepare_reference(tables[1], expert, novice)
    if (filter_name := filter_of(tables[0])) in FILTERS:
        tables[1] = filtered_alike(tables[1], reference, tables[2], filter_name)
    scores, scale = score_fixations(*tables, model=model, sigma_deg=sigma_deg, uniform=uniform)
    write_table(scores, output)

    named = zip(("fixations", "reference"), tables, strict=False)
    lines = [f"The table of {name} is {SIMULATED}." for name, table in named if is_simulated(table)]
    lines += [*_scale_text(scale), as_text(scores.loc[:, :"distance_deg"], _MOST_ROWS)]
    result = {"output": output, "scale": scale and scale._asdict(), "scores": records(scores)}
    report(as_json, result, "\n".join([*lines, f"Saved {output}."]))


def _require_scores_file(output: Path) -> None:
    """Scores can be made again, so they may be replaced. Nothing else may."""
    if output.suffix.lower() != ".csv":
        raise InputError(f"Scores are written as CSV. End the name {output} with .csv.")
    if output.exists() and output.stat().st_size:
        with output.open("rb") as file:
            if b",llr,expertise,trials," not in file.readline(4096):
                raise InputError(f"{output} exists and is no table of scores. Choose a new name.")


def _scale_text(scale: "Scale | None") -> list[str]:
    if scale is None:
        return []
    return [
        f"Expertise is 0 at the held-out novices' mean LLR ({scale.novice_llr:.2f}) "
        f"and 1 at the experts' ({scale.expert_llr:.2f})."
    ]
