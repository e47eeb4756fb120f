"""Checking that a session's trainers are still in the group that its condition names."""

import json

from experiments.study.cue_sources import find_recorded_source
from experiments.study.folder import Study
from highlighter.errors import InputError
from highlighter.recording.model import Recording
from highlighter.recording.old_formats import list_stand_ins
from highlighter.tables.names import match_names


def require_same_groups(study: Study, recording: Recording) -> None:
    """Refuse a session whose trainer has since moved to another group of the reference.

    Its condition would no longer be what its name says. A trainer who was only deleted is no fault.
    """
    assignment = json.loads(recording.session["assignment"])
    trainers = {assignment["trainer"], *list_stand_ins(recording)} - {""}
    if not trainers:
        return
    study = find_recorded_source(study, recording)
    group, table = assignment["trainer_group"], study.reference
    if not trainers <= set(table["observer"].unique()):  # It lacks those of any third group.
        table = study.reference_table
    groups = table.drop_duplicates("observer").set_index("observer")["group"]
    for trainer in match_names(sorted(trainers), groups.index).values():
        if groups[trainer] != group:
            code = recording.session["participant"]
            raise InputError(
                f"'{code}' was trained with {trainer}'s gaze as one of the {group}s, but "
                f"{study.reference_path.name} now has {trainer} in the group '{groups[trainer]}'. "
                f"If that is a mistake, correct it. If it is right, '{code}' did not get the "
                f"training of the condition '{recording.session['condition']}'. In that case, "
                f'leave them out with `highlighter withdraw "{study.folder}" {code}`.'
            )
