"""The answers of all of a study's participants, and their tables in `results`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from analysis.judgements.tables import by_participant
from experiments.conditions import recorded_protocols
from experiments.study import Study
from highlighter.tables import write_table


@dataclass(frozen=True, eq=False)
class Answers:
    table: pd.DataFrame
    positive: str

    @cached_property
    def judgements(self) -> pd.DataFrame:
        sources = self.table[["observer", "source"]].drop_duplicates()
        return by_participant(self.table, self.positive).merge(sources)

    def write(self, folder: Path) -> None:
        write_table(self.table, folder / "answers.csv")
        write_table(self.judgements, folder / "judgements.csv")


def gathered(study: Study, sessions: list[pd.DataFrame]) -> Answers | None:
    """Join the sessions' answers, if they have any."""
    if not (given := [answers for answers in sessions if len(answers)]):
        return None
    table = pd.concat(given, ignore_index=True)
    if "lesion" in study.stimuli:
        table = table.merge(study.stimuli[["stimulus", "lesion"]], how="left")
    protocols = recorded_protocols(study, set(table["observer"]))
    return Answers(table, next(each.judgement.answers[1] for each in protocols if each.judgement))
