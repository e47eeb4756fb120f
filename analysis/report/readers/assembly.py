"""Putting the findings on readers together as a report."""

from collections.abc import Mapping
from functools import partial
from math import ceil
from pathlib import Path

import pandas as pd

from analysis.readers.findings import ReaderFindings
from analysis.readers.gaze.findings import GazeFindings
from analysis.readers.planted import PlantedWeaknesses
from analysis.readers.risk.analyse import RiskFindings
from analysis.report.blocks import Block, Chart, Report, Section, Table, Text
from analysis.report.numbers import format_count
from analysis.report.readers import experiments, figures, maps, verdict
from analysis.report.readers.circumstances import present_conditions
from analysis.report.readers.examples import choose_examples
from analysis.report.readers.further import present_measures
from analysis.report.readers.gaze import present_gaze
from analysis.report.readers.holding import present_holding
from analysis.report.readers.inputs import CLUSTER, Inputs, make_inputs_section
from analysis.report.readers.map_position import present_map_position
from analysis.report.readers.pairing import present_pairing
from analysis.report.readers.planted import present_planted
from analysis.report.readers.profiles import present_readers
from analysis.report.readers.risk import present_risk

_FINGERPRINTS, _RELATIVE_MAPS = 5, 30
_OF_CLUSTERS = (
    "Clusters",
    "Experiment 1: biases of their own",
    "Experiment 2: expertise",
    "Experiment 3: hard clusters",
)
_THESIS = (
    "“The thesis” is Vignoud (2023), “Expertise is Associated with Higher Idiosyncratic Biases in "
    "Medical Image Perception”. This report runs its three experiments in two forms. The "
    "replication follows the thesis. The calibrated test also allows for other differences between "
    "readers, and only it supports a conclusion."
)
_NO_MAP = (
    "There is no map, because the images have no positions: no table of clusters with the columns "
    "x and y was given. The tests do not need a map. To get one, run `highlighter readers embed` "
    "and `highlighter readers cluster`, and give the resulting table with --clusters."
)
_APPLIES_TO = {"all": "everything", "calibrated": "the calibrated tests and profiles"}


def build_reader_report(
    findings: ReaderFindings,
    files: Mapping[str, Path],
    gaze: GazeFindings | None = None,
    why_no_gaze: str = "",
    planted: PlantedWeaknesses | None = None,
    risk: RiskFindings | None = None,
    predicted: pd.DataFrame | None = None,
    inputs: Inputs | None = None,
) -> Report:
    """Return the report's sections in their order, under its answer.

    `files` has the photograph of each image for which there is one. `why_no_gaze` is shown in
    place of the section on gaze.
    """
    unscored: list[Block] = [Text(why_no_gaze)] if why_no_gaze else []
    examples = choose_examples(findings, files)
    sections = {
        "What was planted": present_planted(planted) if planted else [],
        "The map": _present_map(findings, examples),
        "Clusters": _present_clusters(findings),
        "Each reader": present_readers(findings, examples, gaze),
        "Each reader's risk": present_risk(findings, risk, predicted) if risk else [],
        "Do profiles hold?": present_holding(risk.holding) if risk else [],
        "Gaze and errors": present_gaze(findings, gaze) if gaze else unscored,
        "Experiment 1: biases of their own": experiments.present_idiosyncrasy(findings),
        "Experiment 2: expertise": experiments.present_groups(findings),
        "Experiment 3: hard clusters": experiments.present_hard_clusters(findings),
        "Place on the map": present_map_position(findings),
        "Second readers": present_pairing(findings),
        "The data": _present_data(findings),
    }
    if len(findings.clusters) == 1:
        sections = {
            title: blocks for title, blocks in sections.items() if title not in _OF_CLUSTERS
        }
        sections["Each reader"] = present_measures(findings)
    return Report(
        "Do readers have blind spots of their own?",
        verdict.describe_verdict(findings),
        [
            _introduce(findings, inputs or {}),
            *(Section(title, blocks) for title, blocks in sections.items() if blocks),
        ],
        verdict.choose_label(findings, gaze),
        verdict.list_cautions(findings),
    )


def _introduce(findings: ReaderFindings, inputs: Inputs) -> Section:
    words = [
        f"The positive answer is “{findings.answers[1]}”. A reader's criterion is how readily they "
        "give that answer, and d' is how well they tell the two classes apart."
    ]
    if len(findings.clusters) > 1:
        words.append(
            f"{CLUSTER} The scored images are in {format_count(len(findings.clusters), 'cluster')}."
            f" {_THESIS}"
        )
    steps = findings.steps[findings.steps["applies_to"] == "all"]
    section = make_inputs_section(inputs, steps, *words)
    if maps.select_mapped_images(findings).empty:
        return Section(section.title, [*section.blocks, Text(_NO_MAP)])
    return section


