"""Giving a study another reference, and keeping the one that it had."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from experiments.create.gaps import note_gaps
from experiments.results.cohort import load_outlines
from experiments.results.derived_files import list_outdated_results
from experiments.study.folder import Study
from experiments.study.history import record_change
from experiments.study.manifest import EarlierReference
from experiments.study.participants import lock_register
from experiments.study.slots import list_share_files
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import (
    RECORDED,
    describe_origin,
    find_origin,
    summarise_reference,
)
from highlighter.expertise.reference_files import locate_samples, write_reference
from highlighter.files.replacing import replace_together
from highlighter.files.writing import atomic_write
from highlighter.notes import notes_for
from highlighter.recording.model import REAL, Recording
from highlighter.sources import MARKS

add_note = notes_for(__name__)


class SameReference(InputError):
    """The study has this reference already."""


class Replacement(NamedTuple):
    kept: Path  # The earlier reference's table.
    removed: list[Path]  # Results that rested on it.


def replace_reference(
    study: Study,
    reference: pd.DataFrame,
    samples: pd.DataFrame | None,
    command: str,
    *,
    scoring_only: bool = False,
) -> Replacement:
    """Change the reference, the manifest, the history and the results together, or none of them.

    `reference` is in the study's names and pixels. With `scoring_only`, the cues stay as they are.
    """
    study.require_reference()
    observers = tuple(sorted(reference["observer"].unique()))
    outdated = list[Path]()
    with lock_register(study), ExitStack() as undo:
        with replace_together(study.folder, outdated) as draft_path:
            draft = Study(draft_path)
            write_reference(reference, samples, draft.reference_path)
            changed = study.with_reference(draft.reference_path, observers)
            if _is_same(study, changed) and (scoring_only or study.cue_source is study):
                raise SameReference("The study has this reference already, so nothing is changed.")
            _check(study, changed, scoring_only=scoring_only)
            record_change(draft, command, _describe(study, changed, scoring_only=scoring_only))
            removed = list_outdated_results(study)
            outdated += [study.reference_path, locate_samples(study.reference_path), *removed]
            # These two come first and apart, so that a power cut can lose neither the earlier
            # reference nor study.toml.
            earlier = _keep_present_reference(study, changed.reference_sha256, undo)
            manifest = study.manifest
            cued_from = (manifest.cued_from or earlier.number) if scoring_only else None
            references = (*manifest.earlier_references, earlier)
            update = {"observers": observers, "earlier_references": references}
            study.save_manifest(manifest.model_copy(update=update | {"cued_from": cued_from}))
            undo.callback(study.save_manifest, manifest)
        undo.pop_all()
    if study.protocol.has_predicted_cues:
        add_note("The predicted scanpaths stay as they are. To learn new ones, make a new study.")
    if list_share_files(study):
        add_note(
            "The study runs on several PCs. Replace the reference on each of them before its "
            "next session."
        )
    return Replacement(study.earlier_reference_path(earlier.number), removed)


def _is_same(study: Study, changed: Study) -> bool:
    origins = {find_origin(each.reference) for each in (study, changed)}
    return study.reference_sha256 == changed.reference_sha256 and len(origins) == 1


def _check(study: Study, changed: Study, *, scoring_only: bool) -> None:
    """Refuse a reference that could not serve the sessions so far, or those to come."""
    origin = find_origin(changed.reference)
    real = [each for each in load_outlines(study) if each.session["source"] == REAL]
    if scoring_only and origin != RECORDED:
        raise InputError(
            f"This reference is {describe_origin(origin)}, and --scoring-only needs recorded gaze."
        )
    if real and origin not in (RECORDED, find_origin(study.reference)):
        raise InputError(
            f"This reference is {describe_origin(origin)}, so the study's real sessions could not "
            "be scored against it. Give recorded gaze, or make a new study."
        )
    if origin != MARKS:
        _require_scorable(changed, real)
    if not scoring_only:
        try:
            changed.planner.cues.check()
        except InputError as error:
            keep = " Or add --scoring-only, to keep the cues as they are."
            raise InputError(
                f"The reference was not replaced. {error}{keep if origin == RECORDED else ''}"
            ) from None
        note_gaps(changed)
    if real and (moved := list(_find_regrouped(study, changed))):
        add_note(
            f"The new reference has {itemise(moved)} in another group than before. Participants "
            "who got their cues from them stay in their condition. If the earlier group was "
            "wrong, withdraw those participants."
        )


def _require_scorable(changed: Study, sessions: list[Recording]) -> None:
    groups = changed.reference.groupby("stimulus")["group"].nunique()
    scorable = set(groups.index[groups == changed.reference["group"].nunique()])
    lacking = set[str]()
    for session in sessions:
        trials = session.trials[session.trials["kind"] == "stimulus"]
        tested = set(trials.loc[trials["phase"].isin(changed.protocol.test_phases), "stimulus"])
        if tested and tested.isdisjoint(scorable):
            raise InputError(
                f"'{session.session['participant']}' could not be scored. None of their test "
                f"images was viewed by every group of this reference: {itemise(sorted(tested))}. "
                "Record the observers on those images too."
            )
        lacking.update(tested - scorable)
    if lacking:
        add_note(
            "The experts or the novices of the new reference did not view "
            f"{itemise(sorted(lacking))}, so participants' gaze on those images is not scored."
        )


def _find_regrouped(study: Study, changed: Study) -> Iterator[str]:
    before = dict(zip(study.reference["observer"], study.reference["group"], strict=True))
    now = dict(zip(changed.reference["observer"], changed.reference["group"], strict=True))
    return (observer for observer, group in now.items() if before.get(observer, group) != group)


def _keep_present_reference(study: Study, next_sha256: str, undo: ExitStack) -> EarlierReference:
    first = 1 + max((each.number for each in study.manifest.earlier_references), default=0)
    number = next(n for n in count(first) if not study.earlier_reference_path(n).parent.exists())
    kept = study.earlier_reference_path(number)
    kept.parent.mkdir(parents=True)
    undo.callback(shutil.rmtree, kept.parent, ignore_errors=True)
    for path in filter(Path.exists, (study.reference_path, locate_samples(study.reference_path))):
        with atomic_write(kept.with_name(path.name)) as temporary:
            shutil.copyfile(path, temporary)
    return EarlierReference(
        number=number,
        sha256=study.reference_sha256,
        next_sha256=next_sha256,
        observers=study.manifest.observers,
    )


def _describe(study: Study, changed: Study, *, scoring_only: bool) -> str:
    before, now = (summarise_reference(each.reference) for each in (study, changed))
    cues = " The cues stayed as they were." if scoring_only else ""
    if study.protocol.has_predicted_cues and not scoring_only:
        cues = " The predicted scanpaths stayed as they were."
    return f"The reference, {before}, was replaced by {now}.{cues}"
