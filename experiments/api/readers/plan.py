"""`plan_training`, the function behind `readers plan`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from analysis.report.readers.holding import caution_training
from analysis.report.readers.verdict import describe_failed_control, describe_origin
from experiments.create.sources import Sources
from experiments.protocol.files import read_whole_protocol
from experiments.protocol.mastery_settings import Mastery
from experiments.readers import DEFAULT_PLAN_PROTOCOL
from experiments.readers.diagnoses import DiagnosisSources
from experiments.readers.planning.choice import CONTROL, PRACTISED, TRAINED, WEAK
from experiments.readers.planning.study import LACKING, PlannedStudy, PlanRequest, plan_study
from experiments.readers.risk import RiskSources
from highlighter.arguments import (
    as_column_names,
    as_optional_path,
    as_path,
    as_seed,
    as_words,
    make_argument_error,
    require_flags,
    require_optional_texts,
    require_texts,
)
from highlighter.expertise.reference import EXPERT, NO_REFERENCE, RECORDED, find_reference_origin
from highlighter.files.writing import require_new_folder
from highlighter.notes import Result, carries_notes
from highlighter.sources import MARKS

_ENOUGH_TRAINED, _ENOUGH_TESTED = 5, 60


@dataclass(frozen=True)
class TrainingPlan(Result):
    """The study that `plan_training` made.

    Attributes
    ----------
    study : Path
        Its folder.
    reader : str
        Whom it trains, as the diagnoses spell the name.
    weak_clusters, control_clusters : list of str
    kinds : dict of str to str
        What is trained in each weak cluster: "misses", "over-calls" or "both".
    contrast_clusters : list of str
        Those that lend practice the answer that is rare in the weak clusters.
    trained, practised, weak, control : list of str
        The images of each set: those that are cued, those with feedback, other lesions of the same
        clusters, and lesions of the control clusters. The last two make up the tests.
    mastery : Mastery or None
        The rule that ends the practice, if there is any: `level`, `window` and `most_trials`.
    seen_before : int
        How many lesions of the tests the reader has already seen.
    lacking : list of str
        The images that lack an expert's scanpath.
    predicted : list of str
        The trained images that have a predicted scanpath in place of one.
    lacking_path : Path or None
        The table that lists them, if there are any.
    reference : str
        Where the experts' gaze came from, such as "recorded", "simulated" or "none".
    cautions : list of str
        What limits the study's use.
    """

    study: Path
    reader: str
    weak_clusters: list[str]
    kinds: dict[str, str]
    control_clusters: list[str]
    contrast_clusters: list[str]
    trained: list[str]
    practised: list[str]
    weak: list[str]
    control: list[str]
    mastery: Mastery | None
    seen_before: int
    lacking: list[str]
    predicted: list[str]
    lacking_path: Path | None
    reference: str
    cautions: list[str]


@carries_notes
def plan_training(
    diagnoses: str | Path,
    reader: str,
    *,
    output: str | Path,
    clusters: str | Path | None = None,
    cluster: str | Sequence[str] | None = None,
    reference: str | Path | None = None,
    images: str | Path | None = None,
    protocol: str | Path = DEFAULT_PLAN_PROTOCOL,
    fit: bool = False,
    predict: bool = False,
    embeddings: str | Path | None = None,
    positive: str | None = None,
    never_right: str | Sequence[str] = (),
    truth: str | Path | None = None,
    expert: str = EXPERT,
    novice: str | None = None,
    column: Mapping[str, str] | None = None,
    encoding: str | None = None,
    seed: int = 0,
) -> TrainingPlan:
    """Make a study that trains one reader in their weak clusters, as `readers plan` does.

    Parameters
    ----------
    diagnoses : str or Path
        A study or a table, as for `report_readers`.
    reader : str
        Whom to train.
    output : str or Path
        A new folder for the study.
    clusters : str or Path, optional
        A table of `image` and `cluster`. Without it, the study's clusters.csv.
    cluster : str or list of str, optional
        The clusters to train, in place of those that are flagged as weak.
    reference : str or Path, optional
        The experts' study, or their table of fixations. Without it, the study's own experts.
    images : str or Path, optional
        The folder of images, if no study holds them.
    protocol : str or Path
        A shipped protocol's name, or a TOML file. Its sets are replaced. "practice" needs no
        tracker and no experts' gaze.
    fit : bool
        Shrink images that are larger than the screen.
    predict : bool
        Where too few images have an expert's scanpath, fill the training with predicted ones.
    embeddings : str or Path, optional
        The images' features, from which the reader's risk on each is modelled.
    positive : str, optional
        The answer that means that the finding is there, if that is not obvious.
    never_right : str or list of str
        As for `report_readers`.
    truth : str or Path, optional
        A table of `image` and `truth`, if a table of diagnoses lacks the true answers.
    expert, novice : str
        What the reference calls its groups. `novice` is needed only if it is not obvious.
    column : dict of str to str, optional
        From our names of columns to those in your tables, such as ``{"reader": "doctor"}``.
    encoding : str, optional
        The tables' text encoding, if it is misjudged.
    seed : int
        The same seed chooses the same images.

    Returns
    -------
    TrainingPlan
    """
    require_texts(reader=reader, expert=expert)
    require_optional_texts(positive=positive, novice=novice, encoding=encoding)
    require_flags(fit=fit, predict=predict)
    folder = as_path("output", output)
    answers = DiagnosisSources(
        diagnoses=as_path("diagnoses", diagnoses),
        clusters=as_optional_path("clusters", clusters),
        positive=positive,
        never_right=as_words("never_right", never_right),
        truth=as_optional_path("truth", truth),
        columns=as_column_names(column),
        encoding=encoding,
    )
    sources = Sources(
        images=as_optional_path("images", images),
        truth=answers.truth,
        reference=as_optional_path("reference", reference),
        expert=expert,
        novice=novice,
        columns=answers.columns,
        encoding=encoding,
    )
    require_new_folder(folder)
    features = as_optional_path("embeddings", embeddings)
    request = PlanRequest(
        reader=reader,
        clusters=_as_cluster_names(cluster),
        protocol_text=read_whole_protocol(str(protocol)),
        protocol_folder=Path(protocol).parent,
        fit_to_screen=fit,
        predicts=predict,
        risk=RiskSources(features, None, answers.columns, encoding),
        seed=as_seed(seed),
    )
    planned = plan_study(folder, answers, sources, request)
    study, plan, choice = planned.study, planned.plan, planned.choice
    return TrainingPlan(
        study=study.folder,
        reader=plan.reader,
        weak_clusters=list(plan.weak_clusters),
        kinds=plan.kinds,
        control_clusters=list(plan.control_clusters),
        contrast_clusters=list(plan.contrast_clusters),
        trained=list(choice.select(TRAINED)["stimulus"]),
        practised=list(choice.select(PRACTISED)["stimulus"]),
        weak=list(choice.select(WEAK)["stimulus"]),
        control=list(choice.select(CONTROL)["stimulus"]),
        mastery=next(
            (each.mastery for each in study.protocol.phases.values() if each.mastery), None
        ),
        seen_before=int(sum(choice.select(name)["is_seen"].sum() for name in (WEAK, CONTROL))),
        lacking=list(choice.lacking["stimulus"]),
        predicted=choice.to_predict,
        lacking_path=study.folder / LACKING if len(choice.lacking) else None,
        reference=find_reference_origin(study.reference),
        cautions=list(_list_cautions(planned, predicts=predict)),
    )


def _list_cautions(planned: PlannedStudy, *, predicts: bool) -> Iterator[str]:
    choice = planned.choice
    if caution := describe_origin(planned.origin):
        yield caution
    if caution := describe_failed_control(planned.test):
        yield caution
    if caution := caution_training(planned.holding):
        yield caution
    if TRAINED in choice.sets and len(choice.sets[TRAINED]) < _ENOUGH_TRAINED:
        can_record = len(choice.lacking) and not predicts
        fix = "Record an expert on those that lack one" if can_record else "Add images"
        yield f"There are very few images to learn from. {fix}, and plan again."
    if seen := choice.select(PRACTISED)["is_seen"].sum():
        yield (
            f"The reader has seen {seen} of the {len(choice.sets[PRACTISED])} lesions to practise "
            "on, and may remember some. For fresh ones, add images that they have not read."
        )
    if CONTROL not in choice.sets:
        yield (
            "This study compares conditions, so one reader cannot answer its question. Run many "
            "who are weak in these clusters; `highlighter power` says how many."
        )
    elif len(choice.sets[WEAK]) < _ENOUGH_TESTED:
        yield (
            f"With under {_ENOUGH_TESTED} test lesions in the weak clusters, even a large gain is "
            "seldom significant."
        )
    if count := len(choice.to_predict):
        yield f"On {count} of the trained images the cues are predicted by a model."
    origin = find_reference_origin(planned.study.reference)
    if origin not in (RECORDED, MARKS, NO_REFERENCE):
        yield f"The reference is {origin}, so this study can only be rehearsed."


def _as_cluster_names(cluster: str | Sequence[str] | None) -> list[str]:
    names = [] if cluster is None else [cluster] if isinstance(cluster, str) else cluster
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise make_argument_error(
            "cluster", cluster, 'Give a name in quotes, such as "7", or a list of names.'
        )
    return list(names)
