"""One recording that has been loaded, and what several results need of it."""

import json
from functools import cached_property
from pathlib import Path

from experiments.protocol.files import parse_protocol
from experiments.protocol.settings import Protocol
from experiments.results.step_fixations import FixationFinder
from experiments.results.validations import Validations, select_validations
from experiments.results.verdict import Verdict, combine_verdicts, judge_visits
from experiments.study.visits import RecordedVisit, read_visits
from highlighter.recording.model import Recording


class RecordedSession:
    """Works each thing out when it is first needed, and only once."""

    def __init__(self, recording: Recording, path: Path | None = None) -> None:
        self.recording, self.path = recording, path
        self.participant: str = recording.session["participant"]
        self.started_utc: str = recording.launches["started_utc"].iloc[0]
        self.finder = FixationFinder(recording)

    @cached_property
    def protocol(self) -> Protocol:
        """The protocol as it was on the day. Later edits of the study's file do not change it."""
        return parse_protocol(self.recording.session["protocol"], "A recorded protocol")

    @cached_property
    def slot(self) -> int:
        """The participants of one slot, counted from 0, were dealt the same sets."""
        return int(json.loads(self.recording.session["assignment"])["slot"])

    @cached_property
    def validations(self) -> Validations:
        return select_validations(self.recording)

    @cached_property
    def visits(self) -> list[RecordedVisit]:
        return read_visits(self.recording)

    @cached_property
    def visit_verdicts(self) -> dict[int, Verdict]:
        return judge_visits(self.finder)

    @cached_property
    def verdict(self) -> Verdict:
        return combine_verdicts(self.visit_verdicts, self.finder)
