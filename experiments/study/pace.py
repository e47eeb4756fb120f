"""How long a participant without cues looks: for as long as the study's cued ones did."""

from dataclasses import replace

from experiments.study.folder import Study
from experiments.study.measured_paces import (
    Holders,
    covers_first_visit,
    list_cued_blocks,
    measure_paces,
)
from experiments.study.participants import (
    Entry,
    list_holders,
    read_register,
    select_peers,
)
from experiments.trials.compiling import Paces
from experiments.trials.model import Step, Trial
from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for

add_note = notes_for(__name__)


def is_uncued(study: Study, entry: Entry) -> bool:
    return not study.planner.assigner.find_condition(entry.arrival).has_cues


def find_paces(study: Study, entry: Entry) -> Paces:
    """Return the time per cue in each block. Where one is absent, `ms_per_cue` stands in."""
    if not is_uncued(study, entry):
        return {}
    found = measure_paces(study, entry.arrival, _list_peers(study, entry))
    waits = study.protocol.waits_for_pace(study.planner.assigner.find_condition(entry.arrival))
    if waits and not covers_first_visit(study, found):
        raise InputError(
            f"'{entry.participant}' is in a condition without cues, and must see each image for "
            "as long as the participants with cues did. But no cued session is complete yet. "
            "Finish a cued session first, or run this person under a new code, which gets cues."
        )
    return found


def update_paces(study: Study, entry: Entry, trials: list[Trial]) -> Paces:
    """Return the paces for the trials of a later visit, with all that has been measured by now.

    A block that no cued participant has finished takes the pace of the last one before it.
    """
    visit = trials[0].labels.visit
    wanted = {_name_block(each) for each in trials if any(step.absent_cues for step in each.steps)}
    if visit == 1 or not wanted:
        return {}
    measured = measure_paces(study, entry.arrival, _list_peers(study, entry), visit)
    paces, last_ms = {}, None
    for block in list_cued_blocks(study.protocol):
        if (last_ms := measured.get(block, last_ms)) and block in wanted:
            paces[block] = last_ms
    if unmeasured := sorted({phase for phase, _ in wanted - measured.keys()}):
        source = "their pace in earlier blocks" if paces else "the protocol's ms_per_cue"
        add_note(
            f"No cued participant has finished {itemise(unmeasured)} yet, so the time for which "
            f"'{entry.participant}' sees each image comes from {source}."
        )
    return paces


def apply_paces(trials: list[Trial], paces: Paces) -> list[Trial]:
    """Return the trials, with a new time for each step that stands in for cues."""

    def retime(step: Step, ms_per_cue: float | None) -> Step:
        if not (step.absent_cues and ms_per_cue):
            return step
        return replace(step, duration_ms=step.absent_cues.find_duration_ms(ms_per_cue))

    return [
        replace(each, steps=tuple(retime(s, paces.get(_name_block(each))) for s in each.steps))
        for each in trials
    ]


def _name_block(trial: Trial) -> tuple[str, int]:
    return trial.labels.phase, trial.labels.block


def _list_peers(study: Study, entry: Entry) -> Holders:
    return list_holders(study, select_peers(read_register(study), entry.source))
