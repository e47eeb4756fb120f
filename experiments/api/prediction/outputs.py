"""What a prediction writes: its table, maps and report, in place of its earlier ones alone."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.prediction.grids import Grid
from analysis.report.blocks import Report
from analysis.report.folder import list_report_files, require_replaceable
from analysis.report.writing import draft_report
from highlighter.errors import InputError, itemise
from highlighter.files.outputs import require_output
from highlighter.files.replacing import replace_together
from highlighter.files.writing import require_no_file_above, require_possible_name
from highlighter.notes import mute_notes, notes_for
from highlighter.tables import REFERENCE, read_table, write_table
from highlighter.tables.predicted import is_predicted
from stimuli.saving import make_safe_file_name

add_note = notes_for(__name__)

_COMMAND = "expertise predict"
_MAP_INDEX = ".predicted-maps"  # A line for each: its SHA-256, a space, and its file's name.


@dataclass(frozen=True)
class Outputs:
    table: Path
    report: Path  # A folder, as is the next.
    maps: Path | None

    def require_free(self, stimuli: Sequence[str]) -> None:
        """Refuse, before the slow work, whatever would stop the writing."""
        require_output(self.table, [".csv"], _is_predicted_table)
        for folder in filter(None, (self.report, self.maps)):
            require_possible_name(folder)
            require_no_file_above(folder)
            if folder.is_file():
                raise InputError(f"{folder} is a file. Choose a folder.")
            if self.table.resolve() in (folder.resolve(), *folder.resolve().parents):
                raise InputError(f"{self.table} cannot be both the table and a folder. Rename one.")
        require_replaceable(self.report, _COMMAND)
        if self.report.name == "results" and self.report.resolve().with_name("study.toml").exists():
            raise InputError(f"{self.report} is for the study's own report. Choose another folder.")
        if self.maps:
            paths = {self.maps / file for file in _name_maps(stimuli).values()}
            if taken := sorted(filter(Path.exists, paths.difference(_list_own_maps(self.maps)))):
                raise InputError(
                    f"{itemise(taken, 3)} would be replaced, and this command did not write that. "
                    "Give --maps another folder."
                )

    def write(
        self, scanpaths: pd.DataFrame | None, maps: Mapping[str, Grid], report: Report
    ) -> None:
        """Without `scanpaths`, an earlier table goes too, or it would pass for this run's."""
        with ExitStack() as stack:
            old_report, old_maps = list[Path](), list[Path]()
            draft = stack.enter_context(replace_together(self.report, old_report))
            draft_report(report, draft, _COMMAND)
            if self.maps:
                _draft_maps(maps, stack.enter_context(replace_together(self.maps, old_maps)))
            # The table is replaced first, since it is the likeliest to be open in Excel.
            self.require_free(list(maps))
            draft = stack.enter_context(replace_together(self.table.parent, [self.table]))
            if scanpaths is not None:
                write_table(scanpaths, draft / self.table.name)
            # Listed last, since another run may have written its files during the drafting.
            old_report += list_report_files(self.report)
            old_maps += _list_own_maps(self.maps) if self.maps else []


def _is_predicted_table(path: Path) -> bool:
    with suppress(InputError), mute_notes():
        table = read_table(path, REFERENCE)
        known = {*REFERENCE.required, "onset_ms", "source", "learnt_from"}
        return known.issuperset(table.columns) and bool(is_predicted(table).all())
    return False


def _name_maps(stimuli: Sequence[str]) -> dict[str, str]:
    """Return each stimulus's file. Those whose names can be a file's choose first."""
    files: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(stimuli, key=lambda name: make_safe_file_name(name, "", set()) != name):
        files[name] = make_safe_file_name(name, ".npy", taken)
        taken.add(files[name].upper())
    return files


def _draft_maps(maps: Mapping[str, Grid], draft: Path) -> None:
    files = _name_maps(list(maps))
    for name, file in files.items():
        np.save(draft / file, maps[name])
    lines = [_describe_file(draft / file) for file in files.values()]
    (draft / _MAP_INDEX).write_text("\n".join(lines), encoding="utf-8")
    if changed := [f"{name} is {file}" for name, file in files.items() if file != f"{name}.npy"]:
        add_note(
            "Some images have names that a file cannot have, so their maps are renamed: "
            f"{itemise(changed, len(changed))}."
        )


def _list_own_maps(folder: Path) -> list[Path]:
    """Return the index, and each map that is still as it was written."""
    if not (index := folder / _MAP_INDEX).is_file():
        return []
    lines = index.read_text("utf-8", errors="replace").split("\n")
    names = {line.partition(" ")[2] for line in lines}
    maps = (path for path in folder.glob("*.npy") if path.name in names and path.is_file())
    return [index, *(path for path in maps if _describe_file(path) in lines)]


def _describe_file(path: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()} {path.name}"
