"""Reading many exports, and joining them into one table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import pandas as pd

from highlighter.errors import InputError, itemise
from highlighter.formats.model import NoExport, NothingToImport
from highlighter.formats.names import get_file_stem
from highlighter.formats.options import ImportOptions
from highlighter.formats.reading import Export, read_export, repeat_label
from highlighter.notes import notes_for
from highlighter.progress import show_progress
from highlighter.tables.labels import LABELS
from highlighter.tables.marks import IMPORTED_FROM, PIXELS, ZOOM, get_zoom
from highlighter.tables.names import IDENTIFYING, fold_name, refuse_twins

add_note = notes_for(__name__)

_OF_A_FILE = ("session", "task", "run")


def read_exports(
    files: dict[Path, bool], options: ImportOptions
) -> tuple[list[Export], dict[str, str]]:
    """Return the exports, and why each file that was passed over holds nothing.

    `files` says of each whether the user named it, rather than its folder.
    """
    exports, passed_over = [], {}
    for path in show_progress(list(files), "Reading"):
        try:
            exports.append(read_export(path, options))
        except NothingToImport as error:
            if len(files) == 1 or (files[path] and isinstance(error, NoExport)):
                raise
            passed_over[str(path)] = str(error)
    if not exports:
        first = next(iter(passed_over.values()), "Name the exports, or their folder.")
        raise InputError(f"No file holds anything to import. {first}")
    for reason in passed_over.values():
        add_note(f"Passed over: {reason}")
    exports = _name_by_folders(exports)
    by_file = [export.table["observer"].iloc[0] for export in exports if not export.names_observer]
    refuse_twins(by_file, "observer", "The list of files")
    return _unify_spellings(exports), passed_over


def _unify_spellings(exports: list[Export]) -> list[Export]:
    """Give each name the spelling of the first file that has it."""
    spellings: dict[str, dict[str, str]] = {name: {} for name in IDENTIFYING}

    def respell(table: pd.DataFrame) -> pd.DataFrame:
        for name in (name for name in LABELS if name in IDENTIFYING and name in table):
            typed = list(table[name].cat.categories)
            first = [spellings[name].setdefault(fold_name(each), each) for each in typed]
            if first != typed:
                words = table[name].map(dict(zip(typed, first, strict=True)))
                table = table.assign(**{name: words.astype("category")})
        return table

    return [replace(export, table=respell(export.table)) for export in exports]


def _name_by_folders(exports: list[Export]) -> list[Export]:
    """Where observers are called by file names that repeat, bring in the folders' names."""
    folders = {e.path: e.path.resolve().parent.parts for e in exports if not e.names_observer}
    places = {(fold_name(get_file_stem(path)), folder) for path, folder in folders.items()}
    if len({stem for stem, _ in places}) == len(places):
        return exports
    levels = zip(*folders.values(), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    held = Counter(folders.values())

    def rename(export: Export) -> Export:
        folder = folders[export.path]
        is_alone = held[folder] == 1 and len(folder) > shared
        name = "_".join(
            folder[shared:] if is_alone else [*folder[shared:], get_file_stem(export.path)]
        )
        return replace(
            export, table=export.table.assign(observer=repeat_label(name, len(export.table)))
        )

    return [export if export.names_observer else rename(export) for export in exports]


def join_exports(exports: Sequence[Export]) -> pd.DataFrame:
    """Return one table, in which two files of one observer never share a trial."""
    for sorts in ({e.kind: e for e in exports}, {f"{e.pixels} pixels": e for e in exports}):
        if len(sorts) > 1:
            each = " and ".join(f"{export.path} gives {sort}" for sort, export in sorts.items())
            raise InputError(
                f"{each}, which cannot share a table. Import each sort by itself. A * in a name "
                "stands for any text, as in *_fixations.csv."
            )
    if several := _list_clashing_observers(exports):
        add_note(
            f"Several files are of one observer: {itemise(several)}. Their trials start with "
            "the file's number, as in f2-1. If they are different people, rename them."
        )
    tables, is_zoomed = [], any(ZOOM in export.table for export in exports)
    for number, export in enumerate(exports, start=1):
        table = export.table.copy(deep=False)
        if not set(several).isdisjoint(table["observer"].unique()):
            trials = table.get("trial", repeat_label("1", len(table))).astype("category")
            table["trial"] = trials.cat.rename_categories(f"f{number}-{{}}".format)
        table[IMPORTED_FROM] = repeat_label(export.path.name, len(table))
        if is_zoomed:
            table[ZOOM] = get_zoom(table)
        tables.append(table)
    if len(tables) == 1:
        return tables[0]
    # With the same categories in all, the labels need never become a string for each row.
    texts = [name for name in (*LABELS, PIXELS, IMPORTED_FROM) if any(name in t for t in tables)]
    for name in texts:
        columns = [t.get(name, repeat_label("", len(t))).astype("category") for t in tables]
        words = list(dict.fromkeys(word for column in columns for word in column.cat.categories))
        for table, column in zip(tables, columns, strict=True):
            table[name] = column.cat.set_categories(words)
    return pd.concat(tables, ignore_index=True)


def _list_clashing_observers(exports: Sequence[Export]) -> list[str]:
    """Return who has several files, unless each is a session, task or run of its own."""
    files_of = Counter[tuple[object, ...]]()
    for export in exports:
        labels = export.table.filter(_OF_A_FILE)
        is_one_run = all(labels[name].nunique() == 1 for name in labels)
        own = frozenset(labels.iloc[0].items()) if is_one_run and len(labels) else frozenset()
        files_of.update((name, own) for name in export.table["observer"].unique())
    kinds_of = Counter(name for name, _ in files_of)
    return list(
        dict.fromkeys(
            str(name)
            for (name, own), count in files_of.items()
            if count > 1 or (not own and kinds_of[name] > 1)
        )
    )


def replace_table(export: Export, table: pd.DataFrame) -> Export:
    return replace(export, table=table.reset_index(drop=True))
