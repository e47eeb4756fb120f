"""The section on each reader."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers.findings import ReaderFindings
from analysis.readers.gaze.findings import GazeFindings
from analysis.report.blocks import Block, Picker, Table
from analysis.report.numbers import format_count, format_number
from analysis.report.readers.examples import find_missed_images
from analysis.report.readers.flags import describe_flags, present_flags
from analysis.report.readers.gaze import GAZE_TITLES
from analysis.report.readers.maps import MEASURES, select_mapped_images

_READERS = {"reader": "Reader", "group": "Group", "reads": "Reads", **MEASURES}
_READERS |= {
    "tested": "Tested",
    "weak_clusters": "Weak clusters",
    "strong_clusters": "Strong clusters",
}


def present_readers(
    findings: ReaderFindings, examples: pd.DataFrame, gaze: GazeFindings | None
) -> list[Block]:
    readers, missed = findings.readers, find_missed_images(findings)
    headings = {n: text for n, text in _READERS.items() if n != "group" or readers[n].any()}
    blocks: list[Block] = [
        *present_flags(findings),
        _build_picker(findings, examples, gaze),
        Table("readers", readers, "All readers.", headings, is_folded=True),
    ]
    if len(missed):
        caption = (
            "The images in each reader's weak clusters that they got wrong at least half the time."
        )
        headings = {name: name.capitalize() for name in missed.columns}
        blocks.append(Table("missed_images", missed, caption, headings, is_folded=True))
    return blocks


def _build_picker(
    findings: ReaderFindings, examples: pd.DataFrame, gaze: GazeFindings | None
) -> Picker:
    readers, profiles = findings.readers, findings.profiles
    headings = {"reads": "Reads", "accuracy": "Accuracy", "expected_accuracy": "Expected accuracy"}
    headings |= {"sensitivity": "Sensitivity", "specificity": "Specificity"}
    if gaze:
        profiles = profiles.merge(gaze.cells[["reader", "cluster", gaze.measure.name]], how="left")
        headings[gaze.measure.name] = GAZE_TITLES[gaze.measure]
    rows = readers.to_dict("records")
    truths = [findings.answers[int(truth)] for truth in examples["truth"]]
    reads = findings.reader_images[findings.reader_images["image"].isin(examples["image"])]
    accuracy = reads["accuracy"]
    remarks = {
        "reader": reads["reader"],
        "picture": pd.Index(examples["image"]).get_indexer(pd.Index(reads["image"])),
        "remark": np.select(
            [accuracy == 0, accuracy == 1], ["Missed", "Read correctly"], "Sometimes missed"
        ),
    }
    caption = "Every cluster that this reader has read, with the weakest first."
    if len(examples):
        caption += " Click a cluster's name to see its pictures."
    return Picker(
        name="profiles",
        frame=profiles,
        caption=caption,
        choice="reader",
        item="cluster",
        estimate=("bias_points", "low_points", "high_points"),
        axis="Bias in percentage points of accuracy",
        unit="points",
        headings={name: text for name, text in headings.items() if profiles[name].notna().any()},
        flags={"weak": "Weak clusters", "strong": "Strong clusters"},
        details=describe_flags(profiles),
        choices=readers.assign(
            label=list(map(_label_reader, rows)), summary=list(map(_summarise_reader, rows))
        ),
        first=readers.sort_values(["weak_clusters", "reads"])["reader"].iloc[-1],
        points=select_mapped_images(findings),
        pictures=examples.assign(
            label=[f"{a}: {b}" for a, b in zip(truths, examples["image"], strict=True)]
        ),
        remarks=pd.DataFrame(remarks),
        no_remark="Not read",
    )


def _label_reader(reader: dict[Hashable, Any]) -> str:
    weak = f" ({reader['weak_clusters']} weak)" if reader["weak_clusters"] else ""
    return f"{reader['reader']}{weak if reader['tested'] else ' (not tested)'}"


def _summarise_reader(reader: dict[Hashable, Any]) -> str:
    group = f"Group: {reader['group']}. " if reader["group"] else ""
    measures = ", ".join(
        f"{title.lower()} {format_number(reader[name])}"
        for name, title in MEASURES.items()
        if pd.notna(reader[name])
    )
    text = (
        f"{group}{format_count(reader['reads'], 'read')} of "
        f"{format_count(reader['images'], 'image')}: {measures}."
    )
    if not reader["tested"]:
        return f"{text} There are too few data to estimate this reader's biases."
    is_flagged = reader["weak_clusters"] or reader["strong_clusters"]
    return text if is_flagged else f"{text} No cluster stands out from noise."
