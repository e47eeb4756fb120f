"""Telling our own export from other datasets, and who took part in it."""

from pathlib import Path

from highlighter.bids.files import MISSING, JsonObject
from highlighter.bids.layout import look_up, read_json
from highlighter.bids.terms import DESCRIPTION, PARTICIPANTS, SESSION_SOURCE, SOFTWARE
from highlighter.tables import Kind, Schema, read_table

ID = "participant_id"
_LABELS = {"code": "observer", "group": "group", "condition": "condition"}
_SCHEMA = Schema(dict.fromkeys([ID, *_LABELS], Kind.NAME), tuple(_LABELS), allows_twins=True)


def is_own_export(of_events: JsonObject) -> bool:
    """Say whether `export` wrote the run that has this sidecar of events."""
    software = look_up(of_events, "StimulusPresentation", "SoftwareName")
    return software == SOFTWARE and SESSION_SOURCE in of_events


def read_participants(root: Path) -> dict[str, dict[str, str]]:
    """Return the study's labels for each participant_id, if `export` wrote the dataset."""
    if not ((root / DESCRIPTION).is_file() and (root / PARTICIPANTS).is_file()):
        return {}
    makers = read_json(root / DESCRIPTION).get("GeneratedBy")
    if not isinstance(makers, list) or SOFTWARE not in [look_up(each, "Name") for each in makers]:
        return {}
    return {
        row[ID]: {
            ours: row[name]
            for name, ours in _LABELS.items()
            if row.get(name, "") not in ("", MISSING)
        }
        for row in read_table(root / PARTICIPANTS, _SCHEMA).to_dict("records")
    }
