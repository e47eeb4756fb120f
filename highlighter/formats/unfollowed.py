"""Options that a file cannot follow. Among several files, they may be meant for the others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from highlighter.errors import InputError, itemise
from highlighter.formats.model import RawGaze
from highlighter.formats.options import ImportOptions
from highlighter.notes import notes_for
from highlighter.tables.image_names import respell_stimuli

add_note = notes_for(__name__)


@dataclass(frozen=True)
class Unfollowed:
    option: str  # As it is typed, such as "--trial-start" or "--column trial".
    cause: str
    fix: str = "Leave it out."
    has_own: bool = True  # Whether the file itself gives what the option would have.


def list_unfollowed(gaze: RawGaze, options: ImportOptions) -> list[Unfollowed]:
    """Return the options for which a file that was just read has no use."""
    source, runs, found = f"{gaze.source} ({gaze.format.name})", gaze.runs, []
    marks = {"--trial-start": options.trial_start, "--trial-end": options.trial_end}
    if (given := [name for name, text in marks.items() if text]) and not gaze.has_messages:
        has_trials = bool((runs.filter(["trial", "stimulus", "media"]) != "").any(axis=None))
        fix = "Leave it out. If a column numbers the trials, give --column trial=NAME."
        found.append(Unfollowed(given[0], f"{source} has no messages to look in", fix, has_trials))
    for ours, theirs in (options.columns or {}).items():
        if {ours, "media" if ours == "stimulus" else ours}.isdisjoint([*gaze.rows, *runs]):
            cause = f"{source} has no column '{theirs}' that can be read as {ours}"
            fix = "Check the name, or leave it out."
            found.append(Unfollowed(f"--column {ours}", cause, fix, has_own=ours == "observer"))
    return found


def list_unused_stimulus(gaze: RawGaze, options: ImportOptions) -> list[Unfollowed]:
    """Return --stimulus if it named none of the labelled runs, unless all are of that image."""
    if not options.stimulus or gaze.runs["is_named_by_option"].any():
        return []
    names = gaze.runs["stimulus"][gaze.runs["reason"] == ""].unique()
    if all(respell_stimuli([options.stimulus], [name])[options.stimulus] for name in names):
        return []
    return [Unfollowed("--stimulus", f"{gaze.source} names its own images ({itemise(names)})")]


def require_followed(
    of_files: Sequence[Sequence[Unfollowed]], shared_columns: Collection[str] = ()
) -> None:
    """Refuse an option that no file follows, or that a file needed. Note the others.

    `shared_columns` are the names for which --column may be meant for another table.
    """
    excused = {f"--column {name}" for name in shared_columns}
    options = [{each.option for each in own} for own in of_files]
    for each in (each for own in of_files for each in own if each.option not in excused):
        if all(each.option in own for own in options):
            raise InputError(f"{each.option} cannot be followed, as {each.cause}. {each.fix}")
        if not each.has_own:
            raise InputError(
                f"{each.option} cannot be followed, as {each.cause}. Import that file by itself."
            )
        add_note(f"{each.option} is used only for the other files, as {each.cause}.")
