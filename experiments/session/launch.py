"""One launch of a participant's session: from the checks before it to the finished recording."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing

from experiments.participants import REAL, checked_code, claimed, enrol, find, read_register
from experiments.session.engine import Devices, Engine, collector_held
from experiments.session.opening import first_tables, opening
from experiments.study import Study
from experiments.trials import PLAN, Trial, message
from highlighter.errors import InputError, listing
from highlighter.expertise.reference import is_simulated
from highlighter.recording.journal import JournalWriter
from highlighter.recording.model import Recording
from highlighter.recording.recovery import EmptyJournalError, read_journal
from highlighter.recording.store import finish_recording

OpenDevices = Callable[[], AbstractContextManager[Devices]]


def run_session(
    study: Study, participant: str, source: str, open_devices: OpenDevices
) -> Recording:
    """Run a new session or the rest of an unfinished one. `source` says who sits there."""
    code = checked_code(participant)
    journal_path, path = study.journal_path(code), study.recording_path(code)
    with claimed(study, code):
        if path.exists():
            raise InputError(
                f"'{code}' has finished: see {path}. For a new session use a new code."
            )
        find(read_register(study), code, source)
        _ = study.assigner  # Every fault in the study's files shows before a window opens.
        if source == REAL:
            _require_real_study(study)
        earlier = _earlier_launches(study, code)
        if earlier is None or earlier.unfinished_trials:
            with open_devices() as devices:
                _launch(study, code, source, devices, earlier)
        return finish_recording(journal_path, path)


def _launch(
    study: Study, code: str, source: str, devices: Devices, earlier: Recording | None
) -> None:
    if earlier is None:
        # Only now, so that a tracker or window that fails takes nobody's assignment.
        entry = enrol(study, code, source)
        assignment = study.assigner.assign(entry.arrival)
        trials = study.trials(assignment)
        tables = first_tables(study, entry, assignment, trials)
        attempts, notice = {}, None
    else:
        trials = _remaining(earlier)
        notice = message(study.protocol.resume_text)
        tables = {}
        attempts = earlier.trials.groupby("trial")["attempt"].max().to_dict()

    study.sessions.mkdir(exist_ok=True)
    with closing(JournalWriter(study.journal_path(code))) as journal, collector_held():
        journal.add("opening", opening(devices, tables))
        engine = Engine(devices, journal)
        for trial in trials:
            engine.run_trial(trial, int(attempts.get(trial.number, 0)) + 1, notice)
            notice = None
        engine.poll()


def _remaining(earlier: Recording) -> list[Trial]:
    """Go by the recorded plan, which an edited protocol or an upgrade cannot have changed."""
    unfinished = earlier.unfinished_trials
    plan = PLAN.validate_json(earlier.session["plan"])
    return [trial for trial in plan if trial.number in unfinished]


def _earlier_launches(study: Study, code: str) -> Recording | None:
    try:
        earlier, _ = read_journal(study.journal_path(code))
    except EmptyJournalError:
        return None
    if changed := study.changed_images(earlier.images):
        raise InputError(
            f"The images of {listing(changed)} have changed since '{code}' began. "
            "Put the originals back to resume."
        )
    return earlier


def _require_real_study(study: Study) -> None:
    if is_simulated(study.reference):
        raise InputError(
            "This study's reference is simulated, so a real participant would train on made-up "
            "scanpaths. Make the study with --reference TABLE, or add --rehearsal."
        )
    if not study.manifest.screen_measured:
        raise InputError(
            "This study assumes the paper's screen, so its degrees would be wrong on yours. Make "
            "it with --screen, --screen-width-cm and --distance-cm, or add --rehearsal."
        )
