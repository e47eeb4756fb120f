"""The formats of all the programs in the folder `vendors`."""

from functools import cache

from highlighter.formats.containers import Container
from highlighter.formats.model import Format
from highlighter.kinds import list_kinds, load_kind

_VENDORS = "highlighter.formats.vendors"
_TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".xls", ".xlsx", ".parquet")


@cache
def list_table_formats() -> list[list[Format]]:
    """Return each program's formats of tables, in its own order of preference."""
    return [[form for form in own if isinstance(form, Format)] for own in _load_vendors()]


def list_containers() -> list[Container]:
    """Return the formats that are no tables, highest priority first."""
    found = [form for own in _load_vendors() for form in own if isinstance(form, Container)]
    return sorted(found, key=lambda container: -container.priority)


@cache
def list_suffixes() -> list[str]:
    """Return the extensions that an export may have."""
    theirs = (suffix for own in _load_vendors() for form in own for suffix in form.suffixes)
    return [*_TABLE_SUFFIXES, *theirs]


@cache
def _load_vendors() -> list[tuple[Format | Container, ...]]:
    return [load_kind(_VENDORS, name, "importer").FORMATS for name in list_kinds(_VENDORS)]
