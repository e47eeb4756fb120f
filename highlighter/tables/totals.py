"""The rows of totals and means that people add to a spreadsheet."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from highlighter.aliases import Flags
from highlighter.notes import notes_for
from highlighter.tables.cells import Cells, as_text

add_note = notes_for(__name__)

_TOTAL_WORDS = "(?:sub)?totals?|totale|totaal|gesamt(?:ergebnis)?|summe"
# Excel's subtotals are called "P01 Total".
_TOTAL = re.compile(rf"(.+ )?({_TOTAL_WORDS})( ?\(.*\))?:?", re.IGNORECASE)
# An image may well be called so, such as an average face.
_STATISTIC = re.compile(r"(sum|mean|average|avg|mittelwert|moyenne|somme):?", re.IGNORECASE)
# These count only below a total or a mean: Max may well be an observer.
_FURTHER = re.compile(r"(s\.?d\.?|std|stdev|sem?|median|count|n|min|max):?", re.IGNORECASE)
_COUNT = re.compile(r"n ?= ?[\d.,]+|[\d.,]+ [^\W\d]+", re.IGNORECASE)  # As in "8 clusters".
_FOOTER_ROWS = 20  # Empty ones included.
_MOST_SUBTOTALS = 2000  # If there are more, "total" is part of the names.


def drop_totals(cells: Cells) -> Cells:
    """Leave out the rows that sum up others, with a note."""
    is_total = _find_total_rows(cells.frame)
    if not is_total.any():
        return cells
    first = cells.frame.index[int(is_total.argmax())]
    add_note(
        f"{cells.source}: left out {is_total.sum()} of its rows, which sum up others (the first "
        f"is {cells.row_word} {first})."
    )
    return replace(cells, frame=cells.frame[~is_total])


def _find_total_rows(frame: pd.DataFrame) -> Flags:
    """Find the rows whose first filled cell names a total, and which hold no other name."""
    is_total = np.zeros(len(frame), bool)
    if len(frame) < 2:
        return is_total
    footer = []
    for row in range(len(frame) - 1, max(len(frame) - _FOOTER_ROWS, 0), -1):
        if texts := _list_filled_cells(frame, row):
            word, has_figures = texts[0], all(map(_is_figure, texts[1:]))
            may_be_statistic = has_figures and _STATISTIC.fullmatch(word)
            may_follow = has_figures and (may_be_statistic or _FURTHER.fullmatch(word))
            footer.append(row)
            if _is_total(frame, row) or (may_be_statistic and _is_summary(frame.iloc[: row + 1])):
                is_total[footer] = True
            elif not (may_follow and _is_alone(frame, row)):
                break
    for row in _find_rows_called_total(frame.iloc[:, 0]):
        # Further up, a row that is as full as its neighbour may be a name after all.
        is_sparse = len(_list_filled_cells(frame, row)) < len(_list_filled_cells(frame, row - 1))
        is_total[row] |= (is_sparse or _ends_a_run(frame, row)) and _is_total(frame, row)
    return is_total


def _find_rows_called_total(names: "pd.Series[str]") -> list[int]:
    top = names.iloc[:100].astype(str)
    # Searching millions of different cells, such as times, would take seconds.
    if names.dtype.kind not in "OU" or (len(names) > 100_000 and top.nunique() > len(top) / 2):
        return []
    try:
        # Arrow searches far more quickly than Python, which then has few cells to judge.
        texts = names.astype("string[pyarrow]")
        likely = names[texts.str.contains(_TOTAL_WORDS, case=False, na=False)].unique()
    except (TypeError, ValueError, NotImplementedError):  # The checks will refuse lists and bytes.
        return []
    words = [name for name in likely if _TOTAL.fullmatch(as_text(name).strip())]
    rows = np.flatnonzero(names.isin(words)).tolist() if words else []
    return rows if len(rows) <= _MOST_SUBTOTALS else []


def _list_filled_cells(frame: pd.DataFrame, row: int) -> list[str]:
    return [text for cell in frame.iloc[row].tolist() if (text := as_text(cell).strip())]


def _is_total(frame: pd.DataFrame, row: int) -> bool:
    word, *others = _list_filled_cells(frame, row)
    if not (found := _TOTAL.fullmatch(word)):
        return False
    if not all(_is_figure(text) or _COUNT.fullmatch(text) or text == word for text in others):
        return False
    of = (found[1] or "").strip()
    is_of_rows_above = of.lower() in ("", "grand", "sub") or _list_filled_cells(frame, row - 1)[
        :1
    ] == [of]
    return is_of_rows_above and _is_alone(frame, row)


def _is_alone(frame: pd.DataFrame, row: int) -> bool:
    """Say whether no neighbouring row starts with the same word, which would make it a name."""
    neighbours = (near for near in (row - 1, row + 1) if 0 <= near < len(frame))
    return all(
        _list_filled_cells(frame, near)[:1] != _list_filled_cells(frame, row)[:1]
        for near in neighbours
    )


def _ends_a_run(frame: pd.DataFrame, row: int) -> bool:
    """Say whether the rows above share their first cell, as one observer's samples do."""
    return row >= 3 and len({as_text(cell) for cell in frame.iloc[row - 3 : row, 0]}) == 1


def _is_figure(text: str) -> bool:
    return bool(re.fullmatch(r"[-+−\d.,eE %]+|#\S+|nan", text))


def _is_summary(frame: pd.DataFrame) -> bool:
    """Say whether the last row has gaps where no other has, or figures that sum up the others."""
    names = frame.iloc[-_FOOTER_ROWS:, 0].astype(object).map(as_text)
    footer = np.cumprod([bool(_STATISTIC.fullmatch(n) or _TOTAL.fullmatch(n)) for n in names[::-1]])
    if _ends_a_run(frame, len(frame) - footer.sum()) and footer.any():
        return True
    agreeing = []
    for _, column in frame.iloc[:, :12].items():
        texts = column.astype(object).map(as_text).str.strip()
        if texts.iloc[-1] == "" and (texts.iloc[:-1] != "").all():
            return True
        *values, last = pd.to_numeric(texts.str.replace(",", "."), errors="coerce")
        if np.isfinite(last) and (known := pd.Series(values).dropna()).nunique() > 1:
            agreeing.append(np.isclose(last, [known.sum(), known.mean()], 0.01, 0.006).any())
    return bool(sum(agreeing) > len(agreeing) / 2)