def _present_map(findings: ReaderFindings, examples: pd.DataFrame) -> list[Block]:
    if maps.select_mapped_images(findings).empty:
        return []
    pictures = ""
    if len(examples):
        pictures = " Where there is room, a picture from the middle of each cluster is shown."
    return [
        Chart(
            "map",
            partial(maps.draw_lesions, findings, examples),
            "Each point is an image, in the colour of its true answer. It is grey if it was never "
            "scored. Images that lie close together look alike, but long distances mean "
            f"little.{pictures}",
            maps.MAP_SIZE_IN,
        ),
        Chart(
            "map_clusters",
            partial(maps.draw_clusters, findings),
            "The clusters, with their names. Different clusters can have the same colour.",
            (8, 5),
        ),
    ]


def _present_clusters(findings: ReaderFindings) -> list[Block]:
    headings = {"cluster": "Cluster", "images": "Images", "reads": "Reads"}
    headings |= {"positive_share": f"Share {findings.answers[1]}", **maps.MEASURES}
    headings |= {"disagreement": "SD of outcomes", "reader_sd": "SD over readers"}
    ranking = Chart(
        "clusters",
        partial(figures.draw_cluster_ranking, findings),
        "Each cluster's accuracy over all reads. The lines show how far readers differ: one SD on "
        "each side, among the readers with at least 5 reads in the cluster.",
    )
    lacking = "The SD over readers is what the thesis calls disagreement."
    if findings.clusters["reader_sd"].isna().all():
        lacking = "There is no SD over readers, because too few have 5 reads in a cluster."
    if findings.clusters["d_prime"].isna().any():
        lacking += " A cluster has a d' and a criterion only if it holds both true classes."
    table = Table(
        "clusters",
        findings.clusters.sort_values("accuracy"),
        "All clusters, with the hardest first. The SD of outcomes is that of single right and "
        f"wrong answers, so it depends only on the accuracy. {lacking}",
        headings,
        is_folded=len(findings.clusters) > 15,
    )
    if maps.select_mapped_images(findings).empty:
        return [ranking, table]
    first = {"accuracy": "Accuracy", "reader_sd": "SD over readers"}
    if findings.clusters["reader_sd"].isna().all():  # Too few readers have 5 reads in a cluster.
        first = {"accuracy": "Accuracy", "disagreement": "SD of outcomes"}
    rest = {
        name: title
        for name, title in maps.select_known_measures(findings).items()
        if name not in first
    }
    busiest = findings.readers.nlargest(_RELATIVE_MAPS, "reads")["reader"].tolist()
    return [
        Chart(
            "map_accuracy",
            partial(maps.draw_measures, findings, first),
            "Each image is coloured by its cluster's value, over all readers (the thesis's Fig "
            "3.2).",
            (8, 3.2),
        ),
        ranking,
        table,
        Chart(
            "map_measures",
            partial(maps.draw_measures, findings, rest),
            "The same for the other measures (the thesis's Fig 5.1). A cluster is grey if it lacks "
            "a true class that the measure needs.",
            (8, 0.4 + 2.5 * ((len(rest) + 1) // 2)),
        ),
        Chart(
            "replication_fingerprints",
            partial(maps.draw_fingerprints, findings, busiest[:_FINGERPRINTS]),
            "Replication: how the readers with the most reads differ from the average in each "
            "cluster (the thesis's Figs 3.3 and 5.2 to 5.5). Nothing is corrected here, so noise "
            "and each reader's criterion make patterns even without any bias. The next section "
            "allows for both.",
            (8, 1.8 + 1.1 * len(rest)),
        ),
        Chart(
            "replication_relative_accuracy",
            partial(maps.draw_relative_accuracy, findings, busiest),
            f"Replication: the same for accuracy alone, in the {len(busiest)} readers with most "
            "reads (the thesis's Fig 5.6). Each map has only the images that its reader read. "
            "Fewer reads give stronger colours by chance, so a pattern here is no evidence of a "
            "bias.",
            (8, 1 + 1.3 * ceil(len(busiest) / maps.MAPS_IN_A_ROW)),
        ),
    ]


def _present_data(findings: ReaderFindings) -> list[Block]:
    steps = findings.steps.replace({"applies_to": _APPLIES_TO | {"replication": "the replication"}})
    headings = {name: name.replace("_", " ").capitalize() for name in steps.columns}
    images = findings.images.reindex(columns=["image", "cluster", "truth", "reads", "accuracy"])
    images["truth"] = images["truth"].map(dict(enumerate(findings.answers)))
    blocks: list[Block] = [
        Table(
            "preprocessing",
            steps,
            "How many reads, readers and images are left after each step of preparing the data. "
            "The calibrated tests and the replication each continue from the last step that "
            "applies to everything.",
            headings,
        ),
        *present_conditions(findings),
        Table(
            "images",
            images,
            "All images.",
            {n: n.capitalize() for n in images.columns},
            is_folded=True,
        ),
    ]
    if findings.unclustered_images:
        frame = pd.DataFrame({"image": findings.unclustered_images})
        blocks.append(Table("unclustered", frame, "Images with no cluster.", is_folded=True))
    return [*blocks, Text("This is a research tool, and not a diagnostic device.")]
