"""What a lab's tables say of each stimulus, such as its true answer."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.protocol.response_settings import PAIR_ANSWERS, Judgement
from highlighter.errors import InputError, itemise
from highlighter.tables import TRUTH, read_table
from highlighter.tables.answer_words import parse_answer
from highlighter.tables.image_names import match_images
from highlighter.tables.missing import blank_placeholders
from highlighter.tables.names import respell_names

# The column that says which images show the same case, such as two photographs of one lesion.
CASE_COLUMN = "lesion"

# Words for the negative and the positive answer. "No" and "yes" are not among them, because their
# meaning depends on the question: "yes" to "is it harmless?" does not mean malignant.
_SYNONYMS = (
    ({"benign", "nevus", "naevus"}, {"malignant", "melanoma"}),
    ({"normal"}, {"abnormal"}),
)


def read_labels(
    path: Path, columns: Mapping[str, str] | None, encoding: str | None
) -> pd.DataFrame:
    """Read a lab's table of each image's true answer and, if it has one, its case."""
    schema = replace(TRUTH, optional=(CASE_COLUMN,), aliases={**TRUTH.aliases, "image": "stimulus"})
    table = read_table(path, schema, columns=columns, encoding=encoding)
    if CASE_COLUMN in table:
        table[CASE_COLUMN] = blank_placeholders(table[CASE_COLUMN], CASE_COLUMN)
    return table


def match_rows_to_stimuli(table: pd.DataFrame, stimuli: pd.DataFrame) -> pd.DataFrame:
    """Return the rows whose `image` names a stimulus or its file, with that `stimulus`."""
    known = table["image"].tolist()
    rows = match_images(stimuli["stimulus"], known)
    rows = np.where(rows < 0, match_images(stimuli["file"], known), rows)
    return table.iloc[rows[rows >= 0]].assign(stimulus=stimuli["stimulus"][rows >= 0].to_numpy())


def look_up_cases(names: "pd.Series[str]", stimuli: pd.DataFrame) -> "pd.Series[str]":
    """Return the case that each of these stimuli shows."""
    return respell_names(names, stimuli["stimulus"]).map(stimuli.set_index("stimulus")[CASE_COLUMN])


def find_truths(stimuli: pd.DataFrame, judgement: Judgement) -> dict[str, str]:
    """Return each stimulus's true answer, from the column `truth` or from a pair's `match`."""
    answer_of = {parse_answer(answer): answer for answer in judgement.true_answers}
    for synonyms in _SYNONYMS if judgement.is_binary else ():
        if all(sides := [min(each & answer_of.keys(), default="") for each in synonyms]):
            for code, own, alike in zip("01", sides, synonyms, strict=True):
                answer_of |= dict.fromkeys((code, *alike), answer_of[own])
    words = {}
    for row in stimuli.to_dict("records"):
        word = parse_answer(row.get("truth", ""))
        if judgement.is_of_pairs and pd.notna(match := row.get("match")):
            if word == PAIR_ANSWERS[not match]:
                raise InputError(
                    f"The column truth says that {row['stimulus']} is '{word}', but the column "
                    "match says the opposite. Make the two columns agree in stimuli.csv."
                )
            word = PAIR_ANSWERS[bool(match)]
        words[row["stimulus"]] = word
    asked = " or ".join(judgement.true_answers)
    if missing := [name for name, word in words.items() if not word]:
        raise InputError(
            f"The protocol asks for {asked}, but no true answer is given for {itemise(missing)}. "
            "Give `new` a table of image and truth with --truth, or fill in the truth column of "
            "the study's images/stimuli.csv."
        )
    if never := sorted(set(words.values()) & set(map(parse_answer, judgement.never_right))):
        raise InputError(
            f"A true answer is given as {itemise(never)}, which the protocol says is never right. "
            f"Write it as {asked}, leave that image out, or take the word out of never_right."
        )
    if odd := sorted(set(words.values()) - answer_of.keys()):
        raise InputError(
            f"The protocol asks for {asked}, but true answers are given as {itemise(odd)}. Write "
            "each as one of those, or change the answers under [judgement] in the protocol."
        )
    return {name: answer_of[word] for name, word in words.items()}
