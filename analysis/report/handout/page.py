"""Filling in a handout, and naming its file."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import pandas as pd

from analysis.readers.own_results import OwnResults
from analysis.report.data_uris import encode_jpeg
from analysis.report.handout import wording
from analysis.report.readers.examples import make_thumbnail
from analysis.report.templates import make_environment
from highlighter.errors import InputError
from highlighter.notes import notes_for

add_note = notes_for(__name__)

MARK = '<meta name="generator" content="highlighter handout">'

_PICTURES, _SIDE_PX = 5, 320  # In a row.
_ROWS = {0: 24, 1: 16, 2: 10, 3: 5}  # Of the table, by the rows of pictures above it.


def name_file(reader: str) -> str:
    """Return a name that is safe on any system, and that no other reader's can be."""
    plain = re.sub(r"[^\w-]+", "_", reader, flags=re.ASCII)[:40]
    if plain != reader:
        plain += "." + hashlib.sha256(reader.encode()).hexdigest()[:8]
    return f"handout-{plain}.html"


class HandoutMaker:
    """Makes the pages of one study's readers. `cautions` are for those with a weak spot."""

    def __init__(
        self,
        answers: wording.Answers,
        photographs: Mapping[str, Path],
        label: str,
        cautions: Sequence[str],
        *,
        is_doubtful: bool,
    ) -> None:
        self._answers, self._photographs = answers, photographs
        environment = make_environment()
        self._label, self._cautions, self._is_doubtful = label, cautions, is_doubtful
        environment.filters["shorten"] = wording.shorten
        self._template = environment.get_template("handout/handout.html")
        self._load_picture = lru_cache(maxsize=4000)(self._encode_picture)  # Readers share many.

    def make_page(self, own: OwnResults) -> str:
        answers = self._answers
        findings = [
            (each, list(islice(self._show_errors(each.errors), _PICTURES)))
            for each in wording.list_findings(own, answers)
        ]
        is_weak = bool((own.clusters["flag"] == "weak").any())
        findings = [(each, pictures) for each, pictures in findings if pictures or is_weak]
        rows = _ROWS[len(findings)] - self._is_doubtful  # The doubt takes a line.
        return self._template.render(
            reader=own.reader,
            label=self._label,
            summary=wording.summarise(own, answers),
            result=wording.state_result(own, is_doubtful=self._is_doubtful),
            findings=findings,
            positive=answers.quote(is_positive=True),
            negative=answers.quote(is_positive=False),
            rows=own.clusters.head(rows).to_dict("records"),
            clusters=len(own.clusters),
            cautions=self._cautions if is_weak else (),
        )

    def _show_errors(self, errors: pd.DataFrame) -> Iterator[tuple[str, str]]:
        """Yield each picture and its caption, from each cluster and true answer in turn."""
        errors = errors.drop_duplicates("image")
        turns = errors.groupby(["cluster", "is_positive"]).cumcount()
        errors = errors.loc[turns.sort_values(kind="stable").index]
        for image, is_positive in zip(errors["image"], errors["is_positive"], strict=True):
            if picture := self._load_picture(image):
                yield picture, wording.describe_error(self._answers, is_positive=is_positive)

    def _encode_picture(self, image: str) -> str:
        """Return it as an address with the data in it, or "" if there is no such picture."""
        if not (path := self._photographs.get(image)) or not path.is_file():
            return ""
        try:
            return encode_jpeg(make_thumbnail(path, _SIDE_PX))
        except InputError as error:
            add_note(f"Not shown: {error}")
            return ""
