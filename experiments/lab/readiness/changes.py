"""Noticing that a study is no longer the one that its earlier participants took."""

from collections.abc import Iterator

from experiments.lab.readiness import NOTE, OK, Check, fail
from experiments.results.cohort import load_outlines
from experiments.study.cue_sources import list_design_changes
from experiments.study.folder import Study
from experiments.study.rigs import RigFigures, compare_rigs, read_last_rig
from experiments.study.slots import find_slot, read_share
from highlighter.errors import itemise
from highlighter.recording.model import REAL, Recording
from highlighter.tracking.base import TrackerInfo


class Changes:
    """Compares the study and the rig with what the last session recorded.

    A rehearsal is compared with earlier rehearsals, and a change never fails it. For someone who
    comes back, the rig is compared with the one that they last sat at.
    """

    def __init__(
        self, study: Study, participant: str = "", *, is_rehearsal: bool, is_accepted: bool
    ) -> None:
        self._study = study
        self._is_rehearsal, self._participant = is_rehearsal, participant
        # A session that has begun goes by its recorded protocol.
        has_begun = bool(participant) and study.journal_path(participant).exists()
        self._accepts_design = is_accepted or has_begun
        self._accepts_rig = is_accepted or (has_begun and not study.protocol.has_visits)
        self._earlier = [
            r for r in load_outlines(study) if (r.session["source"] != REAL) == is_rehearsal
        ]
        share = read_share(study)  # This PC's own sessions go last.
        self._earlier.sort(key=lambda r: share.has(find_slot(study, r.session["arrival"])))

    def check_study(self) -> Iterator[Check]:
        study = self._study
        if images := {
            name for r in self._earlier for name in study.image_files.find_changed(r.images)
        }:
            fault = (
                f"The images of {itemise(sorted(images))} have changed since earlier sessions. "
                "Old and new sessions could not be scored together. Put the original images back, "
                "or make a new study."
            )
            yield fail("Same images", fault, is_waived=self._is_rehearsal)
        if self._earlier:
            changed = list_design_changes(study, self._earlier[-1])
            yield self._judge_changes(
                "Same design", self._earlier[-1], changed, is_accepted=self._accepts_design
            )

    def check_rig(self, tracker: TrackerInfo) -> Iterator[Check]:
        tracked = [each for each in self._earlier if each.launches["tracker_rate_hz"].iloc[-1]]
        tracked = [r for r in tracked if r.session["participant"] == self._participant] or tracked
        if tracked and not self._is_rehearsal and (before := read_last_rig(tracked[-1])):
            now = RigFigures(tracker.kind, tracker.rate_hz, self._study.manifest.screen.px_per_deg)
            changed = compare_rigs(before, now)
            yield self._judge_changes(
                "Same rig", tracked[-1], changed, is_accepted=self._accepts_rig
            )

    def _judge_changes(
        self, name: str, last: Recording, changed: list[str], *, is_accepted: bool
    ) -> Check:
        if not changed:
            return Check(name, OK, "Nothing has changed since the last session.")
        code = last.session["participant"]
        is_own = code == self._participant
        text = f"Changed since '{code}'{' was last here' if is_own else ''}: {itemise(changed)}."
        if self._is_rehearsal or is_accepted:
            return Check(name, NOTE, text)
        return fail(name, f"{text} Undo the change. If you intended it, add --accept-changes.")
