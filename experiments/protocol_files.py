"""Reading protocols from TOML: the built-in ones, and a lab's own."""

from collections.abc import MutableMapping
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

import tomlkit
from tomlkit.exceptions import TOMLKitError

from experiments.protocol import Protocol
from highlighter.decoding import read_text
from highlighter.errors import InputError, listing, suggestion

_FOLDER = files("experiments") / "protocols"
BUILT_IN = sorted(file.name.removesuffix(".toml") for file in _FOLDER.iterdir())

_MAX_BYTES = 200_000
_MAX_CUES = 40  # Twice the paper's mean. A self-paced viewing can have hundreds.


def whole_protocol_text(name_or_file: str) -> str:
    """Return a protocol with what it is `based_on` written out, so that no upgrade changes it."""
    name = name_or_file.casefold()
    if name in BUILT_IN:
        document = _built_in(name)
    elif Path(name_or_file).is_file():
        document = _expanded(read_protocol_text(Path(name_or_file)), name_or_file)
    else:
        raise InputError(
            f"'{name_or_file}' is neither a protocol file nor a built-in protocol. "
            + suggestion(name, BUILT_IN)
        )
    text = tomlkit.dumps(document)
    protocol = parse_protocol(text, name_or_file)
    if protocol.cued_count and protocol.max_cues is None:
        return f"max_cues = {_MAX_CUES} # A longer scanpath is cued only this far.\n{text}"
    return text


def without_novice_trainers(text: str) -> str:
    document = parse_toml(text, "The protocol")
    conditions = document.unwrap()["conditions"]
    for index in reversed(range(len(conditions))):
        if conditions[index]["trainers"] == "novice":
            cast(list[Any], document["conditions"]).pop(index)
    document["name"] = f"{document['name']} without novices"
    return tomlkit.dumps(document)


def read_protocol_text(path: Path) -> str:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is over {_MAX_BYTES // 1000} kB, so it cannot be a protocol.")
    return read_text(path).replace("\r\n", "\n")


@lru_cache(maxsize=8)  # Each of a study's recordings holds the same text.
def parse_protocol(text: str, source: str) -> Protocol:
    return Protocol.parse(_expanded(text, source).unwrap(), source)


def parse_toml(text: str, source: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise InputError(
            f"{source} is not valid TOML: {error}. Each setting is written once, as name = value, "
            'with text in "straight quotes" and a point for decimals.'
        ) from None


def _built_in(name: str) -> tomlkit.TOMLDocument:
    return _expanded((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"), name)


def _expanded(text: str, source: str) -> tomlkit.TOMLDocument:
    document = parse_toml(text, source)
    if "based_on" not in document:
        if not {"conditions", "phases"} <= set(document):
            raise InputError(
                f'{source} is not a whole protocol. Put based_on = "roads2016" on its first line, '
                "or give it conditions, [sets] and [phases]."
            )
        return document
    base_name = str(document.pop("based_on")).casefold()
    if base_name not in BUILT_IN:
        raise InputError(
            f"{source}: based_on is '{base_name}'. Use one of: {listing(BUILT_IN, len(BUILT_IN))}."
        )
    base = _built_in(base_name)
    base["name"] = Path(source).stem[:64]  # Once changed, it must not pass for its base.
    _require_known(document.unwrap().get("phases"), list(base.unwrap()["phases"]), source)
    _merge(base, document)
    return base


def _require_known(phases: object, known: list[str], source: str) -> None:
    """A merge could not tell where among the base's phases a new one belongs."""
    for name in phases if isinstance(phases, dict) else ():
        if name not in known:
            raise InputError(
                f"{source}: its base has no 'phases.{name}'. {suggestion(name, known)} "
                "To add a phase, edit a copy of a study's protocol.toml."
            )


def _merge(base: MutableMapping[str, Any], changes: MutableMapping[str, Any]) -> None:
    """Tables are merged; any other value, a list too, replaces the base's."""
    for key, value in changes.items():
        if isinstance(value, MutableMapping) and isinstance(base.get(key), MutableMapping):
            _merge(base[key], value)
        else:
            base[key] = value
