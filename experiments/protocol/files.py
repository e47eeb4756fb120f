"""Reading protocols from TOML: the built-in ones, and a lab's own."""

import re
from collections.abc import MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import tomlkit
from tomlkit.exceptions import TOMLKitError

from experiments.protocol import SHIPPED_FOLDER, list_shipped_protocols
from experiments.protocol.settings import Protocol
from highlighter.errors import InputError, itemise, suggest
from highlighter.files.decoding import read_text
from highlighter.tables.names import refuse_twins

BUILT_IN = list_shipped_protocols()

_FORM = (
    'Each setting is written once, as name = value, with text in "straight quotes" and a point '
    "for decimals, as in 0.5."
)
# Patterns that a line with a syntax error may match, and the advice for each.
_FIXES = {
    r"^\{\\rtf": "This is rich text. Save it as plain text, as Notepad does.",
    r"[=\[,]\s*[“”„«\u2018\u2019]|[“”»][\s,\]}]*$": (
        'Change the curly quotes to "straight" ones. Edit the file in Notepad, and not in Word.'
    ),
    r'^[^"]*\u00a0': "The line has a no-break space, as from a web page. Type its spaces again.",
    r'= *"[^"]*\\[^n"]': "Put a path with backslashes in single quotes: 'C:\\lab\\file'.",
    r"= *(True|TRUE|False|FALSE)\b": "Write true and false in small letters.",
}
_BACKGROUND, _MEAN = "background_grey", "mean"
_MAX_CUES = 40  # Twice the paper's mean. A self-paced viewing can have hundreds.


def read_whole_protocol(name_or_file: str) -> str:
    """Return a protocol with what it is `based_on` written out, so that no upgrade changes it."""
    name = name_or_file.casefold()
    if name in BUILT_IN:
        document = _read_built_in(name)
    else:
        document = _expand_based_on(read_text(_find_own_file(name_or_file)), name_or_file)
    if str(document.get(_BACKGROUND)).casefold() == _MEAN:
        del document[_BACKGROUND]  # `add_background` writes it once the images are known.
    protocol = parse_protocol(tomlkit.dumps(document), name_or_file)
    refuse_twins((condition.name for condition in protocol.conditions), "condition", name_or_file)
    return _add_new_study_settings(document, protocol)


def _add_new_study_settings(document: tomlkit.TOMLDocument, protocol: Protocol) -> str:
    """Return the protocol's text with the settings that every new study gets, unless it has them.

    A stored protocol that lacks one of these must run as it always has. So their defaults stay as
    they were, and the built-in files, on which a stored protocol may be based, leave them out.
    """
    rating, judgement = protocol.rating, protocol.judgement
    if rating and judgement and rating.of == "positive" and "text" not in rating.model_fields_set:
        # Asked "How sure are you?", someone who is sure of "normal" may press the highest number.
        positive = judgement.get_label(judgement.true_answers[-1])
        question = f'How likely is it that the correct answer is "{positive}"?'
        _merge(document, {"rating": {"text": question}})
    if not protocol.cued_count:
        return tomlkit.dumps(document)
    if "remove_on_hit" not in protocol.cue.model_fields_set:
        _merge(document, {"cue": {"remove_on_hit": True}})
    lines = []
    if protocol.max_cues is None:
        lines.append(f"max_cues = {_MAX_CUES} # A trial has at most this many cues.")
    has_control = any(not condition.has_cues for condition in protocol.conditions)
    if has_control and "cued_first" not in protocol.model_fields_set:
        lines.append("cued_first = true # A cued participant comes before the first control.")
    return "\n".join([*lines, tomlkit.dumps(document)])


def add_background(text: str, grey: int) -> str:
    """Return the text of a protocol that states no background, with the images' mean grey."""
    return f"{_BACKGROUND} = {grey} # This grey is as bright as the average image.\n{text}"


def _find_own_file(typed: str) -> Path:
    # Notepad adds .txt to a name, and Explorer hides the last extension.
    for ending in ("", ".txt", ".toml"):
        if (path := Path(typed + ending)).is_file():
            return path
    raise InputError(
        f"'{typed}' is neither a protocol file nor a built-in protocol. " + suggest(typed, BUILT_IN)
    )


def remove_novice_trainers(text: str) -> str:
    """Return a protocol's text without the conditions whose cues come from novices."""
    document = parse_toml(text, "The protocol")
    conditions = parse_protocol(text, "The protocol").conditions
    for index in reversed(range(len(conditions))):
        if conditions[index].trainers == "novice":
            cast(list[Any], document["conditions"]).pop(index)
    document["name"] = f"{document['name']} without novices"
    return tomlkit.dumps(document)


@lru_cache(maxsize=8)  # Each of a study's recordings holds the same text.
def parse_protocol(text: str, source: str) -> Protocol:
    """Check a protocol's text and return its settings. Messages call the text `source`."""
    return Protocol.parse(_expand_based_on(text, source, is_stored=True).unwrap(), source)


def parse_toml(text: str, source: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        line = "".join(text.split("\n")[getattr(error, "line", 0) - 1 :][:1]).strip()
        fixes = (fix for sign, fix in _FIXES.items() if re.search(sign, line))
        raise InputError(f"{source} is not valid TOML: {error}. {next(fixes, _FORM)}") from None


def _read_built_in(name: str) -> tomlkit.TOMLDocument:
    return _expand_based_on((SHIPPED_FOLDER / f"{name}.toml").read_text(encoding="utf-8"), name)


def _expand_based_on(text: str, source: str, *, is_stored: bool = False) -> tomlkit.TOMLDocument:
    """Parse a protocol, and lay it over the built-in one that its `based_on` names, if any."""
    document = parse_toml(text, source)
    if "based_on" not in document:
        for key in document:
            if key.casefold().replace("-", "_") == "based_on":
                raise InputError(f"{source}: '{key}' is not a setting. Did you mean 'based_on'?")
        if not {"conditions", "phases"} <= set(document):
            raise InputError(
                f"{source} is not a whole protocol. To change a ready-made one, put a line such as "
                'based_on = "roads2016" at the top. Otherwise add conditions, [sets] and [phases].'
            )
        return document
    base_name = str(document.pop("based_on")).casefold()
    if base_name not in BUILT_IN:
        raise InputError(
            f"{source}: based_on is '{base_name}'. Use one of: {itemise(BUILT_IN, len(BUILT_IN))}."
        )
    base = _read_built_in(base_name)
    if is_stored:  # Only an older study is stored with its base unwritten, and it stays as it was.
        base.pop(_BACKGROUND, None)
    # A changed protocol takes its file's name, so that nobody mistakes it for the built-in one.
    base["name"] = Path(source.removesuffix(".txt")).stem[:64]
    _require_known_phases(document.unwrap().get("phases"), list(base.unwrap()["phases"]), source)
    _merge(base, document)
    return base


def _require_known_phases(phases: object, known: list[str], source: str) -> None:
    """Refuse a phase that the base lacks, since its place among the others would be unknown."""
    for name in phases if isinstance(phases, dict) else ():
        if name not in known:
            raise InputError(
                f"{source}: the protocol in based_on has no 'phases.{name}'. "
                f"{suggest(name, known)} To add a phase, edit a copy of a study's protocol.toml."
            )


def _merge(base: MutableMapping[str, Any], changes: MutableMapping[str, Any]) -> None:
    """Apply the changes to `base`. Tables are merged, and lists and other values replaced."""
    for key, value in changes.items():
        if isinstance(value, MutableMapping) and isinstance(base.get(key), MutableMapping):
            _merge(base[key], value)
        else:
            base[key] = value
