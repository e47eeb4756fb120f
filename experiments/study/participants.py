"""Participant codes, and the register that gives each its place in the order of arrival."""

import itertools
import re
import unicodedata
from collections.abc import Container
from contextlib import AbstractContextManager, suppress
from datetime import date

from filelock import BaseFileLock, FileLock
from pydantic import TypeAdapter, ValidationError

from experiments.study.amendments import amend, read_amendment
from experiments.study.claims import claim
from experiments.study.folder import Study
from experiments.study.measured_paces import can_begin
from experiments.study.slots import find_slot, read_share
from highlighter.errors import InputError
from highlighter.files.writing import WINDOWS_DEVICE, atomic_write
from highlighter.recording.model import REAL
from highlighter.recording.store import load_outline
from highlighter.settings import Settings
from highlighter.sources import SIMULATED
from highlighter.tables.names import fold_name


class Entry(Settings):
    """One participant in the register, participants.json."""

    participant: str
    source: str
    arrival: int  # The place in the order of arrival, from 0. Rehearsals have their own order.
    group: str = ""  # Expert or novice, in a study that records a reference.


_REGISTER = TypeAdapter(list[Entry])


def check_code(typed: str, kind: str = "a participant code") -> str:
    """Return the code as typed, if it can name a file on every system."""
    code = unicodedata.normalize("NFC", typed)
    # Many scripts write vowels as combining marks, which \w does not cover.
    letters = code[:1] + "".join("a" if unicodedata.category(c)[0] == "M" else c for c in code[1:])
    if not re.fullmatch(r"\w([\w .-]{0,38}\w)?", letters) or WINDOWS_DEVICE.match(code):
        raise InputError(
            f"{typed!r} cannot be {kind}, because it is also used as a file's name. Use up to 40 "
            "letters and digits. Between them, you may use spaces and the signs - _ and . as "
            "well. Windows also forbids a few names, such as CON."
        )
    return code


def read_register(study: Study) -> list[Entry]:
    """Return every participant. Those whom the file lacks are taken from their recordings."""
    with lock_register(study):  # Windows cannot replace a file that is being read.
        return load_register(study)


def load_register(study: Study) -> list[Entry]:
    """Do the same without a lock, as for another PC's folder, which may be read-only."""
    register = []
    try:
        if study.register_path.exists():
            register = _REGISTER.validate_json(study.register_path.read_bytes())
    except ValidationError:
        raise InputError(
            f"{study.register_path} is damaged. Delete it. Nothing is lost, because the "
            "recordings hold the same facts."
        ) from None
    known = {entry.participant for entry in register}
    for path in study.list_recordings():
        if path.stem not in known:
            with suppress(InputError):  # Commands that need an unreadable file will report it.
                session = amend(load_outline(path), path).session
                if session["participant"] not in known:
                    known.add(session["participant"])
                    fields = Entry.model_fields.keys() & session.keys()
                    register.append(Entry(**{name: session[name] for name in fields}))
    return [_correct_group(study, entry) for entry in register]


def _correct_group(study: Study, entry: Entry) -> Entry:
    correction = entry.group and read_amendment(study.recording_path(entry.participant)).correction
    return entry.model_copy(update={"group": correction.group}) if correction else entry


def write_register(register: list[Entry], study: Study) -> None:
    with atomic_write(study.register_path, is_sole_writer=True) as temporary:
        temporary.write_bytes(_REGISTER.dump_json(register, indent=1))


def find_entry(register: list[Entry], code: str, source: str) -> Entry | None:
    """Return a participant's entry, or None. Refuse a code that could be mistaken for another."""
    for entry in register:
        if entry.participant.casefold() == code.casefold():
            if entry.participant != code:
                raise InputError(
                    f"The study has a participant '{entry.participant}', and Windows cannot tell "
                    f"that from '{code}'. Type it the same way, or choose another code."
                )
            if entry.source != source:
                raise InputError(
                    f"'{code}' belongs to a {entry.source} session, and this is a {source} one. "
                    "Run it the same way as before, or choose another code."
                )
            return entry
    for entry in select_peers(register, source) if source != SIMULATED else ():
        if fold_name(entry.participant) == fold_name(code):  # Excel would turn 007 into 7.
            raise InputError(
                f"The study has a participant '{entry.participant}', which is too like '{code}' "
                "to tell apart in a table. Type it the same way, or choose another code."
            )
    return None


def enrol(
    study: Study, code: str, source: str, group: str = "", coming: Container[str] = ()
) -> Entry:
    """Return the participant's entry, making it if they are new.

    `coming` has the codes of others whose sessions are sure to be run.
    """
    with lock_register(study):
        register = read_register(study)
        entry = find_entry(register, code, source)
        if entry is None:
            arrival = _find_next_arrival(study, select_peers(register, source), coming)
            entry = Entry(participant=code, source=source, arrival=arrival, group=group)
            write_register([*register, entry], study)
    return entry


def belongs_to_other_pc(study: Study, code: str) -> bool:
    """Say whether the participant began in one of another PC's slots."""
    share, arrivals = read_share(study), {e.participant: e.arrival for e in read_register(study)}
    return code in arrivals and not share.has(find_slot(study, arrivals[code]))


def is_withdrawn(study: Study, code: str) -> bool:
    return study.withdrawal_path(code).exists()


def mark_withdrawn(study: Study, code: str, reason: str) -> None:
    with atomic_write(study.withdrawal_path(code)) as temporary:
        temporary.write_text(f"{date.today()} {reason}\n", "utf-8", errors="replace")


def find_holder(study: Study, register: list[Entry], entry: Entry) -> str | None:
    """Return the code of whoever has this entry's assignment now, if anyone does."""
    return list_holders(study, select_peers(register, entry.source)).get(entry.arrival)


def select_peers(register: list[Entry], source: str) -> list[Entry]:
    """Return the real participants if `source` is real, and otherwise the rehearsals."""
    return [entry for entry in register if (entry.source == REAL) == (source == REAL)]


def list_holders(study: Study, peers: list[Entry]) -> dict[int, str]:
    """Return the code of whoever holds each place in the order of arrival."""
    return {e.arrival: e.participant for e in peers if not is_withdrawn(study, e.participant)}


def _find_next_arrival(study: Study, peers: list[Entry], coming: Container[str]) -> int:
    """Return the first open place that can begin. Filling gaps keeps the design balanced."""
    held, share = list_holders(study, peers), read_share(study)
    own = (arrival for arrival in itertools.count() if share.has(find_slot(study, arrival)))
    free = (arrival for arrival in own if arrival not in held)
    return next(arrival for arrival in free if can_begin(study, arrival, held, coming))


def claim_participant(study: Study, code: str) -> AbstractContextManager[None]:
    """Keep any other process from running this participant."""
    refusal = f"A session of '{code}' is running now. Let it finish first."
    return claim(study, f"session-{code.casefold()}", refusal)


def lock_register(study: Study) -> BaseFileLock:
    """Return the lock to hold, in a `with` block, while reading or changing the register."""
    study.locks.mkdir(exist_ok=True)
    return FileLock(study.locks / "register.lock", is_singleton=True)  # So that it can nest.
