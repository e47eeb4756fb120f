"""`correct_group`, `split_study`, `merge_studies` and `back_up_study`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from experiments.study.folder import Study
from experiments.upkeep import groups, merging, second_folder, splitting
from experiments.upkeep.second_folder import CopyState, keep_copy_current
from highlighter.arguments import as_path, make_argument_error, require_flags, require_texts
from highlighter.errors import InputError
from highlighter.expertise.reference import EXPERT, NOVICE
from highlighter.notes import Result, carries_notes


@dataclass(frozen=True)
class CorrectedGroup(Result):
    """What `correct_group` did.

    Attributes
    ----------
    observer, former_group, group : str
    removed : list of Path
        The files of results that were outdated, and are deleted.
    """

    observer: str
    former_group: str
    group: str
    removed: list[Path]


@carries_notes
def correct_group(study: str | Path, observer: str, group: str) -> CorrectedGroup:
    """Move an observer to the other group, as `highlighter regroup` does.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    observer : str
        A participant of a study that records a reference or diagnoses, or an observer in a
        training study's reference.
    group : {"expert", "novice"}

    Returns
    -------
    CorrectedGroup
    """
    require_texts(observer=observer, group=group)
    if (word := group.lower()) not in (EXPERT, NOVICE):
        raise make_argument_error("group", group, f'Give "{EXPERT}" or "{NOVICE}".')
    opened = Study.open(as_path("study", study))
    done = groups.regroup(opened, observer, word)
    keep_copy_current(opened)
    return CorrectedGroup(done.observer, done.former_group, word, done.removed)


@dataclass(frozen=True)
class PcCopy:
    """One PC's copy of a study, and the first three slots that it will begin, counted from 0."""

    pc: int
    folder: Path
    next_slots: tuple[int, ...]


@dataclass(frozen=True)
class SplitStudy(Result):
    """What `split_study` made.

    Attributes
    ----------
    copies : list of PcCopy
        The study itself, and then each new copy.
    """

    copies: list[PcCopy]


@carries_notes
def split_study(study: str | Path, *folders: str | Path) -> SplitStudy:
    """Copy a study for further PCs, each with slots of its own, as `highlighter split` does.

    Parameters
    ----------
    study : str or Path
        The study's folder, which stays on PC 1.
    *folders : str or Path
        A new or empty folder for each further PC.

    Returns
    -------
    SplitStudy
    """
    opened, paths = Study.open(as_path("study", study)), [as_path("folders", f) for f in folders]
    if not paths:
        raise InputError("Give a new folder for each further PC.")
    shares = splitting.split(opened, paths)
    keep_copy_current(opened)
    return SplitStudy(
        [
            PcCopy(each.pc, path, tuple(each.first + n * each.step for n in range(3)))
            for each, path in zip(shares, [opened.folder, *paths], strict=True)
        ]
    )


@dataclass(frozen=True)
class MergedStudy(Result):
    """What `merge_studies` brought in. Each list has participants' codes in this study.

    Attributes
    ----------
    recordings : list of str
        Those whose recording is new, or has got further.
    withdrawn : list of str
        Those who were withdrawn on the other PC, and now are here too.
    amended : list of str
        Those who came with a corrected group, or got a new code.
    """

    recordings: list[str]
    withdrawn: list[str]
    amended: list[str]


@carries_notes
def merge_studies(
    study: str | Path,
    other: str | Path,
    *,
    rename: Mapping[str, str] | None = None,
    accept_changes: bool = False,
) -> MergedStudy:
    """Bring another PC's sessions into a study, as `highlighter merge` does.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    other : str or Path
        The other PC's copy of it, which is not changed.
    rename : dict, optional
        New codes for participants of `other` whose codes are in use, as in {"P01": "P01b"}.
    accept_changes : bool
        Take sessions that had another design or rig.

    Returns
    -------
    MergedStudy
    """
    require_flags(accept_changes=accept_changes)
    rename = {} if rename is None else rename
    if not isinstance(rename, Mapping) or not all(
        isinstance(code, str) for pair in rename.items() for code in pair
    ):
        raise make_argument_error("rename", rename, 'Give a dictionary, such as {"P01": "P01b"}.')
    opened, theirs = Study.open(as_path("study", study)), Study.open(as_path("other", other))
    transfers = merging.merge(opened, theirs, rename, accept_changes=accept_changes)
    keep_copy_current(opened)
    return MergedStudy(
        recordings=[each.code for each in transfers if each.recording],
        withdrawn=[each.code for each in transfers if each.withdraws],
        amended=[each.code for each in transfers if each.amendment],
    )


@dataclass(frozen=True)
class Backup(Result):
    """What `back_up_study` did.

    Attributes
    ----------
    copy : CopyState or None
        `copy.is_complete` says whether the copy is whole. It is None once copying is stopped.
    """

    copy: CopyState | None


@carries_notes
def back_up_study(study: str | Path, *, to: str | Path | None = None, stop: bool = False) -> Backup:
    """Update and verify the copy in the rig's second folder, as `highlighter backup` does.

    A copy that fails is in the result, and raises nothing.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    to : str or Path, optional
        The second folder, which must exist. It is saved, and every later visit is copied there.
    stop : bool
        Forget the second folder. The copy in it is kept.

    Returns
    -------
    Backup
    """
    require_flags(stop=stop)
    if stop and to is not None:
        raise InputError("Give either --to or --stop.")
    opened = Study.open(as_path("study", study))
    if stop or to is not None:
        second_folder.name_second_folder(opened, None if to is None else as_path("to", to))
    copy = second_folder.update_copy(opened, is_thorough=True)
    if copy is None and not stop:
        raise InputError(
            "No second folder has been named for the copies yet. Name one with --to DIR."
        )
    return Backup(copy)
