"""Keeping a spreadsheet from running text, such as the name '-A1', as a formula."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Text with apostrophes of its own before the sign gets one more, so that it too comes back whole.
_FORMULA = r"'*[=+\-@\t\r]"
_ESCAPED = rf"^'({_FORMULA})"


def escaped(text: str) -> str:
    return f"'{text}" if re.match(_FORMULA, text) else text


def unescaped(frame: pd.DataFrame) -> pd.DataFrame:
    """Undo `escaped` in a frame of Arrow text, headings included."""
    frame = frame.rename(columns=lambda heading: re.sub(_ESCAPED, r"\1", heading))
    for index in range(frame.shape[1]):
        text = pa.array(frame.iloc[:, index])
        if pc.any(pc.starts_with(text, "'")).as_py():
            plain = pc.replace_substring_regex(text, _ESCAPED, r"\1")
            frame.isetitem(index, pd.arrays.ArrowExtensionArray(plain))
    return frame
