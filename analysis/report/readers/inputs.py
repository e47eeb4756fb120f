"""The section that says which files a report on readers was made from, and explains its words."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from analysis.report.blocks import Section, Text
from analysis.report.numbers import format_count

Inputs = Mapping[str, Path | None]  # By what each holds, such as "the diagnoses".

_READ = (
    "A read is one answer by one reader to one image. A lesion is the case that an image shows, "
    "and several images can show the same one."
)
CLUSTER = "A cluster is a group of images of one kind, such as images that look alike."


def make_inputs_section(inputs: Inputs, steps: pd.DataFrame, *explanations: str) -> Section:
    """`steps` has the counts of the input in its first row, and of what was used in its last."""
    sentences = [
        f"{what.capitalize()} came from {_name_source(path)}."
        for what, path in inputs.items()
        if path
    ]
    given, used = (_count(steps.iloc[row]) for row in (0, -1))
    rest = "All of them were used."
    if used != given:
        rest = f"The analysis used {used}. The last section says what was left out."
    sentences.append(f"The diagnoses hold {given}. {rest}")
    words = " ".join([_READ, *explanations])
    return Section("What was analysed", [Text(" ".join(sentences)), Text(words)])


def _name_source(path: Path) -> str:
    """Give the name alone: the page may be mailed, and a path often holds the user's name."""
    return f"the {'folder' if path.is_dir() else 'file'} “{path.resolve().name}”"


def _count(step: "pd.Series[int]") -> str:
    reads, readers, images = (
        format_count(step[f"{noun}s"], noun) for noun in ("read", "reader", "image")
    )
    return f"{reads} of {images} by {readers}"
