"""Which files a command may write over."""

from collections.abc import Callable, Sequence
from pathlib import Path

from highlighter.errors import InputError
from highlighter.files.writing import require_possible_name


def require_output(path: Path, suffixes: Sequence[str], is_ours: Callable[[Path], bool]) -> None:
    """Raise InputError unless a command may write its output at this path.

    An earlier output, which `is_ours` recognises, can be made again and so may be replaced.
    """
    require_possible_name(path)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"End the name {path} with {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} for {path.name}. Make it first.")
    if not path.exists():
        return
    if path.resolve().with_name("study.toml").exists():
        raise InputError(
            f"{path} is in a study, whose files are never replaced. Choose a new name."
        )
    if path.is_dir() or (path.stat().st_size and not is_ours(path)):
        raise InputError(
            f"{path} exists, and this command did not write it, so it is not replaced. Choose a "
            "new name."
        )


def require_marked_output(path: Path | None, suffix: str, mark: str) -> None:
    """Call require_output for a kind of file that has the text `mark` near its start."""

    def has_mark(old: Path) -> bool:
        with old.open("rb") as file:
            return mark.encode() in file.read(4096)

    if path is not None:
        require_output(path, [suffix], has_mark)
