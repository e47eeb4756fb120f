"""The tables in an export from which others can work out the study's result again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import tomlkit

from experiments.results.anonymising import IMAGE, OBSERVER, Anonymiser
from experiments.results.mixed_model import SCRIPT, draft_script
from experiments.results.observers import ObserverSession, join_observers, read_observer
from experiments.results.recorded_session import RecordedSession
from experiments.results.study_scores import Scoring, SessionToScore
from experiments.results.viewings import MARKS as VIEWING_MARKS
from experiments.study.folder import Study
from highlighter.bids.terms import STIMULI_TABLE, TABLES
from highlighter.errors import InputError
from highlighter.expertise.models import DEFAULT_MODEL
from highlighter.expertise.reference import RECORDED, list_trial_keys
from highlighter.expertise.reference_files import find_filter_name
from highlighter.fixations.filtering import list_filters
from highlighter.notes import notes_for
from highlighter.regions.saving import save_regions
from highlighter.sources import MARKS, PREDICTED, REHEARSAL_SOURCES
from highlighter.tables import STIMULI, write_table
from highlighter.tables.marks import ZOOM
from highlighter.tables.schema import MARKED_PLACES

add_note = notes_for(__name__)

# An imported reference can have any further column, such as a file's path or a date of birth.
_OF_REFERENCE = [*MARKED_PLACES.kinds, "trial", "period", "onset_ms", *VIEWING_MARKS, ZOOM]

Extract = SessionToScore | ObserverSession | None


class SharedTables:
    """Takes what it needs from each session in turn, and then writes the tables.

    A study that cannot be scored, such as one that has only just begun, still gets the others.
    """

    def __init__(self, study: Study, filter_name: str, anonymiser: Anonymiser) -> None:
        self._study, self._filter_name, self._anonymiser = study, filter_name, anonymiser
        self._scoring: Scoring | None = None
        if study.protocol.is_training_study:
            try:
                self._scoring = Scoring(study, DEFAULT_MODEL, filter_name)
            except InputError as error:
                self._give_up_scoring(error)

    def extract(self, session: RecordedSession) -> Extract:
        if not self._study.protocol.is_training_study:
            return read_observer(session, self._study, self._filter_name)
        try:
            return self._scoring.extract(session) if self._scoring else None
        except InputError as error:
            self._give_up_scoring(error)
            return None

    def write(self, extracts: Sequence[Extract], folder: Path) -> None:
        study, anonymiser = self._study, self._anonymiser
        folder.mkdir(parents=True)
        # The rows go by the new names, or their order would give the old ones away.
        for name, table in self._tabulate_results(extracts, folder).items():
            rows = anonymiser.rename_columns(table).sort_values("observer", kind="stable")
            write_table(rows, folder / name)
        if len(study.reference):
            self._write_reference((self._scoring or study).reference, folder / "reference.csv")
        if study.cue_source is not study:
            self._write_reference(study.cue_source.reference, folder / "cue_reference.csv")
        if study.predicted is not None:
            self._write_reference(study.predicted, folder / study.predicted_path.name)
        stimuli = study.stimuli.filter(list(STIMULI.kinds)).drop(columns="file")
        write_table(
            anonymiser.rename_columns(stimuli).sort_values("stimulus"), folder / STIMULI_TABLE
        )
        if study.clusters:
            clusters = pd.DataFrame(study.clusters.items(), columns=["image", "cluster"])
            write_table(
                anonymiser.rename_columns(clusters).sort_values("image"), folder / "clusters.csv"
            )
        if study.regions:
            regions = [
                replace(each, stimulus=anonymiser.rename(IMAGE, each.stimulus))
                for each in study.regions.all
            ]
            regions.sort(key=lambda each: each.stimulus)
            save_regions(regions, anonymiser.rename_columns(stimuli), folder)
        protocol = tomlkit.dumps(anonymiser.clean_protocol(study.protocol_text))
        (folder / "protocol.toml").write_text(protocol, encoding="utf-8")

    def _give_up_scoring(self, error: InputError) -> None:
        self._scoring = None
        add_note(f"The export has no scores, because the study cannot be scored: {error}")

    def _tabulate_results(
        self, extracts: Sequence[Extract], folder: Path
    ) -> dict[str, pd.DataFrame]:
        """Return the tables by their names, and write the R script that reads one of them."""
        if observers := [each for each in extracts if isinstance(each, ObserverSession)]:
            files = join_observers(self._study, observers, self._filter_name).files
            return {name: table for name, table in files.items() if len(table)}
        if not self._scoring:
            return {}
        try:
            scored = self._scoring.score([e for e in extracts if isinstance(e, SessionToScore)])
        except InputError as error:
            self._give_up_scoring(error)
            return {}
        draft_script(folder, folder, scored.design, scored.measure)
        gaze = {"scores.csv": scored.scores, "trials.csv": scored.trials}
        return gaze | {"fixations.csv": scored.fixations} | scored.responses.files

    def _write_reference(self, reference: pd.DataFrame, path: Path) -> None:
        anonymiser, table = self._anonymiser, reference.filter(_OF_REFERENCE)
        table["source"] = RECORDED
        if "source" in reference:
            is_label = reference["source"].isin([*REHEARSAL_SOURCES, MARKS, PREDICTED])
            table["source"] = reference["source"].where(is_label, RECORDED)
        if (filter_name := find_filter_name(reference)) in list_filters():
            table["filter"] = filter_name
        table = anonymiser.hide_clock(table, list_trial_keys(table))
        table = anonymiser.rename_columns(table, OBSERVER)
        if anonymiser.hides_text and "trial" in table:  # Other programs name trials after files.
            viewings = table.groupby(["observer", "stimulus"])["trial"]
            table["trial"] = viewings.transform(lambda names: names.factorize()[0] + 1)
        table = table.sort_values(["observer", "stimulus"], kind="stable")
        write_table(table, path)


def describe_tables(study: Study, folder: Path) -> str:
    """Return the README's words on the tables in `folder`, with the commands that use them."""
    names = sorted(path.name for path in folder.iterdir())
    stimuli, commands = "--stimuli stimuli.csv", []
    if "scores.csv" in names and study.scores_gaze:
        commands.append(
            f"highlighter expertise score fixations.csv --reference reference.csv {stimuli} "
            "-o my-scores.csv"
        )
    if "fixations.csv" in names and not study.protocol.is_training_study:
        commands.append(f"highlighter expertise validate fixations.csv {stimuli} -o my-validation")
    for name in ("regions.csv", "masks"):
        if name in names and "fixations.csv" in names:
            commands.append(
                f"highlighter regions fixations.csv --regions {name} {stimuli} "
                f"--margin-deg {study.protocol.regions.margin_deg:g} -o my-{Path(name).stem}.csv"
            )
    if SCRIPT in names:
        commands.append(f"Rscript {SCRIPT}")
    lines = [
        f"{TABLES} has the study's own tables, in which x and y are the image's pixels:",
        f"{', '.join(names)}. The column source says whether gaze is real, simulated,",
        "predicted or marks.",
    ]
    if commands:
        lines += ["To work the results out again, give these commands in that folder:", ""]
    return "\n".join([*lines, *(f"    {each}" for each in commands), ""])
