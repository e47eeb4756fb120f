"""Choosing an eye, where a program lists each eye's fixations apart."""

import pandas as pd

from highlighter.formats.model import RawGaze
from highlighter.notes import notes_for

add_note = notes_for(__name__)

_NAMES = {"b": "both eyes together", "r": "the right eye", "l": "the left eye"}


def keep_one_eye(gaze: RawGaze, eyes: "pd.Series[str]") -> RawGaze:
    """Keep the binocular fixations, or else the eye with the most time in fixations.

    `eyes` has a word for each run, such as L, Right or Binocular.
    """
    of_rows = eyes.str[:1].str.lower().to_numpy()[gaze.rows["run"]]
    times_ms = gaze.rows["duration_ms"].where(gaze.rows["x"].notna()).groupby(of_rows).sum()
    best = "b" if "b" in times_ms else str(times_ms.idxmax())
    if len(times_ms) > 1:
        add_note(f"{gaze.source}: only the fixations of {_NAMES.get(best, 'one eye')} are read.")
    return gaze.leave_out(of_rows != best, "fixations of the other eye")
