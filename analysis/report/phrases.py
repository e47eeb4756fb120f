"""Lists and ranges as a paper would print them."""

from collections.abc import Iterable


def join_words(words: Iterable[object], last: str = "and") -> str:
    """Return them as in "a, b and c"."""
    texts = [str(word) for word in words]
    if len(texts) < 2:
        return "".join(texts)
    return f"{', '.join(texts[:-1])} {last} {texts[-1]}"


def join_quoted(names: Iterable[object], last: str = "and") -> str:
    return join_words((f"“{name}”" for name in names), last)


def name_all(noun: str, names: Iterable[object]) -> str:
    """Return them as in "the set “a”" or "the sets “a” and “b”"."""
    names = list(names)
    return f"the {noun}{'s' if len(names) > 1 else ''} {join_quoted(names)}"


def count_among(count: int, total: int, noun: str) -> str:
    """Return it as in "2 of 3 participants", but never as "1 of 1"."""
    if not count:
        return f"no {noun}"
    if count < total:
        return f"{count} of {total} {noun}s"
    return {1: f"the only {noun}", 2: f"both {noun}s"}.get(total, f"all {total} {noun}s")


def format_range(values: Iterable[float], decimals: int, unit: str) -> str:
    """Return " (range 1 to 2 h)" to follow an average, or "" if both ends would read the same."""
    ordered = sorted(values)
    low, high = (f"{value:.{decimals}f}" for value in (ordered[0], ordered[-1]))
    return "" if low == high else f" (range {low} to {high}{unit})"
