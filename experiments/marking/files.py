"""Each expert's marks, as a file in the study's folder `marks`."""

from contextlib import AbstractContextManager
from pathlib import Path

from pydantic import ValidationError

from experiments.marking.model import Marking
from experiments.study.claims import claim
from experiments.study.folder import Study
from highlighter.errors import InputError
from highlighter.files.writing import atomic_write
from highlighter.tables.names import fold_name


def read_markings(study: Study) -> list[Marking]:
    return [_read(path) for path in sorted(study.marks.glob("[!.]*.json"))]


def open_marking(study: Study, expert: str) -> Marking:
    """Return this expert's marks so far, however their name was spelled then, or else new ones."""
    stimuli = list(study.stimuli["stimulus"])
    for marking in read_markings(study):
        if fold_name(marking.expert) == fold_name(expert):
            return marking if marking.shown in stimuli else marking.go_to(stimuli[0])
    return Marking(expert=expert, shown=stimuli[0])


def save_marking(study: Study, marking: Marking) -> None:
    study.marks.mkdir(exist_ok=True)
    with atomic_write(study.marks / f"{marking.expert}.json", is_sole_writer=True) as temporary:
        temporary.write_text(marking.model_dump_json(), encoding="utf-8")


def claim_expert(study: Study, expert: str) -> AbstractContextManager[None]:
    """Keep a second window from writing over this expert's marks."""
    refusal = f"'{expert}' is marking in another window. Go on in that one."
    return claim(study, f"marks-{fold_name(expert)}", refusal)


def _read(path: Path) -> Marking:
    try:
        marking = Marking.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(
            f"{path} is damaged, or is not an expert's marks. Restore it from a backup, or move "
            "it out of that folder."
        ) from None
    if fold_name(marking.expert) != fold_name(path.stem):
        raise InputError(
            f"{path} is a copy of the marks of '{marking.expert}', which would count twice. Move "
            "it out of that folder. If it is their only file, rename it to "
            f"{marking.expert}.json."
        )
    return marking
