"""From diagnoses and clusters to findings."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.readers import calibrated, summaries
from analysis.readers.agreement import Agreement, measure_agreement
from analysis.readers.baseline import prepare_rows
from analysis.readers.calibrated import LEAST_IMAGES
from analysis.readers.comparison import compare_groups
from analysis.readers.findings import GroupComparison, Idiosyncrasy, ReaderFindings, Unanswerable
from analysis.readers.groups import has_named_groups
from analysis.readers.pairing.judging import judge_pairs
from analysis.readers.panel import ReaderPanel
from analysis.readers.profiles import estimate_biases
from analysis.readers.reads import as_diagnoses
from analysis.readers.scored_reads import Reads, score_reads
from analysis.readers.thesis.map_position import relate_to_map
from analysis.readers.thesis.preprocessing import filter_reads
from analysis.readers.thesis.replication import replicate
from highlighter.errors import itemise
from highlighter.expertise.reference import find_origin
from highlighter.notes import notes_for
from highlighter.tables import CLUSTERS, conform

add_note = notes_for(__name__)

T = TypeVar("T")
FEWEST_READERS_MEASURED = 15


def analyse_readers(
    diagnoses: pd.DataFrame, clusters: pd.DataFrame, seed: int = 0
) -> ReaderFindings:
    """Run the three experiments, each in its calibrated form and as the thesis ran it."""
    diagnoses, clusters = conform_tables(diagnoses, clusters)
    reads, steps, notes, unclustered = score_reads(diagnoses, clusters)
    verdict_rng, groups_rng, thesis_rng = _spawn_generators(seed)
    apart = ReaderPanel.from_reads(reads)
    panel, everyone = calibrated.keep_testable_readers(apart), apart.pool_conditions()
    tested = reads.select(np.isin(reads.reader, panel.reader))
    steps.append(
        tested.count_remaining(
            f"By readers who read at least {LEAST_IMAGES} different images", "calibrated"
        )
    )
    filtered = filter_reads(reads, thesis_rng)

    # The matrices are small: more threads only wait for each other.
    with threadpool_limits(1):
        replication, why_no_replication = attempt(lambda: replicate(filtered, thesis_rng))
        pairing, why_no_pairing = attempt(lambda: judge_pairs(reads, thesis_rng.spawn(1)[0]))
        totals, why_untested = attempt(lambda: _measure_total_agreement(panel, verdict_rng))
        test, biases, comparison, why_no_comparison = None, None, None, why_untested
        if totals is not None:
            tested = tested.select(totals.informed[tested.reader])
            step = "By readers who read two lesions of the same cluster and class"
            steps.append(tested.count_remaining(step, "calibrated"))
            rows = prepare_rows(panel)
            test = calibrated.assess_idiosyncrasy(
                panel, totals.select(totals.informed), rows.slope_points, verdict_rng
            )
            comparison, why_no_comparison = attempt(
                lambda: compare_groups(panel, reads.group_of, rows.slope_points, groups_rng)
            )
            biases = estimate_biases(rows)

    if test and test.readers < FEWEST_READERS_MEASURED:
        notes.append(
            f"Only {test.readers} readers were tested. The test's error rate is established "
            f"for {FEWEST_READERS_MEASURED} or more."
        )
    profiles = summaries.tabulate_profiles(reads, everyone, biases)
    cluster_table = summaries.tabulate_clusters(reads, everyone, profiles)
    image_table = summaries.tabulate_images(clusters, everyone)
    map_position, why_no_map_position = attempt(lambda: relate_to_map(cluster_table, image_table))
    negative, positive = diagnoses["response"].cat.categories
    return ReaderFindings(
        origin=find_origin(diagnoses),
        answers=(negative, positive),
        steps=pd.DataFrame([*steps, *filtered.steps]),
        notes=(*notes, *_describe_uncompared(reads, comparison)),
        unclustered_images=unclustered,
        circumstances=apart.circumstances,
        conditions=summaries.tabulate_conditions(reads, apart),
        idiosyncrasy=test,
        why_untested=why_untested,
        comparison=comparison,
        why_no_comparison=why_no_comparison,
        replication=replication,
        why_no_replication=why_no_replication,
        map_position=map_position,
        why_no_map_position=why_no_map_position,
        pairing=pairing,
        why_no_pairing=why_no_pairing,
        readers=summaries.tabulate_readers(reads, everyone, profiles),
        clusters=cluster_table,
        images=image_table,
        profiles=profiles,
        reader_images=summaries.tabulate_reader_images(reads, everyone),
    )


def profile_readers(diagnoses: pd.DataFrame, clusters: pd.DataFrame) -> pd.DataFrame:
    """Return `ReaderFindings.profiles`, without the experiments."""
    return _estimate_profiles(diagnoses, clusters, runs_test=False)[0]


def profile_and_test_readers(
    diagnoses: pd.DataFrame, clusters: pd.DataFrame
) -> tuple[pd.DataFrame, Idiosyncrasy | None]:
    """Return the profiles, and the test whose shuffled control says whether to trust them.

    Both are those that `analyse_readers` gives with its default seed.
    """
    return _estimate_profiles(diagnoses, clusters, runs_test=True)


def _estimate_profiles(
    diagnoses: pd.DataFrame, clusters: pd.DataFrame, *, runs_test: bool
) -> tuple[pd.DataFrame, Idiosyncrasy | None]:
    reads = score_reads(*conform_tables(diagnoses, clusters)).reads
    everyone = ReaderPanel.from_reads(reads)
    panel, everyone = calibrated.keep_testable_readers(everyone), everyone.pool_conditions()
    rng, found, test = _spawn_generators(seed=0)[0], None, None
    with threadpool_limits(1):
        totals, why_not = attempt(lambda: _measure_total_agreement(panel, rng))
        if totals is None:
            add_note(f"No reader's biases can be estimated. {why_not}")
        else:
            found = estimate_biases(rows := prepare_rows(panel))
            if runs_test:
                informed = totals.select(totals.informed)
                test = calibrated.assess_idiosyncrasy(panel, informed, rows.slope_points, rng)
    return summaries.tabulate_profiles(reads, everyone, found), test


def conform_tables(
    diagnoses: pd.DataFrame, clusters: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    return as_diagnoses(diagnoses), conform(clusters, CLUSTERS, "The table of clusters")


def _spawn_generators(seed: int) -> list[np.random.Generator]:
    """Return a generator for each part, so that times and groups cannot move the verdict."""
    return np.random.default_rng(seed).spawn(3)


def _measure_total_agreement(panel: ReaderPanel, rng: np.random.Generator) -> Agreement:
    calibrated.require_testable(panel)
    return calibrated.sum_over_clusters(measure_agreement(panel, rng))


def attempt(job: Callable[[], T]) -> tuple[T | None, str]:
    """Return the result, or else why there is none."""
    try:
        return job(), ""
    except Unanswerable as reason:
        return None, str(reason)


def _describe_uncompared(reads: Reads, comparison: GroupComparison | None) -> Iterable[str]:
    names = set(reads.group_of) - {""}
    if names and not has_named_groups(reads.group_of):
        yield f"The only group is {itemise(names)}, so readers are split at the median accuracy."
    elif names and comparison:
        if small := sorted(names - set(comparison.groups["group"])):
            yield f"Groups with too few tested readers are not compared: {itemise(small)}."
        if len(without := reads.reader_names[reads.group_of == ""]):
            yield f"Readers with no group are in no comparison of groups: {itemise(without)}."
