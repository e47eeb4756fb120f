"""Frozen, validated settings, and messages that name a wrong one with its fix."""

import json
import math
import typing
from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from highlighter.errors import InputError, suggestion

S = TypeVar("S", bound="Settings")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls: type[S], values: Mapping[str, Any], source: str) -> S:
        """Validate what a user typed. `source` names where, for the message."""
        text = json.dumps(values, default=str)
        while True:
            try:
                # By way of JSON, strict mode takes a list for a tuple, but never `true` for 1.
                return cls.model_validate_json(text, strict=True)
            except ValidationError as error:
                faults = error.errors()
                if miscased := list(filter(_is_miscased, faults)):
                    text = _in_lower_case(text, miscased)
                    continue
                # A mistyped key comes first: it is also the cause of the missing one.
                fault = min(faults, key=lambda each: each["type"] != "extra_forbidden")
                raise InputError(f"{source}: {_explain(fault, cls)}") from None


def _is_miscased(fault: ErrorDetails) -> bool:
    """Say whether it is one of the allowed words but for its capitals, as "Expert" is."""
    given = fault["input"]
    is_word = fault["type"] == "literal_error" and isinstance(given, str)
    return is_word and given != given.lower() and repr(given.lower()) in fault["ctx"]["expected"]


def _in_lower_case(text: str, faults: list[ErrorDetails]) -> str:
    values = json.loads(text)
    for fault in faults:
        *path, last = fault["loc"]
        reduce(getitem, path, values)[last] = fault["input"].lower()
    return json.dumps(values)


def _explain(fault: ErrorDetails, root: type[BaseModel]) -> str:
    path = fault["loc"]
    where = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path)[1:]
    if fault["type"] == "extra_forbidden":
        return f"'{where}' is not a setting. {suggestion(str(path[-1]), _keys_at(root, path[:-1]))}"
    if fault["type"] == "missing":
        return f"'{where}' is missing. Add it."
    if fault["type"] == "value_error":
        return (f"in '{where}', " if where else "") + fault["msg"].removeprefix("Value error, ")
    rule = fault["msg"].replace("an object", "a table, such as { name = value }")
    rule = rule.replace("a valid array", "a list, in [square brackets]")
    if isinstance(fault["input"], str) and fault["type"] in ("int_type", "float_type", "bool_type"):
        rule += ", with no quotes"
    rule = rule.replace("Input", "it").replace("Tuple", "it").replace("String", "it")
    given = fault["input"]
    shown = given if isinstance(given, float) and not math.isfinite(given) else json.dumps(given)
    return f"'{where}' is {shown}, but {rule.replace(' after validation', '')}."


def _keys_at(annotation: Any, path: tuple[int | str, ...]) -> list[str]:
    for part in path:
        if typing.get_origin(annotation) is None:
            annotation = annotation.model_fields[part].annotation
        elif isinstance(part, str):  # A value of dict[str, X].
            annotation = typing.get_args(annotation)[1]
        else:  # An item of tuple[X, ...].
            annotation = typing.get_args(annotation)[0]
        if type(None) in typing.get_args(annotation):  # An optional table, X | None.
            annotation = typing.get_args(annotation)[0]
    return list(annotation.model_fields)
