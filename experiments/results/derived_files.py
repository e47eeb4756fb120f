"""The files in a study that we made from its recordings, and when each must go.

Everything else in the folder is the user's, and is never touched. That includes their copies of
our files.
"""

import csv
import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from analysis.report.folder import INDEX, find_reports_command, list_report_files
from experiments.study.folder import Study
from experiments.study.participants import read_register
from highlighter.errors import InputError
from highlighter.files.replacing import find_abandoned_drafts, remove_together, replace_together
from highlighter.notes import notes_for

add_note = notes_for(__name__)

PLOT = "pre_post.png"

_TABLES = (
    "scores",
    "trials",
    "fixations",
    "quality",
    "answers",
    "judgements",
    "regions",
    "misses",
    "participants",
)
# The header of every version's tables. Excel may have added a byte order mark, quotes or
# semicolons since.
_OUR_HEADER = re.compile(rb"\W*observer\b[^\r\n]*\bsource\b")
_MOVIE_NAME = re.compile(r"(.+)_trial\d+_attempt\d+\.mp4")
_MOVIE_LIST = ".movies"  # A line for each movie in the study: its hash, participant and path.
_HALF_WRITTEN = f".{'[0-9a-f]' * 8}.tmp"


class ResultsWriter:
    """Replaces a study's results, unless someone is withdrawn while they are worked out.

    Make it before reading the recordings, and write through `replace_results` afterwards.
    """

    def __init__(self, study: Study) -> None:
        self._study, self._withdrawn = study, list_withdrawn(study)
        if left := find_leftovers(study):
            remove_together(study.folder, left)
            add_note(
                f"Removed {len(left)} result files, because they were made before a participant "
                "was withdrawn."
            )

    @contextmanager
    def replace_results(self) -> Iterator[Path]:
        """Yield a draft folder for `results`, and remove the earlier files that it outdates."""
        results, outdated = self._study.results, list[Path]()
        with replace_together(results, outdated) as draft:
            yield draft
            if list_withdrawn(self._study) != self._withdrawn:
                raise InputError(
                    "Someone used `highlighter withdraw` while this command was running. Give the "
                    "command again."
                )
            tables, report = _find_score_tables(results), _find_training_report(self._study)
            has_changed = _hash_by_name(tables) != _hash_by_name(_find_score_tables(draft))
            has_report = (draft / INDEX).exists()
            outdated += tables
            if has_changed or (draft / PLOT).exists():
                outdated += _find_plot(results)
            if has_changed or has_report:
                outdated += report
        if report and has_changed and not has_report:
            add_note(
                "The earlier report was removed, because the scores have changed. `highlighter "
                "report` makes a new one."
            )


def list_withdrawn(study: Study) -> set[str]:
    return {path.stem for path in study.sessions.glob(study.withdrawal_path("[!.]*").name)}


def find_leftovers(study: Study) -> list[Path]:
    """Return the results and movies that still hold someone who is withdrawn.

    Up to version 0.3.0, `withdraw` removed nothing.
    """
    if not (codes := list_withdrawn(study)):
        return []
    latest_ns = max(study.withdrawal_path(code).stat().st_mtime_ns for code in codes)
    older = [
        path for path in find_pooled_files(study, codes) if path.stat().st_mtime_ns < latest_ns
    ]
    return older + find_movies(study, codes)


def find_pooled_files(study: Study, codes: Collection[str]) -> list[Path]:
    """Return the scores and reports that rest on the study's participants.

    A report in a folder that the user chose is one of them if it names one of `codes`.
    """
    usual = [study.results, study.results / "readers"]
    if study.protocol.records_reference:  # Otherwise it is about the reference alone.
        usual.append(study.results / "validation")
    chosen = [folder for folder in _find_report_folders(study) if folder not in usual]
    folders = usual + [folder for folder in chosen if _has_rows_of(folder, codes)]
    files = [*_find_score_tables(study.results), *_find_plot(study.results)]
    files += study.results.glob(_HALF_WRITTEN)
    for folder in folders:
        files += list_report_files(folder)
    for folder in (study.folder, *folders):
        files += (path for draft in find_abandoned_drafts(folder) for path in draft.rglob("*"))
    return [path for path in dict.fromkeys(files) if path.is_file()]


