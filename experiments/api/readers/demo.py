"""`run_readers_demo`, the function behind `readers demo`."""

from dataclasses import dataclass
from pathlib import Path

from analysis.readers.analyse import analyse_readers
from analysis.readers.photographs import locate_photographs
from analysis.readers.planted import PlantedWeaknesses, compare_with_planted
from analysis.readers.risk.analyse import analyse_risk
from analysis.readers.simulation import ReaderStudyDesign, simulate_readers
from analysis.report.folder import PAGE
from analysis.report.readers.assembly import build_reader_report
from analysis.report.readers.holding import describe_holding
from analysis.report.readers.planted import describe_planted
from analysis.report.writing import write_report
from experiments.api.readers.report import COMMAND, ReadersReport
from experiments.readers import DEFAULT_DEMO_FOLDER
from experiments.readers.demo_images import CLUSTERS_FILE, write_clustered_lesions
from highlighter.arguments import as_path, as_seed
from highlighter.files.writing import draft_folder
from highlighter.notes import carries_notes
from highlighter.progress import announce
from highlighter.tables import write_table

_DESIGN = ReaderStudyDesign.model_validate(
    {
        "readers": 60,
        "reads_per_reader": 1200,  # Enough to show that profiles hold.
        "read_count_log_sd": 0.3,
        "most_lapses": 0.1,
        "ease_multiplier_log_sd": 0.2,
        "weaknesses_per_reader": 1,
    }
)


@dataclass(frozen=True, eq=False)
class ReadersDemo(ReadersReport):
    """The report on the demo's simulated readers. It has the fields of `ReadersReport` too.

    Attributes
    ----------
    weaknesses : PlantedWeaknesses
        How many weaknesses were `planted`, how many of those were `found`, and how many flags
        were `false`.
    weaknesses_answer : str
        The same as one sentence.
    """

    weaknesses: PlantedWeaknesses
    weaknesses_answer: str


@carries_notes
def run_readers_demo(folder: str | Path = DEFAULT_DEMO_FOLDER, *, seed: int = 0) -> ReadersDemo:
    """Analyse simulated readers with planted blind spots, as `readers demo` does.

    Parameters
    ----------
    folder : str or Path
        A new folder for the synthetic images, the tables and the report.
    seed : int
        The same seed gives the same images and readers.

    Returns
    -------
    ReadersDemo
    """
    folder, seed = as_path("folder", folder), as_seed(seed)
    with draft_folder(folder, PAGE) as draft:
        announce("Painting synthetic lesions, and clustering them...")
        images = write_clustered_lesions(draft, seed)
        announce("Simulating readers, and analysing them...")
        simulated = simulate_readers(_DESIGN, seed, images)
        diagnoses = simulated.diagnoses
        diagnoses = diagnoses.assign(
            trial=diagnoses.groupby("reader", observed=True).cumcount() + 1
        )
        write_table(diagnoses, draft / "diagnoses.csv")
        findings = analyse_readers(diagnoses, images, seed)
        weaknesses = compare_with_planted(simulated.planted, findings.profiles)
        files = locate_photographs(images, draft / CLUSTERS_FILE, None)
        risk = analyse_risk(diagnoses, images)
        inputs = {"the diagnoses": draft / "diagnoses.csv", "the clusters": draft / CLUSTERS_FILE}
        page = build_reader_report(findings, files, planted=weaknesses, risk=risk, inputs=inputs)
        write_report(page, draft, COMMAND)
    return ReadersDemo(
        report=folder / PAGE,
        label=page.label,
        answer=page.answer,
        cautions=list(page.cautions),
        findings=findings,
        gaze=None,
        gaze_answer="",
        gaze_cautions=[],
        ratings=None,
        ratings_answer="",
        holding=risk.holding,
        holding_answer=describe_holding(risk.holding),
        predicted=None,
        weaknesses=weaknesses,
        weaknesses_answer=describe_planted(weaknesses),
        notes=list(findings.notes),
    )
