"""The reference: fixations of known experts and novices."""

from collections.abc import Sequence

import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.notes import notes_for
from highlighter.sources import MARKS, PREDICTED, REHEARSAL_SOURCES, SIMULATED
from highlighter.tables.labels import VIEWING, fold_into_trial
from highlighter.tables.marks import require_image_pixels
from highlighter.tables.names import respell_names
from highlighter.tables.positions import require_plausible_positions
from highlighter.tables.predicted import is_predicted, refuse_predicted

add_note = notes_for(__name__)

EXPERT, NOVICE = "expert", "novice"
NO_REFERENCE = "none"
RECORDED = "recorded"
WHOLE_IMAGE_PERIOD = "both"


def prepare_reference(
    table: pd.DataFrame, expert: str = EXPERT, novice: str | None = None
) -> pd.DataFrame:
    """Keep the rows that cues and model use, with the groups renamed `expert` and `novice`."""
    refuse_predicted(table, "the reference")
    require_image_pixels(table, "the reference")
    table = fold_into_trial(keep_whole_image_period(table, "the reference"))
    for observer, groups in table.groupby("observer")["group"].unique().items():
        if len(groups) > 1:
            raise InputError(
                f"In the reference, {observer} is in more than one group: {itemise(groups)}. "
                "Correct the group, or give each observer a name of their own."
            )
    names = _choose_groups(sorted(table["group"].unique()), expert, novice)
    return table[table["group"].isin(names)].assign(group=lambda kept: kept["group"].map(names))


def _choose_groups(groups: list[str], expert: str, novice: str | None) -> dict[str, str]:
    expert = expert.strip().lower()
    others = [group for group in groups if group != expert]
    if novice is None and NOVICE in others:
        novice = NOVICE
    elif novice is None and len(others) == 1:
        novice = others[0]
    novice = novice and novice.strip().lower()

    found = f"The reference's groups are {itemise(groups)}."
    if expert not in groups:
        raise InputError(
            f"{found} None is called '{expert}'. Name the experts' group with --expert GROUP."
        )
    if novice is None and not others:
        return {expert: EXPERT}
    if novice is None or novice not in others:
        raise InputError(
            f"{found} Name the novices' group with --novice GROUP. It cannot be '{expert}'."
        )
    if novice != NOVICE:
        add_note(f"The group '{novice}' counts as the novices.")
    if unused := [group for group in others if group != novice]:
        add_note(f"Left out of the reference: the group {itemise(unused)}.")
    return {expert: EXPERT, novice: NOVICE}


def keep_whole_image_period(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """Where trials have several periods, keep the one in which both prints were shown."""
    if "period" not in table:
        return table
    period = table["period"]
    periods = sorted(set(period.unique()) - {""})
    if WHOLE_IMAGE_PERIOD not in periods:
        if len(periods) > 1 or periods in (["left"], ["right"]):
            raise InputError(
                f"The periods in {source} are {itemise(periods)}. Call the one in which the "
                f"whole image was shown '{WHOLE_IMAGE_PERIOD}', or remove the column."
            )
        return table
    kept = table[period.isin([WHOLE_IMAGE_PERIOD, ""])]
    if len(kept) < len(table):
        add_note(f"Only the period 'both' of {source} is used.")
    return kept


def match_stimuli(fixations: pd.DataFrame, stimuli: pd.DataFrame, source: str) -> pd.DataFrame:
    """Return the fixations with the stimuli's own spelling, once their positions are checked."""
    named = fixations.assign(stimulus=respell_names(fixations["stimulus"], stimuli["stimulus"]))
    return require_plausible_positions(named, stimuli, source)


def require_stimuli(reference: pd.DataFrame, stimuli: pd.DataFrame) -> None:
    if unknown := sorted(set(reference["stimulus"].unique()) - set(stimuli["stimulus"])):
        raise InputError(
            f"The stimuli table lacks {itemise(unknown)}, which the reference has. "
            "Add a row for each, spelled as in the reference."
        )


def list_trial_keys(fixations: pd.DataFrame, within: Sequence[str] = ()) -> list[str]:
    """Return the columns that name a trial, after those that it is counted `within`."""
    return list(dict.fromkeys([*within, *(key for key in VIEWING if key in fixations)]))


def is_marked(table: pd.DataFrame, column: str) -> "pd.Series[bool]":
    """Say where a column has 1. Unlike TRUE, a spreadsheet never translates a number."""
    if column not in table:
        return pd.Series(False, table.index)
    return pd.to_numeric(table[column], errors="coerce") == 1


def find_origin(*tables: pd.DataFrame) -> str:
    """Return `RECORDED`, or else the kind of rehearsal that any came from, or another label."""
    if any(is_predicted(table).any() for table in tables):
        return PREDICTED
    sources = {each for table in tables if "source" in table for each in table["source"].unique()}
    return next((source for source in (*REHEARSAL_SOURCES, MARKS) if source in sources), RECORDED)


def find_reference_origin(reference: pd.DataFrame) -> str:
    """Return the origin of a study's reference. One that only gives practice may have none."""
    return NO_REFERENCE if reference.empty else find_origin(reference)


def describe_origin(origin: str) -> str:
    """Return what a reference of this origin is made of, such as "recorded gaze"."""
    if origin == MARKS:
        return "marks"
    return f"{origin if origin in (RECORDED, SIMULATED, PREDICTED) else 'rehearsed'} gaze"


def summarise_reference(reference: pd.DataFrame) -> str:
    """Return words such as "recorded gaze of 3 experts and 1 novice"."""
    counts = reference.groupby("group")["observer"].nunique().items()
    people = " and ".join(f"{n} {group}{'' if n == 1 else 's'}" for group, n in counts)
    return f"{describe_origin(find_origin(reference))} of {people}"


def is_on_image(fixations: pd.DataFrame, stimuli: pd.DataFrame) -> "pd.Series[bool]":
    sizes = stimuli.set_index("stimulus")
    width = fixations["stimulus"].map(sizes["width"])
    height = fixations["stimulus"].map(sizes["height"])
    x, y = fixations["x"], fixations["y"]
    return (x >= 0) & (x < width) & (y >= 0) & (y < height)