def list_outdated_results(study: Study) -> list[Path]:
    """Return the scores and reports that another reference, or other regions, would change."""
    codes = {entry.participant for entry in read_register(study)}
    validation = list_report_files(study.results / "validation")
    found = [*find_pooled_files(study, codes), *filter(Path.is_file, validation)]
    # Hidden drafts are no results, and one of them is the caller's.
    drafts = set(find_abandoned_drafts(study.folder))
    return [path for path in dict.fromkeys(found) if drafts.isdisjoint(path.parents)]


def register_movie(study: Study, path: Path, code: str) -> None:
    """Remember whom a movie inside the study shows, since its name need not say."""
    name = path.resolve().relative_to(study.folder.resolve()).as_posix()
    with (study.folder / _MOVIE_LIST).open("a", encoding="utf-8") as file:
        file.write(f"{_compute_sha256(path)}\t{code}\t{name}\n")


def find_movies(study: Study, codes: Collection[str]) -> list[Path]:
    """Return the movies of these participants that `replay` wrote inside the study."""
    movies = []
    for path in study.results.glob("*.mp4"):
        named = _MOVIE_NAME.fullmatch(unicodedata.normalize("NFC", path.name))
        if named and named[1] in codes:
            movies.append(path)
    listed = study.folder / _MOVIE_LIST
    text = listed.read_text("utf-8", errors="replace") if listed.exists() else ""
    for sha256, code, name in re.findall(r"^(\w+)\t(.+)\t(.+)$", text, re.MULTILINE):
        path = study.folder / name
        if (
            code in codes
            and is_inside(study, path)
            and path.is_file()
            and _compute_sha256(path) == sha256
        ):
            movies.append(path)
    return list(dict.fromkeys(movies))


def is_inside(study: Study, path: Path) -> bool:
    return path.resolve().is_relative_to(study.folder.resolve())


def _find_score_tables(folder: Path) -> list[Path]:
    paths = (folder / f"{name}.csv" for name in _TABLES)
    return [path for path in paths if _OUR_HEADER.match(_read_start(path))]


def _find_plot(folder: Path) -> list[Path]:
    return [folder / PLOT] if b"Matplotlib" in _read_start(folder / PLOT) else []


def _find_training_report(study: Study) -> list[Path]:
    """Return the files that `report` wrote. Only a training study has any."""
    is_ours = (
        find_reports_command(study.results) in ("", "report") and study.protocol.is_training_study
    )
    return list_report_files(study.results) if is_ours else []


def _find_report_folders(study: Study) -> Iterator[Path]:
    """Yield each folder in the study that holds a report by a command other than `report`."""
    for index in study.folder.rglob(INDEX):
        below = index.relative_to(study.folder).parents[:-1]
        is_in_another = any(Study(study.folder / each).manifest_path.exists() for each in below)
        # `report` writes only to `results`, so one of its reports elsewhere is the user's copy.
        if not is_in_another and find_reports_command(index.parent) != "report":
            yield index.parent


def _has_rows_of(folder: Path, codes: Collection[str]) -> bool:
    for path in list_report_files(folder):
        if path.suffix == ".csv":
            with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                rows = csv.DictReader(file)
                columns = {"observer", "reader"} & set(rows.fieldnames or ())
                if columns and any(row[name] in codes for row in rows for name in columns):
                    return True
    return False


def _read_start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(4096)


def _hash_by_name(paths: list[Path]) -> dict[str, str]:
    return {path.name: _compute_sha256(path) for path in paths}


def _compute_sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
