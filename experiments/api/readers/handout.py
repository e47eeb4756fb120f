"""`write_handouts`, the function behind `readers handout`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from analysis.readers.analyse import conform_tables, profile_and_test_readers
from analysis.readers.clustering import EMBEDDINGS, read_embeddings
from analysis.readers.own_results import split_results
from analysis.readers.photographs import locate_photographs
from analysis.readers.risk.analyse import check_holding
from analysis.readers.scored_reads import score_reads
from analysis.report.blocks import SYNTHETIC
from analysis.report.handout.page import MARK, HandoutMaker, name_file
from analysis.report.handout.wording import Answers, list_cautions
from analysis.report.readers.verdict import describe_failed_control, label_origin
from experiments.readers.diagnoses import DiagnosisSources, load_diagnoses, match_reader
from highlighter.arguments import (
    as_column_names,
    as_optional_path,
    as_path,
    as_words,
    require_optional_texts,
)
from highlighter.errors import InputError
from highlighter.expertise.reference import find_origin
from highlighter.files.outputs import require_marked_output
from highlighter.files.replacing import replace_together
from highlighter.files.writing import require_no_file_above, require_possible_name
from highlighter.notes import Result, carries_notes, mute_notes, notes_for
from highlighter.progress import make_progress_bar

add_note = notes_for(__name__)


@dataclass(frozen=True)
class Handouts(Result):
    """What `write_handouts` wrote.

    Attributes
    ----------
    folder : Path
    pages : dict of str to Path
        Each reader's page.
    with_weak_spot : list of str
        The readers whose page names one.
    label : str
        What marks each page, such as "Simulated readers". It is empty if all data are real.
    """

    folder: Path
    pages: dict[str, Path]
    with_weak_spot: list[str]
    label: str


@carries_notes
def write_handouts(
    diagnoses: str | Path,
    reader: str | None = None,
    *,
    output: str | Path,
    clusters: str | Path | None = None,
    images: str | Path | None = None,
    embeddings: str | Path | None = None,
    positive: str | None = None,
    never_right: str | Sequence[str] = (),
    truth: str | Path | None = None,
    column: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Handouts:
    """Write a page to print for one reader, or for each, as `readers handout` does.

    Parameters
    ----------
    diagnoses : str or Path
        A study or a table, as for `report_readers`.
    reader : str, optional
        Whose page to write. Without it, everybody's.
    output : str or Path
        The folder for the pages. Only these readers' earlier pages are replaced there.
    clusters, images, embeddings, positive, never_right, truth, column, encoding : optional
        As for `report_readers`.

    Returns
    -------
    Handouts
    """
    require_optional_texts(reader=reader, positive=positive, encoding=encoding)
    folder, images = as_path("output", output), as_optional_path("images", images)
    sources = DiagnosisSources(
        diagnoses=as_path("diagnoses", diagnoses),
        clusters=as_optional_path("clusters", clusters),
        positive=positive,
        never_right=as_words("never_right", never_right),
        truth=as_optional_path("truth", truth),
        columns=as_column_names(column),
        encoding=encoding,
    )
    require_possible_name(folder)
    require_no_file_above(folder / name_file(""))

    features = as_optional_path("embeddings", embeddings)

    given = load_diagnoses(sources, lambda _: None, [(features, EMBEDDINGS)] if features else [])
    study, table = given.study, given.diagnoses
    profiles, test = profile_and_test_readers(table, given.clusters)
    if doubt := describe_failed_control(test):
        add_note(doubt)
    with mute_notes():  # They have just been given.
        reads = score_reads(*conform_tables(table, given.clusters)).reads
    readers = list(profiles["reader"].unique())
    if reader is not None:
        if (reader := match_reader(reader, table)) not in readers:
            raise InputError(
                f"None of the images that '{reader}' read has both a true answer and a cluster. "
                "Add those to your tables."
            )
        readers = [reader]
    images = images or (study.images if study else None)
    photographs = locate_photographs(given.clusters, given.clusters_path, images)
    if not any(path.is_file() for path in photographs.values()):
        add_note("The pages have no example images. Give their folder with --images.")
    label = label_origin(find_origin(table))
    if not label and study and study.manifest.synthetic_images:
        label = SYNTHETIC

    described = read_embeddings(features, sources.columns, encoding) if features else None
    cautions = list_cautions(check_holding(table, given.clusters, described))
    answers = Answers(*table["truth"].cat.categories)
    maker = HandoutMaker(answers, photographs, label, cautions, is_doubtful=bool(doubt))
    pages = {name: folder / name_file(name) for name in readers}
    for path in filter(Path.exists, pages.values()):
        require_marked_output(path, ".html", MARK)
    with replace_together(folder, pages.values()) as draft:
        for own in split_results(reads, profiles, make_progress_bar("Writing")(readers)):
            (draft / pages[own.reader].name).write_text(maker.make_page(own), encoding="utf-8")
    weak = set(profiles["reader"][profiles["flag"] == "weak"])
    return Handouts(folder, pages, [name for name in readers if name in weak], label)
