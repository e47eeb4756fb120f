"""One launch of a participant's session: from claiming their code to the finished recording."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import NamedTuple

from experiments.protocol.files import parse_protocol
from experiments.session.admission import admit
from experiments.session.brightness import choose_shift_grey
from experiments.session.conductor import Conductor
from experiments.session.devices import Devices
from experiments.session.engine import hold_garbage_collector
from experiments.session.frame_loop import FrameLoop
from experiments.session.interruptions import Declined
from experiments.session.opening import Start, begin_journal, continue_journal
from experiments.study.cue_sources import choose_cue_source
from experiments.study.folder import Study
from experiments.study.pace import apply_paces, find_paces, update_paces
from experiments.study.participants import (
    Entry,
    check_code,
    claim_participant,
    enrol,
    find_entry,
    is_withdrawn,
    mark_withdrawn,
    read_register,
)
from experiments.study.visits import (
    Calendar,
    RecordedVisit,
    find_open_visit,
    read_system_calendar,
    read_visits,
)
from experiments.trials.model import PLAN, select_visit
from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for
from highlighter.progress import announce
from highlighter.recording.model import Recording
from highlighter.recording.recovery import EmptyJournalError, read_journal, require_resumable
from highlighter.recording.store import finish_recording, load_recording
from highlighter.sources import SIMULATED

add_note = notes_for(__name__)

OpenDevices = Callable[[str], AbstractContextManager[Devices]]  # It is told the observer's group.

_DEAF_S = 10.0  # Long enough to save and close everything; after it, Ctrl-C ends a hang.


class _Occasion(NamedTuple):
    """The visit that a launch begins or resumes."""

    visit: int
    name: str  # For the operator. It is empty if there is no other visit.
    waived: str  # The rule, if any, in spite of which it begins.
    calendar: Calendar


def run_session(
    study: Study,
    participant: str,
    source: str,
    open_devices: OpenDevices,
    group: str = "",
    *,
    early: bool = False,
    calendar: Calendar = read_system_calendar,
) -> Recording:
    """Run the participant's next visit, or the rest of an unfinished one. Return all recorded.

    `source` says whether the session is real or a kind of rehearsal. The visits are launches of
    one journal, which becomes an HDF5 file after the last. `early` lets one begin before it is due.
    """
    code = check_code(participant)
    journal_path, path = study.journal_path(code), study.recording_path(code)
    with _ignore_second_ctrl_c(), claim_participant(study, code):
        if is_withdrawn(study, code):
            raise InputError(f"'{code}' was withdrawn. For a new session use a new code.")
        if path.exists():
            raise InputError(
                f"'{code}' has finished, and their recording is {path}. For a new session use a "
                "new code."
            )
        group = _choose_group(study, find_entry(read_register(study), code, source), group)
        study.check_files()  # Every fault in the study's files shows before a window opens.
        earlier = _read_earlier_launches(study, code)
        visit, visits = _choose_visit(study, earlier)
        if visit is not None:
            waived = admit(code, visit, calendar(), early=early)
            name = f"visit {visit.number} of {visits}" if visits > 1 else ""
            if name and source != SIMULATED:
                announce(f"{'Resuming' if visit.began_utc else 'Beginning'} {name} for '{code}'.")
            with open_devices(group) as devices:
                # Only now, so that a tracker or window that fails takes nobody's assignment.
                entry = enrol(study, code, source, group)
                occasion = _Occasion(visit.number, name, waived, calendar)
                try:
                    _launch(study, entry, devices, earlier, occasion)
                except Declined:
                    _withdraw(study, code, earlier)
            if visit.number < visits or is_withdrawn(study, code):
                return load_recording(journal_path)
        return finish_recording(journal_path, path)


@contextmanager
def _ignore_second_ctrl_c() -> Iterator[None]:
    """Keep an impatient second Ctrl-C from breaking into the saving, or into the exit after it."""
    deaf_until_s = 0.0

    def interrupt(*_: object) -> None:
        nonlocal deaf_until_s
        if (now_s := time.monotonic()) > deaf_until_s:
            deaf_until_s = now_s + _DEAF_S
            raise KeyboardInterrupt

    is_ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if is_ours:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        if is_ours and not deaf_until_s:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _choose_visit(study: Study, earlier: Recording | None) -> tuple[RecordedVisit | None, int]:
    """Return the visit to run, if any is left, and the number of visits in all."""
    if earlier is None:
        return RecordedVisit(number=1, trials_left=0), len(study.protocol.schedule)
    visits = read_visits(earlier)
    return find_open_visit(visits), len(visits)


def _launch(
    study: Study, entry: Entry, devices: Devices, earlier: Recording | None, occasion: _Occasion
) -> None:
    if earlier is None:
        study = choose_cue_source(study, entry)
        assignment = study.planner.assigner.assign(entry.arrival)
        protocol, paces = study.protocol, find_paces(study, entry)
        plan = study.planner.compile_trials(assignment, paces)
        settled, attempts, answers = set[int](), {}, {}
        start = Start(occasion.visit, occasion.calendar())
        journal = begin_journal(study, entry, devices, start, assignment, plan)
    else:  # Go by the recording, which an edited protocol or an upgrade cannot have changed.
        protocol = parse_protocol(earlier.session["protocol"], "The recorded protocol")
        plan = PLAN.validate_json(earlier.session["plan"])
        settled, answers = earlier.settled_trials, earlier.first_answers
        attempts = dict(zip(earlier.trials["trial"], earlier.trials["attempt"], strict=True))
        paces = update_paces(study, entry, select_visit(plan, occasion.visit))
        journal = continue_journal(
            study, entry, devices, Start(occasion.visit, occasion.calendar())
        )

    with closing(journal), hold_garbage_collector():
        loop = FrameLoop(devices, journal, protocol.stop_key)
        title = entry.participant, entry.group, entry.source, occasion.name
        loop.update_status(title=", ".join(filter(None, title)))
        if occasion.waived:
            loop.log("began early", f"in spite of {occasion.waived}")
        trials = select_visit(plan, occasion.visit)
        if occasion.visit > 1:
            trials = apply_paces(trials, paces)
            for (phase, block), ms in paces.items():
                loop.log("pace", f"{ms:.1f} ms a cue in {phase}, block {block}")
        # A launch that opens with a form may be asking for consent.
        loop.records_gaze = not next(t for t in trials if t.number not in settled).is_of_form
        try:
            with loop.poll_in_background():
                shift_grey = choose_shift_grey(trials, study.image_files, devices, protocol)
            Conductor(loop, protocol, shift_grey).run(trials, settled, attempts, answers)
        finally:
            loop.poll()


def _withdraw(study: Study, code: str, earlier: Recording | None) -> None:
    """Free the place of someone who refused consent."""
    mark_withdrawn(study, code, "refused consent")
    if earlier is not None and study.results.exists():
        add_note(
            f"Earlier results may hold data of '{code}'. To remove them now, run: highlighter "
            f'withdraw "{study.folder}" "{code}"'
        )


def _choose_group(study: Study, entry: Entry | None, group: str) -> str:
    """Return the group to record: the one that they began in, the one given, or the default."""
    if entry is not None and group in ("", entry.group):
        return entry.group
    if not study.protocol.records_reference:
        if group:
            raise InputError("--group is for a study that records a reference. Leave it out.")
    elif entry is not None:
        raise InputError(
            f"'{entry.participant}' began with --group {entry.group}. Leave --group out to resume."
        )
    elif not group and (usual := study.protocol.default_group):
        add_note(
            f"Recording a {usual}. To record an expert, use a new code and add --group expert."
        )
        return usual
    elif not group:
        raise InputError("This study records a reference. Add --group expert or --group novice.")
    return group


def _read_earlier_launches(study: Study, code: str) -> Recording | None:
    """Return what the participant's journal holds, or None if they have not begun."""
    try:
        earlier, _ = read_journal(study.journal_path(code), with_streams=False)
    except EmptyJournalError:
        return None
    if earlier.unfinished_trials:
        require_resumable(study.journal_path(code), earlier)
    if changed := study.image_files.find_changed(earlier.images):
        raise InputError(
            f"The images of {itemise(changed)} have changed since '{code}' began. "
            "Put the originals back to resume."
        )
    return earlier
