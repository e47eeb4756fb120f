"""Bringing a study's copy up to date, without ever making it worse."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from experiments.study.folder import Study
from experiments.study.participants import is_withdrawn, load_register
from experiments.upkeep.copying import Beat, copy_verified, hash_file, list_files, list_materials
from experiments.upkeep.versions import Standing, compare_recordings, find_recording
from highlighter.errors import InputError
from highlighter.expertise.reference_files import locate_samples, read_samples
from highlighter.recording.store import load_openings

_EARLIER = "earlier"  # The copy's folder for files that were replaced.
_SMALL_BYTES = 2**16  # Up to this size, comparing the contents costs no more than asking the time.
_TIME_STEP_S = 2  # On a FAT disk, such as a USB stick.


class Job(NamedTuple):
    name: str  # A path within the study.
    run: Callable[[], None]  # It raises InputError if it would make the copy worse.


@dataclass(frozen=True)
class Mirror:
    study: Study
    copy: Study
    beat: Beat
    is_thorough: bool = False  # Otherwise, large files of equal size and time count as equal.

    def list_jobs(self) -> Iterator[Job]:
        """Yield what is left to do. The recordings come first, as they cannot be made again."""
        study = self.study
        for path in study.list_recordings():
            if any(map(self._differs, list_files(path))):
                yield Job(self._name(path), partial(self._copy_recording, path))
        for path in sorted(study.sessions.glob("[!.]*")):
            if path.suffix not in (".h5", ".journal"):
                yield from self._list_file_jobs(list_files(path))
        for mark in sorted(self.copy.sessions.glob(self.copy.withdrawal_path("*").name)):
            if find_recording(study, mark.stem) and not is_withdrawn(study, mark.stem):
                yield Job(f"the return of {mark.stem}", mark.unlink)
        materials = [each for each in list_materials(study) if not self._is_earlier(each)]
        yield from self._list_file_jobs(materials)

    def find_kept_against_consent(self) -> list[Path]:
        """Return the copy's files of those who are withdrawn, and were deleted from the study."""
        found: list[Path] = []
        for mark in sorted(self.study.sessions.glob(self.study.withdrawal_path("*").name)):
            if not find_recording(self.study, code := mark.stem):
                for each in (self.copy, Study(self.copy.folder / _EARLIER)):
                    paths = [each.recording_path(code), each.journal_path(code)]
                    found += filter(Path.exists, [*paths, each.tracker_files_path(code)])
        return found

    def _list_file_jobs(self, paths: list[Path]) -> Iterator[Job]:
        for path in filter(self._differs, paths):
            yield Job(self._name(path), partial(self._copy_file, path))

    def _name(self, path: Path) -> str:
        return path.relative_to(self.study.folder).as_posix()

    def _locate(self, path: Path) -> Path:
        return self.copy.folder / self._name(path)

    def _is_earlier(self, path: Path) -> bool:
        """A study that was restored from its copy has that folder too."""
        return path.is_relative_to(self.study.folder / _EARLIER)

    def _differs(self, path: Path) -> bool:
        self.beat()
        if not (target := self._locate(path)).exists():
            return True
        ours, theirs = path.stat(), target.stat()
        if ours.st_size != theirs.st_size:
            return True
        is_as_old = abs(ours.st_mtime - theirs.st_mtime) <= _TIME_STEP_S
        if is_as_old and ours.st_size > _SMALL_BYTES and not self.is_thorough:
            return False
        return hash_file(path, self.beat) != hash_file(target, self.beat)

    def _copy_recording(self, path: Path) -> None:
        load_openings(path)  # A damaged one raises.
        if there := find_recording(self.copy, path.stem):
            try:
                standing = compare_recordings(path, there, self.beat)
            except InputError:  # The copy is the damaged one.
                self._set_aside(there)
            else:
                if standing is not Standing.HAS_MORE:
                    raise InputError(
                        f"{there} holds data that {path} lacks, so it is left as it is. If the "
                        "study's own is cut short or damaged, restore it from there."
                    )
        for file in filter(self._differs, list_files(path)):
            copy_verified(file, self._locate(file), self.beat)
        journal = self.study.journal_path(path.stem)
        if not journal.exists():  # The finished recording holds all of it.
            shutil.rmtree(self._locate(journal), ignore_errors=True)

    def _copy_file(self, path: Path) -> None:
        target = self._locate(path)
        if path == self.study.register_path:  # It only grows, so no earlier version is kept.
            load_register(self.study)
        elif target.exists():
            self._require_sound(path, target)
            self._keep_earlier(target)
        copy_verified(path, target, self.beat)
        samples = locate_samples(self.study.reference_path)
        is_new_reference = path == self.study.reference_path and not samples.exists()
        if is_new_reference and self._locate(samples).exists():  # They are the former one's.
            self._set_aside(self._locate(samples))

    def _require_sound(self, path: Path, target: Path) -> None:
        study = Study(self.study.folder)  # Read afresh.
        if path.is_relative_to(study.sessions):
            is_tracker_file = path.parent != study.sessions
            if is_tracker_file and path.stat().st_size < target.stat().st_size:
                raise InputError(
                    f"{path} is shorter than its copy, {target}, so it may be damaged. Restore it "
                    "from that copy."
                )
            return
        study.check_files()
        if path == locate_samples(study.reference_path):
            read_samples(study.reference_path)
        if path in study.image_files.paths.values() and self.copy.list_recordings():
            raise InputError(
                f"{path} differs from {target}, so neither is replaced. Keep the one that the "
                "participants saw, and delete the other."
            )

    def _keep_earlier(self, target: Path) -> None:
        """Keep a version that is about to be replaced, under a name made from its contents."""
        kept = self.copy.folder / _EARLIER / target.relative_to(self.copy.folder)
        copy_verified(target, kept / hash_file(target, self.beat)[:8] / target.name, self.beat)

    def _set_aside(self, target: Path) -> None:
        for file in list_files(target):
            self._keep_earlier(file)
            file.unlink()
