"""Which files in a folder belong to a report. A hidden index beside the page lists them."""

import re
from collections.abc import Iterable
from pathlib import Path

from highlighter.errors import InputError
from highlighter.files.writing import require_no_file_above

PAGE = "report.html"
INDEX = ".report-files"

_MARK = b'<meta name="generator" content="highlighter'
_COMMAND = re.compile(r'command="([a-z ]+)"')
_FILE = re.compile(r'data-file="((?:tables|figures)/\w+\.(?:csv|svg))"')


def require_replaceable(folder: Path, command: str = "report") -> None:
    """Refuse a folder whose page is anything but this command's own earlier report."""
    require_no_file_above(folder)
    page = folder / PAGE
    if folder.is_file() or (page.exists() and page not in list_report_files(folder)):
        raise InputError(
            f"{folder if folder.is_file() else page} is not a report that highlighter made. Move "
            "it elsewhere, or choose a new folder."
        )
    if (maker := find_reports_command(folder)) not in ("", command):
        raise InputError(
            f"{folder} holds the report of `highlighter {maker}`, which this one would replace. "
            "Choose another folder, or move that one elsewhere."
        )


def list_report_files(folder: Path) -> list[Path]:
    """Return the page, tables, figures and index of the report in `folder`, if there is one."""
    page = _read_our_page(folder)  # It may have been moved away, to be mailed.
    # A copy of the folder may lack the hidden index. The page names the same files.
    names = _FILE.findall(_read_index(folder) or page)
    paths = [folder / name for name in (*names, INDEX)]
    if page:
        paths.append(folder / PAGE)
    return [path for path in paths if path.is_file()]


def find_reports_command(folder: Path) -> str:
    """Return the command that made the report in `folder`, or "" if that is not known."""
    found = _COMMAND.search(_read_index(folder))
    return found[1] if found else ""


def write_index(folder: Path, command: str, names: Iterable[str]) -> None:
    lines = [f'command="{command}"', *(f'data-file="{name}"' for name in names), ""]
    (folder / INDEX).write_text("\n".join(lines), encoding="utf-8")


def _read_index(folder: Path) -> str:
    path = folder / INDEX
    return path.read_text("utf-8", errors="replace") if path.is_file() else ""


def _read_our_page(folder: Path) -> str:
    page = (folder / PAGE).read_bytes() if (folder / PAGE).is_file() else b""
    return page.decode(errors="replace") if _MARK in page[:1024] else ""
