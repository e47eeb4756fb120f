"""`mark_images`."""

from dataclasses import dataclass
from pathlib import Path

from experiments.marking.files import open_marking, read_markings
from experiments.marking.model import Marks, list_outlines, list_places
from experiments.marking.outlines import adopt_outlines
from experiments.marking.places import adopt_places, require_markable
from experiments.marking.process import show_window
from experiments.marking.task import find_task
from experiments.study.folder import Study
from experiments.study.participants import check_code, lock_register
from experiments.upkeep.second_folder import keep_copy_current
from highlighter.arguments import as_path, require_texts
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import find_origin
from highlighter.notes import Result, carries_notes, notes_for
from highlighter.progress import announce

add_note = notes_for(__name__)


@dataclass(frozen=True)
class MarkedImages(Result):
    """How far an expert has come with `mark_images`.

    Attributes
    ----------
    expert : str
    finished : bool
        Whether they pressed Finish. Only then does the study take their marks.
    stimuli, marked : int
        How many images the study has, and how many of them have a mark.
    places, outlines : int
        How many they have made, on all images together.
    reference : str
        What the study's reference is now, such as "marks" or "simulated".
    """

    expert: str
    finished: bool
    stimuli: int
    marked: int
    places: int
    outlines: int
    reference: str


@carries_notes
def mark_images(study: str | Path, expert: str) -> MarkedImages:
    """Let an expert click places and outline regions in a window, as `highlighter mark` does.

    Parameters
    ----------
    study : str or Path
        The study's folder.
    expert : str
        A code, such as "E1". With the same code, they go on where they stopped.

    Returns
    -------
    MarkedImages
    """
    require_texts(expert=expert)
    opened = Study.open(as_path("study", study))
    task = find_task(opened)
    expert = open_marking(opened, check_code(expert, "an expert's code")).expert
    if task.wants_places:
        require_markable(opened)
    else:
        add_note("This study's reference is real gaze, so the expert is asked only for outlines.")
    others = [each.expert for each in read_markings(opened)]
    if others and expert not in others:
        add_note(f"'{expert}' is a new expert. The earlier ones are {itemise(others)}.")
    announce("The expert's window is opening.")
    is_finished = show_window(opened, expert)

    marks = open_marking(opened, expert).marks
    if is_finished:
        _adopt(opened.folder, expert, marks)
    changed = Study.open(opened.folder)
    keep_copy_current(changed)
    return MarkedImages(
        expert=expert,
        finished=is_finished,
        stimuli=len(task.stimuli),
        marked=len(marks.keys() & task.stimuli),
        places=sum(len(list_places(marks, name)) for name in task.stimuli),
        outlines=sum(len(list_outlines(marks, name)) for name in task.stimuli),
        reference=find_origin(changed.reference),
    )


def _adopt(folder: Path, expert: str, marks: Marks) -> None:
    study = Study(folder)  # Anew, since it may have changed while the window was open.
    with lock_register(study):
        task = find_task(study)
        finished = [each.finished for each in read_markings(study) if each.finished is not None]
        try:
            if task.wants_places:
                adopt_places(study, expert, marks)
            adopt_outlines(study, finished)
        except InputError as error:
            raise InputError(
                f"{error} The marks are saved. When you have fixed this, give the same command "
                "and press Finish."
            ) from None
    if bare := task.list_unoutlined(marks):
        add_note(f"'{expert}' outlined nothing on {itemise(bare)}, which should have a finding.")
