"""Finding the exports in the files, folders and wildcards that a user gives."""

import glob
from collections.abc import Collection, Iterable
from pathlib import Path

from highlighter.errors import InputError
from highlighter.formats.known import list_containers, list_suffixes, list_table_formats
from highlighter.formats.names import strip_gzip_suffix
from highlighter.formats.unreadable import list_unconverted
from highlighter.tables.file_bytes import PARQUET, read_bytes
from highlighter.tables.marks import IMPORTED_FROM


def is_imported(path: Path) -> bool:
    """Say whether a table is one that `import` wrote."""
    head = read_bytes(path, 2**16)
    if not head.startswith(PARQUET):
        return IMPORTED_FROM.encode() in head.partition(b"\n")[0]
    from pyarrow import ArrowException, parquet

    try:
        return IMPORTED_FROM in parquet.read_schema(path).names
    except (ArrowException, OSError):
        return False


def find_exports(typed: Iterable[Path], others: Collection[Path] = ()) -> dict[Path, bool]:
    """Expand folders and wildcards, less `others`. Say of each file whether it was named itself."""
    files: dict[Path, bool] = {}
    for path in typed:
        if path.is_dir():
            visible = [file for file in sorted(path.rglob("*")) if not _is_hidden(file, path)]
            found = [file for file in visible if _may_be_export(file)]
            found += list_unconverted(visible, found)
        elif not path.exists() and set("*?") & set(str(path)):
            # Windows' shells leave wildcards as they are. Brackets in a name are only brackets.
            pattern = str(path).replace("[", "[[]")
            found = [Path(name) for name in sorted(glob.glob(pattern, recursive=True))]  # noqa: PTH207
        else:
            files[path] = True
            continue
        if not (found := [file for file in found if file.is_file() and not is_imported(file)]):
            raise InputError(f"There is no export in {path}. Check the name.")
        files = files | dict.fromkeys(found, False) | files
    message_files = [form.message_file for own in list_table_formats() for form in own]
    messages = [each.find_path(path) for each in message_files if each for path in files]
    skipped = {path.resolve() for path in (*others, *messages)}
    once = {path.resolve(): path for path in files if path.resolve() not in skipped}
    files = {path: files[path] for path in once.values()}
    for container in list_containers():
        if container.choose_files:
            files = container.choose_files(files)
    return files


def _is_hidden(file: Path, folder: Path) -> bool:
    return any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)


def _may_be_export(file: Path) -> bool:
    return strip_gzip_suffix(file).suffix.lower() in list_suffixes()
