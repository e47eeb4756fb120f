"""The sections on how gaze changed in detail, and on the training itself."""

from functools import partial

from analysis.report.blocks import Block, Chart, Section, Table
from analysis.report.intervals import describe_bars, describe_tests
from analysis.report.training import figures
from analysis.report.training.findings import TrainingFindings
from analysis.report.training.sections import CHANGE_HEADINGS, name_phases
from analysis.training.course import COURSE, list_measures


def make_detail_sections(findings: TrainingFindings) -> list[Section]:
    """Return those on gaze and on the training for which there is data."""
    parts = (
        ("Distance to the experts", findings.proximity, _show_distances),
        ("Gaze statistics", findings.gaze, _show_gaze_statistics),
        ("The training", findings.course, _show_course),
    )
    return [Section(title, blocks(findings)) for title, table, blocks in parts if len(table)]


def _show_distances(findings: TrainingFindings) -> list[Block]:
    tests, (before, after) = findings.proximity, findings.design.phases
    swapped = ""
    if tests["p_swapped"].notna().any():
        swapped = (
            " Use the permutation p instead, which comes from swapping the two phases within "
            "participants."
        )
    return [
        Chart(
            "distances",
            partial(figures.draw_distances, findings),
            "How far fixations were from the experts' fixations on the same image, or on the same "
            "half of a pair of images. A curve that lies further left is nearer to the experts. D "
            "is the largest gap between the two curves (the Kolmogorov-Smirnov statistic), on "
            "every third fixation.",
            (max(8, 2.4 * tests["condition"].nunique()), 0.9 + 2.2 * tests["set"].nunique()),
        ),
        Table(
            "distances",
            tests,
            f"The distances in {before} and {after}, within each condition. The pooled p of D "
            f"treats all fixations as independent, which they are not.{swapped} The change is that "
            f"of each participant's mean distance. {describe_tests(tests)}",
            {"condition": "Condition", "set": "Image set"}
            | {
                "fixations_pre": f"Fixations in {before}",
                "fixations_post": f"Fixations in {after}",
                "D": "D",
            }
            | {"p_pooled": "Pooled p", "p_swapped": "Permutation p"}
            | CHANGE_HEADINGS
            | {"change": "Change (°)", "p": "p"},
        ),
    ]


def _show_gaze_statistics(findings: TrainingFindings) -> list[Block]:
    gaze, labels = findings.gaze, {"condition": "Condition", "statistic": "Statistic"}
    before, after = name_phases(findings).values()
    pooled = {"pooled_pre": before, "pooled_post": after, "total": "N", "chi2": "χ²(1)"}
    pooled |= {"p_pooled": "Pooled p"}
    blocks: list[Block] = [
        Table(
            "gaze_statistics",
            gaze.drop(columns=list(pooled), errors="ignore"),
            f"Means over participants, on all image sets together. {describe_tests(gaze)}",
            labels
            | {"pre": before, "pre_sd": "SD", "post": after, "post_sd": "SD"}
            | CHANGE_HEADINGS
            | {"p": "p"},
        )
    ]
    if "total" in gaze:
        headings = labels | pooled | {"p": "p over participants"}
        shares = gaze.loc[gaze["total"].notna(), list(headings)]
        trust = "so its p is too small"
        if shares["p"].notna().any():
            trust = "so trust the p over participants instead"
        caption = (
            "“Left fixations” are those on the left image of a pair. “Within saccades” are those "
            "that stay on one image of the pair. Here all participants are pooled. The χ² test "
            f"treats all fixations and saccades as independent, which they are not, {trust}."
        )
        blocks.append(Table("pooled_shares", shares, caption, headings))
    return blocks


def _show_course(findings: TrainingFindings) -> list[Block]:
    measures = list_measures(findings.course)
    headings = {"condition": "Condition", "phase": "Phase", "block": "Block", "n": "n"} | measures
    caption = (
        "The training, block by block, as means over participants. "
        f"{describe_bars(findings.course['trial_s_margin'])} The time to reach a cue is the median "
        "in each trial. A timeout is a cue that gaze did not reach in time. Many timeouts mean "
        "that participants did not follow the cues, or that the calibration was poor."
    )
    if measures != COURSE:
        caption += (
            " Replayed cues do not wait for gaze, so they have no timeouts. For them, the figure "
            "shows the share of cues that gaze reached, and the median time that this took (the "
            "lag)."
        )
    times = {
        "condition": "Condition",
        "n": "n",
        "trials": "Trials",
        "trial_s": "Time per trial (s)",
    }
    times |= {"total_s": "Total time (s)", "total_sd_s": "SD of the total (s)"}
    return [
        Table(
            "viewing_times",
            findings.viewing_times,
            "How long participants saw the images in training, on average. If conditions differ in "
            "this, a difference in their results may come from the viewing time alone.",
            times,
        ),
        Chart(
            "training",
            partial(figures.draw_course, findings),
            caption,
            (8, 1.2 * len(measures)),
        ),
        Table(
            "training",
            findings.course,
            "The means of the figure above, as numbers.",
            headings,
            is_folded=True,
        ),
    ]
