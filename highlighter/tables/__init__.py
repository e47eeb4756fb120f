"""The tidy tables between the steps: one reader, one set of checks and one writer."""

from highlighter.tables.cells import tidy_name
from highlighter.tables.checks import conform
from highlighter.tables.reading import read_table
from highlighter.tables.schema import (
    FIXATIONS,
    LANDMARKS,
    PAIRS,
    REFERENCE,
    SAMPLES,
    STIMULI,
    Kind,
    Schema,
)
from highlighter.tables.writing import write_long_table, write_table

__all__ = [
    "FIXATIONS",
    "LANDMARKS",
    "PAIRS",
    "REFERENCE",
    "SAMPLES",
    "STIMULI",
    "Kind",
    "Schema",
    "conform",
    "read_table",
    "tidy_name",
    "write_long_table",
    "write_table",
]
