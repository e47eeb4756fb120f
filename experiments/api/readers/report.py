"""`report_readers`, the function behind `readers analyse`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from analysis.judgements.reader_ratings import RatingOf
from analysis.judgements.roc import RocTables
from analysis.readers.analyse import analyse_readers, attempt
from analysis.readers.classes.routing import has_several_classes, list_never_right
from analysis.readers.classes.tallies import tally_answers
from analysis.readers.findings import ReaderFindings
from analysis.readers.gaze.analyse import analyse_gaze
from analysis.readers.gaze.findings import GazeFindings
from analysis.readers.photographs import locate_photographs
from analysis.readers.risk.holding import Holding
from analysis.report.blocks import SYNTHETIC
from analysis.report.folder import require_replaceable
from analysis.report.readers.assembly import build_reader_report
from analysis.report.readers.further import add_never_right, add_ratings
from analysis.report.readers.gaze import describe_association, list_gaze_cautions
from analysis.report.readers.holding import describe_holding
from analysis.report.readers.ratings import describe_ratings
from analysis.report.writing import write_report
from experiments.api.readers.classes import ClassesReport, refuse_options, report_classes
from experiments.readers.diagnoses import DiagnosisSources
from experiments.readers.gaze import GazeSources, load_diagnoses_with_gaze, load_gaze
from experiments.readers.ratings import find_ratings
from experiments.readers.risk import RiskSources, model_risk
from experiments.study.folder import Study
from highlighter.arguments import (
    as_column_names,
    as_optional_path,
    as_path,
    as_seed,
    as_words,
    make_argument_error,
    require_optional_texts,
    require_texts,
)
from highlighter.errors import InputError
from highlighter.expertise.reference import EXPERT
from highlighter.notes import Result, carries_notes

COMMAND = "readers analyse"  # It marks the folder, so that only this report is replaced there.


@dataclass(frozen=True, eq=False)
class ReadersReport(Result):
    """What `report_readers` found and wrote.

    Attributes
    ----------
    report : Path
        The page. Its tables and figures are in folders beside it.
    label : str
        What marks the report, such as "Simulated readers". It is empty if all data are real.
    answer : str
        The verdict on blind spots, in words.
    cautions : list of str
        What the answer must be read with.
    findings : ReaderFindings
        The numbers, as `analysis.analyse_readers` returns them.
    gaze : GazeFindings or None
        The numbers on gaze. It is None if no gaze was given, or none could be scored.
    gaze_answer : str
        Whether gaze goes with errors, or why that is not known. It is empty if no gaze was given.
    gaze_cautions : list of str
    ratings : RocTables or None
        `readers`, `means`, `curves` and `mean_curves`, as from `analysis.analyse_ratings`.
    ratings_answer : str
        The mean AUCs as one sentence. It is empty if there are none.
    holding : Holding
        How much profiles help to predict other reads, `at_random` and `early_to_late`.
    holding_answer : str
        The same in words.
    predicted : DataFrame or None
        `reader, image, truth, p_error` for each row of `predict`, if that was given.
    """

    report: Path
    label: str
    answer: str
    cautions: list[str]
    findings: ReaderFindings
    gaze: GazeFindings | None
    gaze_answer: str
    gaze_cautions: list[str]
    ratings: RocTables | None
    ratings_answer: str
    holding: Holding
    holding_answer: str
    predicted: pd.DataFrame | None


@carries_notes
def report_readers(
    diagnoses: str | Path,
    *,
    clusters: str | Path | None = None,
    output: str | Path | None = None,
    positive: str | None = None,
    never_right: str | Sequence[str] = (),
    rating_of: RatingOf | None = None,
    truth: str | Path | None = None,
    images: str | Path | None = None,
    embeddings: str | Path | None = None,
    predict: str | Path | None = None,
    fixations: str | Path | None = None,
    reference: str | Path | None = None,
    stimuli: str | Path | None = None,
    expert: str = EXPERT,
    novice: str | None = None,
    column: Mapping[str, str] | None = None,
    encoding: str | None = None,
    seed: int = 0,
) -> ReadersReport | ClassesReport:
    """Test readers for blind spots, and write the report, as `readers analyse` does.

    Parameters
    ----------
    diagnoses : str or Path
        A study; a table of `reader, image, response, truth`; or a DiagnosUs export.
    clusters : str or Path, optional
        A table of `image` and `cluster`. Without it, the study's clusters.csv, or the column
        `cluster` of the diagnoses.
    output : str or Path, optional
        The report's folder. Without it, the study's results.
    positive : str, optional
        The answer that means that the finding is there, if that is not obvious.
    never_right : str or list of str
        Answers that readers could give and that are never true. "inconclusive" needs no naming.
    rating_of : "positive" or "answer", optional
        What a higher `rating` is surer of: that the case is positive, or the reader's own answer.
    truth : str or Path, optional
        A table of `image` and `truth`, if a table of diagnoses lacks the true answers.
    images : str or Path, optional
        The folder of photographs, if neither the study nor the clusters say where they are.
    embeddings : str or Path, optional
        A table of `image` and numbers that describe it, for the model of each reader's risk.
    predict : str or Path, optional
        A table of `reader, image, truth`. Each row gets `p_error` in tables/predicted.csv.
    fixations : str or Path, optional
        The readers' gaze in image pixels, with a table of diagnoses.
    reference : str or Path, optional
        A study or a table of fixations to score gaze against. Without it, the study's own.
    stimuli : str or Path, optional
        A table of each image's size in pixels and `px_per_deg`, if `reference` is a table.
    expert, novice : str
        What the reference calls its groups. `novice` is needed only if it is not obvious.
    column : dict of str to str, optional
        From our names of columns to those in your tables, such as ``{"reader": "doctor"}``.
    encoding : str, optional
        The tables' text encoding, if it is misjudged.
    seed : int
        The same seed gives the same result.

    Returns
    -------
    ReadersReport
        Or a ClassesReport, if more than two answers can be true.
    """
    if rating_of not in (None, "positive", "answer"):
        raise make_argument_error("rating_of", rating_of, 'Give "positive" or "answer".')
    require_texts(expert=expert)
    require_optional_texts(positive=positive, novice=novice, encoding=encoding)
    seed, images = as_seed(seed), as_optional_path("images", images)
    sources = DiagnosisSources(
        diagnoses=as_path("diagnoses", diagnoses),
        clusters=as_optional_path("clusters", clusters),
        positive=positive,
        never_right=as_words("never_right", never_right),
        truth=as_optional_path("truth", truth),
        columns=as_column_names(column),
        encoding=encoding,
    )
    gaze_sources = GazeSources(
        fixations=as_optional_path("fixations", fixations),
        reference=as_optional_path("reference", reference),
        stimuli=as_optional_path("stimuli", stimuli),
        expert=expert,
        novice=novice,
        columns=sources.columns,
        encoding=encoding,
    )
    risk_sources = RiskSources(
        embeddings=as_optional_path("embeddings", embeddings),
        predict=as_optional_path("predict", predict),
        columns=sources.columns,
        encoding=encoding,
    )
    folder = as_optional_path("output", output) or _choose_folder(sources.diagnoses)
    _require_safe_folder(folder, sources, gaze_sources, risk_sources)
    gaze_sources.check(is_study=sources.diagnoses.is_dir())

    given = load_diagnoses_with_gaze(sources, gaze_sources, risk_sources.tables)
    inputs = {"the diagnoses": sources.diagnoses, "the true answers": sources.truth}
    if given.clusters["cluster"].nunique() > 1:
        inputs["the clusters"] = given.clusters_path
    ratings, why_no_ratings = attempt(lambda: find_ratings(given.answers, rating_of))
    if has_several_classes(given.answers):
        refuse_options(given, images=images, fixations=fixations, reference=reference)
        refuse_options(given, embeddings=embeddings, predict=predict)
        return report_classes(given, inputs, folder, COMMAND, seed, why_no_ratings)
    images = images or (given.study.images if given.study else None)
    files = locate_photographs(given.clusters, given.clusters_path, images)
    gaze, why_no_gaze = None, ""
    if given.study or gaze_sources.fixations:
        gaze, why_no_gaze = attempt(
            lambda: analyse_gaze(
                given.diagnoses, given.clusters, load_gaze(given, gaze_sources), seed
            )
        )
    folder.mkdir(parents=True, exist_ok=True)  # If it cannot be made, say so before the long work.
    risk, predicted = model_risk(given.diagnoses, given.clusters, risk_sources)
    findings = analyse_readers(given.diagnoses, given.clusters, seed)
    inputs |= {
        "the embeddings": risk_sources.embeddings,
        "the readers' gaze": gaze_sources.fixations,
        "the reference for gaze": gaze_sources.reference,
    }
    page = build_reader_report(
        findings, files, gaze, why_no_gaze, risk=risk, predicted=predicted, inputs=inputs
    )
    if list_never_right(given.answers):
        page = add_never_right(page, tally_answers(given.answers, given.clusters))
    if ratings:
        page = add_ratings(page, ratings, findings.answers)
    elif why_no_ratings:
        page = replace(page, cautions=[*page.cautions, why_no_ratings])
    if not page.label and given.study and given.study.manifest.synthetic_images:
        page = replace(page, label=SYNTHETIC)
    return ReadersReport(
        report=write_report(page, folder, COMMAND),
        label=page.label,
        answer=page.answer,
        cautions=list(page.cautions),
        findings=findings,
        gaze=gaze,
        gaze_answer=describe_association(gaze) if gaze else why_no_gaze,
        gaze_cautions=list_gaze_cautions(gaze) if gaze else [],
        ratings=ratings.roc if ratings else None,
        ratings_answer=describe_ratings(ratings) if ratings else "",
        holding=risk.holding,
        holding_answer=describe_holding(risk.holding),
        predicted=predicted,
        notes=[*findings.notes, *(gaze.notes if gaze else ())],
    )


def _choose_folder(diagnoses: Path) -> Path:
    if not diagnoses.is_dir():
        raise InputError(
            f"{diagnoses} is no study folder. With a table of diagnoses, give a folder for the "
            "report with -o DIR, and any table of the images' clusters with --clusters CSV."
        )
    study = Study.open(diagnoses)
    # A study that trains has a report of its own there.
    return study.results / "readers" if study.protocol.is_training_study else study.results


def _require_safe_folder(
    folder: Path, sources: DiagnosisSources, gaze: GazeSources, risk: RiskSources
) -> None:
    """Refuse a folder in which the report could replace an input, or anybody else's file."""
    require_replaceable(folder, COMMAND)
    inputs = [sources.diagnoses, sources.clusters, sources.truth, risk.embeddings, risk.predict]
    for path in filter(None, [*inputs, gaze.fixations, gaze.reference, gaze.stimuli]):
        if path.resolve().parent == (folder / "tables").resolve():
            raise InputError(f"A report in {folder} could replace {path}. Choose a new folder.")
