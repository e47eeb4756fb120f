"""Writing a table as CSV that Excel, R and our own reader all take as it is."""

from pathlib import Path

import pandas as pd

from highlighter.errors import InputError
from highlighter.files import written_whole
from highlighter.tables.formulas import escaped


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` without its index, whole or not at all, and at full precision."""
    safe = frame.rename(columns=lambda heading: escaped(str(heading)))
    for index, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "OU":
            values = column.astype(object)
            texts = (value for value in values.unique() if isinstance(value, str))
            if changes := {text: escaped(text) for text in texts if escaped(text) != text}:
                safe.isetitem(index, values.mask(values.isin(changes), values.map(changes)).array)
    # With these line ends a lone carriage return in a cell is quoted too.
    text = safe.to_csv(index=False, lineterminator="\r\n")
    try:
        with written_whole(Path(path)) as temporary:
            # Without the mark Excel takes UTF-8 for the local code page.
            temporary.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Check that its folder exists, "
            "and close the file if it is open in Excel."
        ) from None
